"""Lowers all that an entry point reaches."""

from collections.abc import Sequence

from cooker.hlsl.lower.context import Context
from cooker.hlsl.lower.evaluator import Version
from cooker.hlsl.lower.growth import check_unrolling
from cooker.hlsl.lower.origins import united
from cooker.hlsl.lower.references import bind_references
from cooker.hlsl.lower.routines import Link, link, version_of
from cooker.hlsl.tree.nodes import Body
from cooker.hlsl.tree.symbols import Function
from cooker.lowered.program import Routine
from cooker.lowered.types import Path


def lower(bodies: Sequence[Body], context: Context) -> tuple[list[Routine], dict[str, int]]:
    """Each body must come after those that it calls, and the entry point last. The routines have that order too.

    It also returns where the stage first does each thing that `cooker.model.causes` names.
    """
    links: dict[Function, Link] = {}
    for body in bind_references(bodies):
        links[body.function] = entry = link(body, tuple(links[function] for function in body.calls))
    while True:
        versions: dict[Path, Version] = {}
        _collect(main := version_of(entry, (), context), versions)
        if not _note_globals(list(versions.values()), context):
            break
    check_unrolling(main)
    doubts = {cause: at for each in reversed(versions.values()) for cause, at in each.doubts.items()}
    return [each.routine for each in versions.values()], doubts


def _collect(version: Version, versions: dict[Path, Version]) -> None:
    for callee in version.callees:
        if callee.routine.path not in versions:
            _collect(callee, versions)
    versions[version.routine.path] = version


def _note_globals(versions: list[Version], context: Context) -> bool:
    """Adds the routines' wishes, and the resources that they store in statics, to the context. Says if any was new."""
    before = dict(context.statics), dict(context.wishes)
    for version in versions:
        for path, wish in version.wishes:
            context.wishes[path] = context.wishes.get(path, frozenset()) | {wish}
        for variable, origins in version.origins.items():
            if variable.storage == "static":
                context.statics[variable] = united(context.statics.get(variable, origins), origins)
    return (context.statics, context.wishes) != before
