"""Parses YAML into Nodes.

An ordinary load would turn `NO` into false and `1.10` into 1.1, drop a repeated key and forget where things are.
"""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from cooker.base.documents import ESCAPES, Node, to_text
from cooker.base.errors import ProjectError

MAX_DEPTH = 32
MAX_NODES = 4_000_000  # values are counted with their aliases expanded

# These look like a space or like nothing, and come with text that is copied from a web page or a chat.
_ODD = "[\xa0\u2000-\u200b\u202f\u205f\u2060\u3000\ufeff]"
# Inside a word, one may be part of a file's name.
_ODD_SPACE = re.compile(rf"(?:^-?|[\s:])({_ODD})|({_ODD})(?:[\s#:]|$)")
_QUOTED_OR_COMMENT = re.compile(r""""[^"]*"|'[^']*'|(?<![^ \t])#.*""")


def parse(data: bytes, path: Path) -> Node:
    text = to_text(data, path)
    try:
        return _Composer(text, path).document()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        for number, text_line in enumerate(text.split("\n")[:line], 1):
            if fault := _odd_space(_QUOTED_OR_COMMENT.sub("_", text_line)):
                raise ProjectError(fault, path, number) from error
        hint = ""
        if "scanning an alias" in str(error):
            hint = '. Put a wildcard in quotes: "*"'
        elif line and "\t" in "".join(text.split("\n")[line - 1 : line]):
            hint = ". Indent with spaces, not tabs"
        elif any(word in str(error.problem) for word in ("escape", "hex")):
            hint = f". {ESCAPES}"
        raise ProjectError(f"bad YAML: {error.problem}{hint}", path, line) from error
    except yaml.reader.ReaderError as error:
        line = text.encode()[: error.position].count(b"\n") + 1
        raise ProjectError(f"bad YAML: {error.reason}", path, line) from error


def _odd_space(text: str) -> str | None:
    """Returns a message if unquoted text has an odd space where a plain one was meant."""
    if text.isascii() or not (match := _ODD_SPACE.search(text)):
        return None
    character = match[1] or match[2]
    name = f"{unicodedata.name(character).lower()} (U+{ord(character):04X})"
    return f"bad YAML: this line has the character {name}, which YAML does not read as a space: replace it"


class _Composer:
    """Builds the tree from parser events, so that the limits hold before any memory is spent."""

    def __init__(self, text: str, path: Path) -> None:
        self._events: Iterator[Any] = yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        self._lines = text.split("\n")
        self._path = path
        self._anchors: dict[str, Node] = {}

    def document(self) -> Node:
        root = None
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                second, root = root is not None, self._node(next(self._events), 0)
                if second:
                    root.fail("the file holds more than one YAML document")
        return root or Node("", self._path, 1)

    def _node(self, event: Any, depth: int) -> Node:
        node = Node("", self._path, event.start_mark.line + 1)
        if isinstance(event, yaml.AliasEvent):
            return self._anchors.get(event.anchor or "") or node.fail(f"unknown alias '*{event.anchor}'")
        if depth > MAX_DEPTH:
            node.fail(f"the YAML nests deeper than {MAX_DEPTH} levels")
        if event.tag:
            node.fail(f"'{event.tag}' reads as a YAML tag: put the value in quotes")
        if isinstance(event, yaml.ScalarEvent):
            node.value = event.value
            if not event.style and (fault := _odd_space(event.value)):
                raise ProjectError(fault, self._path, self._line_with_odd_space(event))
        elif isinstance(event, yaml.SequenceStartEvent):
            node.value = list(self._children(node, depth))
        else:
            node.value = self._mapping(node, self._children(node, depth))
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _line_with_odd_space(self, scalar: Any) -> int:
        """Returns the number of the scalar's line that has an odd space.

        That need not be its first line: a line that is indented with odd spaces may read as more of the value above it.
        """
        numbers = range(scalar.start_mark.line, min(scalar.end_mark.line + 1, len(self._lines)))
        return next((at for at in numbers if _odd_space(self._lines[at])), numbers.start) + 1

    def _children(self, parent: Node, depth: int) -> Iterator[Node]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            child = self._node(event, depth + 1)
            parent.weight += child.weight
            if parent.weight > MAX_NODES:
                parent.fail(f"with its aliases expanded, the YAML holds more than {MAX_NODES:,} values")
            yield child

    def _mapping(self, node: Node, children: Iterator[Node]) -> dict[str, Node]:
        own: dict[str, Node] = {}
        for key_node in children:
            key = key_node.text("a key")
            if key in own:
                key_node.fail(f"repeated key '{key}': it is on line {node.key_lines[key]} too")
            own[key], node.key_lines[key] = next(children), key_node.line
        merged: dict[str, Node] = {}
        if bases := own.pop("<<", None):
            for base in bases.value if isinstance(bases.value, list) else [bases]:
                merged |= {key: value for key, value in base.mapping("'<<'").items() if key not in merged}
        return merged | own
