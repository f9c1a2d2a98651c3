"""A root signature as the layout."""

import json
import random

import pytest
from msgspec.structs import astuple

import cooker
from cooker.base.notes import ShaderFault
from cooker.layout.root_signature import parse
from support.gpu import FULL_SCREEN, Texels, floats, unpack
from support.project import by_name, place

ROOMY = {
    f"maxPerStageDescriptor{kind}": 2000 for kind in ("SampledImages", "StorageImages", "StorageBuffers", "Samplers")
}
RAMP = Texels(floats(2, 4), 2, 1, "R32_SFLOAT")


@pytest.fixture(autouse=True)
def by_root_signature(project):
    project.settings |= {"layout": "root_signature", "limits": ROOMY}


def compute(signature, declarations, code):
    return f"{declarations}\n[RootSignature({json.dumps(signature)})]\n[numthreads(1, 1, 1)] void CS() {{ {code} }}"


def pipeline(project, name="main"):
    return cooker.Bundle(project.bundle)[name].permutation().pipeline


def summary(layout):
    return [(each.set, each.binding, each.descriptor_type, each.count, each.root_parameter) for each in layout]


@pytest.mark.parametrize("settings", [{}, {"optimize": "none", "vulkan": "1.2"}], ids=["optimized", "not"])
def test_constants_tables_descriptors_and_a_static_sampler(project, gpu, any_compiler, settings):
    project.add("""
        #define SIGNATURE "RootFlags(0), RootConstants(num32BitConstants = 1, b0)," \\
            "DescriptorTable(CBV(b2), SRV(t0, numDescriptors = 2))," \
            "RootConstants(b1, num32BitConstants = 4), UAV(u0)," \\
            "StaticSampler(s0, filter = FILTER_MIN_MAG_MIP_LINEAR, addressU = TEXTURE_ADDRESS_CLAMP)," \\
            "StaticSampler(s1, filter = FILTER_MIN_MAG_MIP_POINT, addressU = TEXTURE_ADDRESS_BORDER)"
        struct Pair { float2 a, b; };
        cbuffer First : register(b0) { float gain; float4 never; };
        ConstantBuffer<Pair> Second : register(b1);
        cbuffer Third : register(b2) { float bias; };
        Texture2D<float> Ramp : register(t1);
        SamplerState Smooth : register(s0), White : register(s1);
        RWStructuredBuffer<float> Out : register(u0);
        float Sum(Pair pair) { return pair.a.y + pair.b.x; }
        [RootSignature(SIGNATURE)] [numthreads(1, 1, 1)] void CS()
        {
            Out[0] = gain * Sum(Second) + bias;
            Out[1] = Ramp.SampleLevel(Smooth, 0.5, 0);
            Out[2] = Ramp.SampleLevel(Smooth, 1.25, 0);
            Out[3] = Ramp.SampleLevel(White, 1.25, 0);
        }
    """)
    assert project.cook(**settings).diagnostics == []
    found = pipeline(project)
    assert summary(found.layout) == [
        *((0, 3, "storage_buffer", 1, 3), (0, 4, "sampler", 1, None), (0, 5, "sampler", 1, None)),
        *((1, 0, "uniform_buffer", 1, 1), (1, 1, "sampled_image", 1, 1), (1, 2, "sampled_image", 1, 1)),
    ]
    assert [(each.kind, each.set, each.offset) for each in found.root_parameters] == [
        *(("constants", None, 0), ("table", 1, None), ("constants", None, 16), ("descriptor", 0, None))
    ]
    bind = {"b0": floats(10), "b1": floats(1, 2, 3, 4), "b2": floats(0.5, 0, 0, 0), "t1": RAMP, "u0": bytes(16)}
    assert unpack("f", gpu.dispatch(project.bundle, bind)["u0"]) == [50.5, 3, 4, 1]


@pytest.mark.parametrize(
    "kind", ["CBV(b0, {})", "RootConstants(b0, num32BitConstants = 4, {})", "DescriptorTable(CBV(b0), {})"]
)
def test_two_stages_each_with_a_b0(project, gpu, any_compiler, kind):
    signature = ", ".join(kind.format(f"visibility = SHADER_VISIBILITY_{stage}") for stage in ("VERTEX", "PIXEL"))
    project.add(f"""
        cbuffer Mesh : register(b0) {{ float4 v; }}; cbuffer Look : register(b0) {{ float4 c; }};
        [RootSignature("{signature}")]
        float4 VS(float4 p : POSITION, out float x : X) : SV_Position {{ x = v.w; return p; }}
        float4 PS(float x : X) : SV_Target {{ return c * x; }}
    """)
    project.cook()
    assert [each.stages for each in pipeline(project).root_parameters] == [("vertex",), ("pixel",)]
    picture = gpu.draw(
        project.bundle, {"POSITION0": FULL_SCREEN}, {"Mesh": floats(0, 0, 0, 2), "Look": floats(1, 2, 3, 4)}
    )
    assert picture[0][0][0] == pytest.approx((2, 4, 6, 8))


