"""Converts between the vectors that Vulkan reads and writes, and the type that a texture is declared with."""

from cooker.hlsl.lower.aggregates import convert
from cooker.hlsl.lower.emitter import Emitter
from cooker.hlsl.lower.types import scalar_of
from cooker.hlsl.lower.values import cast, reinterpret, scalar_in, swizzle
from cooker.hlsl.tree import types as hlsl
from cooker.lowered.expressions import Expression
from cooker.lowered.types import Scalar


def from_texel(out: Emitter, texel: Expression, element: hlsl.Type) -> Expression:
    flat = _as_vector(element)
    scalar = scalar_of(flat.scalar)
    if scalar.bits == 64 and scalar_in(texel).bits == 32:
        return convert(out, reinterpret(scalar, swizzle(texel, range(2 * flat.size))), flat, element)
    return convert(out, cast(scalar, swizzle(texel, range(flat.size))), flat, element)


def to_texel(out: Emitter, value: Expression, element: hlsl.Type, scalar: Scalar) -> Expression:
    flat = convert(out, value, element, _as_vector(element))
    return reinterpret(scalar, flat) if scalar_in(flat).bits > scalar.bits else cast(scalar, flat)


def _as_vector(element: hlsl.Type) -> hlsl.Numeric:
    return (next(element.scalars()) or hlsl.FLOAT).vector(element.size)
