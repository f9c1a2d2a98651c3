"""Evaluates the condition of an `#if`, once its macros are expanded. Numbers have 64 bits, and an unknown name is 0."""

import operator
import re
from collections.abc import Callable
from functools import lru_cache

from cooker.hlsl.literals import character, integer
from cooker.hlsl.parse.syntax import PRECEDENCE
from cooker.hlsl.preprocessor.macros import Fault
from cooker.hlsl.preprocessor.names import Names, Operand

MAX_NESTING = 200

_WORD = re.compile(r"\b[A-Za-z_]")

# The expansion keeps the characters of an operator apart only where a macro stood between them.
_TOKEN = re.compile(r"\.?\d[\w.]*|\w+|'(?:[^'\\]|\\.)'|&&|\|\||<<|>>|[<>=!]=|\S")
_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    **{"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge},
    **{"==": operator.eq, "!=": operator.ne},
}
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul},
    **{"&": operator.and_, "|": operator.or_, "^": operator.xor},
}


def holds(condition: str, names: Names) -> bool:
    may_have_names = (names.choices or names.defaults) and _WORD.search(condition)
    return _holds(condition, names) if may_have_names else _holds_without_names(condition)


@lru_cache(maxsize=4096)
def _holds_without_names(condition: str) -> bool:
    return _holds(condition, Names())


def _holds(condition: str, names: Names) -> bool:
    reader = _Reader(condition, names)
    result = reader.choice(live=True, depth=0)
    reader.expect("")
    return names.number(result) != 0


def _wrap(value: int, unsigned: bool) -> Operand:
    return Operand(value % 2**64 if unsigned else (value + 2**63) % 2**64 - 2**63, unsigned)


class _Reader:
    """Parses and evaluates one condition.

    In its methods, `live` is false within an operand that `&&`, `||` or `?:` skips. A division by zero does no harm
    there.
    """

    def __init__(self, condition: str, names: Names) -> None:
        self._tokens, self._names = ["", *reversed(_TOKEN.findall(condition))], names

    def expect(self, token: str) -> None:
        if self._tokens[-1] != token:
            raise self._unexpected(self._tokens[-1])
        self._tokens.pop()

    def choice(self, live: bool, depth: int) -> Operand:
        condition = self._binary(1, live, depth)
        if self._tokens[-1] != "?":
            return condition
        self._tokens.pop()
        is_true = bool(self._number(condition, live))
        first = self.choice(live and is_true, depth + 1)
        self.expect(":")
        second = self.choice(live and not is_true, depth + 1)
        chosen = first if is_true else second
        return chosen if chosen.word else _wrap(chosen.value, first.is_unsigned or second.is_unsigned)

    def _binary(self, least: int, live: bool, depth: int) -> Operand:
        left = self._operand(live, depth)
        while PRECEDENCE.get(self._tokens[-1], 0) >= least:
            symbol = self._tokens.pop()
            skips = symbol in ("&&", "||") and (symbol == "||") == bool(self._number(left, live))
            right = self._binary(PRECEDENCE[symbol] + 1, live and not skips, depth + 1)
            left = self._combine(symbol, left, right, live and not skips)
        return left

    def _combine(self, symbol: str, left: Operand, right: Operand, live: bool) -> Operand:
        if symbol not in _COMPARISONS:
            self._number(left, live)
            self._number(right, live)
        elif live and symbol in ("==", "!="):
            if (are_equal := self._names.are_equal(left, right)) is not None:
                return Operand(int(are_equal == (symbol == "==")))
        elif live and (ranks := self._names.ranks(left, right)):
            return Operand(int(_COMPARISONS[symbol](*ranks)))
        return _apply(symbol, left, right, live)

    def _number(self, operand: Operand, live: bool) -> int:
        return self._names.number(operand) if live else operand.value

    def _operand(self, live: bool, depth: int) -> Operand:
        if depth > MAX_NESTING:
            raise Fault(f"this condition is nested more than {MAX_NESTING} deep")
        token = self._tokens.pop() if self._tokens[-1] else ""
        if token == "(":
            inside = self.choice(live, depth + 1)
            self.expect(")")
            return inside
        if token in ("!", "-", "+", "~"):
            value = self._number(operand := self._operand(live, depth + 1), live)
            if token == "!":
                return Operand(int(not value))
            return _wrap({"-": -value, "+": value, "~": ~value}[token], operand.is_unsigned)
        if token == "@" and self._tokens[-1] in self._names.choices:
            define, operand = self._tokens.pop(), self._operand(live, depth + 1)
            is_its_own = not operand.define and operand.word not in self._names.choices
            return operand._replace(define=define) if is_its_own else operand
        if token.isidentifier():
            if self._tokens[-1] == "(":
                raise Fault(f"this condition calls '{token}', but there is no macro with parameters of that name")
            return Operand(int(token == "true"), word="" if token in ("true", "false") else token)
        if literal := integer(token):
            return _wrap(literal[0], "u" in literal[1] or literal[0] >= 2**63)
        if (code := character(token)) is not None:
            return Operand(code)
        raise self._unexpected(token)

    def _unexpected(self, token: str) -> Fault:
        if not token:
            return Fault("this condition ends too soon: is a macro in it empty?")
        return Fault(f"unexpected '{token}' in this condition, which can only hold integers and macros")


def _apply(symbol: str, left: Operand, right: Operand, live: bool) -> Operand:
    if symbol in ("&&", "||"):
        return Operand(int(bool(left.value and right.value if symbol == "&&" else left.value or right.value)))
    if symbol in ("<<", ">>"):
        return _wrap(
            left.value << (right.value & 63) if symbol == "<<" else left.value >> (right.value & 63), left.is_unsigned
        )
    unsigned = left.is_unsigned or right.is_unsigned
    a, b = _wrap(left.value, unsigned).value, _wrap(right.value, unsigned).value
    if symbol in _COMPARISONS:
        return Operand(int(_COMPARISONS[symbol](a, b)))
    if symbol in _ARITHMETIC:
        return _wrap(_ARITHMETIC[symbol](a, b), unsigned)
    if not b and live:
        raise Fault("this condition divides by zero")
    quotient = abs(a) // abs(b or 1) * (-1 if (a < 0) != (b < 0) else 1)
    return _wrap(quotient if symbol == "/" else a - quotient * b, unsigned)
