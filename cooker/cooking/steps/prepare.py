"""The first step, and the only one that reads files: from a permutation to the live code of each of its stages."""

import os
from functools import lru_cache

from msgspec import Struct, msgpack
from msgspec.structs import replace

from cooker.base.errors import Diagnostic, suggest
from cooker.base.files import Fingerprints, Probe, SourceFiles
from cooker.base.paths import relative
from cooker.base.plugins import Plugin
from cooker.base.text import decode
from cooker.cooking.steps.compilers import load_compiler
from cooker.cooking.steps.specialize import Specialization, with_constants
from cooker.hlsl import places
from cooker.hlsl.chunks import Span
from cooker.hlsl.includes import DEFINES_LABEL, Includer, SearchPath, forget_files
from cooker.hlsl.live import Source
from cooker.hlsl.named_values import Numbering, is_name, number_names
from cooker.model.compiler import Preprocessed, Unit
from cooker.model.options import Options
from cooker.project.stage_keys import StageSource

_COUNTING = ("Counter", "Append", "Consume")  # a hidden counter's binding then depends on all other resources


class Recipe(Struct, frozen=True):
    """What all permutations of a shader share."""

    manifest: str
    stages: tuple[StageSource, ...]
    """Their defines include the config's."""
    axes: dict[str, tuple[str, ...]]
    """Those that have a name among their values."""
    specialized: tuple[Specialization, ...]
    search: SearchPath
    compiler: Plugin
    options: Options


class DebugSources(Struct, frozen=True):
    origins: tuple[tuple[str, int], ...]
    texts: dict[str, str]


class PreparedStage(Struct, frozen=True):
    unit: Unit | None = None
    """None after an error, and for ready-made SPIR-V."""
    spirv: bytes | None = None
    debug: DebugSources | None = None
    spans: bytes = b""
    """Packed, since few stages ever need them."""
    paths: dict[str, str] = {}
    diagnostics: tuple[Diagnostic, ...] = ()


class Prepared(Struct, frozen=True):
    stages: tuple[PreparedStage, ...]
    probes: Fingerprints


class Expanded(Struct, frozen=True):
    """A source after the preprocessor, with paths in its diagnostics."""

    result: Preprocessed
    includer: Includer

    @property
    def failed(self) -> bool:
        return any(diagnostic.severity == "error" for diagnostic in self.result.diagnostics)


