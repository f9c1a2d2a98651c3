"""Which items two long lists have in common, in time and memory that grow with their length.

difflib takes the longest run first, which is slow in an unrolled loop, and pairs the wrong rounds of it.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence

_WINDOW = 8192  # items of each list that are compared at once. A longer insertion is not seen as one


def aligned(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Pairs of the indices of equal items, in order."""
    pairs: list[tuple[int, int]] = []
    a = b = 0
    while a < len(old) and b < len(new):
        is_last = max(len(old) - a, len(new) - b) <= _WINDOW
        steps = _path(old[a : a + _WINDOW], new[b : b + _WINDOW])
        for in_old, in_new in steps if is_last else steps[: _WINDOW // 2]:  # the rest may change with what follows
            if in_old and in_new:
                pairs.append((a, b))
            a, b = a + in_old, b + in_new
    return pairs


def _path(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[bool, bool]]:
    """Whether each step takes an old item, a new one or both, along a longest common subsequence.

    The table of lengths is kept as bits (Allison and Dix), for the ends of the lists: in `rows[a]`, bit `b - 1` is set
    if the last `a` old items have as much in common with the last `b - 1` new ones as with the last `b`.
    """
    places: dict[Hashable, int] = defaultdict(int)
    for at, item in enumerate(reversed(new)):
        places[item] |= 1 << at
    rows = [every := (1 << len(new)) - 1]
    for item in reversed(old):
        found = rows[-1] & places[item]
        rows.append((rows[-1] + found | rows[-1] - found) & every)

    steps, a, b = [], len(old), len(new)
    while a and b:
        is_equal, skips_new = old[-a] == new[-b], bool(rows[a] >> b - 1 & 1)
        steps.append((is_equal or not skips_new, is_equal or skips_new))
        a, b = a - steps[-1][0], b - steps[-1][1]
    return steps
