"""A base with its patches reads as a full cook does, and a patch lies on nothing else."""

import random
import shutil

import pytest

import cooker
from support.builds import on_every_cpu
from support.pipelines import add_whole_pipelines
from support.project import SMALL, bundles_in
from support.readers import assert_readers_agree
from support.stacks import contents, cook_pack, list_uses, stored_digests
from support.tools import run

SOURCE = """
cbuffer Look : register(b0) { float4 Color; PADDING };
#ifndef C
#define C 0
#endif
float4 VS(float4 p : POSITION) : SV_Position { return p * (A + 1); }
float4 PS() : SV_Target
{
#if A == EDITED
    return Color * (B + FACTOR);
#else
    return Color * (B + 1) + C;
#endif
}
"""


class Game:
    """A project that changes at random, in each way that a patch has to express."""

    def __init__(self, project, chance):
        self.project, self.chance = project, chance
        self.words = {"PADDING": "", "EDITED": "0", "FACTOR": "2"}
        self.shaders = {name: self._shader() for name in ("b", "d")}
        self._save()

    def edit(self):
        chance = self.chance
        for _ in range(chance.randint(1, 2)):
            name, kind = chance.choice("abcde"), chance.randrange(6)
            if kind == 0:
                self.words |= {"EDITED": chance.choice("012"), "FACTOR": chance.choice("2345")}
            elif kind == 1:
                self.words["PADDING"] = chance.choice(["", "float More;"])
            elif kind == 2 and len(self.shaders) > 1:
                del self.shaders[chance.choice(sorted(self.shaders))]
            elif kind == 3:
                self.shaders[name] = self._shader()
            else:
                key = chance.choice(["permutations", "stages", "specialize", "exclude", "bindless", "layout"])
                self.shaders[chance.choice(sorted(self.shaders))][key] = self._shader()[key]
        self._save()

    def _shader(self):
        chance = self.chance
        axes = {
            axis: [1, *chance.sample([0, 2, 3], chance.randint(1, 2))] for axis in chance.choice(["AB", "BA", "ABC"])
        }
        for values in axes.values():
            chance.shuffle(values)
        return {
            "source": "main.hlsl",
            "stages": chance.choice([{"vertex": "VS", "pixel": "PS"}] * 3 + [{"pixel": "PS"}]),
            "permutations": axes,
            "specialize": chance.choice([[], ["B"]]),
            "exclude": chance.choice([[], [{"A": 1, "B": 1}]]),
            "bindless": chance.choice([[], ["partially_bound"]]),
            "layout": chance.choice(["per_stage", "per_space"]),
        }

    def _save(self):
        source = SOURCE
        for word, text in self.words.items():
            source = source.replace(word, text)
        self.project.write("main.hlsl", source)
        self.project.manifest(**self.shaders)
        uses = [
            (name, {axis: self.chance.choice(values) for axis, values in shader["permutations"].items()}, bytes([key]))
            for name, shader in self.shaders.items()
            for key in range(self.chance.randint(5, 12))
        ]
        self.project.settings.pop("used", None)
        if self.chance.random() < 0.4:
            list_uses(self.project, *uses)


@pytest.mark.parametrize("seed", range(4))
def test_a_base_with_its_patches_equals_a_full_cook(project, runtime, seed):
    game = Game(project, chance := random.Random(seed))
    stack = [cook_pack(project, "base", compression="max")]
    for number in range(8):
        game.edit()
        patch = cook_pack(project, f"patch{number}", *stack, compression=chance.choice(["none", "fast", "max"]))
        assert not any(stored_digests(patch) & stored_digests(each) for each in stack)
        stack.append(patch)
        assert contents(*stack) == contents(cook_pack(project, "full"))
        assert_readers_agree(runtime, *stack)
    with cooker.Bundle(stack) as bundle, cooker.Bundle(project.root / "full/full.bundle") as full:
        assert cooker.verify(bundle) == cooker.verify(full)


@on_every_cpu
def test_a_patch_keeps_and_changes_stored_pipelines(project, runtime):
    base = cook_pack(add_whole_pipelines(project.add_small()), "base")
    project.edit("tint.hlsli", "0.25", "0.125")
    patch = cook_pack(project, "patch", base, bindless=["update_after_bind"])
    assert contents(base, patch) == contents(cook_pack(project, "full", bindless=["update_after_bind"]))
    assert_readers_agree(runtime, base, patch)


