"""Descriptor heaps, arrays that share a binding, and combined image samplers."""

import json
import re

import pytest

import cooker
from support.gpu import FULL_SCREEN, LINEAR, NEAREST, Texels, floats, unpack
from support.project import by_name, place
from support.tools import need, need_plugin, run

HEAPS = {"resources": {"set": 1, "binding": 0}, "samplers": {"set": 2, "binding": 0}}
MAIN = """
RWStructuredBuffer<float> Out : register(u0);
{}
[numthreads(1, 1, 1)] void CS(uint i : SV_GroupIndex) {{ {} }}
"""


def texel(*values):
    return Texels(floats(*values), len(values), 1, "R32_SFLOAT")


def pipeline(project):
    return cooker.Bundle(project.bundle)["main"].permutation().pipeline


@pytest.mark.parametrize("settings", [{}, {"optimize": "none", "debug_info": True}], ids=["optimized", "debug"])
def test_textures_and_buffers_from_a_heap(project, modern_gpu, any_compiler, settings):
    code = """
        Texture2D<float> image = ResourceDescriptorHeap[NonUniformResourceIndex(i + 1)];
        SamplerState between = SamplerDescriptorHeap[i + 2];
        StructuredBuffer<Light> lights = ResourceDescriptorHeap[i];
        ConstantBuffer<Sun> sun = ResourceDescriptorHeap[i + 2];
        RWByteAddressBuffer raw = ResourceDescriptorHeap[3];
        Out[0] = image.SampleLevel(between, 0.5, 0);
        Out[1] = lights[1].power + sun.power + sun.more[i].x;
        raw.Store(4, 77);
    """
    project.add(MAIN.format("struct Light { float power; }; struct Sun { float power; float4 more[2]; };", code))
    assert project.cook(heaps=HEAPS, vulkan="1.2", **settings).diagnostics == []
    _, resources, samplers = pipeline(project).layout
    assert (resources.descriptor_type, resources.count, len(resources.mutable_types)) == ("mutable_ext", 0, 6)
    assert (samplers.descriptor_type, samplers.flags) == ("sampler", ("partially_bound", "variable_count"))
    bind = {
        "ResourceDescriptorHeap_StructuredBuffer_Light[0]": floats(1, 20),
        "ResourceDescriptorHeap_Texture2D_float[1]": texel(2, 4),
        "ResourceDescriptorHeap_ConstantBuffer_Sun[2]": floats(300, *[0] * 3, 4000, *[0] * 7),
        "ResourceDescriptorHeap_RWByteAddressBuffer[3]": bytes(8),
        "SamplerDescriptorHeap_SamplerState[2]": LINEAR,
    }
    after = modern_gpu.dispatch(project.bundle, bind | {"u0": bytes(8)})
    assert unpack("f", after["u0"]) == [3, 4320]
    assert unpack("I", after["ResourceDescriptorHeap_RWByteAddressBuffer[3]"]) == [0, 77]


T = "Texture2D<float>"


