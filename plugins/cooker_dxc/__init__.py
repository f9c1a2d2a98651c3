"""Microsoft's DirectX Shader Compiler, in process, through the Vulkan SDK's library."""

import re
from functools import cached_property

from cooker.sdk import (
    ALL_STAGES,
    RAY_TRACING_STAGES,
    Compiled,
    Compiler,
    CompilerSettings,
    Include,
    PluginError,
    Preprocessed,
    Unit,
    refuse_arguments,
)
from cooker_dxc.arguments import REFUSED
from cooker_dxc.library import Library

_PROFILES = {"vertex": "vs", "hull": "hs", "domain": "ds", "geometry": "gs", "pixel": "ps", "compute": "cs"}
_PROFILES |= {"mesh": "ms", "amplification": "as"} | dict.fromkeys(RAY_TRACING_STAGES, "lib")
_OWN_MACROS = ("__SHADER_", "__HLSL_VERSION", "__spirv__")  # of the common ones, DXC defines those that start so


class Dxc(Compiler):
    stages = ALL_STAGES
    dialect: tuple[str, ...] = ("-HV", "2021")

    @cached_property
    def _library(self) -> Library:
        return Library()

    def version(self) -> str:
        return self._library.version

    @property
    def has_16_bit_halves(self) -> bool:
        return any(each.endswith("enable-16bit-types") for each in (*self.dialect, *self.settings.arguments))

    def check_settings(self, settings: CompilerSettings) -> None:
        refuse_arguments(settings.arguments, REFUSED)
        if settings.shader_model and settings.shader_model < "6":
            raise PluginError(f"DXC starts at Shader Model 6.0, and has no {settings.shader_model}")
        if settings.short_circuit and re.search(
            r"HV ?20(?!2)\d\d(?!.*HV)", " ".join((*self.dialect, *settings.arguments))
        ):
            raise PluginError("with DXC, 'short_circuit' needs HLSL 2021: set 'compiler: dxc'")

    # These import late, so that a cook with nothing to do does not load them.

    def preprocess(self, source: str, stage: str, vulkan_minor: int, include: Include) -> Preprocessed:
        from cooker_dxc.preprocess import preprocess

        macros = self.macros(stage, vulkan_minor).items()
        added = [f"-D{name}={value}" for name, value in macros if not name.startswith(_OWN_MACROS)]
        return preprocess(self._library, [*added, *self._arguments(stage, vulkan_minor)], source, include)

    def compile(self, unit: Unit) -> Compiled:
        from cooker_dxc.compile import compile_unit

        return compile_unit(self._library, self._arguments(unit.stage, unit.vulkan_minor), unit)

    def _arguments(self, stage: str, vulkan_minor: int) -> list[str]:
        target = f"-fspv-target-env=vulkan1.{min(vulkan_minor, 3)}"  # Vulkan 1.4 keeps SPIR-V 1.6
        model, own = (self.settings.shader_model or "6.7").replace(".", "_"), self.settings.arguments
        return ["-spirv", target, "-T", f"{_PROFILES[stage]}_{model}", *self.dialect, *own]


class Dxc2018(Dxc):
    """For code that applies `?:`, `&&` and `||` to vectors."""

    dialect = ("-HV", "2018")


class Dxc16Bit(Dxc):
    """`half` has 16 bits, and `float16_t` and `int16_t` exist."""

    dialect = ("-HV", "2021", "-enable-16bit-types")
