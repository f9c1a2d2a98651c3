"""Registers, descriptors and layouts."""

import struct

import pytest

from support.gpu import FULL_SCREEN, NEAREST, Texels, floats, unpack
from support.project import by_name, place

TWO_STAGES = """
    cbuffer Frame : register(b1) { float4 Scale; };
    cbuffer Draw : register(b2, space1) { float4 Tint; };
    Texture2D Unused : register(t0);
    Texture2D Albedo : register(t3);
    Texture2D Anywhere;
    [[vk::binding(7, 2)]] SamplerState Point : register(s0);
    float4 VS(float4 p : POSITION, float2 uv : TEXCOORD) : SV_Position { return p * Scale + uv.x; }
    float4 PS() : SV_Target { return Albedo.Sample(Point, 0) * Tint * Scale + Anywhere.Load(0); }
"""


def slots(stage):
    return {each.name: (each.set, each.binding) for each in stage.header.descriptors}


def draw_two_stages(project, gpu, **more):
    texel = Texels(floats(1, 2, 3, 4), 1, 1)
    bind = {"b1": floats(1, 1, 1, 1), "Draw": floats(2, 2, 2, 2), "t3": texel, "Anywhere": texel, "s0": NEAREST}
    return gpu.draw(project.bundle, {"POSITION0": FULL_SCREEN, "TEXCOORD0": bytes(24)}, bind | more)[0][0][0]


def test_each_stage_has_a_dense_set_of_what_it_uses(project, gpu, any_compiler):
    stages = project.stages(TWO_STAGES)
    assert slots(stages["vertex"]) == {"Frame": (0, 0)}
    order = ["Frame", "Draw", "Albedo", "Anywhere", "Point"]
    assert slots(stages["pixel"]) == {name: (1, binding) for binding, name in enumerate(order)}
    header = stages["pixel"].header
    assert [(each.register, each.space) for each in header.descriptors[1:4]] == [("b2", 1), ("t3", 0), (None, 0)]
    assert (header.slot_masks.b, header.slot_masks.t, header.slot_masks.s) == ((2, 0), (8, 0), (1, 0))
    assert (header.descriptor_counts.images, header.descriptor_counts.buffers) == (3, 2)
    assert draw_two_stages(project, gpu) == (3, 6, 9, 12)


def test_per_space_follows_the_registers(project, gpu, any_compiler):
    stages = project.stages(TWO_STAGES, layout="per_space", shifts={"t": 10})
    assert slots(stages["vertex"]) == {"Frame": (0, 1)}
    expected = {"Frame": (0, 1), "Draw": (1, 2), "Albedo": (0, 13), "Anywhere": (0, 11), "Point": (2, 7)}
    assert slots(stages["pixel"]) == expected
    assert draw_two_stages(project, gpu) == (3, 6, 9, 12)


def test_the_remap_table(project, gpu):
    remap = {"registers": {"t3": {"set": 3, "binding": 5}}, "push_constants": "Draw", "vertex_inputs": {"TEXCOORD": 0}}
    stages = project.stages(TWO_STAGES, remap=remap, dynamic_uniform_buffers=True)
    assert slots(stages["pixel"])["Albedo"] == (3, 5)
    assert stages["pixel"].header.push_constants.name == "Draw"
    assert stages["pixel"].header.descriptors[0].descriptor_type == "uniform_buffer_dynamic"
    assert [each.semantic for each in stages["vertex"].header.inputs] == ["TEXCOORD0", "POSITION0"]
    assert draw_two_stages(project, gpu) == (3, 6, 9, 12)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"layout": "per_space", "shifts": {"t": 0}}, "both land on set 0, binding 1"),
        ({"remap": {"registers": {"t3": {"set": 0, "binding": 0}}}}, "set 0, binding 0 is 'Albedo'"),
        ({"remap": {"push_constants": ["Frame", "Draw"]}}, "one block of push constants"),
        ({"remap": {"vertex_inputs": {"TEXCOORD": 1, "POSITION": 1}}}, "both have location 1"),
    ],
)
def test_collisions_are_errors(project, settings, message):
    assert message in project.error(TWO_STAGES, **settings).message


