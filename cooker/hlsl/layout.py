"""Lays out a type in a byte address buffer. As in a structured buffer, each scalar is aligned to its own size."""

from collections.abc import Iterator

from cooker.hlsl.tree.types import Array, Numeric, Scalar, Struct, Type


def size_of(type: Type) -> int:
    if isinstance(type, Array):
        return type.length * size_of(type.element)
    if isinstance(type, Numeric):
        return type.size * type.scalar.bits // 8
    end = 0
    for part in type.parts():
        end = _aligned(end, part) + size_of(part)
    return _aligned(end, type)


def scalars(type: Type) -> Iterator[Scalar]:
    """Yields the scalars that a type is stored as. Bit fields that share a word count as that one word."""
    if isinstance(type, Numeric):
        yield from type.scalars()
    elif isinstance(type, Struct):
        for field in type.words:
            yield from scalars(field.stored_type)
    else:
        yield from (scalar for part in type.parts() for scalar in scalars(part))


def offsets(type: Type, start: int, by_rows: bool) -> Iterator[int]:
    """Yields the byte offset of each scalar, in the order of a flat initializer."""
    if isinstance(type, Numeric):
        for row in range(type.rows):
            for column in range(type.columns):
                index = row * type.columns + column if by_rows else column * type.rows + row
                yield start + index * type.scalar.bits // 8
    elif isinstance(type, Array):
        stride = size_of(type.element)
        for index in range(type.length):
            yield from offsets(type.element, start + index * stride, by_rows)
    elif isinstance(type, Struct):
        for field in type.words:
            start = _aligned(start, field.type)
            yield from offsets(field.type, start, "row_major" in field.modifiers)
            start += size_of(field.type)


def _alignment(type: Type) -> int:
    if isinstance(type, Numeric):
        return type.scalar.bits // 8
    return _alignment(type.element) if isinstance(type, Array) else max(map(_alignment, type.parts()), default=1)


def _aligned(offset: int, type: Type) -> int:
    alignment = _alignment(type)
    return -(-offset // alignment) * alignment
