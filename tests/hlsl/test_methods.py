"""Each method of each kind of texture, with each optional argument, against DXC."""

import random
import re
from itertools import product

import pytest

from support.gpu import FULL_SCREEN, LINEAR, NEAREST, Texels, floats, unpack
from support.tools import need_plugin

# The sizes of its coordinates and of an offset, and an image's height and slices.
TEXTURES = {
    "Texture1D": (1, 1, 1, 1),
    "Texture1DArray": (2, 1, 1, 3),
    "Texture2D": (2, 2, 4, 1),
    "Texture2DArray": (3, 2, 4, 3),
    "Texture3D": (3, 3, 4, 4),
    "TextureCube": (3, 0, 4, 6),
    "TextureCubeArray": (4, 0, 4, 12),
}
FORMATS = {"float": "SFLOAT", "int": "SINT", "uint": "UINT"}
SOURCE = """
{texture}<{element}> T : register(t0);
StructuredBuffer<float> In : register(t1);
RWStructuredBuffer<float4> Out : register(u0);
SamplerState S : register(s0);
SamplerComparisonState C : register(s1);
float4 Wide(float x) {{ return x; }}
float4 Wide(float2 x) {{ return x.xyxy; }}
float4 Wide(float4 x) {{ return x; }}
float4 VS(float4 p : POSITION) : SV_Position {{ return p; }}
float4 PS() : SV_Target
{{
    uint status, a = 0, b = 0, c = 0, d = 0;
    float x = 0, y = 0, z = 0, w = 0, one = In[0];
{statements}
    return 0;
}}
"""


def vector(scalar, size, *values):
    return f"{scalar}{size}({', '.join(map(str, values[:size]))})"


def with_optional(name, needed, optional):
    return [f"T.{name}({', '.join([*needed, *optional[:count]])})" for count in range(len(optional) + 1)]


def calls_of(texture, scalar, compares):
    size, offset_size, _, _ = TEXTURES[texture]
    place, directions = vector("float", size, 0.4, 0.7, 0.6, 1), size - ("Array" in texture)
    offset = [vector("int", offset_size, 1, -1, 1)] if offset_size else []
    gathers = offset_size in (0, 2)
    if compares:
        calls = with_optional("SampleCmp", ["C", place, "0.5"], [*offset, "0.125", "status"])
        calls += with_optional("SampleCmpLevelZero", ["C", place, "0.5"], [*offset, "status"])
        names = ("GatherCmp", "GatherCmpRed") if gathers else ()
        return calls + [
            each for name in names for each in with_optional(name, ["C", place, "0.5"], [*offset, "status"])
        ]
    calls = []
    if scalar == "float":
        slopes = [vector("float", directions, 0.01, 0.02, 0.03), vector("float", directions, 0.04, 0.05, 0.06)]
        calls += with_optional("Sample", ["S", place], [*offset, "0.125", "status"])
        calls += with_optional("SampleBias", ["S", place, "0.25"], [*offset, "0.125", "status"])
        calls += with_optional("SampleGrad", ["S", place, *slopes], [*offset, "0.125", "status"])
        calls += with_optional("SampleLevel", ["S", place, "0.375"], [*offset, "status"])
        calls += [f"T.CalculateLevelOfDetail{how}(S, {slopes[0]})" for how in ("", "Unclamped")]
    for channel in ("", "Red", "Green", "Blue", "Alpha") if gathers else ():
        calls += with_optional(f"Gather{channel}", ["S", place], [*offset, "status"])
    if offset_size:
        texel = (2, 1, 1)[:size]
        calls += with_optional("Load", [vector("int", size + 1, *texel, 0)], [*offset, "status"])
        calls += [f"T[{vector('uint', size, *texel)}]", f"T.mips[0][{vector('int', size, *texel)}]"]
    extents = 2 + ("Array" in texture) if "Cube" in texture else size
    for names in ("abcd", "xyzw"):
        everything = f"float4({', '.join(names)})"
        calls.append(f"(T.GetDimensions({', '.join(names[:extents])}), {everything})")
        calls.append(f"(T.GetDimensions(0, {', '.join(names[: extents + 1])}), {everything})")
    return calls


def source_of(texture, element, calls):
    statements = [f"Out[{at}] = Wide({call});" for at, call in enumerate(calls)]
    statements = [
        each + f" Out[{len(calls)}] += CheckAccessFullyMapped(status);" * ("status" in each) for each in statements
    ]
    return SOURCE.format(texture=texture, element=element, statements="\n".join(statements))


