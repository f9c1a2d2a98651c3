"""Builds lowered expressions that need no statements. Constant operands are folded into a constant where possible."""

from collections.abc import Sequence
from itertools import chain

from cooker.hlsl.evaluate import scalars
from cooker.lowered.expressions import (
    Apply,
    Binary,
    Bitcast,
    Constant,
    Construct,
    Convert,
    Expression,
    Index,
    Member,
    Number,
    Swizzle,
    Unary,
)
from cooker.lowered.operations import COMPARISONS, Function, Operator, UnaryOperator
from cooker.lowered.types import BOOL, INT, UINT, VOID, Array, Matrix, Scalar, Struct, Type, Vector

NOTHING = Constant(VOID, ())


def vector_type(value: Expression) -> Vector:
    """Returns the type of a value that is known to be a scalar or a vector."""
    assert isinstance(value.type, Vector)
    return value.type


def scalar_in(value: Expression) -> Scalar:
    return vector_type(value).scalar


def filled(type: Vector, number: Number) -> Constant:
    return Constant(type, (scalars.convert(type.scalar, number),) * type.size)


def like(value: Expression, number: Number) -> Constant:
    return filled(vector_type(value), number)


def uint(number: int) -> Constant:
    return filled(UINT.one, number)


def cast(scalar: Scalar, value: Expression) -> Expression:
    """Converts each component of a scalar or a vector."""
    source = vector_type(value)
    if source.scalar is scalar:
        return value
    type = scalar.vector(source.size)
    if isinstance(value, Constant):
        return Constant(type, tuple([scalars.convert(scalar, each) for each in value.values]))
    inner = value.operand if isinstance(value, Convert) and source.scalar is INT else None
    if isinstance(inner, Apply) and inner.function is Function.SIGN and inner.type is type:
        return inner  # the sign of a float is a whole number already
    return Convert(type, value)


def reinterpret(scalar: Scalar, value: Expression) -> Expression:
    """Reads the same bits as another scalar type. If the scalars differ in width, the number of components changes."""
    source = vector_type(value)
    if source.scalar.bits == scalar.bits and source.scalar.is_float == scalar.is_float:
        return cast(scalar, value)
    return Bitcast(scalar.vector(source.size * source.scalar.bits // scalar.bits), value)


def spread(value: Expression, size: int) -> Expression:
    """Fills a vector with a scalar."""
    if value.type.size == size:
        return value
    type = scalar_in(value).vector(size)
    return Constant(type, value.values * size) if isinstance(value, Constant) else Convert(type, value)


def spread_value(vector: Expression) -> Expression | None:
    """Returns the scalar if the vector is plainly that one scalar repeated, and otherwise None."""
    if isinstance(vector, Convert) and vector.operand.type is scalar_in(vector).one:
        return vector.operand
    if isinstance(vector, Constant) and len(set(map(repr, vector.values))) == 1:
        return Constant(scalar_in(vector).one, vector.values[:1])
    return None


def construct(type: Type, parts: list[Expression]) -> Expression:
    constants = [part.values for part in parts if isinstance(part, Constant)]
    if len(constants) == len(parts):
        return Constant(type, tuple(chain.from_iterable(constants)))
    return Construct(type, parts)


def joined(parts: list[Expression]) -> Expression:
    """Makes one vector from scalars and vectors that have the same scalar type."""
    if len(parts) == 1:
        return parts[0]
    return construct(scalar_in(parts[0]).vector(sum(part.type.size for part in parts)), parts)


def swizzle(vector: Expression, components: Sequence[int]) -> Expression:
    source = vector_type(vector)
    if source.size == 1:
        return spread(vector, len(components))
    type = source.scalar.vector(len(components))
    if isinstance(vector, Constant):
        return Constant(type, tuple([vector.values[each] for each in components]))
    if isinstance(vector, Swizzle):
        return swizzle(vector.base, [vector.components[each] for each in components])
    if isinstance(vector, Construct) and len(components) == 1 and len(vector.parts) == source.size:
        return vector.parts[components[0]]
    is_whole = type is source and list(components) == list(range(source.size))
    return vector if is_whole else Swizzle(type, vector, tuple(components))


def element(whole: Expression, position: Expression | int) -> Expression:
    """Returns an element of an array, a row of a matrix, or a component of a vector."""
    type = whole.type
    position = Constant(INT.one, (position,)) if isinstance(position, int) else position
    known = int(position.values[0]) if isinstance(position, Constant) else -1
    if isinstance(type, Vector):
        if type.size == 1 or 0 <= known < type.size:
            return swizzle(whole, [max(known, 0)])
        return Index(type.scalar.one, whole, position)
    assert isinstance(type, Array | Matrix)
    part = type.element if isinstance(type, Array) else type.row
    if isinstance(whole, Constant) and 0 <= (start := known * part.size) < type.size:
        return Constant(part, whole.values[start : start + part.size])
    return Index(part, whole, position)


def part_of(whole: Expression, index: int) -> Expression:
    """Returns a member of a struct. For any other type it returns the same as `element`."""
    if not isinstance(whole.type, Struct):
        return element(whole, index)
    fields = whole.type.fields
    if isinstance(whole, Constant):
        start = sum(each.type.size for each in fields[:index])
        return Constant(fields[index].type, whole.values[start : start + fields[index].type.size])
    return Member(fields[index].type, whole, index)


def unary(operator: UnaryOperator, operand: Expression) -> Expression:
    if isinstance(operand, Constant):
        scalar = scalar_in(operand)
        return Constant(operand.type, tuple(scalars.unary(operator.value, scalar, each) for each in operand.values))
    return Unary(operand.type, operator, operand)


def binary(operator: Operator, left: Expression, right: Expression) -> Expression:
    """Applies an operator with the meaning that it has in Vulkan. `arithmetic.operate` gives it HLSL's meaning."""
    operands = vector_type(left)
    type = BOOL.vector(operands.size) if operator in COMPARISONS else operands
    if isinstance(left, Constant) and isinstance(right, Constant):
        pairs = zip(left.values, right.values, strict=True)
        if values := scalars.defined(scalars.binary(operator.value, operands.scalar, a, b) for a, b in pairs):
            return Constant(type, values)
    return Binary(type, operator, left, right)


def apply(function: Function, first: Expression, *rest: Expression) -> Expression:
    """Applies a function whose result has the type of its first argument."""
    return Apply(first.type, function, [first, *rest])


def row_count(type: Type) -> int:
    """Returns the number of rows of a value that was a matrix in the source, and 0 for a scalar or a vector."""
    if isinstance(type, Array):
        return type.length
    return type.rows if isinstance(type, Matrix) else 0


def root(place: Expression) -> Expression:
    """Returns the whole variable or value that a place is a part of."""
    while isinstance(place, Member | Index | Swizzle):
        place = place.base
    return place
