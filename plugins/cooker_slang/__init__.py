"""Runs Slang as a compiler of HLSL, in process, through the library in its makers' wheel."""

from functools import cached_property

from msgspec.structs import replace

from cooker.sdk import (
    ALL_STAGES,
    Compiled,
    Compiler,
    CompilerSettings,
    Include,
    Preprocessed,
    SettingError,
    Unit,
    as_defines,
    refuse_arguments,
)
from cooker_slang.library import Library

_PREDEFINED = ("__SLANG__ 1", "__SLANG_COMPILER__ 1")
# These arguments would undo the cooker's work. Each comes with what to use in its place.
_REFUSED = {
    r"fvk-(.-shift|bind-.*)|bindless-space-index|preserve-params|parameter-blocks.*": "'layout', 'shifts' and 'remap'",
    r"fvk-use-(dx|gl|scalar|c)-layout|force-glsl-scalar-layout": "'packing'",
    r"matrix-layout-row-major": "row_major",
    r"fvk-invert-y": "'invert_y'",
    r"target|profile|emit-spirv-via-glsl": "'vulkan'",
    r"entry|stage|lang": "the manifest's 'stages'",
    r"O\d?": "'optimize'",
    r"g\d?|obfuscate|no-mangle": "'debug_info' and 'strip'",
    r"[DU].*": "'defines'",
    r"disable-short-circuit": "'hlsl_version: 2018' with another compiler",
    r"I.*|r|(load|save|dump|extract)-.*|o|E|depfile|reflection-json|output-.*": "#include, and the bundle",
}


class Slang(Compiler):
    stages = ALL_STAGES
    hlsl_version = 2021

    @cached_property
    def _library(self) -> Library:
        return Library()

    def version(self) -> str:
        return self._library.version

    def check_settings(self, settings: CompilerSettings) -> None:
        refuse_arguments(settings.arguments, _REFUSED)
        if settings.hlsl_version == 2018:
            message = "Slang has only the rules of HLSL 2021: set 'hlsl_version: 2021', or 'compiler: glslang' or 'dxc'"
            raise SettingError(message, "hlsl_version")

    # The methods below import their modules late, so that a cook with nothing to do does not load them.

    def preprocess(self, source: str, stage: str, vulkan_minor: int, include: Include) -> Preprocessed:
        """Runs the cooker's preprocessor, because the output of Slang's own says nothing of files and lines."""
        from cooker_slang.as_hlsl import with_semicolons
        from cooker_slang.modules import Reader

        common = as_defines(self.macros(stage, vulkan_minor))
        result = Reader(source, stage, include, (*common, *_PREDEFINED)).read()
        return replace(result, text=with_semicolons(result.text))

    def compile(self, unit: Unit) -> Compiled:
        from cooker_slang.compile import compile_unit

        return compile_unit(self._library, unit, self.settings)
