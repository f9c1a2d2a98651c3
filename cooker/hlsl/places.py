"""Maps a token of a stage's live code back to its file, line and column."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from msgspec import Struct

from cooker.hlsl.chunks import TOKEN, Mark, Span, tokenize

_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*+"?|(//.*|/\*(?:[^*]|\*(?!/))*+(?:\*/)?)')
_MAX_ALIGNED = 500  # A line that has macros is aligned with its expansion only up to this many tokens.


class TokenPlace(Struct, frozen=True):
    """The file and the line that a token comes from, with what is needed to find its column."""

    label: str
    line: int
    tokens: Sequence[str]
    """The tokens that the preprocessor made of the line."""
    index: int

    def column(self, text: str) -> int | None:
        """Returns the token's column, given the line's own text. A token that a macro made is at the macro's name."""
        starts, written = _written(text)
        if (before := written.find("\n".join(["", *self.tokens, ""]))) >= 0:
            return starts[written.count("\n", 0, before) + self.index] + 1
        if not starts or max(len(starts), len(self.tokens)) > _MAX_ALIGNED:
            return None
        words = written.split("\n")[1:-1]
        changes = SequenceMatcher(None, self.tokens, words, autojunk=False).get_opcodes()
        how, first, _, start, _ = next(each for each in changes if each[2] > self.index)
        if how == "equal":
            return starts[start + self.index - first] + 1
        macros = [at for at, word in enumerate(words[: start + 1]) if word.isidentifier() and word not in self.tokens]
        return starts[macros[-1] if macros else min(start, len(starts) - 1)] + 1


def locate(spans: Sequence[Span], token: int) -> TokenPlace:
    span = spans[max(bisect_right(spans, token, key=lambda span: span.token) - 1, 0)]
    tokens, marks = _tokenized(span.text)
    index = min(token - span.token, len(tokens) - 1)
    number = bisect_right(marks, index, key=lambda mark: mark.token) - 1
    start, end = marks[number].token, marks[number + 1].token if number + 1 < len(marks) else len(tokens)
    return TokenPlace(*_place(span, marks[number]), tokens[start:end], index - start)


def origins(span: Span) -> list[tuple[str, int]]:
    """Returns the label and the line of each token of a span."""
    tokens, marks = _tokenized(span.text)
    starts = [mark.token for mark in marks]
    return [_place(span, marks[bisect_right(starts, token) - 1]) for token in range(len(tokens))]


def _place(span: Span, mark: Mark) -> tuple[str, int]:
    return mark.file or span.file, mark.line if mark.absolute else span.line + mark.line


_tokenized = lru_cache(maxsize=64)(tokenize)


@lru_cache(maxsize=16)
def _written(text: str) -> tuple[list[int], str]:
    """Returns where each token of a line starts, and the tokens as one text with a line end before and after each."""
    matches = list(TOKEN.finditer(_COMMENT.sub(lambda match: " " * len(match[0]) if match[1] else match[0], text)))
    return [match.start() for match in matches], "\n".join(["", *(match[0] for match in matches), ""])
