"""Turns one permutation into the live code of each of its stages, in which some axes may still be open."""

import os
from collections import deque

from msgspec import Struct, msgpack
from msgspec.structs import replace

from cooker.base.errors import Diagnostic, suggest
from cooker.base.files import Fingerprints
from cooker.base.paths import as_unicode, relative
from cooker.base.text import decode
from cooker.cooking.steps.expand import Expanded, Expander
from cooker.cooking.steps.recipe import DebugSources, PreparedStage, Recipe
from cooker.hlsl import places
from cooker.hlsl.chunks import Span
from cooker.hlsl.includes import Includer
from cooker.hlsl.live import Source
from cooker.hlsl.preprocessor.holes import Holes, filled, hole_for
from cooker.model.compiler import Unit
from cooker.project.stage_keys import StageSource

_REMEMBERED = 16  # a worker remembers this many preprocessed sources
_COUNTING = ("Counter", "Append", "Consume")  # a hidden counter's binding then depends on all other resources


class Template(Struct, frozen=True):
    """The prepared stages of one permutation.

    They also hold for every permutation that differs from it only in axes that were left open and never consulted.
    """

    stages: tuple[PreparedStage, ...]
    probes: Fingerprints


class _Reading(Struct, frozen=True):
    stage: StageSource
    expanded: Expanded
    source: Source
    consulted: dict[str, None]

    def serves(self, stage: StageSource, manifest: str) -> bool:
        result = self.expanded.result
        if result.depends_on_stage and stage.stage != self.stage.stage:
            return False
        return stage.line == self.stage.line or all(each.file != manifest for each in result.diagnostics)


_readings: deque[tuple[object, _Reading]] = deque(maxlen=_REMEMBERED)


def make_template(expander: Expander) -> Template:
    stages = []
    probes: Fingerprints = {}
    for stage in expander.recipe.stages:
        if stage.is_ready_made:
            file = expander.open_source(stage, includer := expander.includer())
            probes |= includer.probes
            stages.append(PreparedStage(spirv=file.data if file else None, diagnostics=tuple(includer.diagnostics)))
            continue
        reading = _remembered(expander, stage)
        probes |= reading.expanded.includer.probes
        if expander.holes:
            expander.holes.consulted |= reading.consulted
        stages.append(_stage(expander.recipe, stage, reading.expanded, reading.source))
    return Template(tuple(stages), probes)


def _remembered(expander: Expander, stage: StageSource) -> _Reading:
    """Returns the stage's preprocessed source. One reading serves all entry points of a file, in any shader."""
    values = expander.holes.values if expander.holes else {}
    defines = [*expander.defines.items()], [*values], [*stage.defines.items()]  # their order can show in a message
    key = defines, expander.reading, stage.source, replace(expander.recipe, stages=())
    for reading_key, reading in _readings:
        if key == reading_key and reading.serves(stage, expander.recipe.manifest):
            return reading
    holes = Holes(values) if values else None
    expanded = replace(expander, holes=holes).expand(stage)
    source = _read("" if expanded.failed else expanded.result.text, holes)
    _readings.appendleft((key, reading := _Reading(stage, expanded, source, holes.consulted if holes else {})))
    return reading


def _read(text: str, holes: Holes | None) -> Source:
    source = Source(text)
    while holes and (shaping := sorted(holes.values.keys() & source.shaping_axes)):
        source = Source(text := filled(text, {axis: holes.consult(hole_for(axis)) for axis in shaping}))
    return source


def _stage(recipe: Recipe, stage: StageSource, expanded: Expanded, source: Source) -> PreparedStage:
    diagnostics, options = expanded.result.diagnostics, recipe.options
    if expanded.failed:
        return PreparedStage(diagnostics=diagnostics)
    if not source.may_define(stage.entry):
        known = suggest(stage.entry, sorted(source.functions))
        message = f"{stage.source} has no entry point '{stage.entry}'; {known}"
        return PreparedStage(diagnostics=(*diagnostics, Diagnostic("error", recipe.manifest, stage.line, message)))
    counts_bindings = options.auto_bindings == "dxc" and any(each in expanded.result.text for each in _COUNTING)
    live = source.live_code(stage.entry, options.layout == "per_space", options.may_combine or counts_bindings)
    lines = options.debug_info and not options.strip
    return PreparedStage(
        unit=Unit(
            live.code,
            stage.stage,
            stage.entry,
            stage.feeds_rasterizer,
            options.vulkan_minor,
            options.packing,
            lines,
            lines and options.debug_variables,
            options.draw_ids,
        ),
        debug=_debug_sources(recipe, live.spans, expanded.includer) if lines else None,
        spans=msgpack.encode(live.spans),
        paths={label: file.path for label, file in expanded.includer.opened.items()},
        diagnostics=diagnostics,
    )


def _debug_sources(recipe: Recipe, spans: tuple[Span, ...], includer: Includer) -> DebugSources:
    base = os.path.dirname(recipe.manifest)
    names = {label: as_unicode(relative(file.path, base)) for label, file in includer.opened.items()}
    origins = tuple((names.get(label, label), line) for span in spans for label, line in places.origins(span))
    return DebugSources(origins, {names[label]: decode(file.data) for label, file in includer.opened.items()})
