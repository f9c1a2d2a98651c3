"""Defines axes and rows, by which both manifests and bundles name a permutation."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice

from msgspec import Struct

from cooker.base.errors import NotFoundError, suggest

Row = tuple[int, ...]
"""A row identifies one permutation. It holds the index of the chosen value for each of the shader's axes."""

Choices = Mapping[str, str | int | bool | None]
"""The values that a caller asks for, by the name of their axis. A value of None leaves that name undefined."""

_WHOLE = re.compile(r"-?[0-9]{1,9}")


class Axis(Struct, frozen=True, array_like=True):
    """A define whose value differs between the permutations of a shader."""

    name: str
    values: tuple[str | None, ...]
    """The values that the define takes, with the default first. None stands for the explicit rows that leave it
    undefined."""
    ranks: tuple[int, ...] = ()
    """The rank of each value, counted from the least to the greatest. It is empty unless the axis is ordered."""

    def steps(self, one: int, other: int) -> int:
        """Returns how far apart the values with these indices are."""
        return abs(self.ranks[one] - self.ranks[other]) if self.ranks else abs(one - other)


def defines_of(axes: Sequence[Axis], row: Row) -> dict[str, str]:
    """Returns the defines of the permutation `row`, without the axes that it leaves undefined."""
    values = ((axis.name, axis.values[index]) for axis, index in zip(axes, row, strict=True))
    return {name: value for name, value in values if value is not None}


def spell(defines: Mapping[str, str]) -> str:
    return ", ".join(f"{name}={value}" for name, value in defines.items())


def indices_of(shader: str, axes: Sequence[Axis], choices: Choices) -> dict[int, int]:
    """Returns the index of each chosen value, by the position of its axis.

    Raises NotFoundError for an axis or a value that the shader does not have.
    """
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
    """Returns the row of the permutation that `choices` names.

    An explicit row that defines exactly the named axes is preferred. Otherwise the axes that are not named take their
    defaults. If that permutation does not exist, this raises NotFoundError, and the message shows a few `examples`.
    """
    named = indices_of(shader, axes, choices)
    unnamed = [axis for position, axis in enumerate(axes) if position not in named]
    if all(None in axis.values for axis in unnamed):
        exact = tuple(named[at] if at in named else axis.values.index(None) for at, axis in enumerate(axes))
        if exists(exact):
            return exact
    row = tuple(named.get(position, 0) for position in range(len(axes)))
    if not exists(row):
        some_rows = "".join(f" {{{spell(defines_of(axes, each))}}}" for each in islice(examples, 3))
        hint = f". For example, it has{some_rows}" if some_rows else ""
        if unnamed:
            hint = f" (an axis that you do not name takes its default){hint}"
        raise NotFoundError(f"shader '{shader}' has no permutation {spell(defines_of(axes, row))}{hint}")
    return row


def wanted_row(axes: Sequence[Axis], choices: Choices) -> Row:
    """Returns the row that `choices` asks for, even if the shader has no such permutation.

    An axis that is not named is left undefined where it can be, and otherwise has its default. A value that the axis
    lacks is recorded as `~index`, where `index` is that of the closest value.
    """

    def index(axis: Axis) -> int:
        if axis.name not in choices:
            return axis.values.index(None) if None in axis.values else 0
        try:
            return indices_of("", [axis], {axis.name: choices[axis.name]})[0]
        except NotFoundError:
            return ~_closest(axis, str(choices[axis.name]))

    return tuple(map(index, axes))


def _closest(axis: Axis, wanted: str) -> int:
    """Returns the index of the whole number that is closest to `wanted`.

    Without whole numbers, it picks the default.
    """
    numbers = {at: int(each) for at, each in enumerate(axis.values) if each and _WHOLE.fullmatch(each)}
    return min(numbers, key=lambda at: abs(numbers[at] - int(wanted))) if numbers and _WHOLE.fullmatch(wanted) else 0


def distance(axes: Sequence[Axis], wanted: Row, row: Row) -> tuple[int, list[int]]:
    """Returns how far `row` is from `wanted`, as a key to sort by.

    The key holds the number of axes that differ, and then the steps by which each axis differs, from the first axis on.
    The C reader ranks permutations in the same way.
    """
    steps = [
        axis.steps(wish, index) if wish >= 0 else axis.steps(~wish, index) + 1
        for axis, wish, index in zip(axes, wanted, row, strict=True)
    ]
    return sum(map(bool, steps)), steps


class NamedValues(Struct, frozen=True):
    """The values that a define can have, where at least one of them is a name such as `HIGH`."""

    values: tuple[str, ...]
    is_ordered: bool = False
    """Whether the values are listed from the least to the greatest."""
    is_complete: bool = True
    """Whether the define can have no other value. This is false for a plain define, which another config may set to any
    other name. It is also false for an axis that some rows leave undefined, since the source may give it a default."""

    @property
    def names(self) -> list[str]:
        return [value for value in self.values if value.isidentifier()]
