"""Computes conversions and operators on single numbers."""

import math
import operator
import struct
from collections.abc import Callable, Iterable
from ctypes import c_float
from typing import Any, Protocol

from cooker.hlsl.tree.nodes import Number

_PLAIN: dict[str, Callable[[Any, Any], Number]] = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul},
    **{"&": operator.and_, "|": operator.or_, "^": operator.xor, "&&": operator.and_, "||": operator.or_},
}
_COMPARISONS: dict[str, Callable[[Number, Number], bool]] = {
    **{"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge},
    **{"==": operator.eq, "!=": operator.ne},
}


class Scalar(Protocol):
    """A scalar type of the checked tree, or of the lowered form."""

    @property
    def kind(self) -> str: ...

    @property
    def bits(self) -> int: ...


def convert(scalar: Scalar, value: Number) -> Number:
    """Converts a number to a scalar type.

    An integer wraps around. A float that is out of an integer type's range gives the nearest value in that range.
    """
    if scalar.kind == "float":
        return float(value) if scalar.bits == 64 else c_float(value).value if scalar.bits == 32 else _to_half(value)
    if scalar.kind == "bool":
        return bool(value)
    count = 1 << scalar.bits
    least = -(count >> 1) if scalar.kind == "int" else 0
    if isinstance(value, float):
        return int(min(max(value, least), least + count - 1))
    return (value - least) % count + least


def _to_half(value: Number) -> float:
    try:
        return float(struct.unpack("<e", struct.pack("<e", float(value)))[0])
    except OverflowError:
        return math.copysign(math.inf, value)


def defined(values: Iterable[Number]) -> tuple[Number, ...] | None:
    """Returns the values as a tuple, or None if one is a NaN or cannot be computed."""
    try:
        numbers = tuple(values)
    except (ArithmeticError, ValueError):
        return None
    return None if any(map(math.isnan, numbers)) else numbers


def unary(symbol: str, scalar: Scalar, value: Number) -> Number:
    if symbol == "!":
        return not value
    return convert(scalar, -value if symbol == "-" else ~int(value))


def binary(symbol: str, scalar: Scalar, a: Number, b: Number) -> Number:
    if symbol in _COMPARISONS:
        return _COMPARISONS[symbol](a, b)
    if symbol in _PLAIN:
        return convert(scalar, _PLAIN[symbol](a, b))
    if scalar.kind == "float":
        return convert(scalar, divide(a, b) if symbol == "/" else math.fmod(a, b))
    a, b = int(a), int(b)
    if symbol in ("<<", ">>"):
        return convert(scalar, a << b % scalar.bits if symbol == "<<" else a >> b % scalar.bits)
    quotient = abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)
    return convert(scalar, quotient if symbol == "/" else a - quotient * b)


def divide(a: Number, b: Number) -> float:
    return a / b if b else a * math.copysign(math.inf, b)
