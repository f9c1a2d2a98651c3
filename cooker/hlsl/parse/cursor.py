"""A position in a list of tokens, with the moves that parsing needs.

The grammar is in declarations.py, expressions.py and statements.py, whose functions each take a cursor and advance it.
"""

from collections.abc import Container, Sequence

from cooker.base.notes import ShaderFault
from cooker.hlsl.parse.syntax import Deferred, Expression, Path

MAX_NESTING = 1000  # This limits the nesting of brackets, blocks, prefix operators and `else if`.

END = ""
# The most tokens to look at where only their shape can tell a template's arguments from a comparison.
_MAX_IN_ANGLES = 256
_ANGLES = {"<": 1, ">": -1, ">>": -2}
_NOT_IN_ANGLES = frozenset({END, ";", "{", "}", "=", "?", "&&", "||"})
_AFTER_ANGLES = frozenset({"::", "(", ")", ";", ",", END})
_CLOSER = {"(": ")", "[": "]", "{": "}"}
_KEYWORDS = frozenset(
    [
        "break",
        "case",
        "cbuffer",
        "class",
        "const",
        "continue",
        "default",
        "discard",
        "do",
        "else",
        "enum",
        "false",
        "for",
        "if",
        "inline",
        "inout",
        "namespace",
        "out",
        "return",
        "sizeof",
        "static",
        "struct",
        "switch",
        "tbuffer",
        "template",
        "true",
        "typedef",
        "typename",
        "uniform",
        "using",
        "while",
    ]
)


def is_name(token: str) -> bool:
    return token.isidentifier() and token not in _KEYWORDS


class Cursor:
    """A position in a list of tokens that ends in `END`. A token's position, `at`, is its index plus `first`."""

    def __init__(self, tokens: Sequence[str], first: int, index: int = 0) -> None:
        self.tokens, self.first, self.index = tokens, first, index
        self.depth = 0
        self.open_templates = 0
        """How many lists of template arguments are still being read, though the second half of a `>>` closed them."""
        self.method_templates: tuple[str, ...] = ()
        """The names of the method templates in the declaration that is being read."""
        self.specialized_in: Path = ()
        """The `N` of `template<> struct N::S<float>`, if the declaration that is being read has that form."""

    @property
    def at(self) -> int:
        return self.first + self.index

    def peek(self, ahead: int = 0) -> str:
        try:
            return self.tokens[self.index + ahead]
        except IndexError:
            return END

    def take(self) -> str:
        if not (token := self.tokens[self.index]):
            raise self.unexpected("more code")
        self.index += 1
        return token

    def accept(self, token: str) -> bool:
        if self.tokens[self.index] != token:
            return False
        self.index += 1
        return True

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self.unexpected(f"'{token}'", after=token == ";")

    def unexpected(self, wanted: str, after: bool = False) -> ShaderFault:
        """Returns the syntax error for the current token.

        With `after`, the error points at the token before, since a missing semicolon belongs to that token's line.
        """
        token = self.peek()
        if not token or after:
            before = f" after '{self.tokens[self.index - 1]}'" if self.index else ""
            return ShaderFault(f"syntax error: expected {wanted}{before}", self.at - bool(self.index))
        return ShaderFault(f"syntax error: expected {wanted}, not '{token}'", self.at)

    def descend(self) -> None:
        """Counts one more level of nesting, and refuses too many. The caller lowers `depth` again."""
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise ShaderFault(f"the code is nested more than {MAX_NESTING:,} deep", self.at)

    def rewind(self, index: int, depth: int) -> None:
        self.index, self.depth, self.open_templates = index, depth, 0

    def at_name(self, ahead: int = 0) -> bool:
        return is_name(self.peek(ahead))

    def name(self) -> str:
        if not is_name(token := self.tokens[self.index]):
            raise self.unexpected("a name")
        self.index += 1
        return token

    def path(self) -> Path:
        parts = ["" if self.tokens[self.index] == "::" else self.name()]
        while self.tokens[self.index] == "::":
            self.index += 1
            self.accept("template")
            parts.append(self.name())
        return tuple(parts)

    def group(self) -> Deferred:
        """Steps over a pair of brackets, and returns what is inside."""
        start, opener = self.index, self.peek()
        if opener not in _CLOSER:
            raise self.unexpected("'{'")
        depth, tokens = 1, self.tokens
        self.index += 1
        try:
            while depth:
                close = tokens.index(_CLOSER[opener], self.index)
                depth += tokens[self.index : close].count(opener) - 1
                self.index = close + 1
        except ValueError:
            raise ShaderFault(f"syntax error: this '{opener}' is never closed", self.first + start) from None
        return Deferred(self.first + start + 1, tokens, range(start + 1, self.index - 1))

    def in_angles(self, ahead: int) -> int:
        """Counts the tokens from the `<` that is `ahead` tokens away up to its `>`.

        Returns 0 if they cannot be a template's arguments.
        """
        angles = brackets = 0
        for length, token in enumerate(self.tokens[self.index + ahead : self.index + ahead + _MAX_IN_ANGLES], 1):
            brackets += (token in ("(", "[")) - (token in (")", "]"))
            if brackets < 0 or (not brackets and token in _NOT_IN_ANGLES):
                break
            angles += 0 if brackets else _ANGLES.get(token, 0)
            if angles <= 0:
                return 0 if angles else length
        return 0

    def until(self, stops: Container[str]) -> Deferred:
        """Steps up to the first of these tokens that is outside brackets, or to the end."""
        start = self.index
        while (token := self.peek()) and token not in stops:
            if token in _CLOSER:
                self.group()
            elif self.peek(1) == "<" and is_name(token) and (length := self.in_angles(1)):
                self.index += 1 + (length if self.peek(1 + length) in _AFTER_ANGLES else 0)
            else:
                self.index += 1
        return Deferred(self.first + start, self.tokens, range(start, self.index))

    def value(self, stops: Container[str]) -> Expression:
        """Reads an initializer or a size, which ends at one of the tokens in `stops`. It is kept as tokens."""
        return self.until(stops)
