"""Reads a function's body."""

from collections.abc import Callable

from cooker.base.notes import ShaderFault
from cooker.hlsl.parse import syntax
from cooker.hlsl.parse.cursor import is_name
from cooker.hlsl.parse.declarations import DEFINERS, STATIC_ASSERTS
from cooker.hlsl.parse.expressions import ExpressionParser, Names
from cooker.hlsl.parse.syntax import Attribute, Deferred, Expression, Statement
from cooker.hlsl.tree.types import NUMERIC_NAMES

_Hints = tuple[Attribute, ...]
_DECLARES = frozenset({*DEFINERS, *STATIC_ASSERTS, syntax.DECLTYPE, "typedef", "using", "template", "typename"})


def parse_body(source: Deferred, names: Names, is_lenient: bool = False) -> list[Statement]:
    return (_LenientParser if is_lenient else _StatementParser)(source, names).block()


class _StatementParser(ExpressionParser):
    def block(self) -> list[Statement]:
        """Reads the statements of a block, from just after its opening brace.

        The block of a whole body has no closing brace, and ends with the tokens.
        """
        outer, statements = dict(self.local_names), []
        while self.peek() and not self.accept("}"):
            statements.append(self._statement())
        self.local_names = outer
        return statements

    def _statement(self) -> Statement:
        self.descend()
        self.operators = 0
        hints = self.attributes() if self.peek() == "[" else ()
        at, token = self.at, self.peek()
        statement: Statement
        if token in _CONTROL:
            self.index += 1
            outer = dict(self.local_names)
            statement = _CONTROL[token](self, at, hints)
            self.local_names = outer
        elif token in ("return", "break", "continue", "discard"):
            self.index += 1
            statement = syntax.Jump(at, token, self.expression() if token == "return" and self.peek() != ";" else None)
            self.expect(";")
        elif token in ("case", "default"):
            self.index += 1
            statement = syntax.Label(at, self.assignment() if token == "case" else None)
            self.expect(":")
        elif self.accept("{"):
            statement = syntax.Block(at, self.block())
        else:
            statement = self._simple_statement()
        self.depth -= 1
        return statement

    def _simple_statement(self) -> Statement:
        at = self.at
        statement: Statement
        if self._at_plain_variable():  # Most declarations have this form, so it has a fast path.
            type = syntax.TypeName(at, (self.take(),))
            statement = syntax.Variables(at, type, self._declarators((), in_struct=False, in_template=False))
            self.expect(";")
            self._note_names(statement)
            return statement
        if self.peek() == ";" or self.peek().startswith("#") or self._at_declaration():
            statement = self.declaration() or syntax.Block(at, [])
            if isinstance(statement, syntax.Variables):
                self._note_names(statement)
            return statement
        expression = self.expression()
        self.expect(";")
        return syntax.Evaluate(at, expression)

    def _at_plain_variable(self) -> bool:
        """Whether the tokens are like `float3 x =`."""
        if self.tokens[self.index] not in NUMERIC_NAMES:
            return False
        return self.peek(2) == "=" and is_name(name := self.peek(1)) and name != "operator"

    def _at_declaration(self) -> bool:
        if self.peek(1) in ("=", ".", "+=", "*="):
            return False
        if self.peek() in _DECLARES or self.at_modifier():
            return True
        if not self.at_name() and self.peek() != "::":
            return False
        start, path = self.index, self.path()
        # Even a misspelt type is followed by a name. The checker reports the misspelling.
        declares = self.at_name() or self.peek() == "const" or (self.peek() == ";" and self.is_type(path))
        if self.peek() == "<" and self.is_type(path):
            self.index = start
            declares = (not self.type().owner and self.peek() != "(") or self.at_name()
        elif self.peek() == "<":
            self.until((">", ";", "=", ")"))
            declares = self.peek() == ">" and self.at_name(1) and self.peek(2) in (";", "=")
        declares |= self.peek() == "(" and self.peek(2) == ")" and self.peek(3) in (";", "=") and self.is_type(path)
        self.index = start
        return declares

    def _note_names(self, declaration: syntax.Variables) -> None:
        if declaration.type.definition:
            self.local_names[declaration.type.definition.name] = True
        for declarator in declaration.declarators:
            path, outer = (declarator.name,), self.outer_names
            if (
                declaration.is_typedef
                or declarator.name in self.local_names
                or outer.is_type(path)
                or outer.is_template(path)
            ):
                self.local_names[declarator.name] = declaration.is_typedef

    def _condition(self, stop: str) -> tuple[Statement | None, Expression]:
        """Reads a condition and the token that ends it.

        Returns the declaration of its variable, if it has one, and the expression to test.
        """
        declared = None
        condition: Expression
        if self._at_declaration():
            declared = syntax.Variables(self.at, self.type(), [self.declarator((), (stop,))])
            self._note_names(declared)
            condition = syntax.Name(declared.declarators[0].at, (declared.declarators[0].name,))
        else:
            condition = self.expression()
        self.expect(stop)
        return declared, condition

    def _if(self, at: int, hints: _Hints) -> Statement:
        self.expect("(")
        start, condition = self._condition(")")
        return syntax.If(
            at, hints, start, condition, self._statement(), self._statement() if self.accept("else") else None
        )

    def _switch(self, at: int, hints: _Hints) -> Statement:
        self.expect("(")
        return syntax.Switch(at, hints, *self._condition(")"), self._statement())

    def _while(self, at: int, hints: _Hints) -> Statement:
        self.expect("(")
        declared, condition = self._condition(")")
        return syntax.Loop(at, hints, None, condition, None, self._statement(), declared=declared)

    def _do(self, at: int, hints: _Hints) -> Statement:
        body = self._statement()
        self.expect("while")
        self.expect("(")
        condition = self.expression()
        self.expect(")")
        self.expect(";")
        return syntax.Loop(at, hints, None, condition, None, body, tests_first=False)

    def _for(self, at: int, hints: _Hints) -> Statement:
        self.expect("(")
        start = self._simple_statement()
        declared, condition = (None, None) if self.accept(";") else self._condition(";")
        step = None if self.peek() == ")" else self.expression()
        self.expect(")")
        return syntax.Loop(at, hints, start, condition, step, self._statement(), declared=declared)


class _LenientParser(_StatementParser):
    """Reads another compiler's code, and steps over what only that can read."""

    def assignment(self) -> Expression:
        start, depth = self.index, self.depth
        try:
            return super().assignment()
        except ShaderFault:
            self.rewind(start, depth)
            return self.until((",", ";", ":", ")", "]", "}"))

    def _statement(self) -> Statement:
        start, depth = self.index, self.depth
        try:
            return super()._statement()
        except ShaderFault:
            self.rewind(start, depth)
            self.until((";", "{", "}"))
            self.index += self.index == start or self.peek() == ";"
            return syntax.Block(self.first + start, [])


_CONTROL: dict[str, Callable[[_StatementParser, int, _Hints], Statement]] = {
    "if": _StatementParser._if,
    "switch": _StatementParser._switch,
    "while": _StatementParser._while,
    "do": _StatementParser._do,
    "for": _StatementParser._for,
}
