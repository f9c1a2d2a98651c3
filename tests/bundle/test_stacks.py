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
from support.modules import random_module
from support.readers import assert_readers_agree, dump
from support.stacks import contents, cook_pack, list_uses
from support.tools import run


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
        assert main.permutation().defines == {"MOVED": "0", "LEVEL": "0"}  # as before the DLC
        assert main.permutation({"LEVEL": 1}).defines == {"MOVED": "0", "LEVEL": "1"}
        assert "%float_2_25" in main.permutation({"SNOW": 1, "LEVEL": 7}).stage("pixel").disassemble()
        assert [(use.key, use.permutation.defines["LEVEL"]) for use in library.uses] == [
            (b"a", "1"),
            (b"", "0"),
            (b"b", "7"),
        ]
    assert dump(runtime, f"{base}+{dlc}", "main", "LEVEL=1")[0]["defines"] == ["MOVED", "0", "LEVEL", "1", "SNOW", None]
    assert_readers_agree(runtime, base, dlc)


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


@pytest.mark.parametrize("seed", range(12))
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
            stages, rows = model.get(table.name, ((), {}))
            own = {frozenset(defines_of(table.axes, row).items()): each for row, each in table.permutations.items()}
            model[table.name] = table.stages, (rows if stages == table.stages else {}) | own

        with cooker.Bundle(paths) as bundle:
            assert list(bundle) == sorted(model)
            for name, (stages, rows) in model.items():
                read = {frozenset(each.defines.items()): each.stage(stages[0]).spirv for each in bundle[name]}
                assert read == {defines: blobs[product.module] for defines, (product,) in rows.items()}
                for defines in rows:
                    assert bundle[name].permutation(dict(defines)).defines == dict(defines)
        assert_readers_agree(runtime, *paths)
