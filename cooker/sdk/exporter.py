"""The interface of an exporter plugin."""

from abc import ABC, abstractmethod

from msgspec import Struct

from cooker.model.header import Header, Varying

SHADER_MODELS = ("5.0", "5.1", *(f"6.{minor}" for minor in range(9)))


class ExportOptions(Struct, frozen=True, kw_only=True):
    language: str = "hlsl"
    shader_model: str = "5.0"
    """For HLSL and its bytecode: one of SHADER_MODELS."""
    set_offset: int | None = None
    """From Shader Model 5.1 on: set n starts at register n times this, in place of a space for each set."""
    constants: dict[str, str] = {}
    """Specialization constants by name or id. The others keep their defaults."""
    keep_flip: bool = False
    exporter: str = "spirv-cross"


class Binding(Struct, frozen=True, omit_defaults=True):
    """Where a descriptor, or the push constants, went."""

    name: str
    set: int | None
    binding: int | None
    kind: str
    """b, t, s or u for HLSL, and the language's own words for the others."""
    slot: int
    count: int
    space: int = 0
    sampler: str | None = None
    """For GLSL, which joins a texture and a sampler."""


class StageToExport(Struct, frozen=True):
    stage: str
    spirv: bytes
    header: Header
    fed_by: tuple[Varying, ...]
    """The outputs of the stage before."""


class Translation(Struct, frozen=True):
    code: str | bytes
    entry_point: str
    bindings: tuple[Binding, ...]
    warnings: tuple[str, ...] = ()


class Exporter(ABC):
    """It runs in worker processes."""

    languages: tuple[str, ...]
    """Each is also the suffix of its files."""

    def check_options(self, options: ExportOptions) -> None:  # noqa: B027
        """Once, before any stage. Raises PluginError, as when the language needs a tool that is missing."""

    @abstractmethod
    def translate(self, stage: StageToExport, options: ExportOptions) -> Translation:
        """Raises ShaderFault for a stage that the language cannot express."""
