"""Reads expressions."""

import re
from collections.abc import Callable, Container

from cooker.base.notes import ShaderFault
from cooker.hlsl.parse import syntax
from cooker.hlsl.parse.cursor import END, is_name
from cooker.hlsl.parse.declarations import DeclarationParser
from cooker.hlsl.parse.syntax import PRECEDENCE, Deferred, Expression, Path

MAX_OPERATORS = 10_000  # in one expression. Each item in braces counts by itself

ASSIGNMENTS = frozenset({"=", *(f"{symbol}=" for symbol in ("<<", ">>", *"+-*/%&|^"))})
_PREFIXES = frozenset({"-", "+", "!", "~", "++", "--"})
_POSTFIXES = frozenset({".", "[", "++", "--"})
_CONTINUES_A_NAME = frozenset({"(", "<", "::"})
_SWIZZLED_NUMBER = re.compile(r"(.+?)((?:\.(?:[xyzw]+|[rgba]+))+)")


class ExpressionParser(DeclarationParser):
    def __init__(self, source: Deferred, is_type: Callable[[Path], bool]) -> None:
        super().__init__([*source.words, END], source.at)
        self.is_outer_type = is_type
        self.local_names: dict[str, bool] = {}
        """Those that the body being read has declared, each with whether it is a type."""
        self.operators = 0

    def is_type(self, path: Path) -> bool:
        known = self.local_names.get(path[0]) if len(path) == 1 else None
        return self.is_outer_type(path) if known is None else known

    def value(self, stops: Container[str]) -> Expression:
        """An initializer or a size."""
        if self.tokens[self.index] != "{":
            return self.assignment()
        found = syntax.Braces(self.at, [])
        self.index += 1
        self.descend()
        while not self.accept("}"):
            self.operators = 0
            found.items.append(self.value(()))
            if self.peek() != "}":
                self.expect(",")
        self.depth -= 1
        return found

    def expression(self) -> Expression:
        found = self.assignment()
        while self.accept(","):
            self._count()
            found = syntax.Binary(self.at - 1, ",", found, self.assignment())
        return found

    def assignment(self) -> Expression:
        self.descend()
        found = self._binary(1)
        at, token = self.first + self.index, self.tokens[self.index]
        if token in ASSIGNMENTS:
            self.index += 1
            found = syntax.Binary(at, token, found, self.value(()))
        elif token == "?":
            self.index += 1
            first = self.expression()
            self.expect(":")
            found = syntax.Conditional(at, found, first, self.assignment())
        self.depth -= 1
        return found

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
        found = self._primary(at, token)
        while self.tokens[self.index] in _POSTFIXES:
            found = self._postfix(found)
        return found

    def _nested_unary(self) -> Expression:
        self.descend()
        found = self._unary()
        self.depth -= 1
        return found

    def _parenthesized_type(self) -> syntax.TypeName | None:
        start = self.index
        self.index += 1
        if self.at_type():
            found = self.abstract_type()
            if self.accept(")"):
                return found
        self.index = start
        return None

    def at_type(self) -> bool:
        if self.at_modifier() or self.peek() in ("struct", "unsigned"):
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
        if not self.at_name() and token != "::":
            raise self.unexpected("a value")
        start, path = self.index, self.path()
        following = self.tokens[self.index]
        if (following in ("(", "<") or token == "unsigned") and self.is_type(path):
            self.index = start
            return syntax.Construction(at, self.type(), self._call_arguments())
        return syntax.Call(at, path, self._call_arguments()) if following == "(" else syntax.Name(at, path)

    def _literal(self, at: int, token: str) -> Expression:
        self.index += 1
        while token[0] == '"' and self.peek().startswith('"'):
            token = token[:-1] + self.take()[1:]
        # To a tokenizer of C, `0.xxx` is one number.
        swizzled = _SWIZZLED_NUMBER.fullmatch(token) if token[-1] in "xyzwrgba" and len(token) < 100 else None
        found: Expression = syntax.Literal(at, swizzled[1] if swizzled else token)
        for swizzle in swizzled[2].split(".")[1:] if swizzled else ():
            found = syntax.Member(at, found, swizzle)
        return found

    def _postfix(self, base: Expression) -> Expression:
        self._count()
        at, token = self.at, self.take()
        if token == "[":
            index = self.expression()
            self.expect("]")
            return syntax.Index(at, base, index)
        if token != ".":
            return syntax.Unary(at, token, base, postfix=True)
        path, template = self.path(), None
        if path[-1] in ("Load", "Store") and self.accept("<"):
            if not self.at_type():
                self.index -= 1
            else:
                template = self.abstract_type()
                if self._open_templates:
                    self._open_templates = 0
                else:
                    self.expect(">")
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


def parse_value(source: Deferred, is_type: Callable[[Path], bool]) -> Expression:
    parser = ExpressionParser(source, is_type)
    found = parser.value(())
    if parser.peek():
        raise parser.unexpected(f"'{source.tokens[source.span.stop] or ';'}'", after=True)
    return found
