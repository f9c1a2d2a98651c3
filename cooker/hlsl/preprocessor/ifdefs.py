"""Tells the guards around a define from other tests of whether it is defined.

`#ifdef FOG` holds for `FOG: false` too, which is rarely meant where every permutation defines `FOG`.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from cooker.hlsl.preprocessor.scan import Directive, Text

_DEFINED = re.compile(r"\bdefined[\s(]*(\w+)")
_DEFINED_AS_A_NAME = re.compile(r"\s*(\w+)\s+([A-Za-z_]\w*)\s*")


def default_name(guard: Directive, definition: Directive) -> str | None:
    """Returns `LOW` for `#ifndef QUALITY` and `#define QUALITY LOW`, and None for any other pair."""
    match = _DEFINED_AS_A_NAME.fullmatch(definition.rest)
    return match[2] if match and match[1] in asked_about(guard) else None


def asked_about(conditional: Directive) -> list[str]:
    """Returns the names that a conditional tests for being defined, as with `#ifdef` or `defined`."""
    return _DEFINED.findall(conditional.rest) if conditional.condition else conditional.rest.split()[:1]


def pointless_tests(items: Sequence[Text | Directive], index: int, axes: Iterable[str]) -> Iterator[str]:
    """Yields each of these axes, which the conditional at this index tests, unless the test is only a guard for it."""
    return (axis for axis in dict.fromkeys(axes) if not _is_a_guard(items, index, axis))


def _is_a_guard(items: Sequence[Text | Directive], start: int, axis: str) -> bool:
    """Whether the conditional at `start` is a guard for the axis.

    A guard gives the axis a default, demands it with `#error`, or goes on to use its value.
    """
    end, has_error = start, False
    while isinstance(item := items[end], Directive) and item.following:
        first = items[end + 1]
        has_error |= isinstance(first, Directive) and first.name == "error"
        end = item.following
    return has_error or any(re.search(rf"\b{axis}\b", _besides_tests(each)) for each in items[start:end])


def _besides_tests(item: Text | Directive) -> str:
    if isinstance(item, Text):
        return item.passage.text
    return "" if item.name in ("ifdef", "ifndef") else _DEFINED.sub("", item.rest)
