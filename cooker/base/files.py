"""All source files are read through this module. It finds them as Windows would, and says what each search found.

A probe is a folder and a name as typed. Its fingerprint changes whenever the search would end differently: the file
is edited, renamed or removed, a link on the way changes, or a file appears where there was none. Time stamps play no
part.
"""

import os
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from cooker.base.disk import Disk, Listing
from cooker.base.hashing import key_of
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
    """The path with all links resolved. `#pragma once` tells files apart by it."""
    miscased: bool = False
    fault: str | None = None
    """Why the file, though there, cannot be used."""


ABSENT = b""
Fingerprints = dict[Probe, bytes]

_UNSTEADY = b"changed while it was read"
_A_FOLDER = ("folder", "")


def merge_probes(probes: Fingerprints, more: Fingerprints) -> None:
    """Adds `more` to `probes`. A file that was seen in two versions gets a fingerprint that matches neither."""
    for probe, fingerprint in more.items():
        if probes.setdefault(probe, fingerprint) != fingerprint:
            probes[probe] = _UNSTEADY


class SourceFiles:
    """Finds and reads source files. It remembers all that it reads, so make a new one to see changes."""

    def __init__(self, disk: Disk | None = None) -> None:
        self.disk = disk or Disk()
        self._found: dict[Probe, Found | None] = {}

    def find(self, probe: Probe) -> Found | None:
        if probe not in self._found:
            self._found[probe] = self._read(probe)
        return self._found[probe]

    def fingerprint(self, probe: Probe) -> bytes:
        file = self.find(probe)
        return file.fingerprint if file else ABSENT

    def spelling(self, folder: str, name: str) -> str | None:
        """Returns the path as the disk spells it, or None unless the name matches exactly one file or folder."""
        paths = list(self._matches(folder, name))
        return paths[0] if len(paths) == 1 else None

    def _read(self, probe: Probe) -> Found | None:
        matches = self._matches(probe.folder, probe.name)
        paths = [path for path, (kind, _) in matches.items() if kind != "folder"]
        if not paths:
            return None
        path, data, fault = paths[0], b"", None
        kind, link = matches[path]
        try:
            if kind != "file" and not self.disk.kind(path):  # a link that leads nowhere
                return None
            if len(paths) > 1:
                fault = f"'{probe.name}' is ambiguous: {' and '.join(paths)} differ only in letter case"
            elif kind != "file":
                fault = f"'{probe.name}' is not a plain file"
            else:
                data = self.disk.read(path, MAX_BYTES)
        except FileNotFoundError:
            return None
        except OSError as error:
            fault = f"cannot read '{probe.name}': {error.strerror}"
        typed = os.path.normpath(os.path.join(probe.folder, probe.name))
        real = link or os.path.join(self.disk.real(os.path.dirname(path)), os.path.basename(path))
        places = relative(path, probe.folder), "" if real == path else relative(real, path)
        fingerprint = key_of(*map(os.fsencode, places), data, fault)
        return Found(path, data, fingerprint, real, path != typed and path.casefold() == typed.casefold(), fault)

    def _matches(self, folder: str, name: str) -> Listing:
        """Returns the entries that the name can mean, by their whole paths."""
        if os.path.isabs(name):
            drive, name = os.path.splitdrive(name)
            folder = drive + os.sep
        paths = {folder: _A_FOLDER}
        for part in name.split("/"):
            if part == "..":
                paths = {self._above(path): _A_FOLDER for path in paths}
            elif part not in ("", "."):
                listings = ((path, self.disk.matches(path, part)) for path in paths)
                paths = {os.path.join(path, each): listing[each] for path, listing in listings for each in listing}
        return paths

    def _above(self, folder: str) -> str:
        """Returns the folder that `..` leads to. From a link, that is the folder that holds the link's target."""
        parent, name = os.path.split(folder)
        _, link = self.disk.matches(parent, name).get(name, _A_FOLDER)
        return os.path.dirname(link) if link else parent


def folders_under(root: Path, disk: Disk, enters: Callable[[Path], bool] = lambda folder: True) -> Iterator[Path]:
    """Yields the root and each folder below it once. Links are followed last, so a folder keeps its own name."""
    waiting, visited = deque([root]), set()
    while waiting:
        folder = waiting.popleft()
        if (real := Path(disk.real(str(folder)))) in visited:
            continue
        visited.add(real)
        yield folder
        for name, (kind, link) in (disk.entries(str(folder)) or {}).items():
            if kind != "folder" or not enters(folder / name):
                continue
            if not link:
                waiting.appendleft(folder / name)
            elif not any(Path(disk.real(str(each))).is_relative_to(link) for each in (root, folder)):
                waiting.append(folder / name)  # a link that leads up would be a circle


def spelt_on_disk(path: Path) -> Path:
    """Returns an absolute path as the disk spells it, whatever its letter case.

    A path that names nothing stays as it is.
    """
    return (
        path
        if os.path.exists(path)
        else Path(SourceFiles().spelling(path.anchor, path.relative_to(path.anchor).as_posix()) or path)
    )


def source_line(file: str, line: int) -> str:
    """Returns a line of a file as it is on disk now, to show in a message. It is empty if the line cannot be read."""
    with suppress(OSError, IndexError, ValueError):
        status = os.stat(file)
        if os.path.isfile(file) and status.st_size <= MAX_BYTES:
            return _lines(file, status.st_mtime_ns, status.st_ctime_ns)[line - 1]
    return ""


@lru_cache(maxsize=4)
def _lines(file: str, *_version: int) -> list[str]:
    with open(file, "rb") as opened:
        return decode(opened.read()).split("\n")
