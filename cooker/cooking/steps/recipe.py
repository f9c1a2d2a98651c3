"""What the first step takes, and what it gives for one stage."""

from msgspec import Struct

from cooker.base.errors import Diagnostic
from cooker.base.plugins import Plugin
from cooker.cooking.steps.specialize import Specialization
from cooker.hlsl.includes import SearchPath
from cooker.model.axes import NamedValues
from cooker.model.compiler import Unit
from cooker.model.options import Options
from cooker.project.stage_keys import StageSource


class Recipe(Struct, frozen=True):
    """What all permutations of a shader share."""

    manifest: str
    stages: tuple[StageSource, ...]
    """The shader's stages. Their defines include the config's."""
    choices: dict[str, NamedValues]
    """The values of each axis that has a name among them. This includes the config's axes."""
    always_defined: tuple[str, ...]
    """The axes that vary, and that no permutation leaves undefined."""
    specialized: tuple[Specialization, ...]
    search: SearchPath
    compiler: Plugin
    options: Options


class DebugSources(Struct, frozen=True):
    origins: tuple[tuple[str, int], ...]
    texts: dict[str, str]


class PreparedStage(Struct, frozen=True):
    unit: Unit | None = None
    """What the compiler gets. It is None after an error, and for ready-made SPIR-V."""
    spirv: bytes | None = None
    debug: DebugSources | None = None
    spans: bytes = b""
    """Where the tokens stand in the source files. This stays encoded, since few stages ever need it."""
    paths: dict[str, str] = {}
    diagnostics: tuple[Diagnostic, ...] = ()
