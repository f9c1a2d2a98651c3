"""Remembers what a stretch of a file has done, so that a later run can repeat it at once.

A stretch is a few dozen directives and passages, without an `#include`. It does the same in every run that agrees on
all that it consulted. A stretch that reports anything, or that deals with a value that is a name, is always read anew.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from cooker.hlsl.preprocessor.holes import Holes
from cooker.hlsl.preprocessor.macros import Consulted, Macro
from cooker.hlsl.preprocessor.names import Names

# A stretch remembers this many of its results.
_REMEMBERED = 64
_NEAR = 8  # up to this many blank lines stand in for a #line


class Place(NamedTuple):
    """Where a run stands in a scanned file."""

    item: int
    guard: int | None
    """The index of the latest conditional."""
    file: str
    shift: int
    """What `#line` adds to the lines of this file."""


class Output(NamedTuple):
    """Some text, with the places in the sources where it starts and ends."""

    file: str
    line: int
    text: str
    last_file: str
    last_line: int


class Trace(Struct):
    """What a stretch has consulted and done."""

    in_code: Consulted
    in_directives: Consulted
    axes: Sequence[str] = ()
    """The axes whose holes the stretch has filled, in the order in which it did so."""
    asked: set[str] = set()
    """The names that a conditional in the stretch has tested for being defined."""
    conditions: list[str] = []
    undefined: list[str] = []
    defined: dict[str, Macro] = {}
    """The macros that the stretch has defined, without those that it has undefined again."""
    configured: list[Macro] = []
    """The macros that the stretch has defined on behalf of the manifest or the config."""
    defaults: list[str] = []
    """The names that guards in the stretch have given to defines as defaults."""


class Result(NamedTuple):
    trace: Trace
    output: Output | None
    end: Place


class Stretch:
    """The remembered results of reading on from one place. Their key covers all that any of them has consulted."""

    def __init__(self) -> None:
        self._macros: tuple[str, ...] = ()
        self._axes: frozenset[str] = frozenset()
        self._asked: frozenset[str] = frozenset()
        self._results: dict[object, Result] = {}

    def find(self, macros: Mapping[str, Macro], holes: Holes, names: Names) -> Result | None:
        result = self._results.get(self._key(macros, holes, names))
        return result if result and not names.concern(result.trace.in_directives.names) else None

    def add(self, macros: Mapping[str, Macro], holes: Holes, names: Names, result: Result) -> None:
        """Remembers a result, if it can be reused. `macros` are the macros as they were before the stretch."""
        trace = result.trace
        if not (trace.in_code.is_all and trace.in_directives.is_all) or names.concern(trace.in_directives.names):
            return
        new = (trace.in_code.names | trace.in_directives.names).difference(self._macros)
        is_covered = not new and self._axes.issuperset(trace.axes) and trace.asked <= self._asked
        if not is_covered or len(self._results) >= _REMEMBERED:
            self._macros, self._asked = (*self._macros, *new), self._asked | trace.asked
            self._axes, self._results = self._axes.union(trace.axes), {}
        trace.in_code.names.clear()  # these names take room, and the key covers them from now on
        self._results[self._key(macros, holes, names)] = result

    def _key(self, macros: Mapping[str, Macro], holes: Holes, names: Names) -> object:
        meanings = frozenset(filter(None, map(macros.get, self._macros)))
        return meanings, names.always_defined & self._asked, *map(holes.values.get, self._axes)


def joined(parts: Sequence[Output]) -> Output:
    """Joins the parts into one output. Line ends or a `#line` between them keep each part at its file and line."""
    first, *rest = parts
    texts, last = [first.text], first
    for part in rest:
        distance = part.line - last.last_line
        is_near = part.file == last.last_file and 0 < distance <= _NEAR
        texts += "\n" * distance if is_near else line_directive(part), part.text
        last = part
    return Output(first.file, first.line, "".join(texts), last.last_file, last.last_line)


def line_directive(output: Output) -> str:
    return f'\n#line {output.line} "{output.file}"\n'
