"""What a debugger gets: the user's own names, files and lines."""

import pytest
from msgspec.structs import replace

import cooker
from cooker.spirv.debug_info import NAME, DebugInfo
from cooker.spirv.enums import DebugOp
from cooker.spirv.module import Module, to_text
from support.gpu import floats, unpack
from support.project import REPOSITORY

HEADER = """\
struct Lamp { float3 color; float range; };

float Falloff(Lamp lamp, float distance)
{
    float edge = 1 - distance / lamp.range;
    return edge * edge;
}
"""
SOURCE = """\
#include "lib/lamp.hlsli"
cbuffer Scene : register(b0) { float4 Sun; };
Texture2D Unused : register(t0);
RWStructuredBuffer<float> Out : register(u0);
[numthreads(1, 1, 1)] void CS()
{
    Lamp sun = {Sun.xyz, Sun.w};
    float total = 0;
    for (int step = 1; step < Sun.x; step++)
        total += Falloff(sun, step);
    Out[0] = total;
}
"""


class Debugger:
    def __init__(self, spirv):
        self.module = Module(spirv)
        self.info = DebugInfo(self.module)
        self.strings = {each.operands[0]: to_text(each.operands[1:]) for each in self.module.sources if each.op == 7}

    def all(self, *ops):
        return [each.operands[4:] for each in self.info.among((*self.module.globals, *self.module.body), *ops)]

    def place(self, source, line):
        return self.strings[self.module[source].operands[4]], self.module.integer(line)

    def declared(self, op):
        return {self.strings[name]: self.place(source, line) for name, _, source, line, *_ in self.all(op)}


@pytest.mark.parametrize("optimize", ["none", "performance"])
def test_variables_functions_and_lines(project, gpu, any_compiler, optimize):
    project.write("lib/lamp.hlsli", HEADER)
    project.add(SOURCE)
    plain = project.header(optimize=optimize)
    assert project.cook(debug_info=True, optimize=optimize).diagnostics == []
    stage = project.stages(debug_info=True, optimize=optimize)["compute"]
    assert (stage.header.descriptors, stage.header.requires) == (
        plain.descriptors,
        ("VK_KHR_shader_non_semantic_info",),
    )
    assert unpack("f", gpu.dispatch(project.bundle, {"b0": floats(3, 0, 0, 4), "u0": bytes(4)})["u0"]) == [0.8125]

    debugger = Debugger(stage.spirv)
    texts = {debugger.strings[each[0]]: debugger.strings[each[1]] for each in debugger.all(DebugOp.Source) if each[1:]}
    assert (texts["main.hlsl"], texts["lib/lamp.hlsli"]) == (SOURCE, HEADER)
    lines = {debugger.place(*each[:2]) for each in debugger.all(DebugOp.Line)}
    assert lines >= {("main.hlsl", 10), ("main.hlsl", 11), ("lib/lamp.hlsli", 5), ("lib/lamp.hlsli", 6)}
    assert all(0 < line <= texts[file].count("\n") for file, line in lines)
    if optimize != "none":
        return
    variables = debugger.declared(DebugOp.LocalVariable)
    assert {
        "total": ("main.hlsl", 8),
        "step": ("main.hlsl", 9),
        "edge": ("lib/lamp.hlsli", 5),
    }.items() <= variables.items()
    assert variables.keys() <= {"sun", "total", "step", "lamp", "distance", "edge"} or any_compiler == "slang"
    assert debugger.declared(DebugOp.Function)["Falloff"] == ("lib/lamp.hlsli", 3)
    with_values = {
        debugger.strings[debugger.module[each[0]].operands[4]] for each in debugger.all(DebugOp.Value, DebugOp.Declare)
    }
    assert with_values >= {"total", "step", "edge"}


def test_without_variables_a_device_needs_nothing_more(project, any_compiler):
    project.write("lib/lamp.hlsli", HEADER)
    stage = project.stages(SOURCE, debug_info=True, debug_variables=False)["compute"]
    assert (NAME in stage.disassemble(), "OpLine" in stage.disassemble(), stage.header.requires) == (False, True, ())


def test_a_long_source_stays_whole(project):
    project.write("lib/lamp.hlsli", long := HEADER + "// ünïcödé\n" * 15_000)
    debugger = Debugger(project.stages(SOURCE, debug_info=True)["compute"].spirv)
    parts = (each[-1] for each in debugger.all(DebugOp.Source, DebugOp.SourceContinued))
    assert "".join(debugger.strings[each] for each in parts) == SOURCE + long


def test_what_needs_unrolling_or_passes_a_part_of_an_array(project, any_compiler):
    source = """
        Texture2D T; SamplerState S; uint Count;
        void Add(inout float4 sum, float4 more) { sum += more; }
        float4 PS() : SV_Target
        {
            float4 sums[4] = (float4[4])0;
            [unroll] for (int tap = 0; tap < 2; tap++)
                Add(sums[tap], T.Sample(S, 0, int2(tap, 0)) + T.Load(0, int2(0, tap)));
            Add(sums[Count], 1);
            return sums[Count / 2];
        }"""
    source = source.replace("int2(0, tap)", "0") if any_compiler == "dxc" else source  # which it refuses
    assert NAME in project.stages(source, debug_info=True, optimize="none")["pixel"].disassemble()


@pytest.mark.parametrize(
    ("shader", "stage", "function", "variables"),
    [
        ("meshlets", "amplification", "FacesAway", {"meshlet", "slot"}),
        ("meshlets", "mesh", "MSMain", {"meshlet", "vertex"}),
        ("traced_shadow", "compute", "IsBlocked", {"direction", "lit"}),
        ("mobile", "pixel", "Square", {"albedo", "highlight", "value"}),
    ],
)
def test_templates_halves_rays_and_meshes_are_described(project, shader, stage, function, variables):
    config = project.redirect(cooker.load_config(REPOSITORY / "configs/debug.yaml"))
    [bundle] = project.run(replace(config, manifests=(REPOSITORY / "shaders/modern.yaml",))).bundles
    debugger = Debugger(cooker.Bundle(bundle, in_memory=True)[shader].permutation().stage(stage).spirv)
    file, line = debugger.declared(DebugOp.Function)[function]
    assert f" {function}(" in (REPOSITORY / "shaders" / file).read_text().splitlines()[line - 1]
    assert debugger.declared(DebugOp.LocalVariable).keys() >= variables


def test_ray_tracing_stages_and_addresses_are_described(project):
    source = """
        struct Payload { uint64_t address; half tint; };
        [shader("miss")] void Miss(inout Payload payload)
        { uint64_t2 pair = vk::RawBufferLoad<uint64_t2>(payload.address); payload.address = pair.y; }"""
    project.add(source, stages={"miss": "Miss"})
    stage = project.stages(vulkan="1.3", native_16bit=True, debug_info=True, optimize="none")["miss"]
    assert Debugger(stage.spirv).declared(DebugOp.LocalVariable)["pair"] == ("main.hlsl", 4)
