"""The output folder: atomic writes, a lock between cooks, and a ledger of the files that are ours to delete.

The ledger is a SQLite file beside the bundles, so it outlives the cache. Its write transaction is the lock, which the
system frees when a process dies. A damaged ledger starts anew, which only leaves outdated bundles behind.
"""

import errno
import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import Event
from typing import Annotated

from msgspec import Meta, Struct, convert

from cooker.base.errors import CookerError, ProjectError
from cooker.base.hashing import digest_of_file
from cooker.base.replacing import Replacer
from cooker.cooking.store.database import Mode, connect

LEDGER = ".cooker-ledger"

_PARTIAL = ".cooker-partial"
_TABLE = "CREATE TABLE bundles (name PRIMARY KEY, digest, manifests, config, is_listed, home)"
_NOT_DAMAGE = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
_FAULTS = (sqlite3.Error, ValueError, TypeError, RecursionError, MemoryError)  # damaged rows can raise these
_PathText = Annotated[str, Meta(pattern=r"\A[^\x00]+\Z")]


class LedgerEntry(Struct, frozen=True, array_like=True):
    digest: bytes
    manifests: tuple[_PathText, ...]
    """The bundle's manifests, relative to the output folder."""
    config: str | None
    """The config that made the bundle, if any did. It is relative to the output folder too."""
    is_listed: bool
    """Whether that config lists the manifests. Otherwise they were named for one cook."""
    home: bytes
    """A digest of the output folder's real path, which tells the folder from a copy of it."""


def read_ledger(out: Path) -> dict[str, LedgerEntry]:
    """Returns the ledger's entries, or none if it cannot be read. It waits for a cook that is writing."""
    with suppress(*_FAULTS), closing(_connect(out, "ro")) as ledger:
        return _entries(ledger)
    return {}


class OutputFolder:
    """Changes the output folder and its ledger. Only `locked` makes one, and it is valid while the lock is held."""

    def __init__(self, out: Path, ledger: sqlite3.Connection, cancel: Event | None) -> None:
        self._out, self._ledger, self.entries = out, ledger, _entries(ledger)
        self._replacer = Replacer(cancel)

    def write(self, name: str, data: bytes) -> None:
        """Writes a bundle. A link stays a link, and the file that it leads to is replaced."""
        path = real = self._out / name
        partial = _PARTIAL
        try:
            if path.is_symlink():  # our lock does not cover the target's folder, so the partial name must be unique
                real, partial = Path(os.path.realpath(path)), f"{_PARTIAL}-{os.urandom(8).hex()}"
            self._replacer.write(real, data, real.with_name(partial))
        except OSError as error:
            raise CookerError(f"cannot write the bundle: {error.strerror}", path) from error

    def record(self, name: str, entry: LedgerEntry) -> None:
        row = name, entry.digest, json.dumps(entry.manifests), json.dumps(entry.config), entry.is_listed, entry.home
        self._ledger.execute("REPLACE INTO bundles VALUES (?, ?, ?, ?, ?, ?)", row)

    def remove(self, name: str) -> bool:
        """Drops a bundle from the ledger, and deletes it if it still is what a cook wrote.

        Returns whether it did delete it.
        """
        path = self._out / name
        try:
            if is_ours := name in self.entries and _still_holds(path, self.entries[name].digest):
                self._replacer.remove(path)
        except OSError as error:
            raise CookerError(f"cannot remove the outdated bundle: {error.strerror}", path) from error
        self.forget(name)
        return is_ours

    def forget(self, name: str) -> None:
        self._ledger.execute("DELETE FROM bundles WHERE name = ?", [name])


@contextmanager
def locked(out: Path, cancel: Event | None = None) -> Iterator[OutputFolder]:
    """Locks the output folder against other cooks. `cancel` ends the wait for a bundle that another program holds."""
    try:
        if out.exists() and not (out.is_dir() and os.access(out, os.W_OK)):
            raise ProjectError(
                "the output folder is read-only" if out.is_dir() else "this is a file, not a folder", out
            )
        out.mkdir(parents=True, exist_ok=True)
        with closing(_lock(out)) as ledger:
            try:
                yield OutputFolder(out, ledger, cancel)
            finally:
                ledger.commit()
    except (OSError, sqlite3.Error) as error:
        raise CookerError(f"cannot write to the output folder: {getattr(error, 'strerror', error)}", out) from error


def _lock(out: Path, may_start_anew: bool = True) -> sqlite3.Connection:
    ledger = _connect(out, "rwc")
    try:
        ledger.execute("PRAGMA synchronous = OFF")
        ledger.execute("BEGIN EXCLUSIVE")
        ledger.execute(_TABLE.replace("TABLE", "TABLE IF NOT EXISTS"))
        schema = ledger.execute("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL").fetchall()
        if schema != [(_TABLE,)] or ledger.execute("PRAGMA integrity_check").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("its ledger is damaged")
        _entries(ledger)
    except _FAULTS as error:
        ledger.close()
        if not may_start_anew or getattr(error, "sqlite_errorcode", 0) & 0xFF in _NOT_DAMAGE:
            raise
        (out / LEDGER).unlink(missing_ok=True)
        return _lock(out, may_start_anew=False)
    return ledger


def _entries(ledger: sqlite3.Connection) -> dict[str, LedgerEntry]:
    # All rows are fetched at once. After a fault, an unfinished cursor would keep Windows from deleting the file.
    rows = ledger.execute("SELECT name, digest, manifests, config, is_listed, home FROM bundles").fetchall()
    fields_by_name = {
        name: (digest, json.loads(manifests), json.loads(config), bool(is_listed), home)
        for name, digest, manifests, config, is_listed, home in rows
    }
    return convert(fields_by_name, dict[_PathText, LedgerEntry])


def _still_holds(path: Path, recorded: bytes) -> bool:
    """Returns whether the file still has the recorded digest.

    It raises OSError for a file that cannot be read just now. Such a file must not be forgotten, or it would stay for
    good.
    """
    if (actual := digest_of_file(path)) is None and path.is_file():
        raise PermissionError(errno.EACCES, "it cannot be read, as when another program has it open")
    return actual == recorded


def _connect(out: Path, mode: Mode) -> sqlite3.Connection:
    return connect(out / LEDGER, mode, timeout=120, isolation_level=None)
