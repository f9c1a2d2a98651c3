"""Checks values in braces. As in Direct3D, inner braces mean nothing: only the count of all scalars must be right."""

from collections.abc import Iterator
from itertools import cycle, repeat

from cooker.base.notes import ShaderFault
from cooker.hlsl.check.conversions import MAX_SCALARS, check_flat
from cooker.hlsl.tree import build
from cooker.hlsl.tree.nodes import Expression
from cooker.hlsl.tree.symbols import Typed
from cooker.hlsl.tree.types import Array, Numeric, Object, Struct, Type


def from_parts(type: Type, parts: list[Expression], at: int) -> Expression:
    """Builds a value from the scalars of its parts. An array without a length gets the length that they fill."""
    for part in parts:
        if not isinstance(part.type, Numeric | Array | Struct | Object):
            raise ShaderFault(f"cannot initialize {type} with {part.type}", at)
        check_flat(part.type, at)
    supplied = sum(_count(part.type) for part in parts)
    if isinstance(type, Array) and not type.length and supplied <= MAX_SCALARS:
        type = Array(type.element, max(-(-supplied // max(_count(type.element), 1)), 1))
    check_flat(type, at)
    if supplied != (needed := _count(type)):
        raise ShaderFault(f"{type} needs {needed:,} value{'' if needed == 1 else 's'}, not {supplied:,}", at)
    if type.holds_objects or any(part.type.holds_objects for part in parts):
        sources = (leaf for part in parts for leaf in _leaves(part.type))
        for source, target in zip(sources, _leaves(type), strict=True):
            if source != target and (source.holds_objects or target.holds_objects):
                raise ShaderFault(f"cannot convert {source} to {target}", at)
    return build.construct(type, parts)


def places_in(whole: Typed) -> Iterator[Typed]:
    """Yields the variable or the member that each scalar or resource of a value lies in, and then starts again."""

    def once(place: Typed, type: Type) -> Iterator[Typed]:
        if isinstance(type, Struct):
            yield from (
                each for field in type.fields if field.name for each in once(field, field.declared_type or field.type)
            )
        elif isinstance(type, Array):
            yield from (each for _ in range(max(type.length, 1)) for each in once(place, type.element))
        else:
            yield from repeat(place, max(type.size, 1))

    return cycle(once(whole, whole.declared_type or whole.type))


def _count(type: Type) -> int:
    """Returns the number of values that an initializer of this type needs. Each named bit field needs its own."""
    if not build.has_bit_fields(type):
        return type.size
    if isinstance(type, Array):
        return type.length * _count(type.element)
    assert isinstance(type, Struct)
    return sum(_count(field.type) for field in type.fields if field.name)


def _leaves(type: Type) -> list[Type]:
    if isinstance(type, Struct):
        return [leaf for field in type.fields if field.name for leaf in _leaves(field.type)]
    if isinstance(type, Array):
        return _leaves(type.element) * type.length
    return [type.scalar.one] * type.size if isinstance(type, Numeric) else [type]
