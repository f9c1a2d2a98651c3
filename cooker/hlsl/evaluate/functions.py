"""Computes intrinsics of constant arguments. An intrinsic that is not listed here is left to run time."""

import math
import struct
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any

from cooker.hlsl.evaluate.scalars import binary, convert, defined, divide
from cooker.hlsl.tree.nodes import Constant, Number
from cooker.hlsl.tree.types import Numeric, Scalar

_Vector = Sequence[Number]
_CODES = {
    ("float", 32): "f",
    ("int", 32): "i",
    ("uint", 32): "I",
    ("float", 16): "e",
    ("int", 16): "h",
    ("uint", 16): "H",
}


def evaluate(name: str, result: Numeric, arguments: list[Constant]) -> tuple[Number, ...] | None:
    first, operands = arguments[0].type, [each.values for each in arguments]
    assert isinstance(first, Numeric)

    def values() -> Iterable[Number]:
        results: Iterable[Number] = ()
        if name in _BY_COMPONENT:
            results = map(_BY_COMPONENT[name], *operands)
        elif name in _IN_STEPS:
            results = (_IN_STEPS[name](first.scalar, *each) for each in zip(*operands, strict=True))
        elif name in _OF_VECTORS:
            results = _OF_VECTORS[name](first.scalar, *operands)
        elif name.removesuffix("16") in ("asint", "asuint", "asfloat"):
            data = struct.pack(f"<{first.size}{_CODES[first.scalar.kind, first.scalar.bits]}", *operands[0])
            results = struct.unpack(f"<{first.size}{_CODES[result.scalar.kind, result.scalar.bits]}", data)
        elif name == "transpose":
            results = (value for column in range(first.columns) for value in operands[0][column :: first.columns])
        elif name == "mul":  # A vector on the left is one row.
            rows = [operands[0][at : at + first.columns] for at in range(0, first.size, first.columns)]
            step = len(operands[1]) // first.columns
            results = (_dot(first.scalar, row, operands[1][column::step]) for row in rows for column in range(step))
        yield from (convert(result.scalar, value) for value in results)

    return defined(values())


def _dot(scalar: Scalar, a: _Vector, b: _Vector) -> Number:
    products = (binary("*", scalar, x, y) for x, y in zip(a, b, strict=True))
    return reduce(lambda total, each: binary("+", scalar, total, each), products)


def _length(scalar: Scalar, a: _Vector) -> float:
    return math.sqrt(_dot(scalar, a, a))


def _whole(rounding: Callable[[float], int]) -> Callable[[float], float]:
    return lambda x: math.copysign(rounding(x), x)


def _power(x: float, y: float) -> float:
    """Computes `pow` as Direct3D does, which goes through the logarithm except for a square."""
    return math.pow(x, y) if x > 0 or y == 2 or (x == 0 and y > 0) else math.nan


def _smoothstep(low: float, high: float, x: float) -> float:
    t = min(max(divide(x - low, high - low), 0.0), 1.0)
    return t * t * (3 - 2 * t)


def _highest_bit(x: int) -> int:
    return (~x if x < 0 else x).bit_length() - 1


def _from_half(bits: int) -> Any:
    return struct.unpack("<e", struct.pack("<H", bits & 0xFFFF))[0]


_BY_COMPONENT: dict[str, Callable[..., Number]] = {
    **{
        name: getattr(math, name)
        for name in ["acos", "asin", "atan", "atan2", "cos", "cosh", "sin", "sinh", "tan", "tanh", "degrees", "radians"]
    },
    **{
        name: getattr(math, name)
        for name in ["exp", "exp2", "log", "log2", "log10", "sqrt", "fmod", "isnan", "isinf", "isfinite"]
    },
    **{"ceil": _whole(math.ceil), "floor": _whole(math.floor), "trunc": _whole(math.trunc), "round": _whole(round)},
    **{"abs": abs, "min": min, "max": max, "pow": _power, "smoothstep": _smoothstep, "f16tof32": _from_half},
    "clamp": lambda x, low, high: min(max(x, low), high),
    "saturate": lambda x: min(max(x, 0.0), 1.0),
    "frac": lambda x: x - math.floor(x),
    "rcp": lambda x: divide(1, x),
    "rsqrt": lambda x: divide(1, math.sqrt(x)),
    "ldexp": lambda x, exponent: x * math.exp2(exponent),
    "sign": lambda x: (x > 0) - (x < 0),
    "step": lambda edge, x: x >= edge,
    "firstbithigh": _highest_bit,
    "firstbitlow": lambda x: (x & -x).bit_length() - 1,
}
# These functions depend on the width of the scalar, because each step rounds or wraps at that width.
_IN_STEPS: dict[str, Callable[..., Number]] = {
    "countbits": lambda s, x: (x % 2**s.bits).bit_count(),
    "reversebits": lambda s, x: int(f"{x % 2**s.bits:0{s.bits}b}"[::-1], 2),
    "mad": lambda s, a, b, c: binary("+", s, binary("*", s, a, b), c),
    "lerp": lambda s, a, b, t: binary("+", s, a, binary("*", s, t, binary("-", s, b, a))),
}
_OF_VECTORS: dict[str, Callable[..., Iterable[Number]]] = {
    "any": lambda s, a: [any(a)],
    "all": lambda s, a: [all(a)],
    "dot": lambda s, a, b: [_dot(s, a, b)],
    "length": lambda s, a: [_length(s, a)],
    "distance": lambda s, a, b: [_length(s, [x - y for x, y in zip(a, b, strict=True)])],
    "normalize": lambda s, a: [x / _length(s, a) for x in a],
    "cross": lambda s, a, b: [a[at - 2] * b[at - 1] - a[at - 1] * b[at - 2] for at in range(3)],
    "reflect": lambda s, i, n: [x - 2 * _dot(s, i, n) * y for x, y in zip(i, n, strict=True)],
}
