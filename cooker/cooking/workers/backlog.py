"""The jobs that wait for a worker, and the choice of which goes where.

Two wishes pull apart. A worker should stay with a family of jobs, whose headers it has in memory. And a long job should
start early, or the cook ends with one core at work. So workers keep to their families, until the work that is left is
so little that the longest job has to start.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice
from typing import TypeVar

from cooker.cooking.workers.job import Order

_BATCH_SECONDS = 0.01  # short jobs travel together, since a message costs as much as some of them
_MAX_BATCH = 64
_MARGIN = 1.5  # estimates are rough, so the longest job starts once this many times its work fills a worker's share
_COMPARED = 64  # a free worker takes the heaviest of this many families that no worker has yet
_REMEMBERED = 64  # the number of families that are remembered for each worker


class Seat:
    """What the backlog needs to know about a worker to choose its jobs."""

    def __init__(self) -> None:
        self.families: dict[str | None, None] = {}
        """The families that the worker has run jobs of, with the latest last."""
        self.place = 0.0
        """Where the worker starts in a family's list, from 0 to 1. Neighbours in that list share the most code."""


AnySeat = TypeVar("AnySeat", bound=Seat)


class _Families:
    """Holds waiting orders by their family, each family in the order of arrival."""

    def __init__(self) -> None:
        self.lists: dict[str | None, list[Order]] = {}
        self._weights = defaultdict[str | None, float](float)
        self._unclaimed: dict[str | None, None] = {}

    def add(self, order: Order, is_known: bool) -> None:
        if order.family not in self.lists and not is_known:
            self._unclaimed[order.family] = None
        self.lists.setdefault(order.family, []).append(order)
        self._weights[order.family] += order.size

    def remove(self, family: str | None, start: int, end: int) -> None:
        self._unclaimed.pop(family, None)
        self._weights[family] -= sum(order.size for order in self.lists[family][start:end])
        del self.lists[family][start:end]
        if not self.lists[family]:
            del self.lists[family], self._weights[family]

    def for_seat(self, seat: Seat, may_steal: bool) -> list[Order] | None:
        for family in reversed(seat.families):
            if family in self.lists:
                return self.lists[family]
        if self._unclaimed:
            return self._heaviest(islice(self._unclaimed, _COMPARED))
        return self._heaviest(self.lists) if may_steal and self.lists else None

    def _heaviest(self, families: Iterable[str | None]) -> list[Order]:
        return self.lists[max(families, key=self._weights.__getitem__)]


class Backlog:
    def __init__(self, seats: Sequence[Seat]) -> None:
        """`seats` is the pool's own list, which changes as workers come and go."""
        self._seats = seats
        self._seconds_per_size: dict[type, float] = {}
        self.clear()

    def __len__(self) -> int:
        return len(self._waiting)

    def clear(self) -> None:
        self._waiting: set[Order] = set()
        self._ahead = 0.0
        self._longest: list[tuple[float, int, Order]] = []
        self._arrivals = count()
        # Jobs without a family finish what was begun. They go early, so that the main process gets its work evenly.
        self._first, self._finishing, self._rest = _Families(), _Families(), _Families()

    def add(self, order: Order) -> None:
        self._waiting.add(order)
        self._ahead += order.ahead
        if len(self._longest) > 2 * len(self._waiting):  # an entry keeps its job in memory
            self._longest = sorted(entry for entry in self._longest if entry[2] in self._waiting)
        if order.ahead:
            heapq.heappush(self._longest, (-order.ahead, next(self._arrivals), order))
        is_known = order.family is not None and any(order.family in seat.families for seat in self._seats)
        self._class_of(order).add(order, is_known)

    def learn(self, batch: list[Order], seconds: float) -> None:
        kind, measured = type(batch[0].job), seconds / sum(order.size for order in batch)
        self._seconds_per_size[kind] = (self._seconds_per_size.get(kind, measured) + measured) / 2

    def is_short(self, batch: list[Order]) -> bool:
        return sum(map(self._seconds, batch)) < 3 * _BATCH_SECONDS

    def assign(self, idle: list[AnySeat], busy: list[AnySeat]) -> Iterator[tuple[AnySeat, list[Order]]]:
        """Yields at most one batch for each of these workers.

        A busy worker gets one only while there is enough work for all.
        """
        idle = list(idle)
        while idle and not self._first.lists and (order := self._urgent()):
            seat = next((each for each in idle if order.family in each.families), idle[0])
            idle.remove(seat)
            orders = self._class_of(order).lists[order.family]
            yield seat, self._take(seat, orders, orders.index(order), 1)
        for may_steal in (False, True):
            for seat in list(idle):
                if batch := self._batch_for(seat, may_steal):
                    idle.remove(seat)
                    yield seat, batch
        for seat in busy:
            if len(self) > len(self._seats) and (self._first.lists or not self._urgent()):
                yield seat, self._batch_for(seat, may_steal=True)

    def _urgent(self) -> Order | None:
        while self._longest and self._longest[0][2] not in self._waiting:
            heapq.heappop(self._longest)
        if self._longest and self._longest[0][2].ahead * _MARGIN * len(self._seats) >= self._ahead:
            return self._longest[0][2]
        return None

    def _batch_for(self, seat: Seat, may_steal: bool) -> list[Order]:
        families = next((each for each in (self._first, self._finishing) if each.lists), self._rest)
        if not (orders := families.for_seat(seat, may_steal or families is self._finishing)):
            return []
        start = 0 if families is self._finishing else int(seat.place * len(orders))
        most = min(len(self) // (4 * len(self._seats)) + 1, _MAX_BATCH)
        length, seconds = 1, self._seconds(orders[start])
        for order in orders[start + 1 : start + most]:
            seconds += self._seconds(order)
            if seconds > _BATCH_SECONDS or type(order.job) is not type(orders[start].job):
                break
            length += 1
        return self._take(seat, orders, start, length)

    def _take(self, seat: Seat, orders: list[Order], start: int, length: int) -> list[Order]:
        batch, family = orders[start : start + length], orders[start].family
        self._class_of(batch[0]).remove(family, start, start + length)
        self._waiting.difference_update(batch)
        self._ahead -= sum(order.ahead for order in batch)
        if not self._waiting:
            self.clear()
        if family is not None:
            seat.families.pop(family, None)
            seat.families[family] = None
            if len(seat.families) > _REMEMBERED:
                del seat.families[next(iter(seat.families))]
        return batch

    def _class_of(self, order: Order) -> _Families:
        if order.goes_first:
            return self._first
        return self._finishing if order.family is None else self._rest

    def _seconds(self, order: Order) -> float:
        """Returns the estimated time of an order. A job of a class that has not run yet counts as long."""
        return order.size * self._seconds_per_size.get(type(order.job), 1)
