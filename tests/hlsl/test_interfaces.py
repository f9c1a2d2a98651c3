"""Stages meet by semantic, and the rasterizer's values mean what they do in Direct3D."""

import pytest

from support.gpu import FULL_SCREEN, floats
from support.project import place

POSITIONS = {"POSITION0": FULL_SCREEN}
HULL = """
    [domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")]
    [outputcontrolpoints(3)] [patchconstantfunc("Constants")]
"""
FIVE_STAGES = f"""
    struct A {{ float4 p : POS; float x : X; float y : Y; }};
    struct B {{ float y : y0; float4 p : pos; float x : x; }};
    struct Patch {{ float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; float z : Z; float w : W; }};
    struct PatchIn {{ float w : W; float edges[3] : SV_TessFactor; float z : Z; float inside : SV_InsideTessFactor; }};
    struct C {{ float2 xy : XY; float4 p : SV_Position; float2 zw : ZW; }};
    struct D {{ float2 zw : zw; float2 xy : xy; float4 p : SV_POSITION; }};
    A VS(float4 p : POSITION) {{ A a; a.p = p; a.x = 1; a.y = 2; return a; }}
    Patch Constants(InputPatch<B, 3> points)
    {{
        Patch patch;
        patch.edges[0] = patch.edges[1] = patch.edges[2] = patch.inside = 2;
        patch.z = points[0].x + 2;
        patch.w = points[2].y + 2;
        return patch;
    }}
    {HULL} A HS(InputPatch<B, 3> points, uint at : SV_OutputControlPointID)
    {{
        A a; a.p = points[at].p; a.x = points[at].x; a.y = points[at].y; return a;
    }}
    [domain("tri")] C DS(PatchIn patch, float3 at : SV_DomainLocation, const OutputPatch<B, 3> points)
    {{
        C c;
        c.p = points[0].p * at.x + points[1].p * at.y + points[2].p * at.z;
        c.xy = float2(points[1].x, points[1].y);
        c.zw = float2(patch.z, patch.w);
        return c;
    }}
    [maxvertexcount(3)] void GS(triangle D corners[3], inout TriangleStream<C> stream)
    {{
        for (int at = 0; at < 3; at++)
        {{
            C c; c.p = corners[at].p; c.xy = corners[at].xy; c.zw = corners[at].zw; stream.Append(c);
        }}
    }}
    float4 PS(float2 zw : ZW, float2 xy : XY) : SV_Target {{ return float4(xy, zw); }}
"""
PASS_THROUGH = """
    struct V { float4 p : SV_Position; };
    V VS(float4 p : POSITION) { V v; v.p = p; return v; }
    float4 PS(bool front : SV_IsFrontFace) : SV_Target { return front ? 1 : 2; }
"""
GEOMETRY = """
    [maxvertexcount(3)] void GS(triangle V corners[3], inout TriangleStream<V> stream)
    { stream.Append(corners[0]); stream.Append(corners[1]); stream.Append(corners[2]); }
"""
TESSELLATION = f"""
    struct Patch {{ float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; }};
    Patch Constants() {{ Patch patch = {{ {{1, 1, 1}}, 1 }}; return patch; }}
    {HULL} V HS(InputPatch<V, 3> points, uint at : SV_OutputControlPointID) {{ return points[at]; }}
    [domain("tri")] V DS(Patch patch, float3 at : SV_DomainLocation, const OutputPatch<V, 3> points)
    {{ V v; v.p = points[0].p * at.x + points[1].p * at.y + points[2].p * at.z; return v; }}
"""


def colour(project, gpu, source, attributes=POSITIONS, **settings):
    project.stages(source, **settings)
    return pytest.approx(gpu.draw(project.bundle, attributes)[0][1][1], abs=1e-4)


def test_reordered_varyings_through_all_five_stages(project, gpu, any_compiler):
    assert colour(project, gpu, FIVE_STAGES) == (1, 2, 3, 4)


