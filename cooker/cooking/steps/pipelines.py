"""The steps that see all stages of a pipeline. Each runs once for the pipelines that it cannot tell apart."""

from functools import cache

from msgspec import Struct, msgpack
from msgspec.structs import replace

from cooker.base.hashing import key_of
from cooker.base.notes import Note
from cooker.bundle.format import MAX_HEADER_SIZE
from cooker.cooking.steps.shader_plan import ShaderPlan
from cooker.cooking.steps.stage import Built, Done, Linked, StageNotes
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
    """Links the stages of one shader's pipelines: it matches their varyings, and settles the scheme of their layout."""

    def __init__(self, plan: ShaderPlan, shared: SharedSets) -> None:
        self._plan, self._shared = plan, shared
        self._linked: dict[object, tuple[list[_Surroundings], StageNotes]] = {}
        self._surroundings: dict[bytes, _Surroundings] = {}
        self._outside, self._place = cache(_outside), cache(_placed)

    def link(self, stages: tuple[Built, ...]) -> tuple[tuple[Linked, ...], StageNotes]:
        key = tuple(map(self._outside, stages))
        if key not in self._linked:
            self._linked[key] = self._link(stages)
        surroundings, notes = self._linked[key]
        return tuple(map(self._place, stages, surroundings)), notes

    def _link(self, stages: tuple[Built, ...]) -> tuple[list[_Surroundings], StageNotes]:
        plan, facts = self._plan, {each.label: each.compiled.facts for each in stages}
        links, notes = link([_linkable(each) for each in stages])
        handles = sorted({name for each in stages for name in _handles(each)})
        start = Scheme(self._shared, handles=tuple(handles))
        scheme, errors = settle(start, facts, plan.recipe.options, bool(plan.groups))
        around = (_Surroundings(links[each.label], scheme) for each in stages)
        return [self._surroundings.setdefault(key_of(each), each) for each in around], [*notes, *errors]


def _outside(built: Built) -> bytes:
    """Returns a digest of all that linking sees of a stage.

    Only in a pipeline with groups does that include the stage's resources.
    """
    return key_of(_linkable(built), _handles(built), built.compile_key if built.stage.plan.groups else None)


def _linkable(built: Built) -> Linkable:
    assert built.optimized.interface
    return Linkable(built.label, built.optimized.interface, replace(built.compiled.facts, resources={}))


def _handles(built: Built) -> tuple[str, ...]:
    return built.optimized.handles if built.stage.plan.recipe.options.may_combine else ()


def _placed(built: Built, around: _Surroundings) -> Linked:
    return Linked(built, around.links, around.scheme)


class Assembled(Struct, frozen=True, eq=False):
    headers: dict[str, Header]
    pipeline: Pipeline
    digest: bytes | None
    """The pipeline's digest in the spool, or None if the headers imply the pipeline."""
    notes: StageNotes


class Assembler:
    """Makes the layout of a whole pipeline from the headers of its finished stages."""

    def __init__(self, plan: ShaderPlan, spool: Spool, has_devices: bool) -> None:
        self._plan, self._spool, self._has_devices = plan, spool, has_devices
        self._decode = decode = cache(_decoded)
        self._outline = cache(lambda done: (key_of(done.linked.scheme), decode(done.finished.header)[1]))
        self._assembled: dict[object, Assembled] = {}

    def assemble(self, stages: tuple[Done, ...]) -> Assembled:
        key = tuple(map(self._outline, stages))
        if key not in self._assembled:
            self._assembled[key] = self._assemble(stages)
        return self._assembled[key]

    def _assemble(self, stages: tuple[Done, ...]) -> Assembled:
        plan, scheme = self._plan, stages[0].linked.scheme
        headers = {each.built.label: self._decode(each.finished.header)[0] for each in stages}
        pipeline, notes = assemble(headers, scheme, plan.groups, plan.recipe.options, plan.limits, self._has_devices)
        if not plan.groups and pipeline == implied_pipeline(headers):
            return Assembled(headers, pipeline, None, notes)
        if len(encoded := msgpack.encode(pipeline)) > MAX_HEADER_SIZE:
            too_large = Note("error", f"the layout takes more than {MAX_HEADER_SIZE >> 20} MB")
            notes.append((stages[0].built.label, too_large))
        return Assembled(headers, pipeline, self._spool.add(encoded), notes)


def _decoded(encoded: bytes) -> tuple[Header, bytes]:
    """Returns what the layout sees of a header, and its digest."""
    header = for_layout(msgpack.decode(encoded, type=Header))
    return header, key_of(header)
