"""The interface of a compiler plugin. docs/plugins.md says how to write one."""

from abc import ABC, abstractmethod
from typing import Protocol

from msgspec import Struct

from cooker.base.errors import Diagnostic, PluginError
from cooker.base.notes import Note
from cooker.model.facts import Facts
from cooker.model.macros import DXC_MACRO, NATIVE_16_BIT_MACRO, common_macros
from cooker.model.options import CompilerSettings, DrawIds, Packing


class Include(Protocol):
    def __call__(self, name: str, angled: bool, depth: int, /, *, only_asks: bool = False) -> tuple[str, str] | None:
        """Gives a label and the text. `depth` counts from 1. With `only_asks`, a missing file is no error."""


class Preprocessed(Struct, frozen=True):
    text: str
    """With `#line` directives that name the labels."""
    diagnostics: tuple[Diagnostic, ...] = ()
    """With labels for files."""
    depends_on_stage: bool = True
    """If not, the text serves every stage that has the same source and defines."""


class Unit(Struct, frozen=True):
    """All that a compile may depend on."""

    code: str
    """What the entry point reaches, preprocessed, with one token a line."""
    stage: str
    entry: str
    feeds_rasterizer: bool
    vulkan_minor: int
    packing: Packing
    lines: bool
    """Whether to emit OpLine."""
    variables: bool = False
    """Whether to emit NonSemantic.Shader.DebugInfo.100, with or without OpLine."""
    draw_ids: DrawIds = "d3d"
    """Whether `SV_VertexID` and `SV_InstanceID` leave out the draw's offsets, as in Direct3D."""


class Compiled(Struct, frozen=True):
    spirv: bytes = b""
    """Unoptimized, and empty after an error. Resources are named as in the source, and varyings have a UserSemantic."""
    notes: tuple[Note, ...] = ()
    facts: Facts = Facts()
    places: dict[str, int] = {}
    """The token that declares each resource and varying, and under "" the entry point."""


class Compiler(ABC):
    """Each worker process makes one. Making it, and `version`, must be quick: a cook with nothing to do calls both."""

    stages: tuple[str, ...]
    hlsl_version = 2018
    """The version that it reads where the project names none."""
    has_our_front_end = False
    """Any other compiler gets each use of a descriptor heap as an element of an unbounded array."""
    settings = CompilerSettings()
    """Where a shader has any, the cooker checks them, and sets them on a copy of the compiler."""

    @property
    def has_16_bit_halves(self) -> bool:
        """Whether `half` and the `min16` types take two bytes in a buffer."""
        return self.settings.native_16bit

    def macros(self, stage: str, vulkan_minor: int) -> dict[str, str]:
        """Returns the macros that every compiler's preprocessor must define."""
        named = self.settings.hlsl_version
        macros = common_macros(stage, vulkan_minor, self.settings.shader_model, named or self.hlsl_version)
        if named == 2021:
            macros[DXC_MACRO] = "1"
        if self.has_16_bit_halves:
            macros[NATIVE_16_BIT_MACRO] = "1"
        return macros

    def check_settings(self, settings: CompilerSettings) -> None:
        """Raises PluginError for those that it cannot honour."""
        given = {
            "compiler_args": settings.arguments,
            "short_circuit": settings.short_circuit,
            "hlsl_version": settings.hlsl_version not in (None, self.hlsl_version),
            "native_16bit": settings.native_16bit,
        }
        if key := next((key for key, is_set in given.items() if is_set), None):
            raise PluginError(f"this compiler takes no '{key}'")

    @abstractmethod
    def version(self) -> str:
        """Part of the cache's keys. Raises PluginError, with the remedy, if the compiler is missing."""

    @abstractmethod
    def preprocess(self, source: str, stage: str, vulkan_minor: int, include: Include) -> Preprocessed: ...

    @abstractmethod
    def compile(self, unit: Unit) -> Compiled: ...