def test_shaders_with_one_signature_share_their_layouts(project):
    project.write(
        "main.hlsl",
        """
        Texture2D A : register(t0), B : register(t2); RWTexture2D<float4> Out : register(u0);
        [numthreads(1, 1, 1)] void One() { Out[uint2(0, 0)] = A.Load(0); }
        [numthreads(1, 1, 1)] void Two() { Out[uint2(0, 0)] = B.Load(0); }""",
    )
    project.manifest(**{name: {"source": "main.hlsl", "stages": {"compute": name}} for name in ("One", "Two")})
    project.cook(root_signature="DescriptorTable(SRV(t0, numDescriptors=4), UAV(u0)), CBV(b5), StaticSampler(s0)")
    assert pipeline(project, "One") == pipeline(project, "Two")
    assert pipeline(project, "One").requires == ("samplerAnisotropy",)


def test_arrays_long_ranges_counters_and_ranges_that_overlap(project, modern_gpu):
    signature = (
        "DescriptorTable(SRV(t0, numDescriptors=4), UAV(u0), SRV(t10, numDescriptors=200)),"
        "DescriptorTable(SRV(t0, space=1, numDescriptors=unbounded),"
        "  SRV(t0, space=2, numDescriptors=unbounded, offset=0)),"
        "DescriptorTable(UAV(u1, numDescriptors=300))"
    )
    declarations = """
        Buffer<float> Few[2] : register(t1); AppendStructuredBuffer<float> Out : register(u0);
        Texture2D<float> Many[] : register(t10), All[] : register(t0, space1);
        ByteAddressBuffer Raw[] : register(t0, space2);
    """
    code = "Out.Append(Few[1][0] + Many[3].Load(0) + All[1].Load(int3(1, 0, 0)) + asfloat(Raw[2].Load(0)));"
    project.add(compute(signature, declarations, code))
    project.cook()
    assert summary(pipeline(project).layout) == [
        *((0, 0, "sampled_image", 1, 0), (0, 1, "uniform_texel_buffer", 2, 0), (0, 3, "sampled_image", 1, 0)),
        *((0, 4, "storage_buffer", 1, 0), (0, 5, "sampled_image", 200, 0), (0, 516, "storage_buffer", 1, 0)),
        *((1, 0, "mutable_ext", 0, 1), (2, 0, "storage_image", 300, 2)),
    ]
    bind = {"Few": Texels(floats(10), format="R32_SFLOAT"), "Many[3]": RAMP, "All[1]": RAMP, "Raw[2]": floats(100)}
    after = modern_gpu.dispatch(project.bundle, bind | {"u0": bytes(4), "Out@count": bytes(4)})
    assert unpack("f", after["u0"]) == [116]


def test_beside_heaps_and_a_shared_set(project, modern_gpu):
    project.write("frame.hlsli", "cbuffer Frame : register(b9) { uint at; };")
    declarations = '#include "frame.hlsli"\ncbuffer Draw : register(b0) { float value; };'
    code = "RWStructuredBuffer<float> found = ResourceDescriptorHeap[at]; found[0] = value;"
    signature = "RootFlags(CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED), RootConstants(b0, num32BitConstants=1), SRV(t0)"
    project.add(compute(signature, declarations, code))
    project.cook(shared_sets={0: "src/frame.hlsli"}, heaps={"resources": {"set": 1, "binding": 0}})
    assert pipeline(project).root_parameters[1].set == 2
    heap = "ResourceDescriptorHeap_RWStructuredBuffer_float[1]"
    after = modern_gpu.dispatch(project.bundle, {"b9": b"\1" + bytes(15), "b0": floats(8), heap: bytes(4)})
    assert unpack("f", after[heap]) == [8]