class PrepareJob(Struct, frozen=True):
    recipe: Recipe
    defines: dict[str, str]
    reading: bytes
    """Names one pass. A worker reads each file once in it."""

    def run(self) -> Prepared:
        stages = []
        probes: Fingerprints = {}
        shared: dict[object, tuple[Expanded, Source]] = {}
        for stage in self.recipe.stages:
            if stage.is_ready_made:
                stages.append(self._ready_made(stage, probes))
                continue
            key = stage.source, *stage.defines.items()
            if key not in shared or shared[key][0].result.depends_on_stage:
                expanded = self.expand(stage)
                shared[key] = expanded, Source("" if expanded.failed else expanded.result.text)
                probes |= expanded.includer.probes
            stages.append(self._stage(stage, *shared[key]))
        return Prepared(tuple(stages), probes)

    def expand(self, stage: StageSource) -> Expanded:
        """Whether named values need numbers shows only in the sources, and which sources count can depend on that."""
        specialized = self.recipe.specialized
        defines = stage.defines | self.defines | {each.name: each.macro() for each in specialized}
        named = {name: (value,) for name, value in stage.defines.items() if is_name(value)} | self.recipe.axes
        includer = Includer(_files(self.reading), self.recipe.search)
        numbering, opened = Numbering(), -1
        while True:
            result = self._preprocess(stage, defines, numbering, includer)
            if specialized and Expanded(result, includer).failed and not includer.failed:
                result = self._blame_an_axis(result, stage, defines, numbering, includer)
            if not named or len(includer.opened) == opened:
                return Expanded(result, includer)
            opened, before = len(includer.opened), numbering
            numbering = number_names(
                named, frozenset(defines), list(includer.opened.values()), [each.name for each in specialized]
            )
            if numbering.fault:
                return Expanded(Preprocessed("", (numbering.fault,)), includer)
            if numbering == before:
                return Expanded(result, includer)

    def _blame_an_axis(
        self,
        result: Preprocessed,
        stage: StageSource,
        defines: dict[str, str],
        numbering: Numbering,
        includer: Includer,
    ) -> Preprocessed:
        """If the first error goes away once specialized axes are plain values, the last of those is its cause."""
        error, plain = next(each for each in result.diagnostics if each.severity == "error"), dict(defines)
        for axis in self.recipe.specialized:
            plain[axis.name] = axis.values[0]
            again = self._preprocess(stage, plain, numbering, includer).diagnostics
            if not any((each.severity, each.file, each.line) == ("error", error.file, error.line) for each in again):
                message = f"{axis.name} is specialized, so '#if' and '##' cannot know its value: use 'if'"
                return Preprocessed("", (replace(error, message=message),))
        return result

    def _preprocess(
        self, stage: StageSource, defines: dict[str, str], numbering: Numbering, includer: Includer
    ) -> Preprocessed:
        manifest = self.recipe.manifest
        found = includer.open_source(Probe(os.path.dirname(manifest), stage.source), manifest, stage.line)
        label, text = includer.contents(found) if found else ("", "")
        if includer.failed:
            return Preprocessed("", tuple(includer.diagnostics))
        lines = [f'#line 1 "{DEFINES_LABEL}"']
        lines += ["#pragma pack_matrix(row_major)"] * self.recipe.options.row_major
        lines += (each.declaration() for each in self.recipe.specialized)
        lines += (f"#define {name} {value}" for name, value in (numbering.numbers | defines).items())
        lines += [f'#line 1 "{label}"', text, f'#line 1 "{DEFINES_LABEL}"']
        for name in (name for name in numbering.needs_source if name in defines.values()):
            lines += [
                f"#ifndef {name}",
                f"#error a condition tests the value {name} but nothing defines it here",
                "#endif",
            ]
        compiler = load_compiler(self.recipe.compiler, self.recipe.options.for_compiler)
        result = compiler.preprocess(
            "\n".join([*lines, ""]), stage.stage, self.recipe.options.vulkan_minor, includer.include
        )

        def with_path(diagnostic: Diagnostic) -> Diagnostic:
            if diagnostic.file in (None, "", DEFINES_LABEL):
                unclosed = found and "#endif" in diagnostic.message
                return replace(
                    diagnostic, file=found.path if found and unclosed else manifest, line=1 if unclosed else stage.line
                )
            opened = includer.opened.get(diagnostic.file)
            return replace(diagnostic, file=opened.path) if opened else diagnostic

        reported = () if includer.failed else tuple(map(with_path, result.diagnostics))
        text = with_constants(result.text) if self.recipe.specialized else result.text
        return replace(result, text=text, diagnostics=(*includer.diagnostics, *reported))

    def _stage(self, stage: StageSource, expanded: Expanded, source: Source) -> PreparedStage:
        diagnostics, options = expanded.result.diagnostics, self.recipe.options
        if expanded.failed:
            return PreparedStage(diagnostics=diagnostics)
        if not source.may_define(stage.entry):
            known = suggest(stage.entry, sorted(source.functions))
            message = f"{stage.source} has no entry point '{stage.entry}'; {known}"
            return PreparedStage(
                diagnostics=(*diagnostics, Diagnostic("error", self.recipe.manifest, stage.line, message))
            )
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
            debug=self._debug_sources(live.spans, expanded.includer) if lines else None,
            spans=msgpack.encode(live.spans),
            paths={label: found.path for label, found in expanded.includer.opened.items()},
            diagnostics=diagnostics,
        )

    def _debug_sources(self, spans: tuple[Span, ...], includer: Includer) -> DebugSources:
        base = os.path.dirname(self.recipe.manifest)
        names = {label: relative(found.path, base) for label, found in includer.opened.items()}
        origins = tuple((names.get(label, label), line) for span in spans for label, line in places.origins(span))
        return DebugSources(origins, {names[label]: decode(found.data) for label, found in includer.opened.items()})

    def _ready_made(self, stage: StageSource, probes: Fingerprints) -> PreparedStage:
        includer = Includer(_files(self.reading), self.recipe.search)
        manifest = self.recipe.manifest
        found = includer.open_source(Probe(os.path.dirname(manifest), stage.source), manifest, stage.line)
        probes |= includer.probes
        return PreparedStage(spirv=found.data if found else None, diagnostics=tuple(includer.diagnostics))


@lru_cache(maxsize=1)
def _files(reading: bytes) -> SourceFiles:
    forget_files()
    return SourceFiles()
