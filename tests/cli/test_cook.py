"""The commands that work on sources."""

import os
import re
import sys

import pytest
from msgspec.structs import replace

import cooker
from support.project import TINT
from support.tools import COOKER, need_linux, run


def test_the_version_names_the_compiler():
    assert re.fullmatch(r"cooker [\d.]+ \(glslang [\d.]+, SPIRV-Tools .+\)\n", run(*COOKER, "--version").stdout)


def test_init_starts_a_project_that_cooks_and_overwrites_nothing(tmp_path):
    run(*COOKER, "init", cwd=tmp_path)
    assert "warning" not in run(*COOKER, "cook", cwd=tmp_path).stderr
    run(*COOKER, "verify", "out", cwd=tmp_path)
    (tmp_path / "cooker.yaml").write_text("mine")
    run(*COOKER, "init", cwd=tmp_path, ok=2)
    assert (tmp_path / "cooker.yaml").read_text() == "mine"


def test_json_and_flags_over_the_config(project):
    project.add_small().settings["defines"] = {"Offset": "FromConfig"}
    result = project.json("cook", "-o", "elsewhere", "-D", "Offset=FromFlag", "-j", 1)
    expected = {"ok": True, "permutations": 6, "compiled": 5, "optimized": 5, "diagnostics": []}
    assert result.items() >= (expected | {"written": [os.path.join("elsewhere", "main.bundle")]}).items()
    assert "FromFlag" in project.cli("inspect", "elsewhere", "main", "--one").stdout


def test_an_error_shows_its_place_its_line_and_its_condition(project):
    project.add_small().write("tint.hlsli", "\nfloat4 Tint() { return oops; }")
    lines = project.cli("cook", ok=1).stderr.splitlines()
    assert lines[0].startswith(os.path.join("src", "tint.hlsli:2:24: error: unknown name 'oops'"))
    assert lines[1:3] == ["    2 | float4 Tint() { return oops; }", "      for main (PS) in all 6 permutations"]
    assert "tint.hlsli(2,24): error:" in project.cli("cook", "--msvc", ok=1).stderr


@pytest.mark.parametrize("arguments", [["cook", "nowhere"], ["cook", "-j", "0"], ["cook", "-D", "1=2"], ["bake"], []])
def test_wrong_usage_is_status_2(project, arguments):
    assert project.cli(*arguments, ok=2).stderr


def test_explain_dry_run_and_timings(project):
    project.add_small().cook()
    project.write("tint.hlsli", TINT + "// changed")
    assert "tint.hlsli changed" in project.cli("cook", "--dry-run").stderr
    log = project.cli("cook", "--explain", "--timings").stderr
    assert "tint.hlsli changed" in log
    assert re.search(r"preprocess +\d", log)


def test_a_terminal_gets_a_progress_bar(project):
    need_linux("a pseudo-terminal")
    project.add_samples()
    project.config()
    script = "import pty, sys; pty.spawn(sys.argv[1:])"
    shown = run(sys.executable, "-c", script, *COOKER, "cook", cwd=project.root, input="", env={"TERM": "xterm"}).stdout
    assert "/100" in shown  # a specialized axis's values count once
    assert "\x1b[" not in project.cli("cook", "--no-cache").stderr


def test_preprocess_shows_the_lowered_form_and_the_glsl(project):
    project.add("""
        Texture2D T; SamplerState S;
        float4 PS(float2 uv : UV) : SV_Target { if (uv.x < 0) discard; return T.SampleLevel(S, uv, 2) % 3; }""")
    lowered, glsl = (project.cli("preprocess", "main", "--step", step).stdout for step in ("lowered", "glsl"))
    assert all(part in lowered for part in ("pixel stage", "in.UV0", "Discard()", "image: T", "sampler: S"))
    assert cooker._native.compile(glsl, "pixel", 1, False)[0]
    assert "OpFRem" in glsl


def test_a_step_reports_an_error_at_its_line_and_needs_the_default_compiler(project):
    project.add("\nfloat4 PS() : SV_Target { return oops; }")
    assert "main.hlsl:2:34" in project.cli("preprocess", "main", "--step", "glsl", ok=None).stderr
    project.settings["compiler"] = "slang"
    assert "only the default compiler" in project.cli("preprocess", "main", "--step", "glsl", ok=None).stderr


def test_a_step_does_not_overwrite_its_source(project):
    project.add(source := "float4 PS() : SV_Target { return 1; }")
    assert project.cli("preprocess", "main", "--step", "glsl", "-o", "src/main.hlsl", ok=None).returncode
    assert (project.src / "main.hlsl").read_text() == source


def test_preprocess_gives_source_that_stands_alone(project):
    expected = project.add_small().stages(choices={"LEVEL": 2})["pixel"].module
    text = project.cli("preprocess", "main", "-p", "LEVEL=2", "--stage", "pixel").stdout
    assert "tint.hlsli" in text
    (project.src / "tint.hlsli").unlink()
    assert project.stages(text)["pixel"].module == expected


def test_every_public_name_loads():
    assert all(getattr(cooker, name) for name in cooker.__all__)
    assert len(cooker.__all__) > 25


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("cook src/main.hlsl", "name the manifest"),
        ("cook cooker.yaml", "pass it with -c"),
        ("cook -o src/main.hlsl", "a file, not a folder"),
        ("cook --depfile src/main.yaml", "would overwrite"),
        ("preprocess main --stage pixel -o src/tint.hlsli", "would overwrite"),
    ],
)
def test_a_slip_gets_its_own_message_and_loses_nothing(project, arguments, message):
    project.add_small()
    assert message in project.cli(*arguments.split(), ok=2).stderr
    project.cook()


def test_a_config_made_in_python_is_checked(project):
    config = project.add_small().config()
    with pytest.raises(cooker.ProjectError, match="perstage"):
        cooker.cook(replace(config, options=cooker.Options(layout="perstage")))
    assert cooker.cook(replace(config, out=str(project.out))).written == [project.bundle]


def test_explain_says_when_a_bundle_came_out_the_same(project):
    project.add_small().cook()
    project.edit("tint.hlsli", "}", "}  // a comment")
    assert "main.bundle was cooked again, to the same bytes: " in project.cli("cook", "--explain").stderr