@pytest.fixture
def shipped(project):
    """A base, and a patch that changes one of its three pixel modules."""
    base = cook_pack(project.add_small(), "base")
    project.write("main.hlsl", SMALL.replace("(LEVEL + 1)", "(LEVEL == 2 ? 9 : LEVEL + 1)"))
    return base, cook_pack(project, "patch", base)


def test_a_patch_holds_only_what_differs(project, shipped):
    base, patch = shipped
    assert len(stored_digests(patch)) == 1
    assert not stored_digests(cook_pack(project, "again", base, patch))
    with cooker.Library([base, patch]) as new, cooker.Library(base) as old:
        assert [each.defines["LEVEL"] for each in cooker.diff(old, new)] == ["2", "2"]


def test_the_commands_take_a_stack(project, shipped):
    stack = "base/base.bundle+patch/patch.bundle"
    cook_pack(project, "full")
    assert project.cli("verify", stack).stdout == f"{stack}: ok, 5 modules\n"
    assert project.cli("diff", stack, "full").stdout == "no changes\n"
    assert "LEVEL=2" in project.cli("diff", "base", "base+patch", ok=1).stdout
    assert project.cli("inspect", stack).stdout.startswith(f"{stack}: ")
    assert project.json("inspect", stack)["bundles"][0]["beneath"] == ["base/base.bundle"]
    one = ("main", "-p", "LEVEL=2", "-p", "MOVED=1")
    assert project.json("inspect", stack, *one) == project.json("inspect", "full", *one)
    for source, header in ((stack, "stack.h"), ("full", "full.h")):
        project.cli("codegen", source, "-o", header)
    assert (project.root / "stack.h").read_text() == (project.root / "full.h").read_text()
    project.cli("embed", stack, "-o", "patch.c")
    assert f"patch_bundle_size = {shipped[1].stat().st_size}" in (project.root / "patch.c").read_text()
    project.cli("report", "base", stack, "-o", "report.html")


def test_in_a_folder_a_patch_finds_its_base(project, shipped):
    (folder := project.root / "c++").mkdir()
    later = cook_pack(project, "later", *shipped, defines={"Offset": "Shift"})
    for name, path in zip("zma", (*shipped, later), strict=True):
        shutil.copy(path, folder / f"{name}.bundle")
    assert [[path.stem for path in stack] for stack in cooker.find_stacks(folder)] == [["z", "m", "a"]]
    assert "ok, 5 modules" in project.cli("verify", "c++/z.bundle+c++/m.bundle").stdout
    with cooker.Library(folder) as library:
        assert library["main"].permutation().stage("vertex").header.descriptors[0].members[0].name == "Shift"


@on_every_cpu
def test_a_patch_is_refused_over_anything_but_its_base(project, runtime, shipped):
    base, patch = shipped
    other, later = cook_pack(project, "other"), cook_pack(project, "later", base, patch)
    wrong = {
        (patch,): "its base must come before it",
        (other, patch): "not made for .*other.bundle",
        (base, other, patch): "not made for .*other.bundle",
        (other, base, patch): "not made for .*other.bundle",
        (base, patch, patch): "not made for .*patch.bundle",
        (base, later): "2 packs, not 1",
    }
    for paths, message in wrong.items():
        with pytest.raises(cooker.BundleError, match=message):
            cooker.Library(paths)
        assert "does not lie on the packs" in run(runtime / "cooker-dump", "+".join(map(str, paths)), ok=1).stderr
    assert "as in BASE.bundle+patch.bundle" in project.cli("verify", "patch", ok=1).stderr


def test_no_damaged_byte_of_a_patch_goes_unnoticed(shipped):
    base, patch = shipped
    good, expected = patch.read_bytes(), contents(base, patch)
    for at in range(len(good)):
        patch.write_bytes(good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :])
        with pytest.raises(cooker.BundleError, match=r"damaged|newer"), cooker.Bundle([base, patch]) as bundle:
            assert contents(base, patch) == expected  # if it reads at all, the damage is where no lookup goes
            cooker.verify(bundle)


