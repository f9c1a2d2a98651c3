"""Keeps the blobs of one pass until they are written: in memory, and past a limit in a temporary file."""

import os
from tempfile import SpooledTemporaryFile

from cooker.base.digests import digest

_IN_MEMORY = 64 << 20


class Spool:
    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115  (closed by `close`)
        self._places: dict[bytes, tuple[int, int]] = {}

    def __contains__(self, name: bytes) -> bool:
        return name in self._places

    def add(self, blob: bytes | bytearray) -> bytes:
        """Stores a blob, and returns its digest."""
        name = digest(blob)
        if name not in self._places:
            self._places[name] = self._file.seek(0, os.SEEK_END), len(blob)
            self._file.write(blob)
        return name

    def load(self, name: bytes) -> bytes:
        offset, size = self._places[name]
        self._file.seek(offset)
        return self._file.read(size)

    def size(self, name: bytes) -> int:
        return self._places[name][1]

    def close(self) -> None:
        self._file.close()
