"""Cuts preprocessed HLSL into top-level declarations, and those into tokens.

The permutations of a shader share most of their declarations letter for letter. So the cut is quick and native,
and the slower work on each piece is remembered by its text.
"""

import re
from functools import lru_cache

from msgspec import Struct

from cooker import _native

_STRING = r'(?<!\\)"(?:[^"\\\n]|\\.)*+"'
_CHARACTER = r"'(?:[^'\\\n]|\\.)'"

TOKEN = re.compile(
    rf"[A-Za-z_]\w*|\.?\d(?:[eEpP][+-]|\#INF|[\w.])*|{_STRING}|{_CHARACTER}|::|\+\+|--|&&|\|\||\.\.\.|->"
    r"|(?:<<|>>|[-+*/%&|^<>=!])=?|[^\t-\r ]"
)
_LINE = re.compile(r'#\s*(?:line\s+)?(\d+)(?:\s+"(.*)")?')
_OUR_LINE = re.compile(r'#line(?<![^\n]#line) \d+ "#(?:\d+|defines)"$', re.MULTILINE)  # A leading `^` is slow.


class Mark(Struct, frozen=True, array_like=True):
    """Says that the code is on this line from this token on."""

    token: int
    file: str | None
    """The label of the file, or None for the file that the chunk starts in."""
    line: int
    absolute: bool
    """Whether `line` is a line of the file. If not, it counts from the chunk's first line."""


class Span(Struct, frozen=True, array_like=True):
    """The place of a chunk in a stage's live code, and in the sources."""

    token: int
    file: str
    line: int
    text: str


def cut(text: str) -> list[tuple[str, int, str]]:
    """Returns the label of the file, the first line and the text of each chunk."""
    chunks = []
    file, shift = "", 1
    for lines_before, chunk in _native.cut(text):
        chunks.append((file, lines_before + shift, chunk))
        if "#" in chunk:
            for label, line, lines_up_to_it in _line_directives(chunk):
                file, shift = label or file, line - lines_before - lines_up_to_it
    return chunks


@lru_cache(maxsize=4096)
def _line_directives(chunk: str) -> list[tuple[str | None, int, int]]:
    """Returns the label and the line that each `#line` names, and its own line in the chunk, counted from 1."""
    lines = ((count, text) for count, text in enumerate(chunk.split("\n"), 1) if "#" in text)
    return [(match[2], int(match[1]), count) for count, text in lines if (match := _LINE.match(text.lstrip()))]


def has_own_directives(chunk: str) -> bool:
    """Whether the chunk has a `#` other than those of the cooker's own `#line` directives."""
    return "#" in chunk and "#" in _OUR_LINE.sub("", chunk)


def tokens_of(chunk: str) -> list[str]:
    """Returns the same tokens as `tokenize`, but more quickly and without marks."""
    if has_own_directives(chunk):
        return tokenize(chunk)[0]
    text = _OUR_LINE.sub("", chunk) if "#" in chunk else chunk
    return _native.ascii_tokens(text) if text.isascii() else TOKEN.findall(text)


def tokenize(chunk: str) -> tuple[list[str], list[Mark]]:
    """Returns the tokens, and a mark for each line.

    Of the directives, only `#pragma pack_matrix` stays, as one token.
    """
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
