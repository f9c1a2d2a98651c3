"""Touches the file that tells a build system when the bundles were last up to date."""

import os
import time
from collections.abc import Callable

_MARGIN = 2.0  # seconds, which is the step of the coarsest file system's clock


def touch(stamp: str, start: float, is_current: Callable[[], bool]) -> bool:
    """Touches the stamp, and returns whether the bundles are still up to date. Raises OSError.

    `start` is the value of `perf_counter` when the command began.

    An edit just before the touch would look older than the stamp, so the sources are checked once more after it.
    If they have changed, the stamp is dated before the command began, and the next build cooks again.
    """
    os.close(os.open(stamp, os.O_WRONLY | os.O_CREAT, 0o666))
    os.utime(stamp)
    earlier = os.stat(stamp).st_mtime - (time.perf_counter() - start) - _MARGIN  # by the file system's own clock
    stands = False
    try:
        stands = is_current()
    finally:
        if not stands:
            os.utime(stamp, (earlier, earlier))
    return stands
