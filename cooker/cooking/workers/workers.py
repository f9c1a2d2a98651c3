"""Holds the local pool, and a cluster if the config names one. Both can serve one cook after another."""

import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from threading import Event
from typing import TYPE_CHECKING

from cooker.base import toolchain
from cooker.base.errors import CookerError, Diagnostic
from cooker.cooking.workers.job import Crash, Job, Result
from cooker.project.config import Config

if TYPE_CHECKING:
    from cooker.cooking.workers.cluster import Cluster
    from cooker.cooking.workers.pool import Pool

EARLY_WORKERS = 4  # without forks, this many workers start before the amount of work is known

_CHECK_EVERY = 0.5  # seconds between checks of the toolchain, which at each step would cost a tenth of a hot reload


class Workers:
    def __init__(self, low_priority: bool = False) -> None:
        self.cancel = Event()
        """Setting this event makes the running cook raise Cancelled."""
        self._low_priority = low_priority
        self._settings: object = None
        self._pool: Pool | None = None
        self._cluster: Cluster | None = None
        self._run_in_each: object = None
        self._next_check = 0.0

    @property
    def warnings(self) -> list[Diagnostic]:
        return self._cluster.warnings if self._cluster else []

    @property
    def count(self) -> int:
        """The number of local workers, once all have started."""
        return self._pool.size if self._pool else 1

    def start(self, config: Config) -> None:
        """Starts the workers for a config. Workers that run already stay, if they suit it."""
        from cooker.base import processes  # a cook with nothing to do loads none of these
        from cooker.cooking.workers.pool import Pool

        self._next_check = 0.0
        if not self._pool or self._settings != (config.jobs, config.timeout, config.cluster):
            self.close()
            self._settings = config.jobs, config.timeout, config.cluster
            self._pool = Pool(config.jobs, config.timeout, self._low_priority, processes.CAN_FORK)
            try:
                self._pool.start(1 if processes.CAN_FORK else EARLY_WORKERS)
            except BaseException:
                self.close()  # or the next call would keep this pool, and never make the cluster
                raise
            if config.cluster:
                from cooker.cooking.workers.cluster import Cluster

                self._cluster = Cluster(config.cluster, config.timeout)

    @property
    def pool(self) -> "Pool":
        assert self._pool
        return self._pool

    def check_toolchain(self) -> None:
        if time.monotonic() >= self._next_check:
            toolchain.check_unchanged()
            self._next_check = time.monotonic() + _CHECK_EVERY

    def run_here(self, jobs: Sequence[Job[Result]]) -> Iterator[tuple[int, Result | Crash]]:
        """Runs the jobs on this machine. Yields each job's index and result, in any order."""
        self.check_toolchain()
        return self.pool.run(jobs, self.cancel)

    def run_on_cluster(self, jobs: Sequence[Job[Result]]) -> Generator[tuple[int, Result | Crash], None, None]:
        """Runs jobs that read no file on the cluster. Yields each job's index and result, in any order."""
        assert self._cluster
        yield from self._cluster.run(jobs, self.cancel)

    def run_once_in_each(self, job: Job[None]) -> None:
        """Runs the job in each local worker that has started, unless this has been done for the same job already."""
        assert self._pool
        if job != self._run_in_each:
            list(self.run_here([job] * self._pool.started))
            self._run_in_each = job

    def finish_abandoned(self) -> None:
        """Call this before a long rest, or a cancelled job that hangs keeps a core busy until the next cook."""
        if self._pool:
            with suppress(CookerError):  # the next cook reports workers that fail to start
                self._pool.finish_abandoned(self.cancel)

    def close(self) -> None:
        for runner in (self._pool, self._cluster):
            if runner:
                runner.close()
        self._pool = self._cluster = self._run_in_each = None
