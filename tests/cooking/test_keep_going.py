"""`--keep-going` writes what cooks, and never lets the result pass for whole."""

import os

import pytest

import cooker
from support.project import bundles_in
from support.tools import run
from support.watching import watching

BUNDLE = os.path.normpath("out/main.bundle")
BREAK = ("float4 PS()", "#if LEVEL == 2\n#error no\n#endif\nfloat4 PS()")


def modules(project, name="main"):
    shader = cooker.Bundle(project.bundle, in_memory=True)[name]
    return {(each.defines["MOVED"], each.defines["LEVEL"]): each.stage("pixel").module for each in shader}


@pytest.mark.parametrize("cache", [[], ["--no-cache"]])
def test_what_failed_keeps_its_last_good_version(project, runtime, cache):
    project.add_small().cook()
    before, good = modules(project), bundles_in(project.out)
    project.edit("tint.hlsli", "0.25", "0.3")
    project.edit("main.hlsl", *BREAK)
    for written in ([BUNDLE], []):
        result = project.json("cook", "--keep-going", *cache, ok=1)
        assert (result["written"], result["incomplete"], len(result["diagnostics"])) == (written, [BUNDLE], 1)
    assert {key for key, module in modules(project).items() if module == before[key]} == {("0", "2"), ("1", "2")}
    assert "incomplete" in project.cli("verify", "out", ok=1).stderr
    assert "incomplete" in run(runtime / "cooker-dump", project.bundle).stderr
    for command in ("inspect out main", "embed out/main.bundle -o a.c", "codegen out -o a.h"):
        assert "incomplete" in project.cli(*command.split()).stderr
    project.cli("cook", ok=1)

    project.edit("tint.hlsli", "0.3", "0.25")
    project.edit("main.hlsl", *reversed(BREAK))
    project.cli("cook", "--keep-going", *cache)
    assert bundles_in(project.out) == good


def test_without_an_earlier_version_it_is_missing(project):
    project.add_small().edit("main.hlsl", *BREAK)
    project.out.mkdir()
    project.bundle.write_bytes(b"COOKER\r\ndamaged")
    assert not project.attempt(keep_going=True).ok
    assert len(modules(project)) == 4


def test_old_versions_are_found_by_their_values_and_keep_their_layouts(project):
    project.write("frame.hlsli", "SamplerState Linear;")
    project.add_small().settings["shared_sets"] = {0: "src/frame.hlsli"}
    project.cook()
    before = modules(project)
    project.edit("main.yaml", "- 1\n      - 2", "- 2\n      - 1")
    project.edit("main.hlsl", *BREAK)
    project.attempt(keep_going=True)
    assert modules(project) == before
    assert all(each.pipeline.layout[0].name == "Linear" for each in cooker.Bundle(project.bundle)["main"])


def test_a_broken_manifest_in_a_pack_and_warnings_as_errors(project):
    project.add_small().write("other.hlsl", "[numthreads(1, 1, 1)] void CS() {}")
    project.manifest("other.yaml", other={"source": "other.hlsl", "stages": {"compute": "CS"}})
    project.settings |= {"pack": "main", "keep_going": True, "warnings_as_errors": True}
    project.cook()
    before = modules(project)
    project.write("main.yaml", "shaders: [")
    project.edit("other.hlsl", "1, 1, 1", "2, 1, 1")
    assert project.attempt().project_at_fault
    assert cooker.Bundle(project.bundle)["other"].permutation().stage("compute").header.workgroup_size == (2, 1, 1)
    assert modules(project) == before

    project.add_small().edit("main.hlsl", "LEVEL + 1", "9")  # which leaves an idle axis
    assert project.attempt().incomplete == [project.bundle]
    assert modules(project) == before


def test_the_watcher_keeps_going(project):
    project.add_small().edit("main.hlsl", *BREAK)
    with watching(project, "--keep-going") as watcher:
        watcher.event(ok=False, incomplete=[BUNDLE])
        project.edit("main.hlsl", *reversed(BREAK))
        watcher.event(ok=True, incomplete=[])
    assert cooker.verify(cooker.Bundle(project.bundle)) == 5
