"""A worker process: lists of jobs come pickled on one pipe, and their results go back the same way on another."""

import gc
import os
import pickle
import queue
import sys
import threading
import time
from contextlib import suppress
from typing import BinaryIO

from cooker import _native
from cooker.base.errors import CookerError
from cooker.cooking.workers.inbox import framed
from cooker.cooking.workers.job import Crash, Job

MAX_MEMORY = 4 << 30  # a macro that doubles itself forty times must not take the machine down
_COLLECT_AFTER = 500_000  # new objects
_IDLE_SECONDS = 1


def main() -> None:
    gc.set_threshold(_COLLECT_AFTER)
    if not sys.stderr:  # it is closed, and the next file would take its number
        os.open(os.devnull, os.O_WRONLY)
    if sys.platform == "linux" and "--template" in sys.argv:
        from cooker.cooking.workers.forks import serve
        from cooker.cooking.workers.warm_up import warm_up

        os.dup2(2, 1)
        warm_up()
        gc.freeze()  # a collection in a worker would write to every object, and so copy every page
        serve(_work)
        os._exit(0)
    requests, results = os.dup(0), os.dup(1)
    # A library that loads on Windows looks at standard input, and would wait for as long as a thread reads it.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # whatever a compiler prints must not get among the results
    from cooker.cooking.workers.warm_up import load_steps

    load_steps()  # now, while the parent is still planning
    _work(requests, results)


def _work(requests: int, results: int) -> None:
    """Each answer has the results of one list of jobs, and the seconds that they took."""
    _native.become_worker(requests, MAX_MEMORY, "--low-priority" in sys.argv)
    jobs: queue.SimpleQueue[list[Job[object]]] = queue.SimpleQueue()
    threading.Thread(target=_receive, args=[os.fdopen(requests, "rb"), jobs], daemon=True).start()
    gc.freeze()
    answer: object = True  # says that the worker is ready
    with suppress(OSError), os.fdopen(results, "wb") as stream:  # the parent has gone
        while True:
            stream.write(framed(answer))
            stream.flush()
            batch, start = _next(jobs), time.perf_counter()
            answer = [_run(job) for job in batch], time.perf_counter() - start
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
