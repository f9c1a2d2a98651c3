"""`--gpu` in `inspect` and `diff`, and a budget."""

import re

import pytest

import cooker
from cooker.cli import main
from cooker.gpu.cost import cost_of
from support.project import bundles_in, place
from support.radv import FAMILY, INDEXED, add_hungry

pytestmark = pytest.mark.usefixtures("radv")
GPU = ("--gpu", FAMILY)


@pytest.fixture
def hungry(project):
    add_hungry(project, "WIDE", "DEEP", "HUGE").cook()
    return project


def test_from_all_shaders_to_the_machine_code_of_the_costliest_permutation(hungry):
    hungry.write("cheap.hlsl", "float4 PS() : SV_Target { return 1; }")
    hungry.manifest("cheap.yaml", cheap={"source": "cheap.hlsl", "stages": {"pixel": "PS"}})
    hungry.cook()
    summary = hungry.cli("inspect", "out", *GPU).stdout
    assert "assumes 1 sample" in summary
    assert re.findall(r"(?m)^(\w+) +(compute|pixel) ", summary) == [("main", "compute"), ("cheap", "pixel")]
    ranking = hungry.cli("inspect", "out", "main", *GPU).stdout
    assert re.search(r"costliest first.*\nWIDE=1 DEEP=1 HUGE=1 +1 +compute +256 .*\nHUGE=1 +3 +compute ", ranking)
    one = hungry.cli("inspect", "out", "main", "-p", "HUGE=1", "--machine-code", *GPU).stdout
    assert re.search(
        r"256 VGPRs, \d+ waves a SIMD, [1-9][\d,]* spills, .* LDS, .* bytes of code", " ".join(one.split())
    )
    assert "s_endpgm" in one


def test_json_has_the_figures_of_the_api(hungry, radv):
    [row] = hungry.json("inspect", "out", "main", "-p", "WIDE=1", "--machine-code", *GPU)["permutations"]
    [costs] = radv.measure([cooker.Bundle(hungry.bundle, in_memory=True)["main"].permutation({"WIDE": 1})])
    stage = row["stages"]["compute"]
    assert (stage["gpu"]["vgprs"], stage["gpu"]["statistics"]) == (costs["compute"].vgprs, costs["compute"].statistics)
    assert "s_endpgm" in stage["machine_code"]


def test_costs_name_where_occupancy_drops_and_spills_begin(hungry):
    found = hungry.json("inspect", "out", "main", "--costs", *GPU)
    assert [(each["kind"], each["permutations"], each["combinations"]) for each in found["cliffs"]["main"]] == [
        ("occupancy", 1, [{"WIDE": "1", "DEEP": "1"}]),
        ("occupancy", 4, [{"HUGE": "1"}]),
        ("spills", 4, [{"HUGE": "1"}]),
    ]
    added = {each["axis"]: each["effects"][0]["gpu"] for each in found["costs"]["main"]}
    assert added["HUGE"]["vgprs"] > 200 > added["WIDE"]["vgprs"] > 20 and added["HUGE"]["waves"] < 0
    text = hungry.cli("inspect", "out", "main", "--costs", *GPU).stdout
    assert re.search(r"compute drops to \d+ waves .* in 1 permutation. It begins at:\n  WIDE=1 DEEP=1\n", text)


def test_a_diff_can_fail_on_what_got_worse(project):
    add_hungry(project, "WIDE", "DEEP").cook(out="old")
    project.edit("main.hlsl", "96 *", "200 *")
    project.cook()
    worse = project.cli("diff", "old", "out", *GPU, "--fail-on", "layout,occupancy", ok=1).stdout
    assert re.search(r"compute on the GPU: VGPRs 1\d\d -> 2\d\d, waves \d+ -> \d+", worse)
    assert "fewer waves in 1: WIDE=1" in worse
    [change] = project.json("diff", "old", "out", *GPU, "--fail-on", "gpu", ok=1)["changes"]
    assert change["gpu"][0]["setbacks"] == ["vgprs", "waves"]
    project.cli("diff", "old", "out", *GPU, "--fail-on", "occupancy", "--fail-on", "layout", ok=1)
    project.cli("diff", "old", "out", "--fail-on", "any", "--fail-on", "layout")
    project.cli("diff", "out", "old", *GPU, "--fail-on", "gpu")
    assert "--gpu navi21" in project.cli("diff", "old", "out", "--fail-on", "gpu", ok=2).stderr


def test_a_diff_names_the_permutations_that_each_figure_is_about(project):
    add_hungry(project, "WIDE", "DEEP").cook(out="old")
    project.edit("main.hlsl", "(4 + 96 * WIDE * DEEP", "(5 + 200 * WIDE * DEEP")
    project.cook()
    text = " ".join(project.cli("diff", "old", "out", *GPU, ok=1).stdout.split())
    assert "main: 4 permutations (all): code" in text
    assert re.search(r"compute on the GPU, in 1 with WIDE=1, DEEP=1: VGPRs 1\d\d -> 2\d\d, waves", text)
    assert re.search(r"compute on the GPU, in 3 with [^:]*: machine instructions", text)
    comment = project.cli("diff", "old", "out", *GPU, "--markdown", "--fail-on", "layout").stdout
    assert "**Worse on the GPU:** more VGPRs in 1 permutation, fewer waves in 1 permutation." in comment
    assert re.search(r"\| `main` \| 1 with `WIDE=1, DEEP=1` \| `compute` \| \*\*1\d\d → 2\d\d\*\* \|", comment)


