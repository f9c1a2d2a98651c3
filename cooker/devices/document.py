"""Reads a JSON file into values that know their places, so that a wrong one is reported with its line."""

import json
import re
from pathlib import Path
from typing import NoReturn

from cooker.base.documents import to_text
from cooker.base.errors import ProjectError

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"\s*+:?|[][{},]|[^][{},"\s]++')
_LARGEST = 2**64 - 1

_Route = tuple[str | int, ...]


class Value:
    """A value in a JSON file. Each accessor raises ProjectError if the value has another type than it expects."""

    def __init__(self, value: object, file: Path, text: str, route: _Route = ()) -> None:
        self.value, self.file, self._text, self._route = value, file, text, route

    def fail(self, message: str) -> NoReturn:
        raise ProjectError(message, self.file, _line_of(self._text, self._route))

    def members(self) -> dict[str, "Value"]:
        return {key: self._part(key, each) for key, each in self._object().items()}

    def member(self, key: str, default: object = None) -> "Value":
        """Returns the member `key` of an object. If no default is given, a missing member is an error."""
        if key not in self._object() and default is None:
            self.fail(f"{self._name} has no '{key}'")
        return self._part(key, self._object().get(key, default))

    def items(self) -> list["Value"]:
        if not isinstance(self.value, list):
            self._refuse("a list")
        return [self._part(index, each) for index, each in enumerate(self.value)]

    def text(self) -> str:
        return self.value if isinstance(self.value, str) else self._refuse("a string")

    def texts(self) -> list[str]:
        if isinstance(self.value, list) and all(isinstance(each, str) for each in self.value):
            return self.value  # a file has thousands of these lists, so this avoids a Value for each item
        return [each.text() for each in self.items()]

    def flag(self) -> bool:
        return self.value if isinstance(self.value, bool) else self._refuse("true or false")

    def number(self) -> float:
        value = self.value
        if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= _LARGEST:
            self._refuse("a number from 0 up")
        return int(value) if value == int(value) else value

    def _object(self) -> dict[str, object]:
        return self.value if isinstance(self.value, dict) else self._refuse("an object in braces")

    def _part(self, step: str | int, value: object) -> "Value":
        return Value(value, self.file, self._text, (*self._route, step))

    @property
    def _name(self) -> str:
        keys = [step for step in self._route if isinstance(step, str)]
        if not keys:
            return "the file"
        return f"an item of '{keys[-1]}'" if isinstance(self._route[-1], int) else f"'{keys[-1]}'"

    def _refuse(self, expected: str) -> NoReturn:
        self.fail(f"{self._name} must be {expected}")


def parse(data: bytes, file: Path) -> Value:
    """Returns the root value of a JSON file. Raises ProjectError if the file is not valid JSON."""
    text = to_text(data, file)
    try:
        return Value(json.loads(text), file, text)
    except json.JSONDecodeError as error:
        why = error.msg[0].lower() + error.msg[1:].removesuffix(" at").removesuffix(" starting")
        if not text[error.pos :].strip():
            why = "the file ends too early"
        elif text[: error.pos].rstrip().endswith(",") and text[error.pos] in "]}":
            why = f"a comma stands before this '{text[error.pos]}'"
        raise ProjectError(f"bad JSON: {why}", file, error.lineno) from error
    except (RecursionError, ValueError) as error:
        raise ProjectError("bad JSON: it is nested too deeply, or has a number that is too long", file) from error


def _line_of(text: str, wanted: _Route) -> int | None:
    """Returns the line of the value that the keys and indices in `wanted` lead to.

    The standard parser keeps no positions, so this walks the text again. The text is known to be valid JSON.
    """
    route: list[str | int] = []
    line = None
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token.endswith(":"):
            route[-1] = json.loads(token[:-1])
        elif token in ("]", "}"):
            route.pop()
        elif token == ",":
            if isinstance(route[-1], int):
                route[-1] += 1
        else:
            if tuple(route) == wanted:  # if a key is repeated, the last one counts
                line = text.count("\n", 0, match.start()) + 1
            if token in ("[", "{"):
                route.append(0 if token == "[" else "")
    return line