@pytest.mark.parametrize(
    ("declarations", "code"),
    [
        ("", f"{T} t; t = HEAP[1]; Out[0] = t[i.xx];"),
        ("", f"{T} a = HEAP[0], t = HEAP[1]; Out[0] = t[i.xx];"),
        ("", f"Out[0] = (({T})HEAP[1])[i.xx];"),
        ("", f"const {T} t = (HEAP[i ? 0 : 1]); Out[0] = t[i.xx];"),
        (f"float Read(int a, {T} t) {{ return t[a.xx]; }}", "Out[0] = Read(max(0, -1), HEAP[1]);"),
        (f"{T} Get(uint at) {{ return HEAP[at]; }}", "Out[0] = Get(1)[i.xx];"),
        (f"typedef {T} Image; struct M {{ Image albedo; }};", "M m; m.albedo = HEAP[1]; Out[0] = m.albedo[i.xx];"),
        (f"namespace N {{ float Read() {{ {T} t = HEAP[1]; return t.Load(0); }} }}", "Out[0] = N::Read();"),
        (
            f"struct H {{ uint at; float Read() {{ {T} t = HEAP[at]; return t.Load(0); }} }};",
            "H h = {1}; Out[0] = h.Read();",
        ),
        ("", f"{T} t = HEAP[1]; Out[0] = t.SampleLevel(SamplerDescriptorHeap[0], 0, 0);"),
        ("", f"{T} t[2] = {{HEAP[0], HEAP[1]}}; Out[0] = t[1][i.xx];"),
        (f"struct M {{ float2 scale; {T} t; }};", "M m = {float2(1, 2), HEAP[1]}; Out[0] = m.t[i.xx];"),
        ("", f"{{ Buffer<float> t; }} {T} t; {{ Buffer<float> t; }} t = HEAP[1]; Out[0] = t[i.xx];"),
    ],
    ids=[
        "assigned",
        "second",
        "cast",
        "brackets",
        "argument",
        "result",
        "member",
        "namespace",
        "method",
        "sampler",
        "array",
        "braces",
        "hidden",
    ],
)
def test_each_way_to_take_from_a_heap(project, modern_gpu, any_compiler, declarations, code):
    project.add(MAIN.format(declarations, code).replace("HEAP", "ResourceDescriptorHeap"))
    header = project.header(heaps=HEAPS)
    bind = {f"{each.name}[{each.set % 2}]": texel(9) if each.set == 1 else NEAREST for each in header.descriptors[1:]}
    assert unpack("f", modern_gpu.dispatch(project.bundle, bind | {"u0": bytes(4)})["u0"]) == [9]


@pytest.mark.parametrize(
    ("first", "second", "strides"),
    [
        ("typedef float4 V; StructuredBuffer<V>", "typedef float2 V; StructuredBuffer<V>", [8, 16]),
        ("row_major StructuredBuffer<float2x2>", "StructuredBuffer<float2x2>", [16, 16]),
    ],
)
def test_types_that_are_spelled_alike_get_arrays_of_their_own(project, first, second, strides):
    blocks = (f"{{ {each} b = ResourceDescriptorHeap[i]; Out[i] += b[1][1].x; }}" for each in (first, second))
    header = project.header(MAIN.format("", " ".join(blocks)), heaps=HEAPS)
    assert sorted(each.stride for each in header.descriptors[1:]) == strides


def test_a_choice_between_elements(project, modern_gpu):
    code = f"{T} t = i ? ResourceDescriptorHeap[0] : ResourceDescriptorHeap[1]; Out[0] = t[i.xx];"
    project.stages(MAIN.format("", code), heaps=HEAPS)
    bind = {f"ResourceDescriptorHeap_Texture2D_float[{at}]": texel(at + 8) for at in range(2)}
    assert unpack("f", modern_gpu.dispatch(project.bundle, bind | {"u0": bytes(4)})["u0"]) == [9]


@pytest.mark.parametrize(
    ("declarations", "code"),
    [
        (
            "template<typename V> V Read(uint at) { ByteAddressBuffer b = HEAP[at]; return b.Load<V>(0); }",
            "Out[0] = Read<float>(1);",
        ),
        (
            "template<typename V, int N> V One() { return N; }",
            "if (One<uint, 1>()) { ByteAddressBuffer b; b = HEAP[One<uint, 1>()]; Out[0] = b.Load<float>(0); }",
        ),
        (
            "struct H { uint at; float operator[](uint n) { return ((ByteAddressBuffer)HEAP[at]).Load<float>(n); } };",
            "H h = {1}; Out[0] = h[0];",
        ),
        (
            "template<typename V> V Read(uint at);"
            "template<> float Read<float>(uint at) { ByteAddressBuffer b = HEAP[at]; return b.Load<float>(0); }",
            "Out[0] = Read<float>(1);",
        ),
        (
            "template<typename V> struct H { V Read(uint at); }; template<typename V>"
            " V H<V>::Read(uint at) { ByteAddressBuffer b = HEAP[at]; return b.Load<V>(0); }",
            "H<float> h; Out[0] = h.Read(1);",
        ),
    ],
    ids=["template", "template arguments", "operator", "specialization", "method outside"],
)
def test_a_heap_among_code_that_only_dxc_reads(project, modern_gpu, declarations, code):
    need_plugin("dxc")
    project.stages(
        MAIN.format(declarations, code).replace("HEAP", "ResourceDescriptorHeap"), heaps=HEAPS, compiler="dxc"
    )
    bind = {"ResourceDescriptorHeap_ByteAddressBuffer[1]": floats(9), "u0": bytes(4)}
    assert unpack("f", modern_gpu.dispatch(project.bundle, bind)["u0"]) == [9]


