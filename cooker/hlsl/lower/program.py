"""Lowers all that an entry point reaches."""

from collections.abc import Sequence

from cooker.hlsl.lower.context import Context
from cooker.hlsl.lower.evaluator import Lowering, Version
from cooker.hlsl.lower.growth import check_unrolling
from cooker.hlsl.lower.origins import united
from cooker.hlsl.lower.references import bind_references
from cooker.hlsl.lower.routines import Link, link, version_of
from cooker.hlsl.tree.nodes import Body
from cooker.hlsl.tree.symbols import Function
from cooker.lowered.program import Routine
from cooker.lowered.types import Path


def lower(bodies: Sequence[Body], context: Context) -> tuple[list[Routine], dict[str, int]]:
    """Returns the lowered routines, and where the stage first does each thing that `cooker.model.causes` names.

    Each body must come after those that it calls, and the entry point last. The routines have the same order.
    """
    links: dict[Function, Link] = {}
    for body in bind_references(bodies):
        # A function that is only named, as in `sizeof`, may have no link.
        callees = filter(None, map(links.get, body.calls))
        links[body.function] = entry = link(body, tuple(callees))
    while True:
        lowerings: dict[Path, Lowering] = {}
        _collect(main := version_of(entry, (), context), lowerings)
        if not _note_globals(list(lowerings.values()), context):
            break
    check_unrolling(main)
    doubts = {cause: at for each in reversed(lowerings.values()) for cause, at in each.doubts.items()}
    return [each.routine for each in lowerings.values()], doubts


def _collect(version: Version, lowerings: dict[Path, Lowering]) -> None:
    for callee in version.callees:
        if callee.own.routine.path not in lowerings:
            _collect(callee, lowerings)
    lowerings[version.own.routine.path] = version.own


def _note_globals(lowerings: list[Lowering], context: Context) -> bool:
    """Adds the routines' wishes, and the resources that they store in statics, to the context.

    Returns whether any of them was new.
    """
    before = dict(context.statics), dict(context.wishes)
    for lowering in lowerings:
        for path, wish in lowering.wishes:
            context.wishes[path] = context.wishes.get(path, frozenset()) | {wish}
        for variable, origins in lowering.statics.items():
            context.statics[variable] = united(context.statics.get(variable, origins), origins)
    return (context.statics, context.wishes) != before
