"""The default compiler: the cooker reads HLSL itself, and gives glslang a subset that it gets right."""

from cooker import _native, stages
from cooker.compiler import Compiled, Compiler, Include, Preprocessed, Unit


class Glslang(Compiler):
    stages = stages.CLASSIC

    def version(self) -> str:
        return _native.glslang_version()

    # These import late, so that a cook with nothing to do loads no more than this file.

    def preprocess(self, source: str, stage: str, vulkan_minor: int, include: Include) -> Preprocessed:
        from cooker.hlsl.preprocessor.run import preprocess

        return preprocess(source, stage, include)

    def compile(self, unit: Unit) -> Compiled:
        from cooker_glslang.compile import compile_unit

        return compile_unit(unit)
