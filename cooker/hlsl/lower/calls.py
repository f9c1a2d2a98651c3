"""Lowers a call of one of the source's functions."""

from cooker.hlsl.check.operators import why_not_writable
from cooker.hlsl.lower.accesses import arguments
from cooker.hlsl.lower.evaluator import Callee, Evaluator
from cooker.hlsl.lower.places import Direct, OutArgument
from cooker.hlsl.lower.values import NOTHING
from cooker.hlsl.tree import nodes
from cooker.lowered.expressions import Call, Expression, Local
from cooker.lowered.program import Passing
from cooker.lowered.statements import Invoke
from cooker.lowered.types import VOID


def lower_call(evaluator: Evaluator, call: nodes.Call) -> Expression:
    out = evaluator.out
    expressions = list(call.arguments)
    has_object = call.function.owner and not why_not_writable(expressions[0])
    if has_object:  # a method reads its object after the arguments are evaluated
        expressions[0] = nodes.Output(expressions[0].type, expressions[0], is_read=True)
    values, targets = arguments(evaluator, expressions)
    callee = evaluator.callee(call.function, tuple(map(evaluator.origins.of, expressions)))
    routine = callee.signature
    if has_object and routine.parameters[0][1] is not Passing.IN_OUT:
        expressions[0], values = call.arguments[0], [targets.pop(0).read(), *values]
    _follow_resources(evaluator, call, expressions, callee)

    is_direct = all(map(_is_plain_variable, targets))
    inputs, outputs = iter(values), iter(targets)
    passed: list[Expression] = []
    copies: list[tuple[OutArgument, Expression]] = []
    for argument, (type, passing) in zip(expressions, routine.parameters, strict=True):
        if not isinstance(argument, nodes.Output):
            value = next(inputs)
            passed.append(out.temporary(value.type, value) if passing is Passing.IN_OUT else value)
        elif is_direct:
            passed.append(next(outputs).place.load())
        else:
            target = next(outputs)
            passed.append(out.temporary(type, target.read() if argument.is_read else None))
            copies.append((target, passed[-1]))
    lowered_call = Call(routine.result, routine, passed)
    if not callee.acts and not targets and routine.result is not VOID:
        return lowered_call
    if routine.result is VOID:
        out.block.append(Invoke(out.at, lowered_call))
    result = NOTHING if routine.result is VOID else out.temporary(lowered_call.type, lowered_call)
    if callee.acts:
        out.note_action()
    if is_direct:
        for target in targets:
            out.note_write(target.place.load())
    for target, copy in copies:
        target.write(copy)
    return result


def _follow_resources(
    evaluator: Evaluator, call: nodes.Call, expressions: list[nodes.Expression], callee: Callee
) -> None:
    """Records which resources the callee hands back, in its result and in its output arguments."""
    if callee.returned:
        evaluator.origins.results[call] = callee.returned
    for argument, origins in zip(expressions, callee.left, strict=True):
        if origins is not None and isinstance(argument, nodes.Output):
            evaluator.origins.store(argument.target, origins)


def _is_plain_variable(target: OutArgument) -> bool:
    place, output = target.place, target.output
    if not isinstance(place, Direct) or not isinstance(place.expression, Local):
        return False
    return output.type == output.target.type and not place.expression.is_precise
