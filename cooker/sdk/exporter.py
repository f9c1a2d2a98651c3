"""The interface of an exporter plugin."""

from abc import ABC, abstractmethod
from typing import Literal

from msgspec import Struct

from cooker.model.header import Header, Varying


class ExportOptions(Struct, frozen=True, kw_only=True):
    language: str = "hlsl"
    shader_model: Literal["5.0", "5.1"] = "5.0"
    set_offset: int | None = None
    """For Shader Model 5.1: set n starts at register n times this, in place of a space for each set."""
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
    code: str
    entry_point: str
    bindings: tuple[Binding, ...]


class Exporter(ABC):
    """It runs in worker processes."""

    languages: tuple[str, ...]
    """Each is also the suffix of its files."""

    @abstractmethod
    def translate(self, stage: StageToExport, options: ExportOptions) -> Translation:
        """Raises ShaderFault for a stage that the language cannot express."""
