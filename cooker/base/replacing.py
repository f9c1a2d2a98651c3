"""Replaces and removes files that others may have open, which Windows alone refuses."""

import os
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event

_HELD = (
    "another program has it open. Close the game or tool that reads it, exclude its folder from the virus scanner, or "
    "let the engine open it with FILE_SHARE_DELETE"
)

_ASIDE = ".cooker-old-"
_PATIENCE, _PAUSE = 2.0, 0.02  # a virus scanner lets go within these seconds, and a game does not


class Replacer:
    """Replaces and removes the files of one batch.

    Its methods raise OSError. It waits for a file that another program holds, but once a wait has been in vain, it
    waits for no further file.
    """

    def __init__(self, cancel: Event | None = None) -> None:
        self._cancel = cancel or Event()
        self._patience = _PATIENCE
        self._swept: set[Path] = set()

    def write(self, path: Path, data: bytes, partial: Path, keeps_mode: bool = False) -> None:
        """Writes to `partial` and renames that, so no reader sees a part of the file.

        Both must be on one file system.
        """
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(data)
            if keeps_mode and sys.platform != "win32":
                with suppress(OSError):
                    partial.chmod(stat.S_IMODE(path.stat().st_mode))
            self._change(path, lambda: os.replace(partial, path))
        finally:
            with suppress(OSError):
                partial.unlink()

    def remove(self, path: Path) -> None:
        self._change(path, lambda: path.unlink(missing_ok=True))

    def _change(self, path: Path, change: Callable[[], None]) -> None:
        if sys.platform != "win32":
            return change()
        self._sweep(path.parent)
        deadline = time.monotonic() + self._patience
        while True:
            try:
                return _with_old_file_aside(path, change)
            except PermissionError as error:
                if not _is_held(error):
                    raise
                if time.monotonic() >= deadline or self._cancel.wait(_PAUSE):
                    self._patience = 0
                    raise PermissionError(error.errno, _HELD, os.fspath(path)) from error

    def _sweep(self, folder: Path) -> None:
        """Deletes the old files in a folder that were still mapped when they were put aside."""
        if folder not in self._swept:
            self._swept.add(folder)
            for old in folder.glob(f"{_ASIDE}*"):
                _discard(old)


def _is_held(error: OSError) -> bool:
    return getattr(error, "winerror", None) in (32, 33)  # ERROR_SHARING_VIOLATION, ERROR_LOCK_VIOLATION


def _with_old_file_aside(path: Path, change: Callable[[], None]) -> None:
    """Makes the change, and renames the old file first if it is in the way.

    A file that is read-only, or open with FILE_SHARE_DELETE, cannot be overwritten, but it can be renamed.
    """
    try:
        return change()
    except PermissionError:
        if not path.is_file():
            raise
    aside = path.rename(path.with_name(_ASIDE + os.urandom(8).hex()))
    try:
        change()
    except BaseException:
        aside.rename(path)
        raise
    _discard(aside)


def _discard(old: Path) -> None:
    with suppress(OSError):
        old.chmod(stat.S_IWRITE)
        old.unlink()
