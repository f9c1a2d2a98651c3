"""The questions that people ask of a bundle. The answers are worked out from shaders/lit.hlsl."""

import json

import pytest

import cooker
from support.tools import COOKER, run


def inspect(samples, *arguments, ok=0):
    return run(*COOKER, "inspect", samples, *arguments, ok=ok)


def ask(samples, *arguments):
    return json.loads(inspect(samples, *arguments, "--json").stdout)


def test_which_permutations_exist(samples):
    assert len(ask(samples, "lit")["permutations"]) == 2**5 * 3 * 5 // 2  # 3 of 4 and 5 of 6 pairs are not excluded
    soft = ask(samples, "lit", "-p", "SHADOWS=SOFT")["permutations"]
    assert (len(soft), {each["defines"]["QUALITY"] for each in soft}) == (48, {"HIGH"})
    assert len(ask(samples, "lit", "--resource", "Bones")["permutations"]) == 120
    assert "and 208 more: --all lists them" in inspect(samples, "lit").stdout


def test_what_this_one_binds(samples):
    [row] = ask(samples, "lit", "--one", "-p", "SHADOWS=HARD", "--stage", "pixel")["permutations"]
    descriptors = row["stages"]["pixel"]["descriptors"]
    assert [(each["name"], each["register"], each["binding"]) for each in descriptors] == [
        *[("Frame", "b0", 0), ("Material", "b2", 1), ("AlbedoMap", "t0", 2), ("ShadowMap", "t2", 3)],
        *[("MaterialSampler", "s0", 4), ("ShadowSampler", "s1", 5)],
    ]
    assert [each["offset"] for each in descriptors[1]["members"]] == [0, 16, 28, 32, 36]
    assert "OpImageSampleDrefExplicitLod" in inspect(samples, "lit", "--disassemble", "-p", "SHADOWS=HARD").stdout


def test_why_the_pack_is_so_big(samples):
    [bundle] = ask(samples)["bundles"]
    assert (bundle["shaders"][0]["name"], bundle["shaders"][0]["modules"]) == ("lit", 36 + 4)
    assert bundle["size"] / 3 < sum(each["stored_bytes"] for each in bundle["shaders"]) < bundle["size"]


def test_what_each_axis_costs(samples):
    costs = {each["axis"]: each for each in ask(samples, "lit", "--costs")["costs"]["lit"]}
    assert (costs["SKINNED"]["stages"], costs["SKINNED"]["modules"]) == (["vertex"], 2)
    assert (costs["NORMAL_MAP"]["stages"], costs["FOG"]["stages"], costs["FOG"]["modules"]) == (
        ["vertex", "pixel"],
        ["pixel"],
        18,
    )
    assert [(each["value"], each["samples"]) for each in costs["SHADOWS"]["effects"]] == [("HARD", 1), ("SOFT", 9)]
    assert not any(each["idle"] for each in costs.values())


def test_which_define_can_go(project):
    project.add("float4 PS() : SV_Target { return USED; }", permutations={"USED": [0, 1], "UNUSED": [0, 1]})
    project.cook()
    assert [each.axis for each in cooker.axis_costs(cooker.Bundle(project.bundle)["main"]) if each.idle] == ["UNUSED"]
    assert "UNUSED" in project.cli("inspect", "out", "--costs").stdout.splitlines()[-1]


@pytest.mark.parametrize("view", ["", "lit", "--costs", "lit --one", "terrain --one", "blur"])
def test_tables_fit_80_columns(samples, view):
    assert max(map(len, inspect(samples, *view.split()).stdout.splitlines())) <= 80


@pytest.mark.parametrize(
    ("wrong", "right"),
    [("lt", "lit"), ("lit -p FOGG=1", "FOG"), ("lit -p FOG=2", "0, 1"), ("lit --stage hull", "vertex, pixel")],
)
def test_a_wrong_name_lists_the_right_ones(samples, wrong, right):
    assert right in inspect(samples, *wrong.split(), ok=2).stderr


def test_extract_takes_defaults(samples, tmp_path):
    run(*COOKER, "extract", samples, "lit", "-p", "FOG=1", "--stage", "pixel", "-o", tmp_path / "lit.spv")
    row = cooker.Bundle(samples)["lit"].permutation({"FOG": 1, "QUALITY": "HIGH", "ALBEDO_MAP": 1})
    assert (tmp_path / "lit.spv").read_bytes() == row.stages["pixel"].spirv
