"""Reads expressions."""

import re
from collections.abc import Container
from typing import Protocol

from cooker.base.notes import ShaderFault
from cooker.hlsl.parse import syntax
from cooker.hlsl.parse.cursor import END, is_name
from cooker.hlsl.parse.declarations import DeclarationParser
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


class ExpressionParser(DeclarationParser):
    def __init__(self, source: Deferred, names: Names) -> None:
        super().__init__([*source.words, END], source.at)
        self.outer_names = names
        self.local_names: dict[str, bool] = {}
        """The names that the body has declared so far, each with whether it is a type."""
        self.operators = 0

    def is_type(self, path: Path) -> bool:
        known = self.local_names.get(path[0]) if len(path) == 1 else None
        return self.outer_names.is_type(path) if known is None else known

    def value(self, stops: Container[str]) -> Expression:
        """Reads an initializer, a size or an argument, which may be a list in braces."""
        if self.tokens[self.index] != "{":
            return self.assignment()
        braces = syntax.Braces(self.at, [])
        self.index += 1
        self.descend()
        while not self.accept("}"):
            self.operators = 0
            braces.items.append(self.value(()))
            if self.peek() != "}":
                self.expect(",")
        self.depth -= 1
        return braces

    def expression(self) -> Expression:
        expression = self.assignment()
        while self.accept(","):
            self._count()
            expression = syntax.Binary(self.at - 1, ",", expression, self.assignment())
        return expression

    def assignment(self) -> Expression:
        self.descend()
        expression = self._binary(1)
        at, token = self.first + self.index, self.tokens[self.index]
        if token in ASSIGNMENTS:
            self.index += 1
            expression = syntax.Binary(at, token, expression, self.value(()))
        elif token == "?":
            self.index += 1
            first = self.expression()
            self.expect(":")
            expression = syntax.Conditional(at, expression, first, self.assignment())
        self.depth -= 1
        return expression

    def _count(self) -> None:
        self.operators += 1
        if self.operators > MAX_OPERATORS:
            raise ShaderFault(f"this expression has more than {MAX_OPERATORS:,} operators: split it", self.at)

    def _binary(self, least: int) -> Expression:
        left = self._unary()
        while (precedence := PRECEDENCE.get(token := self.tokens[self.index], 0)) >= least:
            self._count()
            self.index += 1
            left = syntax.Binary(self.first + self.index - 1, token, left, self._binary(precedence + 1))
        return left

    def _unary(self) -> Expression:
        at, token = self.first + self.index, self.tokens[self.index]
        if token in _PREFIXES:
            self.index += 1
            return syntax.Unary(at, token, self._nested_unary())
        if token == "(" and (type_name := self._parenthesized_type()):
            return syntax.Cast(at, type_name, self._nested_unary())
        operand = self._primary(at, token)
        while self.tokens[self.index] in _POSTFIXES:
            operand = self._postfix(operand)
        return operand

    def _nested_unary(self) -> Expression:
        self.descend()
        operand = self._unary()
        self.depth -= 1
        return operand

    def _parenthesized_type(self) -> syntax.TypeName | None:
        start, depth = self.index, self.depth
        self.index += 1
        is_in_local_type = self.local_names.get(self.peek()) and self.peek(1) == "::"
        if is_in_local_type or self.at_type():
            type_name = self.abstract_type()
            # Only the checker knows whether `Box<T>::part` is a type. It is one if a value follows.
            is_sure = "typename" in type_name.modifiers or not (type_name.owner or is_in_local_type)
            if self.accept(")") and (is_sure or self._at_operand()):
                return type_name
        self.rewind(start, depth)
        return None

    def _at_operand(self) -> bool:
        return self.peek()[:1].isalnum() or self.peek()[:1] == "_" or self.peek() in ("(", "!", "~")

    def at_type(self) -> bool:
        if self.at_modifier() or self.peek() in ("struct", "unsigned", "typename", syntax.DECLTYPE):
            return True
        if not self.at_name() and self.peek() != "::":
            return False
        start, path = self.index, self.path()
        self.index = start
        return self.is_type(path)

    def _primary(self, at: int, token: str) -> Expression:
        if is_name(token) and self.tokens[self.index + 1] not in _CONTINUES_A_NAME and token != "unsigned":
            self.index += 1
            return syntax.Name(at, (token,))
        if token == "(":
            self.index += 1
            inside = self.expression()
            self.expect(")")
            return inside
        if token[:1].isdigit() or (token[:1] in (".", "'", '"') and len(token) > 1) or token in ("true", "false"):
            return self._literal(at, token)
        if self.accept("sizeof"):
            return syntax.SizeOf(at, (self.peek() == "(" and self._parenthesized_type()) or self._nested_unary())
        if token in ("typename", syntax.DECLTYPE):
            return syntax.Construction(at, self.type(), self._call_arguments())
        if not self.at_name() and token != "::":
            raise self.unexpected("a value")
        start, path = self.index, self.path()
        following = self.tokens[self.index]
        if (following in ("(", "<") or token == "unsigned") and self.is_type(path):
            self.index = start
            if not (type := self.type()).owner:
                return syntax.Construction(at, type, self._call_arguments())
            return self._named(type.at, type.path, type.arguments if type.words else None, type.owner)
        is_template = following == "<" and self._is_template(path) and self.accept("<")
        return self._named(at, path, self.template_arguments() if is_template else None, None)

    def _is_template(self, path: Path) -> bool:
        if path[0] not in self.local_names:
            return self.outer_names.is_template(path)
        return len(path) > 1 and self._at_method_template(path[-1])

    def _at_method_template(self, name: str) -> bool:
        """Whether the `<` after a member's name starts a template's arguments. The object's type is not known yet."""
        if not (length := self.in_angles(0)) or self.peek(length) != "(":
            return False
        self.index += 1
        is_template = self.tokens[self.index - 3] == "template" or self.outer_names.is_method_template(name)
        is_template = is_template or (self.at_type() and self.peek(1) != "(")
        self.index -= 1
        return is_template

    def _named(
        self, at: int, path: Path, template: syntax.TemplateArguments | None, owner: syntax.TypeName | None
    ) -> Expression:
        if self.peek() == "(":
            return syntax.Call(at, path, self._call_arguments(), None, template, owner)
        return syntax.Name(at, path, template, owner)

    def _literal(self, at: int, token: str) -> Expression:
        self.index += 1
        while token[0] == '"' and self.peek().startswith('"'):
            token = token[:-1] + self.take()[1:]
        # To a tokenizer of C, `0.xxx` is one number.
        swizzled = _SWIZZLED_NUMBER.fullmatch(token) if token[-1] in "xyzwrgba" and len(token) < 100 else None
        literal: Expression = syntax.Literal(at, swizzled[1] if swizzled else token)
        for swizzle in swizzled[2].split(".")[1:] if swizzled else ():
            literal = syntax.Member(at, literal, swizzle)
        return literal

    def _postfix(self, base: Expression) -> Expression:
        self._count()
        if self.tokens[self.index] == "." and _is_plain(name := self.peek(1)) and self.peek(2) not in _CONTINUES_A_NAME:
            self.index += 2  # Nearly every postfix is a member, so members have a fast path.
            return syntax.Member(self.first + self.index - 1, base, name)
        if self.peek() == "(":
            return syntax.Call(self.at, ("operator()",), self._call_arguments(), base)
        at, token = self.at, self.take()
        if token == "[":
            index = self.expression()
            self.expect("]")
            return syntax.Index(at, base, index)
        if token != ".":
            return syntax.Unary(at, token, base, postfix=True)
        self.accept("template")
        path, template = (self.operator_name(),) if self.accept("operator") else self.path(), None
        if self.peek() == "<" and self._at_method_template(path[-1]):
            self.index += 1
            template = self.template_arguments()
        if self.peek() == "(":
            return syntax.Call(at + 1, path, self._call_arguments(), base, template)
        if len(path) > 1 or template:
            raise self.unexpected("'('")
        return syntax.Member(at + 1, base, path[0])

    def _call_arguments(self) -> list[Expression]:
        self.expect("(")
        arguments: list[Expression] = []
        while not self.accept(")"):
            if arguments and not self.accept(","):
                raise self.unexpected("',' or ')'")
            arguments.append(self.value(()))
        return arguments


def _is_plain(token: str) -> bool:
    return token != "operator" and is_name(token)


def parse_value(source: Deferred, names: Names) -> Expression:
    parser = ExpressionParser(source, names)
    value = parser.value(())
    if parser.peek():
        raise parser.unexpected(f"'{source.tokens[source.span.stop] or ';'}'", after=True)
    return value
