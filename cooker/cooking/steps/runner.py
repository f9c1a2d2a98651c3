"""Gets the results of jobs for the tasks of a cook: from a cache, from the workers, or from a cluster."""

from collections import defaultdict, deque
from collections.abc import Callable, Generator
from typing import Any, TypeVar

from cooker.cooking.workers.job import Answers, Cancelled, Crash, Order
from cooker.cooking.workers.tasks import Promise, Tasks
from cooker.cooking.workspace import Workspace

Result = TypeVar("Result")

_RECENT = 3072  # this many results stay in memory, so that equal jobs share one even without a cache


class Runner:
    def __init__(self, workspace: Workspace) -> None:
        self.tasks = Tasks()
        self._workspace, self._workers = workspace, workspace.workers
        self._recent: dict[bytes, Promise[Any]] = {}
        self._sought: dict[type, dict[bytes, Order]] = defaultdict(dict)  # by the type of the result
        self._open: dict[Order, tuple[Promise[Any], bytes | None]] = {}
        self._chores: deque[Callable[[], object]] = deque()
        self._for_cluster: list[Order] = []
        self._from_cluster: Generator[tuple[Order, object], None, None] | None = None

    def run(self) -> None:
        """Returns when all tasks have ended."""
        try:
            self.tasks.run(self._exchange)
        finally:
            self._workers.pool.abandon()
            if self._from_cluster:
                self._from_cluster.close()
        while self._chores:
            self._chores.popleft()()

    def in_spare_time(self, chore: Callable[[], object]) -> None:
        """Runs the chore when this thread would otherwise wait for the workers, or else after the last task."""
        self._chores.append(chore)

    def here(self, order: Order, result_type: type[Result]) -> Promise[Result | Crash]:
        """Orders a job that reads files. So it runs on this machine, and its result is not kept."""
        promise: Promise[Result | Crash] = Promise()
        self._open[order] = promise, None
        self._workers.pool.submit(order)
        return promise

    def cached(self, key: bytes, order: Order, result_type: type[Result]) -> Promise[Result | Crash]:
        """Orders a job that is a pure function of what its key covers. It runs only if no cache has the result."""
        if key in self._recent:
            promise = self._recent[key] = self._recent.pop(key)
        elif key in self._sought[result_type]:
            promise = self._open[self._sought[result_type][key]][0]
        else:
            promise = self._recent[key] = Promise()
            self._sought[result_type][key], self._open[order] = order, (promise, key)
            if len(self._recent) > _RECENT:
                del self._recent[next(iter(self._recent))]
        return promise

    def _exchange(self, may_wait: bool) -> None:
        if self._workers.cancel.is_set():  # the pool would not notice while the caches have every result
            raise Cancelled
        config, pool = self._workspace.config, self._workers.pool
        # A question to a shared cache takes a round trip, so they are saved up for as long as the workers have work.
        if not config.shared_cache or (may_wait and pool.outstanding < 2 * pool.size and not self._from_cluster):
            may_wait &= not self._ask_the_caches()
        if not pool.outstanding and not may_wait:
            return
        for order, result in self._from_pool(may_wait) if pool.outstanding else self._next_from_cluster():
            promise, key = self._open.pop(order)
            if key:
                self._workspace.runs[type(order.job).__name__] += 1
                if not isinstance(result, Crash):
                    self._workspace.results.put(key, result)
            self.tasks.keep(promise, result)

    def _from_pool(self, may_wait: bool) -> Answers:
        cache, pool = self._workspace.cache, self._workers.pool
        pool.hand_out()
        self._workers.check_toolchain()  # while the workers are busy, and before any of their answers counts
        has_chores = bool(self._chores) or cache.is_worth_a_flush
        answers = pool.exchange(self._workers.cancel, may_wait and not has_chores)
        if may_wait and has_chores and not answers:
            (self._chores.popleft() if self._chores else cache.flush)()
        return answers

    def _ask_the_caches(self) -> bool:
        """Looks up the waiting jobs in the caches, and submits those that are not there.

        Returns whether any was there.
        """
        knew_any = False
        while self._sought:
            result_type, orders = self._sought.popitem()
            results: dict[bytes, object] = self._workspace.results.get_many(list(orders), result_type)
            knew_any |= bool(results)
            for key, order in orders.items():
                if key in results:
                    self.tasks.keep(self._open.pop(order)[0], results[key])
                elif self._workspace.config.cluster:
                    self._for_cluster.append(order)
                else:
                    self._workers.pool.submit(order)
        return knew_any

    def _next_from_cluster(self) -> Answers:
        """Returns the cluster's next answer, if any.

        The cluster gets its jobs in rounds, since it needs many at once to make up its batches.
        """
        if not self._from_cluster:
            self._workers.check_toolchain()
            orders, self._for_cluster = self._for_cluster, []
            results = self._workers.run_on_cluster([order.job for order in orders])
            self._from_cluster = ((orders[index], result) for index, result in results)
        if answer := next(self._from_cluster, None):
            return [answer]
        self._from_cluster = None
        return []
