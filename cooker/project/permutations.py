"""A shader's `permutations`, `axes` and `exclude`, as a config narrows them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import product

from msgspec import Struct

from cooker.base.documents import Node
from cooker.base.errors import NotFoundError, suggest
from cooker.model.axes import Axis, Row, choose_row
from cooker.model.defines import read_axis, read_defines, read_value
from cooker.model.limits import MAX_PERMUTATIONS
from cooker.project.exclusions import Exclusion, Exclusions
from cooker.project.tier import Tier

MAX_KEY_BITS = 512  # a permutation's key in a bundle has at most this many bits

_Positions = dict[str | None, int]  # the position of each value of one axis


class Permutations(Struct, frozen=True, dict=True):
    axes: tuple[Axis, ...] = ()
    explicit: tuple[Row, ...] | None = None
    """The rows that the manifest lists, or None if the rows are the product of the axes."""
    exclusions: Exclusions = Exclusions()
    declared: tuple[Axis, ...] = ()
    """The axes before the config narrowed them."""
    depends_on_config: bool = False
    """Whether the config has dropped any rows. It may drop them all."""
    orders: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Each of the shader's own axes that is ordered, with its values from the least to the greatest."""

    def size_before_exclusions(self) -> int:
        return math.prod(len(axis.values) for axis in self.axes) if self.explicit is None else len(self.explicit)

    def __iter__(self) -> Iterator[Row]:
        rows = product(*(range(len(axis.values)) for axis in self.axes)) if self.explicit is None else self.explicit
        return (row for row in rows if not self.exclusions.drops(row))

    def among(self, allowed: Sequence[Sequence[int]]) -> Iterator[Row]:
        """Yields the rows that have one of the allowed values on each axis."""
        if self.explicit is None:
            return filter(self.__contains__, product(*allowed))
        return (row for row in self if all(value in each for value, each in zip(row, allowed, strict=True)))

    def __contains__(self, row: Row) -> bool:
        return (self.explicit is None or row in self._explicit_set) and not self.exclusions.drops(row)

    def default(self) -> Row | None:
        """Returns the row that a lookup without choices gets, or else the first that is not excluded."""
        with suppress(NotFoundError):
            return choose_row("", self.axes, {}, self.__contains__)
        if self.explicit is not None:
            return next(iter(self), None)
        return self.exclusions.first_kept([len(axis.values) for axis in self.axes])

    @cached_property
    def _explicit_set(self) -> frozenset[Row]:
        return frozenset(self.explicit or ())


def read_permutations(shader: Node, keys: Mapping[str, Node], tier: Tier) -> Permutations:
    own, rows = _read_own(keys.get("permutations"))
    declared, rows = _with_shared_axes(own, rows, keys.get("axes"), tier)
    if sum((len(axis.values) - 1).bit_length() for axis in declared) > MAX_KEY_BITS:
        message = f"the shader has too many axes: a permutation's key would need more than {MAX_KEY_BITS} bits"
        keys.get("permutations", shader).fail(message)
    axes = tuple(_narrowed(axis, dict(tier.narrow).get(axis.name), shader) for axis in declared)
    if rows and axes != declared:
        places = [{value: at for at, value in enumerate(axis.values)} for axis in axes]
        moved = ([places[at].get(declared[at].values[value], -1) for at, value in enumerate(row)] for row in rows)
        rows = tuple(tuple(row) for row in moved if -1 not in row)

    defines = dict(tier.defines) | read_defines(keys.get("defines"), "defines")
    exclusions, depends_on_config = list[Exclusion](), axes != declared
    known, kept = _positions(declared), _positions(axes)
    excluded_rows = keys["exclude"].items("exclude") if "exclude" in keys else []
    for row in excluded_rows:
        tests = _read_exclusion(row, known, defines)
        on_axes = {at: _indices(kept[name], tests.pop(name)) for at, name in enumerate(kept) if name in tests}
        if all(defines[name] in values for name, values in tests.items()):
            exclusions.append(on_axes)
            depends_on_config |= bool(tests)
    orders = _orders(keys.get("permutations"))
    shared = {axis.name for axis in declared[len(own) :]}
    order_of = {name: order for name, order in tier.orders if name in shared} | dict(orders)
    axes = tuple(_ranked(axis, order_of.get(axis.name, ())) for axis in axes)
    return Permutations(axes, rows, Exclusions(exclusions), declared, depends_on_config, orders)


