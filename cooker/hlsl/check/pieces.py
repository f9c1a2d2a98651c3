"""Parses a stage's code piece by piece, and remembers each piece by its text.

A piece is a top-level declaration without the bodies of its functions. So it stays the same when only a body changes,
and so do the symbols that it declares, and all that was made of the code that uses those.

A position is the number of a piece or a body, times `_ROOM`, plus the index of a token in it. So it holds for every
stage that has this piece, wherever the piece stands there.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, count

from msgspec import Struct as Record

from cooker import _native
from cooker.hlsl import chunks
from cooker.hlsl.check import library
from cooker.hlsl.check.dialect import Dialect
from cooker.hlsl.memory import count_text, count_tokens, remembered
from cooker.hlsl.parse import syntax
from cooker.hlsl.parse.declarations import names_among, parse

_ROOM = 1 << 32
_END_OF_A_HEAD = re.compile(r"\n\)(?:\nconst)?(?:\n:\n\w+)?\n\{")

_firsts = count(_ROOM, _ROOM)


class BodyText(Record, eq=False):
    """The text between the braces of a function. Equal texts give the same object."""

    text: str
    """The body's tokens, each after a line end."""
    size: int
    words: tuple[str, ...]
    """Every name that the body may look up."""


class _Piece(Record, eq=False):
    first: int
    declarations: list[syntax.Declaration]
    is_readable: bool


class _Chunk(Record, eq=False):
    """A top-level declaration that is split into the bodies of its functions and the rest."""

    text: str
    """The declaration without the bodies."""
    gaps: list[int]
    """For each body, the index of its closing brace among the tokens that remain."""
    bodies: list[BodyText]
    shifts: list[int]
    """The number of tokens that are left out before the first gap, before the second, and so on up to the end."""
    files: frozenset[str]
    """The files of the library that the declaration needs."""


class Pieces:
    """The declarations of one stage, and where their tokens stand in its code."""

    def __init__(self, code: str, dialect: Dialect) -> None:
        self.bodies: dict[int, BodyText] = {}
        """The bodies that are left out, each by the position of the empty body that stands for it."""
        self._starts: dict[int, int] = {}
        self._chunks: dict[int, _Chunk] = {}
        self._files: set[str] = set()
        pieces = self._cut(code, dialect.is_strict)
        if not all(piece.is_readable for piece in pieces):  # The cut may have been wrong.
            pieces = [_parsed(code, 0)]
            self._starts, self._chunks, self.bodies = {pieces[0].first // _ROOM: 0}, {}, {}
            if dialect.is_strict:
                self._files = set(library.needed_by(each.words for each in pieces[0].declarations))
        pieces[:0] = map(_library, library.in_order(self._files, dialect.native_16bit))
        self.declarations = [each for piece in pieces for each in piece.declarations]

    def token(self, at: int) -> int | None:
        """Returns the index in the stage's code of the token at this position, or None for a token of the library."""
        number, index = divmod(at, _ROOM)
        if not number:
            return at
        if chunk := self._chunks.get(number):
            index += chunk.shifts[bisect_right(chunk.gaps, index)]
        return self._starts[number] + index if number in self._starts else None

    def place(self, body: syntax.Deferred, empty: syntax.Deferred) -> None:
        """Notes that a result of `tokens_of` belongs where this empty body stands."""
        end = self.token(empty.at)
        assert end is not None
        self._starts[body.at // _ROOM] = end - len(body.span)

    def _cut(self, code: str, is_strict: bool) -> list[_Piece]:
        """Cuts the code into pieces.

        The pieces of another compiler's code keep their bodies, since that compiler reads the bodies by itself and
        needs no library.
        """
        pieces = []
        seen: dict[str, int] = {}
        for line, text in _native.cut(code):
            chunk = _taken_apart(text) if is_strict else None
            text = chunk.text if chunk else text
            seen[text] = seen.get(text, 0) + 1
            pieces.append(piece := _parsed(text, seen[text]))
            self._starts[piece.first // _ROOM] = line
            if chunk and chunk.files:
                self._files |= chunk.files
            if chunk and chunk.bodies:
                self._chunks[piece.first // _ROOM] = chunk
                for gap, body in zip(chunk.gaps, chunk.bodies, strict=True):
                    self.bodies[piece.first + gap] = body
        return pieces


def tokens_of(body: BodyText) -> syntax.Deferred:
    """Returns a body's tokens.

    Each call gives them new positions, since two functions of a stage may have equal bodies.
    """
    return syntax.Deferred(next(_firsts), body.text.split("\n")[1:], range(body.size))


@remembered
def _taken_apart(text: str) -> _Chunk:
    """Takes the bodies out of a declaration.

    It guesses them from the brackets, and then puts back each one that the parser does not confirm.
    """
    count_text(text)
    ranges = [] if "\n#" in text else list(_bodies_in(text))  # A pragma in a body holds for what follows it too.
    while True:
        rest, gaps = _without(text, ranges)
        piece = _parsed(rest, 1)
        plain = {at - piece.first for each in piece.declarations for at in _plain_bodies(each.statement)}
        if plain.issuperset(gaps):
            break
        ranges = [each for each, gap in zip(ranges, gaps, strict=True) if gap in plain]
    bodies = [_body(text[each.start : each.stop]) for each in ranges]
    shifts = list(accumulate((body.size for body in bodies), initial=0))
    words = [each.words for each in piece.declarations] + [each.words for each in bodies]
    return _Chunk(rest, gaps, bodies, shifts, library.needed_by(words))


def _bodies_in(text: str) -> Iterator[range]:
    """Yields the characters between each outermost pair of braces that follows what looks like a function's head."""
    end = 0
    while head := _END_OF_A_HEAD.search(text, end):
        end, depth = head.end(), 1
        while depth:
            if (close := text.find("\n}", end)) < 0:
                return
            depth += text.count("\n{", end, close) - 1
            end = close + 2
        yield range(head.end(), close)


def _without(text: str, ranges: Sequence[range]) -> tuple[str, list[int]]:
    """Returns the rest of the text, and the index of the token that follows each gap in it."""
    parts, gaps, start, tokens = [], [], 0, 1
    for left_out in ranges:
        parts.append(text[start : left_out.start])
        gaps.append(tokens := tokens + parts[-1].count("\n"))
        start = left_out.stop
    return "".join([*parts, text[start:]]), gaps


def _plain_bodies(statement: syntax.Statement) -> Iterator[int]:
    """Yields the positions of the bodies that may be left out.

    A template keeps its body. So does a method that is defined outside its struct, since it may be a template.
    """
    if isinstance(statement, syntax.Function) and statement.body and not statement.qualifier:
        yield statement.body.at
    elif isinstance(statement, syntax.Variables) and isinstance(struct := statement.type.definition, syntax.Structure):
        for member in struct.members or ():
            yield from _plain_bodies(member)


@remembered
def _body(text: str) -> BodyText:
    tokens = text.split("\n")[1:]
    return BodyText(text, len(tokens), names_among(tokens))


@remembered
def _parsed(text: str, occurrence: int) -> _Piece:
    count_tokens(len(tokens := text.split("\n")))
    return _piece(tokens)


@cache
def _library(file: str) -> _Piece:
    return _piece(chunks.tokenize(library.source(file))[0])


def _piece(tokens: Sequence[str]) -> _Piece:
    declarations = parse(tokens, first := next(_firsts))
    return _Piece(first, declarations, not any(isinstance(each.statement, syntax.Unread) for each in declarations))
