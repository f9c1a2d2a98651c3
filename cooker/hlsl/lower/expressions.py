"""Lowers expressions."""

from collections.abc import Callable
from functools import partial
from typing import Any

from cooker.hlsl.lower.accesses import place_of, variable_of
from cooker.hlsl.lower.aggregates import assemble, convert, lower_constant
from cooker.hlsl.lower.arithmetic import by_rows, operate, select
from cooker.hlsl.lower.buffers import lower_buffer_method
from cooker.hlsl.lower.calls import lower_call
from cooker.hlsl.lower.evaluator import Evaluator
from cooker.hlsl.lower.intrinsics import lower_intrinsic
from cooker.hlsl.lower.places import Place
from cooker.hlsl.lower.rays import lower_query_method
from cooker.hlsl.lower.streams import lower_stream_method
from cooker.hlsl.lower.textures import lower_texture_method
from cooker.hlsl.lower.types import lowered
from cooker.hlsl.lower.values import NOTHING, apply, part_of, row_count, swizzle, unary
from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree import types as hlsl
from cooker.lowered.expressions import Constant, Expression
from cooker.lowered.operations import Function, UnaryOperator
from cooker.lowered.types import VOID, Matrix, Vector
from cooker.model import causes

MAX_DEPTH = 48  # of one lowered expression


class Expressions(Evaluator):
    _depth = 0

    def value(self, expression: nodes.Expression) -> Expression:
        self._depth += 1
        found = _LOWERINGS[type(expression)](self, expression)
        self._depth -= 1
        is_deep = self._depth % MAX_DEPTH == MAX_DEPTH - 1 and isinstance(found.type, Vector | Matrix)
        return self.copy(found) if is_deep else found

    def effect(self, expression: nodes.Expression) -> None:
        if isinstance(expression, nodes.Assign):
            _assign(self, expression, gives_value=False)
        elif isinstance(expression, nodes.Update):
            _update(self, expression, gives_value=False)
        elif isinstance(expression, nodes.Sequence):
            self.effect(expression.first)
            self.effect(expression.second)
        else:
            self.value(expression)


def _read(out: Evaluator, found: nodes.Expression) -> Expression:
    return place_of(out, found).load()


def _reference(out: Evaluator, found: nodes.Reference) -> Expression:
    storage, type = found.variable.storage, found.type
    if storage == "local" or (isinstance(type, hlsl.Numeric) and not type.is_odd_matrix and storage != "groupshared"):
        return variable_of(out, found.variable)
    return _read(out, found)


def _member(out: Evaluator, found: nodes.Member) -> Expression:
    base = found.base
    if isinstance(base, nodes.Reference) and base.variable.storage == "local" and not found.field.bits:  # as most are
        return part_of(out.local(base.variable), found.field.word)
    return _read(out, found)


def _swizzle(out: Evaluator, found: nodes.Swizzle) -> Expression:
    if isinstance(found.base, nodes.Reference) and not build.numeric(found.base).is_matrix:
        return swizzle(out.value(found.base), found.components)
    return _read(out, found)


def _convert(out: Evaluator, found: nodes.Convert) -> Expression:
    value = out.value(found.operand)
    return NOTHING if found.type is hlsl.VOID else convert(out, value, found.operand.type, found.type)


def _construct(out: Evaluator, found: nodes.Construct) -> Expression:
    types = [part.type for part in found.parts]
    return assemble(out, found.type, list(zip(out.values(found.parts), types, strict=True)))


def _unary(out: Evaluator, found: nodes.Unary) -> Expression:
    return by_rows(out, partial(unary, UnaryOperator(found.operator)), out.value(found.operand))


def _binary(out: Evaluator, found: nodes.Binary) -> Expression:
    if factor := _factor_of_matrix(found.left, found.operator):
        scalar, matrix = out.values([factor, found.right])
        return apply(Function.SCALE, matrix, scalar)
    left, right = out.values([found.left, _factor_of_matrix(found.right, found.operator) or found.right])
    return _operate(out, found.operator, left, right)


def _operate(out: Evaluator, symbol: str, left: Expression, right: Expression) -> Expression:
    if not row_count(left.type):
        return operate(out, symbol, left, right)
    if not row_count(right.type):
        return apply(Function.SCALE, left, right)
    return by_rows(out, partial(operate, out, symbol), left, right)


