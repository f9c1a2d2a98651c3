"""What Direct3D does by itself, and Vulkan only where a module asks for it."""

import re

import pytest

from cooker.spirv.enums import Decoration, Op
from cooker.spirv.module import Module
from support.gpu import Texels, unpack
from support.project import by_name
from support.stages import EMPTY_LOG, LOG, logged
from support.tools import need_plugin

IDS = (
    LOG + "float4 VS(uint v : SV_VertexID, uint i : SV_InstanceID) : SV_Position { Log(float4(v, i, 0, 0)); return 0; }"
)


@pytest.mark.parametrize(("draw_ids", "first"), [("d3d", (0, 0)), ("vulkan", (5, 9))])
@pytest.mark.parametrize("vulkan", ["1.0", "1.3"])
def test_draw_ids(project, modern_gpu, any_compiler, vulkan, draw_ids, first):
    project.add(IDS, draw_ids=draw_ids)
    assert ("shaderDrawParameters" in project.header(vulkan=vulkan).requires) == (draw_ids == "d3d")
    drawn = modern_gpu.draw_by_ids(project.bundle, 3, EMPTY_LOG, offsets=(5, 9, 1))
    assert logged(drawn.resources) == {(first[0] + at, first[1], 0, 0) for at in range(3)}


def test_an_id_that_is_never_read_requires_nothing(project, any_compiler):
    assert project.header("float4 VS(uint v : SV_VertexID) : SV_Position { return 0; }").requires == ()


def test_exported_hlsl_has_direct3ds_own_ids(project):
    need_plugin("spirv-cross")
    project.stages(IDS)
    project.cli("export", "out", "-o", "exported")
    [text] = (each.read_text() for each in (project.root / "exported").glob("*.hlsl"))
    assert ("SV_VertexID" in text, "BaseVertex" in text, "PointSize" in text) == (True, False, False)


def test_the_lanes_of_a_pixel_stage(project, modern_gpu):
    project.stages("""
        float4 VS(uint id : SV_VertexID) : SV_Position { return float4(id == 2 ? 9 : -1, id == 1 ? 9 : -1, 0, 1); }
        float4 PS() : SV_Target { return float4(WaveGetLaneIndex(), WaveGetLaneCount(), 0, 0); }""")
    pixels = modern_gpu.draw_by_ids(project.bundle, 3, size=2).pixels
    assert len({lane for lane, count, _, _ in pixels if lane < count}) == 4


def test_a_point_is_one_pixel_wide(project, modern_gpu, any_compiler):
    project.stages("""
        float4 VS() : SV_Position { return float4(-0.25, 0.25, 0, 1); }
        float4 PS() : SV_Target { return 1; }""")
    drawn = modern_gpu.draw_by_ids(project.bundle, 1, size=4, flags=["--points"])
    assert [at for at, pixel in enumerate(drawn.pixels) if pixel[0]] == [5]


TESSELLATED = (
    LOG
    + """
struct Vertex { float4 position : POSITION; };
struct Levels { float edges[2] : SV_TessFactor; };
Vertex VS() { return (Vertex)0; }
Levels Factors() { Levels levels = {{1, 9}}; return levels; }
[domain("isoline")] [partitioning("PARTITIONING")] [outputtopology("line")] [outputcontrolpoints(3)]
[patchconstantfunc("Factors")] ATTRIBUTE
Vertex HS(InputPatch<Vertex, 3> patch, uint id : SV_OutputControlPointID) { return patch[0]; }
[domain("isoline")] float4 DS(const OutputPatch<Vertex, 3> patch, float2 at : SV_DomainLocation) : SV_Position
{ Log(at.x); return 0; }
"""
)


def segments(project, gpu, partitioning="integer", attribute=""):
    source = TESSELLATED.replace("PARTITIONING", partitioning).replace("ATTRIBUTE", attribute)
    project.stages(source)
    return len(logged(gpu.draw_by_ids(project.bundle, 3, EMPTY_LOG).resources)) - 1


