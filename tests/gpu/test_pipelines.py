"""Every kind of pipeline is measured, and the validation layer finds no fault in how we create it."""

import json

import pytest
import yaml

import cooker
from cooker.gpu.executables import assign
from cooker.model.stages import BITS
from support.radv import FAMILY
from support.rays import GROUPS, RAYS
from support.tools import need_plugin

pytestmark = pytest.mark.usefixtures("radv")

LINKED = """
struct Varyings { float4 position : SV_Position; float4 tint : COLOR; float2 uv : UV; nointerpolation uint id : ID; };
Texture2D Picture; SamplerState Smooth;
Varyings VS(float4 position : POSITION, float2 uv : UV, uint id : ID)
{ Varyings made = {position, sin(position), cos(uv), id * 3}; return made; }
float4 PS(Varyings given) : SV_Target { return Picture.Sample(Smooth, given.uv) * given.tint * given.id; }
"""
MESH = """
struct Payload { float scale; };
groupshared Payload payload;
[numthreads(1, 1, 1)] void AS(uint id : SV_GroupID) { payload.scale = id; DispatchMesh(1, 1, 1, payload); }
struct Vertex { float4 position : SV_Position; float shade : SHADE; };
[outputtopology("triangle")] [numthreads(3, 1, 1)]
void MS(uint id : SV_GroupIndex, in payload Payload given, out vertices Vertex made[3], out indices uint3 faces[1])
{ SetMeshOutputCounts(3, 1); made[id].position = id * given.scale; made[id].shade = id; faces[0] = uint3(0, 1, 2); }
float4 PS(Vertex given) : SV_Target { return given.shade; }
"""
PIXELS = {
    "depth only": "float PS(float4 at : SV_Position) : SV_Depth { return at.x; }",
    "integer targets with a gap": "void PS(out uint a : SV_Target0, out int2 b : SV_Target2) { a = 1; b = 2; }",
    "two sources": """void PS([[vk::location(0), vk::index(0)]] out float4 a : SV_Target0,
                              [[vk::location(0), vk::index(1)]] out float4 b : SV_Target1) { a = 1; b = 0.5; }""",
    "an input attachment": """[[vk::input_attachment_index(1)]] SubpassInput<uint4> Below;
                              float4 PS() : SV_Target { return Below.SubpassLoad(); }""",
    "push constants": """struct P { float4 tint; }; [[vk::push_constant]] P Pushed;
                         float4 PS() : SV_Target { return Pushed.tint; }""",
    "a static sampler": """Texture2D Picture : register(t0); SamplerState Smooth : register(s0);
                           [RootSignature("DescriptorTable(SRV(t0)), StaticSampler(s0)")]
                           float4 PS(float2 uv : UV) : SV_Target { return Picture.Sample(Smooth, uv); }""",
}


@pytest.fixture
def validated(project):
    """Measures what the project cooks, under the layer. It gives the stages of each shader."""

    def measure(error=None):
        project.cook()
        layer = {"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation", "VK_LOADER_DEBUG": "layer"}
        done = project.cli("inspect", "out", "--gpu", FAMILY, "--no-cache", "--json", env=layer)
        if 'Insert instance layer "VK_LAYER_KHRONOS_validation"' not in done.stderr:
            pytest.skip("the validation layer is not installed")
        assert "Validation Error" not in done.stderr, done.stderr[done.stderr.find("Validation Error") :][:2000]
        shaders = [each for bundle in json.loads(done.stdout)["bundles"] for each in bundle["shaders"]]
        for shader in shaders:
            assert list(shader["gpu"]) == shader["stages"]
            assert all(each["error"] == error if error else each.get("vgprs") for each in shader["gpu"].values()), (
                shader
            )
        return {each["name"]: each["gpu"] for each in shaders}

    return measure


def test_the_samples(project, validated):
    project.add_samples()
    modern = yaml.safe_load((project.src / "modern.yaml").read_text())
    del modern["shaders"]["meshlets"]  # Mesa 22.3 has no mesh stages
    project.write("modern.yaml", yaml.safe_dump(modern))
    found = validated()
    assert len(found) == 10
    assert found["terrain"]["vertex"]["merged"] == ["vertex", "hull"]


def test_each_stage_of_the_samples_by_itself(project, validated):
    project.add_samples()
    for each in project.src.glob("*.yaml"):
        each.unlink()
    stages = {"vertex": "VSMain", "hull": "HSMain", "domain": "DSMain", "pixel": "PSMain"}
    shaders = {kind: {"source": "terrain.hlsl", "stages": {kind: entry}} for kind, entry in stages.items()}
    shaders["geometry"] = {"source": "wireframe.hlsl", "stages": {"geometry": "GSMain"}}
    project.manifest(**shaders)
    project.settings["defines"] = {"ADAPTIVE": 1, "SKINNED": 0, "FILLED": 1}
    assert set(validated()) == set(shaders)


@pytest.mark.parametrize("source", PIXELS.values(), ids=PIXELS)
def test_pixel_stages(project, validated, source):
    project.add(source)
    assert list(validated()["main"]) == ["pixel"]


def test_stream_output(project, validated):
    project.add(LINKED, stages={"vertex": "VS"}, stream_output=[["COLOR"]])
    assert list(validated()["main"]) == ["vertex"]


@pytest.mark.parametrize("stages", [("AS", "MS", "PS"), ("MS",), ("AS",)], ids="+".join)
def test_mesh_pipelines(project, validated, radv, stages):
    """The null device of Debian 12's Mesa has none, and then the stages say so."""
    need_plugin("dxc")
    kinds = {"AS": "amplification", "MS": "mesh", "PS": "pixel"}
    project.add(MESH, stages={kinds[each]: each for each in stages})
    project.settings |= {"compiler": "dxc", "vulkan": "1.3"}
    error = "the driver lacks meshShader" if "Mesa 22." in radv.description else None
    assert len(validated(error)["main"]) == len(stages)


def test_ray_tracing(project, validated):
    need_plugin("dxc")
    project.add(RAYS, **GROUPS)
    project.settings |= {"compiler": "dxc", "vulkan": "1.3"}
    assert len(validated()["main"]) == 6


@pytest.mark.parametrize("stage", ["vertex", "pixel"])
def test_a_stage_by_itself_costs_what_it_does_beside_its_neighbour(project, radv, stage):
    """Beside an empty stand-in, the driver would drop most of its code."""
    project.write("main.hlsl", LINKED)
    both = {"vertex": "VS", "pixel": "PS"}
    project.manifest(
        whole={"source": "main.hlsl", "stages": both}, lone={"source": "main.hlsl", "stages": {stage: both[stage]}}
    )
    project.cook()
    bundle = cooker.Bundle(project.bundle, in_memory=True)
    whole, lone = (radv.measure(bundle[name])[0][stage] for name in ("whole", "lone"))
    assert lone.vgprs == whole.vgprs
    assert lone.instructions == pytest.approx(whole.instructions, rel=0.1)


def test_any_hit_stages_have_the_figures_of_the_traversal_that_inlines_them():
    """These are the programs of Mesa 25."""
    programs = [BITS[each] for each in ("raygen", "miss", "miss", "intersection")]
    labels = ["raygen", "miss:Sky", "miss:Shadow", "anyhit:Cut", "anyhit:Fade"]
    assert assign(labels, programs) == dict(zip(labels, [0, 1, 2, 3, 3], strict=True))
