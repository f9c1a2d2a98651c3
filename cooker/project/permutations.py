"""A shader's `permutations` and `exclude`."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import product

from msgspec import Struct

from cooker.base.documents import Node
from cooker.base.errors import suggest
from cooker.model.axes import Axis, Row
from cooker.model.defines import read_defines, read_value

MAX_KEY_BITS = 512  # of a permutation's key in a bundle


class Exclusion(Struct, frozen=True):
    """Drops the rows that have, on each of these axes, one of these values."""

    values: dict[int, tuple[int, ...]]

    def matches(self, row: Row) -> bool:
        return all(row[axis] in values for axis, values in self.values.items())


class Permutations(Struct, frozen=True, dict=True):
    axes: tuple[Axis, ...] = ()
    explicit: tuple[Row, ...] | None = None
    """The rows, unless they are the product of the axes."""
    exclusions: tuple[Exclusion, ...] = ()

    def size_before_exclusions(self) -> int:
        return math.prod(len(axis.values) for axis in self.axes) if self.explicit is None else len(self.explicit)

    def __iter__(self) -> Iterator[Row]:
        rows = product(*(range(len(axis.values)) for axis in self.axes)) if self.explicit is None else self.explicit
        return (row for row in rows if not self._excluded(row))

    def __contains__(self, row: Row) -> bool:
        return (self.explicit is None or row in self._explicit_set) and not self._excluded(row)

    @cached_property
    def _explicit_set(self) -> frozenset[Row]:
        return frozenset(self.explicit or ())

    def _excluded(self, row: Row) -> bool:
        return any(exclusion.matches(row) for exclusion in self.exclusions)


def read_permutations(node: Node | None, exclude: Node | None) -> Permutations:
    axes: tuple[Axis, ...] = ()
    rows = None
    if node and isinstance(node.value, list):
        axes, rows = _read_rows(node)
    elif node:
        axes = tuple(_read_axis(name, values) for name, values in node.mapping("permutations").items())
    if node and sum((len(axis.values) - 1).bit_length() for axis in axes) > MAX_KEY_BITS:
        node.fail(f"the shader has more than {MAX_KEY_BITS} bits' worth of axes")
    return Permutations(
        axes, rows, tuple(_read_exclusion(row, axes) for row in exclude.items("exclude")) if exclude else ()
    )


def _read_axis(name: str, node: Node) -> Axis:
    values: dict[str, None] = {}
    for item in node.items(f"axis {name}"):
        value = read_value(name, item)
        if value in values:
            item.fail(f"axis {name} has the value {value} twice")
        values[value] = None
    if not values:
        node.fail(f"axis {name} is empty")
    return Axis(name, tuple(values))


def _read_rows(node: Node) -> tuple[tuple[Axis, ...], tuple[Row, ...]]:
    items = node.items("permutations") or node.fail("the list of permutations is empty")
    listed = [read_defines(item, "a row of permutations") for item in items]
    indices: dict[str, dict[str | None, int]] = {name: {} for defines in listed for name in defines}
    if len(indices) > MAX_KEY_BITS:
        node.fail(f"the rows name more than {MAX_KEY_BITS} defines")
    lines: dict[Row, int] = {}
    for item, defines in zip(items, listed, strict=True):
        row = tuple(known.setdefault(defines.get(name), len(known)) for name, known in indices.items())
        if row in lines:
            item.fail(f"this row repeats the one on line {lines[row]}")
        lines[row] = item.line
    return tuple(Axis(name, tuple(known)) for name, known in indices.items()), tuple(lines)


def _read_exclusion(node: Node, axes: tuple[Axis, ...]) -> Exclusion:
    positions = {axis.name: position for position, axis in enumerate(axes)}
    excluded = {}
    for name, listed in node.mapping("a row of exclude", positions).items():
        known = axes[positions[name]].values
        values = [read_value(name, item) for item in listed.items(name)] or listed.fail(f"{name} needs a value")
        for value in values:
            if value not in known:
                listed.fail(f"axis {name} has no value '{value}'; {suggest(value, filter(None, known))}")
        excluded[positions[name]] = tuple(known.index(value) for value in values)
    return Exclusion(excluded) if excluded else node.fail("an empty row would exclude every permutation")