@pytest.mark.parametrize(
    ("code", "heaps", "message"),
    [
        ("Texture2D t = ResourceDescriptorHeap[0]; Out[0] = t.Load(0).x;", {}, "say where ResourceDescriptorHeap lies"),
        ("Out[0] = ResourceDescriptorHeap[0].Load(0);", HEAPS, "cannot tell which type"),
        ("SamplerState s = ResourceDescriptorHeap[0];", HEAPS, "holds no SamplerState"),
        ("struct S { float x; }; S s = ResourceDescriptorHeap[0]; Out[0] = s.x;", HEAPS, "cannot tell which type"),
        ("AppendStructuredBuffer<uint> a = ResourceDescriptorHeap[0]; a.Append(1);", HEAPS, "has no counter"),
        ("Texture2D t = ResourceDescriptorHeap[0]; Out[0] = oops;", HEAPS, "oops"),
        (
            "Buffer<float> b = ResourceDescriptorHeap[0]; Out[0] = b[0];",
            {"resources": {"set": 1, "binding": 0, "types": "sampled_image"}},
            "as uniform_texel_buffer, but 'ResourceDescriptorHeap' there holds",
        ),
    ],
)
def test_errors_about_heaps_are_at_their_line(project, code, heaps, message):
    error = project.error(MAIN.format("", f"\n{code}\n"), heaps=heaps)
    assert (place(error), message in error.message) == (("main.hlsl", 5), True)


def test_a_heap_of_the_shaders_own_is_an_ordinary_array(project):
    declared = "Texture2D<float> ResourceDescriptorHeap[] : register(t0, space1);"
    header = project.header(MAIN.format(declared, "Out[0] = ResourceDescriptorHeap[i][i.xx];"))
    assert by_name(header.descriptors)["ResourceDescriptorHeap"].register == "t0"


def test_a_heap_of_one_type_that_is_updated_after_binding(project, modern_gpu):
    project.add(MAIN.format("", "ByteAddressBuffer b = ResourceDescriptorHeap[i + 1]; Out[0] = b.Load(0);"))
    heap = {"set": 0, "binding": 5, "count": 1000, "types": ["storage_buffer"]}
    assert project.cook(heaps={"resources": heap}, bindless=["update_after_bind", "partially_bound"]).diagnostics == []
    assert pipeline(project).requires == (
        "descriptorBindingPartiallyBound",
        "descriptorBindingStorageBufferUpdateAfterBind",
    )
    bind = {"u0": bytes(4), "ResourceDescriptorHeap_ByteAddressBuffer[1]": b"\6\0\0\0"}
    assert unpack("f", modern_gpu.dispatch(project.bundle, bind)["u0"]) == [6]


@pytest.mark.parametrize(
    ("place_", "settings"),
    [
        ("[[vk::binding(0, 1)]] {} : register(t0, space{})", {"layout": "per_space"}),
        ("{} : register(t0, space1)", {"layout": "per_space"}),
        ("{} : register(t0, space1)", {}),
        ("[[vk::binding(0, 1)]] {} : register(t0, space{})", {"shared_sets": {1: "src/all.hlsli"}}),
    ],
    ids=["binding", "register", "per stage", "shared"],
)
def test_arrays_of_several_types_on_one_binding(project, modern_gpu, any_compiler, place_, settings):
    arrays = (
        "Texture2D<float> Flat[]",
        "Texture3D<float> Deep[]",
        "StructuredBuffer<float> Lists[]",
        "ByteAddressBuffer Raw[]",
    )
    project.write("all.hlsli", "".join(place_.format(each, 1 + at) + ";\n" for at, each in enumerate(arrays)))
    code = "Out[0] = Flat[i][i.xx] + Deep[i + 1][i.xxx] + Lists[i + 2][1] + asfloat(Raw[i + 3].Load(0));"
    project.add(MAIN.format('#include "all.hlsli"', code))
    project.cook(**settings, bindless=["partially_bound"])
    [binding] = (each for each in pipeline(project).layout if not each.count)
    assert (binding.mutable_types, binding.flags) == (("sampled_image", "storage_buffer"), ("partially_bound",))
    bind = {"Flat[0]": texel(1), "Deep[1]": texel(20), "Lists[2]": floats(0, 300), "Raw[3]": floats(4000)}
    assert unpack("f", modern_gpu.dispatch(project.bundle, bind | {"u0": bytes(4)})["u0"]) == [4321]