def image_instructions(stage):
    """With the values of their constant operands."""
    text = stage.disassemble()
    constants = dict(re.findall(r"(%\w+) = OpConstant %\w+ (.*)", text))
    for name, parts in re.findall(r"(%\w+) = OpConstantComposite %\w+ (.*)", text):
        constants[name] = f"({' '.join(constants.get(part, '?') for part in parts.split())})"
    found = re.findall(r"= (OpImage(?:Sparse)?(?:Sample|Gather|Dref)\w*) %\w+ %\w+ %\w+(.*)", text)
    return [(op, [constants.get(word, word) for word in rest.split() if word != "None"]) for op, rest in found]


KINDS = [(texture, element) for texture, element in product(TEXTURES, ("float4", "float2", "int4", "uint", "depth"))]
KINDS.remove(("Texture3D", "depth"))


@pytest.mark.parametrize(("texture", "element"), KINDS)
def test_textures(project, modern_gpu, texture, element):
    need_plugin("dxc-2018")
    scalar, compares = element.rstrip("1234").replace("depth", "float"), element == "depth"
    calls, (_, _, height, slices) = calls_of(texture, scalar, compares), TEXTURES[texture]
    numbers = random.Random(0).choices(range(64), k=4 * height * slices * (1 if compares else 4))
    data = (
        floats(*(each / 64 for each in numbers))
        if scalar == "float"
        else b"".join(each.to_bytes(4, "little") for each in numbers)
    )
    image = Texels(data, 4, height, "D32_SFLOAT" if compares else f"R32G32B32A32_{FORMATS[scalar]}")

    # This driver has one level of detail, and not every feature. So the operands are compared too.
    source = source_of(texture, scalar if compares else element, calls)
    ours, theirs = (
        image_instructions(project.stages(source, compiler=each)["pixel"]) for each in ("glslang", "dxc-2018")
    )
    assert ours == theirs

    runnable = [call for call in calls if "0.125" not in call and "status" not in call]
    constant = source_of(texture, scalar if compares else element, runnable)
    found = []
    for compiler, text in (
        ("dxc-2018", constant),
        ("glslang", constant),
        ("glslang", re.sub(r"\b(0\.\d+)", r"\1 * one", constant)),
    ):
        project.stages(text, compiler=compiler)
        bind = {"t0": image, "t1": floats(1), "u0": bytes(16 * len(runnable) + 16), "s1": NEAREST}
        bind["s0"] = LINEAR if scalar == "float" else NEAREST
        found.append(unpack("f", modern_gpu.drawn_into(project.bundle, bind)["u0"]))
    assert any(found[0])
    assert found[1] == found[2] == pytest.approx(found[0], abs=1e-4, nan_ok=True)


def run(project, gpu, declarations, statements, count, **bind):
    project.stages(f"""
        RWStructuredBuffer<float4> Out : register(u0);
        {declarations}
        [numthreads(1, 1, 1)] void CS(uint zero : SV_GroupIndex) {{ {statements} }}
    """)
    return unpack("f", gpu.dispatch(project.bundle, bind | {"u0": bytes(16 * count)})["u0"])


GRID = Texels(floats(*range(16)), 4, 4, "R32_SFLOAT")


def test_offsets_that_are_known_late(project, gpu):
    """With four offsets, Direct3D takes the nth texel of the nth gather."""
    statements = """
        Out[0] = T.GatherRed(S, 0.5, int2(0, 0), int2(1, 0), int2(0, -1), int2(zero - 1, -1));
        Out[1] = T.Load(int3(1, 1, 0), int2(zero + 1, 2));
        [unroll] for (int at = 0; at < 2; at++) Out[2][at] = T.SampleLevel(S, 0.375, 0, int2(at, 0));
    """
    found = run(
        project,
        gpu,
        "Texture2D<float> T : register(t0); SamplerState S : register(s0);",
        statements,
        3,
        t0=GRID,
        s0=NEAREST,
    )
    assert found == [9, 11, 2, 0, 14, 14, 14, 14, 5, 6, 0, 0]


def test_texels_can_be_changed_in_every_way(project, modern_gpu):
    declarations = """
        struct Pair { float a, b; };
        RWTexture2D<float4> T : register(u1); RWTexture2D<int> Counts : register(u2);
            RWBuffer<Pair> Pairs : register(u3);
        void Bump(inout float x) { x += 1; }
        void Add(RWTexture2D<int> to, out int old) { InterlockedAdd(to[uint2(0, 0)], -5, old); }
    """
    statements = """
        uint2 at = zero;
        T[at] = 1; T[at].yz = float2(2, 3); T[at] *= 2; Bump(T[at].w); T[at][zero]++;
        Counts[at] = 2; int old; Add(Counts, old); InterlockedMin(Counts[at].x, -4);
        Pairs[0].b = 7;
        Out[0] = T.Load(at); Out[1] = float4(old, Counts[at], Pairs[0]);
    """
    bind = {
        "u1": Texels(bytes(16), 1, 1),
        "u2": Texels(bytes(4), 1, 1, "R32_SINT"),
        "u3": Texels(floats(6, 0), format="R32G32_SFLOAT"),
    }
    assert run(project, modern_gpu, declarations, statements, 2, **bind) == [3, 4, 6, 3, 2, -4, 6, 7]


