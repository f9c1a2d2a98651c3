"""From one permutation to the live code of each of its stages, in which some axes may still be open."""

import os

from msgspec import Struct, msgpack

from cooker.base.errors import Diagnostic, suggest
from cooker.base.files import Fingerprints
from cooker.base.paths import relative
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

_COUNTING = ("Counter", "Append", "Consume")  # a hidden counter's binding then depends on all other resources


class Template(Struct, frozen=True):
    """It holds for every permutation that agrees on the axes that are no holes, and on those that were consulted."""

    stages: tuple[PreparedStage, ...]
    probes: Fingerprints


def make_template(expander: Expander) -> Template:
    stages = []
    probes: Fingerprints = {}
    shared: dict[object, tuple[Expanded, Source]] = {}
    for stage in expander.recipe.stages:
        if stage.is_ready_made:
            found = expander.open_source(stage, includer := expander.includer())
            probes |= includer.probes
            stages.append(PreparedStage(spirv=found.data if found else None, diagnostics=tuple(includer.diagnostics)))
            continue
        key = stage.source, *stage.defines.items()
        if key not in shared or shared[key][0].result.depends_on_stage:
            expanded = expander.expand(stage)
            shared[key] = expanded, _read("" if expanded.failed else expanded.result.text, expander.holes)
            probes |= expanded.includer.probes
        stages.append(_stage(expander.recipe, stage, *shared[key]))
    return Template(tuple(stages), probes)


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
        ),
        debug=_debug_sources(recipe, live.spans, expanded.includer) if lines else None,
        spans=msgpack.encode(live.spans),
        paths={label: found.path for label, found in expanded.includer.opened.items()},
        diagnostics=diagnostics,
    )


def _debug_sources(recipe: Recipe, spans: tuple[Span, ...], includer: Includer) -> DebugSources:
    base = os.path.dirname(recipe.manifest)
    names = {label: relative(found.path, base) for label, found in includer.opened.items()}
    origins = tuple((names.get(label, label), line) for span in spans for label, line in places.origins(span))
    return DebugSources(origins, {names[label]: decode(found.data) for label, found in includer.opened.items()})
