"""Microsoft's DirectX Shader Compiler, in process, through the Vulkan SDK's library."""

from functools import cached_property

from cooker.sdk import (
    ALL_STAGES,
    RAY_TRACING_STAGES,
    Compiled,
    Compiler,
    Include,
    Preprocessed,
    Unit,
)
from cooker.sdk import CLASSIC_STAGES as CLASSIC_STAGES
from cooker_dxc.library import Library

_PROFILES = {"vertex": "vs", "hull": "hs", "domain": "ds", "geometry": "gs", "pixel": "ps", "compute": "cs"}
_PROFILES |= {"mesh": "ms", "amplification": "as"} | dict.fromkeys(RAY_TRACING_STAGES, "lib")


class Dxc(Compiler):
    stages = ALL_STAGES
    dialect: tuple[str, ...] = ("-HV", "2021")

    @cached_property
    def _library(self) -> Library:
        return Library()

    def version(self) -> str:
        return self._library.version

    # These import late, so that a cook with nothing to do does not load them.

    def preprocess(self, source: str, stage: str, vulkan_minor: int, include: Include) -> Preprocessed:
        from cooker_dxc.preprocess import preprocess

        return preprocess(self._library, self._arguments(stage, vulkan_minor), source, include)

    def compile(self, unit: Unit) -> Compiled:
        from cooker_dxc.compile import compile_unit

        return compile_unit(self._library, self._arguments(unit.stage, unit.vulkan_minor), unit)

    def _arguments(self, stage: str, vulkan_minor: int) -> list[str]:
        target = f"-fspv-target-env=vulkan1.{min(vulkan_minor, 3)}"  # Vulkan 1.4 keeps SPIR-V 1.6
        return ["-spirv", target, "-T", f"{_PROFILES[stage]}_6_7", *self.dialect]


class Dxc2018(Dxc):
    """For code that applies `?:`, `&&` and `||` to vectors."""

    dialect = ("-HV", "2018")


class Dxc16Bit(Dxc):
    """`half` has 16 bits, and `float16_t` and `int16_t` exist."""

    dialect = ("-HV", "2021", "-enable-16bit-types")
