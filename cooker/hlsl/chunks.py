"""Cuts preprocessed HLSL into top-level declarations, and those into tokens.

The permutations of a shader share most of their declarations letter for letter. So the cut is one regular
expression, and the slower work on each piece is remembered by its text.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence

from msgspec import Struct

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_ATOM = rf"{_STRING}|(?<![.\w])\#[^\n]*+|[\"\#]"  # a string or a directive may hold any bracket
_NESTING = 16  # past it, the rest of the text is one chunk


def _nested(opener: str, closer: str, depth: int) -> str:
    inner = f"|{_nested(opener, closer, depth - 1)}" if depth else ""
    return rf'\{opener}(?:[^\{opener}\{closer}"\#]++|{_ATOM}{inner})*+\{closer}'


_TOKEN = re.compile(
    rf"[A-Za-z_]\w*|\.?\d(?:[eE][+-]|\#INF|[\w.])*|{_STRING}|'(?:[^'\\]|\\.)+'|::|\+\+|--|&&|\|\||\.\.\.|->"
    r"|(?:<<|>>|[-+*/%&|^<>=!])=?|\S"
)
_LINE = re.compile(r'#\s*(?:line\s+)?(\d+)(?:\s+"(.*)")?')
_BRACES = _nested("{", "}", _NESTING)
_HEAD = rf'(?:[^;{{}}=("\#]++|{_nested("(", ")", 3)}|{_ATOM})*+'
_CHUNK = (  # compiled on first use: that is slow, and only workers need it
    r"\s*+(\#[^\n]*+"
    # A struct and an initializer go on after their braces, up to the semicolon. A function or a cbuffer ends there.
    rf'|(?:(?=[^;{{(]*\b(?:struct|class|enum)\b)|{_HEAD}=)(?:[^;{{}}"\#]++|{_ATOM}|{_BRACES})*+;'
    rf"|{_HEAD}(?:;|{_BRACES})"
    r"|\S.*)"
)


class Mark(Struct, frozen=True, array_like=True):
    """From this token on, the code is on this line."""

    token: int
    file: str | None
    """A label. None: the file that the chunk starts in."""
    line: int
    absolute: bool
    """Else the line counts from the chunk's first."""


class Span(Struct, frozen=True, array_like=True):
    """Where a chunk lies in a stage's live code, and in the sources."""

    token: int
    file: str
    line: int
    text: str


def cut(text: str) -> list[tuple[str, int, str]]:
    """Each chunk, after its file's label and its first line."""
    chunks = []
    file, line, position = "", 1, 0
    for match in re.finditer(_CHUNK, text, re.DOTALL):
        chunk = match[1]
        line += text.count("\n", position, match.start(1))
        position = match.start(1)
        chunks.append((file, line, chunk))
        if "#" in chunk:
            end = tokenize(chunk)[1][-1]
            file, line, position = end.file or file, end.line if end.absolute else line + end.line, match.end()
    return chunks


def tokenize(chunk: str) -> tuple[list[str], list[Mark]]:
    """The tokens, with a mark for each line. Of the directives only `#pragma pack_matrix` stays, as one token."""
    tokens: list[str] = []
    marks = []
    file, line, absolute = None, -1, False
    for text in chunk.split("\n"):
        line += 1
        if not text.lstrip().startswith("#"):
            marks.append(Mark(len(tokens), file, line, absolute))
            tokens += _TOKEN.findall(text)
            continue
        if directive := _LINE.match(text.lstrip()):
            file, line, absolute = directive[2] or file, int(directive[1]) - 1, True
        marks.append(Mark(len(tokens), file, line, absolute))
        if "pack_matrix" in text.lower():
            tokens.append(text.strip())
    return tokens, marks


def origins(span: Span) -> list[tuple[str, int]]:
    """The label and the line of each token of a span."""
    tokens, marks = tokenize(span.text)
    starts = [mark.token for mark in marks]
    found = (marks[bisect_right(starts, token) - 1] for token in range(len(tokens)))
    return [(mark.file or span.file, mark.line if mark.absolute else span.line + mark.line) for mark in found]


def locate(spans: Sequence[Span], token: int) -> tuple[str, int]:
    span = spans[max(bisect_right(spans, token, key=lambda span: span.token) - 1, 0)]
    places = origins(span)
    return places[min(token - span.token, len(places) - 1)]
