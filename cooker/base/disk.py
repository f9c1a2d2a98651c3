"""The one object through which a cook looks at files, folders and links. It records each question with its answer.

A result stays true for as long as the same questions get the same answers. So stamps, receipts and depfiles come from
this record, and none of them lists the kinds of input. The module loads nothing slow, as receipts need it at once.
"""

import errno
import os
import stat
from collections.abc import Callable, Iterator

from blake3 import blake3

from cooker.base.digests import DIGEST_SIZE, digest

TYPE_CHECKING = False  # `typing` is slow to load
if TYPE_CHECKING:
    from typing import Any

Listing = dict[str, tuple[str, str]]
"""The entries of a folder, sorted by name.

Each has its kind ("file", "folder" or "other"), and its real path if it is a link.
"""

Record = dict[str, dict["Any", "Any"]]
"""The answers, by the name of the method that was asked and then by its argument. All of it is plain data."""

_PIECE = 1 << 16
_READ = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)  # a pipe must not hold up the cook
_UNSTEADY = b"read in two versions"


class Disk:
    """Answers questions about absolute paths.

    A question that is repeated gets its first answer, so make a new Disk to see changes.
    """

    def __init__(self) -> None:
        self.record: Record = {question: {} for question in self._looks()}
        self._scans: dict[str, dict[str, list[os.DirEntry[str]]] | None] = {}

    def read(self, file: str, limit: int) -> bytes:
        """Returns an input's contents. Raises OSError, also for a file that is larger than `limit` bytes."""
        try:
            if os.stat(file).st_size > limit:
                raise OSError(errno.EFBIG, f"it is larger than {limit >> 20} MB", file)
            with open(file, "rb") as opened:
                data = opened.read()
        except OSError:
            self._note_read(file, None)
            raise
        self._note_read(file, digest(data))
        return data

    def digest(self, file: str) -> bytes | None:
        """Returns the digest of a file that is no input, such as a bundle, or None if it cannot be read."""
        answer: bytes | None = self._ask("digest", file, _digest)
        return answer

    def entries(self, folder: str) -> Listing | None:
        """Returns all that a folder holds, or None if it is no folder or cannot be listed."""
        answer: Listing | None = self._ask("entries", folder, self._entries)
        return answer

    def matches(self, folder: str, name: str) -> Listing:
        """Returns the entry of this name or, if the folder has none, those that differ only in letter case."""
        if entry := self._listed(folder, name):
            return {name: entry}
        answer: Listing = self._ask("matches", (folder, name), self._matches)
        return answer

    def kind(self, path: str) -> str | None:
        """Returns "file", "folder" or "other" for what the path leads to, or None if that does not exist."""
        answer: str | None = self._ask("kind", path, _kind)
        return answer

    def real(self, path: str) -> str:
        """Returns the path without links."""
        folder, name = os.path.split(path)
        if self._listed(folder, name) == ("file", ""):
            return os.path.join(self.real(folder), name)
        answer: str = self._ask("real", path, self._real)
        return answer

    def note_status(self, file: str) -> None:
        """Records a file's size and times. Those are enough only for the cooker's own code and databases."""
        self._ask("status", file, status)

    def add(self, part: "Disk") -> None:
        """Takes over the record of a Disk that served one part of the work."""
        for file, contents in part.record["read"].items():
            self._note_read(file, contents)
        for question, answers in part.record.items():
            self.record[question] = answers | self.record[question]

    def agrees_with(self, record: Record) -> bool:
        """Returns whether each question in an earlier record still gets the same answer."""
        looks = self._looks().items()
        return all(look(asked) == answer for question, look in looks for asked, answer in record[question].items())

    def inputs(self) -> set[str]:
        """Returns the files that were read, under each name by which they were reached."""
        read = {file for file, contents in self.record["read"].items() if contents}
        return read | {path for path, kind in self.record["kind"].items() if kind == "file"}

    def deciding_folders(self) -> set[str]:
        """Returns the folders in which a name that comes, goes or leads elsewhere would change an answer.

        What it takes to work them out is recorded too, so that a receipt never repeats an outdated depfile.
        """
        folders = set(self.record["entries"])
        folders.update(folder for (folder, name), listing in self.record["matches"].items() if name not in listing)
        links = dict(self._links_seen())
        absent = {path for path, kind in self.record["kind"].items() if not kind}
        absent.update(path for path, kind in links.items() if kind == "other")
        passed = set(self._links_on_the_way_to(folders | absent | links.keys() | self.inputs()))
        folders.update(map(os.path.dirname, absent | passed))
        folders.update(self.real(link) for link in passed if not self.kind(link))  # the target may yet appear
        return set(map(self._nearest_folder, folders))

    def _links_seen(self) -> Iterator[tuple[str, str]]:
        """Yields each link in a listing with the kind of its target, except for links to files that nobody sought."""
        for (folder, _), listing in self.record["matches"].items():
            yield from ((os.path.join(folder, name), kind) for name, (kind, link) in listing.items() if link)
        for folder, listing in self.record["entries"].items():
            for name, (kind, link) in (listing or {}).items():
                if link and kind != "file":
                    yield os.path.join(folder, name), kind

    def _links_on_the_way_to(self, paths: set[str]) -> Iterator[str]:
        """Yields each link among the paths and their folders, and the links that those lead through in turn."""
        waiting, visited = list(paths), set()
        while waiting:
            for path in upwards(waiting.pop()):
                if path in visited:
                    break
                visited.add(path)
                if target := self._link_text(path):
                    yield path
                    waiting.append(os.path.join(self.real(os.path.dirname(path)), target))

    def _link_text(self, path: str) -> str | None:
        folder, name = os.path.split(path)
        entry = self._listed(folder, name) or self.record["matches"].get((folder, name), {}).get(name)
        if entry and not entry[1]:
            return None
        answer: str | None = self._ask("link", path, _link)
        return answer

    def _nearest_folder(self, path: str) -> str:
        folders = (each for each in upwards(path) if self.record["entries"].get(each) or self.kind(each) == "folder")
        return next(folders, path)

    def _looks(self) -> "dict[str, Callable[[Any], object]]":
        return {
            "status": status,
            "kind": _kind,
            "link": _link,
            "real": self._real,
            "entries": self._entries,
            "matches": self._matches,
            "read": _digest,
            "digest": _digest,
        }

    def _ask(self, question: str, asked: object, look: "Callable[[Any], object]") -> "Any":
        answers = self.record[question]
        if asked not in answers:
            answers[asked] = look(asked)
        return answers[asked]

    def _listed(self, folder: str, name: str) -> tuple[str, str] | None:
        """Returns a name's entry if its folder's listing is recorded.

        It then needs no question of its own, which keeps a receipt short.
        """
        listing: Listing = self.record["entries"].get(folder) or {}
        return listing.get(name)

    def _note_read(self, file: str, contents: bytes | None) -> None:
        if self.record["read"].setdefault(file, contents) != contents:
            self.record["read"][file] = _UNSTEADY

    def _real(self, path: str) -> str:
        folder, name = os.path.split(path)
        if os.name == "nt" or name in ("", os.curdir, os.pardir) or os.path.islink(path):
            return os.path.realpath(path)
        return os.path.join(self.real(folder), name)  # many files share a folder, which is resolved once

    def _entries(self, folder: str) -> Listing | None:
        scan = self._scan(folder)
        return None if scan is None else _listing([entry for alike in scan.values() for entry in alike])

    def _matches(self, sought: tuple[str, str]) -> Listing:
        folder, name = sought
        if alike := (self._scan(folder) or {}).get(name.casefold()):
            return _listing([entry for entry in alike if entry.name == name] or alike)
        # The folder may forbid listing, or the file system may know the file under a second name.
        path = os.path.join(folder, name)
        kind = _kind(path)
        return {name: (kind, os.path.realpath(path) if os.path.islink(path) else "")} if kind else {}

    def _scan(self, folder: str) -> "dict[str, list[os.DirEntry[str]]] | None":
        """Groups a folder's entries by their names in one letter case."""
        if folder not in self._scans:
            scan: dict[str, list[os.DirEntry[str]]] = {}
            try:
                with os.scandir(folder) as entries:
                    for entry in entries:
                        scan.setdefault(entry.name.casefold(), []).append(entry)
                self._scans[folder] = scan
            except OSError:
                self._scans[folder] = None
        return self._scans[folder]


