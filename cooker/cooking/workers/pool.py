"""Long-lived worker processes. A crash or a time-out costs one job, and the worker is replaced.

The pools of the standard library fail all pending work when a worker dies, and cannot stop one that hangs.
"""

import pickle
import sys
import threading
import time
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any, Protocol

from cooker.base.errors import CookerError
from cooker.base.processes import Template, available_cores, start_template, start_worker
from cooker.cooking.workers.backlog import Backlog, Seat
from cooker.cooking.workers.inbox import GONE, UNFINISHED, Inbox
from cooker.cooking.workers.job import Answers, Cancelled, Crash, Job, Order, Result

# The pool checks the cancel flag and the clock after this many seconds. In the watcher, an engine may be waiting.
_POLL, _BACKGROUND_POLL = 0.05, 0.005
_OUTDATED_GRACE = 0.5  # a cancelled job may run on for this long: starting a new worker costs too
_SMALLEST_PIPE = 4096  # bytes, as on Windows


class _Process(Protocol):
    @property
    def stdin(self) -> IO[bytes] | None: ...
    @property
    def stdout(self) -> IO[bytes] | None: ...
    def kill(self) -> None: ...
    def wait(self) -> int: ...


class _Worker(Seat):
    def __init__(self, process: _Process) -> None:
        super().__init__()
        self.pending: deque[list[Order]] = deque()
        """The batches that the worker has not answered yet. An empty list stands for one that was abandoned."""
        self.since = time.monotonic()
        self.ready = False
        self.timed_out = False
        self.process = process
        self._pipe_capacity = _capacity(process.stdin)
        self._writer: threading.Thread | None = None

    def send(self, batch: list[Order]) -> None:
        if self._writer:  # the worker has answered since that thread started, so it is reading its pipe again
            self._writer.join()
            self._writer = None
        data, is_busy = pickle.dumps([order.job for order in batch]), bool(self.pending)
        if not is_busy:
            self.since = time.monotonic()
        self.pending.append(batch)
        if is_busy and len(data) > self._pipe_capacity:
            # A job that hangs may keep the worker from reading. This thread must stay free to stop it.
            self._writer = threading.Thread(target=self._write, args=[data], daemon=True)
            self._writer.start()
        else:
            self._write(data)

    def _write(self, data: bytes) -> None:
        assert self.process.stdin
        with suppress(OSError, ValueError):  # the worker has died, which the inbox reports
            self.process.stdin.write(data)
            self.process.stdin.flush()

    def stop(self) -> int:
        """Kills the worker, and returns its exit status."""
        self.process.kill()
        status = self.process.wait()
        self.close_input()
        return status

    def close_input(self) -> None:
        assert self.process.stdin
        with suppress(OSError):
            self.process.stdin.close()


def _capacity(pipe: IO[bytes] | None) -> int:
    """Returns how many bytes can be written to the empty pipe without waiting for its reader."""
    if sys.platform == "linux" and pipe:
        import fcntl

        return fcntl.fcntl(pipe, fcntl.F_GETPIPE_SZ)
    return _SMALLEST_PIPE