def test_arrays_matrices_and_nested_structs(project, gpu, any_compiler):
    source = """
        struct Inner { float a : A; nointerpolation uint b : B; };
        struct Out { float4 p : SV_Position; float2 uv[2] : TEXCOORD1; Inner inner; row_major float2x3 m : M; };
        struct In { row_major float2x3 m : M; float2 second : TEXCOORD2; Inner inner; };
        Out VS(float4 p : POSITION)
        {
            Out o; o.p = p; o.uv[0] = 1; o.uv[1] = 2; o.inner.a = 3; o.inner.b = 4; o.m = float2x3(5, 6, 7, 8, 9, 10);
            return o;
        }
        float4 PS(In i) : SV_Target { return float4(i.second.x, i.inner.a, i.inner.b, i.m[1][2]); }
    """
    assert colour(project, gpu, source) == (2, 3, 4, 10)


def test_a_matrix_attribute_takes_a_column_from_each_location(project, gpu):
    source = """
        float4 VS(float4 p : POSITION, float2x3 m : M, out float4 v : V) : SV_Position
        { v = float4(m[0], m[1][0]); return p; }
        float4 PS(float4 v : V) : SV_Target { return v; }
    """
    columns = {f"M{column}": [(column + 1, column + 4)] * 3 for column in range(3)}
    assert colour(project, gpu, source, POSITIONS | columns) == (1, 2, 3, 4)


def test_bools_and_names_that_glslang_takes_for_built_ins(project, gpu):
    source = """
        struct V { bool on : ON; float fog : FOG; float depth : DEPTH; float size : PSIZE; float4 p : SV_Position; };
        V VS(float4 p : POSITION) { V v = {true, 2, 3, 4, p}; return v; }
        float4 PS(V v) : SV_Target { return float4(v.on, v.fog, v.depth, v.size); }
    """
    assert colour(project, gpu, source) == (1, 2, 3, 4)


def test_a_stage_may_read_fewer_components_than_were_written(project, gpu):
    source = """
        float4 VS(float4 p : POSITION, out float4 v : V) : SV_Position { v = float4(1, 2, 3, 4); return p; }
        float4 PS(float2 v : V) : SV_Target { return v.xyxy; }
    """
    assert colour(project, gpu, source) == (1, 2, 1, 2)
    assert "maintenance4" in project.header().requires


def test_a_patch_function_reads_the_output_control_points(project, gpu):
    source = FIVE_STAGES.replace("Constants(InputPatch<B, 3> points)", "Constants(const OutputPatch<A, 3> points)")
    assert colour(project, gpu, source.replace("a.y = points[at].y", "a.y = points[at].y + at")) == (1, 3, 3, 6)


def test_position_w_is_the_clip_space_w(project, gpu, any_compiler):
    source = """
        float4 VS(float4 p : POSITION) : SV_Position { return float4(p.xy, 0.25, 1) * 4; }
        float4 PS(float4 p : SV_Position) : SV_Target { return p; }
    """
    assert colour(project, gpu, source) == (1.5, 1.5, 0.25, 4)


@pytest.mark.parametrize("between", ["", GEOMETRY, TESSELLATION, TESSELLATION + GEOMETRY], ids=["", "G", "T", "TG"])
def test_y_flips_once_and_the_winding_stays(project, gpu, any_compiler, between):
    upper_half = {"POSITION0": [(-4, 0, 0, 1), (0, 8, 0, 1), (4, 0, 0, 1)]}  # clockwise
    stages = project.stages(PASS_THROUGH + between)
    assert [row[1][0] for row in gpu.draw(project.bundle, upper_half)[0]] == [1, 1, 0, 0]
    assert [stage.header.y_flipped for stage in stages.values()][:-1] == [False] * (len(stages) - 2) + [True]
    project.cook(invert_y=False)
    assert [row[1][0] for row in gpu.draw(project.bundle, upper_half)[0]] == [0, 0, 2, 2]


def test_clip_distances_pass_through_a_geometry_stage(project, gpu):
    project.stages(
        """
        struct V { float4 p : SV_Position; float2 a : SV_ClipDistance0; float b : SV_ClipDistance1; };
        V VS(float4 p : POSITION) { V v; v.p = p; v.a = float2(5, p.x); v.b = p.y; return v; }
        float4 PS(V v) : SV_Target { return v.a.x; }
        """
        + GEOMETRY
    )
    picture = gpu.draw(project.bundle, POSITIONS, size=2)[0]
    assert [[round(pixel[0]) for pixel in row] for row in picture] == [[0, 5], [0, 0]]


