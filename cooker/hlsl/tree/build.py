"""Makes nodes whose operands already have the right types.

Constant operands are folded to a constant where possible.
"""

from collections.abc import Iterable, Sequence
from itertools import chain, islice, repeat
from typing import Literal

from cooker.hlsl.evaluate import functions, scalars
from cooker.hlsl.tree import nodes
from cooker.hlsl.tree.nodes import Constant, Expression, Number
from cooker.hlsl.tree.symbols import Field, Variable
from cooker.hlsl.tree.types import BOOL, Array, Numeric, Object, Scalar, Struct, Type

COMPARISONS = frozenset({"<", ">", "<=", ">=", "==", "!="})


def numeric(expression: Expression) -> Numeric:
    """Returns the type of an expression that is known to be a scalar, a vector or a matrix."""
    assert isinstance(expression.type, Numeric)
    return expression.type


def constant(type: Type, value: Number) -> Constant:
    """Returns a constant of this type, each of whose scalars is converted from `value`."""
    return _converted(type, repeat(value))


def reference(variable: Variable) -> nodes.Reference:
    return nodes.Reference(variable.type, variable)


def convert(type: Type, operand: Expression) -> Expression:
    source = operand.type
    if source is type or source == type:
        return operand
    if isinstance(operand, nodes.Select | nodes.Branch) and isinstance(type, Numeric) and type.scalar.bits == 64:
        operand = _in_full(operand, type.scalar)
    if not isinstance(operand, Constant) or has_bit_fields(type):
        return operand if operand.type is type else nodes.Convert(type, operand)
    values = operand.values
    if len(values) == 1:
        return constant(type, values[0])
    if isinstance(source, Numeric) and isinstance(type, Numeric) and source.is_matrix and type.is_matrix:
        values = tuple(values[row * source.columns + column] for row, column in cells(type))
    return _converted(type, values)


def literals_in(choice: Expression) -> tuple[float | None, float | None] | None:
    return choice.literals if isinstance(choice, nodes.Select | nodes.Branch) else None


def _in_full(choice: nodes.Select | nodes.Branch, scalar: Scalar) -> Expression:
    """Gives a choice between literals the full precision of those literals.

    Such a choice has 32 bits only until a wider type is asked for, as in `double d = c ? 0.1 : 0.2`.
    """
    if not choice.literals:
        return choice
    type = scalar.of(numeric(choice).shape)
    first, second = (
        convert(type, side) if value is None else constant(type, value)
        for side, value in zip((choice.first, choice.second), choice.literals, strict=True)
    )
    return choice.__class__(type, choice.condition, first, second)


def construct(type: Type, parts: list[Expression]) -> Expression:
    if len(parts) == 1 and parts[0].type == type:
        return parts[0]
    constants = [part.values for part in parts if isinstance(part, Constant)]
    if len(constants) == len(parts) and not has_bit_fields(type):
        return _converted(type, chain.from_iterable(constants))
    return nodes.Construct(type, parts)


def member(base: Expression, field: Field) -> Expression:
    assert isinstance(base.type, Struct)
    if isinstance(base, Constant):
        start = sum(each.type.size for each in base.type.words[: field.word])
        return Constant(field.type, base.values[start : start + field.type.size])
    return nodes.Member(field.type, base, field)


def index(type: Type, base: Expression, position: Expression) -> Expression:
    """Returns `base[position]`. `type` is the type of the element."""
    if isinstance(base, Constant) and isinstance(position, Constant):
        start = int(position.values[0]) * type.size
        if 0 <= start < len(base.values):
            return Constant(type, base.values[start : start + type.size])
    return nodes.Index(type, base, position)


def swizzle(base: Expression, components: Sequence[int]) -> Expression:
    type = numeric(base).scalar.vector(len(components))
    if isinstance(base, Constant):
        return Constant(type, tuple(base.values[each] for each in components))
    if isinstance(base, nodes.Swizzle):
        return nodes.Swizzle(type, base.base, tuple(base.components[each] for each in components))
    return nodes.Swizzle(type, base, tuple(components))


