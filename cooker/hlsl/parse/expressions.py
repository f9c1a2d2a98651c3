"""Reads expressions."""

import re
from collections.abc import Container
from typing import Protocol

from cooker.base.notes import ShaderFault
from cooker.hlsl.parse import syntax
from cooker.hlsl.parse.cursor import END, Cursor, is_name
from cooker.hlsl.parse.declarations import (
    at_modifier,
    read_abstract_type,
    read_operator_name,
    read_template_arguments,
    read_type,
)
from cooker.hlsl.parse.syntax import PRECEDENCE, Deferred, Expression, Path

MAX_OPERATORS = 10_000  # This is the limit for one expression. Each item in braces counts separately.

ASSIGNMENTS = frozenset({"=", *(f"{symbol}=" for symbol in ("<<", ">>", *"+-*/%&|^"))})
_PREFIXES = frozenset({"-", "+", "!", "~", "++", "--"})
_POSTFIXES = frozenset({".", "[", "(", "++", "--"})
_CONTINUES_A_NAME = frozenset({"(", "<", "::"})
_SWIZZLED_NUMBER = re.compile(r"(.+?)((?:\.(?:[xyzw]+|[rgba]+))+)")


class Names(Protocol):
    """What the parser must know of the names that are declared around the code."""

    def is_type(self, path: Path) -> bool: ...

    def is_template(self, path: Path) -> bool: ...

    def is_method_template(self, name: str) -> bool: ...


class CodeCursor(Cursor):
    """A cursor in a body or an initializer. It knows which names are types, and so can read expressions."""

    def __init__(self, source: Deferred, names: Names, is_lenient: bool = False) -> None:
        super().__init__([*source.words, END], source.at)
        self.outer_names = names
        self.is_lenient = is_lenient
        """Whether the code is for another compiler, so that what only that compiler can read is stepped over."""
        self.local_names: dict[str, bool] = {}
        """The names that the body has declared so far, each with whether it is a type."""
        self.operators = 0

    def is_type(self, path: Path) -> bool:
        known = self.local_names.get(path[0]) if len(path) == 1 else None
        return self.outer_names.is_type(path) if known is None else known

    def value(self, stops: Container[str]) -> Expression:
        """Reads an initializer or a size of a local declaration at once, and does not keep it as tokens."""
        return _read_value(self)


def _read_value(cursor: CodeCursor) -> Expression:
    """Reads an initializer, a size or an argument, which may be a list in braces."""
    if cursor.tokens[cursor.index] != "{":
        return read_assignment(cursor)
    braces = syntax.Braces(cursor.at, [])
    cursor.index += 1
    cursor.descend()
    while not cursor.accept("}"):
        cursor.operators = 0
        braces.items.append(_read_value(cursor))
        if cursor.peek() != "}":
            cursor.expect(",")
    cursor.depth -= 1
    return braces


def read_expression(cursor: CodeCursor) -> Expression:
    expression = read_assignment(cursor)
    while cursor.accept(","):
        _count_operator(cursor)
        expression = syntax.Binary(cursor.at - 1, ",", expression, read_assignment(cursor))
    return expression


def read_assignment(cursor: CodeCursor) -> Expression:
    start, depth = cursor.index, cursor.depth
    try:
        cursor.descend()
        expression = _read_binary(cursor, 1)
        at, token = cursor.first + cursor.index, cursor.tokens[cursor.index]
        if token in ASSIGNMENTS:
            cursor.index += 1
            expression = syntax.Binary(at, token, expression, _read_value(cursor))
        elif token == "?":
            cursor.index += 1
            first = read_expression(cursor)
            cursor.expect(":")
            expression = syntax.Conditional(at, expression, first, read_assignment(cursor))
    except ShaderFault:
        if not cursor.is_lenient:
            raise
        cursor.rewind(start, depth)
        return cursor.until((",", ";", ":", ")", "]", "}"))
    cursor.depth -= 1
    return expression


