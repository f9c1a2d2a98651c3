"""Compares two disassemblies. One new instruction renumbers all later ids, so those are matched first.

page/code_diff.js does the same in a browser, and a test holds the two together.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from cooker.analysis.alignment import aligned
from cooker.bundle.reader import Stage

_ID = re.compile(r'("(?:[^"\\]|\\.)*"|%\w+)')  # it also matches strings, so that a % in one is not taken for an id
_DEPTHS = (4, 2, 1, 0)
# More ids of one shape than this come from an unrolled loop. Only their neighbours tell them apart, so they match last.
_COMMON = 32
_CONTEXT = 3

_Line = list[str]  # the parts alternate between plain text and an id or a string


def diff_code(old: Stage | None, new: Stage | None) -> list[str]:
    """Returns the lines of a unified diff, which uses the ids of the new stage. It is empty if only ids differ."""
    before, after = (_lines(each.disassemble()) if each else [] for each in (old, new))
    matched = _match(_definitions(before), _definitions(after))
    taken = _definitions(after).keys()
    renamed = [[matched.get(part, f"{part}.old" if part in taken else part) for part in line] for line in before]
    return list(_hunks(["".join(each) for each in renamed], ["".join(each) for each in after]))


def _lines(text: str) -> list[_Line]:
    return [_ID.split(line.strip()) for line in text.split("\n") if line.strip() and not line.startswith(";")]


def _definitions(lines: list[_Line]) -> dict[str, _Line]:
    return {line[1]: line[2:] for line in lines if len(line) > 2 and not line[0] and line[2].startswith(" = ")}


def _match(old: dict[str, _Line], new: dict[str, _Line]) -> dict[str, str]:
    """Maps old ids to new ones. It first matches ids that are computed in the same way, then those that look alike."""
    matched: dict[str, str] = {}
    for depth in (*_DEPTHS, None):
        shapes: dict[tuple[object, ...], int] = {}
        left = _shapes(old, matched, depth, shapes)
        right = _shapes(new, {each: each for each in matched.values()}, depth, shapes)
        if depth is not None:
            counts = Counter([*left.values(), *right.values()])
            left, right = ({name: at for name, at in side.items() if counts[at] <= _COMMON} for side in (left, right))
        olds, news = list(left), list(right)
        for a, b in aligned(list(left.values()), list(right.values())):
            matched[olds[a]] = news[b]
    return matched


def _shapes(
    definitions: dict[str, _Line], known: dict[str, str], depth: int | None, numbers: dict[tuple[object, ...], int]
) -> dict[str, int]:
    """Numbers the unmatched ids, so that ids with the same shape get the same number.

    A shape is an id's instruction and those of its operands, `depth` levels down. With no depth, it ignores operands.
    """
    left = {name: line for name, line in definitions.items() if name not in known}
    shapes = dict.fromkeys(left, 0)
    for _ in range((depth or 0) + 1):
        operands = dict.fromkeys(definitions, 0) if depth is None else shapes | known
        shapes = {
            name: numbers.setdefault((_stem(name), *(operands.get(part, part) for part in line)), len(numbers) + 1)
            for name, line in left.items()
        }
    return shapes


def _stem(name: str) -> str:
    """Returns the id's name in the source, without the numbers that the disassembler adds to tell equal names apart."""
    return re.sub(r"_?\d+", "", name)


def _hunks(old: list[str], new: list[str]) -> Iterator[str]:
    lines: list[tuple[str, int, int]] = []  # each line has the counts of old and new lines before it
    a = b = 0
    for same_a, same_b in (*aligned(old, new), (len(old), len(new))):
        lines += [(f"-{old[at]}", at, b) for at in range(a, same_a)]
        lines += [(f"+{new[at]}", same_a, at) for at in range(b, same_b)]
        lines += [(f" {each}", same_a, same_b) for each in new[same_b : same_b + 1]]
        a, b = same_a + 1, same_b + 1
    changes = (at for at, (text, _, _) in enumerate(lines) if text[0] != " ")
    near = {at + step for at in changes for step in range(-_CONTEXT, _CONTEXT + 1)}
    for is_near, run in groupby(range(len(lines)), near.__contains__):
        if is_near:
            texts, (a, *_), (b, *_) = zip(*(lines[at] for at in run), strict=True)
            olds, news = (sum(text[0] != sign for text in texts) for sign in "+-")
            yield from (f"@@ -{a + bool(olds)},{olds} +{b + bool(news)},{news} @@", *texts)
