"""What changed between two sets of bundles."""

from collections.abc import Iterator, Mapping
from typing import Literal

from msgspec import Struct

from cooker.analysis.layouts import layout_differences, pipeline_differences
from cooker.analysis.measure import Measures
from cooker.bundle.format import NO_BLOB
from cooker.bundle.reader import Permutation, Shader

Kind = Literal["added", "removed", "code", "layout"]
_Key = tuple[tuple[str, str], ...]


class Change(Struct, frozen=True):
    """Of one permutation."""

    shader: str
    defines: dict[str, str]
    kind: Kind
    stages: tuple[str, ...] = ()
    """Those that differ."""
    instructions: int = 0
    """How many more there are now."""
    details: tuple[str, ...] = ()
    """The members and bindings that moved, as lines for a person."""


def diff(old: Mapping[str, Shader], new: Mapping[str, Shader]) -> list[Change]:
    """Permutations are matched by their defines, so the order of axes and values does not matter.

    An axis that only one side has matches at its default, which is what a lookup without it gets.
    """
    return [change for name in sorted({*old, *new}) for change in _diff_shader(name, old.get(name), new.get(name))]


def _diff_shader(name: str, old: Shader | None, new: Shader | None) -> Iterator[Change]:
    before, after = _by_defines(old, new), _by_defines(new, old)
    measures = Measures()
    compared: dict[object, tuple[tuple[str, ...], int, tuple[str, ...]]] = {}
    yield from (Change(name, each.defines, "removed") for key, each in before.items() if key not in after)
    for key, now in after.items():
        if key not in before:
            yield Change(name, now.defines, "added")
            continue
        if (blobs := (before[key]._blobs, now._blobs, before[key]._pipeline, now._pipeline)) not in compared:
            compared[blobs] = _compare(before[key], now, measures)
        stages, instructions, details = compared[blobs]
        if stages or details:
            yield Change(name, now.defines, "layout" if details else "code", stages, instructions, details)


def _by_defines(shader: Shader | None, other: Shader | None) -> dict[_Key, Permutation]:
    shared = {axis.name for axis in other.axes} if other else set()
    own = (axis for axis in shader.axes if axis.name not in shared) if shader else ()
    implied = {(axis.name, axis.values[0]) for axis in own if None not in axis.values}
    return {tuple(sorted(each.defines.items() - implied)): each for each in shader or ()}


def _compare(old: Permutation, new: Permutation, measures: Measures) -> tuple[tuple[str, ...], int, tuple[str, ...]]:
    before, after = old.stages, new.stages
    changed = tuple(
        name
        for name in after | before
        if name not in before or name not in after or before[name]._digests != after[name]._digests
    )
    before, after = ({name: stages[name] for name in changed if name in stages} for stages in (before, after))
    counts = [sum(measures(stage).instructions for stage in stages.values()) for stages in (before, after)]
    headers = [{name: stage.header for name, stage in stages.items()} for stages in (before, after)]
    details = layout_differences(*headers)
    if not details or NO_BLOB not in (old._pipeline, new._pipeline):  # else the headers have said it all
        details += pipeline_differences(old.pipeline, new.pipeline)
    return changed, counts[1] - counts[0], tuple(details)
