"""The value of an `#if`, once its macros are expanded. Numbers have 64 bits, and an unknown name is 0."""

import operator
import re
from collections.abc import Callable
from functools import lru_cache

from cooker.hlsl.literals import character, integer
from cooker.hlsl.parse.syntax import PRECEDENCE
from cooker.hlsl.preprocessor.macros import Fault

MAX_NESTING = 200

_Number = tuple[int, bool]  # its value, and whether it is unsigned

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


@lru_cache(maxsize=4096)
def holds(condition: str) -> bool:
    reader = _Reader(condition)
    value, _ = reader.choice(live=True, depth=0)
    reader.expect("")
    return value != 0


def _wrap(value: int, unsigned: bool) -> _Number:
    return (value % 2**64 if unsigned else (value + 2**63) % 2**64 - 2**63), unsigned


class _Reader:
    """`live` is false in an operand that `&&`, `||` or `?:` skips, where a division by zero does no harm."""

    def __init__(self, condition: str) -> None:
        self._tokens = ["", *reversed(_TOKEN.findall(condition))]

    def expect(self, token: str) -> None:
        if self._tokens[-1] != token:
            raise self._unexpected(self._tokens[-1])
        self._tokens.pop()

    def choice(self, live: bool, depth: int) -> _Number:
        condition = self._binary(1, live, depth)
        if self._tokens[-1] != "?":
            return condition
        self._tokens.pop()
        first = self.choice(live and bool(condition[0]), depth + 1)
        self.expect(":")
        second = self.choice(live and not condition[0], depth + 1)
        return _wrap((first if condition[0] else second)[0], first[1] or second[1])

    def _binary(self, least: int, live: bool, depth: int) -> _Number:
        left = self._operand(live, depth)
        while PRECEDENCE.get(self._tokens[-1], 0) >= least:
            symbol = self._tokens.pop()
            skips = symbol == ("||" if left[0] else "&&")
            left = _apply(symbol, left, self._binary(PRECEDENCE[symbol] + 1, live and not skips, depth + 1), live)
        return left

    def _operand(self, live: bool, depth: int) -> _Number:
        if depth > MAX_NESTING:
            raise Fault(f"this condition is nested more than {MAX_NESTING} deep")
        token = self._tokens.pop() if self._tokens[-1] else ""
        if token == "(":
            inside = self.choice(live, depth + 1)
            self.expect(")")
            return inside
        if token in ("!", "-", "+", "~"):
            value, unsigned = self._operand(live, depth + 1)
            if token == "!":
                return int(not value), False
            return _wrap({"-": -value, "+": value, "~": ~value}[token], unsigned)
        if token.isidentifier():
            if self._tokens[-1] == "(":
                raise Fault(f"this condition calls '{token}', which is no macro with parameters")
            return int(token == "true"), False
        if found := integer(token):
            return _wrap(found[0], "u" in found[1] or found[0] >= 2**63)
        if (code := character(token)) is not None:
            return code, False
        raise self._unexpected(token)

    def _unexpected(self, token: str) -> Fault:
        if not token:
            return Fault("this condition ends too soon: is a macro in it empty?")
        return Fault(f"unexpected '{token}' in this condition, which can only hold integers and macros")


def _apply(symbol: str, left: _Number, right: _Number, live: bool) -> _Number:
    if symbol in ("&&", "||"):
        return int(bool(left[0] and right[0] if symbol == "&&" else left[0] or right[0])), False
    if symbol in ("<<", ">>"):
        return _wrap(left[0] << (right[0] & 63) if symbol == "<<" else left[0] >> (right[0] & 63), left[1])
    unsigned = left[1] or right[1]
    a, b = _wrap(left[0], unsigned)[0], _wrap(right[0], unsigned)[0]
    if symbol in _COMPARISONS:
        return int(_COMPARISONS[symbol](a, b)), False
    if symbol in _ARITHMETIC:
        return _wrap(_ARITHMETIC[symbol](a, b), unsigned)
    if not b and live:
        raise Fault("this condition divides by zero")
    quotient = abs(a) // abs(b or 1) * (-1 if (a < 0) != (b < 0) else 1)
    return _wrap(quotient if symbol == "/" else a - quotient * b, unsigned)
