"""Says when files may have changed. Whether they did is decided by their contents, elsewhere.

Events make it quick, and a sweep of time stamps every few seconds makes it sure: events can be lost, and some mounts
send none. Polling is the same sweep, more often.
"""

import math
import os
import sys
import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from watchdog import events

from cooker.watcher import watches
from cooker.watcher.watches import ancestors

_POLL_SECONDS = 0.25
_SWEEP_SECONDS = 3.0
_SWEEP_SHARE = 0.002  # while events work, sweeps take at most this share of a core
_COARSEST_CLOCK = 2_000_000_000  # nanoseconds, as on FAT: a file this fresh can change again and keep its time
_BULK = 8  # this many changed files mean a checkout or a search and replace, so more may follow
_BULK_QUIET = 0.3
_LONGEST_WAIT = 0.1 if sys.platform == "win32" else math.inf  # on Windows, Ctrl-C does not end a wait


class Monitor(events.FileSystemEventHandler):
    def __init__(self, poll: float | None, on_change: Callable[[], None]) -> None:
        """`on_change` is called from another thread."""
        self.notices: list[str] = []
        self._poll, self._on_change = poll, on_change
        self._wake = threading.Event()
        self._watches = watches.for_this_system(self)
        self._folders_have_changed = False
        self._paths: list[str] = []
        self._relevant: set[str] = set()
        self._outputs: set[str] = set()
        self._searched: set[str] = set()
        self._times: list[object] | None = None
        self._sweep_cost = 0.0
        self._touched: set[str] = set()
        self._last_event = 0.0

    def close(self) -> None:
        self._watches.close()

    def follow(self, files: Iterable[Path], searched: Iterable[Path], outputs: Iterable[Path]) -> None:
        """Sets what to watch.

        `files` need not exist. A new manifest may appear in the `searched` folders. Of the `outputs`, a removal counts
        as an event.
        """
        named, folders = {os.path.abspath(path) for path in files}, {os.path.realpath(path) for path in searched}
        named |= {_with_real_folder(path) for path in named} | {os.path.realpath(path) for path in named}
        written = {os.path.realpath(path) for path in outputs}
        above = ancestors(named | folders)
        self._relevant = {path.casefold() for path in named | folders | above}
        self._outputs = {path.casefold() for path in written | ancestors(written)}
        self._searched = {path.casefold() for path in folders}
        watched = folders | set(map(os.path.realpath, {os.path.dirname(path) for path in named | written}))
        self._paths = sorted(named | written | watches.with_those_between(watched))
        if not self._poll:
            self._watch(watched)
        self._times = self._sweep()

    def wake(self) -> None:
        self._wake.set()

    def wait(self, deadline: float | None = None) -> None:
        """Waits until a file may have changed, `wake` is called, or `time.monotonic` reaches the deadline."""
        while (left := math.inf if deadline is None else deadline - time.monotonic()) > 0:
            if self._is_woken(min(left, self._poll or max(_SWEEP_SECONDS, self._sweep_cost / _SWEEP_SHARE))):
                break
            before, self._times = self._times, self._sweep()
            if before is None or before != self._times:
                break
        self._wake.clear()

    def settle(self, quiet: float, stop: threading.Event) -> None:
        """Waits until no event has come for `quiet` seconds.

        One save makes several events, some on a half-written file.
        """
        while not stop.is_set():
            left = self._last_event + (_BULK_QUIET if len(self._touched) >= _BULK else quiet) - time.monotonic()
            if left <= 0:
                return
            stop.wait(left)

    def take_events(self) -> bool:
        """Returns whether any event has come since the last call."""
        touched, self._touched = self._touched, set()
        return bool(touched)

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        paths = [os.fsdecode(path).casefold() for path in (event.src_path, event.dest_path) if path]
        is_removal = event.event_type in (events.EVENT_TYPE_DELETED, events.EVENT_TYPE_MOVED)
        touched = [path for path in paths if path in self._relevant or self._may_be_manifest(path, event.is_directory)]
        if isinstance(event, events.EventsLostEvent):  # lost events may be about other files, so this cancels nothing
            self._folders_have_changed = True
            self._wake.set()
        elif touched or (is_removal and paths[0] in self._outputs):
            self._folders_have_changed |= event.is_directory
            self._touched.update(touched)
            self._last_event = time.monotonic()
            self._on_change()
            self._wake.set()

    def _is_woken(self, seconds: float) -> bool:
        end = time.monotonic() + seconds
        while not self._wake.wait(min(end - time.monotonic(), _LONGEST_WAIT)):
            if time.monotonic() >= end:
                return False
        return True

    def _may_be_manifest(self, path: str, is_folder: bool) -> bool:
        folder, name = os.path.split(path)
        is_new_folder = is_folder and path not in self._outputs
        return (
            folder in self._searched and not name.startswith(".") and (is_new_folder or name.endswith(("yaml", "yml")))
        )

    def _watch(self, folders: set[str]) -> None:
        have_changed, self._folders_have_changed = self._folders_have_changed, False
        try:
            self._watches.cover(folders, have_changed)
        except (OSError, RuntimeError) as error:
            self._watches.close()
            self._poll = _POLL_SECONDS
            self.notices.append(f"polling from now on, as the system gives no more file events: {error}")

    def _sweep(self) -> list[object] | None:
        """Returns the status of each watched path, or None if one is so new that its time stamp may hide a change."""
        start, now, times, fresh = time.process_time(), time.time_ns(), list[object](), False
        for path in self._paths:
            try:
                status = os.stat(path)
            except (OSError, ValueError):
                times.append(None)
            else:
                times.append((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))
                fresh |= abs(now - status.st_mtime_ns) < _COARSEST_CLOCK
        self._sweep_cost = min(time.process_time() - start, 0.1)
        return None if fresh else times


def _with_real_folder(path: str) -> str:
    return os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
