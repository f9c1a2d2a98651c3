"""Reads the usage logs that runtime/cooker_usage.c writes. docs/playtests.md describes the format.

Each run of a game starts with a header, whose first character stands nowhere else. So the end of a run is known even
if a crash cut its last line and the next run went on from there, and a cut is never mistaken for damage.
"""

import re
import zlib
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote_to_bytes

from msgspec import Struct

from cooker.base.errors import Diagnostic, ProjectError
from cooker.base.text import decode
from cooker.project.used import MAX_KEY_SIZE

_START = b"@"
_HEADER = b"cooker-usage 1"
_ANY_HEADER = re.compile(rb"cooker-usage ([0-9]{1,9})")
_TEXT = rb"[^\x00-\x20\x7f=]*"
_USE = re.compile(
    rb"(hit|miss|note) (%b) (-|(?:[0-9a-f]{2}){1,%d})((?: %b(?:=%b)?)*)" % (_TEXT, MAX_KEY_SIZE, _TEXT, _TEXT)
)
_CUT_USE = re.compile(rb"(?:h|hi|hit|m|mi|mis|miss|n|no|not|note|(?:hit|miss|note) [^\x00-\x1f\x7f]*)?")
_SIGN_OF_A_LOG = re.compile(rb"\A\x00*@|\A\x00+\Z|^(?:hit|miss|note) [^\t\n]+\t[0-9a-f]{8}\r?$", re.MULTILINE)


class Lookup(Struct, frozen=True):
    """One line of a log. Bytes that are not UTF-8 are U+FFFD in its text."""

    kind: str
    """One of `hit`, `miss` and `note`.

    A hit has each axis's value, and a miss has the values that were asked for. A note may have other defines too.
    """
    shader: str
    defines: tuple[tuple[str, str | None], ...]
    key: bytes
    file: Path
    line: int
    """With `file`, the first place at which this line was read."""


def as_written(data: bytes) -> bytes:
    """Undoes what an editor, or a redirection in PowerShell, does to a log: a byte order mark, and UTF-16."""
    return decode(data).encode() if data.startswith((BOM_UTF8, BOM_UTF16_LE, BOM_UTF16_BE)) else data


def is_log(data: bytes) -> bool:
    """Says whether this is a log, even one with a damaged start. No YAML starts with `@`."""
    return _SIGN_OF_A_LOG.search(data) is not None


class LogReader:
    """Reads logs. Most lines stand in most testers' logs, so it decodes each distinct line once."""

    def __init__(self, skips_damage: bool) -> None:
        self.lookups: list[Lookup] = []
        self.warnings: list[Diagnostic] = []
        self._indices: dict[bytes, int] = {}
        self._skips_damage = skips_damage

    def runs(self, data: bytes, path: Path) -> Iterator[list[int]]:
        """Yields the lines of each run in their order, as indices into `lookups`."""
        first_line = 1
        for at, run in enumerate(data.split(_START)):
            # After a loss of power, a file may end with zeros where its last blocks were never written.
            *lines, rest = run.rstrip(b"\0").replace(b"\r\n", b"\n").removesuffix(b"\r").split(b"\n")
            if lines:
                if at == 0 or lines[0] != _HEADER:
                    self._refuse_header(lines[0], path, first_line)
                start = 0 if _decode(lines[0], path, first_line) else 1  # The header may be missing altogether.
                yield self._read_run(lines[start:], rest, path, first_line + start)
            elif not _HEADER.startswith(rest):
                self._refuse_header(rest, path, first_line)
            first_line += len(lines)

    def _read_run(self, lines: list[bytes], rest: bytes, path: Path, first_line: int) -> list[int]:
        """Returns the lines of one run as indices into `lookups`. `rest` is what follows the last line break."""
        if not _is_cut_short(rest):
            lines.append(rest)
        run = []
        for number, line in enumerate(lines, first_line):
            index = self._indices.get(line)
            if index is None:
                lookup = _decode(line, path, number)
                if not lookup:
                    if line:
                        self._report_damage("this line does not match its checksum", path, number)
                    continue
                index = self._indices[line] = len(self.lookups)
                self.lookups.append(lookup)
            run.append(index)
        return run

    def _refuse_header(self, line: bytes, path: Path, number: int) -> None:
        if line != _HEADER and (header := _ANY_HEADER.fullmatch(line)):
            version = header[1].decode()
            raise ProjectError(f"the usage log has version {version}, and this cooker reads only 1", path, number)
        self._report_damage(f"a run must start with the line '@{_HEADER.decode()}'", path, number)

    def _report_damage(self, fault: str, path: Path, number: int) -> None:
        message = f"the usage log is damaged: {fault}"
        if not self._skips_damage:
            raise ProjectError(f"{message}. To merge the lines that are intact, pass --skip-damaged", path, number)
        self.warnings.append(Diagnostic("warning", str(path), number, message))


def _checksum(text: bytes) -> bytes:
    return b"%08x" % zlib.crc32(text)


def _is_cut_short(rest: bytes) -> bool:
    """Says whether this is the start of a line, without the whole of its checksum."""
    text, tab, digits = rest.partition(b"\t")
    if tab:
        return len(digits) < 8 and _checksum(text).startswith(digits)
    return _CUT_USE.fullmatch(text) is not None


def _decode(line: bytes, path: Path, number: int) -> Lookup | None:
    text, _, checksum = line.partition(b"\t")
    if checksum != _checksum(text) or not (match := _USE.fullmatch(text)):
        return None
    kind, shader, key, define_text = match.groups()
    fields = (each.partition(b"=") for each in define_text.split(b" ")[1:])
    defines = tuple((_unescaped(name), _unescaped(value) if equals else None) for name, equals, value in fields)
    return Lookup(kind.decode(), _unescaped(shader), defines, bytes.fromhex(key.decode().strip("-")), path, number)


def _unescaped(text: bytes) -> str:
    return (unquote_to_bytes(text) if b"%" in text else text).decode(errors="replace")
