"""Pipelines whose stages log what they are given. Each draws two triangles that cover the picture."""

import re
from typing import NamedTuple

from support.gpu import unpack

LOG = """
RWStructuredBuffer<float4> Records : register(u0);
RWStructuredBuffer<uint> Count : register(u1);
void Log(float4 value) { uint at; InterlockedAdd(Count[0], 1, at); Records[at] = value; }
"""
EMPTY_LOG = {"u0": bytes(16 * 8192), "u1": bytes(4)}
CORNERS = {(-2, -2, 1, 2), (-2, 6, 1, 2), (6, -2, 1, 2)}

_HEAD = (
    LOG
    + """
struct Vertex { float4 position : SV_Position; };
float4 Corner(uint id) { return float4(id % 3 == 2 ? 6 : -2, id % 3 == 1 ? 6 : -2, 1, 2); }
"""
)
# Each stage takes more parameters at MORE and more code at CODE. EMITTED is more members of a geometry stage's vertex.
_STAGES = {
    "vertex": "void VS(uint id : SV_VertexID MORE, out Vertex vertex) { CODE vertex.position = Corner(id); }",
    "patch": """
        struct Levels { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; };
        Levels Factors(InputPatch<Vertex, 3> patch MORE) { CODE Levels all = {{1, 1, 1}, 1}; return all; }""",
    "hull": """
        [domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")] [outputcontrolpoints(3)]
        [patchconstantfunc("Factors")]
        Vertex HS(InputPatch<Vertex, 3> patch, uint id : SV_OutputControlPointID MORE) { CODE return patch[id]; }""",
    "domain": """
        [domain("tri")]
        void DS(const OutputPatch<Vertex, 3> patch, float3 at : SV_DomainLocation MORE, out Vertex vertex)
        { CODE vertex.position = at.x * patch[0].position + at.y * patch[1].position + at.z * patch[2].position; }""",
    "geometry": """
        struct Emitted { float4 position : SV_Position; EMITTED };
        [maxvertexcount(3)] [instance(2)] void GS(triangle Vertex patch[3] MORE, inout TriangleStream<Emitted> stream)
        { for (int i = 0; i < 3; i++) { Emitted o; o.position = patch[i].position; CODE stream.Append(o); } }""",
    "pixel": "void PS(Vertex vertex MORE, out float4 colour : SV_Target) { colour = 1; CODE }",
    "compute": "[numthreads(2, 2, 1)] void CS(uint unused : SV_GroupIndex MORE) { CODE }",
}
_NEEDS = {"patch": ("hull", "domain"), "hull": ("patch", "domain"), "domain": ("patch", "hull")}


class Addition(NamedTuple):
    """One more input or output of a stage. Its code calls it `v`."""

    stage: str
    declaration: str
    code: str
    is_output: bool = False


def source_of(additions, as_members):
    """Where a stage's own parameter has the semantic of an addition, it is that addition."""
    wanted = {each.stage for each in additions}
    wanted |= {"vertex", "pixel"} if "compute" not in wanted else set()
    wanted |= {other for stage in wanted for other in _NEEDS.get(stage, ())}
    parts = [_HEAD]
    for stage, text in ((stage, text) for stage, text in _STAGES.items() if stage in wanted):
        own = next((each for each in additions if each.stage == stage), None)
        parts.append(_with(own, text, as_members) if own else text.replace("MORE", "").replace("CODE", ""))
    return "\n".join(parts).replace("EMITTED", "")


def _with(addition, text, as_members):
    stage, declaration, code, is_output = addition
    if stage == "geometry" and is_output:
        return text.replace("EMITTED", f"{declaration};").replace("MORE", "").replace("CODE", _named(code, "o.v"))
    mode, name, struct = "out " * is_output, "given.v" if as_members else "v", f"Of_{stage}"
    parameter = f"{mode}{struct} given" if as_members else mode + declaration
    semantic = declaration.partition(": ")[2]
    for start in ("uint id", "float3 at", "uint unused"):
        if f"{start} : {semantic}" in text:
            text = text.replace(f"{start} : {semantic} MORE", parameter).replace("CODE", f"{start} = {name}; CODE")
    if stage == "pixel" and semantic == "SV_Position":
        text = text.replace("Vertex vertex MORE", parameter)
    text = text.replace("MORE", f", {parameter}").replace("CODE", _named(code, name))
    return f"struct {struct} {{ {declaration}; }};\n" * as_members + text


def logged(resources):
    """Returns the distinct records. A driver may run a stage more than once for one vertex."""
    [count], numbers = unpack("I", resources["u1"]), unpack("f", resources["u0"])
    return {tuple(round(each, 3) for each in numbers[at : at + 4]) for at in range(0, 4 * count, 4)}


def _named(code, name):
    return re.sub(r"\bv\b", name, code)
