"""A worker process: lists of jobs come pickled on standard input, and results go the same way on standard output."""

import gc
import os
import pickle
import queue
import sys
import threading
from contextlib import suppress
from typing import BinaryIO

import cooker.cooking.steps.jobs
import cooker.cooking.steps.prepare  # noqa: F401  (both load now, while the parent is still planning)
from cooker import _native
from cooker.base.errors import CookerError
from cooker.cooking.workers.job import Crash, Job

MAX_MEMORY = 4 << 30  # a macro that doubles itself forty times must not take the machine down
_COLLECT_AFTER = 500_000  # new objects
_IDLE_SECONDS = 1


def main() -> None:
    if not sys.stderr:  # it is closed, and the next file would take its number
        os.open(os.devnull, os.O_WRONLY)
    requests, results = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # A library that loads on Windows looks at standard input, and would wait for as long as a thread reads it.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # whatever a compiler prints must not get among the results
    _native.become_worker(requests.fileno(), MAX_MEMORY, "--low-priority" in sys.argv)
    jobs: queue.SimpleQueue[list[Job[object]]] = queue.SimpleQueue()
    threading.Thread(target=_receive, args=[requests, jobs], daemon=True).start()
    gc.freeze()
    gc.set_threshold(_COLLECT_AFTER)
    result: object = True  # says that the worker is ready
    with suppress(OSError):  # the parent has gone
        while True:
            results.write(pickle.dumps(result))
            results.flush()
            result = [_run(job) for job in _next(jobs)]
    os._exit(0)


def _next(jobs: "queue.SimpleQueue[list[Job[object]]]") -> list[Job[object]]:
    """Nearly all that a worker makes, it remembers. So it looks for garbage when it has time."""
    try:
        return jobs.get(timeout=_IDLE_SECONDS)
    except queue.Empty:
        gc.collect()
        return jobs.get()


def _receive(stream: BinaryIO, jobs: "queue.SimpleQueue[list[Job[object]]]") -> None:
    """The pipe closes when the parent ends, however it does. Then so does this process."""
    try:
        while True:
            jobs.put(pickle.load(stream))
    finally:
        os._exit(0)


def _run(job: Job[object]) -> object:
    try:
        return job.run()
    except CookerError as error:
        return Crash(error.diagnostic.message)
    except (MemoryError, RecursionError):
        return Crash("the shader is too large or too deeply nested to compile")
    except Exception as error:
        from traceback import extract_tb

        frames = " > ".join(f"{each.filename}:{each.lineno}" for each in extract_tb(error.__traceback__)[-2:])
        return Crash(f"internal error in the cooker or a plugin: {error!r}, at {frames}")


if __name__ == "__main__":
    main()
