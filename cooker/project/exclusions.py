"""The rows of a shader's `exclude`, indexed so that a permutation is not held against each in turn."""

from collections.abc import Collection, Mapping, Sequence

from cooker.model.axes import Row

Exclusion = Mapping[int, Collection[int]]
"""One row of `exclude`.

It drops the permutations that have one of these values on each of these axes. Axes and values are given by position.
"""


class Exclusions:
    """Tests rows against all exclusions at once. A set of exclusions is an integer here, with one bit for each."""

    def __init__(self, exclusions: Sequence[Exclusion] = ()) -> None:
        self._all = (1 << len(exclusions)) - 1
        self._testing: dict[int, int] = {}
        """For each axis, the exclusions that test it."""
        self._naming: dict[tuple[int, int], int] = {}
        """For each axis and value, the exclusions that name that value."""
        for number, exclusion in enumerate(exclusions):
            for axis, values in exclusion.items():
                self._testing[axis] = self._testing.get(axis, 0) | 1 << number
                for value in values:
                    self._naming[axis, value] = self._naming.get((axis, value), 0) | 1 << number

    def drops(self, row: Row) -> bool:
        matching = self._all
        for axis in self._testing:
            matching = self._still_matching(matching, axis, row[axis])
        return bool(matching)

    def first_kept(self, sizes: Sequence[int]) -> Row | None:
        """Returns the first row of a product that is not dropped. The product may be far too large to enumerate."""
        row = [0] * len(sizes)
        axes = sorted(axis for axis in self._testing if sizes[axis] > 1)
        tested_from = [0] * (len(axes) + 1)
        for depth in reversed(range(len(axes))):
            tested_from[depth] = tested_from[depth + 1] | self._testing[axes[depth]]

        def choose(depth: int, matching: int) -> int:
            """Fills in the row from this axis on. If that fails, it returns exclusions that drop every choice."""
            if certain := matching & ~tested_from[depth]:
                return certain & -certain  # one is enough
            if not matching:
                return 0
            axis, to_blame = axes[depth], 0
            for value in range(sizes[axis]):
                if not (blamed := choose(depth + 1, self._still_matching(matching, axis, value))):
                    row[axis] = value
                    return 0
                if not blamed & self._testing[axis]:  # no other value of this axis can help
                    return blamed
                to_blame |= blamed
            return to_blame

        matching = self._all
        for axis in self._testing.keys() - axes:
            matching = self._still_matching(matching, axis, 0)
        return None if choose(0, matching) else tuple(row)

    def _still_matching(self, matching: int, axis: int, value: int) -> int:
        return matching & (~self._testing[axis] | self._naming.get((axis, value), 0))
