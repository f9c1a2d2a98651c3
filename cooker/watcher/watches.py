"""Asks the system for file events: Linux by the folder, and Windows and macOS by the tree."""

import os
import queue
import sys
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver, ObservedWatch

# Opening and closing are left out, since our own reads would cause those events.
_KINDS: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileDeletedEvent, events.FileMovedEvent, events.FileModifiedEvent),
    *(events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent),
    *(events.FileAttribEvent, events.EventsLostEvent),
]
_GONE = (FileNotFoundError, NotADirectoryError, PermissionError)


class FolderWatches:
    """Keeps one watch for each folder, since inotify would pay for a tree with a watch on every folder in it."""

    def __init__(self, handler: events.FileSystemEventHandler) -> None:
        self._handler, self._observer = handler, _started_observer()
        self._watches: dict[str, ObservedWatch] = {}

    def cover(self, folders: set[str], have_changed: bool) -> None:
        """Watches these folders, which need not exist.

        Raises OSError or RuntimeError if the system gives no more watches.
        """
        wanted = with_those_between(folders)
        # A watch follows its folder through a rename, and misses a new folder of the old name.
        for folder in list(self._watches if have_changed else self._watches.keys() - wanted):
            self._observer.unschedule(self._watches.pop(folder))
        for folder in wanted - self._watches.keys():
            with suppress(*_GONE):
                self._watches[folder] = self._observer.schedule(self._handler, folder, event_filter=_KINDS)

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()


class TreeWatches:
    """Keeps one watch for each topmost folder.

    Watches on single folders would miss new ones on macOS, and on Windows nobody could rename a folder above them.
    """

    def __init__(self, handler: events.FileSystemEventHandler) -> None:
        self._handler = handler
        self._observers: dict[tuple[str, int], BaseObserver] = {}
        """The observer of each tree, by its folder's path and file number."""

    def cover(self, folders: set[str], have_changed: bool) -> None:
        """Watches the trees that hold these folders.

        A missing folder outside all trees is left to the sweep, since the nearest one that exists may be a whole drive.
        """
        numbers = {folder: number for folder in folders if (number := _file_number(folder)) is not None}
        roots = {(folder, number) for folder, number in numbers.items() if not ancestors([folder]) & numbers.keys()}
        for root, observer in list(self._observers.items()):
            if root not in roots or not all(emitter.is_alive() for emitter in observer.emitters):
                _retire(self._observers.pop(root))
        for root in roots - self._observers.keys():
            self._observers[root] = observer = _started_observer()
            try:
                observer.schedule(self._handler, root[0], recursive=True, event_filter=_KINDS)
            except (*_GONE, queue.Empty):  # the last is how watchdog fails on Windows, if the folder has just gone
                _retire(self._observers.pop(root))

    def close(self) -> None:
        for thread in [_retire(observer) for observer in self._observers.values()]:
            thread.join(1)
        self._observers.clear()


def for_this_system(handler: events.FileSystemEventHandler) -> FolderWatches | TreeWatches:
    return TreeWatches(handler) if sys.platform in ("win32", "darwin") else FolderWatches(handler)


def ancestors(paths: Iterable[str]) -> set[str]:
    above: set[str] = set()
    while paths := {parent for path in paths if (parent := os.path.dirname(path)) != path} - above:
        above |= paths
    return above


def with_those_between(folders: set[str]) -> set[str]:
    """Returns the nearest existing folder for each of these, and the folders above them up to where all meet.

    Any of those may be renamed.
    """
    folders = set(map(_nearest_existing, folders))
    above = ancestors(folders)
    shared = [top for top in above | folders if all(Path(folder).is_relative_to(top) for folder in folders)]
    return folders | above.difference(sorted(shared, key=len)[:-1])


def _started_observer() -> BaseObserver:
    if sys.platform == "win32":
        from watchdog.observers import read_directory_changes, winapi

        # By default it reports reads too, and holds events back for a second.
        changes = winapi.WATCHDOG_FILE_NOTIFY_FLAGS & ~winapi.FILE_NOTIFY_CHANGE_LAST_ACCESS
        observer = read_directory_changes.WindowsApiObserver(timeout=0.01, notify_filter=changes)
    else:
        observer = Observer()
    observer.start()
    return observer


def _retire(observer: BaseObserver) -> threading.Thread:
    """Stops an observer on a new thread, and returns that.

    On Windows, a watch that is stopped between two reads ends only with its next event.
    """
    thread = threading.Thread(target=observer.stop, daemon=True)
    thread.start()
    return thread


def _file_number(folder: str) -> int | None:
    """Returns a folder's file number, or None if it cannot be listed.

    On Windows, a deleted folder keeps its name for as long as it is open.
    """
    try:
        with os.scandir(folder):
            return os.stat(folder).st_ino
    except (OSError, ValueError):
        return None


def _nearest_existing(folder: str) -> str:
    while not os.path.isdir(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return folder
