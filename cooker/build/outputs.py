"""The output folder: atomic writes, a lock between cooks, and a ledger of the files that are ours to delete.

The ledger is a SQLite file beside the bundles, so it outlives the cache. Its write transaction is the lock, which the
system frees when a process dies.
"""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from msgspec import Struct

from cooker.errors import CookerError, ProjectError
from cooker.hashing import digest_of_file

LEDGER = ".cooker-ledger"
_PARTIAL = ".cooker-partial"


class Entry(Struct, frozen=True):
    digest: bytes
    manifests: tuple[str, ...]
    """Relative to the output folder."""
    config: str | None
    """The config whose whole list of manifests was cooked, if any."""


def read_ledger(out: Path) -> dict[str, Entry]:
    with suppress(sqlite3.Error, ValueError, TypeError), closing(_connect(out, "ro")) as ledger:
        rows = ledger.execute("SELECT name, digest, manifests, config FROM bundles")
        return {name: Entry(digest, tuple(json.loads(listed)), config) for name, digest, listed, config in rows}
    return {}


def outdated(out: Path, ledger: dict[str, Entry], current: dict[str, Entry], config: str | None) -> list[str]:
    """The bundles whose manifests are gone, have left this config, or now go to another bundle."""
    cooked = {manifest for entry in current.values() for manifest in entry.manifests}
    return [
        name
        for name, entry in ledger.items()
        if name not in current
        and Path(os.path.normpath(out / name)).is_relative_to(out)
        and (
            (config and entry.config == config)
            or all(each in cooked or not os.path.exists(os.path.normpath(out / each)) for each in entry.manifests)
        )
    ]


class OutputFolder:
    """Exists only under the lock."""

    def __init__(self, out: Path, ledger: sqlite3.Connection) -> None:
        self._out, self._ledger = out, ledger

    def write(self, name: str, data: bytes) -> None:
        path, partial = self._out / name, self._out / _PARTIAL
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(data)
            os.replace(partial, path)
        except OSError as error:
            raise CookerError(f"cannot write the bundle: {error.strerror}", path) from error

    def record(self, name: str, entry: Entry) -> None:
        row = name, entry.digest, json.dumps(entry.manifests), entry.config
        self._ledger.execute("REPLACE INTO bundles VALUES (?, ?, ?, ?)", row)

    def remove(self, name: str, entry: Entry) -> bool:
        """Only a file that still is what we wrote."""
        self._ledger.execute("DELETE FROM bundles WHERE name = ?", [name])
        if is_ours := digest_of_file(self._out / name) == entry.digest:
            (self._out / name).unlink()
        return is_ours


@contextmanager
def locked(out: Path) -> Iterator[OutputFolder]:
    if out.exists() and not (out.is_dir() and os.access(out, os.W_OK)):
        raise ProjectError("the output folder is read-only" if out.is_dir() else "this is a file, not a folder", out)
    try:
        out.mkdir(parents=True, exist_ok=True)
        with closing(_lock(out)) as ledger:
            try:
                yield OutputFolder(out, ledger)
            finally:
                (out / _PARTIAL).unlink(missing_ok=True)
                ledger.commit()
    except (OSError, sqlite3.Error) as error:
        raise CookerError(f"cannot write to the output folder: {getattr(error, 'strerror', error)}", out) from error


def _lock(out: Path, may_rebuild: bool = True) -> sqlite3.Connection:
    ledger = _connect(out, "rwc")
    try:
        ledger.execute("PRAGMA synchronous = OFF")
        ledger.execute("BEGIN IMMEDIATE")
        ledger.execute("CREATE TABLE IF NOT EXISTS bundles (name PRIMARY KEY, digest, manifests, config)")
        ledger.execute("SELECT name, digest, manifests, config FROM bundles").fetchall()
    except sqlite3.DatabaseError as error:
        ledger.close()
        if not may_rebuild or getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL):
            raise
        (out / LEDGER).unlink(missing_ok=True)
        return _lock(out, may_rebuild=False)
    return ledger


def _connect(out: Path, mode: str) -> sqlite3.Connection:
    return sqlite3.connect(f"{(out / LEDGER).as_uri()}?mode={mode}", uri=True, timeout=120, isolation_level=None)