def test_render_targets_go_by_their_index(project, gpu, any_compiler):
    project.stages("""
        float4 VS(float4 p : POSITION) : SV_Position { return p; }
        struct Out { float4 c : SV_Target2; float4 a : SV_Target0; };
        Out PS() { Out o; o.c = 3; o.a = 1; return o; }
    """)
    targets = gpu.draw(project.bundle, POSITIONS)
    assert (targets[0][0][0][0], targets[2][0][0][0]) == (1, 3)
    assert [(each.semantic, each.location) for each in project.header().outputs] == [
        ("SV_TARGET0", 0),
        ("SV_TARGET2", 2),
    ]


def test_given_locations_are_kept_and_the_rest_avoid_them(project, gpu):
    stages = project.stages("""
        struct In { float4 p : POSITION; [[vk::location(0)]] float k : K; };
        struct V { float a : A; [[vk::location(0)]] float b : B; float4 p : SV_Position; };
        V VS(In i) { V v = {1, i.k, i.p}; return v; }
        float4 PS(float b : B, float a : A) : SV_Target { return float4(a, b, 0, 0); }
    """)
    assert {each.semantic: each.location for each in stages["vertex"].header.inputs} == {"K0": 0, "POSITION0": 1}
    assert {each.semantic: each.location for each in stages["pixel"].header.inputs} == {"B0": 0, "A0": 1}
    assert gpu.draw(project.bundle, POSITIONS | {"K0": floats(7, 7, 7)})[0][0][0] == pytest.approx((1, 7, 0, 0))


@pytest.mark.parametrize(
    ("pixel", "message"),
    [
        ("float2 v : TEXCOORD1", "reads TEXCOORD1, which the vertex stage does not write"),
        ("float3 v : TEXCOORD0", "as float3, but the vertex stage writes float2"),
        ("int2 v : TEXCOORD0", "as int2"),
        ("float2 v : SV_Positon", "did you mean 'SV_Position'"),
        ("float2 v : VPOS", "Direct3D 9"),
        ("float2 v", "needs a semantic"),
        ("uint v : SV_StartVertexLocation", "cannot be a pixel input"),
        ("uniform float2 v", "move the uniform parameter"),
    ],
)
def test_a_wrong_input_is_an_error_at_its_line(project, pixel, message):
    error = project.error(f"""\
        float4 VS(out float2 v : TEXCOORD0) : SV_Position {{ v = 0; return 0; }}
        float4 PS(
            {pixel}) : SV_Target {{ return v.x; }}
    """)
    assert message in error.message
    assert place(error) == ("main.hlsl", 3)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("void CS() {}", "[numthreads(...)]"),
        (PASS_THROUGH + GEOMETRY.replace("[maxvertexcount(3)]", ""), "[maxvertexcount(...)]"),
        (PASS_THROUGH + TESSELLATION.replace('[partitioning("integer")]', ""), "[partitioning(...)]"),
        (PASS_THROUGH + TESSELLATION.replace("OutputPatch<V, 3>", "OutputPatch<V, 4>"), "writes 3 control points"),
        (PASS_THROUGH.replace("SV_Position", "P"), "needs SV_Position"),
    ],
)
def test_an_incomplete_pipeline_is_an_error(project, source, message):
    assert message in project.error(source).message


def test_each_stage_passes_vkcheck_by_itself(project, gpu):
    project.write("main.hlsl", FIVE_STAGES)
    entries = {"vertex": "VS", "hull": "HS", "domain": "DS", "geometry": "GS", "pixel": "PS"}
    project.manifest(**{entry: {"source": "main.hlsl", "stages": {stage: entry}} for stage, entry in entries.items()})
    project.cook()
    assert gpu.check(project.bundle)[-1] == "5 pipelines, 0 errors, 0 skipped"