def test_maxtessfactor_clamps(project, modern_gpu, any_compiler):
    assert segments(project, modern_gpu) == 9
    assert segments(project, modern_gpu, attribute="[maxtessfactor(4.0)]") == 4


def test_pow2_partitioning_is_integer_partitioning(project, modern_gpu):
    """Direct3D's tessellator treats it so. Only the `Process...TessFactors` intrinsics round to a power of two."""
    assert segments(project, modern_gpu, "pow2") == 9


def test_a_hull_function_may_return_nothing(project, modern_gpu):
    source = TESSELLATED.replace("Vertex HS(", "void HS(").replace("return patch[0];", "")
    source = source.replace("const OutputPatch<Vertex, 3> patch, ", "").replace("ATTRIBUTE", "")
    project.stages(source.replace("PARTITIONING", "integer"))
    assert len(logged(modern_gpu.draw_by_ids(project.bundle, 3, EMPTY_LOG).resources)) == 10


@pytest.mark.parametrize(
    ("type", "value", "texel"), [("float", "2", [2] * 4), ("float2", "float2(2, 3)", [2, 3, 2, 2])]
)
def test_a_typed_store_writes_four_components(project, gpu, any_compiler, type, value, texel):
    source = f"RWTexture2D<{type}> T : register(u0); [numthreads(1, 1, 1)] void CS() {{ T[uint2(0, 0)] = {value}; }}"
    project.stages(source)
    found = unpack("f", gpu.dispatch(project.bundle, {"u0": Texels(bytes(16), 1, 1)})["u0"])
    assert found == texel


@pytest.mark.parametrize(
    ("barrier", "coherent"),
    [("DeviceMemory", {"Both", "Image"}), ("AllMemory", {"Both", "Image"}), ("GroupMemory", set())],
)
def test_a_group_sees_its_writes_after_a_device_barrier(project, any_compiler, barrier, coherent):
    source = f"""
        RWStructuredBuffer<uint> Both, Read, Written; RWTexture1D<uint> Image;
        [numthreads(64, 1, 1)] void CS(uint i : SV_GroupIndex)
        {{
            Both[i] = Read[i]; Image[i] = i;
            {barrier}BarrierWithGroupSync();
            Written[i] = Both[63 - i] + Image[63 - i];
        }}"""
    assert set(re.findall(r"OpDecorate %(\w+) Coherent", project.stages(source)["compute"].disassemble())) == coherent


def marked(stage, decoration, *ops):
    module = Module(stage.spirv)
    return [decoration in module.decorated(each.operands[1]) for each in module.in_body(*ops)]


PRECISE = """
cbuffer C {{ float4 a, b, c; uint n; }};
static float Kept[4];
struct Pair {{ precise float exact; float other; }};
float Square(float x) {{ return x * x; }}
float Exact(precise float x) {{ return x; }}
precise float Result(float x) {{ return x * a.y; }}
void Set(out float x) {{ x = a.x * b.x; }}
float4 PS() : SV_Target {{ float p; {} return p; }}
"""


@pytest.mark.parametrize("optimize", ["performance", "size", "none"])
@pytest.mark.parametrize(
    "code",
    [
        "precise float q = Square(a.x * b.x + c.x); p = q;",
        "p = Exact(a.x * b.x + c.x);",
        "p = Result(a.x * b.x + c.x);",
        "float t = dot(a, b); precise float q = mad(t, c.x, c.y); p = q;",
        "precise float q; Set(q); p = q;",
        "Kept[n] = a.x * b.x; precise float q = Kept[n ^ 1] + c.x; p = q;",
        "Pair pair; pair.exact = a.x * b.x + c.x; p = pair.exact;",
        "float t = 0; for (uint i = 0; i < n; i++) t = t * a.x + b.x; precise float q = t; p = q;",
    ],
)
def test_precise_covers_all_that_feeds_a_value(project, any_compiler, code, optimize):
    stage = project.stages(PRECISE.format(code), optimize=optimize)["pixel"]
    assert set(marked(stage, Decoration.NoContraction, Op.FMul, Op.FAdd, Op.Dot, Op.ExtInst)) == {True}


