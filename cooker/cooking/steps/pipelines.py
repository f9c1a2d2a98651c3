"""The steps that see all stages of a pipeline. Each runs once for the pipelines that it cannot tell apart."""

from collections.abc import Mapping, Sequence
from functools import cache

from msgspec import Struct, msgpack
from msgspec.structs import replace

from cooker.base.hashing import key_of
from cooker.base.notes import Note
from cooker.bundle.format import MAX_HEADER_SIZE
from cooker.cooking.steps.shader_plan import ShaderPlan
from cooker.cooking.steps.stage import Stage, StageNotes
from cooker.cooking.store.spool import Spool
from cooker.layout.assemble import assemble
from cooker.layout.clashes import for_layout
from cooker.layout.scheme import Scheme, settle
from cooker.layout.shared_sets import SharedSets
from cooker.model.header import Header
from cooker.model.pipeline import Pipeline, implied_pipeline
from cooker.spirv.linking import Linkable, Links, link


class _Surroundings(Struct, frozen=True, eq=False):
    links: Links
    scheme: Scheme


class Linker:
    """What the stages of a pipeline mean for each other: their varyings, and the scheme of their layout."""

    def __init__(self, stages: Sequence[Stage], shared: Mapping[ShaderPlan, SharedSets]) -> None:
        self._shared = shared
        self._outsides = {each: (each.plan, _outside(each)) for each in stages}
        self._linked: dict[object, tuple[list[_Surroundings], StageNotes]] = {}
        self._surroundings: dict[bytes, _Surroundings] = {}
        self._place = cache(_placed)

    def link(self, stages: tuple[Stage, ...]) -> tuple[tuple[Stage, ...], StageNotes]:
        """Each stage in its surroundings."""
        key = tuple(map(self._outsides.__getitem__, stages))
        if key not in self._linked:
            self._linked[key] = self._link(stages)
        surroundings, notes = self._linked[key]
        return tuple(map(self._place, stages, surroundings)), notes

    def _link(self, stages: tuple[Stage, ...]) -> tuple[list[_Surroundings], StageNotes]:
        plan, facts = stages[0].plan, {each.source.label: each.compiled.facts for each in stages}
        links, notes = link([_linkable(each) for each in stages])
        handles = sorted({name for each in stages for name in _handles(each)})
        start = Scheme(self._shared.get(plan, SharedSets()), handles=tuple(handles))
        scheme, errors = settle(start, facts, plan.recipe.options, bool(plan.groups))
        found = (_Surroundings(links[each.source.label], scheme) for each in stages)
        return [self._surroundings.setdefault(key_of(each), each) for each in found], [*notes, *errors]


def _outside(stage: Stage) -> bytes:
    """A digest of all that linking sees of it. Only a pipeline with groups is laid out by its stages' resources."""
    return key_of(_linkable(stage), _handles(stage), stage.compile_key if stage.plan.groups else None)


def _linkable(stage: Stage) -> Linkable:
    assert stage.optimized.interface
    return Linkable(stage.source.label, stage.optimized.interface, replace(stage.compiled.facts, resources={}))


def _handles(stage: Stage) -> tuple[str, ...]:
    return stage.optimized.handles if stage.plan.recipe.options.may_combine else ()


def _placed(stage: Stage, around: _Surroundings) -> Stage:
    return replace(stage, links=around.links, scheme=around.scheme, diagnostics=[])


class Assembled(Struct, frozen=True, eq=False):
    headers: dict[str, Header]
    pipeline: Pipeline
    digest: bytes | None
    """Where the spool has the pipeline, unless the headers imply it."""
    notes: StageNotes


class Assembler:
    """The layout of a whole pipeline, from the headers of its finished stages."""

    def __init__(self, stages: Sequence[Stage], spool: Spool, has_devices: bool) -> None:
        decoded = {header: _decoded(header) for header in {each.finished.header for each in stages}}
        digests = {header: key_of(each) for header, each in decoded.items()}
        self._spool, self._headers, self._has_devices = spool, decoded, has_devices
        self._outlines = {each: (each.plan, key_of(each.scheme), digests[each.finished.header]) for each in stages}
        self._assembled: dict[object, Assembled] = {}

    def assemble(self, stages: tuple[Stage, ...]) -> Assembled:
        key = tuple(map(self._outlines.__getitem__, stages))
        if key not in self._assembled:
            self._assembled[key] = self._assemble(stages)
        return self._assembled[key]

    def _assemble(self, stages: tuple[Stage, ...]) -> Assembled:
        first, headers = stages[0], {each.source.label: self._headers[each.finished.header] for each in stages}
        plan = first.plan
        pipeline, notes = assemble(
            headers, first.scheme, plan.groups, plan.recipe.options, plan.limits, self._has_devices
        )
        if not plan.groups and pipeline == implied_pipeline(headers):
            return Assembled(headers, pipeline, None, notes)
        if len(encoded := msgpack.encode(pipeline)) > MAX_HEADER_SIZE:
            notes.append((first.source.label, Note("error", f"the layout takes more than {MAX_HEADER_SIZE >> 20} MB")))
        return Assembled(headers, pipeline, self._spool.add(encoded), notes)


def _decoded(header: bytes) -> Header:
    return for_layout(msgpack.decode(header, type=Header))
