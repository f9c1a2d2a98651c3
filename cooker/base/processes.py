"""Starts worker processes. It loads little, so that a command can start one before it loads the rest."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from cooker import _native

_WORKER = "cooker.cooking.workers.process"

_spares: list["subprocess.Popen[bytes]"] = []


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def start_worker(low_priority: bool) -> "subprocess.Popen[bytes]":
    if _spares and not low_priority:
        return _spares.pop()
    command = [sys.executable, "-P", "-m", _WORKER]
    worker = subprocess.Popen(
        [*command, "--low-priority"] if low_priority else command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        start_new_session=True,  # Ctrl-C is for the parent, whose exit ends the workers
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # the same on Windows
    )
    _native.adopt_worker(worker.pid)
    return worker


@contextmanager
def spare_worker() -> Iterator[None]:
    """A worker takes as long to load as the command does. On a core that would be idle, it does so meanwhile."""
    if available_cores() > 1:
        with suppress(OSError):  # the pool reports that, if it needs a worker
            _spares.append(start_worker(low_priority=False))
    try:
        yield
    finally:
        while _spares:
            with _spares.pop() as unused:
                unused.kill()
