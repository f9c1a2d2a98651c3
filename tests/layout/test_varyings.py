"""Varyings that link by location, values at a vertex, and stream output."""

import re

import pytest

from support.gpu import FULL_SCREEN, floats, unpack
from support.project import place
from support.tools import need_plugin

PINNED = """
struct Given { float4 p : SV_Position; [[vk::location(0)]] float2 a : COLOR0;
               [[vk::location(1)]] float2 b : NORMAL0; float c : FREE; };
Given VS(float4 p : POSITION) { Given o; o.p = p; o.a = float2(1, 2); o.b = float2(3, 4); o.c = 5; return o; }
struct Taken { [[vk::location(0)]] float2 x : FIRST; [[vk::location(AT)]] float2 y : SECOND; };
float4 PS(Taken i) : SV_Target { return float4(i.x, i.y); }
"""


@pytest.fixture
def pinned(project, any_compiler):
    """DXC wants all of a side pinned, or none."""

    def add(first, second, at=1):
        source = PINNED.replace("float c", "[[vk::location(2)]] float c") if any_compiler != "glslang" else PINNED
        project.add(source.replace("FIRST", first).replace("SECOND", second).replace("AT", str(at)))
        return project

    return add


def test_pinned_varyings_link_by_location_whatever_their_semantics(pinned, gpu):
    project = pinned("TEXCOORD3", "TEXCOORD7")
    assert project.cook().diagnostics == []
    assert gpu.draw(project.bundle, {"POSITION0": FULL_SCREEN})[0][0][0] == pytest.approx((1, 2, 3, 4))


def test_semantics_that_match_at_other_locations_are_said(pinned, gpu):
    project = pinned("NORMAL0", "COLOR0")
    first, _ = project.cook().diagnostics
    assert "COLOR0 disagree: 0 in the vertex stage, and 1 in the pixel stage" in first.message
    assert "which therefore reads NORMAL0" in first.message
    assert gpu.draw(project.bundle, {"POSITION0": FULL_SCREEN})[0][0][0] == pytest.approx((1, 2, 3, 4))
    error = pinned("COLOR0", "NORMAL0", at=7).error()
    assert (place(error), "1 in the vertex stage, and 7 in the pixel stage" in error.message) == (
        ("main.hlsl", 5),
        True,
    )


def test_types_still_count_at_a_location(project):
    project.add(PINNED.replace("AT", "1").replace("float2 y", "int2 y"))
    assert "as int2, but the vertex stage writes float2" in project.error().message


AT_VERTEX = """
struct V { float4 p : SV_Position; nointerpolation float3 c : COLOR; nointerpolation uint id : ID; float2 uv : UV; };
V VS(float4 p : POSITION) { V v; v.p = p; v.c = p.xyz; v.id = 1; v.uv = p.xy; return v; }
float4 PS(V v, float3 b : SV_Barycentrics) : SV_Target
{
    return float4(GetAttributeAtVertex(v.c, 1) * b.y + GetAttributeAtVertex(v.c, 2) * b.z,
                  GetAttributeAtVertex(v.id, 2) + v.uv.x);
}
"""


def test_attributes_at_a_vertex_link(project, any_compiler):
    vertex, pixel = project.stages(AT_VERTEX).values()
    assert pixel.header.inputs == vertex.header.outputs
    assert "fragmentShaderBarycentric" in pixel.header.requires
    assert pixel.disassemble().count("PerVertexKHR") == 2


def test_the_default_compiler_reads_the_vertex_that_is_named(project):
    source = """
        float Third(float3 c) { return GetAttributeAtVertex(c.y, 2); }
        float2 PS(nointerpolation float3 c : COLOR) : SV_Target { return float2(Third(c), c.x); }"""
    text = project.stages(source)["pixel"].disassemble()
    assert re.findall(r"OpAccessChain \S+ %in_COLOR0 %uint_(\d)", text) == ["0", "2"]
    assert "needs a nointerpolation input" in project.error(source.replace("nointerpolation", "")).message


CAPTURED = """
struct V { float4 p : SV_Position; float3 world : POSITION; float2 uv[2] : TEXCOORD; uint id : ID; };
V VS(float4 p : POSITION, uint id : SV_VertexID)
{ V v; v.p = p; v.world = p.xyz * 2; v.uv[0] = 7; v.uv[1] = p.yx; v.id = id + 5; return v; }
"""