def test_an_array_that_moves_to_scratch_is_no_gain(project):
    project.add(INDEXED, defines={"SHARED": 64, "LOCAL": 2})
    project.cook(out="old")
    project.edit("main.yaml", "LOCAL: 2", "LOCAL: 256")
    project.cook()
    assert "more scratch in 1" in project.cli("diff", "old", "out", *GPU, "--fail-on", "occupancy", ok=1).stdout
    assert "bytes of scratch memory, and the budget is 0" in project.error(budget={"gpu": FAMILY, "scratch": 0}).message
    project.add(INDEXED, defines={"SHARED": 64}, permutations={"LOCAL": [2, 256]})
    project.cook()
    assert re.search(r"costliest first.* scratch.*\nLOCAL=256 ", project.cli("inspect", "out", "main", *GPU).stdout)
    assert re.search(r"bytes of scratch .*\s+LOCAL=256\n", project.cli("inspect", "out", "--costs", *GPU).stdout)


def test_a_drop_names_lds_as_its_cause_and_a_permutation_even_if_the_default_is_worse(project):
    project.add(INDEXED, defines={"LOCAL": 2}, permutations={"SHARED": [8192, 4096, 64]})
    project.cook()
    cliffs = project.json("inspect", "out", "--costs", *GPU)["cliffs"]["main"]
    assert [(each["lds"], each["combinations"]) for each in cliffs] == [(16384, [{"SHARED": "4096"}]), (32768, [{}])]
    assert "and 16,384 bytes of LDS" in project.cli("inspect", "out", "--costs", *GPU).stdout


def test_no_gate_passes_a_change_that_cannot_be_measured(project):
    project.settings["limits"] = {"maxComputeSharedMemorySize": 1 << 20}
    project.add(INDEXED, defines={"SHARED": 32768, "LOCAL": 2})
    project.cook(out="old")
    project.edit("main.yaml", "LOCAL: 2", "LOCAL: 3")
    project.cook()
    assert "no figures in 1" in project.cli("diff", "old", "out", *GPU, "--fail-on", "occupancy", ok=1).stdout
    assert "1 permutation could not be measured" in project.cli("diff", "old", "out", *GPU, "--markdown", ok=1).stdout
    project.cli("diff", "old", "old", *GPU, "--fail-on", "occupancy")


@pytest.mark.parametrize(("held", "setbacks"), [(1, []), (24, ["vgprs", "waves"])])
def test_a_new_stage_is_held_against_the_worst_old_one(project, held, setbacks):
    vertex = "float4 VS(float4 p : POSITION) : SV_Position { return p; }"
    project.add(vertex)
    project.cook(out="old")
    project.add(f"""{vertex}
        StructuredBuffer<float4> Data;
        float4 PS(float4 p : SV_Position) : SV_Target
        {{
            float4 held[{held}], all = 0;
            [unroll] for (uint i = 0; i < {held}; i++) held[i] = Data[p.x + i];
            [loop] for (uint n = 0; n < p.y; n++) [unroll] for (uint j = 0; j < {held}; j++) all = all * held[j] + 1;
            return all;
        }}""")
    project.cook()
    [change] = project.json("diff", "old", "out", *GPU, "--fail-on", "gpu", ok=int(bool(setbacks)))["changes"]
    assert {each["stage"]: each["setbacks"] for each in change["gpu"]}["pixel"] == setbacks
    assert "pixel on the GPU, new and at its costliest: VGPRs" in project.cli("diff", "old", "out", *GPU, ok=1).stdout


@pytest.mark.parametrize(
    ("limit", "message", "where"),
    [
        ({"vgprs": 128}, "takes up to 256 VGPRs, and the budget is 128", "main in 4 of 8 permutations: HUGE=1"),
        ({"spills": 0}, "spills up to", "main in 4 of 8 permutations: HUGE=1"),
        ({"waves": 16}, "fits as few as", "main in 5 of 8 permutations"),
    ],
)
def test_past_the_budget_nothing_is_written(project, limit, message, where):
    error = add_hungry(project, "WIDE", "DEEP", "HUGE").error(budget={"gpu": FAMILY} | limit)
    assert message in error.message and error.conditions[0].startswith(where)
    assert place(error) == ("main.yaml", 2)
    assert bundles_in(project.out) == {}


def test_a_new_budget_holds_for_bundles_that_are_up_to_date(project):
    add_hungry(project, "WIDE", "DEEP").settings["budget"] = {"gpu": FAMILY, "vgprs": 128, "spills": 0}
    for _ in range(3):  # by now a receipt would answer
        project.cli("cook")
    assert "mesa-vulkan-drivers" in project.cli("cook", env={"VK_DRIVER_FILES": "absent.json"}, ok=2).stderr
    project.settings["budget"]["vgprs"] = 64
    assert "the budget is 64" in project.cli("cook", ok=1).stderr


@pytest.mark.parametrize("budget", [{"vgprs": 64}, {"gpu": FAMILY}])
def test_half_a_budget_is_an_error(project, budget):
    with pytest.raises(cooker.ProjectError, match="'gpu' goes with"):
        project.config(budget=budget)


def test_a_driver_without_occupancy_passes_no_gate_on_it(project, monkeypatch, capsys):
    add_hungry(project, "WIDE", "DEEP").cook(out="old")
    project.edit("main.hlsl", "96 *", "200 *")
    project.cook()

    def as_nvidia_reports(self, permutations):
        statistics = [{"Register Count": each.stage("compute").size // 100} for each in permutations]
        return [{"compute": cost_of(each, 32, ())} for each in statistics]

    monkeypatch.setattr(cooker.Gpu, "measure", as_nvidia_reports)
    monkeypatch.chdir(project.root)
    assert [main(["diff", "old", "out", *GPU, "--fail-on", what]) for what in ("gpu", "occupancy")] == [1, 2]
    assert "use --fail-on gpu, which compares registers" in capsys.readouterr().err
    main(["inspect", "out", "--costs", *GPU])
    assert "no occupancy was measured" in capsys.readouterr().out
