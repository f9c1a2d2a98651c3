"""Runs Microsoft's DirectX Shader Compiler in process, through the Vulkan SDK's library."""

from functools import cached_property

from cooker.sdk import (
    ALL_STAGES,
    DEFAULT_SHADER_MODEL,
    RAY_TRACING_STAGES,
    Compiled,
    Compiler,
    CompilerSettings,
    Include,
    Preprocessed,
    Unit,
    refuse_arguments,
)
from cooker_dxc import dialects
from cooker_dxc.arguments import REFUSED
from cooker_dxc.library import Library

PROFILES = {"vertex": "vs", "hull": "hs", "domain": "ds", "geometry": "gs", "pixel": "ps", "compute": "cs"}
PROFILES |= {"mesh": "ms", "amplification": "as"} | dict.fromkeys(RAY_TRACING_STAGES, "lib")
# DXC itself defines the common macros that have these prefixes.
_OWN_MACROS = ("__SHADER_", "__HLSL_", "__hlsl_", "__spirv__")


class Dxc(Compiler):
    stages = ALL_STAGES
    hlsl_version = 2021
    dialect: tuple[str, ...] = ()
    """The arguments that the compiler's name stands for."""

    @cached_property
    def _library(self) -> Library:
        return Library()

    def version(self) -> str:
        return self._library.version

    @property
    def has_16_bit_halves(self) -> bool:
        return dialects.has_16_bit_types(self.dialect, self.settings)

    def check_settings(self, settings: CompilerSettings) -> None:
        refuse_arguments(settings.arguments, REFUSED)
        dialects.check_shader_model(self._library, self.dialect, settings)
        dialects.check_version(self.dialect, settings)

    # The methods below import their modules late, so that a cook with nothing to do does not load them.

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
        model = (self.settings.shader_model or DEFAULT_SHADER_MODEL).replace(".", "_")
        return ["-spirv", target, "-T", f"{PROFILES[stage]}_{model}", *dialects.arguments(self.dialect, self.settings)]


class Dxc2018(Dxc):
    """DXC with HLSL 2018, for code that applies `?:`, `&&` and `||` to vectors."""

    hlsl_version = 2018
    dialect = ("-HV", "2018")


class Dxc16Bit(Dxc):
    """DXC with 16-bit types, in which `half` has 16 bits, and `float16_t` and `int16_t` exist."""

    dialect = ("-enable-16bit-types",)
