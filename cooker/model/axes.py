"""Axes and rows: how manifests and bundles alike name a permutation."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice

from msgspec import Struct

from cooker.base.errors import NotFoundError, suggest

Row = tuple[int, ...]
"""One permutation: for each axis, the index of its value."""

Choices = Mapping[str, str | int | bool | None]
"""Axis values as a caller names them. None leaves a name undefined."""

_WHOLE = re.compile(r"-?[0-9]{1,9}")


class Axis(Struct, frozen=True, array_like=True):
    name: str
    values: tuple[str | None, ...]
    """The first is the default. None stands for the explicit rows that leave the name undefined."""
    ranks: tuple[int, ...] = ()
    """For an ordered axis, each value's place from the least to the greatest."""

    def steps(self, one: int, other: int) -> int:
        """Returns how far apart the values with these indices are."""
        return abs(self.ranks[one] - self.ranks[other]) if self.ranks else abs(one - other)


def defines_of(axes: Sequence[Axis], row: Row) -> dict[str, str]:
    values = ((axis.name, axis.values[index]) for axis, index in zip(axes, row, strict=True))
    return {name: value for name, value in values if value is not None}


def spell(defines: Mapping[str, str]) -> str:
    return ", ".join(f"{name}={value}" for name, value in defines.items())


def indices_of(shader: str, axes: Sequence[Axis], choices: Choices) -> dict[int, int]:
    """Turn names and values into positions."""
    positions = {axis.name: position for position, axis in enumerate(axes)}
    indices = {}
    for name, choice in choices.items():
        if name not in positions:
            raise NotFoundError(f"shader '{shader}' has no axis '{name}'; {suggest(name, positions)}")
        values = axes[positions[name]].values
        value = None if choice is None else str(choice)
        if value is not None and value not in values:
            value = {"true": "1", "false": "0", "": None}.get(value.lower(), value)
        if value not in values:
            known = [known or "(undefined)" for known in values]
            raise NotFoundError(f"axis {name} of '{shader}' has no value '{choice}'; {suggest(str(choice), known)}")
        indices[positions[name]] = values.index(value)
    return indices


def choose_row(
    shader: str, axes: Sequence[Axis], choices: Choices, exists: Callable[[Row], bool], examples: Iterable[Row] = ()
) -> Row:
    """The explicit row that defines just the named axes, if there is one. Else the others take their defaults."""
    named = indices_of(shader, axes, choices)
    others = [axis for position, axis in enumerate(axes) if position not in named]
    if all(None in axis.values for axis in others):
        exact = tuple(named[at] if at in named else axis.values.index(None) for at, axis in enumerate(axes))
        if exists(exact):
            return exact
    row = tuple(named.get(position, 0) for position in range(len(axes)))
    if not exists(row):
        listed = "".join(f" {{{spell(defines_of(axes, each))}}}" for each in islice(examples, 3))
        hint = f". It has, among others,{listed}" if listed else ""
        raise NotFoundError(f"shader '{shader}' has no permutation {spell(defines_of(axes, row))}{hint}")
    return row


def wanted_row(axes: Sequence[Axis], choices: Choices) -> Row:
    """An axis that is not named is undefined, or has its default. A value that it lacks is `~index` of the closest."""

    def index(axis: Axis) -> int:
        if axis.name not in choices:
            return axis.values.index(None) if None in axis.values else 0
        try:
            return indices_of("", [axis], {axis.name: choices[axis.name]})[0]
        except NotFoundError:
            return ~_closest(axis, str(choices[axis.name]))

    return tuple(map(index, axes))


def _closest(axis: Axis, wanted: str) -> int:
    """By value among whole numbers, and else the default."""
    numbers = {at: int(each) for at, each in enumerate(axis.values) if each and _WHOLE.fullmatch(each)}
    return min(numbers, key=lambda at: abs(numbers[at] - int(wanted))) if numbers and _WHOLE.fullmatch(wanted) else 0


def distance(axes: Sequence[Axis], wanted: Row, row: Row) -> tuple[int, list[int]]:
    """How many axes differ, and then by how many steps, from the first axis on. The C reader agrees."""
    steps = [
        axis.steps(wish, index) if wish >= 0 else axis.steps(~wish, index) + 1
        for axis, wish, index in zip(axes, wanted, row, strict=True)
    ]
    return sum(map(bool, steps)), steps


class NamedValues(Struct, frozen=True):
    """The values that a define can have, if there is a name among them."""

    values: tuple[str, ...]
    is_ordered: bool = False
    """Whether they go from the least to the greatest."""
    is_complete: bool = True
    """It is false for a plain define, which another config may give any other name. It is also false for an axis
    that some rows leave undefined, which the source may give a default."""

    @property
    def names(self) -> list[str]:
        return [value for value in self.values if value.isidentifier()]
