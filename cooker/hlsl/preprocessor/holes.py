"""Leaves the values of axes open, so that one run can serve many permutations.

A hole is a made-up number in place of an axis's real value. Like any number, it is one token and not a macro, so
everything else expands as it would with the real value. A hole is filled only where its digits matter. The run has then
*consulted* that axis.
"""

import re
from collections.abc import Mapping

_MARK = "0_hole_of_the_cooker_"
_HOLE = re.compile(rf"{_MARK}(\w+)")
_NUMBER = re.compile(r"[0-9][0-9A-Za-z.]*")


def can_be_left_open(value: str | None) -> bool:
    return bool(value and _NUMBER.fullmatch(value))


def hole_for(axis: str) -> str:
    return _MARK + axis


def axes_in(text: str) -> set[str]:
    return set(_HOLE.findall(text)) if _MARK in text else set()


def filled(text: str, values: Mapping[str, str]) -> str:
    """Fills the holes of the axes in `values`, and leaves all other holes as they are."""
    return _HOLE.sub(lambda hole: values.get(hole[1], hole[0]), text) if _MARK in text else text


class Holes:
    """The values of the holes in one permutation, and a record of which of them the run has consulted."""

    def __init__(self, values: Mapping[str, str] | None = None) -> None:
        self.values = values or {}
        self.consulted: dict[str, None] = {}
        """The axes that the run has consulted, in the order in which it first did so."""
        self.history: list[str] = []
        """The same axes, with one entry for each time that an axis was consulted."""

    def consult(self, text: str) -> str:
        """Returns the text with its holes filled, and records their axes as consulted."""
        return _HOLE.sub(self._value, text) if _MARK in text else text

    def _value(self, hole: re.Match[str]) -> str:
        if hole[1] not in self.values:
            return hole[0]
        self.consulted[hole[1]] = None
        self.history.append(hole[1])
        return self.values[hole[1]]
