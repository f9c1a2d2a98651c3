"""Whole packs over each other, as DLC and mods are."""

import random

import pytest
from msgspec import msgpack
from msgspec.structs import replace

import cooker
from cooker.base.digests import digest
from cooker.bundle.contents import Product, RowUse, ShaderTable
from cooker.bundle.writer import write_bundle
from cooker.model.axes import Axis, defines_of
from support.builds import on_every_cpu
from support.modules import random_module
from support.readers import assert_readers_agree, dump
from support.stacks import contents, cook_pack, list_uses
from support.tools import run


@on_every_cpu
def test_a_later_pack_adds_permutations_to_an_earlier_shader(project, runtime):
    list_uses(project.add_small(), ("main", {"LEVEL": 1}, b"a"), ("main", {}, b""))
    base = cook_pack(project, "base")
    project.add(
        (project.src / "main.hlsl").read_text().replace("(LEVEL + 1)", "(LEVEL + 1 + SNOW)"),
        permutations={"SNOW": [1, 0], "LEVEL": [7, 1], "MOVED": [0]},
    )
    list_uses(project, ("main", {"LEVEL": 7}, b"b"))
    dlc = cook_pack(project, "dlc")

    with cooker.Library([base, dlc]) as library:
        main = library["main"]
        assert main.permutation().defines == {"MOVED": "0", "LEVEL": "0", "SNOW": "0"}  # as before the DLC
        assert "%float_1_5" in main.permutation({"LEVEL": 1, "SNOW": 0}).stage("pixel").disassemble()
        assert "%float_2_25" in main.permutation({"SNOW": 1, "LEVEL": 7}).stage("pixel").disassemble()
        assert [(use.key, use.permutation.defines["LEVEL"]) for use in library.uses] == [
            (b"a", "1"),
            (b"", "0"),
            (b"b", "7"),
        ]
    assert dump(runtime, f"{base}+{dlc}", "main", "LEVEL=1")[0]["defines"] == ["MOVED", "0", "LEVEL", "1", "SNOW", "0"]
    assert_readers_agree(runtime, base, dlc)


@pytest.mark.parametrize(
    ("lower", "upper", "lookups"),
    [
        ({"A": [0, 1], "B": ["X", "Y"]}, {"A": [1]}, {"A=1": "upper", "A=1 B=X": "upper", "A=1 B=Y": "lower"}),
        ({"A": [0, 1]}, {"A": [1, 2], "B": [1, 0]}, {"": "lower", "B=0": "lower", "A=2": "upper", "B=1": None}),
        ({"A": [0]}, {"A": [0], "B": ["SNOW", "RAIN"]}, {"": "lower", "B=SNOW": "upper"}),
        ({"A": [0]}, {"A": [0], "B": [1]}, {"": "lower", "B=1": "upper", "B=0": None}),
    ],
)
def test_an_axis_that_one_pack_lacks(project, runtime, lower, upper, lookups):
    packs = {}
    for size, (name, axes) in enumerate({"lower": lower, "upper": upper}.items(), 1):
        project.add(f"[numthreads({size}, 1, 1)] void CS() {{}}", permutations=axes)
        packs[name] = cook_pack(project, name)
    with cooker.Library(list(packs.values())) as library:
        for lookup, pack in lookups.items():
            in_c = run(
                runtime / "cooker-dump", "+".join(map(str, packs.values())), "main", *lookup.split(), ok=not pack
            )
            choices = dict(each.split("=") for each in lookup.split())
            if pack:
                size = list(packs).index(pack) + 1
                assert library["main"].permutation(choices).stage("compute").header.workgroup_size[0] == size
                assert f'"workgroup_size":[{size},' in in_c.stdout
            else:
                with pytest.raises(cooker.NotFoundError):
                    library["main"].permutation(choices)


def test_the_last_pack_wins(project):
    first = cook_pack(project.add_small(), "first")
    project.edit("tint.hlsli", "0.25", "0.125")
    second = cook_pack(project, "second")
    assert contents(first, second) == contents(second) != contents(first) == contents(second, first)