@pytest.mark.parametrize("second", ["t1", "t2"])
def test_two_live_resources_cannot_share_a_register(project, any_compiler, second):
    source = f"""\
        Texture2D A[2] : register(t1);
        Texture2D B : register({second});
        float4 PS() : SV_Target {{ return A[0].Load(int3(0, 0, 0)) + B.Load(int3(0, 0, 0)); }}
    """
    error = project.error(source)
    assert f"both use register {second}" in error.message
    assert place(error) == ("main.hlsl", 2)
    assert project.stages(source.replace("A[0].Load(int3(0, 0, 0)) +", ""))


def test_kinds_of_resource(project, any_compiler):
    header = project.header("""
        TextureCubeArray<float4> A; Texture2DMS<int> B; Buffer<uint> C; RWBuffer<float4> D; ByteAddressBuffer E;
        RWTexture3D<uint> F; [[vk::image_format("rgba8")]] RWTexture2D<float4> G; RWTexture2D<float4> H; SamplerState S;
        [numthreads(8, 4, 2)] void CS(uint3 id : SV_DispatchThreadID)
        {
            InterlockedAdd(F[id], 1);
            D[0] = G[id.xy] = H[id.xy] = A.SampleLevel(S, float4(id, 0), 0) + B.Load(id.xy, 0) + C[0] + E.Load(0);
        }
    """)
    found = {each.name: (each.descriptor_type, each.kind, each.format, each.writable) for each in header.descriptors}
    assert found == {
        "A": ("sampled_image", "texture_cube", None, False),
        "B": ("sampled_image", "texture_2d", None, False),
        "C": ("uniform_texel_buffer", "texel_buffer", None, False),
        "D": ("storage_texel_buffer", "texel_buffer", None, True),
        "E": ("storage_buffer", "byte_address_buffer", None, False),
        "F": ("storage_image", "texture_3d", "R32_UINT", True),
        "G": ("storage_image", "texture_2d", "R8G8B8A8_UNORM", True),
        "H": ("storage_image", "texture_2d", None, True),
        "S": ("sampler", "sampler", None, False),
    }
    named = by_name(header.descriptors)
    assert (named["A"].arrayed, named["B"].multisampled, named["B"].sampled_type) == (True, True, "int")
    assert header.workgroup_size == (8, 4, 2)
    assert {"imageCubeArray", "shaderStorageImageWriteWithoutFormat"} <= set(header.requires)


def test_a_uav_takes_its_format_from_the_view(project, gpu, any_compiler):
    project.stages("RWTexture2D<float4> T : register(u0); [numthreads(1, 1, 1)] void CS() { T[uint2(0, 0)] = 0.2; }")
    assert gpu.dispatch(project.bundle, {"u0": Texels(bytes(4), 1, 1, "R8G8B8A8_UNORM")})["u0"] == bytes([51] * 4)


def test_hidden_counters(project, gpu):
    header = project.header("""
        RWStructuredBuffer<uint> Plain : register(u0);
        RWStructuredBuffer<uint> Counted : register(u1);
        void Put(RWStructuredBuffer<uint> buffer, uint value) { buffer[buffer.IncrementCounter()] = value; }
        [numthreads(1, 1, 1)] void CS() { Plain[0] = 1; Put(Counted, 7); }
    """)
    assert [(each.name, each.counter_of) for each in header.descriptors[1:]] == [
        ("Counted", None),
        ("Counted@count", "Counted"),
    ]
    after = gpu.dispatch(project.bundle, {"u0": bytes(4), "u1": bytes(12), "Counted@count": struct.pack("<I", 2)})
    assert (unpack("I", after["u1"]), unpack("I", after["Counted@count"])) == ([0, 0, 7], [3])


