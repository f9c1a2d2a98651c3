"""A position in a list of tokens, with the moves that parsing needs."""

from collections.abc import Container, Sequence

from cooker.hlsl.syntax import Tokens

_CLOSER = {"(": ")", "[": "]", "{": "}"}


class Unreadable(Exception):
    """The tokens are not what the grammar expects here."""


class Cursor:
    def __init__(self, tokens: Sequence[str], at: int = 0) -> None:
        self.tokens = tokens
        self.at = at

    def peek(self, ahead: int = 0) -> str:
        """The token, or nothing at the end."""
        try:
            return self.tokens[self.at + ahead]
        except IndexError:
            return ""

    def take(self) -> str:
        if self.at >= len(self.tokens):
            raise Unreadable
        self.at += 1
        return self.tokens[self.at - 1]

    def accept(self, token: str) -> bool:
        if self.peek() != token:
            return False
        self.at += 1
        return True

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise Unreadable

    def name(self) -> str:
        """An identifier, with its namespaces."""
        name = self.take()
        if not name.isidentifier():
            raise Unreadable
        return f"{name}::{self.name()}" if self.accept("::") else name

    def group(self) -> range:
        """Steps over a pair of brackets, and returns what is inside."""
        start, opener = self.at, self.take()
        depth, tokens = 1, self.tokens
        try:
            while depth:
                close = tokens.index(_CLOSER[opener], self.at)
                depth += tokens[self.at : close].count(opener) - 1
                self.at = close + 1
        except (KeyError, ValueError):
            raise Unreadable from None
        return range(start + 1, self.at - 1)

    def until(self, stops: Container[str]) -> range:
        """Steps up to the first of these tokens that is outside brackets."""
        start = self.at
        while self.peek() not in stops:
            if self.peek() in _CLOSER:
                self.group()
            else:
                self.take()
        return range(start, self.at)

    def arguments(self) -> tuple[Tokens, ...]:
        """A list in parentheses, if one follows."""
        arguments = []
        more = self.accept("(")
        while more:
            span = self.until((",", ")"))
            arguments.append(tuple(self.tokens[span.start : span.stop]))
            more = self.take() == ","
        return tuple(arguments)