def test_a_stack_is_incomplete_until_a_patch_completes_it(project, runtime):
    good = cook_pack(project.add_small(), "good")
    project.edit("main.hlsl", "(LEVEL + 1)", "(LEVEL + 1)\n#if LEVEL == 2\nnothing\n#endif\n")
    broken = project.attempt(out="broken", keep_going=True).bundles[0]
    project.add_small()
    for paths, incomplete in {(broken, good): True, (broken, cook_pack(project, "patch", broken)): False}.items():
        with cooker.Bundle(paths) as bundle:
            assert bundle.incomplete == incomplete
        assert ("incomplete" in run(runtime / "cooker-dump", "+".join(map(str, paths))).stderr) == incomplete


def joined(lower, table):
    """A shader is its stages, the values of its axes, and its products by their defines."""
    axes = {axis.name: list(axis.values) for axis in table.axes}
    rows = {frozenset(defines_of(table.axes, row).items()): each for row, each in table.permutations.items()}
    if not lower or lower[0] != table.stages:
        return table.stages, axes, rows
    _, old_axes, old_rows = lower
    zeros = {(name, "0") for name in axes.keys() - old_axes.keys() if "0" in axes[name] and None not in axes[name]}
    defaults = {(name, old_axes[name][0]) for name in old_axes.keys() - axes.keys() if None not in old_axes[name]}
    firsts = {name: old_axes.get(name, ["0" if (name, "0") in zeros else None]) for name in old_axes | axes}
    all_rows = {key | zeros: each for key, each in old_rows.items()} | {
        key | defaults: each for key, each in rows.items()
    }
    return table.stages, {name: values + axes.get(name, []) for name, values in firsts.items()}, all_rows


@pytest.mark.parametrize("seed", range(8))
@on_every_cpu
def test_random_stacks_hold_what_a_plain_model_says(runtime, samples, tmp_path, seed):
    chance = random.Random(seed)
    with cooker.Bundle(samples) as bundle:
        header = msgpack.encode(replace(bundle["blur"].permutation().stages["compute"].header, descriptors=()))
    modules = [random_module(chance) for _ in range(9)]
    blobs = {digest(each): each for each in (*modules, header)}

    def random_table(name):
        values = ["0", "1", "X", "true", "false", None]
        axes = tuple(Axis(axis, tuple(chance.sample(values, chance.randint(1, 4)))) for axis in chance.sample("ABC", 2))
        stages = chance.choice([("compute",)] * 5 + [("miss:Sky",), ("miss:Fog",)])
        rows = {tuple(chance.randrange(len(axis.values)) for axis in axes) for _ in range(8)}
        products = {row: (Product(digest(chance.choice(modules)), digest(header)),) for row in sorted(rows)}
        return ShaderTable(name, stages, axes, products)

    paths, model = [], {}
    for number in range(5):
        tables = [random_table(name) for name in chance.sample(["a", "b", "c", "é"], chance.randint(1, 3))]
        uses = [RowUse(table.name, row, b"k" * number) for table in tables for row in list(table.permutations)[:2]]
        base = cooker.Bundle(paths, in_memory=True)._stack if paths and chance.random() < 0.4 else None
        paths.append(tmp_path / f"{number}.bundle")
        paths[-1].write_bytes(write_bundle(tables, blobs.get, chance.choice(["fast", "max"]), uses=uses, base=base))

        model = {} if base else model
        for table in tables:
            model[table.name] = joined(model.get(table.name), table)

        with cooker.Bundle(paths) as bundle:
            assert list(bundle) == sorted(model)
            for name, (stages, _, rows) in model.items():
                read = {frozenset(each.defines.items()): each.stage(stages[0]).spirv for each in bundle[name]}
                assert read == {defines: blobs[product.module] for defines, (product,) in rows.items()}
                for defines in rows:
                    assert bundle[name].permutation(dict(defines)).defines == dict(defines)
        assert_readers_agree(runtime, *paths)
