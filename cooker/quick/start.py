"""Runs `cooker cook`, unless a valid receipt shows that there is nothing to do."""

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
    """Restores the depfile and touches the stamp, and returns whether that worked.

    If it did not, the real cook runs, which makes the missing folder or reports the error.
    """
    _, _, depfile, stamp_file = answer
    try:
        if depfile and not _restore(*depfile):
            return False
        return not stamp_file or stamp.touch(stamp_file, start, lambda: receipt.find(arguments) == answer)
    except OSError:
        return False


def _restore(file: str, data: bytes) -> bool:
    """Writes the depfile if it is missing, since Ninja deletes it after reading. Returns whether it holds `data`.

    An existing file with other contents is left alone, because only the real cook checks that it may be replaced.
    """
    if os.path.lexists(file):
        return os.path.isfile(file) and Disk().digest(file) == digest(data)
    partial = f"{file}.{os.urandom(8).hex()}"  # base/writing.py does this too, but is too slow to import here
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
