"""Cooks the three projects of docs/engines.md from the files on the page, and checks what the page says of them."""

import re

import pytest

import cooker
from support.pages import assert_shown, blocks, readers_environment, run_line, sections, tables
from support.tools import COOKER, run

PAGE = "engines.md"
ENGINES = DIRECT3D, BINDLESS, PHONE = "Direct3D 11 style", "Bindless", "Phone"


def write_files(engine, folder):
    for block in blocks(PAGE):
        if block.heading == engine and block.language != "console":
            (folder / block.file).parent.mkdir(exist_ok=True)
            (folder / block.file).write_text(block.text)


@pytest.fixture(scope="module")
def cooked(tmp_path_factory):
    """Runs each engine's commands, which must print only what the page shows, and returns its bundle's path."""
    bundles = {}
    for engine in ENGINES:
        write_files(engine, folder := tmp_path_factory.mktemp("engine"))
        [console] = [block for block in blocks(PAGE) if block.heading == engine and block.language == "console"]
        for command, shown in console.commands:
            done = run_line(command, folder, readers_environment())
            assert_shown(shown, done.stdout)
            assert done.returncode == 0 and "warning" not in done.stdout
        [bundles[engine]] = folder.glob("out/*.bundle")
    return bundles


def mesh(bundle):
    return cooker.Bundle(bundle, in_memory=True)["mesh"]


def layout_rows(permutation):
    """Returns the pipeline's layout in the words of the page's tables."""
    descriptors = [descriptor for stage in permutation.stages.values() for descriptor in stage.header.descriptors]
    used = {(descriptor.set, descriptor.binding): descriptor for descriptor in descriptors}
    for binding in permutation.pipeline.layout:
        resource = binding if binding.name else used[binding.set, binding.binding]
        yield {
            "set": str(binding.set),
            "binding": str(binding.binding),
            "resource": resource.name,
            "register": resource.register,
            "descriptor type": binding.descriptor_type,
            "count": str(binding.count or "unbounded"),
            "stages": "all" if len(binding.stages) == 14 else ", ".join(binding.stages),
        }


@pytest.mark.parametrize("engine", ENGINES)
def test_the_tables_give_the_layout_of_every_permutation(cooked, engine):
    shader, checked = mesh(cooked[engine]), 0
    for lead, rows in tables(sections(PAGE)[engine]):
        choices = dict(re.findall(r"`(\w+)=(\w+)`", lead))
        for permutation in [shader.permutation(choices)] if choices else shader:
            assert [{title: row[title] for title in rows[0]} for row in layout_rows(permutation)] == rows
            checked += 1
    assert checked == len(shader)


@pytest.mark.parametrize("engine", ENGINES)
def test_the_push_constants(cooked, engine):
    claimed = re.findall(r"one range of (\d+) bytes of push constants, for all stages", sections(PAGE)[engine])
    for permutation in mesh(cooked[engine]):
        pushed = permutation.pipeline.push_range
        assert ([(pushed.size, len(pushed.stages))] if pushed else []) == [(int(size), 14) for size in claimed]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_driver_takes_every_pipeline(cooked, engine, request):
    gpu = request.getfixturevalue("modern_gpu" if engine == BINDLESS else "gpu")
    assert gpu.check(cooked[engine])[-1] == f"{len(mesh(cooked[engine]))} pipelines, 0 errors, 0 skipped"


def test_the_bindless_heaps_and_structs(cooked):
    heaps = mesh(cooked[BINDLESS]).permutation().pipeline.layout[-2:]
    assert [set(heap.flags) for heap in heaps] == [{"partially_bound", "variable_count", "update_after_bind"}] * 2
    folder = cooked[BINDLESS].parents[1]
    run(*COOKER, "codegen", "out", "-o", "shaders.h", cwd=folder)
    named = set(re.findall(r"`(mesh_\w+)`", sections(PAGE)[BINDLESS]))
    assert named and named <= set(re.findall(r"typedef struct (\w+)", (folder / "shaders.h").read_text()))


def test_the_phones_profile_refuses_an_optional_feature(tmp_path):
    write_files(PHONE, tmp_path)
    config = tmp_path / "cooker.yaml"
    config.write_text(config.read_text().replace("native_16bit: false", "native_16bit: true"))
    assert re.search("error: .*shaderFloat16.*oldest_phone", run(*COOKER, "cook", cwd=tmp_path, ok=1).stderr)
