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
    """The old cost has no figures if the stage is new. A new stage is compared with the worst of the old stages."""
    new: GpuCost
    setbacks: tuple[str, ...]
    """The names of those among `vgprs`, `waves`, `spills` and `scratch` that got worse, or `error` if unmeasured."""


class Change(Struct, frozen=True):
    """How one permutation differs between two builds."""

    shader: str
    defines: dict[str, str]
    kind: Kind
    stages: tuple[str, ...] = ()
    """The stages that differ."""
    instructions: int = 0
    """The number of SPIR-V instructions that the permutation gained."""
    details: tuple[str, ...] = ()
    """The members and bindings that moved, as lines for a person."""
    gpu: tuple[GpuChange, ...] = ()
    """The stages whose cost on the GPU differs. A driver links stages, so this may list one whose code is the same."""


_Compared = tuple[Change, Permutation | None, Permutation | None]
"""A change, with the old and the new permutation."""


def diff(old: Mapping[str, Shader], new: Mapping[str, Shader], gpu: "Gpu | None" = None) -> list[Change]:
    """Returns a change for each permutation that differs.

    Permutations are matched by their defines, so the order of axes and values does not matter.
    An axis that only one side has matches at its default, which is what a lookup without it gets.
    """
    compared = [each for name in sorted({*old, *new}) for each in _changes_of(name, old.get(name), new.get(name))]
    return [change for change, _, _ in (_with_gpu(compared, gpu) if gpu else compared)]


def _changes_of(name: str, old: Shader | None, new: Shader | None) -> Iterator[_Compared]:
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
    """Yields pairs of an old and a new permutation: first the removed ones, then the new shader's in their order."""
    before, after = _by_defines(old, new), _by_defines(new, old)
    yield from ((each, None) for key, each in before.items() if key not in after)
    yield from ((before.get(key), each) for key, each in after.items())


def _with_gpu(compared: list[_Compared], gpu: "Gpu") -> Iterator[_Compared]:
    """Adds the costs on the GPU to each change. It measures only the permutations that changed."""
    measured = iter(gpu.measure(each for _, before, now in compared if before and now for each in (before, now)))
    for change, before, now in compared:
        old, new = (next(measured), next(measured)) if before and now else ({}, {})
        costs = (_gpu_change(name, old, cost) for name, cost in new.items() if cost != old.get(name) or cost.error)
        yield replace(change, gpu=tuple(costs)), before, now


def _gpu_change(stage: str, old: Mapping[str, GpuCost], new: GpuCost) -> GpuChange:
    first, *others = map(new.setbacks, [old[stage]] if stage in old else old.values())
    setbacks = tuple(name for name in first if all(name in each for each in others))
    return GpuChange(stage, old.get(stage, GpuCost()), new, setbacks)


def _by_defines(shader: Shader | None, counterpart: Shader | None) -> dict[_Key, Permutation]:
    shared = {axis.name for axis in counterpart.axes} if counterpart else set()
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
    # A pipeline that is not stored follows from the headers, so its differences would only repeat theirs.
    if not details or NO_BLOB not in (old._pipeline, new._pipeline):
        details += pipeline_differences(old.pipeline, new.pipeline)
    return changed, counts[1] - counts[0], tuple(details)
