"""Input on which a search or a regular expression could run for ever. Each would take hours, so none is timed."""

import pytest

import cooker
from support.tools import need_linux

MAIN = "[numthreads(1, 1, 1)] void CS() {}\n"
MANY = 1_000_000


@pytest.mark.parametrize("ending", ["", "#include", "#pragma"])
def test_many_comments_at_a_lines_start(project, any_compiler, ending):
    project.write("empty.hlsli", "")
    rest = {"": "static int x;", "#include": '#include "empty.hlsli"', "#pragma": "#pragma once"}[ending]
    project.add("/* a */" * 200 + f"{rest}\n{MAIN}")
    assert project.cook().permutations == 1


@pytest.mark.parametrize(
    "text",
    ["\n" * MANY, "/* " * MANY, "#line 1" + " " * MANY + "?", "// " * MANY, '"\\' * MANY, "#define A \\" + " " * MANY],
    ids=["blank lines", "open comments", "line", "slashes", "quotes", "backslash"],
)
def test_long_runs_end_in_a_result(project, text):
    project.write("main.hlsl", f"#if MODE == FAST\n#endif\n{MAIN}{text}".encode())
    project.manifest(main={"source": "main.hlsl", "stages": {"compute": "CS"}, "permutations": {"MODE": ["FAST"]}})
    assert not [each for each in project.attempt().diagnostics if "was stopped" in each.message]


@pytest.mark.parametrize("text", ["/* " * MANY, "[" * MANY, " " * MANY + "?"], ids=["comments", "brackets", "spaces"])
def test_long_runs_in_an_import(project, text):
    project.write("Source/Shaders/A.shader", f"META_CS(true, FEATURE_LEVEL_SM5)\n{text}".encode())
    with pytest.raises(cooker.ProjectError, match="no function follows"):
        cooker.import_project("flax", project.src, project.root / "imported")


@pytest.mark.parametrize("manifests", ["src", "src/**/*.yaml", "src/**/**/*.yaml"])
def test_a_circle_of_links(project, manifests):
    need_linux("symbolic links")
    project.add_small().out.mkdir()
    for folder in (project.src, project.out):
        for name in ("a", "b", "c"):
            (folder / name).symlink_to(folder)
    assert project.cook(manifests=manifests).bundles == [project.bundle]
    assert cooker.find_bundles(project.out) == [project.bundle]


def test_a_deep_chain_of_includes_is_not_called_endless(project):
    for depth in range(100):
        project.write(f"{depth}.hlsli", f'#include "{depth + 1}.hlsli"')
    project.write("100.hlsli", MAIN)
    project.add('#include "0.hlsli"', stages={"compute": "CS"})
    project.cook()
    for depth in range(100, 140):
        project.write(f"{depth}.hlsli", f'#include "{depth + 1}.hlsli"')
    assert project.error().message == "the includes are nested more than 128 deep"
    project.write("3.hlsli", '#include "1.hlsli"')
    assert "never end" in project.error().message
