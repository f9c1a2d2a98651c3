"""The local cache: values by content hash, in one SQLite file.

SQLite makes writes atomic under `kill -9` and lets cooks share the file. It does not notice every damaged byte, so
each value carries a digest of itself and its key. Whatever goes wrong here is a miss, never a failed cook.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct

from cooker.base.digests import DIGEST_SIZE, digest
from cooker.base.errors import CookerError, Diagnostic
from cooker.cooking.store.database import connect

FILE_NAME = "cache-1.sqlite"

_FLUSH_BYTES, _WORTH_A_FLUSH = 16 << 20, 256 << 10
_SCHEMA = """
    PRAGMA auto_vacuum = FULL;
    CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB);
    CREATE TABLE IF NOT EXISTS usage (key BLOB PRIMARY KEY, size INTEGER, used INTEGER) WITHOUT ROWID;
"""
_DAMAGE = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_READONLY}


class CacheStats(Struct, frozen=True):
    entries: int
    bytes: int


def sign(key: bytes, value: bytes) -> bytes:
    return digest(key + value) + value


def verified(key: bytes, signed: object) -> bytes | None:
    if isinstance(signed, bytes) and signed == sign(key, signed[DIGEST_SIZE:]):
        return signed[DIGEST_SIZE:]
    return None


class Cache:
    """The local cache, opened for one pass. Without a folder it remembers nothing."""

    def __init__(self, folder: Path | None, limit: int, read_only: bool = False) -> None:
        self.warnings: list[Diagnostic] = []
        self.folder = folder
        self._file = folder and folder.absolute() / FILE_NAME
        self._limit, self._read_only = limit, read_only
        self._database: sqlite3.Connection | None = None
        self._new: dict[bytes, bytes] = {}
        self._new_bytes = 0
        self._used: set[bytes] = set()
        self._grew = False
        self._rebuilt = False

    def get(self, key: bytes) -> bytes | None:
        if key in self._new:
            return self._new[key][DIGEST_SIZE:]
        with self._guard():
            if database := self._open(create=False):
                row = database.execute("SELECT CAST(value AS BLOB) FROM entries WHERE key = ?", [key]).fetchone()
                if row and (value := verified(key, row[0])) is not None:
                    self._used.add(key)
                    return value
        return None

    def put(self, key: bytes, value: bytes) -> None:
        if self._file and not self._read_only:
            self._new[key] = sign(key, value)
            self._new_bytes += len(value)
            if self._new_bytes > _FLUSH_BYTES:
                self.flush()

    @property
    def is_worth_a_flush(self) -> bool:
        """Whether a caller with time to spare should flush now, so that little is left to write when the cook ends."""
        return self._new_bytes > _WORTH_A_FLUSH

    def close(self) -> None:
        if self._new:  # a cook with nothing to do writes nothing, not even the times of use
            self.flush()
        if self._grew:
            with self._guard():
                self._evict(self._limit)
        if self._database:
            self._database.close()
            self._database = None

    def stats(self) -> CacheStats:
        with self._guard(raising=True):
            if database := self._open(create=False):
                return CacheStats(*database.execute("SELECT count(*), coalesce(sum(size), 0) FROM usage").fetchone())
        return CacheStats(0, 0)

    def prune(self, limit: int) -> None:
        """Evicts what was used longest ago, until the rest fits."""
        with self._guard(raising=True):
            self._evict(limit)

    def _evict(self, limit: int) -> None:
        if not (database := self._open(create=False)):
            return
        with database:
            if database.execute("SELECT total(size) FROM usage").fetchone()[0] <= limit:
                return
            ranked = "SELECT key, sum(size) OVER (ORDER BY used DESC, key) AS newer FROM usage"
            for table in ("entries", "usage"):
                database.execute(
                    f"DELETE FROM {table} WHERE key IN (SELECT key FROM ({ranked}) WHERE newer > ?)", [limit]
                )

    def flush(self) -> None:
        new, used, now = self._new, self._used, time.time_ns()
        self._new, self._new_bytes, self._used, self._grew = {}, 0, set(), True
        with self._guard():
            if database := self._open(create=True):
                with database:
                    database.executemany("REPLACE INTO entries VALUES (?, ?)", new.items())
                    database.executemany(
                        "REPLACE INTO usage VALUES (?, ?, ?)", [(k, len(v), now) for k, v in new.items()]
                    )
                    database.executemany("UPDATE usage SET used = ? WHERE key = ?", [(now, key) for key in used])

    def _open(self, create: bool) -> sqlite3.Connection | None:
        if not self._database and self._file and (create or self._file.exists()):
            if not self._read_only:
                self._file.parent.mkdir(parents=True, exist_ok=True)
            self._database = connect(self._file, "ro" if self._read_only else "rwc", timeout=30)
            if not self._read_only:
                self._database.execute("PRAGMA synchronous = OFF")  # the digests reveal the damage of a power cut
                # On Windows, deleting the journal after each write can fail while a scanner or a watch looks at it.
                self._database.execute("PRAGMA journal_mode = TRUNCATE")
                if not self._database.execute("SELECT 1 FROM sqlite_master WHERE name = 'usage'").fetchone():
                    self._database.executescript(_SCHEMA)
        return self._database

    @contextmanager
    def _guard(self, raising: bool = False) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeError) as error:
            if self._database:
                self._database.close()
            self._database, file = None, self._file
            is_damage = not isinstance(error, OSError) and getattr(error, "sqlite_errorcode", 1) & 0xFF in _DAMAGE
            if file and is_damage and not self._read_only and not self._rebuilt:
                self._rebuilt = True
                with suppress(OSError):
                    file.unlink()
                    Path(f"{file}-journal").unlink(missing_ok=True)
                    return
            if raising:
                raise CookerError(f"cannot use the cache: {error}", file) from error
            self._file = None
            self.warnings.append(Diagnostic("warning", str(file), None, f"cooking without the cache: {error}"))
