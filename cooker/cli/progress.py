"""Shows progress: as a bar on a terminal, and as an occasional plain line when the output goes to a log."""

import sys
import time
from typing import TYPE_CHECKING

from cooker.cli.output import say

if TYPE_CHECKING:
    from rich.progress import Progress

_BAR_AFTER = 0.2  # seconds. A quicker cook shows no bar, and so does not spend time importing its library
_LINE_EVERY = 5.0


class ProgressDisplay:
    def __init__(self, deed: str = "cooking", items: str = "permutations") -> None:
        self._deed, self._items = deed, items
        self._since: float | None = None
        self._bar: Progress | None = None

    def __call__(self, done: float, total: int) -> None:
        now = time.monotonic()
        self._since = self._since or now
        if not sys.stderr.isatty():
            if now - self._since > _LINE_EVERY:
                self._since = now
                say(f"{self._deed}: {int(done):,} of {total:,} {self._items}")
        elif now - self._since > _BAR_AFTER:
            self._bar = self._bar or _start_bar(self._deed)
            self._bar.update(self._bar.task_ids[0], completed=done, total=total)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = self._since = None


def _start_bar(deed: str) -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = deed, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task("")
    bar.start()
    return bar
