"""What `inspect` says that a pack requires, and what `diff` says that a change adds."""

import shutil

import pytest

import cooker

SOURCE = """
RWStructuredBuffer<float> Out;
[numthreads(THREADS, 1, 1)] void CS()
{
    Out[0] = TINT + LEVEL;
#if LEVEL > 1
    double wide = Out[1];
    Out[2] = wide * wide * wide;
#endif
}
"""
AXES = {"TINT": [0, 1], "LEVEL": [0, 1, 2], "THREADS": [64, 256]}
THREADS = ["maxComputeWorkGroupInvocations", "maxComputeWorkGroupSizeX"]


@pytest.fixture
def cooked(project):
    project.add(SOURCE, permutations=AXES)
    project.cook()
    shutil.copytree(project.out, project.root / "old")
    return project


@pytest.mark.parametrize("view", [[], ["main"], ["--requires"]], ids=str)
def test_inspect_shows_each_need_with_its_axes(cooked, view):
    needs = {each["name"]: each for each in cooked.json("inspect", "out", *view)["requires"]}
    assert list(needs) == ["1.1", "shaderFloat64", *THREADS]
    use = {"amount": None, "stages": ["compute"], "permutations": 4, "condition": "LEVEL=2", "axes": ["LEVEL"]}
    assert needs["shaderFloat64"] == {
        "kind": "feature",
        "name": "shaderFloat64",
        "amount": None,
        "shaders": {"main": use},
    }
    assert (needs[THREADS[0]]["amount"], needs[THREADS[0]]["shaders"]["main"]["axes"]) == (256, ["THREADS"])
    assert (
        "  shaderFloat64\n    main (compute): 4 permutations with LEVEL=2\n"
        in cooked.cli("inspect", "out", *view).stdout
    )


def test_inspect_narrows_the_needs(cooked):
    listed = cooked.json("inspect", "out", "main", "--requires", "-p", "LEVEL=1", "-p", "THREADS=64")["requires"]
    assert [each["name"] for each in listed] == ["1.1"]


def test_the_needs_of_the_samples(samples):
    with cooker.Bundle(samples) as pack:
        needs = {name: {each.name: each for each in cooker.requirements(shader)} for name, shader in pack.items()}
    assert list(needs["lit"]) == ["1.1"]
    assert needs["terrain"]["tessellationShader"].stages == ("hull", "domain")
    assert needs["terrain"]["maxBoundDescriptorSets"].amount == 5
    assert needs["bindless"]["mutableDescriptorType"].stages == ()
    assert needs["mobile"]["R16G16B16_SFLOAT as a vertex attribute"].kind == "format"


def added(project, **settings):
    project.cook(**settings)
    done = project.cli("diff", "old", "out", "--fail-on", "requires", ok=None)
    lines = [line for line in done.stdout.replace("\n    ", " ").splitlines() if "now requires" in line]
    assert done.returncode == bool(lines)
    assert len(project.json("diff", "old", "out", ok=1).get("requires", [])) == len(lines)
    return lines


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("TINT + LEVEL", "TINT - LEVEL", []),
        ("LEVEL > 1", "LEVEL > 2", []),
        ("THREADS, 1", "THREADS - 1, 1", []),
        ("LEVEL > 1", "LEVEL > 0", ["main: 4 permutations with LEVEL=1: now requires shaderFloat64 (compute)"]),
        (
            *("THREADS, 1", "THREADS, 2"),
            [f"main: 6 permutations with THREADS=256: now requires {THREADS[0]} of 512 (compute)"],
        ),
    ],
)
def test_diff_fails_only_on_a_need_that_an_edit_adds(cooked, old, new, expected):
    cooked.edit("main.hlsl", old, new)
    assert added(cooked) == expected


def test_a_later_version_is_a_need_and_an_earlier_one_is_none(cooked):
    assert added(cooked, vulkan="1.2") == ["main: 12 permutations (all): now requires Vulkan 1.2 (compute)"]
    assert added(cooked, vulkan="1.0") == []


def test_what_is_new_is_held_against_what_was_there(cooked):
    shader = {"source": "main.hlsl", "stages": {"compute": "CS"}, "permutations": AXES | {"LEVEL": [0, 1, 2, 3]}}
    cooked.manifest(main=shader, twin=shader)
    assert added(cooked) == []
    cooked.write("waves.hlsl", "float4 PS(float4 c : C) : SV_Target { return WaveActiveSum(c); }")
    cooked.manifest(main=shader, waves={"source": "waves.hlsl", "stages": {"pixel": "PS"}})
    assert any("now requires VK_SUBGROUP_FEATURE_ARITHMETIC_BIT (pixel)" in line for line in added(cooked))
    cooked.cli("diff", "old", "out", "main", "--fail-on", "requires")
