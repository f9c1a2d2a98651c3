"""Long-lived worker processes. A crash or a time-out costs one job, and the worker is replaced.

The pools of the standard library fail all pending work when a worker dies, and cannot stop one that hangs.
"""

import pickle
import queue
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from cooker.base.errors import CookerError
from cooker.base.processes import available_cores, start_worker
from cooker.cooking.workers.job import Cancelled, Crash, Job, Result

# Seconds between looks at the cancel flag and the clock. In the background, an engine may be waiting.
_POLL, _BACKGROUND_POLL = 0.05, 0.005
_OUTDATED_GRACE = 0.5  # a cancelled job may run on for this long: starting a new worker costs too
_BATCH_SECONDS = 0.02  # short jobs travel together, since a message costs as much as some of them
_MAX_BATCH = 64
_QUEUED = 2  # batches at each worker, so that none idles between them

_GONE = object()


class _Worker:
    def __init__(self, results: "queue.SimpleQueue[tuple[_Worker, Any]]", low_priority: bool) -> None:
        self.pending: deque[list[int]] = deque()
        """The indices of the jobs in each batch. An empty list stands for one that nobody waits for any more."""
        self.since = time.monotonic()
        self.ready = False
        self.timed_out = False
        self.process = start_worker(low_priority)
        threading.Thread(target=self._read, args=[results], daemon=True).start()

    def send(self, batch: list[int], jobs: Sequence[object]) -> None:
        assert self.process.stdin
        if not self.pending:
            self.since = time.monotonic()
        self.pending.append(batch)
        with suppress(OSError):  # it has died, which the reader reports
            self.process.stdin.write(pickle.dumps([jobs[index] for index in batch]))
            self.process.stdin.flush()

    def stop(self) -> None:
        assert self.process.stdin
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            self.process.stdin.close()

    def _read(self, results: "queue.SimpleQueue[tuple[_Worker, Any]]") -> None:
        assert self.process.stdout
        with self.process.stdout as stream, suppress(EOFError, OSError, pickle.UnpicklingError):
            self.ready = pickle.load(stream)
            self.since = time.monotonic()
            while True:
                results.put((self, pickle.load(stream)))
        results.put((self, _GONE))


class Pool:
    def __init__(self, size: int | None, timeout: float, low_priority: bool = False) -> None:
        self.size = size or available_cores()
        self._timeout, self._low_priority = timeout, low_priority
        self._workers: list[_Worker] = []
        self._results: queue.SimpleQueue[tuple[_Worker, Any]] = queue.SimpleQueue()
        self._failed_starts = 0

    @property
    def started(self) -> int:
        return len(self._workers)

    def start(self, wanted: int) -> None:
        """Workers take a while to load, so a caller that will need them can ask early."""
        while len(self._workers) < min(wanted, self.size):
            try:
                self._workers.append(_Worker(self._results, self._low_priority))
            except OSError as error:  # too many processes, too little memory, or a virus scanner's veto
                self._count_failed_start(error.strerror or str(error))

    def run(self, jobs: Sequence[Job[Result]], cancel: threading.Event) -> Iterator[tuple[int, Result | Crash]]:
        waiting, left = list(range(len(jobs))), len(jobs)
        alone: list[int] = []  # after a crash, so that it costs only the job that causes it
        retried: set[int] = set()
        started = time.monotonic()
        try:
            while left:
                if cancel.is_set():
                    raise Cancelled
                self.start(left)
                self._stop_overdue()
                per_second = (len(jobs) - left) / len(self._workers) / max(time.monotonic() - started, 1e-6)
                self._dispatch(jobs, alone, 1)
                self._dispatch(jobs, waiting, min(int(_BATCH_SECONDS * per_second) + 1, _MAX_BATCH))
                try:
                    worker, results = self._results.get(timeout=_BACKGROUND_POLL if self._low_priority else _POLL)
                except queue.Empty:
                    continue
                batch = worker.pending.popleft() if worker.pending else []
                worker.since = time.monotonic()
                if results is _GONE:
                    results = [self._bury(worker)]
                    alone += (index for each in worker.pending for index in each)
                    # It may have been killed from outside, even before it got this job.
                    is_certain = worker.timed_out or (worker.ready and retried.issuperset(batch))
                    if len(batch) > 1 or not is_certain:
                        retried.update(batch)
                        alone += batch
                        continue
                left -= len(batch)
                yield from zip(batch, results, strict=False)
        finally:
            for worker in self._workers:
                worker.pending = deque([] for _ in worker.pending)

    def close(self) -> None:
        for worker in self._workers:  # all at once, since each takes a while to end
            worker.process.kill()
        while self._workers:
            self._workers.pop().stop()

    def _dispatch(self, jobs: Sequence[object], waiting: list[int], size: int) -> None:
        count = len(self._workers)
        while waiting:
            worker = min(self._workers, key=lambda worker: len(worker.pending))
            # The last jobs wait for a free worker, so that none is stuck behind a long one.
            if len(worker.pending) >= (_QUEUED if len(waiting) > count else 1):
                return
            # Neighbouring jobs share code that a worker remembers, so each worker has its own part of the list.
            start = self._workers.index(worker) * len(waiting) // count
            end = start + min(size, len(waiting) // (2 * _QUEUED * count) + 1)
            worker.send(waiting[start:end], jobs)
            del waiting[start:end]

    def _stop_overdue(self) -> None:
        now = time.monotonic()
        for worker in self._workers:
            if worker.pending and worker.ready and not worker.timed_out:
                limit = self._timeout if worker.pending[0] else _OUTDATED_GRACE
                if now - worker.since > limit and self._results.empty():
                    worker.timed_out = True
                    worker.process.kill()

    def _bury(self, worker: _Worker) -> Crash:
        worker.stop()
        if worker in self._workers:
            self._workers.remove(worker)
        if worker.ready:
            self._failed_starts = 0
        else:
            self._count_failed_start(f"exit status {worker.process.returncode}")
        if worker.timed_out:
            return Crash(
                f"the compiler was stopped after {self._timeout:g} seconds (the config's 'timeout')", is_fatal=True
            )
        return Crash(f"the compiler crashed (exit status {worker.process.returncode})", is_fatal=True)

    def _count_failed_start(self, why: str) -> None:
        self._failed_starts += 1
        if self._failed_starts > self.size + 2:
            raise CookerError(f"worker processes fail to start ({why})")
