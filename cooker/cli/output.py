"""Printing that the commands share. Messages for people go to standard error."""

import os
import re
import sys
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import msgspec

from cooker.errors import Diagnostic
from cooker.files import MAX_BYTES, shown
from cooker.text import decode

_MAX_CONDITIONS = 5


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    """On one line, in UTF-8 whatever the locale."""
    sys.stdout.flush()
    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")
    sys.stdout.buffer.flush()


def write_file(path: Path, data: bytes) -> None:
    """An unchanged file keeps its time stamp, so that a build system does not act on it."""
    if not (path.is_file() and path.read_bytes() == data):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def print_diagnostic(diagnostic: Diagnostic, msvc: bool = False) -> None:
    file, line = diagnostic.file, diagnostic.line
    place = "cooker" if not file else os.path.abspath(file) if msvc else shown(file)
    place += "" if not line else f"({line})" if msvc else f":{line}"
    lines = [f"{place}: {diagnostic.severity}: {diagnostic.message}"]
    if file and line and (source := _source_line(file, line)):
        lines.append(f"{line:>5} | {source}")
    lines += (f"      for {condition}" for condition in diagnostic.conditions[:_MAX_CONDITIONS])
    if (more := len(diagnostic.conditions) - _MAX_CONDITIONS) > 0:
        lines.append(f"      and {count(more, 'more shader')}")
    say("\n".join(map(printable, lines)))


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return re.sub(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]", "?", text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _source_line(file: str, line: int) -> str:
    with suppress(OSError, IndexError, ValueError):
        status = os.stat(file)
        if os.path.isfile(file) and status.st_size <= MAX_BYTES:
            return _lines(file, status.st_mtime_ns, status.st_ctime_ns)[line - 1].rstrip()[:200]
    return ""


@lru_cache(maxsize=4)
def _lines(file: str, *_version: int) -> list[str]:
    return decode(Path(file).read_bytes()).split("\n")
