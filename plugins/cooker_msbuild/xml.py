"""Reads an MSBuild file into a tree whose elements know their lines."""

from collections.abc import Iterator
from pathlib import Path
from xml.parsers import expat

from msgspec import Struct

from cooker.sdk import ProjectError, read_text

MAX_DEPTH = 64


class Element(Struct):
    tag: str
    """The element's name in lower case. The names of its attributes are in lower case too."""
    attributes: dict[str, str]
    file: Path
    line: int
    text: str = ""
    children: list["Element"] = []

    def descendants(self) -> Iterator["Element"]:
        yield self
        for child in self.children:
            yield from child.descendants()


def read_xml(path: Path) -> Element:
    parser, open_ = expat.ParserCreate(), [Element("", {}, path, 1)]

    def start(tag: str, attributes: dict[str, str]) -> None:
        if len(open_) > MAX_DEPTH:
            raise ProjectError(f"the XML nests deeper than {MAX_DEPTH} levels", path, parser.CurrentLineNumber)
        element = Element(
            tag.lower(), {key.lower(): each for key, each in attributes.items()}, path, parser.CurrentLineNumber
        )
        open_[-1].children.append(element)
        open_.append(element)

    def text(data: str) -> None:
        open_[-1].text += data

    def refuse_doctype(*_: object) -> None:
        raise ProjectError("an MSBuild file must not have a DOCTYPE", path, parser.CurrentLineNumber)

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, lambda _: open_.pop()
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = text, refuse_doctype
    try:
        parser.Parse(read_text(path), True)
    except expat.ExpatError as error:
        raise ProjectError(f"bad XML: {expat.ErrorString(error.code)}", path, error.lineno) from error
    [root] = open_[0].children
    if root.tag != "project":
        raise ProjectError("this is not an MSBuild project, such as a .vcxproj", path, root.line)
    return root
