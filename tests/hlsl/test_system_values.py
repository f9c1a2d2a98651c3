"""Every system value, in every stage that has it, is read back from a driver."""

from itertools import product

import pytest

from cooker.hlsl.stages.system_values import RASTERIZER, VALUES
from support.gpu import unpack
from support.stages import CORNERS, EMPTY_LOG, LOG, Addition, logged, source_of
from support.tools import need_plugin

FIRST_VERTEX, FIRST_INSTANCE = 4, 7
LAST_STAGES = ("vertex", "domain", "geometry")


def each_of(*numbers):
    return {(number,) * 4 for number in numbers}


def grid(width, height):
    return {(x, y, 0, 0) for x, y in product(range(width), range(height))}


# The stage, the declaration, and all that it holds in the course of one draw or dispatch.
INPUTS = [
    ("vertex", "uint v : SV_VertexID", each_of(*range(6))),
    ("vertex", "uint v : SV_InstanceID", each_of(0, 1)),
    ("vertex", "int v : SV_StartVertexLocation", each_of(FIRST_VERTEX)),
    ("vertex", "uint v : SV_StartInstanceLocation", each_of(FIRST_INSTANCE)),
    ("hull", "uint v : SV_OutputControlPointID", each_of(0, 1, 2)),
    ("domain", "float3 v : SV_DomainLocation", {(1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0)}),
    ("geometry", "uint v : SV_GSInstanceID", each_of(0, 1)),
    *((stage, "uint v : SV_PrimitiveID", each_of(0, 1)) for stage in ("patch", "hull", "domain", "geometry", "pixel")),
    *((stage, "uint v : SV_ViewID", each_of(0, 1)) for stage in ("vertex", "hull", "domain", "geometry", "pixel")),
    ("pixel", "bool v : SV_IsFrontFace", each_of(1)),
    ("pixel", "uint v : SV_SampleIndex", each_of(0, 1, 2, 3)),
    ("compute", "uint3 v : SV_DispatchThreadID", grid(6, 2)),
    ("compute", "uint3 v : SV_GroupThreadID", grid(2, 2)),
    ("compute", "uint3 v : SV_GroupID", grid(3, 1)),
    ("compute", "uint v : SV_GroupIndex", each_of(0, 1, 2, 3)),
]
# What one stage writes, and the pixel stage then reads.
PASSED = [
    *((stage, "float v : SV_ClipDistance", "3", (3,) * 4) for stage in LAST_STAGES),
    *((stage, "float v : SV_CullDistance", "5", (5,) * 4) for stage in LAST_STAGES),
    *((stage, "uint v : SV_RenderTargetArrayIndex", "2", (2,) * 4) for stage in LAST_STAGES),
    *((stage, "uint v : SV_ViewportArrayIndex", "1", (1,) * 4) for stage in LAST_STAGES),
    ("geometry", "uint v : SV_PrimitiveID", "9", (9,) * 4),
]
DEPTHS = {"SV_Depth": 0.125, "SV_DepthGreaterEqual": 0.75, "SV_DepthLessEqual": 0.25}
# lavapipe has none of these. Each with its built-in, and what that requires of a device.
BEYOND_THE_DRIVER = [
    ("pixel", "float3 v : SV_Barycentrics", "BaryCoordKHR", "fragmentShaderBarycentric"),
    ("pixel", "noperspective float3 v : SV_Barycentrics", "BaryCoordNoPerspKHR", "fragmentShaderBarycentric"),
    ("pixel", "uint v : SV_InnerCoverage", "FullyCoveredEXT", "VK_EXT_conservative_rasterization"),
    ("pixel", "uint v : SV_ShadingRate", "ShadingRateKHR", "pipelineFragmentShadingRate"),
    ("vertex", "uint v : SV_ShadingRate", "PrimitiveShadingRateKHR", "primitiveFragmentShadingRate"),
    ("geometry", "uint v : SV_ShadingRate", "PrimitiveShadingRateKHR", "primitiveFragmentShadingRate"),
]


@pytest.fixture(params=["glslang parameter", "glslang member", "dxc parameter", "slang parameter"])
def as_members(request, project):
    compiler, form = request.param.split()
    need_plugin(compiler)
    project.settings["compiler"] = compiler
    return form == "member"


forms = pytest.mark.parametrize("as_members", [False, True], ids=["parameter", "member"])
"""For what only the default compiler has."""


def log_of(stage, declaration):
    return Addition(stage, declaration, "Log(float4(v, 0));" if "3 v" in declaration else "Log(v);")