def _count_operator(cursor: CodeCursor) -> None:
    cursor.operators += 1
    if cursor.operators > MAX_OPERATORS:
        raise ShaderFault(f"this expression has more than {MAX_OPERATORS:,} operators: split it", cursor.at)


def _read_binary(cursor: CodeCursor, least: int) -> Expression:
    left = _read_unary(cursor)
    while (precedence := PRECEDENCE.get(token := cursor.tokens[cursor.index], 0)) >= least:
        _count_operator(cursor)
        cursor.index += 1
        left = syntax.Binary(cursor.first + cursor.index - 1, token, left, _read_binary(cursor, precedence + 1))
    return left


def _read_unary(cursor: CodeCursor) -> Expression:
    at, token = cursor.first + cursor.index, cursor.tokens[cursor.index]
    if token in _PREFIXES:
        cursor.index += 1
        return syntax.Unary(at, token, _read_nested_unary(cursor))
    if token == "(" and (type_name := _read_parenthesized_type(cursor)):
        return syntax.Cast(at, type_name, _read_nested_unary(cursor))
    operand = _read_primary(cursor, at, token)
    while cursor.tokens[cursor.index] in _POSTFIXES:
        operand = _read_postfix(cursor, operand)
    return operand


def _read_nested_unary(cursor: CodeCursor) -> Expression:
    cursor.descend()
    operand = _read_unary(cursor)
    cursor.depth -= 1
    return operand


def _read_parenthesized_type(cursor: CodeCursor) -> syntax.TypeName | None:
    start, depth = cursor.index, cursor.depth
    cursor.index += 1
    is_in_local_type = cursor.local_names.get(cursor.peek()) and cursor.peek(1) == "::"
    if is_in_local_type or _at_type(cursor):
        type_name = read_abstract_type(cursor)
        # Only the checker knows whether `Box<T>::part` is a type. It is one if a value follows.
        is_sure = "typename" in type_name.modifiers or not (type_name.owner or is_in_local_type)
        if cursor.accept(")") and (is_sure or _at_operand(cursor)):
            return type_name
    cursor.rewind(start, depth)
    return None


def _at_operand(cursor: CodeCursor) -> bool:
    return cursor.peek()[:1].isalnum() or cursor.peek()[:1] == "_" or cursor.peek() in ("(", "!", "~")


def _at_type(cursor: CodeCursor) -> bool:
    if at_modifier(cursor) or cursor.peek() in ("struct", "unsigned", "typename", syntax.DECLTYPE):
        return True
    if not cursor.at_name() and cursor.peek() != "::":
        return False
    start, path = cursor.index, cursor.path()
    cursor.index = start
    return cursor.is_type(path)


def _read_primary(cursor: CodeCursor, at: int, token: str) -> Expression:
    if is_name(token) and cursor.tokens[cursor.index + 1] not in _CONTINUES_A_NAME and token != "unsigned":
        cursor.index += 1
        return syntax.Name(at, (token,))
    if token == "(":
        cursor.index += 1
        inside = read_expression(cursor)
        cursor.expect(")")
        return inside
    if token[:1].isdigit() or (token[:1] in (".", "'", '"') and len(token) > 1) or token in ("true", "false"):
        return _read_literal(cursor, at, token)
    if cursor.accept("sizeof"):
        return syntax.SizeOf(
            at, (cursor.peek() == "(" and _read_parenthesized_type(cursor)) or _read_nested_unary(cursor)
        )
    if token in ("typename", syntax.DECLTYPE):
        return syntax.Construction(at, read_type(cursor), _read_call_arguments(cursor))
    if not cursor.at_name() and token != "::":
        raise cursor.unexpected("a value")
    start, path = cursor.index, cursor.path()
    following = cursor.tokens[cursor.index]
    if (following in ("(", "<") or token == "unsigned") and cursor.is_type(path):
        cursor.index = start
        if not (type := read_type(cursor)).owner:
            return syntax.Construction(at, type, _read_call_arguments(cursor))
        return _read_named(cursor, type.at, type.path, type.arguments if type.words else None, type.owner)
    is_template = following == "<" and _is_template(cursor, path) and cursor.accept("<")
    return _read_named(cursor, at, path, read_template_arguments(cursor) if is_template else None, None)


