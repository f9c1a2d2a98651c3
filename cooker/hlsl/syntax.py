"""HLSL declarations as the parser hands them on. A position is the index of a token; bodies stay tokens."""

import re
from functools import cache

from msgspec import Struct

Tokens = tuple[str, ...]


class Attribute(Struct, frozen=True):
    name: str
    """In lower case, with its namespace: `vk::binding`."""
    arguments: tuple[Tokens, ...]
    span: range


class TypeName(Struct, frozen=True):
    name: str
    """Empty for a template argument that is a number."""
    span: range
    modifiers: frozenset[str] = frozenset()
    arguments: tuple["TypeName", ...] = ()


class Annotation(Struct, frozen=True):
    """What follows a colon: a semantic, or `register` or `packoffset` with arguments."""

    name: str
    arguments: tuple[Tokens, ...]
    span: range


class Variable(Struct, frozen=True):
    """Also a member, a parameter, a typedef, or the result of a function."""

    name: str
    at: int
    type: TypeName
    scope: str
    """The namespace, with a final `::`."""
    packs_rows: bool
    """What `#pragma pack_matrix` said at this point."""
    attributes: tuple[Attribute, ...] = ()
    dimensions: tuple[range, ...] = ()
    annotations: tuple[Annotation, ...] = ()
    initializer: range | None = None
    end: int = 0
    """The token after the declarator."""
    statement: range = range(0)

    @property
    def semantic(self) -> str | None:
        return next((found.name.upper() for found in self.annotations if not found.arguments), None)


class Structure(Struct, frozen=True):
    name: str
    members: tuple[Variable, ...]
    base: TypeName | None
    scope: str


class Buffer(Struct, frozen=True):
    """A cbuffer or a tbuffer. `head` has its name, attributes and register; its type's name is the keyword."""

    head: Variable
    members: tuple[Variable, ...]
    span: range


class Function(Struct, frozen=True):
    head: Variable
    parameters: tuple[Variable, ...]
    body: range | None
    span: range


class Declarations(Struct):
    variables: list[Variable] = []
    typedefs: list[Variable] = []
    structures: list[Structure] = []
    buffers: list[Buffer] = []
    functions: list[Function] = []
    namespaces: list[str] = []
    unread: list[range] = []
    """What the parser could not make sense of."""


class Numeric(Struct, frozen=True):
    """A scalar, a vector (one row) or a matrix."""

    base: str
    columns: int = 1
    rows: int | None = None

    def __str__(self) -> str:
        if self.rows:
            return f"{self.base}{self.rows}x{self.columns}"
        return f"{self.base}{self.columns}" if self.columns > 1 else self.base


_NUMERIC = re.compile(
    r"(bool|u?int(?:16_t|32_t|64_t)?|dword|half|float(?:16_t|32_t|64_t)?|double|min1[06]float|min1[26]int|min16uint)"
    r"(?:([1-4])(?:x([1-4]))?)?"
)


@cache
def numeric_type(name: str) -> Numeric | None:
    if not (match := _NUMERIC.fullmatch(name)):
        return None
    base, first, second = match.groups()
    return Numeric(base, int(second), int(first)) if second else Numeric(base, int(first or 1))


def find_attribute(variable: Variable, name: str) -> Attribute | None:
    return next((attribute for attribute in variable.attributes if attribute.name == name), None)
