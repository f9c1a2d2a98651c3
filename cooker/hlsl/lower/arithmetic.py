"""Gives operators the meaning that they have in HLSL. An operator is applied to a matrix row by row."""

from collections.abc import Callable
from functools import reduce

from cooker.hlsl.lower.emitter import Emitter
from cooker.hlsl.lower.types import from_rows
from cooker.hlsl.lower.values import (
    apply,
    binary,
    construct,
    element,
    joined,
    like,
    row_count,
    spread,
    spread_value,
    swizzle,
    vector_type,
)
from cooker.lowered.expressions import Constant, Construct, Expression, Select
from cooker.lowered.operations import Function, Operator
from cooker.lowered.types import Array, Vector

_OPERATORS = {each.value: each for each in Operator}


def operate(out: Emitter, symbol: str, left: Expression, right: Expression | float) -> Expression:
    """Applies an operator of HLSL to scalars or vectors. A plain number takes the type of the other operand."""
    type = vector_type(left)
    right = right if isinstance(right, Expression) else like(left, right)
    if symbol in ("<<", ">>"):  # Direct3D uses the amount's low bits. In Vulkan, too large an amount is undefined.
        right = operate(out, "&", right, type.scalar.bits - 1)
        if isinstance(right, Constant) and not any(right.values):
            return left
    elif symbol == "%" and type.scalar.kind == "int":  # Vulkan's remainder is undefined for negative operands.
        left, right = out.reusable(left), out.reusable(right)
        return operate(out, "-", left, operate(out, "*", operate(out, "/", left, right), right))
    elif symbol == "*" and type.scalar.is_float and type.size > 1:
        for vector, other_operand in ((left, right), (right, left)):
            if not isinstance(vector, Constant) and (factor := spread_value(other_operand)):
                return apply(Function.SCALE, vector, factor)
    return binary(_OPERATORS[symbol], left, right)


def total(out: Emitter, symbol: str, terms: list[Expression]) -> Expression:
    return reduce(lambda left, right: operate(out, symbol, left, right), terms)


def select(out: Emitter, condition: Expression, first: Expression, second: Expression) -> Expression:
    """Chooses one of two values. Both are evaluated, so that a derivative in one does not move into a branch."""
    type = first.type
    if isinstance(condition, Constant) and len(set(condition.values)) == 1:
        return first if condition.values[0] else second
    if isinstance(type, Vector):
        return Select(type, spread(condition, type.size), first, second)
    first, second = out.reusable(first), out.reusable(second)
    chosen = out.temporary(type)
    out.branch(condition, lambda: out.store(chosen, first), lambda: out.store(chosen, second))
    return chosen


def by_rows(out: Emitter, operation: Callable[..., Expression], *operands: Expression) -> Expression:
    """Applies an operation on vectors to operands that may be matrices."""
    if not (count := row_count(operands[0].type)):
        return operation(*operands)
    columns = [rows(out, each) if row_count(each.type) else [out.reusable(each)] * count for each in operands]
    return matrix(out, [operation(*each) for each in zip(*columns, strict=True)])


def rows(out: Emitter, whole: Expression) -> list[Expression]:
    if isinstance(whole, Construct):
        return whole.parts
    whole = out.reusable(whole)
    return [element(whole, row) for row in range(row_count(whole.type))]


def matrix(out: Emitter, parts: list[Expression]) -> Expression:
    whole = construct(from_rows(vector_type(parts[0]), len(parts)), parts)
    return out.copy(whole) if isinstance(whole.type, Array) else whole


def components(out: Emitter, vector: Expression) -> list[Expression]:
    size = vector.type.size
    vector = out.reusable(vector) if size > 1 else vector
    return [swizzle(vector, [each]) for each in range(size)]


def by_components(out: Emitter, operation: Callable[..., Expression], *vectors: Expression) -> Expression:
    return joined([operation(*each) for each in zip(*(components(out, vector) for vector in vectors), strict=True)])
