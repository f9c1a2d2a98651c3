"""Printing that the commands share. Messages for people go to standard error."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import msgspec

from cooker import Config, CookerError, Diagnostic, ProjectError
from cooker.base.writing import refuse_to_overwrite, write_whole
from cooker.sdk import shown

_MAX_CONDITIONS = 5


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(json_line(value))
    sys.stdout.buffer.flush()


def json_line(value: object) -> bytes:
    """Returns the value as one line of JSON. It is in UTF-8, whatever the locale is."""
    try:
        return msgspec.json.encode(value) + b"\n"
    except UnicodeEncodeError:  # the bytes of a path that is not UTF-8 become escapes, such as \udce9
        import json  # slow to load

        return json.dumps(msgspec.to_builtins(value)).encode() + b"\n"


def write_file(path: Path, data: bytes, inputs: Iterable[str | Path] = (), configs: Iterable[Config] = ()) -> None:
    """Writes a command's output, unless that would destroy one of its inputs, a source, a bundle or an index."""
    refuse_to_overwrite(path, inputs)
    if os.path.isfile(path) and path.stat().st_size:
        if _is_precious(path):
            raise ProjectError("the output would overwrite this bundle or index: choose another file", path)
        if path.read_bytes() != data:
            from cooker.cooking.sources import refuse_to_overwrite_source  # slow to load

            refuse_to_overwrite_source(path, configs)
    write_whole(path, data)


def write_over_own_kind(path: Path, data: bytes, is_of_kind: Callable[[bytes], bool], kind: str) -> None:
    """Writes an output, but replaces only an earlier file of the same kind.

    Unlike `write_file`, this protects the project's files even if its config cannot be read.
    """
    if os.path.isfile(path) and (earlier := path.read_bytes()) and not is_of_kind(earlier):
        raise ProjectError(f"this file is not {kind}, so it is not replaced: delete it, or choose another file", path)
    write_whole(path, data)


def _is_precious(path: Path) -> bool:
    from cooker.bundle.reader import starts_as_bundle  # slow to load

    names = [each.name.lower() for each in (path, path.resolve())]
    return any(name.endswith(".bundle") or name == "index.json" for name in names) or starts_as_bundle(path)


def diagnostic_of(error: CookerError | OSError) -> Diagnostic:
    if isinstance(error, CookerError):
        return error.diagnostic
    return Diagnostic("error", error.filename and str(error.filename), None, error.strerror or str(error))


def print_diagnostic(diagnostic: Diagnostic, msvc: bool = False) -> None:
    say(describe_diagnostic(diagnostic, msvc))


def describe_diagnostic(diagnostic: Diagnostic, msvc: bool) -> str:
    file, line = diagnostic.file, diagnostic.line
    place = "cooker" if not file else os.path.abspath(file) if msvc else shown(file)
    numbers = [str(each) for each in (line, diagnostic.column) if each]
    if line:
        place += f"({','.join(numbers)})" if msvc else f":{':'.join(numbers)}"
    lines = [f"{place}: {diagnostic.severity}: {diagnostic.message}"]
    if source := diagnostic.source_line().rstrip()[:200]:
        lines.append(f"{line:>5} | {source}")
    lines += (f"      {each}" for each in _condition_lines(diagnostic))
    return "\n".join(map(printable, lines))


def message_lines(diagnostic: Diagnostic) -> list[str]:
    """Returns the message and the permutations that it concerns, for a tool that shows the location by itself."""
    return [printable(line) for line in (*diagnostic.message.split("\n"), *_condition_lines(diagnostic))]


def _condition_lines(diagnostic: Diagnostic) -> list[str]:
    lines = [f"for {condition}" for condition in diagnostic.conditions[:_MAX_CONDITIONS]]
    if (more := len(diagnostic.conditions) - _MAX_CONDITIONS) > 0:
        lines.append(f"and {count(more, 'more shader')}")
    return lines


def printable(text: str) -> str:
    """Replaces control characters with `?`, so that text from a user's files cannot send commands to the terminal."""
    return re.sub(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]", "?", text)


def spell(defines: Mapping[str, str]) -> str:
    return ", ".join(f"{name}={value}" for name, value in defines.items())


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
