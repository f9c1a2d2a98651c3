"""Lowers a function once for each choice of the resources that it is given, and remembers those versions.

A function is lowered again only if the stage or one of its callees answers a question differently. The lowering cannot
see a callee's statements, so an edit to those seldom makes its callers be lowered again.
"""

from collections import Counter
from functools import partial

from msgspec import Struct as Record

from cooker.hlsl.lower.context import Context, Inquiry, Origins, Question
from cooker.hlsl.lower.evaluator import MAX_CALLS, Callee, Evaluator, Lowering, Request, Version
from cooker.hlsl.lower.expressions import HANDLERS
from cooker.hlsl.lower.origins import Tracker
from cooker.hlsl.lower.statements import Statements, ends
from cooker.hlsl.lower.types import lowered
from cooker.hlsl.memory import count_tokens, remembered
from cooker.hlsl.tree.nodes import Body
from cooker.hlsl.tree.symbols import Function, mode
from cooker.lowered.program import Parameter, Passing, Routine
from cooker.lowered.statements import Return
from cooker.lowered.types import VOID, Path

# This estimate counts a lowering towards the bound on what a worker remembers.
_TOKENS_IN_A_STATEMENT = 10


class Link(Record, eq=False):
    """A function's definition, together with the definitions of all that it calls."""

    body: Body
    callees: dict[Function, "Link"]
    versions: dict[tuple[Origins, ...], list[Version]]


@remembered
def link(body: Body, callees: tuple[Link, ...]) -> Link:
    return Link(body, {each.body.function: each for each in callees}, {})


def version_of(linked: Link, argument_origins: tuple[Origins, ...], context: Context) -> Version:
    """Returns the version of a function for this context, and for arguments whose resources have these origins."""
    versions = linked.versions.setdefault(argument_origins, [])
    for version in reversed(versions):
        if _hold(version.answers, context):
            return version
    count_tokens(len(linked.callees))
    versions.append(version := _new_version(linked, argument_origins, context))
    return version


def _new_version(linked: Link, argument_origins: tuple[Origins, ...], context: Context) -> Version:
    lowerings = _lowerings(linked.body)
    for lowering in reversed(lowerings.get(argument_origins, ())):
        if _hold(lowering.answers, context) and (version := _with_callees(lowering, linked, context)):
            return version
    if lowerings:
        count_tokens(_TOKENS_IN_A_STATEMENT * len(linked.body.statements))
    lowering, callees = _lower(linked, argument_origins, context)
    lowerings.setdefault(argument_origins, []).append(lowering)
    return _joined(lowering, callees)


@remembered
def _lowerings(body: Body) -> dict[tuple[Origins, ...], list[Lowering]]:
    """Returns the table in which the lowerings of this body are kept. It starts empty."""
    return {}


def _hold(answers: dict[Question[object], object], context: Context) -> bool:
    return all(question(context) == answer for question, answer in answers.items())


def _with_callees(lowering: Lowering, linked: Link, context: Context) -> Version | None:
    """Joins an earlier lowering with today's versions of its callees, or returns None if one of them looks different.

    Up to that callee, it requests exactly the versions that a new lowering would request.
    """
    callees: dict[Request, Version] = {}
    inlined = 0
    for request, expected in lowering.callees.items():
        version = _callee(linked, context, callees, request)
        inlined += lowering.calls.get(request, 0) * (1 + version.calls)
        ends_alike = lowering.dead_ends.get(request) in (None, version.may_have_dead_ends)
        if version.own.as_callee != expected or not ends_alike or inlined > MAX_CALLS:
            return None
    return _joined(lowering, callees)


def _joined(own: Lowering, asked: dict[Request, Version]) -> Version:
    answers = dict(own.answers)
    for each in asked.values():
        answers |= each.answers
    callees = [asked[request] for request in own.calls]
    return Version(
        own=own,
        callees=callees,
        calls=sum(times * (1 + asked[request].calls) for request, times in own.calls.items()),
        has_loops=own.has_loops or any(each.has_loops for each in callees),
        may_have_dead_ends=own.may_have_dead_ends or any(each.may_have_dead_ends for each in callees),
        unrolls=own.unrolls or any(each.unrolls for each in callees),
        answers=answers,
    )


def _lower(
    linked: Link, argument_origins: tuple[Origins, ...], context: Context
) -> tuple[Lowering, dict[Request, Version]]:
    body, function, inquiry = linked.body, linked.body.function, Inquiry(context)
    known = {
        parameter: origins for parameter, origins in zip(body.parameters, argument_origins, strict=True) if origins
    }
    asked: dict[Request, Version] = {}
    dead_ends: dict[Request, bool] = {}
    version_for = partial(_callee, linked, context, asked)
    while True:
        evaluator = Evaluator(HANDLERS, function.result, inquiry, Tracker(inquiry, known), version_for)
        out, statements = evaluator.out, Statements(evaluator)
        out.at = function.at
        for parameter in body.parameters:
            if "precise" in parameter.modifiers and mode(parameter) != "out":
                # This store makes the argument precise too.
                out.store(evaluator.local(parameter), evaluator.local(parameter))
        statements.lower(body.statements)
        known = evaluator.origins.variables
        dead_ends |= evaluator.dead_ends
        if not evaluator.origins.is_stale:
            break
    result = lowered(function.result.type)
    if result is not VOID and not ends(out.block):
        out.block.append(Return(out.at, out.temporary(result)))
    path = function.path + _path_of(argument_origins)
    routine = Routine(function.full_name, path, function.at, result, _parameters(evaluator, body), out.block)
    declared = tuple(body.parameters[1:] if function.owner else body.parameters)
    returned, left = known.get(function.result), tuple(map(known.get, body.parameters))
    lowering = Lowering(
        routine=routine,
        as_callee=Callee(routine.signature, declared, out.acts, returned, left),
        calls=Counter(evaluator.calls),
        has_loops=statements.has_loops,
        may_have_dead_ends=statements.has_loops or out.jumps > 1,
        unrolls=statements.unrolls,
        doubts=out.doubts,
        wishes=out.wishes,
        statics={variable: origins for variable, origins in known.items() if variable.storage == "static"},
        answers=inquiry.answers,
        callees={request: version.own.as_callee for request, version in asked.items()},
        dead_ends=dead_ends,
    )
    return lowering, asked


def _callee(caller: Link, context: Context, asked: dict[Request, Version], request: Request) -> Version:
    """Returns the version of a callee, and records it in `asked`."""
    if request not in asked:
        function, argument_origins = request
        linked = link(function, ()) if isinstance(function, Body) else caller.callees[function]
        asked[request] = version_of(linked, argument_origins, context)
    return asked[request]


def _parameters(evaluator: Evaluator, body: Body) -> list[Parameter]:
    parameters = []
    for parameter in body.parameters:
        variable = evaluator.local(parameter)
        is_written = variable in evaluator.out.written
        is_object = body.function.owner and parameter is body.parameters[0]
        if mode(parameter) != "in" or (is_written and is_object):
            parameters.append(Parameter(variable, Passing.IN_OUT))
        else:
            parameters.append(Parameter(variable, Passing.COPY if is_written else Passing.VALUE))
    return parameters


def _path_of(argument_origins: tuple[Origins, ...]) -> Path:
    return tuple(
        repr(sorted(each.path for each in candidates)) for origins in argument_origins for candidates in origins
    )
