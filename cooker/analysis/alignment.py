"""Finds the items that two long lists have in common, in time and memory proportional to their length.

difflib takes the longest run first. In an unrolled loop that is slow, and it pairs the wrong rounds of the loop.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence

# This many items of each list are compared at once. A longer insertion is not recognized as one insertion.
_WINDOW = 8192


def aligned(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Returns pairs of the indices of equal items, in order."""
    pairs: list[tuple[int, int]] = []
    a = b = 0
    while a < len(old) and b < len(new):
        is_last = max(len(old) - a, len(new) - b) <= _WINDOW
        steps = _path(old[a : a + _WINDOW], new[b : b + _WINDOW])
        # The second half of a window is compared again, since the items after it may change its alignment.
        for in_old, in_new in steps if is_last else steps[: _WINDOW // 2]:
            if in_old and in_new:
                pairs.append((a, b))
            a, b = a + in_old, b + in_new
    return pairs


def _path(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[bool, bool]]:
    """Returns the steps along a longest common subsequence. Each says whether it takes an old item and a new one.

    The table of lengths is kept as bits (Allison and Dix), for the ends of the lists: in `rows[a]`, bit `b - 1` is set
    if the last `a` old items have as much in common with the last `b - 1` new ones as with the last `b`.
    """
    places: dict[Hashable, int] = defaultdict(int)
    for at, item in enumerate(reversed(new)):
        places[item] |= 1 << at
    rows = [every := (1 << len(new)) - 1]
    for item in reversed(old):
        matches = rows[-1] & places[item]
        rows.append((rows[-1] + matches | rows[-1] - matches) & every)

    steps, a, b = [], len(old), len(new)
    while a and b:
        is_equal, skips_new = old[-a] == new[-b], bool(rows[a] >> b - 1 & 1)
        steps.append((is_equal or not skips_new, is_equal or skips_new))
        a, b = a - steps[-1][0], b - steps[-1][1]
    return steps