def captured(gpu, project, *sizes):
    after = gpu.drawn_into(project.bundle, {f"so{at}": bytes(size) for at, size in enumerate(sizes)})
    return list(after.values())


@pytest.mark.parametrize("optimize", ["performance", "none"])
def test_captured_vertices(project, gpu, any_compiler, optimize):
    project.add(CAPTURED, stream_output=[["POSITION", "texcoord1", 4, "SV_Position.yw"], ["ID0", "ID0"]])
    first, second = project.header(optimize=optimize).stream_output
    assert [(each.semantic, each.offset, each.format) for each in first.captures] == [
        *(
            ("POSITION0", 0, "R32G32B32_SFLOAT"),
            ("TEXCOORD1", 12, "R32G32_SFLOAT"),
            ("SV_POSITION0", 24, "R32G32_SFLOAT"),
        )
    ]
    assert (first.stride, second.buffer, second.stride) == (32, 1, 8)
    places, ids = captured(gpu, project, 96, 24)
    assert places == floats(*((2 * x, 2 * y, 0, y, x, 0, y, 1) for x, y, _, _ in FULL_SCREEN))
    assert unpack("I", ids) == [5, 5, 6, 6, 7, 7]


STREAMS = """
struct V { float4 p : SV_Position; };
struct Kept { float4 p : SV_Position; float age : AGE; };
struct Lost { float2 where : WHERE; };
V VS(float4 p : POSITION) { V v; v.p = p; return v; }
[maxvertexcount(4)] void GS(triangle V v[3], inout PointStream<Kept> kept, inout PointStream<Lost> lost)
{
    for (int at = 0; at < 3; at++) {
        Kept k; k.p = v[at].p; k.age = at + 1;
        Lost l; l.where = v[at].p.xy;
        if (at == 1) lost.Append(l); else kept.Append(k);
    }
}
"""


def test_a_geometry_stages_streams_stay_apart(project, gpu, any_compiler):
    project.add(
        STREAMS + "float4 PS(float age : AGE) : SV_Target { return age; }", stream_output=[["AGE"], ["WHERE.yx"]]
    )
    if any_compiler == "slang":
        assert "second output stream" in project.error().message
        return
    header = project.stages()["geometry"].header
    assert ([each.stream for each in header.stream_output], "geometryStreams" in header.requires) == ([0, 1], True)
    assert captured(gpu, project, 12, 16) == [floats(1, 3, 0), floats(3, -1, 0, 0)]


@pytest.mark.parametrize(
    ("source", "buffers", "message"),
    [
        (CAPTURED, [["COLOR"]], "COLOR0, which the vertex stage does not write"),
        (CAPTURED, [["POSITION.w"]], "which has no .w"),
        (CAPTURED, ["POSITION"], "each a list"),
        (CAPTURED, [["POSITION", 3]], "multiple of 4"),
        (STREAMS, [["AGE", "WHERE"]], "exactly one stream"),
        (
            STREAMS + "float4 PS(float2 w : WHERE) : SV_Target { return w.x; }",
            [],
            "WHERE0, which the geometry stage does not",
        ),
        (STREAMS.replace("WHERE", "AGE"), [], "semantics of its own"),
        (STREAMS.replace("PointStream<Lost>", "LineStream<Lost>"), [], "PointStreams"),
        (" void PS() {}", [["A"]], "needs a vertex, domain or geometry stage"),
    ],
    ids=lambda each: each if isinstance(each, str) and len(each) < 50 else "",
)
def test_slips_in_stream_output(project, source, buffers, message):
    project.add(source, stream_output=buffers)
    assert message in project.error().message


def test_dxc_cannot_capture_a_column(project):
    need_plugin("dxc")
    source = "float4 VS(float4 p : POSITION, out float2x2 m : M) : SV_Position { m = float2x2(p); return p; }"
    project.add(source, compiler="dxc", stream_output=[["M1"]])
    assert "declare it row_major" in project.error().message
    project.edit("main.hlsl", "out float2x2", "out row_major float2x2")
    project.cook()
