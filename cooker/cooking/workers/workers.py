"""Who runs the jobs: the local pool, and a cluster if the config names one. They can serve one cook after another."""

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

EARLY_WORKERS = 4  # without forks, these start before the amount of work is known, and the others when it is

_CHECK_EVERY = 0.5  # seconds within one cook. A hot reload would spend a tenth of its time on a check for each step


class Workers:
    def __init__(self, low_priority: bool = False) -> None:
        self.cancel = Event()
        """Set it to end a run with Cancelled."""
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
        """Of the local ones, once all have started."""
        return self._pool.size if self._pool else 1

    def start(self, config: Config) -> None:
        """Those that run already stay, if they suit the config."""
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
        """Yields each job's index and result, in any order."""
        self.check_toolchain()
        return self.pool.run(jobs, self.cancel)

    def run_on_cluster(self, jobs: Sequence[Job[Result]]) -> Generator[tuple[int, Result | Crash], None, None]:
        """The same for jobs that read no file."""
        assert self._cluster
        yield from self._cluster.run(jobs, self.cancel)

    def run_once_in_each(self, job: Job[None]) -> None:
        """Unless they have run this job already."""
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
        for each in (self._pool, self._cluster):
            if each:
                each.close()
        self._pool = self._cluster = self._run_in_each = None