def test_one_texture_sampled_and_compared(project, gpu, any_compiler):
    header = project.header("""
        Texture2D<float> Depth : register(t0);
        SamplerState Plain : register(s0);
        SamplerComparisonState Compare : register(s1);
        RWStructuredBuffer<float2> Out : register(u0);
        [numthreads(1, 1, 1)] void CS()
        { Out[0] = float2(Depth.SampleLevel(Plain, 0.5, 0), Depth.SampleCmpLevelZero(Compare, 0.5, 0.25)); }
    """)
    assert [each.name for each in header.descriptors] == ["Depth", "Plain", "Compare", "Out"]
    bind = {"t0": Texels(floats(0.5), 1, 1, "D32_SFLOAT"), "s0": NEAREST, "s1": NEAREST, "u0": bytes(8)}
    assert unpack("f", gpu.dispatch(project.bundle, bind)["u0"]) == [0.5, 1]


def test_an_unbounded_array_with_a_non_uniform_index(project, modern_gpu, any_compiler):
    header = project.header("""
        Texture2D<float4> Pool[] : register(t0, space3);
        RWStructuredBuffer<float> Out : register(u0);
        [numthreads(4, 1, 1)] void CS(uint id : SV_GroupIndex)
        { Out[id] = Pool[NonUniformResourceIndex(3 - id)].Load(int3(0, 0, 0)).x; }
    """)
    assert (header.descriptors[0].count, header.descriptors[0].space) == (0, 3)
    assert {"runtimeDescriptorArray", "shaderSampledImageArrayNonUniformIndexing"} <= set(header.requires)
    pool = {f"t{at},3": Texels(floats(at, 0, 0, 0), 1, 1) for at in range(4)}
    assert unpack("f", modern_gpu.dispatch(project.bundle, pool | {"u0": bytes(16)})["u0"]) == [3, 2, 1, 0]


@pytest.mark.parametrize(
    "declaration",
    [
        "struct P { float a; float3 b; }; [[vk::push_constant]] ConstantBuffer<P> Push;",
        "struct P { float a; float3 b; }; [[vk::push_constant]] P Push;",
        "[[vk::push_constant]] struct { float a; float3 b; } Push;",
    ],
)
def test_push_constants(project, gpu, declaration):
    header = project.header(
        declaration
        + "RWStructuredBuffer<float> Out : register(u0); [numthreads(1,1,1)] void CS() { Out[0] = Push.b.z; }"
    )
    assert (header.push_constants.size, [each.name for each in header.descriptors]) == (16, ["Out"])
    assert unpack("f", gpu.dispatch(project.bundle, {"Push": floats(1, 2, 3, 4), "u0": bytes(4)})["u0"]) == [4]


def test_specialization_constants(project, any_compiler):
    header = project.header("""
        [[vk::constant_id(4)]] const float Gain = 1.5;
        [[vk::constant_id(1)]] const bool On = true;
        [[vk::constant_id(2)]] const int Bias = -3;
        float4 PS() : SV_Target { return On ? Gain : float(Bias); }
    """)
    found = [(each.id, each.name, each.type, each.default) for each in header.specialization_constants]
    assert found == [(1, "On", "bool", True), (2, "Bias", "int", -3), (4, "Gain", "float", 1.5)]


def test_passing_a_guaranteed_limit_warns(project):
    project.add("cbuffer Big { float4 many[2000]; }; float4 PS() : SV_Target { return many[5]; }")
    [warning] = project.cook().diagnostics
    assert "maxUniformBufferRange to be 32000" in warning.message
    assert not project.cook(limits={"maxUniformBufferRange": 65536}).diagnostics


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        ("Texture2D T : register(u0);", "needs a t register"),
        ("Texture2D T : register(t0, spaceX);", "neither a register nor a space"),
    ],
)
def test_wrong_declarations(project, declaration, message):
    assert message in project.error(declaration + "float4 PS() : SV_Target { return T[0][0][0]; }").message
