"""Lowers all that some entry points reach."""

from collections.abc import Iterable, Sequence

from cooker.hlsl.lower.references import bind_references
from cooker.hlsl.lower.statements import lower_body
from cooker.hlsl.lower.subset import Routine
from cooker.hlsl.memory import remembered
from cooker.hlsl.tree.nodes import Body
from cooker.hlsl.tree.symbols import Function, Variable


def lower(bodies: Sequence[Body], roots: Sequence[Function]) -> list[Routine]:
    """Both lists have each function after those that it calls. What only dead code calls is left out."""
    bodies = bind_references(bodies, roots)
    routines = _lower_all(bodies, roots, ())
    if any(each.uses_handles for each in routines):  # only now is it known which buffers a handle can stand for
        routines = _lower_all(bodies, roots, tuple(dict.fromkeys(name for each in routines for name in each.handled)))
    return routines


def _lower_all(bodies: Iterable[Body], roots: Sequence[Function], buffers: tuple[Variable, ...]) -> list[Routine]:
    routines: dict[Function, Routine] = {}
    for body in bodies:
        callees = tuple(routines[function] for function in body.calls)
        routine = _lowered(body, callees, ())
        if buffers and (routine.handled or routine.uses_handles):
            routine = _lowered(body, callees, buffers)
        routines[body.function] = routine
    live = {routines[root] for root in roots}
    for routine in reversed(routines.values()):
        if routine in live:
            live.update(routine.callees)
    return [routine for routine in routines.values() if routine in live]


@remembered
def _lowered(body: Body, callees: tuple[Routine, ...], buffers: tuple[Variable, ...]) -> Routine:
    return lower_body(body, {each.function: each for each in callees}, buffers)
