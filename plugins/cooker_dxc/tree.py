"""Reads the syntax tree that DXC prints with `-ast-dump`. It has the types of expressions, also in templates."""

import re
from itertools import accumulate

from msgspec import Struct

_NODE = re.compile(
    r"(?m)^([| `]*+)-(\w++) 0x(\w++)(?: (?:parent|prev) 0x\w++)*+ "
    r"<((?:<invalid sloc>|[^<>\n])*+)>( (?:line|col|unit)[:\d]++)?(.*)"
)
_LOCATION = re.compile(r"(?:(?:line|unit):(\d++)|col):(\d++)")
_TYPE = re.compile(r"'([^']*+)'(?::'([^']*+)')?")
_TOKEN = re.compile(r"\.?\d(?:[eE][+-]|\#INF|[\w.])*+|\w++|\+\+|--|.")


class Node(Struct, eq=False):
    kind: str
    address: str
    details: str
    """All that DXC prints after the node's place."""
    start: int
    """The offset of the node's first token in the code, or -1 for a node that DXC has made up."""
    last: int
    """The offset of the node's last token."""
    children: list["Node"] = []

    @property
    def type(self) -> str:
        """The type of an expression, without typedefs and `const`."""
        match = _TYPE.search(self.details)
        return (match[2] or match[1]).removeprefix("const ") if match else ""

    def span(self, code: str) -> tuple[int, int]:
        token = _TOKEN.match(code, self.last)
        return self.start, token.end() if token else self.last


def read_tree(dump: str, code: str) -> list[Node]:
    """Returns all nodes, each before its children.

    DXC leaves the line out of a location that is on the same line as the previous one, so the line is carried along.
    """
    line_starts = [0, *accumulate(len(each) + 1 for each in code.split("\n"))]
    nodes: list[Node] = []
    parents: list[tuple[int, Node]] = []
    line = 1
    for indent, kind, address, extent, name_place, details in _NODE.findall(dump):
        offsets = []
        for number, column in _LOCATION.findall(extent):
            line = int(number or line)
            offsets.append(line_starts[line - 1] + int(column) - 1)
        if name_place and (named := _LOCATION.search(name_place)):
            line = int(named[1] or line)
        start, last = (offsets[0], offsets[-1]) if offsets and "invalid" not in extent else (-1, -1)
        nodes.append(node := Node(kind, address, details, start, last))
        while parents and parents[-1][0] >= len(indent):
            parents.pop()
        if parents:
            parents[-1][1].children.append(node)
        parents.append((len(indent), node))
    return nodes