def test_textures_in_structs_locals_and_parameters(project, gpu):
    declarations = """
        struct Map { Texture2D<float> t; SamplerState s; float At(float2 uv) { return t.SampleLevel(s, uv, 0); } };
        Map Maps[2] : register(t0) : register(s0);
        static Texture2D<float> Chosen = Maps[1].t;
        Map Other(Map map) { map.t = Chosen; return map; }
    """
    statements = """
        Texture2D<float> both[2] = {Maps[0].t, Maps[1].t};
        Map local = (Map)0; local.t = both[0]; local.s = Maps[0].s;
        Out[0] = float4(Maps[0].At(0.375), Other(local).At(0.375),
            both[1][uint2(1, 0)], (true ? both[0] : both[1])[uint2(1, 0)]);
    """
    other = Texels(floats(*range(100, 116)), 4, 4, "R32_SFLOAT")
    assert run(project, gpu, declarations, statements, 1, t0=GRID, t1=other, s0=NEAREST, s1=NEAREST) == [5, 105, 101, 1]


def test_a_status_makes_a_pipeline(project, modern_gpu):
    """lavapipe crashes when it runs one on an image that is not sparse."""
    header = project.header("""
        Texture2D<float> T; RWTexture2D<float> U; Buffer<float> B; RWStructuredBuffer<float> Out;
        [numthreads(1, 1, 1)] void CS()
        {
            uint a, b, c, d;
            Out[0] = T.Load(int3(1, 1, 0), 0, a) + U.Load(0, b) + B.Load(0, c) + Out.Load(1, d);
            Out[1] = CheckAccessFullyMapped(a) + CheckAccessFullyMapped(b);
            Out[2] = CheckAccessFullyMapped(c) + CheckAccessFullyMapped(d);
        }
    """)
    assert "shaderResourceResidency" in header.requires
    assert any("always says 'mapped'" in each.message for each in project.cook().diagnostics)
    assert modern_gpu.check(project.bundle)[-1] == "1 pipelines, 0 errors, 0 skipped"


def test_append_and_consume(project, gpu):
    declarations = """
        struct Item { float2 v; bool on; };
        ConsumeStructuredBuffer<Item> From : register(u1); AppendStructuredBuffer<Item> To : register(u2);
        RWStructuredBuffer<uint> Counted : register(u3);
        void Move(AppendStructuredBuffer<Item> to) { Item item = From.Consume(); to.Append(item); Out[0].xy += item.v; }
    """
    statements = "Move(To); Move(To); Out[0].zw = float2(Counted.DecrementCounter(), Counted.IncrementCounter());"
    bind = {"u1": floats(1, 2, 0, 30, 40, 0, 500, 600, 0), "u2": bytes(24), "u3": bytes(4), "To@count": bytes(4)}
    bind |= {"From@count": bytes([3, 0, 0, 0]), "Counted@count": bytes([9, 0, 0, 0])}
    assert run(project, gpu, declarations, statements, 1, **bind) == [530, 640, 8, 8]


def test_multisampled_textures_make_a_pipeline(project, gpu):
    stage = project.stages("""
        Texture2DMS<float2, 4> A; Texture2DMSArray<uint> B;
        float4 PS(uint n : SV_SampleIndex) : SV_Target
        {
            uint w, h, layers, samples; B.GetDimensions(w, h, layers, samples);
            return float4(A.Load(int2(1, 2),
                n, int2(3, 4)) + A.sample[n][uint2(5, 6)] + A[uint2(7, 8)], B.GetSamplePosition(n) * samples);
        }
    """)["pixel"]
    assert re.search(r"OpConstantComposite %v2int %int_4 %int_6", stage.disassemble())
    assert gpu.check(project.bundle)[-1] == "1 pipelines, 0 errors, 0 skipped"


