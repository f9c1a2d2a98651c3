"""What changed between two sets of bundles."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Literal

from msgspec import Struct
from msgspec.structs import replace

from cooker.analysis.layouts import layout_differences, pipeline_differences
from cooker.analysis.measure import Measures
from cooker.bundle.format import NO_BLOB
from cooker.bundle.reader import Permutation, Shader
from cooker.gpu.cost import GpuCost

if TYPE_CHECKING:
    from cooker.cooking.gpu import Gpu

Kind = Literal["added", "removed", "code", "layout"]
_Key = tuple[tuple[str, str], ...]


class GpuChange(Struct, frozen=True):
    stage: str
    old: GpuCost
    """It has no figures if the stage is new. That is then held against the worst of the old ones."""
    new: GpuCost
    setbacks: tuple[str, ...]
    """Which of `vgprs`, `waves`, `spills` and `scratch` got worse, or `error` if it cannot be measured."""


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
    gpu: tuple[GpuChange, ...] = ()
    """With a GPU, the stages whose cost differs. A driver links them, so the code of one may be the same."""


Found = tuple[Change, Permutation | None, Permutation | None]
"""With the old and the new permutation."""


def diff(old: Mapping[str, Shader], new: Mapping[str, Shader], gpu: "Gpu | None" = None) -> list[Change]:
    """Permutations are matched by their defines, so the order of axes and values does not matter.

    An axis that only one side has matches at its default, which is what a lookup without it gets.
    """
    found = [each for name in sorted({*old, *new}) for each in changes_of(name, old.get(name), new.get(name))]
    return [change for change, _, _ in (with_gpu(found, gpu) if gpu else found)]


def changes_of(name: str, old: Shader | None, new: Shader | None) -> Iterator[Found]:
    measures = Measures()
    compared: dict[object, tuple[tuple[str, ...], int, tuple[str, ...]]] = {}
    for before, now in paired(old, new):
        if before and now:
            if (blobs := (before._blobs, now._blobs, before._pipeline, now._pipeline)) not in compared:
                compared[blobs] = _compare(before, now, measures)
            stages, instructions, details = compared[blobs]
            if stages or details:
                yield (
                    Change(name, now.defines, "layout" if details else "code", stages, instructions, details),
                    before,
                    now,
                )
        elif only := before or now:
            yield Change(name, only.defines, "added" if now else "removed"), before, now


def paired(old: Shader | None, new: Shader | None) -> Iterator[tuple[Permutation | None, Permutation | None]]:
    """Those that only the old one has, and then each of the new one's, in its order."""
    before, after = _by_defines(old, new), _by_defines(new, old)
    yield from ((each, None) for key, each in before.items() if key not in after)
    yield from ((before.get(key), each) for key, each in after.items())


def with_gpu(found: list[Found], gpu: "Gpu") -> Iterator[Found]:
    """Only what changed is measured."""
    measured = iter(gpu.measure(each for _, before, now in found if before and now for each in (before, now)))
    for change, before, now in found:
        old, new = (next(measured), next(measured)) if before and now else ({}, {})
        costs = (_gpu_change(name, old, cost) for name, cost in new.items() if cost != old.get(name) or cost.error)
        yield replace(change, gpu=tuple(costs)), before, now


def _gpu_change(stage: str, old: Mapping[str, GpuCost], new: GpuCost) -> GpuChange:
    first, *others = map(new.setbacks, [old[stage]] if stage in old else old.values())
    setbacks = tuple(name for name in first if all(name in each for each in others))
    return GpuChange(stage, old.get(stage, GpuCost()), new, setbacks)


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
