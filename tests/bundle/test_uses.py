"""A pack gives back the uses of its list, in their order."""

import pytest

import cooker
from support.builds import on_every_cpu
from support.readers import assert_readers_agree
from support.stacks import contents, cook_pack, list_uses, stored_digests

USES = [
    ("main", {"MOVED": "1", "LEVEL": "2"}, b""),
    ("main", {"MOVED": "0", "LEVEL": "0"}, b"\0\xff"),
    ("main", {"MOVED": "1", "LEVEL": "2"}, bytes(range(64))),
]


@pytest.mark.parametrize("compression", ["none", "fast", "max"])
@on_every_cpu
def test_uses_come_back_in_order_with_their_keys(project, runtime, compression):
    list_uses(project.add_small(), *USES)
    pack = cook_pack(project, "all", compression=compression)
    assert contents(pack)[1] == USES
    assert_readers_agree(runtime, pack)


def test_inspect_counts_the_uses(project):
    list_uses(project.add_small(), *USES)
    cook_pack(project, "all")
    assert "1 shader, 3 uses to warm up" in project.cli("inspect", "all").stdout
    assert project.json("inspect", "all")["bundles"][0]["uses"] == 3


def test_modules_are_stored_in_the_order_of_first_use(project):
    list_uses(project.add_small(), *USES)
    data = (pack := cook_pack(project, "all", compression="none")).read_bytes()
    with cooker.Library(pack) as library:
        places = [data.index(stage.spirv) for use in library.uses[:2] for stage in use.permutation.stages.values()]
    assert places == sorted(places)


def test_a_use_that_is_not_cooked_is_left_out_and_none_stands_twice(project):
    list_uses(project.add_small(), *USES, ("main", {}, b"\0\xff"), ("gone", {}, b""), ("main", {"LEVEL": 9}, b""))
    assert contents(cook_pack(project, "all"))[1] == USES
    assert contents(cook_pack(project, "low", narrow={"LEVEL": [0]}))[1] == USES[1:2]


def test_a_change_of_the_order_alone_writes_the_pack_again(project):
    list_uses(project.add_small(), *USES)
    cook_pack(project, "all")
    list_uses(project, *reversed(USES))
    assert contents(cook_pack(project, "all"))[1] == USES[::-1]


def test_keep_going_leaves_out_the_uses_of_what_failed(project):
    list_uses(project.add_small(), *USES)
    project.edit("main.hlsl", "(LEVEL + 1)", "(LEVEL + 1)\n#if LEVEL == 2\nnothing\n#endif\n")
    assert contents(project.attempt(keep_going=True).bundles[0])[1] == USES[1:2]


def test_a_patch_stores_only_the_pages_of_uses_that_changed(project, runtime):
    uses = [("main", {"MOVED": "0", "LEVEL": str(number % 3)}, number.to_bytes(32)) for number in range(1000)]
    list_uses(project.add_small(), *uses[:3], *uses[4:])
    base = cook_pack(project, "base", compression="max")
    list_uses(project, *uses)
    patch = cook_pack(project, "patch", base)
    assert len(stored_digests(patch)) == 1 < len(stored_digests(base)) - 12
    assert contents(base, patch)[1] == uses
    assert_readers_agree(runtime, base, patch)
