"""Slang as a compiler of HLSL, in process, through the library in its makers' wheel."""

from functools import cached_property

from cooker.sdk import (
    ALL_STAGES,
    Compiled,
    Compiler,
    Include,
    Preprocessed,
    Unit,
)
from cooker.sdk import CLASSIC_STAGES as CLASSIC_STAGES
from cooker.sdk import RAY_TRACING_STAGES as RAY_TRACING_STAGES
from cooker_slang.library import Library

_PREDEFINED = ("__SLANG_COMPILER__ 1", "__spirv__ 1", "__HLSL_VERSION 2021")


class Slang(Compiler):
    stages = ALL_STAGES

    @cached_property
    def _library(self) -> Library:
        return Library()

    def version(self) -> str:
        return self._library.version

    # These import late, so that a cook with nothing to do does not load them.

    def preprocess(self, source: str, stage: str, vulkan_minor: int, include: Include) -> Preprocessed:
        """With the cooker's preprocessor: the output of Slang's says nothing of files and lines."""
        from cooker.sdk.hlsl import preprocess

        return preprocess(source, stage, include, _PREDEFINED)

    def compile(self, unit: Unit) -> Compiled:
        from cooker_slang.compile import compile_unit

        return compile_unit(self._library, unit)