def test_precise_covers_nothing_else(project):
    stage = project.stages(PRECISE.format("precise float q = a.x * b.x; p = q * c.x;"))["pixel"]
    assert marked(stage, Decoration.NoContraction, Op.FMul) == [True, False]


@pytest.mark.parametrize(
    ("source", "is_invariant"),
    [
        ("precise float4 VS(float4 p : P) : SV_Position { return p * p.x; }", True),
        ("float4 VS(float4 p : P) : SV_Position { precise float4 q = p * p.x; return q; }", True),
        ("struct O { precise float4 p : SV_Position; }; O VS(float4 p : P) { O o; o.p = p * p.x; return o; }", True),
        ("float4 VS(float4 p : P) : SV_Position { return p * p.x; }", False),
    ],
)
def test_a_precise_position_is_invariant(project, any_compiler, source, is_invariant):
    assert project.stages(source)["vertex"].disassemble().count(" Invariant") == is_invariant


@pytest.mark.parametrize("compiler", ["glslang", "dxc"])
def test_min16_is_relaxed_and_nothing_else_is(project, compiler):
    need_plugin(compiler)
    source = """
        Texture2D<min16float4> T; SamplerState S;
        float4 PS(min16float4 a : A, float4 b : B) : SV_Target { return (float4)(a * T.Sample(S, b.xy)) * b; }"""
    stage = project.stages(source, compiler=compiler)["pixel"]
    assert marked(stage, Decoration.RelaxedPrecision, Op.ImageSampleImplicitLod, Op.FMul) == [True, True, False]


def test_a_widened_min16_is_computed_in_full(project):
    source = "float PS(min16float a : A, min16int b : B) : SV_Target { return (float)a * (float)a + (float)b; }"
    assert marked(project.stages(source)["pixel"], Decoration.RelaxedPrecision, Op.FMul, Op.ConvertSToF) == [False] * 2


def test_min16_varyings_are_relaxed(project, any_compiler):
    stage = project.stages("float4 PS(min16float4 a : A, float4 b : B) : SV_Target { return a + b; }")["pixel"]
    module, locations = Module(stage.spirv), {each.semantic: each.location for each in stage.header.inputs}
    relaxed = (each for each in module.variables(1) if Decoration.RelaxedPrecision in module.decorated(each))
    assert [module.decoration(each, Decoration.Location) for each in relaxed] == [locations["A0"]]


MACROS = """
#if !defined(VULKAN) || !defined(__spirv__) || __HLSL_VERSION < 2018 || __SPIRV_MAJOR_VERSION__ != 1
#error a macro is missing
#endif
#if __SHADER_TARGET_STAGE == __SHADER_STAGE_VERTEX
#define BUFFER First
#elif __SHADER_TARGET_STAGE == __SHADER_STAGE_PIXEL && GL_FRAGMENT_SHADER
#define BUFFER Second
#endif
cbuffer BUFFER { float4 v[__SHADER_TARGET_MAJOR * 10 + __SHADER_TARGET_MINOR + 100 * __SPIRV_MINOR_VERSION__]; };
float4 VS() : SV_Position { return v[0]; }
float4 PS() : SV_Target { return v[1]; }
"""


@pytest.mark.parametrize(("settings", "length"), [({}, 367), ({"shader_model": "6.2", "vulkan": "1.2"}, 562)])
def test_each_compiler_has_the_same_macros(project, any_compiler, settings, length):
    project.add(MACROS, permutations={"UNUSED": [0, 1]})
    found = [by_name(stage.header.descriptors) for stage in project.stages(**settings).values()]
    assert [found[0]["First"].size, found[1]["Second"].size] == [16 * length] * 2


def test_a_manifest_may_give_a_common_macro_another_value(project, any_compiler):
    project.add("[numthreads(VULKAN, 1, 1)] void CS() {}", defines={"VULKAN": 2})
    assert (project.cook().diagnostics, project.header().workgroup_size) == ([], (2, 1, 1))
