"""Runs jobs on the workers of a Dask scheduler, in batches.

A job carries all that it needs, so workers share no files. Each thread of a worker hands its batch to a process of
our own pool, so that a compiler's crash costs one job there too.
"""

import math
import pickle
import queue
import threading
import time
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct

from cooker.base import toolchain
from cooker.base.errors import CookerError, Diagnostic, PluginError
from cooker.base.plugins import Plugin
from cooker.cooking.workers.job import Cancelled, Crash, Job, Result
from cooker.cooking.workers.pool import Pool

_MAX_BATCH = 48  # this many jobs take about 200 ms, and Dask spends 2 ms on each task
_CONNECT_SECONDS = 10
_WAIT_FOR_WORKERS = 30
_LOOK_EVERY = 0.5

_thread = threading.local()


class _Toolchain(Struct, frozen=True):
    """A job that returns the keys of the cooker and the plugins with which a worker would run the other jobs."""

    used: tuple[Plugin, ...]

    def run(self) -> tuple[bytes, ...]:
        return toolchain.of_cooker(), *map(toolchain.of_plugin, self.used)


class _TaskCancelled(threading.Event):
    """An event that is set once the current Dask task is cancelled.

    Dask cannot stop a thread. It only marks the task, when its future is cancelled or its client has gone.
    """

    def __init__(self, worker: Any) -> None:
        super().__init__()
        self._task = worker.state.tasks[worker.get_current_task()]

    def is_set(self) -> bool:
        return bool(self._task.state == "cancelled")


def _run_batch(jobs: bytes, question: bytes, expected: tuple[bytes, ...], timeout: float) -> bytes | str:
    """Runs on a Dask worker. Returns the pickled results, or the worker's address if its toolchain differs."""
    from distributed import get_worker

    if getattr(_thread, "timeout", None) != timeout:
        if hasattr(_thread, "pool"):
            _thread.pool.close()
        _thread.pool, _thread.timeout = Pool(1, timeout), timeout
    worker = get_worker()
    cancel = _TaskCancelled(worker)
    try:
        [(_, actual)] = _thread.pool.run([pickle.loads(question)], cancel)
        if actual != expected:
            return str(worker.address)
        return pickle.dumps(list(_thread.pool.run(pickle.loads(jobs), cancel)))
    except Cancelled:
        _thread.pool.close()
        return b""  # nobody waits for this answer


class Cluster:
    def __init__(self, address: str, timeout: float) -> None:
        self.warnings: list[Diagnostic] = []
        self._address, self._timeout = address, timeout
        self._client: Any = None
        self._refused: set[str] = set()

    def run(self, jobs: Sequence[Job[Result]], cancel: threading.Event) -> Iterator[tuple[int, Result | Crash]]:
        if not jobs:
            return
        plugins = {
            plugin for job in jobs for field in ("compiler", "remapper") if (plugin := getattr(job, field, None))
        }
        question = _Toolchain(tuple(plugins))
        done: queue.SimpleQueue[Any] = queue.SimpleQueue()
        running: dict[Any, range] = {}

        def submit(batch: range) -> None:
            payload = pickle.dumps([jobs[index] for index in batch]), pickle.dumps(question), question.run()
            # This is only a preference, or the batch would wait for ever once those workers have gone.
            preferred = {"workers": list(self._usable_workers()), "allow_other_workers": True} if self._refused else {}
            future = self._client.submit(_run_batch, *payload, self._timeout, pure=False, **preferred)
            running[future] = batch
            future.add_done_callback(done.put)

        try:
            for batch in _batches(len(jobs), sum(self._usable_workers().values())):
                submit(batch)
            while running:
                future = self._next(done, cancel)
                batch, answer = running.pop(future), self._result(future)
                if isinstance(answer, bytes):
                    yield from ((batch[index], result) for index, result in pickle.loads(answer))
                else:
                    self._refuse(answer)
                    submit(batch)
        finally:
            if running:
                self._client.cancel(list(running))

    def close(self) -> None:
        if self._client:
            self._client.close()

    def _next(self, done: "queue.SimpleQueue[Any]", cancel: threading.Event) -> Any:
        while not cancel.is_set():
            try:
                return done.get(timeout=_LOOK_EVERY)
            except queue.Empty:
                self._usable_workers()
        raise Cancelled

    def _result(self, future: Any) -> bytes | str:
        try:
            answer: bytes | str = future.result()
        except Exception as error:  # whatever a worker or the scheduler raised
            advice = "Check that this version of the cooker is installed on each of its machines"
            raise CookerError(f"the cluster failed: {error!r}. {advice}") from error
        return answer

    def _refuse(self, worker: str) -> None:
        if worker not in self._refused:
            self._refused.add(worker)
            message = f"the worker {worker} is refused: it has another version of the cooker or the compiler"
            self.warnings.append(Diagnostic("warning", None, None, message))

    def _usable_workers(self) -> dict[str, int]:
        """Returns the number of threads of each worker that is not refused.

        It waits a while if the cluster has no workers, since they may be starting.
        """
        deadline = time.monotonic() + _WAIT_FOR_WORKERS
        while not (workers := self._workers()):
            if time.monotonic() > deadline:
                raise CookerError(f"the cluster at {self._address} has had no workers for {_WAIT_FOR_WORKERS} seconds")
            time.sleep(_LOOK_EVERY)
        if workers.keys() <= self._refused:
            raise CookerError("every worker is refused: each has another version of the cooker or the compiler")
        return {worker: threads for worker, threads in workers.items() if worker not in self._refused}

    def _workers(self) -> dict[str, int]:
        try:
            import distributed
        except ImportError:
            raise PluginError('a cluster needs an extra: pip install "shader-cooker[cluster]"') from None
        connect: Any = distributed.Client
        try:
            self._client = self._client or connect(self._address, timeout=_CONNECT_SECONDS, set_as_default=False)
            return dict(self._client.nthreads())
        except Exception as error:  # Dask has no one type for these
            raise CookerError(f"cannot reach the cluster at {self._address}: {error}") from error


def _batches(count: int, threads: int) -> Iterator[range]:
    """Yields the indices of each batch's jobs. Batches shrink towards the end, so that all threads finish together."""
    start = 0
    while start < count:
        size = min(max(math.ceil((count - start) / (2 * threads)), 4), _MAX_BATCH, math.ceil(count / threads))
        yield range(start, min(start + size, count))
        start += size