def _factor_of_matrix(operand: nodes.Expression, symbol: str) -> nodes.Expression | None:
    """Returns the scalar that is spread over a matrix of floats. To multiply by that is one instruction."""
    if symbol != "*" or not isinstance(lowered(operand.type), Matrix):
        return None
    scalar = build.numeric(operand).scalar.one
    if isinstance(operand, nodes.Convert) and operand.operand.type.size == 1:
        return build.convert(scalar, operand.operand)
    if isinstance(operand, nodes.Constant) and len(set(map(repr, operand.values))) == 1:
        return nodes.Constant(scalar, operand.values[:1])
    return None


def _select(out: Evaluator, found: nodes.Select) -> Expression:
    values = out.values([found.condition, found.first, found.second])
    return NOTHING if found.type is hlsl.VOID else by_rows(out, partial(select, out), *values)


def _branch(out: Evaluator, found: nodes.Branch) -> Expression:
    condition, type = out.value(found.condition), lowered(found.type)
    if isinstance(condition, Constant):
        return out.value(found.first if condition.values[0] else found.second)
    if type is VOID:
        out.branch(condition, lambda: out.effect(found.first), lambda: out.effect(found.second))
        return NOTHING
    chosen = out.temporary(type)
    out.branch(
        condition, lambda: out.store(chosen, out.value(found.first)), lambda: out.store(chosen, out.value(found.second))
    )
    return chosen


def _eager(out: Evaluator, found: nodes.Eager) -> Expression:
    _, before = out.mark()
    value = out.value(found.operand)
    if out.mark()[1] != before:
        out.doubt(f"{causes.EAGER_EFFECT} {found.at}", found.at)
    return value


def _sequence(out: Evaluator, found: nodes.Sequence) -> Expression:
    out.effect(found.first)
    return out.value(found.second)


def _value_then_place(
    out: Evaluator, value: nodes.Expression, target: nodes.Expression, lasting: bool
) -> tuple[Expression, Place]:
    """As in DXC, the right side of an assignment comes first."""
    found, mark = out.value(value), out.mark()
    place = place_of(out, target, lasting)
    return out.keep([found], [mark])[0], place


def _assign(out: Evaluator, found: nodes.Assign, gives_value: bool = True) -> Expression:
    lasting = gives_value or not isinstance(found.type, hlsl.Numeric)
    value, place = _value_then_place(out, found.value, found.target, lasting)
    if found.type.holds_objects:
        out.origins.store(found.target, out.origins.of(found.value))
    return _store(out, place, value, found.target, gives_value)


def _update(out: Evaluator, found: nodes.Update, gives_value: bool = True) -> Expression:
    type, computed = found.type, found.value.type
    operand = _factor_of_matrix(found.value, found.operator) or found.value
    value, place = _value_then_place(out, operand, found.target, lasting=True)
    old = out.copy(place.load()) if gives_value and found.gives_old_value else place.load()
    new = convert(out, _operate(out, found.operator, convert(out, old, type, computed), value), computed, type)
    new = _store(out, place, new, found.target, gives_value and not found.gives_old_value)
    return old if found.gives_old_value else new


def _store(out: Evaluator, place: Place, value: Expression, target: nodes.Expression, gives_value: bool) -> Expression:
    if gives_value:
        value = out.copy(value)
    elif isinstance(target, nodes.Reference) and isinstance(value.type, Vector | Matrix):
        value = out.unwrap(value)
    place.store(value)
    is_cut = isinstance(target, nodes.Member) and target.field.bits
    return place.load() if gives_value and is_cut else value


def _method(out: Evaluator, found: nodes.Method) -> Expression:
    type = found.object.type
    assert isinstance(type, hlsl.Object)
    if type.keyword in hlsl.STREAMS:
        return lower_stream_method(out, found)
    if type.holds_queries:
        return lower_query_method(out, found)
    return lower_buffer_method(out, found) if type.is_buffer else lower_texture_method(out, found)


_LOWERINGS: dict[type, Callable[[Evaluator, Any], Expression]] = {
    nodes.Constant: lower_constant,
    nodes.Text: lambda out, found: NOTHING,  # only `printf` reads one
    nodes.Reference: _reference,
    nodes.Member: _member,
    nodes.Index: _read,
    nodes.Dereference: _read,
    nodes.Swizzle: _swizzle,
    nodes.Convert: _convert,
    nodes.Construct: _construct,
    nodes.Unary: _unary,
    nodes.Binary: _binary,
    nodes.Select: _select,
    nodes.Branch: _branch,
    nodes.Eager: _eager,
    nodes.Sequence: _sequence,
    nodes.Assign: _assign,
    nodes.Update: _update,
    nodes.Call: lower_call,
    nodes.Intrinsic: lower_intrinsic,
    nodes.Method: _method,
}