def draw(project, gpu, source, **options):
    project.stages(source, limits={"maxBoundDescriptorSets": 8})
    return gpu.draw_by_ids(project.bundle, 6, EMPTY_LOG, offsets=(FIRST_VERTEX, FIRST_INSTANCE, 2), **options)


def test_the_tables_here_are_complete():
    tried = {(row[1].partition(": ")[2], row[0]) for row in (*INPUTS, *PASSED, *BEYOND_THE_DRIVER)}
    tried |= {(row[1].partition(": ")[2], "pixel") for row in PASSED}
    tried |= {(name, "pixel") for name in (*DEPTHS, "SV_StencilRef", "SV_Coverage")}
    tried |= {*product(["SV_TessFactor", "SV_InsideTessFactor"], ["hull", "domain"])}
    tried |= {*product(["SV_Position"], ["hull", "pixel", *LAST_STAGES])}
    for name, value in VALUES.items():
        for stage in {*value.inputs, *value.outputs} - {"amplification", "mesh"}:  # test_meshes.py has those
            assert all((name, each) in tried for each in (LAST_STAGES if stage == RASTERIZER else [stage]))


@pytest.mark.parametrize(("stage", "declaration", "expected"), INPUTS, ids=[f"{row[0]} {row[1]}" for row in INPUTS])
def test_an_input(project, modern_gpu, stage, declaration, expected, as_members):
    source = source_of([log_of(stage, declaration)], as_members)
    if (project.settings["compiler"], stage) == ("slang", "patch"):
        assert "crashed" in project.error(source).message
    elif stage == "compute":
        project.stages(source)
        assert logged(modern_gpu.dispatch(project.bundle, EMPTY_LOG, (3, 1, 1))) == expected
    else:
        options = {"raster": (1, 2, 1), "flags": ["--views"]} if "ViewID" in declaration else {"raster": (4, 1, 1)}
        assert logged(draw(project, modern_gpu, source, **options).resources) == expected


@pytest.mark.parametrize(("stage", "declaration", "value", "expected"), PASSED, ids=[f"{r[0]} {r[1]}" for r in PASSED])
def test_an_output_for_the_rasterizer(project, modern_gpu, stage, declaration, value, expected, as_members):
    additions = [Addition(stage, declaration, f"v = {value};", is_output=True), log_of("pixel", declaration)]
    if project.settings["compiler"] == "slang" and "Cull" in declaration:  # it takes only an array
        assert "CullDistance" in project.error(source_of(additions, as_members)).message
        return
    raster = 1, 3, 2 if "Viewport" in declaration else 1
    drawn = draw(project, modern_gpu, source_of(additions, as_members), raster=raster)
    assert logged(drawn.resources) == {expected}
    assert [pixel[0] for pixel in drawn.pixels] == ([0, 0, 1] if "RenderTarget" in declaration else [1, 0, 0])


@pytest.mark.parametrize("stage", ["patch", "hull", "domain", "geometry"])
def test_the_position_of_each_input_vertex(project, modern_gpu, stage):
    code = "for (int j = 0; j < 3; j++) Log(patch[j].position);"
    source = source_of([Addition(stage, "uint v : SV_PrimitiveID", code)], as_members=False)
    assert logged(draw(project, modern_gpu, source).resources) == CORNERS


@pytest.mark.parametrize(
    ("modifier", "more", "places"),
    [
        ("", "", [(0.5, 0.5)]),
        ("", ", uint unused : SV_SampleIndex", [(0.5, 0.5)]),
        ("sample", "", [(0.375, 0.125), (0.875, 0.375), (0.125, 0.625), (0.625, 0.875)]),
    ],
    ids=["for each pixel", "for each sample", "at each sample"],
)
def test_the_position_of_a_pixel(project, modern_gpu, modifier, more, places, as_members):
    source = source_of([Addition("pixel", f"{modifier} float4 v : SV_Position", "Log(v);")], as_members)
    source = source.replace(", out float4 colour", f"{more}, out float4 colour")
    drawn = draw(project, modern_gpu, source, raster=(4, 1, 1))
    assert logged(drawn.resources) == {(*place, 0.5, 2) for place in places}
    assert (unpack("I", drawn.resources["u1"]) == [4 * 4]) == bool(modifier or more)  # four triangles, four samples


@pytest.mark.parametrize("semantic", DEPTHS)
def test_a_depth(project, modern_gpu, semantic, as_members):
    addition = Addition("pixel", f"float v : {semantic}", f"v = {DEPTHS[semantic]};", is_output=True)
    assert unpack("f", draw(project, modern_gpu, source_of([addition], as_members)).depths) == [DEPTHS[semantic]]


