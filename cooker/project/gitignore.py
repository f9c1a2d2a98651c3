"""Adds a new project's generated files to its .gitignore, and leaves the user's own lines as they are."""

import codecs
from collections.abc import Iterable
from pathlib import Path

from cooker.base.errors import ProjectError

_HEADING = "# The cooker and the build write these."


def extended_gitignore(file: Path, patterns: Iterable[str]) -> bytes | None:
    """Returns the file's contents with the patterns that it lacks at its end, or None if it lacks none.

    A pattern is left out if a line of the user's speaks of the same file or folder. Git obeys the last line that
    matches, so a new `/build/` would undo the user's `!build/` or `!build/notes.txt`.
    """
    contents = _read(file)
    own_lines = contents.decode("utf-8-sig", "replace").splitlines()
    mentioned = {_top_name(line) for line in own_lines}
    missing = [pattern for pattern in patterns if _top_name(pattern) not in mentioned]
    if not missing:
        return None
    new_lines = [_HEADING, *missing, ""]
    if own_lines:
        new_lines.insert(0, "")
    newline = "\r\n" if b"\r\n" in contents else "\n"
    if own_lines and not contents.endswith(b"\n"):
        contents += newline.encode()
    return contents + newline.join(new_lines).encode()


def _read(file: Path) -> bytes:
    try:
        contents = file.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return b""
    except OSError as error:
        raise ProjectError(f"cannot read the file: {error.strerror}", file) from error
    if contents.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise ProjectError("the file is saved as UTF-16, which Git cannot read: save it as UTF-8", file)
    return contents


def _top_name(line: str) -> str:
    """Returns the first file or folder name in a pattern, such as `build` for `!/build/notes.txt`."""
    return line.rstrip().removeprefix("!").removeprefix("**/").removeprefix("/").partition("/")[0]
