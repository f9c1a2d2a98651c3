"""The first page's account of what changed between two cooks."""

import pytest

import cooker
from support.changes import add_two_shaders, move_the_frame
from support.radv import add_hungry
from support.rays import GROUPS, RAYS
from support.tools import need_plugin


@pytest.fixture
def after_a_cook(project, reader):
    def open_report(**options):
        project.cook()
        with cooker.Library(project.root / "old") as old, cooker.Library(project.out) as new:
            return reader.open(cooker.report(new, old=old, **options))

    return open_report


def test_a_gain_on_a_gpu_goes_only_to_the_permutations_that_have_it(project, after_a_cook, radv):
    add_hungry(project, "WIDE", "DEEP").cook(out="old")
    project.edit("main.hlsl", "96 * WIDE * DEEP", "8 * WIDE * DEEP")
    project.edit("main.hlsl", "] + 1;", "] + 2;")
    reader = after_a_cook(gpu=radv)
    [(_, permutations, which, stage, vgprs, waves, *_)] = reader.rows("#gpu-changes")
    assert (permutations, which, stage) == ("1", "WIDE=1, DEEP=1", "compute")
    assert vgprs.startswith("\N{MINUS SIGN}") and int(waves) > 0
    assert sorted(row[2] for row in reader.rows("#outcomes")) == ["1", "3"]
    assert f"{vgprs} VGPRs" in reader.click("main", "#gpu-changes").text("[data-stage]")


def test_a_shared_change_stands_once_with_its_shaders_and_opens_in_full(project, after_a_cook):
    add_two_shaders(project).cook(out="old")
    move_the_frame(project)
    reader = after_a_cook()
    assert reader.texts(".touched li") == ["main 2 permutations: all · pixel", "twin 1 permutation: LIT=1 · pixel"]
    assert "Frame.Value19" not in reader.text()
    assert reader.click("and 14 more lines").text().count("Frame.Value19: offset 304 → 320") == 1


def test_the_totals_of_bytes_agree_where_shaders_share_modules(project, after_a_cook):
    add_two_shaders(project).cook(out="old")
    move_the_frame(project)
    reader = after_a_cook()
    totals = []
    for folder in ("old", "out"):
        with cooker.Library(project.root / folder) as shaders:
            stages = [each.stage("pixel") for shader in shaders.values() for each in shader]
            totals.append(sum({stage.module: stage.size for stage in stages}.values()))
    before, now = totals
    assert f"{now:,} bytes of SPIR-V" in reader.text(".totals")
    assert f"{before:,} → {now:,} (+{now - before})" in reader.text("#changes")
    in_rows = sum(int(each.replace(",", "")) for each in reader.column("#shaders", 4))
    assert f"{in_rows - now:,} bytes of SPIR-V more than the total" in reader.text("#shaders")


def test_a_change_in_a_ray_tracing_pipeline(project, after_a_cook):
    need_plugin("dxc")
    project.settings |= {"compiler": "dxc", "vulkan": "1.2"}
    project.add(RAYS, **GROUPS)
    project.cook(out="old")
    project.edit("main.hlsl", "float dark;", "float dusk, dark;")
    reader = after_a_cook()
    assert "Night.dark: offset 0 → 4" in reader.texts(".lines li")
    assert reader.texts(".touched li") == ["main 1 permutation: all · miss:Shadow"]
    rows = reader.click("main", ".touched").rows("[data-stage='miss:Shadow'] .differences")
    assert ["changed", "Night.dark", "offset 0 → offset 4"] in rows
