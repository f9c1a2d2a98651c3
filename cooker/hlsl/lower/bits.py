"""Lowers the intrinsics that count, find and reverse bits. Vulkan has these operations only for 32 bits."""

from collections.abc import Callable

from cooker.hlsl.lower.arithmetic import operate
from cooker.hlsl.lower.emitter import Emitter
from cooker.hlsl.lower.types import integer
from cooker.hlsl.lower.values import apply, cast, scalar_in
from cooker.lowered.expressions import Expression
from cooker.lowered.operations import Function
from cooker.lowered.types import INT, UINT, Scalar


def _words(out: Emitter, x: Expression) -> list[Expression]:
    """Splits an integer into 32-bit uints, with the lowest first."""
    x = cast(integer("uint", scalar_in(x).bits), x)
    if scalar_in(x).bits < 64:
        return [cast(UINT, x)]
    x = out.reusable(x)
    return [cast(UINT, x), cast(UINT, operate(out, ">>", x, 32))]


def _count(out: Emitter, x: Expression) -> Expression:
    low, *high = (apply(Function.BIT_COUNT, each) for each in _words(out, x))
    return operate(out, "+", low, high[0]) if high else low


def _lowest(out: Emitter, x: Expression) -> Expression:
    """Finds the lowest bit that is set. A word of zero gives 0xFFFFFFFF, which the `| 32` does not change."""
    low, *high = (apply(Function.LOWEST_BIT, each) for each in _words(out, x))
    return apply(Function.MIN, low, operate(out, "|", high[0], 32)) if high else low


def _highest(out: Emitter, x: Expression) -> Expression:
    """Finds the highest bit that is set, or in a negative number the highest bit that is clear."""
    scalar = scalar_in(x)
    if scalar.bits < 64:
        return cast(UINT, apply(Function.HIGHEST_BIT, cast(integer(scalar.kind, 32), x)))
    if scalar.kind == "int":
        x = operate(out, "^", x := out.reusable(x), operate(out, ">>", x, 63))
    low, high = (cast(INT, apply(Function.HIGHEST_BIT, each)) for each in _words(out, x))
    return cast(UINT, apply(Function.MAX, low, operate(out, "|", high, 32)))


def _reversed(out: Emitter, x: Expression) -> Expression:
    scalar = scalar_in(x)
    if scalar.bits == 32:
        return apply(Function.REVERSE_BITS, x)
    low, *high = (apply(Function.REVERSE_BITS, each) for each in _words(out, x))
    if not high:
        return cast(scalar, operate(out, ">>", low, 16))
    upper = operate(out, "<<", cast(Scalar.UINT64, low), 32)
    return cast(scalar, operate(out, "|", upper, cast(Scalar.UINT64, high[0])))


OF_BITS: dict[str, Callable[[Emitter, Expression], Expression]] = {
    "countbits": _count,
    "firstbitlow": _lowest,
    "firstbithigh": _highest,
    "reversebits": _reversed,
}