def _is_template(cursor: CodeCursor, path: Path) -> bool:
    if path[0] not in cursor.local_names:
        return cursor.outer_names.is_template(path)
    return len(path) > 1 and _at_method_template(cursor, path[-1])


def _at_method_template(cursor: CodeCursor, name: str) -> bool:
    """Whether the `<` after a member's name starts a template's arguments. The object's type is not known yet."""
    if not (length := cursor.in_angles(0)) or cursor.peek(length) != "(":
        return False
    cursor.index += 1
    is_template = cursor.tokens[cursor.index - 3] == "template" or cursor.outer_names.is_method_template(name)
    is_template = is_template or (_at_type(cursor) and cursor.peek(1) != "(")
    cursor.index -= 1
    return is_template


def _read_named(
    cursor: CodeCursor, at: int, path: Path, template: syntax.TemplateArguments | None, owner: syntax.TypeName | None
) -> Expression:
    if cursor.peek() == "(":
        return syntax.Call(at, path, _read_call_arguments(cursor), None, template, owner)
    return syntax.Name(at, path, template, owner)


def _read_literal(cursor: CodeCursor, at: int, token: str) -> Expression:
    cursor.index += 1
    while token[0] == '"' and cursor.peek().startswith('"'):
        token = token[:-1] + cursor.take()[1:]
    # To a tokenizer of C, `0.xxx` is one number.
    swizzled = _SWIZZLED_NUMBER.fullmatch(token) if token[-1] in "xyzwrgba" and len(token) < 100 else None
    literal: Expression = syntax.Literal(at, swizzled[1] if swizzled else token)
    if swizzled:
        for swizzle in swizzled[2].split(".")[1:]:
            literal = syntax.Member(at, literal, swizzle)
    return literal


def _read_postfix(cursor: CodeCursor, base: Expression) -> Expression:
    _count_operator(cursor)
    if (
        cursor.tokens[cursor.index] == "."
        and _is_plain(name := cursor.peek(1))
        and cursor.peek(2) not in _CONTINUES_A_NAME
    ):
        cursor.index += 2  # Nearly every postfix is a member, so members have a fast path.
        return syntax.Member(cursor.first + cursor.index - 1, base, name)
    if cursor.peek() == "(":
        return syntax.Call(cursor.at, ("operator()",), _read_call_arguments(cursor), base)
    at, token = cursor.at, cursor.take()
    if token == "[":
        index = read_expression(cursor)
        cursor.expect("]")
        return syntax.Index(at, base, index)
    if token != ".":
        return syntax.Unary(at, token, base, postfix=True)
    cursor.accept("template")
    path, template = (read_operator_name(cursor),) if cursor.accept("operator") else cursor.path(), None
    if cursor.peek() == "<" and _at_method_template(cursor, path[-1]):
        cursor.index += 1
        template = read_template_arguments(cursor)
    if cursor.peek() == "(":
        return syntax.Call(at + 1, path, _read_call_arguments(cursor), base, template)
    if len(path) > 1 or template:
        raise cursor.unexpected("'('")
    return syntax.Member(at + 1, base, path[0])


def _read_call_arguments(cursor: CodeCursor) -> list[Expression]:
    cursor.expect("(")
    arguments: list[Expression] = []
    while not cursor.accept(")"):
        if arguments and not cursor.accept(","):
            raise cursor.unexpected("',' or ')'")
        arguments.append(_read_value(cursor))
    return arguments


def _is_plain(token: str) -> bool:
    return token != "operator" and is_name(token)


def parse_value(source: Deferred, names: Names) -> Expression:
    cursor = CodeCursor(source, names)
    value = _read_value(cursor)
    if cursor.peek():
        raise cursor.unexpected(f"'{source.tokens[source.span.stop] or ';'}'", after=True)
    return value