def test_the_flag_cooks_a_patch_that_follows_its_base(project):
    base = cook_pack(project.add_small(), "shipped")
    command = ("cook", "--base", "shipped/shipped.bundle", "-o", "patch", "--depfile", "patch.d")
    assert "wrote the patch patch/" in project.cli(*command).stderr
    patch = project.root / "patch/shipped-patch1.bundle"  # without `pack`, it is named after its base
    assert "shipped/shipped.bundle" in (project.root / "patch.d").read_text()
    for name in ("Shift", "Move"):
        project.cli(*command)  # this one leaves a receipt
        cook_pack(project, "shipped", defines={"Offset": name})
        project.cli(*command)
        assert contents(base, patch) == contents(cook_pack(project, "full"))


def test_a_cook_never_replaces_or_removes_its_base(project):
    project.settings["pack"] = "v1"
    base = project.add_small().cook().bundles[0]
    shipped = base.read_bytes()
    project.edit("tint.hlsli", "0.25", "0.125")
    assert "would overwrite its own base" in project.cli("cook", "--base", base, ok=2).stderr
    result = project.cook(pack="v2", base=str(base))
    assert not result.removed
    assert project.cook(pack="v3").removed == result.bundles
    assert base.read_bytes() == shipped


def test_a_patch_never_replaces_or_removes_a_whole_pack(project, shipped):
    project.cook()
    whole = bundles_in(project.out)
    project.cli("cook", "--base", shipped[0])
    project.settings["pack"] = "main"
    assert "would replace this whole pack" in project.cli("cook", "--base", shipped[0], ok=2).stderr
    assert bundles_in(project.out).items() > whole.items()


def test_one_config_cannot_cook_over_the_base_of_another(project, shipped):
    before = shipped[0].read_bytes()
    (project.root / "a.yaml").write_text("{extends: cooker.yaml, out: base, pack: base}")
    (project.root / "b.yaml").write_text("{extends: a.yaml, out: new, base: base/base.bundle}")
    assert "another config has as its base" in project.cli("cook", "-c", "a.yaml", "-c", "b.yaml", ok=2).stderr
    assert shipped[0].read_bytes() == before


def test_a_patch_says_what_it_removes(project, shipped):
    project.manifest("more.yaml", more={"source": "main.hlsl", "stages": {"pixel": "PS"}, "defines": {"LEVEL": 0}})
    base = cook_pack(project, "both")
    (project.src / "more.yaml").unlink()
    [warning] = project.cook(base=str(base), out="new", narrow={"MOVED": 0}, warnings_as_errors=True).diagnostics
    assert "removes 3 of the 6 permutations of 'main', the shader 'more'." in warning.message


def test_a_patch_from_other_manifests_than_the_projects_is_refused(project, shipped):
    project.manifest("../other.yaml", other={"source": "src/main.hlsl", "stages": {"pixel": "PS"}})
    assert "cook the whole project" in project.cli("cook", "other.yaml", "--base", shipped[0], ok=2).stderr


def test_the_budget_counts_the_base_too(project, shipped):
    size = shipped[0].stat().st_size
    assert "over its budget" in project.error(base=str(shipped[0]), out="new", budget={"bytes": size}).message


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (("--base", "absent.bundle"), 2, "cannot read the base"),
        (("--base", "base"), 2, "not a folder"),
        (("--base", "cooker.yaml"), 1, "not a bundle"),
        (("--base", "patch/patch.bundle"), 1, "its base must come before it"),
        (("--base", "base/base.bundle", "-k"), 2, "keep_going"),
        (("--base", "damaged.bundle"), 1, "damaged"),
    ],
)
def test_a_wrong_base_is_named(project, shipped, arguments, status, message):
    good = shipped[0].read_bytes()
    (project.root / "damaged.bundle").write_bytes(good[:99] + b"??" + good[101:])
    assert message in project.cli("cook", *arguments, "-o", "new", ok=status).stderr
    assert not list(project.root.glob("new/*.bundle"))


def test_a_failed_cook_writes_no_patch(project, shipped):
    project.edit("main.hlsl", "LEVEL == 2", "nothing")
    assert not project.attempt(base=str(shipped[0]), out="new").ok
    assert not list(project.root.glob("new/*.bundle"))
