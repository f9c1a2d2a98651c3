"""Exposes the default compiler to a plugin that builds on it."""

from cooker._native import glslang_version as version
from cooker.model.compiler import Compiled, Compiler, Include, Preprocessed, Unit
from cooker.model.macros import as_defines
from cooker.model.options import CompilerSettings, HlslVersion

__all__ = ["compile_unit", "preprocess", "version"]


def compile_unit(
    unit: Unit,
    short_circuit: bool = False,
    hlsl_version: HlslVersion | None = None,
    native_16bit: bool = False,
    shader_model: str | None = None,
) -> Compiled:
    """Compiles a unit with the default compiler. The other arguments are the `CompilerSettings` of the same names."""
    # This module is slow to load, and a cook with nothing to do needs only the version.
    from cooker.glslang import compile

    return compile.compile_unit(unit, CompilerSettings(shader_model, (), short_circuit, hlsl_version, native_16bit))


def preprocess(compiler: Compiler, source: str, stage: str, vulkan_minor: int, include: Include) -> Preprocessed:
    """Runs the cooker's own preprocessor. To use it, write `preprocess = glslang.preprocess` in your compiler's class.

    The cooker recognizes this function, and can then let one run of the preprocessor serve many permutations.
    """
    from cooker.hlsl.preprocessor import run

    return run.preprocess(source, stage, include, as_defines(compiler.macros(stage, vulkan_minor)))
