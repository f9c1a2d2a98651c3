"""Standard output and error that never raise, so that trouble with one cannot stop a cook or hide its result."""

import errno
import io
import os
import sys
import time

TYPE_CHECKING = False  # `typing` is slow to load
if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

_faults: dict[str, OSError] = {}


class _Forgiving(io.RawIOBase):
    """A stream that records its first write error instead of raising it, and discards all later output."""

    def __init__(self, name: str, raw: io.RawIOBase | None) -> None:
        self._name, self._raw = name, raw

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return bool(self._raw and self._raw.isatty())

    def fileno(self) -> int:
        return self._raw.fileno() if self._raw else super().fileno()

    def write(self, data: "ReadableBuffer") -> int:
        if not self._raw:
            _faults[self._name] = OSError(errno.EBADF, "it is closed")
        while self._raw and self._name not in _faults:
            try:
                if (written := self._raw.write(data)) is not None:
                    return written
                time.sleep(0.01)  # the stream is a non-blocking pipe, and it is full
            except OSError as error:
                _faults[self._name] = error
        return memoryview(data).nbytes


def guard() -> None:
    """Replaces `sys.stdout` and `sys.stderr` with streams that never raise."""
    for name in ("stdin", "stdout", "stderr"):
        if not (stream := getattr(sys, name)):
            os.open(os.devnull, os.O_RDWR)  # otherwise the next file to be opened would get its descriptor
        if name != "stdin":
            raw = stream and getattr(stream.buffer, "raw", stream.buffer)
            buffer, encoding = io.BufferedWriter(_Forgiving(name, raw)), stream and stream.encoding
            if sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING"):
                encoding = "utf-8"  # for a pipe or a file, Python's default code page lacks most letters
            by_line = name == "stderr" or buffer.isatty()
            # The locale's encoding may lack a name's letters.
            setattr(sys, name, io.TextIOWrapper(buffer, encoding, "backslashreplace", line_buffering=by_line))


def output_has_ended() -> bool:
    return "stdout" in _faults


def lost_output() -> OSError | None:
    """Returns the error that kept output from reaching standard output, if there was one.

    A reader that has closed its pipe, as in `cooker inspect | head`, wanted no more output, so that is no error.
    """
    sys.stdout.flush()
    fault = _faults.get("stdout")
    has_left = isinstance(fault, BrokenPipeError) or (sys.platform == "win32" and fault and fault.errno == errno.EINVAL)
    return None if has_left else fault