LANES = {  # of x, which is 1, 2, 3, 4 in the four lanes
    "WavePrefixSum(x)": [0, 1, 3, 6],
    "WavePrefixProduct(float2x2(x, 0, 0, 1))._11": [1, 1, 2, 6],
    "WavePrefixSum(WavePrefixSum((int)x) + WaveActiveSum(1))": [0, 4, 9, 16],
    "WavePrefixCountBits(x != 2) + 10 * WaveActiveCountBits(x > 1)": [30, 31, 31, 32],
    "WaveActiveSum(x) + WaveActiveProduct((double)x)": [34] * 4,
    "WaveActiveMin(2 - (int)x) + 10 * WaveActiveMax(x - 2) % 7": [-2 + 10 * (2**32 - 1) % 2**32 % 7] * 4,
    "WaveActiveBitOr(x) + 10 * WaveActiveBitAnd(x | 8) + 100 * WaveActiveBitXor(x)": [487] * 4,
    "dot(WaveActiveAllEqual(uint2(x, 5)), int2(1, 2)) + 4 * WaveActiveAllEqual(x > 0)": [6] * 4,
    "WaveActiveAnyTrue(x == 2) + 2 * WaveActiveAllTrue(x) + 4 * WaveActiveAllEqualBool(x > 1)": [3] * 4,
    "WaveActiveBallot(x & 1).x + 100 * WaveIsFirstLane()": [105, 5, 5, 5],
    "WaveReadLaneAt(x, 3 - WaveGetLaneIndex()) + 10 * WaveReadLaneFirst(x < 2)": [14, 13, 12, 11],
    "QuadReadAcrossX(x) + 10 * QuadReadAcrossY(x) + 100 * QuadReadAcrossDiagonal(x)": [432, 341, 214, 123],
    "QuadReadLaneAt(x, 2) + 10 * QuadReadLaneAt(x, x & 3) + (WaveGetLaneCount() < 4)": [23, 33, 43, 13],
}


def test_wave_operations(project, modern_gpu):
    stores = "".join(f"Out[{4 * at} + lane] = (int)({expression});" for at, expression in enumerate(LANES))
    project.stages(f"""
        RWStructuredBuffer<int> Out : register(u0);
        [numthreads(4, 1, 1)] void CS(uint lane : SV_GroupIndex) {{ uint x = lane + 1; {stores} }}
    """)
    found = unpack("i", modern_gpu.dispatch(project.bundle, {"u0": bytes(16 * len(LANES))})["u0"])
    assert {expression: found[4 * at :][:4] for at, expression in enumerate(LANES)} == LANES


def test_derivatives_interpolation_and_clip(project, gpu):
    project.stages("""
        float4 VS(float4 p : POSITION, out float2 v : V) : SV_Position { v = p.xy * float2(2, -6); return p; }
        float4 PS(float2 v : V, float4 p : SV_Position) : SV_Target
        {
            float2x2 m = float2x2(v, v);
            float slopes = ddx(m)._21 + ddx_coarse(v.x) + ddx_fine(v).x;
            slopes += 10 * (ddy(v.y) + ddy_coarse(v.y) + ddy_fine(v.y));
            float2 moved = EvaluateAttributeSnapped(v, int2(4, 0)) - EvaluateAttributeCentroid(v);
            float4 found = float4(slopes, fwidth(v.y), moved.x, EvaluateAttributeAtSample(v, 0).y - v.y);
            clip(float2x2(1, 1, 3 - p.x, 1));
            return found;
        }
    """)
    row = gpu.draw(project.bundle, {"POSITION0": FULL_SCREEN})[0][1]
    assert (row[1], row[3]) == (pytest.approx((93, 3, 0.25, 0), abs=1e-3), (0, 0, 0, 0))


@pytest.mark.parametrize(
    ("stages", "feature", "builtin"),
    [
        (
            "float4 VS(uint v : SV_ViewID) : SV_Position { return v; } "
            "float4 PS(uint v : SV_ViewID) : SV_Target { return v; }",
            "multiview",
            "ViewIndex",
        ),
        (
            "float4 VS(out uint r : SV_ShadingRate) : SV_Position { r = 5; return 0; } "
            "float4 PS(uint r : SV_ShadingRate) : SV_Target { return r; }",
            "pipelineFragmentShadingRate",
            "ShadingRateKHR",
        ),
        ("void PS(out uint s : SV_StencilRef) { s = 3; }", "VK_EXT_shader_stencil_export", "FragStencilRefEXT"),
        (
            "float4 PS(uint c : SV_InnerCoverage) : SV_Target { return c; }",
            "VK_EXT_conservative_rasterization",
            "FullyCoveredEXT",
        ),
        (
            "float4 PS(float3 b : SV_Barycentrics) : SV_Target { return b.xyzz; }",
            "fragmentShaderBarycentric",
            "BaryCoordKHR",
        ),
    ],
)
def test_system_values_that_glslang_lacks(project, stages, feature, builtin):
    ours = project.stages(stages)
    header = ours["pixel"].header
    assert feature in header.requires
    assert builtin in header.builtin_inputs + header.builtin_outputs
    need_plugin("dxc")
    for name, theirs in project.stages(compiler="dxc").items():
        found = [(each.header.builtin_inputs, each.header.builtin_outputs) for each in (ours[name], theirs)]
        assert found[0] == found[1]
