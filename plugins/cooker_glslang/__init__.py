"""The default compiler, for which the cooker reads HLSL itself and gives glslang GLSL with the same meaning."""

from cooker.sdk import (
    ALL_STAGES,
    Compiled,
    Compiler,
    CompilerSettings,
    PluginError,
    Unit,
    glslang,
)


class Glslang(Compiler):
    stages = ALL_STAGES
    has_our_front_end = True
    preprocess = glslang.preprocess

    def version(self) -> str:
        return glslang.version()

    def check_settings(self, settings: CompilerSettings) -> None:
        if settings.arguments:
            raise PluginError("the default compiler takes no 'compiler_args': set 'compiler: dxc' or 'slang'")

    def compile(self, unit: Unit) -> Compiled:
        settings = self.settings
        return glslang.compile_unit(
            unit, settings.short_circuit, settings.hlsl_version, settings.native_16bit, settings.shader_model
        )
