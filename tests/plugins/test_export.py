"""The SPIRV-Cross exporter. Its HLSL is checked by cooking it again."""

import json

import pytest

import cooker
from support.exporting import export
from support.gpu import FULL_SCREEN, NEAREST, Texels, floats
from support.project import Project
from support.tools import need, need_plugin, run

SOURCE = """
    cbuffer Frame : register(b3) { float2 Shift; float4 Scale; };
    Texture2D Maps[2] : register(t4);
    StructuredBuffer<float4> Extra : register(t9);
    SamplerState Point : register(s2);
    struct Pushed { float gain; };
    [[vk::push_constant]] ConstantBuffer<Pushed> Push;
    [[vk::constant_id(0)]] const float Bias = 100;
    struct V { float4 p : SV_Position; float unread : A; float2 uv : B; };
    V VS(float4 p : POSITION) { V v; v.p = p + float4(Shift, 0, 0); v.unread = 1; v.uv = 0.5; return v; }
    float4 PS(V v) : SV_Target { return Maps[1].Sample(Point, v.uv) * Scale * Push.gain + Extra[1] + Bias; }
"""
DATA = {
    "Frame": floats(0, 1, 0, 0, 1, 2, 3, 4),  # the triangle moves up by half the picture
    "Maps": Texels(floats(1, 1, 1, 1), 1, 1),
    "Extra": floats(0, 0, 0, 0, 5, 5, 5, 5),
    "Point": NEAREST,
    "Push": floats(2, 0, 0, 0),
}


@pytest.fixture(autouse=True)
def library():
    need_plugin("spirv-cross")


def registers(bindings):
    return {each["name"]: (f"{each['kind']}{each['slot']}", each.get("space", 0)) for each in bindings}


@pytest.mark.parametrize(
    ("options", "first", "space"),
    [([], 0, 0), (["--shader-model", "5.1"], 0, 1), (["--shader-model", "5.1", "--set-offset", 8], 8, 0)],
    ids=["5.0", "spaces", "offsets"],
)
@pytest.mark.parametrize("strip", [False, True])
def test_hlsl_cooks_again_to_the_same_registers_and_pixels(project, gpu, tmp_path, options, first, space, strip):
    project.stages(SOURCE, strip=strip)
    expected = gpu.draw(project.bundle, {"POSITION0": FULL_SCREEN}, DATA)
    assert [row[0] for row in expected[0]] == [(107, 109, 111, 113)] * 2 + [(0, 0, 0, 0)] * 2
    exported = export(project, *options)
    slots = {"Frame": ("b", 0), "Push": ("b", 1), "Maps": ("t", 0), "Extra": ("t", 2), "Point": ("s", 0)}
    assert registers(exported["pixel"][1]) == {
        name: (f"{kind}{first + at}", space) for name, (kind, at) in slots.items()
    }

    again = Project(tmp_path / "again", project.workers)
    again.manifest(
        main={"stages": {stage: {"source": str(file), "entry": "main"} for stage, (file, _) in exported.items()}}
    )
    bind = {}
    for stage, cooked in again.stages().items():
        found = {(each.register, each.space): each.name for each in cooked.header.descriptors}
        assert set(found) == set(registers(exported[stage][1]).values())
        bind |= {found[register]: DATA[name] for name, register in registers(exported[stage][1]).items()}
    assert gpu.draw(again.bundle, {"POSITION0": FULL_SCREEN}, bind) == expected


def test_constants_are_baked_in_and_the_flip_may_stay(project):
    project.stages(SOURCE)
    undone = export(project)["vertex"][0].read_text()
    exported = export(project, "--constant", "Bias=12.5", "--keep-flip")
    assert "12.5f" in exported["pixel"][0].read_text()
    assert "SPIRV_CROSS_CONSTANT_ID" not in exported["pixel"][0].read_text()
    assert (exported["vertex"][0].read_text().count("= -"), undone.count("= -")) == (1, 2)
    assert "did you mean 'Bias'" in project.cli("export", "out", "-o", "x", "--constant", "Bais=1", ok=2).stderr
    assert "is not a valid float" in project.cli("export", "out", "-o", "x", "--constant", "Bias=high", ok=1).stderr


def test_glsl_compiles_and_msl_has_its_indices(project):
    project.stages(SOURCE)
    for stage, (file, _) in export(project, "--to", "glsl").items():
        kind = {"vertex": "vert", "pixel": "frag"}[stage]
        run(need("glslc"), "--target-env=opengl", f"-fshader-stage={kind}", file, "-o", project.root / "gl.spv")
    [joined] = [each for each in export(project, "--to", "glsl")["pixel"][1] if each["kind"] == "texture"]
    assert (joined["name"], joined["sampler"], joined["count"]) == ("Maps", "Point", 2)
    file, bindings = export(project, "--to", "msl")["pixel"]
    assert len(bindings) == 5
    assert all(f"[[{each['kind']}({each['slot']})]]" in file.read_text() for each in bindings)


def test_the_samples_export_but_for_stages_that_it_cannot_express(samples, tmp_path):
    errors = cooker.export(cooker.Library(samples), tmp_path)
    reasons = {
        "bindless": "share a binding",
        "mobile": "need --shader-model 6.2",
        "traced_shadow": "needs --shader-model 6.5",
        **dict.fromkeys(("meshlets", "terrain", "wireframe"), "only for vertex, pixel, compute"),
    }
    failed = [(error.conditions[0].split()[0], error.message) for error in errors]
    assert {shader for shader, _ in failed} == reasons.keys()
    assert all(reasons[shader] in message for shader, message in failed)
    index = json.loads((tmp_path / "index.json").read_text())["shaders"]
    assert (len(index["lit"]), index["terrain"]) == (240, [])
