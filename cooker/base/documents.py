"""Reads the files that describe a project. YAML becomes a tree that knows its lines and keeps scalars as typed."""

import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import NoReturn, TypeVar

from cooker.base.disk import Disk
from cooker.base.errors import ProjectError, suggest
from cooker.base.text import NUL_MESSAGE, decode

MAX_BYTES = 32 << 20
ESCAPES = "In double quotes a backslash starts an escape: use single quotes, or /"

Choice = TypeVar("Choice", bound=str)


class Node:
    """A scalar, a list or a mapping. Each accessor refuses the other two with a message."""

    def __init__(self, value: "str | list[Node] | dict[str, Node]", file: Path, line: int) -> None:
        self.value = value
        self.file = file
        self.line = line
        self.key_lines: dict[str, int] = {}
        self.weight = 1

    def fail(self, message: str, key: str | None = None) -> NoReturn:
        raise ProjectError(message, self.file, self.key_lines.get(key or "", self.line))

    def like(self, value: "str | list[Node] | dict[str, Node]") -> "Node":
        """Returns a node that has this node's file and line, and another value."""
        return Node(value, self.file, self.line)

    def text(self, what: str) -> str:
        if not isinstance(self.value, str):
            self.fail(f"{what} must be a single value")
        if "\ufffd" in self.value:
            self.fail(f"{what} is in a legacy code page: save the file as UTF-8")
        return self.value

    def name(self, what: str) -> str:
        return self.text(what) or self.fail(f"{what} is empty")

    def path(self, what: str) -> str:
        text = self.name(what)
        if os.name == "nt" and min(text) < " ":  # on other systems, a name may hold a control character
            self.fail(f"{what} holds a control character. {ESCAPES}")
        return text.replace("\\", "/")

    def choice(self, what: str, choices: Collection[Choice]) -> Choice:
        text = self.text(what)
        for choice in choices:
            if choice == text.lower():
                return choice
        self.fail(f"'{text}' is no value of {what}; {suggest(text, choices)}")

    def flag(self, what: str) -> bool:
        return self.choice(what, ("true", "false")) == "true"

    def number(self, what: str, least: int = 0, most: int = 2**31 - 1) -> int:
        text = self.text(what)
        if not re.fullmatch(r"[0-9]{1,18}", text) or not least <= int(text) <= most:
            self.fail(f"{what} must be a whole number from {least} to {most}")
        return int(text)

    def items(self, what: str) -> "list[Node]":
        """Returns the items of a list. A single value counts as a list of one."""
        if isinstance(self.value, dict):
            self.fail(f"{what} must be a list")
        return self.value if isinstance(self.value, list) else [self] if self.value else []

    def mapping(self, what: str, keys: Collection[str] | None = None) -> "dict[str, Node]":
        if self.value == "":
            return {}
        if not isinstance(self.value, dict):
            self.fail(f"{what} must be a mapping")
        for key in self.value:
            if keys is not None and key not in keys:
                self.fail(f"unknown key '{key}' in {what}; {suggest(key, keys)}", key)
        return self.value


class _Merged(Node):
    """A mapping whose keys come from several files."""

    def __init__(self, under: Node, over: Node, value: dict[str, Node]) -> None:
        super().__init__(value, over.file, over.line)
        self._under, self._over = under, over

    def fail(self, message: str, key: str | None = None) -> NoReturn:
        is_inherited = key and key not in self._over.mapping("a mapping")
        (self._under if is_inherited else self._over).fail(message, key)


def merged(under: Node, over: Node) -> Node:
    """Returns `over` laid over `under`.

    Mappings merge at every depth, and any other value replaces the one under it.
    """
    if not isinstance(under.value, dict) or not (isinstance(over.value, dict) or over.value == ""):
        return over
    value = dict(under.value)
    for key, each in over.mapping("a mapping").items():
        value[key] = merged(value[key], each) if key in value else each
    return _Merged(under, over, value)


def read_bytes(path: Path, disk: Disk | None = None) -> bytes:
    """Returns a file's contents, or raises ProjectError. A cook must pass its `disk`, which records what it reads."""
    try:
        return (disk or Disk()).read(os.path.abspath(path), MAX_BYTES)
    except OSError as error:
        raise ProjectError(f"cannot read the file: {error.strerror}", path) from error


def read_text(path: Path) -> str:
    """Returns a file's text with Unix line ends, from any encoding that users save. Raises ProjectError."""
    return to_text(read_bytes(path), path)


def read_yaml(path: Path) -> Node:
    return parse(read_bytes(path), path)


def to_text(data: bytes, path: Path) -> str:
    if "\0" in (text := decode(data)):
        raise ProjectError(NUL_MESSAGE, path, 1)
    return text


def parse(data: bytes, path: Path) -> Node:
    from cooker.base import yaml_parser  # it is slow to load, and a cook with nothing to do parses no manifest

    return yaml_parser.parse(data, path)
