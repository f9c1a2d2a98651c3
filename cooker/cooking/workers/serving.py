"""What a worker does: lists of jobs come pickled on one pipe, and their results go back on another."""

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
_IDLE_SECONDS = 1


def serve_jobs(requests: int, results: int) -> None:
    """Runs batches of jobs until the parent ends. Each answer has one batch's results and the seconds that it took."""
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
    """Waits for the next batch.

    A worker keeps nearly all that it makes, so it collects garbage only when it is idle.
    """
    try:
        return jobs.get(timeout=_IDLE_SECONDS)
    except queue.Empty:
        gc.collect()
        return jobs.get()


def _receive(stream: BinaryIO, jobs: "queue.SimpleQueue[list[Job[object]]]") -> None:
    """Queues the batches that arrive.

    The pipe closes when the parent ends, however it does, and this process then ends too.
    """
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
