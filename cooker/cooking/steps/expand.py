"""Preprocesses the source of one stage, with the defines of one permutation."""

import os
from collections.abc import Mapping
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from cooker.base.errors import Diagnostic
from cooker.base.files import Found, Probe, SourceFiles
from cooker.cooking.steps.compilers import load_compiler
from cooker.cooking.steps.recipe import Recipe
from cooker.cooking.steps.specialize import with_constants
from cooker.hlsl.includes import DEFINES_LABEL, Includer, forget_files
from cooker.hlsl.named_values import Numbering, is_name, number_names
from cooker.hlsl.preprocessor.holes import Holes, hole_for
from cooker.hlsl.preprocessor.run import preprocess_with_holes
from cooker.model.compiler import Preprocessed
from cooker.model.macros import COMMON_NAMES, as_defines
from cooker.project.stage_keys import StageSource


class Expanded(Struct, frozen=True):
    """A source after the preprocessor, with paths in its diagnostics."""

    result: Preprocessed
    includer: Includer

    @property
    def failed(self) -> bool:
        return any(diagnostic.severity == "error" for diagnostic in self.result.diagnostics)


class Expander(Struct, frozen=True):
    recipe: Recipe
    defines: Mapping[str, str]
    reading: bytes
    """Names one pass. A worker reads each file once in it."""
    holes: Holes | None = None
    """The defines to leave open. Only for a compiler that has our preprocessor, unchanged."""

    def expand(self, stage: StageSource) -> Expanded:
        """Whether named values need numbers shows only in the sources, and which sources count can depend on that."""
        specialized = self.recipe.specialized
        holes = {name: hole_for(name) for name in self.holes.values} if self.holes else {}
        defines = {**stage.defines, **self.defines, **holes} | {each.name: each.macro() for each in specialized}
        named = {name: (value,) for name, value in stage.defines.items() if is_name(value)} | self.recipe.axes
        includer = self.includer()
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
        manifest, found = self.recipe.manifest, self.open_source(stage, includer)
        label, text = includer.contents(found) if found else ("", "")
        if includer.failed:
            return Preprocessed("", tuple(includer.diagnostics))
        lines = [f'#line 1 "{DEFINES_LABEL}"']
        lines += ["#pragma pack_matrix(row_major)"] * self.recipe.options.row_major
        lines += (each.declaration() for each in self.recipe.specialized)
        lines += (f"#undef {name}" for name in defines if name in COMMON_NAMES)  # the manifest's value wins
        lines += (f"#define {name} {value}" for name, value in (numbering.numbers | defines).items())
        lines += [f'#line 1 "{label}"', text, f'#line 1 "{DEFINES_LABEL}"']
        values = set(defines.values())
        for name in (name for name in numbering.needs_source if name in values):
            lines += [
                f"#ifndef {name}",
                f"#error a condition tests the value {name} but nothing defines it here",
                "#endif",
            ]
        result = self._run("\n".join([*lines, ""]), stage, includer)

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

    def includer(self) -> Includer:
        return Includer(_files(self.reading), self.recipe.search)

    def open_source(self, stage: StageSource, includer: Includer) -> Found | None:
        manifest = self.recipe.manifest
        return includer.open_source(Probe(os.path.dirname(manifest), stage.source), manifest, stage.line)

    def _run(self, source: str, stage: StageSource, includer: Includer) -> Preprocessed:
        options = self.recipe.options
        compiler = load_compiler(self.recipe.compiler, options.for_compiler)
        if self.holes:
            macros = as_defines(compiler.macros(stage.stage, options.vulkan_minor))
            return preprocess_with_holes(source, stage.stage, includer.include, self.holes, macros)
        return compiler.preprocess(source, stage.stage, options.vulkan_minor, includer.include)


@lru_cache(maxsize=1)
def _files(reading: bytes) -> SourceFiles:
    forget_files()
    return SourceFiles()
