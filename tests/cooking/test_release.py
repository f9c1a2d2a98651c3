"""Packs, lists of used permutations, budgets and build systems."""

import os
import sys
from pathlib import Path

import pytest

import cooker
from support.project import REPOSITORY, Project, place
from support.tools import need, need_linux, run


def test_a_release_pack_keeps_names_in_its_headers_only(samples):
    with cooker.Bundle(samples) as pack:
        stage = pack["lit"].permutation().stages["pixel"]
        assert "OpName" not in stage.disassemble()
        assert stage.header.descriptors[0].members[0].name == "ViewProjection"
        modules = {each.module: each.size for shader in pack.values() for row in shader for each in row.stages.values()}
        assert cooker.verify(pack) == len(modules)
        assert pack.size * 8 < sum(modules.values())


def test_only_used_permutations_are_cooked_from_a_vast_product(project):
    axes = {f"A{at}": [0, 1] for at in range(40)}
    project.add("[numthreads(1 + A0 + 2 * A39, 1, 1)] void CS() {}", permutations=axes)
    used = "used:\n  main:\n    - {A39: 1}\n    - {A0: 1, A7: 1}\n    - {A0: 2}\n  retired: [{}]\n"
    (project.root / "used.yaml").write_text(used)
    result = project.cook(used="used.yaml")
    sizes = [each.stages["compute"].header.workgroup_size[0] for each in cooker.Bundle(project.bundle)["main"]]
    assert (result.permutations, sizes) == (2, [3, 2])
    assert [place(each) for each in result.diagnostics] == [("used.yaml", 5), ("used.yaml", 6)]
    assert all("no longer exists" in each.message for each in result.diagnostics)


@pytest.mark.parametrize("budget", [{"permutations": 5}, {"bytes": "1 kB"}], ids=str)
def test_a_budget_fails_the_build_and_names_the_largest(project, budget):
    assert "The largest shaders: main (" in project.add_small().error(budget=budget).message
    assert not project.bundle.exists()
    project.cook(budget={"permutations": 6, "bytes": "1 MB"})
    assert not project.attempt(budget=budget).ok


def test_too_many_permutations_are_refused_before_any_is_compiled(project):
    result = project.add_small().attempt(budget={"permutations": 5})
    assert (result.ok, result.compiled) == (False, 0)


def test_a_library_of_more_bundles_than_file_handles(project):
    need_linux("a limit on file handles")
    import resource

    project.write("main.hlsl", "void PS() {}")
    for at in range(300):
        project.manifest(f"{at}.yaml", **{f"s{at}": {"source": "main.hlsl", "stages": {"pixel": "PS"}}})
    project.cook()
    done = project.cli(
        "inspect", "out", "--all", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
    )
    assert "s299" in done.stdout


def test_a_plain_cook_imports_no_extra(project):
    project.add_small().config()
    script = "import sys, cooker.cli; cooker.cli.main(['cook']); print(*sys.modules)"
    loaded = set(run(sys.executable, "-P", "-c", script, cwd=project.root).stdout.split())
    assert "cooker.cooking.steps.permutations" in loaded
    assert not loaded & {"obstore", "distributed", "dask", "slangpy", "watchdog", "cooker_dxc", "cooker_slang"}


GAME = """
#include <stdio.h>
#include "cooker.h"
extern const unsigned char main_bundle[];
extern const size_t main_bundle_size;
int main(void)
{
    const CookerBundle *bundle;
    const CookerStageSet *set;
    if (cooker_open(main_bundle, main_bundle_size, NULL, &bundle) || cooker_load_by_name(bundle, "main", NULL, 0, &set))
        return 1;
    for (int at = 0; at < COOKER_DIGEST_SIZE; at++)
        printf("%02x", set->stages[1].module_digest[at]);
    return 0;
}
"""


@pytest.mark.parametrize("out", ["", 'OUT "${CMAKE_SOURCE_DIR}/src/cooked"'], ids=["in the build", "among the sources"])
def test_the_cmake_function_with_ninja(tmp_path, workers, runtime, out):
    need("ninja")
    project = Project(tmp_path / "my game", workers).add_small()
    (project.src / "lib dir").mkdir()
    (project.src / "tint.hlsli").rename(project.src / "lib dir/tint.hlsli")
    project.config(include_dirs="src/lib dir")
    (project.root / "game.c").write_text(GAME)
    (project.root / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.21)
        project(game C)
        add_subdirectory("{(REPOSITORY / "runtime").as_posix()}" cooker EXCLUDE_FROM_ALL)
        add_executable(game game.c)
        target_link_libraries(game cooker)
        cooker_add_shaders(game CONFIG cooker.yaml EMBED main.bundle {out})
    """)
    build = project.root / "build dir"
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    run("cmake", "-G", "Ninja", "-S", project.root, "-B", build, env=path)

    def build_and_run():
        assert "Cooking" in run("ninja", "-C", build).stdout
        assert "no work to do" in run("ninja", "-C", build).stdout
        return run(build / "game").stdout

    first = build_and_run()
    project.edit("lib dir/tint.hlsli", "float4 Tint", "// a comment\nfloat4 Tint")
    assert build_and_run() == first
    project.edit("lib dir/tint.hlsli", "0.25", "0.3")
    second = build_and_run()
    project.write("tint.hlsli", "float4 Tint() { return 9; }")  # it shadows the other
    assert len({first, second, build_and_run()}) == 3


@pytest.mark.parametrize("listed", ["used: {main: []}", 'used: {"*": []}'])
def test_a_used_list_that_leaves_nothing_does_not_empty_the_bundle(project, listed):
    project.add_small().cook()
    (project.root / "used.yaml").write_text(listed)
    assert "nothing to cook" in project.error(used="used.yaml").message
    assert len(cooker.Bundle(project.bundle)["main"]) == 6


def test_a_pack_that_loses_a_manifest_says_so(project):
    project.add_small().manifest(
        "more.yaml", more={"source": "main.hlsl", "stages": {"pixel": "PS"}, "defines": {"LEVEL": 0}}
    )
    project.settings = {"pack": "all"}
    project.cli("cook", "src")
    assert "no longer src" in project.cli("cook", "src/main.yaml").stderr


def test_an_axis_with_one_used_value_is_not_called_idle(project):
    (project.root / "used.yaml").write_text("used: {main: [{LEVEL: 2}]}")
    project.add_small().cook(used="used.yaml")
    assert "nothing" not in project.cli("inspect", "out", "--costs").stdout
    assert "{MOVED=0, LEVEL=2}" in project.cli("inspect", "out", "main", "--one", ok=2).stderr