def test_a_stencil_reference(project, modern_gpu, as_members):
    addition = Addition("pixel", "uint v : SV_StencilRef", "v = 77;", is_output=True)
    assert draw(project, modern_gpu, source_of([addition], as_members)).depths == bytes([77])
    assert "StencilRefReplacingEXT" in project.stages()["pixel"].disassemble()


def test_a_geometry_stage_must_write_the_primitives_number_that_a_pixel_reads(project):
    declaration = "uint v : SV_PrimitiveID"
    source = source_of([log_of("geometry", declaration), log_of("pixel", declaration)], as_members=False)
    assert "needs SV_PrimitiveID, which the geometry stage does not write" in project.error(source).message


def test_an_input_coverage(project, modern_gpu, as_members):
    """The pixel lies on no diagonal, along which a driver may cut the triangle."""
    addition = Addition("pixel", "uint v : SV_Coverage", "if (all(vertex.position.xy == float2(0.5, 1.5))) Log(v);")
    source = source_of([addition], as_members)
    assert logged(draw(project, modern_gpu, source, size=4, raster=(4, 1, 1)).resources) == each_of(0b1111)


def test_an_output_coverage(project, modern_gpu, as_members):
    addition = Addition("pixel", "uint v : SV_Coverage", "v = 11;", is_output=True)
    assert draw(project, modern_gpu, source_of([addition], as_members), raster=(4, 1, 1)).pixels == [(0.75,) * 4]


@forms
@pytest.mark.parametrize(("stage", "declaration", "builtin", "feature"), BEYOND_THE_DRIVER)
def test_what_the_driver_lacks(project, stage, declaration, builtin, feature, as_members):
    addition = log_of(stage, declaration) if stage == "pixel" else Addition(stage, declaration, "v = 5;", True)
    header = project.stages(source_of([addition], as_members))[stage].header
    assert builtin in (header.builtin_inputs if stage == "pixel" else header.builtin_outputs)
    assert feature in header.requires


TESSELLATION = """
struct Vertex {{ float4 position : POSITION; }};
struct Factors {{ {members} }};
Vertex VS() {{ return (Vertex)0; }}
void Constants({outputs}) {{ {stores} Log(-1); }}
[domain("{domain}")] [partitioning("{partitioning}")] [outputtopology("{topology}")] [outputcontrolpoints(3)]
[patchconstantfunc("Constants")] {attribute}
Vertex HS(InputPatch<Vertex, 3> patch) {{ return patch[0]; }}
[domain("{domain}")]
float4 DS(const OutputPatch<Vertex, 3> patch, {location} at : SV_DomainLocation, {inputs}) : SV_Position
{{ {code} return 0; }}
"""
DOMAINS = {"tri": (3, 1), "quad": (4, 2), "isoline": (2, 0)}


def tessellation(domain, as_members, code, partitioning="integer", attribute=""):
    """The edges have the factors 2, 3 and so on, and the inside 6 and 7."""
    (edges, inside), prefix = DOMAINS[domain], "f." * as_members
    declarations = [f"float edges[{edges}] : SV_TessFactor", f"float inside[{inside}] : SV_InsideTessFactor"]
    declarations = declarations[: 1 + bool(inside)]
    places = [f"{prefix}edges[{at}]" for at in range(edges)] + [f"{prefix}inside[{at}]" for at in range(inside)]
    factors = [*range(2, 2 + edges), *range(6, 6 + inside)]
    source = TESSELLATION.format(
        members=" ".join(f"{each};" for each in declarations),
        outputs="out Factors f" if as_members else ", ".join(f"out {each}" for each in declarations),
        stores=" ".join(f"{place} = {factor};" for place, factor in zip(places, factors, strict=True)),
        inputs="Factors f" if as_members else ", ".join(declarations),
        domain=domain,
        partitioning=partitioning,
        topology="line" if domain == "isoline" else "triangle_cw",
        attribute=attribute,
        location="float3" if domain == "tri" else "float2",
        code=code or " ".join(f"Log(float4({at}, {place}, 0, 0));" for at, place in enumerate(places)),
    )
    return LOG + source, factors


@forms
@pytest.mark.parametrize("domain", DOMAINS)
def test_tessellation_factors(project, modern_gpu, domain, as_members):
    source, factors = tessellation(domain, as_members, "")
    resources = draw(project, modern_gpu, source).resources
    assert logged(resources) == {(at, factor, 0, 0) for at, factor in enumerate(factors)} | each_of(-1)
    assert unpack("f", resources["u0"]).count(-1) == 4 * 4  # the patch function runs once for each of the four patches