def test_stages_may_use_different_arrays_of_one_binding(project, modern_gpu):
    project.add("""
        [[vk::binding(0)]] Texture2D A[]; [[vk::binding(0)]] TextureCube B[]; [[vk::binding(1)]] SamplerState S;
        float4 VS() : SV_Position { return A[1].Load(0); } float4 PS() : SV_Target { return B[2].Sample(S, 1); }""")
    project.cook(layout="per_space")
    assert pipeline(project).layout[0].stages == ("vertex", "pixel")
    assert modern_gpu.check(project.bundle)[-1] == "1 pipelines, 0 errors, 0 skipped"


@pytest.mark.parametrize(
    "declarations",
    [
        "[[vk::binding(0)]] Texture2D A[2]; [[vk::binding(0)]] Texture2D B;",
        "Texture2D A[2] : register(t256); RWTexture2D<float4> C[2] : register(u0);\n#define B C[1]",
    ],
    ids=["no array", "by accident"],
)
def test_other_meetings_on_a_binding_are_errors(project, declarations):
    source = f"{declarations}\nfloat4 PS() : SV_Target {{ return A[1][uint2(0, 0)] + B[uint2(0, 0)]; }}"
    assert "both land on" in project.error(source, layout="per_space").message


BOTH = "[[vk::combinedImageSampler]] "
SAMPLING = """
    {} Texture2D<float> T : register(t2); {} SamplerState S : register(s2);
    float4 VS(float4 p : POSITION, out float first : FIRST) : SV_Position {{ first = T.Load(0); return p; }}
    float4 PS(float first : FIRST) : SV_Target {{ return float4(first, T.Sample(S, 0.5), 0, 0); }}
"""


@pytest.mark.parametrize(
    ("attribute", "settings"),
    [
        ("[[vk::binding(1)]]", {"layout": "per_space"}),
        (BOTH + "[[vk::binding(1)]]", {"layout": "per_space"}),
        (BOTH + "[[vk::binding(1)]]", {"layout": "per_stage"}),
        (BOTH, {}),
        (BOTH, {"layout": "per_space"}),
        ("", {"layout": "per_space", "shifts": {"t": 0, "s": 0}}),
    ],
)
def test_a_combined_image_sampler(project, gpu, any_compiler, attribute, settings):
    project.add(SAMPLING.format(attribute, attribute))
    assert project.cook(**settings).diagnostics == []
    for stage in project.stages(**settings).values():
        [each] = stage.header.descriptors
        assert (each.name, each.descriptor_type, each.sampler) == ("T", "combined_image_sampler", "S")
        assert (stage.header.slot_masks.s, stage.header.descriptor_counts.images) == ((4, 0), 1)
    picture = gpu.draw(project.bundle, {"POSITION0": FULL_SCREEN}, {"t2": texel(2, 4), "s2": LINEAR})
    assert picture[0][0][0] == pytest.approx((2, 3, 0, 0))