def test_resources_without_a_register_take_those_that_direct3d_gives(project):
    declarations = "Texture2D Unused; Texture2D A; float4 Loose; RWBuffer<float4> Out;"
    signature = "CBV(b0), DescriptorTable(SRV(t0), UAV(u0))"
    header = project.header(compute(signature, declarations, "Out[0] = A.Load(0) + Loose;"))
    assert {each.name: each.register for each in header.descriptors} == {"$Globals": "b0", "A": "t0", "Out": "u0"}


def test_denied_stages_and_every_kind_of_static_sampler(project, modern_gpu):
    project.add("""
        Texture2D T : register(t0); SamplerComparisonState S : register(s0);
        [RootSignature("RootFlags(DENY_VERTEX_SHADER_ROOT_ACCESS | DENY_HULL_SHADER_ROOT_ACCESS),"
            "DescriptorTable(SRV(t0)),"
            "staticsampler(S0, filter=filter_min_mag_linear_mip_point, comparisonFunc=COMPARISON_GREATER_EQUAL),"
            "StaticSampler(s1, filter=FILTER_MINIMUM_MIN_POINT_MAG_MIP_LINEAR, addressV=TEXTURE_ADDRESS_MIRROR_ONCE,"
            "  mipLODBias=-1.5f, minLOD=1, maxLOD=3.402823466e+38f, borderColor=STATIC_BORDER_COLOR_OPAQUE_BLACK)")]
        float4 PS() : SV_Target { return T.SampleCmp(S, 0, 0); }""")
    for vulkan in ("1.1", "1.2"):
        project.cook(vulkan=vulkan)
        assert modern_gpu.check(project.bundle)[-1] == "1 pipelines, 0 errors, 0 skipped"
    first, second, texture = pipeline(project).layout
    assert texture.stages == ("domain", "geometry", "pixel", "compute")
    assert (first.sampler.compares, first.sampler.compare_op, first.sampler.mipmap_mode) == (
        True,
        "greater_or_equal",
        "nearest",
    )
    assert astuple(second.sampler) == (
        *("linear", "nearest", "linear", ("repeat", "mirror_clamp_to_edge", "repeat"), -1.5, 0, False, "less_or_equal"),
        *(1, 1000, "float_opaque_black", "min"),
    )


@pytest.mark.parametrize(
    ("signature", "declaration", "message"),
    [
        ("CBV(b0)", "Texture2D X : register(t3, space1);", "'X' uses t3, space1, which the root signature lacks"),
        ("DescriptorTable(SRV(t0), visibility=SHADER_VISIBILITY_VERTEX)", "Texture2D X;", "hides from the pixel stage"),
        ("DescriptorTable(SRV(t0)), DescriptorTable(SRV(t0))", "Texture2D X;", "has twice"),
        ("SRV(t0)", "Texture2D X;", "must be in a DescriptorTable"),
        ("DescriptorTable(SRV(t0, numDescriptors=2))", "Texture2D Y[3];\n#define X Y[1]", "up to t2, past the end"),
        (
            "RootConstants(b0, num32BitConstants=2)",
            "cbuffer C { float3 a; float b; };\n#define X b",
            "past the 2 root constants",
        ),
    ],
)
def test_a_register_that_does_not_fit(project, signature, declaration, message):
    use = "X" if "cbuffer" in declaration else "X.Load(0)"
    error = project.error(f'{declaration}\n[RootSignature("{signature}")] float4 PS() : SV_Target {{ return {use}; }}')
    assert (place(error), message in error.message) == (("main.hlsl", 1), True)


def test_none_at_all_and_two_that_differ(project):
    assert "no stage has a [RootSignature]" in project.error("float4 c; float4 PS() : SV_Target { return c; }").message
    source = '[RootSignature("CBV(b0)")] float4 VS() : SV_Position { return 1; }\n[RootSignature("{}")] void PS() {}'
    assert place(project.error(source.replace('"{}"', '"CBV(b1)"'))) == ("main.hlsl", 2)
    project.stages(source.replace('"{}"', '"cbv( b0, space = 0 )"'))


