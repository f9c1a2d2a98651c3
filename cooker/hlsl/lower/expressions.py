"""Lowers expressions, with one handler for each kind. `Evaluator.value` calls the handlers."""

from functools import partial

from cooker.hlsl.lower.accesses import place_of, variable_of
from cooker.hlsl.lower.aggregates import Pieces, assemble, convert
from cooker.hlsl.lower.arithmetic import by_rows, operate, select
from cooker.hlsl.lower.buffers import lower_buffer_method
from cooker.hlsl.lower.calls import lower_call
from cooker.hlsl.lower.emitter import Emitter
from cooker.hlsl.lower.evaluator import Evaluator, Handlers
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


def lower_effect(evaluator: Evaluator, expression: nodes.Expression) -> None:
    """Lowers an expression whose value nobody reads."""
    if isinstance(expression, nodes.Assign):
        _assign(evaluator, expression, gives_value=False)
    elif isinstance(expression, nodes.Update):
        _update(evaluator, expression, gives_value=False)
    elif isinstance(expression, nodes.Sequence):
        lower_effect(evaluator, expression.first)
        lower_effect(evaluator, expression.second)
    else:
        evaluator.value(expression)


def _constant(evaluator: Evaluator, constant: nodes.Constant) -> Expression:
    type = constant.type
    if isinstance(type, hlsl.Numeric) and type.scalar.is_literal:
        narrowed = build.convert((hlsl.INT if type.scalar.is_integer else hlsl.FLOAT).of(type.shape), constant)
        assert isinstance(narrowed, nodes.Constant)
        return Constant(lowered(type), narrowed.values)
    if not type.holds_objects:
        return Constant(lowered(type), constant.values)
    pairs = zip(type.scalars(), constant.values, strict=True)
    pieces = [(Constant(lowered(scalar.one), (value,)), scalar.one) for scalar, value in pairs if scalar]
    return Pieces(evaluator.out, iter(pieces), skips_objects=True).take(type)


def _read(evaluator: Evaluator, found: nodes.Expression) -> Expression:
    return place_of(evaluator, found).load()


def _reference(evaluator: Evaluator, found: nodes.Reference) -> Expression:
    storage, type = found.variable.storage, found.type
    if storage == "local" or (isinstance(type, hlsl.Numeric) and not type.is_odd_matrix and storage != "groupshared"):
        return variable_of(evaluator, found.variable)
    return _read(evaluator, found)


def _member(evaluator: Evaluator, found: nodes.Member) -> Expression:
    base = found.base
    if isinstance(base, nodes.Reference) and base.variable.storage == "local" and not found.field.bits:
        # This is a shortcut for the most common case, a member of a local variable.
        return part_of(evaluator.local(base.variable), found.field.word)
    return _read(evaluator, found)


def _swizzle(evaluator: Evaluator, found: nodes.Swizzle) -> Expression:
    if isinstance(found.base, nodes.Reference) and not build.numeric(found.base).is_matrix:
        return swizzle(evaluator.value(found.base), found.components)
    return _read(evaluator, found)


def _convert(evaluator: Evaluator, found: nodes.Convert) -> Expression:
    value = evaluator.value(found.operand)
    return NOTHING if found.type is hlsl.VOID else convert(evaluator.out, value, found.operand.type, found.type)


def _construct(evaluator: Evaluator, found: nodes.Construct) -> Expression:
    types = [part.type for part in found.parts]
    return assemble(evaluator.out, found.type, list(zip(evaluator.values(found.parts), types, strict=True)))


def _unary(evaluator: Evaluator, found: nodes.Unary) -> Expression:
    return by_rows(evaluator.out, partial(unary, UnaryOperator(found.operator)), evaluator.value(found.operand))


def _binary(evaluator: Evaluator, found: nodes.Binary) -> Expression:
    if factor := _factor_of_matrix(found.left, found.operator):
        scalar, matrix = evaluator.values([factor, found.right])
        return apply(Function.SCALE, matrix, scalar)
    left, right = evaluator.values([found.left, _factor_of_matrix(found.right, found.operator) or found.right])
    return _operate(evaluator.out, found.operator, left, right)


def _operate(out: Emitter, symbol: str, left: Expression, right: Expression) -> Expression:
    if not row_count(left.type):
        return operate(out, symbol, left, right)
    if not row_count(right.type):
        return apply(Function.SCALE, left, right)
    return by_rows(out, partial(operate, out, symbol), left, right)


