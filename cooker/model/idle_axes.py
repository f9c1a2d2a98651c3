"""Finds the axes that change nothing."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from cooker.model.axes import Axis, Row
from cooker.model.constants import SpecializedAxis
from cooker.model.header import Header

Value = TypeVar("Value")


def neighbours(results: Mapping[Row, Value], axis: int) -> Iterator[tuple[Value, Value]]:
    """Yields pairs of results whose rows differ only in this axis.

    The first of a pair has the axis's earliest value.
    """
    firsts: dict[Row, Value] = {}
    for row in sorted(results):
        rest = row[:axis] + row[axis + 1 :]
        if rest in firsts:
            yield firsts[rest], results[row]
        else:
            firsts[rest] = results[row]


def idle_axes(axes: Sequence[Axis], results: Mapping[Row, object]) -> Iterator[Axis]:
    """Yields the axes that are proved to change nothing.

    The proof needs a result for each value of the axis with every combination of the other axes. If explicit rows or
    `exclude` leave a combination out, the axis may matter in exactly that one.
    """
    for position, axis in enumerate(axes):
        values = {row[position] for row in results}
        others = {row[:position] + row[position + 1 :] for row in results}
        is_complete = len(values) > 1 and len(values) * len(others) == len(results)
        if is_complete and all(one == other for one, other in neighbours(results, position)):
            yield axis


def read_as_constants(specialized: Sequence[SpecializedAxis], headers: Iterable[Header]) -> set[str]:
    """Returns the names of the specialized axes whose constants some stage reads.

    Such an axis changes no module, and yet it is not idle. If no axis is specialized, `headers` is not iterated.
    """
    if not specialized:
        return set()
    ids = {constant.id for header in headers for constant in header.specialization_constants}
    return {each.name for each in specialized if each.id in ids}
