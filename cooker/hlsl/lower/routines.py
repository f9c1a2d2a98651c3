"""Lowers a function once for each choice of the resources that it is given, and remembers those versions."""

from functools import partial

from msgspec import Struct as Record

from cooker.hlsl.lower.context import Context, Inquiry, Origins
from cooker.hlsl.lower.evaluator import Version
from cooker.hlsl.lower.origins import Tracker
from cooker.hlsl.lower.statements import Statements, ends
from cooker.hlsl.lower.types import lowered
from cooker.hlsl.memory import count_tokens, remembered
from cooker.hlsl.tree.nodes import Body
from cooker.hlsl.tree.symbols import Function, mode
from cooker.lowered.program import Parameter, Passing, Routine
from cooker.lowered.statements import Return
from cooker.lowered.types import VOID, Path

_TOKENS_IN_A_STATEMENT = 10  # for the bound on what is remembered


class Link(Record, eq=False):
    """A function's definition, together with the definitions of all that it calls."""

    body: Body
    callees: dict[Function, "Link"]
    versions: dict[tuple[Origins, ...], list[Version]]


@remembered
def link(body: Body, callees: tuple[Link, ...]) -> Link:
    return Link(body, {each.body.function: each for each in callees}, {})


def version_of(linked: Link, given: tuple[Origins, ...], context: Context) -> Version:
    """`given` has the origins of each argument."""
    versions = linked.versions.setdefault(given, [])
    for version in reversed(versions):
        if all(question(context) == answer for question, answer in version.answers.items()):
            return version
    if versions or len(linked.versions) > 1:
        count_tokens(_TOKENS_IN_A_STATEMENT * len(linked.body.statements))
    versions.append(version := _lower(linked, given, context))
    return version


def _lower(linked: Link, given: tuple[Origins, ...], context: Context) -> Version:
    body, function, inquiry = linked.body, linked.body.function, Inquiry(context)
    known = {parameter: origins for parameter, origins in zip(body.parameters, given, strict=True) if origins}
    while True:
        out = Statements(inquiry, Tracker(inquiry, known), partial(_callee, linked, inquiry))
        out.result, out.at = function.result, function.at
        for parameter in body.parameters:
            if "precise" in parameter.modifiers and mode(parameter) != "out":
                out.store(out.local(parameter), out.local(parameter))  # so its argument is precise too
        out.statements(body.statements)
        known = out.origins.variables
        if not out.origins.is_stale:
            break
    result = lowered(function.result.type)
    if result is not VOID and not ends(out.block):
        out.block.append(Return(out.at, out.temporary(result)))
    path = function.path + _path_of(given)
    return Version(
        routine=Routine(function.full_name, path, function.at, result, _parameters(out, body), out.block),
        acts=out.acts,
        callees=list(out.callees),
        calls=out.calls,
        unrolls=out.unrolls or any(each.unrolls for each in out.callees),
        may_have_dead_ends=out.has_loops or out.jumps > 1 or any(each.may_have_dead_ends for each in out.callees),
        doubts=out.doubts,
        wishes=out.wishes,
        origins=known,
        parameters=body.parameters,
        answers=inquiry.answers,
    )


def _callee(caller: Link, inquiry: Inquiry, callee: Function | Body, given: tuple[Origins, ...]) -> Version:
    version = version_of(
        link(callee, ()) if isinstance(callee, Body) else caller.callees[callee], given, inquiry.context
    )
    inquiry.answers |= version.answers
    return version


def _parameters(out: Statements, body: Body) -> list[Parameter]:
    parameters = []
    for parameter in body.parameters:
        variable = out.local(parameter)
        is_written, is_object = variable in out.written, body.function.owner and parameter is body.parameters[0]
        if mode(parameter) != "in" or (is_written and is_object):
            parameters.append(Parameter(variable, Passing.IN_OUT))
        else:
            parameters.append(Parameter(variable, Passing.COPY if is_written else Passing.VALUE))
    return parameters


def _path_of(given: tuple[Origins, ...]) -> Path:
    return tuple(repr(sorted(each.path for each in candidates)) for origins in given for candidates in origins)
