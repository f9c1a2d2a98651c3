"""Adds the permutations that engines use to a list, which a release cook can keep to."""

import os
from collections.abc import Iterable
from pathlib import Path

from cooker.base import documents
from cooker.base.errors import CookerError
from cooker.base.replacing import Replacer
from cooker.project.used import Defines
from cooker.project.used_edits import read_list, with_entries


class Recorder:
    """Adds uses to a list's file.

    It reads the file anew each time, since anyone may edit, revert or delete it while the watcher runs.
    """

    def __init__(self, file: Path) -> None:
        self._file = file
        self._data = self._read()
        self._list = read_list(self._data, file)

    def add(self, used: Iterable[tuple[str, Defines]]) -> None:
        if not (used := list(used)):
            return
        if (data := self._read()) != self._data:
            self._list, self._data = read_list(data, self._file), data
        if new := self._list.lacking(used):
            self._write(with_entries(data, self._file, new))

    def _read(self) -> bytes:
        return documents.read_bytes(self._file) if self._file.exists() else b""

    def _write(self, data: bytes) -> None:
        file = Path(os.path.realpath(self._file))  # a link stays a link
        try:
            Replacer().write(file, data, file.with_name(f".{file.name}.partial"))
        except OSError as error:
            raise CookerError(f"cannot record the used permutations: {error.strerror}", self._file) from error
