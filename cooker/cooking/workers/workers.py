"""Who runs the jobs: the local pool, and a cluster if the config names one. They can serve one cook after another."""

import time
from collections.abc import Iterator, Sequence
from threading import Event
from typing import TYPE_CHECKING

from cooker.base import toolchain
from cooker.base.errors import Diagnostic
from cooker.cooking.workers.job import Crash, Job, Result
from cooker.project.config import Config

if TYPE_CHECKING:
    from cooker.cooking.workers.cluster import Cluster
    from cooker.cooking.workers.pool import Pool

EARLY_WORKERS = 4  # started before the amount of work is known; the others start when it is

_CHECK_EVERY = 0.1  # seconds within one cook. A hot reload would spend a tenth of its time on a check for each step


class Workers:
    """Each way to run gives each job's index and result, in any order."""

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
        from cooker.cooking.workers.cluster import Cluster  # a cook with nothing to do loads neither
        from cooker.cooking.workers.pool import Pool

        self._next_check = 0.0
        if not self._pool or self._settings != (config.jobs, config.timeout, config.cluster):
            self.close()
            self._settings = config.jobs, config.timeout, config.cluster
            self._pool = Pool(config.jobs, config.timeout, self._low_priority)
            self._cluster = Cluster(config.cluster, config.timeout) if config.cluster else None
            self._pool.start(EARLY_WORKERS)

    def run_here(self, jobs: Sequence[Job[Result]]) -> Iterator[tuple[int, Result | Crash]]:
        assert self._pool
        if jobs and time.monotonic() >= self._next_check:
            toolchain.check_unchanged()
            self._next_check = time.monotonic() + _CHECK_EVERY
        return self._pool.run(jobs, self.cancel)

    def run_anywhere(self, jobs: Sequence[Job[Result]]) -> Iterator[tuple[int, Result | Crash]]:
        """For jobs that read no file."""
        return self._cluster.run(jobs, self.cancel) if self._cluster else self.run_here(jobs)

    def run_once_in_each(self, job: Job[None]) -> None:
        """Unless they have run this job already."""
        assert self._pool
        if job != self._run_in_each:
            list(self.run_here([job] * self._pool.started))
            self._run_in_each = job

    def close(self) -> None:
        for each in (self._pool, self._cluster):
            if each:
                each.close()
        self._pool = self._cluster = self._run_in_each = None
