"""What is compiled again, what is not, and what happens to old outputs."""

import os
import shutil

import pytest

import cooker
from support.project import SMALL, TINT, Project, bundles_in, place


@pytest.fixture
def cooked(project):
    project.add_small().cook()
    return project


def work(result):
    return result.compiled, result.optimized, len(result.written)


def test_equal_stages_compile_once(project):
    result = project.add_small().cook()
    assert (result.permutations, *work(result)) == (6, 5, 5, 1)


def test_nothing_changed_means_nothing_written(cooked):
    before = {path: path.stat().st_mtime_ns for path in cooked.root.rglob("*")}
    os.utime(cooked.src / "tint.hlsli", ns=(1, before[cooked.src / "tint.hlsli"]))
    result = cooked.cook()
    assert (result.permutations, result.out_of_date, *work(result)) == (6, {}, 0, 0, 0)
    assert before == {path: path.stat().st_mtime_ns for path in cooked.root.rglob("*")}


@pytest.mark.parametrize(
    ("tint", "expected"),
    [
        ("// a comment\n\n" + TINT.replace(" ", "   "), (0, 0, 0)),
        (TINT + "float Uncalled() { return 1; }", (0, 0, 0)),
        (TINT + "float Uncalled() { return no_such_thing; }", (0, 0, 0)),
        (TINT.replace("0.25", "0.125 * 2"), (3, 0, 0)),
        (TINT.replace("0.25", "0.3"), (3, 3, 1)),
    ],
    ids=["comment", "uncalled", "broken but uncalled", "same SPIR-V", "pixel stage only"],
)
def test_an_edit_stops_as_early_as_it_can(cooked, tint, expected):
    cooked.write("tint.hlsli", tint)
    assert work(cooked.cook()) == expected
    assert bundles_in(cooked.out) == cooked.cook_afresh()[0]


def test_an_edit_that_keeps_size_and_time_is_seen(cooked):
    before = (cooked.src / "tint.hlsli").stat()
    cooked.edit("tint.hlsli", "0.25", "0.35")
    os.utime(cooked.src / "tint.hlsli", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert work(cooked.cook()) == (3, 3, 1)


def test_an_include_that_starts_to_shadow_another(project):
    project.add_small()
    project.write("lib/tint.hlsli", TINT)
    (project.src / "tint.hlsli").unlink()
    project.cook(include_dirs="src/lib")
    project.write("tint.hlsli", TINT.replace("0.25", "0.3"))
    result = project.cook(include_dirs="src/lib")
    assert work(result) == (3, 3, 1)
    assert result.out_of_date[project.bundle].endswith("tint.hlsli appeared")


def test_an_edit_during_a_cook_is_not_lost(project):
    def edit_once(done, total):
        if done > total / 2 and "0.25" in (project.src / "tint.hlsli").read_text():
            project.edit("tint.hlsli", "0.25", "0.3")

    project.run(project.add_small().config(), progress=edit_once)
    assert "0.3" in (project.src / "tint.hlsli").read_text()
    assert bundles_in(project.out) == project.cook_afresh()[0]


def test_an_edit_to_a_current_bundle_during_another_ones_cook(cooked):
    def edit(done, total):
        cooked.write("tint.hlsli", TINT.replace("0.25", "0.3"))

    cooked.write("other.hlsl", "void PS() {}")
    cooked.manifest("other.yaml", other={"source": "other.hlsl", "stages": {"pixel": "PS"}})
    cooked.run(cooked.config(), progress=edit)
    assert bundles_in(cooked.out) == cooked.cook_afresh()[0]


def test_a_moved_checkout_and_a_second_one_hit(cooked, tmp_path):
    moved = Project(tmp_path / "elsewhere/moved", cooked.workers)
    shutil.copytree(cooked.root, moved.root, dirs_exist_ok=True)
    assert moved.cook().out_of_date == {}
    second = Project(tmp_path / "second", cooked.workers).add_small()
    assert work(second.cook(cache=str(cooked.root / ".cooker-cache"))) == (0, 0, 1)


def test_warnings_replay_with_todays_lines(cooked):
    cooked.write("tint.hlsli", "float4 Base = 1;\nfloat4 Tint() { return Base; }")
    [first] = cooked.cook().diagnostics
    assert cooked.cook().diagnostics == [first]
    cooked.edit("tint.hlsli", "float4 Base", "\n\nfloat4 Base")
    result = cooked.cook()
    assert (place(first), place(result.diagnostics[0]), result.compiled) == (("tint.hlsli", 1), ("tint.hlsli", 3), 0)
    assert not cooked.attempt(warnings_as_errors=True).ok


def test_a_failure_is_reported_once_with_its_condition_and_keeps_the_bundle(cooked):
    good = cooked.bundle.read_bytes()
    cooked.write("tint.hlsli", "float4 Tint() {\n#if LEVEL == 2\nbroken();\n#endif\nreturn 1; }")
    for _ in range(2):
        [error] = cooked.attempt().diagnostics
        assert (place(error), error.conditions) == (("tint.hlsli", 3), ("main (PS) in 2 of 6 permutations: LEVEL=2",))
    assert cooked.bundle.read_bytes() == good


def test_an_axis_that_changes_nothing_warns(project):
    project.add_small()
    project.add(SMALL, permutations={"MOVED": [0, 1], "LEVLE": [0, 1]}, defines={"LEVEL": 0})
    [warning] = project.cook().diagnostics
    assert "axis LEVLE changes nothing" in warning.message


@pytest.mark.parametrize("spoil", [lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:-9])])
def test_a_lost_or_changed_bundle_is_written_again(cooked, spoil):
    good = cooked.bundle.read_bytes()
    spoil(cooked.bundle)
    assert work(cooked.cook()) == (0, 0, 1)
    assert cooked.bundle.read_bytes() == good


def test_only_our_own_outputs_are_removed(cooked):
    for name in ("gone", "replaced"):
        cooked.manifest(
            f"{name}.yaml", **{name: {"source": "main.hlsl", "stages": {"pixel": "PS"}, "defines": {"LEVEL": 0}}}
        )
    cooked.cook()
    shutil.copy(cooked.bundle, cooked.out / "foreign.bundle")
    (cooked.out / "replaced.bundle").write_text("someone else's now")
    for name in ("gone", "replaced"):
        (cooked.src / f"{name}.yaml").unlink()
    shutil.rmtree(cooked.root / ".cooker-cache")
    assert cooked.cook().removed == [cooked.out / "gone.bundle"]
    assert set(bundles_in(cooked.out)) == {"main.bundle", "foreign.bundle", "replaced.bundle"}


def test_a_dry_run_writes_nothing(project):
    config = project.add_small().config()
    before = sorted(project.root.rglob("*"))
    assert list(cooker.cook(config, dry_run=True).out_of_date) == [project.bundle]
    assert sorted(project.root.rglob("*")) == before


def test_the_cache_keeps_to_its_limit(cooked):
    for round_ in range(5):
        cooked.write("tint.hlsli", TINT.replace("0.25", str(round_)))
        cooked.cook(cache_limit=9000)
        assert 0 < cooker.cache_stats(cooked.config()).bytes <= 9000
    (cooked.root / ".cooker-cache/notes.txt").write_text("not ours")
    assert cooked.json("cache", "prune", "--limit", "2kB")["bytes"] <= 2000
    assert cooked.json("cache", "clear")["entries"] == 0
    assert (cooked.root / ".cooker-cache/notes.txt").exists()
