"""Leaves the values of axes open, so that one run can serve many permutations.

A hole is a made-up number in place of an axis's real one. Like any number it is one token and no macro, so all else
expands the same. Only where the digits matter is it filled, and the run has then *consulted* that axis.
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
    """Other holes stay."""
    return _HOLE.sub(lambda hole: values.get(hole[1], hole[0]), text) if _MARK in text else text


class Holes:
    """Those of one permutation."""

    def __init__(self, values: Mapping[str, str] | None = None) -> None:
        self.values = values or {}
        self.consulted: dict[str, None] = {}
        """In the order in which that happened."""
        self.history: list[str] = []
        """The same axes, each as often as it was consulted."""

    def consult(self, text: str) -> str:
        """Fills its holes."""
        return _HOLE.sub(self._value, text) if _MARK in text else text

    def _value(self, hole: re.Match[str]) -> str:
        if hole[1] not in self.values:
            return hole[0]
        self.consulted[hole[1]] = None
        self.history.append(hole[1])
        return self.values[hole[1]]