def test_a_combined_image_sampler_in_a_shared_set(project, gpu):
    declarations, _, rest = SAMPLING.format(BOTH, BOTH).strip().partition("\n")
    project.write("frame.hlsli", declarations)
    project.add(f'#include "frame.hlsli"\n{rest}')
    project.cook(shared_sets={0: "src/frame.hlsli"})
    assert [each.descriptor_type for each in pipeline(project).layout] == ["combined_image_sampler"]
    picture = gpu.draw(project.bundle, {"POSITION0": FULL_SCREEN}, {"t2": texel(2, 4), "s2": LINEAR})
    assert picture[0][0][0] == pytest.approx((2, 3, 0, 0))


def test_half_a_combined_image_sampler(project):
    assert "no partner" in project.error(SAMPLING.format(BOTH, "")).message


def test_a_combined_image_sampler_is_exported_as_two(project):
    need_plugin("spirv-cross")
    project.stages(SAMPLING.format(BOTH, BOTH))
    project.cli("export", "out", "-o", "exported")
    [pixel] = (project.root / "exported").glob("*pixel*.json")
    assert [(each["name"], each["kind"]) for each in json.loads(pixel.read_text())["bindings"]] == [
        ("T", "t"),
        ("S", "s"),
    ]


def test_ready_made_spirv_with_a_texture_and_a_sampler_on_one_binding(project, gpu):
    glsl = """#version 450
        layout(binding = 3) uniform sampler S;
        layout(binding = 3) uniform texture2D T;
        layout(location = 0) out vec4 colour;
        void main() { colour = texture(sampler2D(T, S), vec2(0)); }
    """
    run(need("glslc"), project.write("look.frag", glsl), "-o", project.src / "look.spv")
    project.manifest(main={"source": "look.spv", "stages": {"pixel": "main"}})
    assert [(each.descriptor_type, each.sampler) for each in project.header().descriptors] == [
        ("combined_image_sampler", "S")
    ]
    assert gpu.check(project.bundle)[-1] == "1 pipelines, 0 errors, 0 skipped"


@pytest.mark.parametrize("optimize", ["performance", "none"])
def test_what_no_stage_uses_makes_no_pair_by_its_register(project, any_compiler, optimize):
    project.add("""
        Texture2D A : register(t0), B : register(t1), C : register(t2), Many[4] : register(t3);
        SamplerState R : register(s0), S : register(s1), T : register(s2), U : register(s3);
        float4 VS() : SV_Position { return C.Load(0); }
        float4 PS() : SV_Target { return A.Sample(S, 0) + C.Sample(T, 0) + Many[1].Load(0); }""")
    stages = project.stages(layout="per_space", shifts={"t": 0, "s": 0}, optimize=optimize)
    types = ["sampled_image", "sampler", "combined_image_sampler", "sampled_image"]
    assert [each.descriptor_type for each in pipeline(project).layout] == types
    assert stages["vertex"].header.descriptors[0].descriptor_type == "combined_image_sampler"


def test_a_coherent_buffer_beside_a_plain_one_of_its_type(project, any_compiler):
    source = """
        RWStructuredBuffer<uint> P; globallycoherent RWStructuredBuffer<uint> Q;
        [numthreads(1, 1, 1)] void CS(uint i : SV_DispatchThreadID) { P[i] = 1; P[i + 1] = Q[i]; }"""
    assert "OpDecorate %Q Coherent" in project.stages(source)["compute"].disassemble()


@pytest.mark.parametrize("optimize", ["performance", "none"])
def test_a_non_uniform_index_reaches_each_use_through_variables(project, any_compiler, optimize):
    source = """
        Texture2D Maps[]; StructuredBuffer<float4> Lists[] : register(t0, space1); SamplerState S;
        Texture2D Map(uint id) { return Maps[NonUniformResourceIndex(id)]; }
        float4 PS(nointerpolation uint id : ID) : SV_Target
        {
            StructuredBuffer<float4> list = Lists[NonUniformResourceIndex(id + 1)];
            return Map(id).Sample(S, 0) + list[0];
        }"""
    stage = project.stages(source, optimize=optimize)["pixel"]
    text = stage.disassemble()
    assert f"OpDecorate {re.search(r'(%[0-9]+) = OpSampledImage', text)[1]} NonUniform" in text
    assert "shaderStorageBufferArrayNonUniformIndexing" in stage.header.requires
