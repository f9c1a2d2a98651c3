"""Preprocesses the source of one stage, with the defines of one permutation."""

import os
from collections.abc import Mapping
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from cooker.base.errors import Diagnostic
from cooker.base.files import Found, Probe, SourceFiles
from cooker.cooking.steps.compilers import has_our_preprocessor, load_compiler
from cooker.cooking.steps.recipe import Recipe
from cooker.cooking.steps.specialize import with_constants
from cooker.hlsl.includes import DEFINES_LABEL, Includer, forget_files
from cooker.hlsl.named_values import Marks, with_numbers
from cooker.hlsl.preprocessor.holes import Holes, hole_for
from cooker.hlsl.preprocessor.names import Names
from cooker.hlsl.preprocessor.run import preprocess_permutation
from cooker.model.axes import NamedValues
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
    """A random name for this pass. A worker reads each file once under one such name."""
    holes: Holes | None = None
    """The defines to leave open. They may be set only for a compiler that has our preprocessor, unchanged."""

    def expand(self, stage: StageSource) -> Expanded:
        specialized = self.recipe.specialized
        holes = {name: hole_for(name) for name in self.holes.values} if self.holes else {}
        defines = {**stage.defines, **self.defines, **holes} | {each.name: each.macro() for each in specialized}
        includer = self.includer()
        result = self._preprocess(stage, defines, includer)
        if specialized and Expanded(result, includer).failed and not includer.failed:
            result = self._blame_an_axis(result, stage, defines, includer)
        return Expanded(result, includer)

    def _blame_an_axis(
        self,
        result: Preprocessed,
        stage: StageSource,
        defines: dict[str, str],
        includer: Includer,
    ) -> Preprocessed:
        """Returns the result, with a clearer error if a specialized axis caused it.

        The axes are given plain values one after another, and the one that makes the first error go away is the cause.
        """
        error, plain = next(each for each in result.diagnostics if each.severity == "error"), dict(defines)
        for axis in self.recipe.specialized:
            plain[axis.name] = axis.values[0]
            again = self._preprocess(stage, plain, includer).diagnostics
            if not any((each.severity, each.file, each.line) == ("error", error.file, error.line) for each in again):
                message = f"{axis.name} is specialized, so '#if' and '##' cannot know its value: use 'if'"
                return Preprocessed("", (replace(error, message=message),))
        return result

    def _preprocess(self, stage: StageSource, defines: dict[str, str], includer: Includer) -> Preprocessed:
        manifest, source_file = self.recipe.manifest, self.open_source(stage, includer)
        label, text = includer.contents(source_file) if source_file else ("", "")
        if includer.failed:
            return Preprocessed("", tuple(includer.diagnostics))
        lines = [f'#line 1 "{DEFINES_LABEL}"']
        if self.recipe.options.row_major:
            lines.append("#pragma pack_matrix(row_major)")
        lines += (each.declaration() for each in self.recipe.specialized)
        lines += (f"#undef {name}" for name in defines if name in COMMON_NAMES)  # the manifest's value wins
        lines += (f"#define {name} {value}" for name, value in defines.items())
        lines += [f'#line 1 "{label}"', text, f'#line 1 "{DEFINES_LABEL}"', ""]
        plain = {name: NamedValues((value,), is_complete=False) for name, value in stage.defines.items()}
        choices = {name: each for name, each in (plain | self.recipe.choices).items() if each.names}
        names = Names(choices, self.recipe.always_defined)
        result = self._run("\n".join(lines), stage, includer, names)
        if choices and not Expanded(result, includer).failed:
            expansions = {each.name: each.expansion() for each in self.recipe.specialized}
            code = with_numbers(result.text, names, expansions)
            result = replace(result, text=code) if isinstance(code, str) else Preprocessed("", (code,))

        def with_path(diagnostic: Diagnostic) -> Diagnostic:
            if diagnostic.file in (None, "", DEFINES_LABEL):
                unclosed = source_file and "#endif" in diagnostic.message
                return replace(
                    diagnostic,
                    file=source_file.path if source_file and unclosed else manifest,
                    line=1 if unclosed else stage.line,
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

    def _run(self, source: str, stage: StageSource, includer: Includer, names: Names) -> Preprocessed:
        options = self.recipe.options
        compiler = load_compiler(self.recipe.compiler, options.for_compiler)
        macros = as_defines(compiler.macros(stage.stage, options.vulkan_minor))
        if has_our_preprocessor(self.recipe.compiler, options.for_compiler):
            return preprocess_permutation(source, stage.stage, includer.include, self.holes or Holes(), names, macros)
        # Our preprocessor runs first, only to see how conditions use names. It may take another branch and miss a file.
        preprocess_permutation(source, stage.stage, includer.include_if_there, Holes(), names, macros)
        if any(each.severity == "error" for each in names.diagnostics):
            return Preprocessed("", tuple(names.diagnostics))
        marks = Marks(names)
        while True:
            first, rest = source.split("\n", 1)
            marked = "\n".join([first, *(f"#define {each}" for each in marks.defines()), rest])
            result = compiler.preprocess(marked, stage.stage, options.vulkan_minor, includer.include)
            if not names.choices or not marks.add_for(includer.opened.values()):
                diagnostics = (*names.diagnostics, *result.diagnostics)
                return replace(result, text=marks.taken_out_of(result.text), diagnostics=diagnostics)


@lru_cache(maxsize=1)
def _files(reading: bytes) -> SourceFiles:
    forget_files()
    return SourceFiles()