def unary(operator: str, operand: Expression) -> Expression:
    if isinstance(operand, Constant):
        scalar = numeric(operand).scalar
        return Constant(operand.type, tuple(scalars.unary(operator, scalar, value) for value in operand.values))
    return nodes.Unary(operand.type, operator, operand)


def binary(operator: str, left: Expression, right: Expression) -> Expression:
    operands = numeric(left)
    type = BOOL.of(operands.shape) if operator in COMPARISONS else operands
    if isinstance(left, Constant) and isinstance(right, Constant):
        pairs = zip(left.values, right.values, strict=True)
        if values := scalars.defined(scalars.binary(operator, operands.scalar, a, b) for a, b in pairs):
            return Constant(type, values)
    return nodes.Binary(type, operator, left, right)


def select(condition: Expression, first: Expression, second: Expression) -> Expression:
    if isinstance(condition, Constant) and isinstance(first, Constant) and isinstance(second, Constant):
        if len(condition.values) == 1:
            return first if condition.values[0] else second
        triples = zip(condition.values, first.values, second.values, strict=True)
        return Constant(first.type, tuple(a if chosen else b for chosen, a, b in triples))
    return nodes.Select(first.type, condition, first, second)


def intrinsic(type: Type, name: str, arguments: list[Expression], at: int = 0) -> Expression:
    constants = [each for each in arguments if isinstance(each, Constant)]
    is_known = constants and len(constants) == len(arguments)
    values = functions.evaluate(name, type, constants) if is_known and isinstance(type, Numeric) else None
    return Constant(type, values) if values else nodes.Intrinsic(type, name, arguments, at)


def memory_of(place: Expression) -> Literal["static", "shared"] | None:
    """Returns the kind of memory that a place lies in, or None if no other function can write there.

    The kind "shared" stands for all memory that other threads or stages see.
    """
    while not isinstance(place, nodes.Reference):
        if isinstance(place, nodes.Dereference):
            return "shared"
        if isinstance(place, nodes.Convert) and isinstance(source := place.operand.type, Struct):
            if place.type not in [*source.ancestors()]:
                return None
            place = place.operand
        elif not isinstance(place, nodes.Member | nodes.Index | nodes.Swizzle):
            return None
        elif isinstance(place.base.type, Object):
            return "shared" if place.base.type.is_buffer and place.base.type.is_writable else None
        else:
            place = place.base
    storage = place.variable.storage
    return "shared" if storage in ("groupshared", "pipeline") else "static" if storage == "static" else None


def root(place: Expression) -> Expression:
    """Returns the variable or the value that `place` is a part of."""
    while isinstance(place, nodes.Member | nodes.Index | nodes.Swizzle | nodes.Convert):
        place = place.operand if isinstance(place, nodes.Convert) else place.base
    return place


def is_array_of_resources(value: Expression) -> bool:
    """Whether the value is a whole global array of resources."""
    is_global = isinstance(value, nodes.Reference) and value.variable.storage == "resource"
    return is_global and isinstance(value.type, Array) and value.type.holds_objects


def cells(matrix: Numeric) -> list[tuple[int, int]]:
    return [(row, column) for row in range(matrix.rows) for column in range(matrix.columns)]


def has_bit_fields(type: Type) -> bool:
    """Whether the type holds bit fields. A constant never has such a type."""
    while isinstance(type, Array):
        type = type.element
    return isinstance(type, Struct) and type.has_bit_fields


def _converted(type: Type, values: Iterable[Number]) -> Constant:
    if isinstance(type, Numeric):
        return Constant(type, tuple([scalars.convert(type.scalar, value) for value in islice(values, type.size)]))
    pairs = zip(type.scalars(), values, strict=False)
    return Constant(type, tuple([scalars.convert(scalar, value) if scalar else 0 for scalar, value in pairs]))


def hands_out_queries(call: nodes.Call) -> bool:
    """Whether a ray query that the callee declares could outlive the call."""
    written = [each for each in call.arguments if isinstance(each, nodes.Output)]
    objects = call.arguments[:1] if call.function.owner else []
    return any(each.type.holds_queries for each in (call, *written, *objects))