class Pool:
    def __init__(self, size: int | None, timeout: float, low_priority: bool = False, forks: bool = False) -> None:
        """With `forks`, the workers are copies of one process that has warmed up the compiler."""
        self.size, self.forks = size or available_cores(), forks
        self.seconds = defaultdict[type, float](float)
        """The time that workers have spent, by the class of the job."""
        self.outstanding = 0
        """How many orders have no answer yet."""
        self._timeout, self._low_priority = timeout, low_priority
        self._workers: list[_Worker] = []
        self._template: Template | None = None
        self._backlog = Backlog(self._workers)
        self._alone: deque[Order] = deque()  # these run singly after a crash, to find the job that causes it
        self._retried: set[Order] = set()
        self._inbox = Inbox[_Worker]()
        self._failed_starts = 0

    @property
    def started(self) -> int:
        return len(self._workers)

    def start(self, wanted: int) -> None:
        """Starts workers until `wanted` run or the pool is full. They take a while to load, so it pays to ask early."""
        while len(self._workers) < min(wanted, self.size):
            try:
                worker = _Worker(self._new_process())
            except OSError as error:  # too many processes, too little memory, or a virus scanner's veto
                self._count_failed_start(error.strerror or str(error))
                continue
            assert worker.process.stdout
            self._inbox.watch(worker, worker.process.stdout)
            self._workers.append(worker)
            for index, worker in enumerate(self._workers):
                worker.place = index / len(self._workers)

    def submit(self, order: Order) -> None:
        self._backlog.add(order)
        self.outstanding += 1

    def hand_out(self) -> None:
        """Sends the orders that have been submitted, as far as workers are free for them."""
        with self._closed_on_error():
            self.start(self.outstanding)
            self._dispatch()

    def exchange(self, cancel: threading.Event, may_wait: bool = True) -> Answers:
        """Returns the answers that have come, which may be none. Their workers get new orders at once."""
        if cancel.is_set():
            raise Cancelled
        now, timeout = time.monotonic(), _BACKGROUND_POLL if self._low_priority else _POLL
        with self._closed_on_error():
            messages = self._inbox.receive(timeout if may_wait else 0)
            answers = [answer for message in messages for answer in self._receive(*message)]
            self._stop_overdue(now)
            self.outstanding -= len(answers)
            self._dispatch()
        return answers

    def abandon(self) -> None:
        """Forgets the orders that have no answer yet."""
        self.outstanding = 0
        self._backlog.clear()
        self._alone.clear()
        self._retried.clear()
        for worker in self._workers:
            worker.pending = deque([] for _ in worker.pending)

    def finish_abandoned(self, cancel: threading.Event) -> None:
        """Waits until each abandoned job has ended or has been stopped. Nothing else stops one while the pool rests."""
        while any(worker.pending for worker in self._workers):
            self.exchange(cancel)

    def run(self, jobs: Sequence[Job[Result]], cancel: threading.Event) -> Iterator[tuple[int, Result | Crash]]:
        """Yields each job's index and result, in any order."""
        indices = {Order(job, family="any"): index for index, job in enumerate(jobs)}
        try:
            for order in indices:
                self.submit(order)
            while self.outstanding:
                self.hand_out()
                yield from ((indices[order], result) for order, result in self.exchange(cancel))
        finally:
            self.abandon()

    def close(self) -> None:
        if self._template:
            self._template.close()
            self._template = None
            for worker in self._workers:
                worker.close_input()
        else:
            for worker in self._workers:  # kill all before waiting for any, since each takes a while to end
                worker.process.kill()
            for worker in self._workers:
                worker.stop()
        self._workers.clear()
        self._inbox.clear()

    @contextmanager
    def _closed_on_error(self) -> Iterator[None]:
        """Ends all workers if an exception, such as Ctrl-C, interrupts the traffic with them. New ones start on demand.

        Answers are matched to batches by their order alone. So after a lost message, a worker's later results would go
        to the wrong jobs.
        """
        try:
            yield
        except BaseException:
            self.close()
            raise

    def _new_process(self) -> _Process:
        if sys.platform == "linux" and self.forks:
            from cooker.cooking.workers.forks import ForkedProcess

            if not self._template or self._template.process.poll() is not None:
                self._template = start_template(self._low_priority)
            return ForkedProcess(self._template)
        return start_worker(self._low_priority)

    def _dispatch(self) -> None:
        for worker in self._workers:
            if self._alone and not worker.pending:
                worker.send([self._alone.popleft()])
        if self._backlog:
            idle = [worker for worker in self._workers if not worker.pending]
            # A second batch keeps a worker busy between two short ones. None should wait behind a long one.
            busy = [
                worker
                for worker in self._workers
                if len(worker.pending) == 1 and self._backlog.is_short(worker.pending[0])
            ]
            for worker, batch in self._backlog.assign(idle, [] if self._alone else busy):
                worker.send(batch)

    def _receive(self, worker: _Worker, message: Any) -> Answers:
        worker.since = time.monotonic()
        if message is UNFINISHED:
            return []
        if worker.timed_out and message is not GONE:  # taking this late answer would put the blame on its next batch
            return []
        if not worker.ready and message is not GONE:  # a worker's first message only says that it is ready
            worker.ready = True
            return []
        batch = worker.pending.popleft() if worker.pending else []
        if message is not GONE:
            results, seconds = message
            if batch:
                self._backlog.learn(batch, seconds)
                self.seconds[type(batch[0].job)] += seconds
            return list(zip(batch, results, strict=False))
        crash = self._bury(worker)
        self._alone += (order for each in worker.pending for order in each)
        # The worker may have been killed from outside, even before it got this job, so a job gets a second try.
        is_certain = worker.timed_out or (worker.ready and self._retried.issuperset(batch))
        if len(batch) == 1 and is_certain:
            return [(batch[0], crash)]
        self._retried.update(batch)
        self._alone += batch
        return []

    def _stop_overdue(self, now: float) -> None:
        """Kills each worker whose batch is past its time limit.

        All answers that had come by `now` must have been received.
        """
        for worker in self._workers:
            if worker.pending and worker.ready and not worker.timed_out:
                limit = self._timeout if worker.pending[0] else _OUTDATED_GRACE
                if now - worker.since > limit:
                    worker.timed_out = True
                    worker.process.kill()

    def _bury(self, worker: _Worker) -> Crash:
        status = worker.stop()
        if worker in self._workers:
            self._workers.remove(worker)
        if worker.ready:
            self._failed_starts = 0
        else:
            self._count_failed_start(f"exit status {status}")
        if worker.timed_out:
            return Crash(
                f"the compiler was stopped after {self._timeout:g} seconds (the config's 'timeout')", is_fatal=True
            )
        return Crash(f"the compiler crashed (exit status {status})", is_fatal=True)

    def _count_failed_start(self, why: str) -> None:
        self._failed_starts += 1
        if self._failed_starts > self.size + 2:
            raise CookerError(f"worker processes fail to start ({why})")
