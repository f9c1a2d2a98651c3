"""Runs `cooker cook`, unless its receipt holds."""

import os
import sys
import time
from collections.abc import Callable

from cooker.base.digests import digest
from cooker.base.disk import Disk
from cooker.quick import receipt, stamp


def cook_unless_done(arguments: list[str], cook: Callable[[], int]) -> int:
    start = time.perf_counter()
    if (answer := receipt.find(arguments)) and _leave_build_files(arguments, answer, start):
        messages, json, _, _ = answer
        print(with_time(messages, time.perf_counter() - start), file=sys.stderr)
        sys.stdout.buffer.write(json)
        return 0
    from cooker.base.processes import spare_worker  # slow to load

    with spare_worker():
        return cook()


def _leave_build_files(arguments: list[str], answer: receipt.Answer, start: float) -> bool:
    """Returns whether that worked. If not, the real cook makes the missing folder or reports the fault."""
    _, _, depfile, stamp_file = answer
    try:
        if depfile and not _restore(*depfile):
            return False
        return not stamp_file or stamp.touch(stamp_file, start, lambda: receipt.find(arguments) == answer)
    except OSError:
        return False


def _restore(file: str, data: bytes) -> bool:
    """Ninja deletes a depfile once it has read it. Only the real cook may replace one that has other contents."""
    if os.path.lexists(file):
        return os.path.isfile(file) and Disk().digest(file) == digest(data)
    partial = f"{file}.{os.urandom(8).hex()}"  # base/writing.py does this too, but takes longer to load than all this
    try:
        with open(partial, "wb") as opened:
            opened.write(data)
        os.replace(partial, file)
    finally:
        if os.path.lexists(partial):
            os.remove(partial)
    return True


def with_time(messages: str, seconds: float) -> str:
    return f"{messages} ({seconds:.2f} s)"
