"""Reads a function's body."""

from collections.abc import Callable

from cooker.base.notes import ShaderFault
from cooker.hlsl.parse import syntax
from cooker.hlsl.parse.cursor import is_name
from cooker.hlsl.parse.declarations import (
    DEFINERS,
    STATIC_ASSERTS,
    at_modifier,
    read_attributes,
    read_declaration,
    read_declarator,
    read_declarators,
    read_type,
)
from cooker.hlsl.parse.expressions import CodeCursor, Names, read_assignment, read_expression
from cooker.hlsl.parse.syntax import Attribute, Deferred, Expression, Statement
from cooker.hlsl.tree.types import NUMERIC_NAMES

_Hints = tuple[Attribute, ...]
_DECLARES = frozenset({*DEFINERS, *STATIC_ASSERTS, syntax.DECLTYPE, "typedef", "using", "template", "typename"})


def parse_body(source: Deferred, names: Names, is_lenient: bool = False) -> list[Statement]:
    return _read_block(CodeCursor(source, names, is_lenient))


def _read_block(cursor: CodeCursor) -> list[Statement]:
    """Reads the statements of a block, from just after its opening brace.

    The block of a whole body has no closing brace, and ends with the tokens.
    """
    outer, statements = dict(cursor.local_names), []
    while cursor.peek() and not cursor.accept("}"):
        statements.append(_read_statement(cursor))
    cursor.local_names = outer
    return statements


def _read_statement(cursor: CodeCursor) -> Statement:
    start, depth = cursor.index, cursor.depth
    try:
        cursor.descend()
        cursor.operators = 0
        hints = read_attributes(cursor) if cursor.peek() == "[" else ()
        at, token = cursor.at, cursor.peek()
        statement: Statement
        if token in _CONTROL:
            cursor.index += 1
            outer = dict(cursor.local_names)
            statement = _CONTROL[token](cursor, at, hints)
            cursor.local_names = outer
        elif token in ("return", "break", "continue", "discard"):
            cursor.index += 1
            statement = syntax.Jump(
                at, token, read_expression(cursor) if token == "return" and cursor.peek() != ";" else None
            )
            cursor.expect(";")
        elif token in ("case", "default"):
            cursor.index += 1
            statement = syntax.Label(at, read_assignment(cursor) if token == "case" else None)
            cursor.expect(":")
        elif cursor.accept("{"):
            statement = syntax.Block(at, _read_block(cursor))
        else:
            statement = _read_simple_statement(cursor)
    except ShaderFault:
        if not cursor.is_lenient:
            raise
        cursor.rewind(start, depth)
        cursor.until((";", "{", "}"))
        if cursor.index == start or cursor.peek() == ";":
            cursor.index += 1
        return syntax.Block(cursor.first + start, [])
    cursor.depth -= 1
    return statement


def _read_simple_statement(cursor: CodeCursor) -> Statement:
    at = cursor.at
    statement: Statement
    if _at_plain_variable(cursor):  # Most declarations have this form, so it has a fast path.
        type = syntax.TypeName(at, (cursor.take(),))
        statement = syntax.Variables(at, type, read_declarators(cursor, (), in_struct=False, in_template=False))
        cursor.expect(";")
        _note_names(cursor, statement)
        return statement
    if cursor.peek() == ";" or cursor.peek().startswith("#") or _at_declaration(cursor):
        statement = read_declaration(cursor) or syntax.Block(at, [])
        if isinstance(statement, syntax.Variables):
            _note_names(cursor, statement)
        return statement
    expression = read_expression(cursor)
    cursor.expect(";")
    return syntax.Evaluate(at, expression)


def _at_plain_variable(cursor: CodeCursor) -> bool:
    """Whether the tokens are like `float3 x =`."""
    if cursor.tokens[cursor.index] not in NUMERIC_NAMES:
        return False
    return cursor.peek(2) == "=" and is_name(name := cursor.peek(1)) and name != "operator"