@pytest.mark.parametrize(
    ("signature", "message"),
    [
        ("CBV(t0)", "needs one b register"),
        ("CBV(b4294967296)", "b4294967296 is too high"),
        ("CBV(b0", "expected a comma"),
        ("CBV(b0) SRV(t0)", "expected a comma"),
        ("CVB(b0)", "did you mean 'CBV'"),
        ("CBV(b0, spcae=1)", "did you mean 'SPACE'"),
        ("CBV(b0, space=1, space=2)", "twice"),
        ("RootConstants(b0)", "needs num32BitConstants"),
        ("RootConstants(b0, num32BitConstants=65)", "allows 64"),
        ("DescriptorTable(SRV(t0, numDescriptors=unbounded), UAV(u0))", "needs an offset"),
        ("StaticSampler(s0, filter=FILTER_LINEAR)", "is not a valid FILTER"),
        ("StaticSampler(s0, minLOD=4, maxLOD=1)", "above maxLOD"),
        ("StaticSampler(s0, mipLODBias=500)", "further than 16"),
        ("RootFlags(DENY_PIXL_SHADER_ROOT_ACCESS)", "did you mean 'DENY_PIXEL"),
        ("DescriptorTable(SRV(t0), Sampler(s0))", "a table of their own"),
    ],
)
def test_a_signature_that_does_not_read(project, signature, message):
    error = project.error(compute(signature, "", ""))
    assert (place(error), message in error.message) == (("main.hlsl", 2), True)


def test_no_text_gives_a_traceback():
    good = "RootFlags(0|0),CBV(b0,space=1),DescriptorTable(SRV(t0,numDescriptors=2,offset=1)),"
    good += "StaticSampler(s0,minLOD=1.5f)"
    chance, refused = random.Random(0), 0
    for _ in range(3000):
        start, piece = chance.randrange(len(good)), chance.choice([*"(),=|-.9é ", "", "nan", "inf", "1e999"])
        try:
            parse(good[:start] + piece + good[start + chance.randrange(4) :])
        except ShaderFault:
            refused += 1
    assert 1000 < refused < 3000


@pytest.mark.parametrize(
    ("ranges", "length"),
    [
        ("SRV(t0, numDescriptors=4), SRV(t0, space=1, numDescriptors=100, offset=0)", 100),
        ("SRV(t0, space=1, numDescriptors=8), SRV(t8, space=1, numDescriptors=8)", 16),
    ],
)
def test_an_unbounded_array_gets_all_of_its_range(project, ranges, length):
    declarations = "Texture2D B[] : register(t0, space1); RWStructuredBuffer<float4> Out;"
    project.stages(compute(f"UAV(u0), DescriptorTable({ranges})", declarations, "Out[0] = B[9].Load(0);"))
    assert [(each.count, each.space) for each in pipeline(project).layout if each.set == 1] == [(length, 1)]


def test_a_shared_resource_takes_its_register_from_those_without_one(project):
    project.write("frame.hlsli", "Texture2D Sky : register(t0);")
    declarations = '#include "frame.hlsli"\nTexture2D Mine; RWStructuredBuffer<float4> Out;'
    source = compute(
        "UAV(u0), DescriptorTable(SRV(t0, numDescriptors=3))", declarations, "Out[0] = Sky.Load(0) + Mine.Load(0);"
    )
    mine = by_name(project.header(source, shared_sets={0: "src/frame.hlsli"}).descriptors)["Mine"]
    assert (mine.register, mine.binding) == ("t1", 1)


def test_a_remap_onto_a_parameter_is_an_error(project):
    declarations = "Texture2D T : register(t3); RWStructuredBuffer<float4> Out;"
    remap = {"registers": {"t3": {"set": 0, "binding": 0}}}
    assert "both land on" in project.error(compute("UAV(u0)", declarations, "Out[0] = T.Load(0);"), remap=remap).message


def test_each_block_of_root_constants_has_a_struct_from_its_own_start(project):
    signature = "RootConstants(b0, num32BitConstants=1), RootConstants(b1, num32BitConstants=2), UAV(u0)"
    declarations = "cbuffer P { float p; }; cbuffer Q { float q, r; }; RWStructuredBuffer<float> Out;"
    project.stages(compute(signature, declarations, "Out[0] = p + q + r;"))
    text = cooker.host_header(cooker.Bundle(project.bundle))
    assert all(
        f"({each})" in text for each in ("sizeof(main_P) == 4", "offsetof(main_Q, r) == 4", "sizeof(main_Q) == 8")
    )


def test_a_shared_sampler_that_hides_a_static_one_is_said(project):
    project.write("frame.hlsli", "SamplerState Shared : register(s0);")
    declarations = "SamplerState Point : register(s0); Texture2D T; RWStructuredBuffer<float4> Out;"
    signature = "UAV(u0), DescriptorTable(SRV(t0)), StaticSampler(s0)"
    project.add(compute(signature, declarations, "Out[0] = T.SampleLevel(Point, 0, 0);"))
    [warning] = project.cook(shared_sets={0: "src/frame.hlsli"}).diagnostics
    assert "not the root signature's static sampler" in warning.message
