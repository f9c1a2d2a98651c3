"""Joins the orders of first use of several runs into one order for a loading screen."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Generic, TypeVar

Item = TypeVar("Item", bound=Hashable)


class Ranking(Generic[Item]):
    """Ranks each use by the earliest position that it has in any run, because a player may take any tester's path.

    If one use comes before another in every run that has the second, it ranks before it. An average of the positions
    would not keep that rule.
    """

    def __init__(self) -> None:
        self._earliest: dict[Item, int] = {}
        self._runs: Counter[Item] = Counter()

    def add_run(self, run: Iterable[Item]) -> None:
        earliest, distinct = self._earliest, list(dict.fromkeys(run))
        self._runs.update(distinct)
        for position, item in enumerate(distinct):
            if earliest.setdefault(item, position) > position:
                earliest[item] = position

    def rank(self, item: Item) -> tuple[int, int]:
        """Returns an item's sort key. Of two items with the same position, the one that more runs have comes first."""
        return self._earliest[item], -self._runs[item]


def places_among(known: Mapping[Item, int], ranked: Sequence[Item]) -> dict[int, list[Item]]:
    """Puts each new item right after the known one that last came before it in `ranked`. No known item moves.

    `known` gives the index of each item in the present order. The result gives the items to insert before each index.
    """
    places: dict[int, list[Item]] = {}
    place = 0
    for item in ranked:
        if item in known:
            place = known[item] + 1
        else:
            places.setdefault(place, []).append(item)
    return places
