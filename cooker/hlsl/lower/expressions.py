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


def _read(evaluator: Evaluator, expression: nodes.Expression) -> Expression:
    return place_of(evaluator, expression).load()


def _reference(evaluator: Evaluator, reference: nodes.Reference) -> Expression:
    storage, type = reference.variable.storage, reference.type
    if storage == "local" or (isinstance(type, hlsl.Numeric) and not type.is_odd_matrix and storage != "groupshared"):
        return variable_of(evaluator, reference.variable)
    return _read(evaluator, reference)


def _member(evaluator: Evaluator, member: nodes.Member) -> Expression:
    base = member.base
    if isinstance(base, nodes.Reference) and base.variable.storage == "local" and not member.field.bits:
        # This is a shortcut for the most common case, a member of a local variable.
        return part_of(evaluator.local(base.variable), member.field.word)
    return _read(evaluator, member)


def _swizzle(evaluator: Evaluator, access: nodes.Swizzle) -> Expression:
    if isinstance(access.base, nodes.Reference) and not build.numeric(access.base).is_matrix:
        return swizzle(evaluator.value(access.base), access.components)
    return _read(evaluator, access)


def _convert(evaluator: Evaluator, conversion: nodes.Convert) -> Expression:
    value = evaluator.value(conversion.operand)
    if conversion.type is hlsl.VOID:
        return NOTHING
    return convert(evaluator.out, value, conversion.operand.type, conversion.type)


def _construct(evaluator: Evaluator, construction: nodes.Construct) -> Expression:
    types = [part.type for part in construction.parts]
    pieces = list(zip(evaluator.values(construction.parts), types, strict=True))
    return assemble(evaluator.out, construction.type, pieces)


def _unary(evaluator: Evaluator, operation: nodes.Unary) -> Expression:
    return by_rows(evaluator.out, partial(unary, UnaryOperator(operation.operator)), evaluator.value(operation.operand))


def _binary(evaluator: Evaluator, operation: nodes.Binary) -> Expression:
    if factor := _factor_of_matrix(operation.left, operation.operator):
        scalar, matrix = evaluator.values([factor, operation.right])
        return apply(Function.SCALE, matrix, scalar)
    second = _factor_of_matrix(operation.right, operation.operator) or operation.right
    left, right = evaluator.values([operation.left, second])
    return _operate(evaluator.out, operation.operator, left, right)


def _operate(out: Emitter, symbol: str, left: Expression, right: Expression) -> Expression:
    if not row_count(left.type):
        return operate(out, symbol, left, right)
    if not row_count(right.type):
        return apply(Function.SCALE, left, right)
    # The result is computed here and now. Otherwise a sum of four bone matrices would hold all of them in registers.
    return out.copy(by_rows(out, partial(operate, out, symbol), left, right))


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


def _select(evaluator: Evaluator, selection: nodes.Select) -> Expression:
    values = evaluator.values([selection.condition, selection.first, selection.second])
    return NOTHING if selection.type is hlsl.VOID else by_rows(evaluator.out, partial(select, evaluator.out), *values)


def _branch(evaluator: Evaluator, branch: nodes.Branch) -> Expression:
    out = evaluator.out
    condition, type = evaluator.value(branch.condition), lowered(branch.type)
    if isinstance(condition, Constant):
        return evaluator.value(branch.first if condition.values[0] else branch.second)
    if type is VOID:
        out.branch(
            condition, lambda: lower_effect(evaluator, branch.first), lambda: lower_effect(evaluator, branch.second)
        )
        return NOTHING
    chosen = out.temporary(type)
    out.branch(
        condition,
        lambda: out.store(chosen, evaluator.value(branch.first)),
        lambda: out.store(chosen, evaluator.value(branch.second)),
    )
    return chosen


def _eager(evaluator: Evaluator, eager: nodes.Eager) -> Expression:
    out = evaluator.out
    _, before = out.mark()
    value = evaluator.value(eager.operand)
    if out.mark()[1] != before:
        out.doubt(f"{causes.EAGER_EFFECT} {eager.at}", eager.at)
    return value


def _sequence(evaluator: Evaluator, sequence: nodes.Sequence) -> Expression:
    lower_effect(evaluator, sequence.first)
    return evaluator.value(sequence.second)


def _value_then_place(
    evaluator: Evaluator, value: nodes.Expression, target: nodes.Expression, lasting: bool
) -> tuple[Expression, Place]:
    """Evaluates both sides of an assignment. As in DXC, the right side comes first."""
    right_side, mark = evaluator.value(value), evaluator.out.mark()
    place = place_of(evaluator, target, lasting)
    return evaluator.out.keep([right_side], [mark])[0], place


def _assign(evaluator: Evaluator, assignment: nodes.Assign, gives_value: bool = True) -> Expression:
    lasting = gives_value or not isinstance(assignment.type, hlsl.Numeric)
    value, place = _value_then_place(evaluator, assignment.value, assignment.target, lasting)
    if assignment.type.holds_objects:
        evaluator.origins.store(assignment.target, evaluator.origins.of(assignment.value))
    return _store(evaluator.out, place, value, assignment.target, gives_value)


def _update(evaluator: Evaluator, update: nodes.Update, gives_value: bool = True) -> Expression:
    out = evaluator.out
    type, computed = update.type, update.value.type
    operand = _factor_of_matrix(update.value, update.operator) or update.value
    value, place = _value_then_place(evaluator, operand, update.target, lasting=True)
    old = out.copy(place.load()) if gives_value and update.gives_old_value else place.load()
    new = convert(out, _operate(out, update.operator, convert(out, old, type, computed), value), computed, type)
    new = _store(out, place, new, update.target, gives_value and not update.gives_old_value)
    return old if update.gives_old_value else new


def _store(out: Emitter, place: Place, value: Expression, target: nodes.Expression, gives_value: bool) -> Expression:
    if gives_value:
        value = out.copy(value)
    elif isinstance(target, nodes.Reference) and isinstance(value.type, Vector | Matrix):
        value = out.unwrap(value)
    place.store(value)
    is_cut = isinstance(target, nodes.Member) and target.field.bits
    return place.load() if gives_value and is_cut else value


def _method(evaluator: Evaluator, method: nodes.Method) -> Expression:
    type = method.object.type
    assert isinstance(type, hlsl.Object)
    if type.keyword in hlsl.STREAMS:
        return lower_stream_method(evaluator, method)
    if type.holds_queries:
        return lower_query_method(evaluator, method)
    return lower_buffer_method(evaluator, method) if type.is_buffer else lower_texture_method(evaluator, method)


HANDLERS: Handlers = {
    nodes.Constant: _constant,
    nodes.Text: lambda evaluator, text: NOTHING,  # only `printf` reads a string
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
