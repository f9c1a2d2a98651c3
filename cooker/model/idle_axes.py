"""Finds the axes that change nothing."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from cooker.model.axes import Axis, Row
from cooker.model.constants import SpecializedAxis
from cooker.model.header import Header

Value = TypeVar("Value")


def neighbours(results: Mapping[Row, Value], axis: int) -> Iterator[tuple[Value, Value]]:
    """Pairs of results whose rows differ in this axis alone. The first of a pair has the axis's earliest value."""
    firsts: dict[Row, Value] = {}
    for row in sorted(results):
        rest = row[:axis] + row[axis + 1 :]
        if rest in firsts:
            yield firsts[rest], results[row]
        else:
            firsts[rest] = results[row]


def idle_axes(axes: Sequence[Axis], results: Mapping[Row, object]) -> Iterator[Axis]:
    """An axis that never varies by itself, as in some explicit rows, is idle only if all results are the same."""
    for position, axis in enumerate(axes):
        pairs = neighbours(results, position)
        first = next(pairs, None)
        if first is None:
            if len({row[position] for row in results}) > 1 and len(set(results.values())) == 1:
                yield axis
        elif first[0] == first[1] and all(one == other for one, other in pairs):
            yield axis


def read_as_constants(specialized: Sequence[SpecializedAxis], headers: Iterable[Header]) -> set[str]:
    """These axes change no module, and yet are not idle. Without specialized axes, no header is looked at."""
    if not specialized:
        return set()
    ids = {constant.id for header in headers for constant in header.specialization_constants}
    return {each.name for each in specialized if each.id in ids}
