"""A stage's live code with its names resolved: typedefs, structs and integer constants."""

import operator
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from cooker.errors import suggest
from cooker.hlsl.cursor import Cursor, Unreadable
from cooker.hlsl.parser import parse
from cooker.hlsl.syntax import Function, Numeric, Structure, TypeName, Variable, numeric_type
from cooker.notes import ShaderFault

Found = TypeVar("Found")

_INTEGER = re.compile(r"(?:(0[xX][0-9a-fA-F]{1,16})|(0[0-7]{0,22})|([1-9][0-9]{0,19}))[uUlL]*")
_BINARY: dict[str, tuple[int, Callable[[int, int], int]]] = {
    "|": (1, operator.or_),
    "^": (2, operator.xor),
    "&": (3, operator.and_),
    "<<": (4, lambda left, right: left << (right & 31)),
    ">>": (4, lambda left, right: left >> (right & 31)),
    "+": (5, operator.add),
    "-": (5, operator.sub),
    "*": (6, operator.mul),
    "/": (6, lambda left, right: int(left / right)),
    "%": (6, lambda left, right: left - right * int(left / right)),
}
_UNARY_PRECEDENCE = 7


class Shape(Struct, frozen=True):
    """A type with its typedefs followed. Exactly one of `numeric`, `structure` and `object` is set."""

    numeric: Numeric | None = None
    structure: Structure | None = None
    object: TypeName | None = None
    dimensions: tuple[range, ...] = ()
    modifiers: frozenset[str] = frozenset()
    row_major: bool = False


class Program:
    def __init__(self, code: str) -> None:
        self.tokens = code.split("\n")
        self.declared = parse(self.tokens)
        statics = [*self.declared.variables, *(member for buffer in self.declared.buffers for member in buffer.members)]
        self._constants = _by_name(v for v in statics if {"static", "const"} <= v.type.modifiers and v.initializer)
        self._typedefs = _by_name(self.declared.typedefs)
        self._structures = {found.scope + found.name: found for found in self.declared.structures}

    def text(self, span: range) -> str:
        return " ".join(self.tokens[span.start : span.stop])

    def function(self, name: str, wanted_at: int | None = None) -> Function:
        defined = [found for found in self.declared.functions if found.body is not None and not found.head.scope]
        matches = [function for function in defined if function.head.name == name]
        if not matches:
            names = (function.head.name for function in defined)
            raise ShaderFault(f"there is no function '{name}'; {suggest(name, names)}", wanted_at)
        if len(matches) > 1:
            raise ShaderFault(f"'{name}' is defined more than once, so it cannot be an entry point", matches[1].head.at)
        return matches[0]

    def shape(self, variable: Variable, type_name: TypeName | None = None) -> Shape:
        """The type of a variable, or else of a template argument in its declaration."""
        dimensions = () if type_name else variable.dimensions
        type_name = type_name or variable.type
        modifiers = type_name.modifiers
        typedef = _look_up(self._typedefs, type_name.name, variable.scope)
        if typedef and typedef.at < variable.at:
            inner = self.shape(replace(typedef, packs_rows=variable.packs_rows))
        elif structure := _look_up(self._structures, type_name.name, variable.scope):
            inner = Shape(structure=structure)
        elif numeric := self._numeric(type_name, variable):
            inner = Shape(numeric=numeric, row_major=variable.packs_rows)
        else:
            inner = Shape(object=type_name)
        row_major = "row_major" in modifiers or (inner.row_major and "column_major" not in modifiers)
        modifiers |= inner.modifiers
        return replace(inner, dimensions=dimensions + inner.dimensions, modifiers=modifiers, row_major=row_major)

    def members(self, structure: Structure) -> tuple[Variable, ...]:
        """With those of its base first."""
        base = structure.base and _look_up(self._structures, structure.base.name, structure.scope)
        return (*self.members(base), *structure.members) if base else structure.members

    def length(self, span: range, variable: Variable) -> int:
        return self.integer(self.tokens[span.start : span.stop], variable)

    def integer(self, tokens: Sequence[str], variable: Variable) -> int:
        """The value of a constant expression in a variable's declaration."""
        cursor = Cursor(tokens)
        try:
            value = self._expression(cursor, variable.scope, 1)
            cursor.expect("")
        except (Unreadable, ArithmeticError, RecursionError):
            message = f"cannot work out '{' '.join(tokens)}': use integers, static constants and arithmetic here"
            raise ShaderFault(message, variable.at) from None
        return value

    def _numeric(self, type_name: TypeName, variable: Variable) -> Numeric | None:
        if type_name.name not in ("vector", "matrix"):
            numeric = numeric_type(type_name.name)
            return replace(numeric, base="uint") if numeric and "unsigned" in type_name.modifiers else numeric
        element = self.shape(variable, type_name.arguments[0]).numeric if type_name.arguments else Numeric("float")
        first, second, *_ = (*(self.length(size.span, variable) for size in type_name.arguments[1:]), 4, 4)
        if not element:
            return None
        return Numeric(element.base, first) if type_name.name == "vector" else Numeric(element.base, second, first)

    def _expression(self, cursor: Cursor, scope: str, least: int) -> int:
        value = self._operand(cursor, scope)
        while cursor.peek() in _BINARY and _BINARY[cursor.peek()][0] >= least:
            precedence, apply = _BINARY[cursor.take()]
            value = apply(value, self._expression(cursor, scope, precedence + 1))
        return value

    def _operand(self, cursor: Cursor, scope: str) -> int:
        if cursor.peek() in ("-", "+"):
            return (-1 if cursor.take() == "-" else 1) * self._expression(cursor, scope, _UNARY_PRECEDENCE)
        if cursor.peek() == "(" and cursor.peek(1) in ("int", "uint") and cursor.peek(2) == ")":
            cursor.group()
        elif cursor.peek() in ("int", "uint"):
            cursor.take()
        if cursor.accept("("):
            value = self._expression(cursor, scope, 1)
            cursor.expect(")")
            return value
        if match := _INTEGER.fullmatch(cursor.peek()):
            cursor.take()
            return int(match[1], 16) if match[1] else int(match[2], 8) if match[2] else int(match[3])
        constant = _look_up(self._constants, cursor.name(), scope)
        if not constant or not constant.initializer:
            raise Unreadable
        inner = Cursor(self.tokens[constant.initializer.start + 1 : constant.initializer.stop])
        value = self._expression(inner, constant.scope, 1)
        inner.expect("")
        return value


def _by_name(variables: Iterable[Variable]) -> dict[str, Variable]:
    return {variable.scope + variable.name: variable for variable in variables}


def _look_up(table: Mapping[str, Found], name: str, scope: str) -> Found | None:
    while scope and scope + name not in table:
        scope = scope[:-2].rpartition("::")[0] + "::" if "::" in scope[:-2] else ""
    return table.get(scope + name)