def _read_own(node: Node | None) -> tuple[tuple[Axis, ...], tuple[Row, ...] | None]:
    if node and isinstance(node.value, list):
        return _read_rows(node)
    axis_nodes = node.mapping("permutations") if node else {}
    return tuple(Axis(name, read_axis(name, values)[0]) for name, values in axis_nodes.items()), None


def _orders(node: Node | None) -> tuple[tuple[str, tuple[str, ...]], ...]:
    axis_nodes = node.mapping("permutations") if node and isinstance(node.value, dict) else {}
    return tuple((name, order) for name, values in axis_nodes.items() if (order := read_axis(name, values)[1]))


def _with_shared_axes(
    axes: tuple[Axis, ...], rows: tuple[Row, ...] | None, node: Node | None, tier: Tier
) -> tuple[tuple[Axis, ...], tuple[Row, ...] | None]:
    """Returns the axes and rows with the config's axes that the shader names.

    Those come last, and multiply explicit rows too.
    """
    if not node:
        return axes, rows
    shared = dict(tier.axes)
    if isinstance(node.value, dict):
        node.fail("'axes' lists names from the config's 'axes': a shader's own go in 'permutations'")
    for item in node.items("axes"):
        if (name := item.name("an axis")) not in shared:
            item.fail(f"the config's 'axes' has no {name}; {suggest(name, shared)}")
        if any(axis.name == name for axis in axes):
            item.fail(f"the shader has the axis {name} twice")
        if rows and len(rows) * len(shared[name]) > MAX_PERMUTATIONS:
            item.fail(f"with this axis, the shader has more than {MAX_PERMUTATIONS:,} explicit rows")
        axes += (Axis(name, shared[name]),)
        rows = rows and tuple((*row, value) for row in rows for value in range(len(shared[name])))
    return axes, rows


def _narrowed(axis: Axis, kept: Sequence[str] | None, shader: Node) -> Axis:
    """Returns the axis with only the values that the config keeps. A row that leaves the name undefined stays too."""
    if not kept:
        return axis
    if not (values := tuple(value for value in axis.values if value is None or value in kept)):
        has = ", ".join(filter(None, axis.values))
        shader.fail(f"the config narrows {axis.name} to {', '.join(kept)}, and this shader has only {has}")
    return Axis(axis.name, values)


def _ranked(axis: Axis, order: Sequence[str]) -> Axis:
    if not order or {*axis.values} - {*order}:
        return axis
    kept = {*axis.values}
    ranks: _Positions = {value: rank for rank, value in enumerate(each for each in order if each in kept)}
    return Axis(axis.name, axis.values, tuple(ranks[value] for value in axis.values))


def _positions(axes: Sequence[Axis]) -> dict[str, _Positions]:
    return {axis.name: {value: at for at, value in enumerate(axis.values)} for axis in axes}


def _indices(positions: _Positions, values: Sequence[str]) -> list[int]:
    return [positions[value] for value in values if value in positions]


def _read_rows(node: Node) -> tuple[tuple[Axis, ...], tuple[Row, ...]]:
    items = node.items("permutations") or node.fail("the list of permutations is empty")
    row_defines = [read_defines(item, "a row of permutations") for item in items]
    indices: dict[str, dict[str | None, int]] = {name: {} for defines in row_defines for name in defines}
    if len(indices) > MAX_KEY_BITS:
        node.fail(f"the rows name more than {MAX_KEY_BITS} defines")
    lines: dict[Row, int] = {}
    for item, defines in zip(items, row_defines, strict=True):
        row = tuple(known.setdefault(defines.get(name), len(known)) for name, known in indices.items())
        if row in lines:
            item.fail(f"this row repeats the one on line {lines[row]}")
        lines[row] = item.line
    return tuple(Axis(name, tuple(known)) for name, known in indices.items()), tuple(lines)


def _read_exclusion(node: Node, known: Mapping[str, _Positions], defines: Mapping[str, str]) -> dict[str, list[str]]:
    """Returns the values that a row of `exclude` tests each axis or define for."""
    tests = {}
    for name, values in node.mapping("a row of exclude").items():
        if name not in known and name not in defines:
            unknown = f"unknown key '{name}' in a row of exclude (a define that it tests needs a value in every config)"
            node.fail(f"{unknown}; {suggest(name, [*known, *defines])}", name)
        tests[name] = [read_value(name, item) for item in values.items(name)] or values.fail(f"{name} needs a value")
        for value in tests[name]:
            if name in known and value not in known[name]:
                values.fail(f"axis {name} has no value '{value}'; {suggest(value, filter(None, known[name]))}")
    return tests or node.fail("an empty row would exclude every permutation")
