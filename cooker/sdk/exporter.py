"""The interface of an exporter plugin."""

from abc import ABC, abstractmethod

from msgspec import Struct

from cooker.model.header import Header, Varying

SHADER_MODELS = ("5.0", "5.1", *(f"6.{minor}" for minor in range(9)))


class ExportOptions(Struct, frozen=True, kw_only=True):
    """The choices that the user has made for an export."""

    language: str = "hlsl"
    shader_model: str = "5.0"
    """The shader model for HLSL and its bytecode. It must be one of SHADER_MODELS."""
    set_offset: int | None = None
    """If this is given, set n starts at register `n * set_offset` and does not get a register space of its own. It
    needs Shader Model 5.1 or later."""
    constants: dict[str, str] = {}
    """Values for specialization constants, by name or id. The constants that are not named keep their defaults."""
    keep_flip: bool = False
    exporter: str = "spirv-cross"


class Binding(Struct, frozen=True, omit_defaults=True):
    """The place that a descriptor, or the block of push constants, has in the exported code."""

    name: str
    set: int | None
    binding: int | None
    kind: str
    """The kind of slot. In HLSL it is b, t, s or u, and other languages use their own words."""
    slot: int
    count: int
    space: int = 0
    sampler: str | None = None
    """The name of the sampler that is joined to this texture. It is used for GLSL, which joins the two."""


class StageToExport(Struct, frozen=True):
    """The input of `Exporter.translate`, which is one cooked stage."""

    stage: str
    spirv: bytes
    header: Header
    fed_by: tuple[Varying, ...]
    """The outputs of the previous stage in the pipeline. It is empty for the first stage."""


class Translation(Struct, frozen=True):
    """The result of `Exporter.translate`. Its `code` is text for a source language, and bytes for a binary one."""

    code: str | bytes
    entry_point: str
    bindings: tuple[Binding, ...]
    warnings: tuple[str, ...] = ()


class Exporter(ABC):
    """The base class of an exporter plugin, which translates SPIR-V to another language in worker processes."""

    languages: tuple[str, ...]
    """The languages that the exporter can write. Each name is also the suffix of the exported files."""

    def check_options(self, options: ExportOptions) -> None:  # noqa: B027
        """Raises PluginError if the exporter cannot follow the options, as when the language needs a missing tool.

        The cooker calls it once, before it translates any stage.
        """

    @abstractmethod
    def translate(self, stage: StageToExport, options: ExportOptions) -> Translation:
        """Translates one stage to `options.language`. Raises ShaderFault if that language cannot express the stage."""
