"""What a shader's permutations require of a device, and what a change adds to that."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache

from msgspec import Struct

from cooker.analysis.diff import paired
from cooker.bundle.reader import Permutation, Shader, Stage
from cooker.devices.guarantees import any_device
from cooker.devices.needs import SUBGROUP_SIZE, Kind, Need, is_met, pipeline_needs, stage_needs
from cooker.layout.clashes import for_layout
from cooker.model.header import Header
from cooker.model.pipeline import Pipeline
from cooker.model.stages import in_order, kind_of

_KINDS: tuple[Kind, ...] = ("version", "extension", "feature", "property", "subgroup", "format", "limit")

_Needs = frozenset[Need]


class Requirement(Struct, frozen=True):
    """One thing that some permutations of a shader need of a device."""

    kind: Kind
    name: str
    amount: float | None
    """The most that the permutations take of a limit, or the size of their subgroups."""
    stages: tuple[str, ...]
    """The stages that have the need. There are none if the pipeline's layout has it."""
    permutations: int
    condition: str
    """Which permutations those are, such as `FOG=1, SHADOWS=2|3`. It is empty if all have the need."""
    axes: tuple[str, ...]
    """The axes whose values decide whether a permutation has the need."""


def requirements(shader: Shader, permutations: Iterable[Permutation] | None = None) -> list[Requirement]:
    """Returns the needs of these permutations, or of all. Limits and formats that every device has are left out."""
    needs = _Finder()
    return _gathered(shader, ((each, needs(each)) for each in (shader if permutations is None else permutations)))


def new_requirements(
    old: Mapping[str, Shader], shader: Shader, permutations: Iterable[Permutation] | None = None
) -> list[Requirement]:
    """Returns what the shader's permutations need and did not need in the `old` build.

    A new permutation is compared with all of the old shader, and a new shader with all of the old build.
    """
    needs, before = _Finder(), old.get(shader.name)
    wanted = None if permutations is None else {frozenset(each.defines.items()) for each in permutations}

    @cache
    def of_the_rest() -> _Needs:
        shaders = old.values() if before is None else [before]
        return frozenset[Need]().union(*{needs(each) for old_shader in shaders for each in old_shader})

    added = cache(_added)
    pairs = (
        (now, added(of_the_rest() if was is None else needs(was), needs(now)))
        for was, now in paired(before, shader)
        if now and (wanted is None or frozenset(now.defines.items()) in wanted)
    )
    return _gathered(shader, pairs)


class _Finder:
    """Returns a permutation's needs. It reads each distinct stage once, and works out each distinct pipeline once."""

    def __init__(self) -> None:
        self._headers: dict[Header, int] = {}
        self._outlines: list[Header] = []
        self._stages: dict[tuple[str, Stage], tuple[int, _Needs]] = {}
        self._pipelines: dict[object, _Needs] = {}

    def __call__(self, permutation: Permutation) -> _Needs:
        stages = {label: self._of_stage(label, stage) for label, stage in permutation.stages.items()}
        key = (*stages.items(), pipeline := permutation.pipeline)
        if key not in self._pipelines:
            headers = {label: self._outlines[number] for label, (number, _) in stages.items()}
            self._pipelines[key] = _of_pipeline(headers, pipeline).union(*(needs for _, needs in stages.values()))
        return self._pipelines[key]

    def _of_stage(self, label: str, stage: Stage) -> tuple[int, _Needs]:
        if (label, stage) not in self._stages:
            header = for_layout(stage.header)
            if (number := self._headers.setdefault(header, len(self._outlines))) == len(self._outlines):
                self._outlines.append(header)
            needs = stage_needs(label, header, lambda: stage.spirv)
            self._stages[label, stage] = number, _notable(needs, header.vulkan)
        return self._stages[label, stage]


def _of_pipeline(headers: Mapping[str, Header], pipeline: Pipeline) -> _Needs:
    return _notable(pipeline_needs(headers, pipeline), next(iter(headers.values())).vulkan)


def _notable(needs: Iterable[Need], vulkan: str) -> _Needs:
    """Leaves out the limits and formats that every device has.

    A feature stays even where a version makes it mandatory, since an engine must still enable it.
    """
    least = any_device(vulkan)
    return frozenset(each for each in needs if each.kind not in ("limit", "format") or not is_met(each, least))


def _added(old: _Needs, new: _Needs) -> _Needs:
    versions = [each.name for each in old if each.kind == "version"]
    least = any_device(max(versions)) if versions else None

    def covers(was: Need, need: Need) -> bool:
        if need.kind == "version":
            return was.kind == "version" and need.name <= was.name
        if need.kind == "subgroup":  # a device may have these in some stages only
            return (was.name, was.amount, kind_of(was.stage or "")) == (
                need.name,
                need.amount,
                kind_of(need.stage or ""),
            )
        return was.name == need.name and need.amount <= was.amount

    def is_new(need: Need) -> bool:
        """A need is not new if the old build's higher Vulkan version already guaranteed it."""
        if least and (least.vulkan > vulkan) and is_met(need, least):
            return False
        return not any(covers(was, need) for was in old)

    vulkan = max((each.name for each in new if each.kind == "version"), default="")
    return frozenset(filter(is_new, new))


def _gathered(shader: Shader, pairs: Iterable[tuple[Permutation, _Needs]]) -> list[Requirement]:
    alike: dict[_Needs, list[dict[str, str]]] = defaultdict(list)
    for permutation, needs in pairs:
        if needs:
            alike[needs].append(permutation.defines)
    groups: dict[tuple[int, str, float], dict[_Needs, list[Need]]] = defaultdict(lambda: defaultdict(list))
    for needs in alike:
        for need in needs:
            size = need.amount if need.name == SUBGROUP_SIZE else 0
            groups[_KINDS.index(need.kind), need.name, size][needs].append(need)

    every = [each.defines for each in shader] if groups else []

    @cache
    def where(sets: tuple[_Needs, ...]) -> tuple[int, str, tuple[str, ...]]:
        chosen = [defines for needs in sets for defines in alike[needs]]
        if len(chosen) == len(every):
            return len(chosen), "", ()
        return len(chosen), shader.describe(chosen), tuple(_deciding_axes(shader, chosen, every))

    gathered = []
    for (kind, name, _), group in sorted(groups.items()):
        same = [need for each in group.values() for need in each]
        stages = in_order({kind_of(each.stage) for each in same if each.stage})
        gathered.append(
            Requirement(_KINDS[kind], name, max(each.amount for each in same) or None, stages, *where(tuple(group)))
        )
    return gathered


def _deciding_axes(
    shader: Shader, chosen: Sequence[Mapping[str, str]], every: Sequence[Mapping[str, str]]
) -> Iterator[str]:
    """Yields the axes that tell the chosen permutations from the rest. An axis is dropped if the others suffice."""
    names = [axis.name for axis in shader.axes]
    inside = {tuple(map(each.get, names)) for each in chosen}
    outside = {tuple(map(each.get, names)) for each in every} - inside
    at = 0
    for name in names:
        fewer_inside, fewer_outside = ({row[:at] + row[at + 1 :] for row in rows} for rows in (inside, outside))
        if fewer_inside.isdisjoint(fewer_outside):
            inside, outside = fewer_inside, fewer_outside
        else:
            at += 1
            yield name
