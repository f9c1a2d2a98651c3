"""The one door to source files. It finds them as Windows would, and says what each search found.

A probe is a folder and a name as typed. Its fingerprint changes whenever the search would end differently: the file
is edited, renamed or removed, a link on the way changes, or a file appears where there was none. Time stamps play no
part.
"""

import os
import stat
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from cooker.base.hashing import key_of
from cooker.base.listing import Listing, list_once
from cooker.base.paths import relative
from cooker.base.text import decode

MAX_BYTES = 64 << 20


class Probe(Struct, frozen=True, array_like=True, order=True):
    folder: str
    name: str


class Found(Struct, frozen=True):
    path: str
    data: bytes
    fingerprint: bytes
    real_path: str
    """Without links. `#pragma once` goes by it."""
    miscased: bool = False
    fault: str | None = None
    """Why the file, though there, cannot be used."""


ABSENT = b""
Fingerprints = dict[Probe, bytes]

_UNSTEADY = b"changed while it was read"


def merge_probes(probes: Fingerprints, more: Fingerprints) -> None:
    """A file that was seen in two versions matches neither from then on."""
    for probe, fingerprint in more.items():
        if probes.setdefault(probe, fingerprint) != fingerprint:
            probes[probe] = _UNSTEADY


class SourceFiles:
    """Remembers all that it reads: make a new one to see changes."""

    def __init__(self) -> None:
        self.listings: dict[str, Listing | None] = {}
        self._found: dict[Probe, Found | None] = {}
        self._spellings: dict[str, dict[str, list[str]]] = {}
        self._real_folders: dict[str, str] = {}

    def find(self, probe: Probe) -> Found | None:
        if probe not in self._found:
            self._found[probe] = self._read(probe)
        return self._found[probe]

    def fingerprint(self, probe: Probe) -> bytes:
        found = self.find(probe)
        return found.fingerprint if found else ABSENT

    def spelling(self, folder: str, name: str) -> str | None:
        """The path as the disk spells it, if it names exactly one thing."""
        paths = self._matches(folder, name)
        return paths[0] if len(paths) == 1 else None

    def _read(self, probe: Probe) -> Found | None:
        paths = [path for path in self._matches(probe.folder, probe.name) if not os.path.isdir(path)]
        if not paths:
            return None
        path, data, fault = paths[0], b"", None
        try:
            status = os.stat(path)
            if len(paths) > 1:
                fault = f"'{probe.name}' is ambiguous: {' and '.join(paths)} differ only in letter case"
            elif not stat.S_ISREG(status.st_mode) or status.st_size > MAX_BYTES:
                fault = f"'{probe.name}' is not a plain file of at most {MAX_BYTES >> 20} MB"
            else:
                with open(path, "rb") as file:
                    data = file.read()
        except FileNotFoundError:
            return None
        except OSError as error:
            fault = f"cannot read '{probe.name}': {error.strerror}"
        typed = os.path.normpath(os.path.join(probe.folder, probe.name))
        real = self._real_path(path)
        places = relative(path, probe.folder), "" if real == path else relative(real, path)
        fingerprint = key_of(*map(os.fsencode, places), data, fault)
        return Found(path, data, fingerprint, real, path != typed and path.casefold() == typed.casefold(), fault)

    def _real_path(self, path: str) -> str:
        folder, name = os.path.split(path)
        if folder not in self._real_folders:
            self._real_folders[folder] = os.path.realpath(folder)
        return os.path.realpath(path) if os.path.islink(path) else os.path.join(self._real_folders[folder], name)

    def _matches(self, folder: str, name: str) -> list[str]:
        if os.path.isabs(name):
            drive, name = os.path.splitdrive(name)
            folder = drive + os.sep
        paths = [folder]
        for part in name.split("/"):
            if part == "..":
                paths = [os.path.dirname(os.path.realpath(path) if os.path.islink(path) else path) for path in paths]
            elif part not in ("", "."):
                paths = [os.path.join(path, entry) for path in paths for entry in self._entries(path, part)]
        return paths

    def _entries(self, folder: str, name: str) -> list[str]:
        if folder not in self._spellings:
            spellings = self._spellings[folder] = {}
            for entry in list_once(self.listings, folder):
                spellings.setdefault(entry.casefold(), []).append(entry)
        entries = self._spellings[folder].get(name.casefold(), [])
        return [name] if name in entries or (not entries and os.path.exists(os.path.join(folder, name))) else entries


def spelt_on_disk(path: Path) -> Path:
    """An absolute path as Windows would find it, in any letter case. One that names nothing stays as it is."""
    return (
        path
        if os.path.exists(path)
        else Path(SourceFiles().spelling(path.anchor, path.relative_to(path.anchor).as_posix()) or path)
    )


def source_line(file: str, line: int) -> str:
    """For a message: as it is on disk now, or nothing."""
    with suppress(OSError, IndexError, ValueError):
        status = os.stat(file)
        if os.path.isfile(file) and status.st_size <= MAX_BYTES:
            return _lines(file, status.st_mtime_ns, status.st_ctime_ns)[line - 1]
    return ""


@lru_cache(maxsize=4)
def _lines(file: str, *_version: int) -> list[str]:
    with open(file, "rb") as opened:
        return decode(opened.read()).split("\n")
