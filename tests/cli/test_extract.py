"""`cooker extract --all` writes every module with an index, and removes only what it wrote itself."""

import json
import re

import pytest

import cooker


@pytest.fixture
def folder(project):
    project.add_small().cook()
    extract(project)
    return project.root / "spv"


def extract(project):
    with cooker.Library(project.out) as library:
        return cooker.extract_all(library, project.root / "spv")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def change_the_pixel_stage(project):
    project.edit("tint.hlsli", "0.25", "0.125")
    project.cook()


def test_the_index_leads_from_each_permutation_to_its_modules(project):
    project.add_small().cook()
    assert "with 5 modules" in project.cli("extract", "out", "--all", "-o", "a/b").stderr
    folder, shader = project.root / "a/b", cooker.Library(project.out)["main"]
    rows = json.loads((folder / "index.json").read_text())["shaders"]["main"]
    assert [row["defines"] for row in rows] == [each.defines for each in shader]
    for row, permutation in zip(rows, shader, strict=True):
        files = {
            name: ((folder / each["file"]).read_bytes(), each["entry_point"]) for name, each in row["stages"].items()
        }
        assert files == {name: (each.spirv, each.header.entry_point) for name, each in permutation.stages.items()}
    assert len(contents(folder)) == 6


def test_a_specialized_axis_has_its_constants_in_the_index(project):
    project.add("float4 PS() : SV_Target { return N; }", permutations={"N": [3, 5]}, specialize=["N"])
    project.cook()
    extraction = extract(project)
    rows = json.loads(extraction.index.read_text())["shaders"]["main"]
    assert [row["constants"] for row in rows] == [
        [{"name": "N", "id": 1000, "type": "int", "value": n}] for n in (3, 5)
    ]
    assert len(extraction.modules) == 1


def test_any_shader_name_gives_a_file_name_that_windows_takes(project):
    project.write("main.hlsl", "float4 PS() : SV_Target { return N; }")
    names = ["CON", "con", "nul.x", "../up", 'a:b*?"<>|', "тень", "тьма", "x" * 200]
    stages = {"source": "main.hlsl", "stages": {"pixel": "PS"}}
    project.manifest(**{name: stages | {"defines": {"N": number}} for number, name in enumerate(names)})
    project.cook()
    extraction = extract(project)
    files = set(contents(project.root / "spv")) - {"index.json"}
    assert len(files) == len(names)
    assert all(re.fullmatch(r"[a-z0-9_]{1,48}-pixel-[0-9a-f]{16}\.spv", name) for name in files)
    assert set(json.loads(extraction.index.read_bytes())["shaders"]) == set(names)


def test_a_second_run_removes_only_its_own_unchanged_files(project, folder):
    edited, unused, copied = sorted(folder.glob("*pixel*"))
    edited.write_bytes(b"optimized by hand")
    foreign = [folder / "notes.txt", folder / copied.name.replace("main", "other")]
    for path in foreign:
        path.write_bytes(copied.read_bytes())
    times = {path: path.stat().st_mtime_ns for path in folder.glob("*vertex*")}
    change_the_pixel_stage(project)
    extraction = extract(project)
    assert extraction.removed == [unused, copied]
    assert [each.file for each in extraction.warnings] == [str(edited)]
    assert set(folder.iterdir()) == {*extraction.modules, extraction.index, edited, *foreign}
    assert times == {path: path.stat().st_mtime_ns for path in times}


def test_a_changed_module_is_not_replaced_but_a_deleted_one_returns(project, folder):
    whole, edited = contents(folder), next(folder.glob("*vertex*"))
    edited.write_bytes(b"optimized by hand")
    with pytest.raises(cooker.ProjectError, match="was changed"):
        extract(project)
    assert edited.read_bytes() == b"optimized by hand"
    edited.unlink()
    extract(project)
    assert contents(folder) == whole


@pytest.mark.parametrize("spoil", [lambda _: '{"shaders": {}}', lambda text: text.replace('"main-', '"../main-')])
def test_a_foreign_or_misleading_index_stops_it_before_any_write(project, folder, spoil):
    (folder / "index.json").write_text(spoil((folder / "index.json").read_text()))
    before = contents(folder)
    change_the_pixel_stage(project)
    with pytest.raises(cooker.ProjectError, match="not the index of an extraction"):
        extract(project)
    assert contents(folder) == before


@pytest.mark.parametrize("flags", [("--all", "main"), ("--all", "--stage", "pixel"), ()], ids=str)
def test_it_takes_either_one_module_or_all(project, flags):
    assert "--all" in project.cli("extract", "out", *flags, "-o", "spv", ok=2).stderr
    assert not (project.root / "spv").exists()


def test_one_of_several_stages_must_be_named(project):
    project.add_small().cook()
    assert "pass --stage with vertex or pixel" in project.cli("extract", "out", "main", "-o", "a.spv", ok=2).stderr


def test_the_only_stage_need_not_be_named(project):
    stage = project.stages("[numthreads(1, 1, 1)] void CS() {}")["compute"]
    project.cli("extract", "out", "main", "-o", "only.spv")
    assert (project.root / "only.spv").read_bytes() == stage.spirv
