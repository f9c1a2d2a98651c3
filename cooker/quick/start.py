"""Runs `cooker cook`, unless its receipt holds."""

import sys
import time
from collections.abc import Callable

from cooker.quick import receipt


def cook_unless_done(arguments: list[str], cook: Callable[[], int]) -> int:
    start = time.perf_counter()
    if printed := receipt.find(arguments):
        messages, json = printed
        print(with_time(messages, time.perf_counter() - start), file=sys.stderr)
        sys.stdout.buffer.write(json)
        return 0
    from cooker.base.processes import spare_worker  # slow to load

    with spare_worker():
        return cook()


def with_time(messages: str, seconds: float) -> str:
    return f"{messages} ({seconds:.2f} s)"
