"""Starts worker processes. It loads little, so that a command can start one before it loads the rest."""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

CAN_FORK = sys.platform == "linux"  # macOS has the call, but its system libraries do not survive it

_WORKER = "cooker.cooking.workers.process"

_spares: list["subprocess.Popen[bytes] | Template"] = []


class Template:
    """A process that loads and warms up the compiler once, and then forks workers. See cooking/workers/forks.py."""

    def __init__(self, low_priority: bool, waits: bool = True) -> None:
        """If `waits` is false, `close` does not wait for the process to end, and the caller must do so."""
        self._waits = waits
        self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        try:
            self.process = _start(["--template"], low_priority, theirs.fileno(), subprocess.DEVNULL)
        finally:
            theirs.close()

    def close(self) -> None:
        """Ends the template and its workers.

        The signal ends a template that is still loading. One that may have workers ignores it, and ends them and itself
        when the socket closes.
        """
        with suppress(OSError):
            self.control.shutdown(socket.SHUT_RDWR)
        self.control.close()
        self.process.terminate()
        if self._waits:
            self.process.wait()


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def start_worker(low_priority: bool) -> "subprocess.Popen[bytes]":
    if _spares and not low_priority and isinstance(spare := _spares[-1], subprocess.Popen):
        _spares.pop()
        return spare
    return _start([], low_priority, subprocess.PIPE, subprocess.PIPE)


def start_template(low_priority: bool) -> Template:
    if _spares and not low_priority and isinstance(spare := _spares[-1], Template):
        _spares.pop()
        return spare
    return Template(low_priority)


@contextmanager
def spare_worker() -> Iterator[None]:
    """Starts a worker or a template ahead of need, if there is a second core.

    A worker takes as long to load as the command does, and this way both load at the same time.
    """
    spare: subprocess.Popen[bytes] | Template | None = None
    if available_cores() > 1:
        with suppress(OSError):  # the pool reports the failure, if it needs a worker
            _spares.append(spare := Template(False, waits=False) if CAN_FORK else start_worker(low_priority=False))
    try:
        yield
    finally:
        if isinstance(spare, Template):  # if a cook has closed it, its workers have been ending since
            spare.close()
            spare.process.wait()
        elif spare and spare in _spares:
            with spare:
                spare.kill()
        _spares.clear()


def _start(arguments: list[str], low_priority: bool, stdin: int, stdout: int) -> "subprocess.Popen[bytes]":
    command = [sys.executable, "-P", "-m", _WORKER, *arguments]
    worker = subprocess.Popen(
        [*command, "--low-priority"] if low_priority else command,
        stdin=stdin,
        stdout=stdout,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        start_new_session=True,  # Ctrl-C is for the parent, whose exit ends the workers
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # this does the same on Windows
    )
    from cooker import _native  # it loads while the worker does

    _native.adopt_worker(worker.pid)
    return worker
