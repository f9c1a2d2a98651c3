"""The default compiler: the cooker reads HLSL itself, and gives glslang a subset that it gets right."""

from cooker.sdk import (
    CLASSIC_STAGES,
    Compiled,
    Compiler,
    CompilerSettings,
    Include,
    PluginError,
    Preprocessed,
    Unit,
    glslang,
)


class Glslang(Compiler):
    stages = CLASSIC_STAGES

    def version(self) -> str:
        return glslang.version()

    def check_settings(self, settings: CompilerSettings) -> None:
        if settings.arguments:
            raise PluginError("the default compiler takes no 'compiler_args': set 'compiler: dxc' or 'slang'")

    def preprocess(self, source: str, stage: str, vulkan_minor: int, include: Include) -> Preprocessed:
        from cooker.sdk.hlsl import preprocess  # a cook with nothing to do does not load it

        return preprocess(source, stage, include)

    def compile(self, unit: Unit) -> Compiled:
        return glslang.compile_unit(unit, self.settings.short_circuit)
