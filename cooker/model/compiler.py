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
    """The callback through which a preprocessor reads included files, so that the cook knows what it depends on."""

    def __call__(self, name: str, angled: bool, depth: int, /, *, only_asks: bool = False) -> tuple[str, str] | None:
        """Returns the label and the text of an included file, or None if the file cannot be included.

        The label is the name by which `#line` directives and diagnostics refer to the file. `angled` is true for
        `#include <name>`. `depth` is 1 for an include in the source itself, 2 for one in an included file, and so on. A
        missing file is reported as an error unless `only_asks` is true, as it should be for `__has_include`.
        """


class Preprocessed(Struct, frozen=True):
    """The result of `Compiler.preprocess`."""

    text: str
    """The preprocessed source. Its `#line` directives name each file by the label that `Include` returned."""
    diagnostics: tuple[Diagnostic, ...] = ()
    """The preprocessor's errors and warnings. They name each file by its label too."""
    depends_on_stage: bool = True
    """Whether the text may differ between stages. If not, it is reused for all stages with the same source and
    defines."""


class Unit(Struct, frozen=True):
    """The input of `Compiler.compile`, which is one stage of one permutation.

    The result is cached, so it may depend only on the unit and on the compiler's settings.
    """

    code: str
    """The preprocessed code that the entry point reaches. Each token is on a line of its own."""
    stage: str
    entry: str
    feeds_rasterizer: bool
    vulkan_minor: int
    packing: Packing
    lines: bool
    """Whether the compiler should emit OpLine instructions."""
    variables: bool = False
    """Whether the compiler should emit NonSemantic.Shader.DebugInfo.100. It may do so with or without OpLine."""
    draw_ids: DrawIds = "d3d"
    """With "d3d", `SV_VertexID` and `SV_InstanceID` must leave out the draw's offsets, as they do in Direct3D."""


class Compiled(Struct, frozen=True):
    """The result of `Compiler.compile`."""

    spirv: bytes = b""
    """The module before optimization, or no bytes after an error. Its resources must have the names that they have in
    the source, and each varying must have a UserSemantic decoration."""
    notes: tuple[Note, ...] = ()
    facts: Facts = Facts()
    places: dict[str, int] = {}
    """The index of the token in `Unit.code` that declares each resource and varying. The key "" stands for the entry
    point. The cooker uses these indices to point later errors at the source."""


class Compiler(ABC):
    """The base class of a compiler plugin, which turns source code into SPIR-V.

    Each worker process creates its own instance. The constructor and `version` must be quick, because even a cook with
    nothing to do calls both.
    """

    stages: tuple[str, ...]
    hlsl_version = 2018
    """The version of HLSL that the compiler reads if the project sets no `hlsl_version`."""
    has_our_front_end = False
    """Whether the compiler uses the cooker's own HLSL front end. For any other compiler, the cooker first rewrites each
    use of a descriptor heap as an element of an unbounded array."""
    settings = CompilerSettings()
    """The compiler settings of the current shader. If a shader has any, the cooker passes them to `check_settings`, and
    then sets them on a copy of the compiler."""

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
        """Raises PluginError if the compiler cannot honour one of the settings.

        This default refuses `compiler_args`, `short_circuit`, `native_16bit`, and any `hlsl_version` but the compiler's
        own. Override it to accept them.
        """
        is_set_by_key = {
            "compiler_args": settings.arguments,
            "short_circuit": settings.short_circuit,
            "hlsl_version": settings.hlsl_version not in (None, self.hlsl_version),
            "native_16bit": settings.native_16bit,
        }
        if key := next((key for key, is_set in is_set_by_key.items() if is_set), None):
            raise PluginError(f"this compiler takes no '{key}'")

    @abstractmethod
    def version(self) -> str:
        """Returns the compiler's version, which becomes part of the cache keys.

        If the compiler is missing, this raises PluginError with a message that says how to install it.
        """

    @abstractmethod
    def preprocess(self, source: str, stage: str, vulkan_minor: int, include: Include) -> Preprocessed:
        """Runs the preprocessor on the source text of one permutation.

        It must read each included file through `include`, and should define the macros that `self.macros` returns.
        """

    @abstractmethod
    def compile(self, unit: Unit) -> Compiled:
        """Compiles one stage to SPIR-V. Errors and warnings about the code go into the notes of the result."""