def _factor_of_matrix(operand: nodes.Expression, symbol: str) -> nodes.Expression | None:
    """Returns the scalar if the operand of a `*` is one scalar spread over a matrix of floats, and otherwise None.

    To multiply a matrix by a scalar takes only one instruction.
    """
    if symbol != "*" or not isinstance(lowered(operand.type), Matrix):
        return None
    scalar = build.numeric(operand).scalar.one
    if isinstance(operand, nodes.Convert) and operand.operand.type.size == 1:
        return build.convert(scalar, operand.operand)
    if isinstance(operand, nodes.Constant) and len(set(map(repr, operand.values))) == 1:
        return nodes.Constant(scalar, operand.values[:1])
    return None


def _select(evaluator: Evaluator, found: nodes.Select) -> Expression:
    values = evaluator.values([found.condition, found.first, found.second])
    return NOTHING if found.type is hlsl.VOID else by_rows(evaluator.out, partial(select, evaluator.out), *values)


def _branch(evaluator: Evaluator, found: nodes.Branch) -> Expression:
    out = evaluator.out
    condition, type = evaluator.value(found.condition), lowered(found.type)
    if isinstance(condition, Constant):
        return evaluator.value(found.first if condition.values[0] else found.second)
    if type is VOID:
        out.branch(
            condition, lambda: lower_effect(evaluator, found.first), lambda: lower_effect(evaluator, found.second)
        )
        return NOTHING
    chosen = out.temporary(type)
    out.branch(
        condition,
        lambda: out.store(chosen, evaluator.value(found.first)),
        lambda: out.store(chosen, evaluator.value(found.second)),
    )
    return chosen


def _eager(evaluator: Evaluator, found: nodes.Eager) -> Expression:
    out = evaluator.out
    _, before = out.mark()
    value = evaluator.value(found.operand)
    if out.mark()[1] != before:
        out.doubt(f"{causes.EAGER_EFFECT} {found.at}", found.at)
    return value


def _sequence(evaluator: Evaluator, found: nodes.Sequence) -> Expression:
    lower_effect(evaluator, found.first)
    return evaluator.value(found.second)


def _value_then_place(
    evaluator: Evaluator, value: nodes.Expression, target: nodes.Expression, lasting: bool
) -> tuple[Expression, Place]:
    """Evaluates both sides of an assignment. As in DXC, the right side comes first."""
    found, mark = evaluator.value(value), evaluator.out.mark()
    place = place_of(evaluator, target, lasting)
    return evaluator.out.keep([found], [mark])[0], place


def _assign(evaluator: Evaluator, found: nodes.Assign, gives_value: bool = True) -> Expression:
    lasting = gives_value or not isinstance(found.type, hlsl.Numeric)
    value, place = _value_then_place(evaluator, found.value, found.target, lasting)
    if found.type.holds_objects:
        evaluator.origins.store(found.target, evaluator.origins.of(found.value))
    return _store(evaluator.out, place, value, found.target, gives_value)


def _update(evaluator: Evaluator, found: nodes.Update, gives_value: bool = True) -> Expression:
    out = evaluator.out
    type, computed = found.type, found.value.type
    operand = _factor_of_matrix(found.value, found.operator) or found.value
    value, place = _value_then_place(evaluator, operand, found.target, lasting=True)
    old = out.copy(place.load()) if gives_value and found.gives_old_value else place.load()
    new = convert(out, _operate(out, found.operator, convert(out, old, type, computed), value), computed, type)
    new = _store(out, place, new, found.target, gives_value and not found.gives_old_value)
    return old if found.gives_old_value else new


def _store(out: Emitter, place: Place, value: Expression, target: nodes.Expression, gives_value: bool) -> Expression:
    if gives_value:
        value = out.copy(value)
    elif isinstance(target, nodes.Reference) and isinstance(value.type, Vector | Matrix):
        value = out.unwrap(value)
    place.store(value)
    is_cut = isinstance(target, nodes.Member) and target.field.bits
    return place.load() if gives_value and is_cut else value


def _method(evaluator: Evaluator, found: nodes.Method) -> Expression:
    type = found.object.type
    assert isinstance(type, hlsl.Object)
    if type.keyword in hlsl.STREAMS:
        return lower_stream_method(evaluator, found)
    if type.holds_queries:
        return lower_query_method(evaluator, found)
    return lower_buffer_method(evaluator, found) if type.is_buffer else lower_texture_method(evaluator, found)


HANDLERS: Handlers = {
    nodes.Constant: _constant,
    nodes.Text: lambda out, found: NOTHING,  # only `printf` reads a string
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
