"""Edits a JSON file that may have comments and trailing commas, and leaves the rest of its text as it is.

Python's own parser does the reading. It gets a copy of the text with spaces in place of the comments and trailing
commas, so that each position in the copy is also the position in the file.
"""

import codecs
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cooker.base.errors import ProjectError
from cooker.base.text import NUL_MESSAGE

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*[\s\S]*?\*/)")
_TRAILING_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*[\]}}])")
_SEPARATORS = re.compile(r"[\s,:]*")
_ENCODINGS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    b"": "utf-8",
}


class _Entry(NamedTuple):
    """The position of a member of an object, or of an element of an array."""

    key: str | int
    start: int
    value_start: int
    end: int


class Document:
    """A file that holds one object. A file that is missing or empty counts as an empty object.

    The methods change the entries of a `section`, which is the object or array under that key of the outer object.
    None stands for the outer object itself.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.original = path.read_bytes() if path.exists() else b""
        self._mark = next(mark for mark in _ENCODINGS if self.original.startswith(mark))
        try:
            # With surrogateescape, a comment in a legacy code page keeps its bytes.
            text = self.original[len(self._mark) :].decode(_ENCODINGS[self._mark], "surrogateescape")
        except UnicodeError as error:
            raise ProjectError("the file is not valid UTF-16: save it as UTF-8", path) from error
        if "\0" in text:
            raise ProjectError(NUL_MESSAGE, path)
        self._newline = "\r\n" if "\r\n" in text else "\n"
        indentation = re.search(r'^([ \t]+)"', text, re.MULTILINE)
        self._indent = indentation[1] if indentation else "  "
        if not _blanked(_COMMENT, text).strip():
            text += f"{self._newline if text.strip() else ''}{{}}{self._newline}"
        self._set_text(text)

    def encode(self) -> bytes:
        return self._mark + self._text.encode(_ENCODINGS[self._mark], "surrogateescape")

    def section(self, key: str, empty: dict[str, Any] | list[Any]) -> Any:
        """Returns the value of a section, after adding it as `empty` if it is missing."""
        if key not in self.value:
            self.append(None, {key: empty})
        if type(self.value[key]) is not type(empty):
            line = self._text.count("\n", 0, self._entry(None, key).start) + 1
            raise ProjectError(f"'{key}' must be {'a list' if empty == [] else 'an object'}", self.path, line)
        return self.value[key]

    def has_comments(self, section: str, key: str | int) -> bool:
        entry = self._entry(section, key)
        return self._text[entry.start : entry.end] != self._without_comments[entry.start : entry.end]

    def append(self, section: str | None, additions: dict[str, Any] | Sequence[Any]) -> None:
        """Adds members to an object or elements to an array, after any comments at its end."""
        if not additions:
            return
        entries, closing = self._entries(section)
        depth = 2 if section else 1
        if isinstance(additions, dict):
            texts = [f"{json.dumps(key)}: {self._spelt(value, depth)}" for key, value in additions.items()]
        else:
            texts = [self._spelt(value, depth) for value in additions]
        before = self._text[:closing].rstrip()
        if entries and "," not in self._without_comments[entries[-1].end : closing]:
            before = f"{before[: entries[-1].end]},{before[entries[-1].end :]}"
        lines = ",".join(self._line_start(depth) + text for text in texts)
        self._set_text(before + lines + self._line_start(depth - 1) + self._text[closing:])

    def replace(self, section: str | None, key: str | int, value: Any) -> None:
        entry, spelt = self._entry(section, key), self._spelt(value, 2 if section else 1)
        self._set_text(self._text[: entry.value_start] + spelt + self._text[entry.end :])

    def remove(self, section: str, key: str | int) -> None:
        """Removes an entry with one comma. The comments around it stay."""
        (entries, closing), entry = self._entries(section), self._entry(section, key)
        before, after = self._text[: entry.start], self._text[entry.end :]
        if (comma := self._without_comments.find(",", entry.end, closing)) >= 0:
            after = self._text[entry.end : comma] + self._text[comma + 1 :]
        elif len(entries) > 1:
            comma = self._without_comments.index(",", entries[-2].end)
            before = before[:comma] + before[comma + 1 :]
        if after.startswith(self._newline):  # leave no empty line
            before = before.rstrip(" \t").removesuffix(self._newline)
        self._set_text(before + after)

    def _set_text(self, text: str) -> None:
        self._text = text
        self._without_comments = _blanked(_COMMENT, text)
        self._strict = _blanked(_TRAILING_COMMA, self._without_comments)
        try:
            value = json.loads(self._strict)
        except (ValueError, RecursionError) as error:
            reason, line = (error.msg, error.lineno) if isinstance(error, json.JSONDecodeError) else (error, None)
            raise ProjectError(f"this is not valid JSON ({reason}), so nothing was written", self.path, line) from error
        if not isinstance(value, dict):
            raise ProjectError("the file must hold an object in { }, so nothing was written", self.path, 1)
        self.value: dict[str, Any] = value

    def _entry(self, section: str | None, key: str | int) -> _Entry:
        """If a key is repeated, the last one counts, as it does for the programs that read the file."""
        return next(entry for entry in reversed(self._entries(section)[0]) if entry.key == key)

    def _entries(self, section: str | None) -> tuple[list[_Entry], int]:
        """Returns the entries of a section, and the position of its closing bracket."""
        opening = self._entry(None, section).value_start if section else self._strict.index("{")
        decode, entries, at = json.JSONDecoder().raw_decode, list[_Entry](), self._skip(opening + 1)
        while self._strict[at] not in "]}":
            key, value_start = len(entries), at
            if self._strict[opening] == "{":
                key, key_end = decode(self._strict, at)
                value_start = self._skip(key_end)
            _, end = decode(self._strict, value_start)
            entries.append(_Entry(key, at, value_start, end))
            at = self._skip(end)
        return entries, at

    def _skip(self, at: int) -> int:
        """Returns the position of the next key, value or closing bracket."""
        separators = _SEPARATORS.match(self._strict, at)
        assert separators
        return separators.end()

    def _spelt(self, value: Any, depth: int) -> str:
        return json.dumps(value, indent=self._indent).replace("\n", self._line_start(depth))

    def _line_start(self, depth: int) -> str:
        return self._newline + self._indent * depth


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """Returns the text with spaces in place of what the pattern's group matches. Line breaks stay."""
    return pattern.sub(lambda match: re.sub(r"[^\n]", " ", match[1]) if match[1] else match[0], text)