def status(file: str) -> tuple[int, ...] | None:
    try:
        state = os.stat(file)
    except OSError:
        return None
    return state.st_size, state.st_mtime_ns, state.st_ctime_ns, state.st_ino


def _digest(file: str) -> bytes | None:
    hasher = blake3()
    try:
        opened = os.open(file, _READ)
        try:
            for _ in range(os.fstat(opened).st_size // _PIECE + 1):
                hasher.update(os.read(opened, _PIECE))
        finally:
            os.close(opened)
    except OSError:
        return None
    return hasher.digest(DIGEST_SIZE)


def _kind(path: str) -> str | None:
    try:
        mode = os.stat(path).st_mode
    except (OSError, ValueError):
        return None
    return "file" if stat.S_ISREG(mode) else "folder" if stat.S_ISDIR(mode) else "other"


def _link(path: str) -> str | None:
    try:
        return os.readlink(path)
    except (OSError, ValueError):
        return None


def _listing(entries: "list[os.DirEntry[str]]") -> Listing:
    return dict(sorted((entry.name, _describe(entry)) for entry in entries))


def _describe(entry: "os.DirEntry[str]") -> tuple[str, str]:
    if entry.is_symlink():
        return _kind(entry.path) or "other", os.path.realpath(entry)
    return "file" if entry.is_file() else "folder" if entry.is_dir() else "other", ""


def upwards(path: str) -> Iterator[str]:
    """Yields the path and each folder above it."""
    yield path
    while path != (path := os.path.dirname(path)):
        yield path
