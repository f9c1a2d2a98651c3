"""Forks workers from one warm process, the template, so that the compiler's start-up is paid only once.

The process that cooks cannot be the template: it may have threads, and a fork would copy their locks. It sends the
template a verb and a worker's number: "start" with the worker's ends of two pipes, "kill", or "wait", which is answered
with the exit status. Only the template signals its children, since only it knows that their ids are still theirs.
"""

import fcntl
import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cooker.base.processes import Template

assert sys.platform == "linux"

_PIPE_SIZE = 1 << 20  # a pipe this large takes most batches while their worker is still busy
_MAX_MESSAGE = 64
_numbers = count()


class ForkedProcess:
    """A forked worker, with the parts of `subprocess.Popen` that the pool needs.

    Starting one does not wait for the template to load.
    """

    def __init__(self, template: "Template") -> None:
        self._template, self._number = template, next(_numbers)
        their_input, our_output = os.pipe()
        with open(their_input, "rb"):
            self.stdin = open(our_output, "wb")  # noqa: SIM115  (the pool closes both)
            our_input, their_output = os.pipe()
            self.stdout = open(our_input, "rb")  # noqa: SIM115
            with open(their_output, "wb"):
                _enlarge(our_output, our_input)
                socket.send_fds(template.control, [b"start %d" % self._number], [their_input, their_output])

    def kill(self) -> None:
        try:
            self._template.control.send(b"kill %d" % self._number)
        except OSError:  # the template has gone, but a worker also ends when its input closes
            with suppress(OSError):
                self.stdin.close()

    def wait(self) -> int:
        """Returns the exit status. If the template has gone, it returns the template's."""
        with suppress(OSError, ValueError):
            self._template.control.send(b"wait %d" % self._number)
            return int(self._template.control.recv(_MAX_MESSAGE))
        return self._template.process.wait()


def serve(work: Callable[[int, int], object]) -> None:
    """Runs in the template until its parent has gone. A worker calls `work` with its input and its output."""
    control, children = socket.socket(fileno=os.dup(0)), dict[bytes, int]()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if it was ignored, no exit status would be kept
    with suppress(OSError):
        while (received := socket.recv_fds(control, _MAX_MESSAGE, 2))[0]:
            (verb, number), pipes = received[0].split(), received[1]
            if verb == b"start":
                with suppress(OSError):  # the parent then finds the pipes closed, as after any failed start
                    children[number] = _fork(control, pipes, work)
                for pipe in pipes:
                    os.close(pipe)
            elif verb == b"wait":
                control.send(b"%d" % (_exit_status(children.pop(number)) if number in children else 1))
            elif number in children:
                os.kill(children[number], signal.SIGKILL)
    for child in children.values():  # kill all before waiting for any, since each takes a while to end
        os.kill(child, signal.SIGKILL)
    for child in children.values():
        _exit_status(child)


def _fork(control: socket.socket, pipes: list[int], work: Callable[[int, int], object]) -> int:
    if child := os.fork():
        return child
    try:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        control.close()
        for pipe in pipes:
            os.set_inheritable(pipe, False)
        work(*pipes)
    finally:
        os._exit(1)


def _exit_status(child: int) -> int:
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def _enlarge(*pipes: int) -> None:
    for pipe in pipes:
        with suppress(OSError):  # a user may have only so much in large pipes
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_SIZE)
