"""Cuts preprocessed HLSL into top-level declarations, and those into tokens.

The permutations of a shader share most of their declarations letter for letter. So the cut is one regular
expression, and the slower work on each piece is remembered by its text.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

_STRING = r'(?<!\\)"(?:[^"\\\n]|\\.)*+"'
_CHARACTER = r"'(?:[^'\\\n]|\\.)'"
_ATOM = rf"{_STRING}|{_CHARACTER}|(?<![.\w])\#[^\n]*+|[\"'\#]"  # these may hold any bracket
_NESTING = 16  # past it, the rest of the text is one chunk


def _nested(opener: str, closer: str, depth: int) -> str:
    inner = f"|{_nested(opener, closer, depth - 1)}" if depth else ""
    return rf'\{opener}(?:[^\{opener}\{closer}"\'\#]++|{_ATOM}{inner})*+\{closer}'


TOKEN = re.compile(
    rf"[A-Za-z_]\w*|\.?\d(?:[eE][+-]|\#INF|[\w.])*|{_STRING}|{_CHARACTER}|::|\+\+|--|&&|\|\||\.\.\.|->"
    r"|(?:<<|>>|[-+*/%&|^<>=!])=?|[^\t-\r ]"
)
_LINE = re.compile(r'#\s*(?:line\s+)?(\d+)(?:\s+"(.*)")?')
_BRACES = _nested("{", "}", _NESTING)
_HEAD = rf'(?:[^;{{}}=("\'\#]++|{_nested("(", ")", 3)}|{_ATOM})*+'
_CHUNK = (  # compiled on first use: that is slow, and only workers need it
    r"\s*+(\#[^\n]*+"
    # A struct and an initializer go on after their braces, up to the semicolon. A function or a cbuffer ends there.
    rf'|(?:(?=[^;{{(]*\b(?:struct|class|interface|enum)\b)|{_HEAD}=)(?:[^;{{}}"\'\#]++|{_ATOM}|{_BRACES})*+;'
    rf"|{_HEAD}(?:;|{_BRACES}(?:(?:\s|\#line[^\n]*+)*+;)?)"  # the states of a sampler need their semicolon
    r"|.*)"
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


def pieces(text: str) -> Iterator[tuple[int, str]]:
    """Each chunk, after where it starts."""
    return ((match.start(1), match[1]) for match in re.finditer(_CHUNK, text, re.DOTALL) if match[1])


def cut(text: str) -> list[tuple[str, int, str]]:
    """Each chunk, after its file's label and its first line."""
    chunks = []
    file, line, position = "", 1, 0
    for start, chunk in pieces(text):
        line += text.count("\n", position, start)
        position = start
        chunks.append((file, line, chunk))
        if "#" in chunk:
            end = _last_mark(chunk)
            file, line, position = end.file or file, end.line if end.absolute else line + end.line, start + len(chunk)
    return chunks


@lru_cache(maxsize=4096)
def _last_mark(chunk: str) -> Mark:
    return tokenize(chunk)[1][-1]


def tokenize(chunk: str) -> tuple[list[str], list[Mark]]:
    """The tokens, with a mark for each line. Of the directives only `#pragma pack_matrix` stays, as one token."""
    tokens: list[str] = []
    marks = []
    file, line, absolute = None, -1, False
    for text in chunk.split("\n"):
        line += 1
        if not text.lstrip().startswith("#"):
            marks.append(Mark(len(tokens), file, line, absolute))
            tokens += TOKEN.findall(text)
            continue
        if directive := _LINE.match(text.lstrip()):
            file, line, absolute = directive[2] or file, int(directive[1]) - 1, True
        marks.append(Mark(len(tokens), file, line, absolute))
        if "pack_matrix" in text.lower():
            tokens.append(text.strip())
    return tokens, marks