def _at_declaration(cursor: CodeCursor) -> bool:
    if cursor.peek(1) in ("=", ".", "+=", "*="):
        return False
    if cursor.peek() in _DECLARES or at_modifier(cursor):
        return True
    if not cursor.at_name() and cursor.peek() != "::":
        return False
    start, path = cursor.index, cursor.path()
    # Even a misspelt type is followed by a name. The checker reports the misspelling.
    declares = cursor.at_name() or cursor.peek() == "const" or (cursor.peek() == ";" and cursor.is_type(path))
    if cursor.peek() == "<" and cursor.is_type(path):
        cursor.index = start
        declares = (not read_type(cursor).owner and cursor.peek() != "(") or cursor.at_name()
    elif cursor.peek() == "<":
        cursor.until((">", ";", "=", ")"))
        declares = cursor.peek() == ">" and cursor.at_name(1) and cursor.peek(2) in (";", "=")
    declares |= cursor.peek() == "(" and cursor.peek(2) == ")" and cursor.peek(3) in (";", "=") and cursor.is_type(path)
    cursor.index = start
    return declares


def _note_names(cursor: CodeCursor, declaration: syntax.Variables) -> None:
    if declaration.type.definition:
        cursor.local_names[declaration.type.definition.name] = True
    for declarator in declaration.declarators:
        path, outer = (declarator.name,), cursor.outer_names
        if (
            declaration.is_typedef
            or declarator.name in cursor.local_names
            or outer.is_type(path)
            or outer.is_template(path)
        ):
            cursor.local_names[declarator.name] = declaration.is_typedef


def _read_condition(cursor: CodeCursor, stop: str) -> tuple[Statement | None, Expression]:
    """Reads a condition and the token that ends it.

    Returns the declaration of its variable, if it has one, and the expression to test.
    """
    declared = None
    condition: Expression
    if _at_declaration(cursor):
        declared = syntax.Variables(cursor.at, read_type(cursor), [read_declarator(cursor, (), (stop,))])
        _note_names(cursor, declared)
        condition = syntax.Name(declared.declarators[0].at, (declared.declarators[0].name,))
    else:
        condition = read_expression(cursor)
    cursor.expect(stop)
    return declared, condition


def _read_if(cursor: CodeCursor, at: int, hints: _Hints) -> Statement:
    cursor.expect("(")
    start, condition = _read_condition(cursor, ")")
    return syntax.If(
        at, hints, start, condition, _read_statement(cursor), _read_statement(cursor) if cursor.accept("else") else None
    )


def _read_switch(cursor: CodeCursor, at: int, hints: _Hints) -> Statement:
    cursor.expect("(")
    return syntax.Switch(at, hints, *_read_condition(cursor, ")"), _read_statement(cursor))


def _read_while(cursor: CodeCursor, at: int, hints: _Hints) -> Statement:
    cursor.expect("(")
    declared, condition = _read_condition(cursor, ")")
    return syntax.Loop(at, hints, None, condition, None, _read_statement(cursor), declared=declared)


def _read_do(cursor: CodeCursor, at: int, hints: _Hints) -> Statement:
    body = _read_statement(cursor)
    cursor.expect("while")
    cursor.expect("(")
    condition = read_expression(cursor)
    cursor.expect(")")
    cursor.expect(";")
    return syntax.Loop(at, hints, None, condition, None, body, tests_first=False)


def _read_for(cursor: CodeCursor, at: int, hints: _Hints) -> Statement:
    cursor.expect("(")
    start = _read_simple_statement(cursor)
    declared, condition = (None, None) if cursor.accept(";") else _read_condition(cursor, ";")
    step = None if cursor.peek() == ")" else read_expression(cursor)
    cursor.expect(")")
    return syntax.Loop(at, hints, start, condition, step, _read_statement(cursor), declared=declared)


_CONTROL: dict[str, Callable[[CodeCursor, int, _Hints], Statement]] = {
    "if": _read_if,
    "switch": _read_switch,
    "while": _read_while,
    "do": _read_do,
    "for": _read_for,
}
