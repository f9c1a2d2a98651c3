"""An editor that cooks the source that it generates."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

import cooker
from support.project import SMALL, TINT, place
from support.tools import workers_of

KEYS = {"stages": {"vertex": "VS", "pixel": "PS"}, "permutations": {"MOVED": [False, True], "LEVEL": range(3)}}


@pytest.fixture
def editor(project):
    with cooker.Cooker(project.config(include_dirs="src")) as opened:
        yield opened


def test_it_gives_the_bundle_that_a_file_gives_from_the_same_cache(project, editor):
    project.add_small()
    result = editor.cook_source(SMALL, name="main", **KEYS)
    assert (result.ok, result.compiled, len(result.shader)) == (True, 5, 6)
    assert project.src / "tint.hlsli" in result.inputs
    assert not project.out.exists()
    assert (editor.cook().compiled, project.bundle.read_bytes()) == (0, result.bundle)


def test_it_sees_each_edit_in_memory_and_on_disk_with_the_same_workers(project, editor):
    project.write("tint.hlsli", TINT)
    bundles, workers = [editor.cook_source(SMALL, **KEYS).bundle], set(workers_of(os.getpid()))
    project.edit("tint.hlsli", "0.25", "0.1")
    bundles.append(editor.cook_source(SMALL, **KEYS).bundle)
    for value in ("0.2", "0.3"):
        result = editor.cook_source(SMALL, includes={"tint.hlsli": "\ufeff" + TINT.replace("0.25", value)}, **KEYS)
        bundles.append(result.bundle)
    assert (len(set(filter(None, bundles))), result.compiled, set(workers_of(os.getpid()))) == (4, 3, workers)


def test_errors_have_their_place_in_the_text(editor):
    result = editor.cook_source("\r\nfloat4 PS() : SV_Target { return nope; }", name="glass", stages={"pixel": "PS"})
    [error] = result.diagnostics
    assert (result.ok, place(error), error.column) == (False, ("glass.hlsl", 2), 34)
    with pytest.raises(cooker.NotFoundError, match="nope"):
        assert result.shader
    assert "did you mean 'stages'" in editor.cook_source("", stage={}).diagnostics[0].message


def test_threads_take_turns(editor):
    def size(count):
        result = editor.cook_source(f"[numthreads({count}, 1, 1)] void CS() {{}}", stages={"compute": "CS"})
        return result.shader.permutation().stage("compute").header.workgroup_size[0]

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(size, range(1, 9))) == list(range(1, 9))
