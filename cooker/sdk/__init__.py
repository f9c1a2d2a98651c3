"""The toolkit for plugins. docs/plugins.md lists its names.

A plugin may import this package and its modules `hlsl`, `spirv` and `glslang`, and nothing else of the cooker.
"""

from cooker.base.documents import read_text, read_yaml
from cooker.base.errors import Diagnostic, PluginError, ProjectError, suggest
from cooker.base.files import spelt_on_disk
from cooker.base.notes import Note, ShaderFault
from cooker.base.paths import shown
from cooker.model.compiler import Compiled, Compiler, Include, Preprocessed, Unit
from cooker.model.defines import check_define
from cooker.model.facts import COUNTER_SUFFIX, GLOBALS, Facts, MemberFacts, ResourceFacts
from cooker.model.header import Descriptor, Member, SpecializationConstant
from cooker.model.limits import MAX_PERMUTATIONS
from cooker.model.macros import DEFAULT_SHADER_MODEL, as_defines
from cooker.model.macros import OF_THE_STAGE as STAGE_MACROS
from cooker.model.options import CompilerSettings, Slot
from cooker.model.remap import Remapper
from cooker.model.stages import CLASSIC as CLASSIC_STAGES
from cooker.model.stages import IN_PIPELINE_ORDER as ALL_STAGES
from cooker.model.stages import RAY_TRACING as RAY_TRACING_STAGES
from cooker.sdk.arguments import refuse_arguments
from cooker.sdk.exporter import Binding, Exporter, ExportOptions, StageToExport, Translation
from cooker.sdk.importer import (
    ImportedProject,
    ImportedShader,
    Importer,
    ImporterArguments,
    can_compile_with,
    library_entry_points,
    why_not_compile_with,
)
from cooker.sdk.libraries import in_package, in_vulkan_sdk, load_library
from cooker.sdk.logs import LogFormat
from cooker.sdk.settings import SettingError

__all__ = [
    "ALL_STAGES",
    "CLASSIC_STAGES",
    "COUNTER_SUFFIX",
    "DEFAULT_SHADER_MODEL",
    "GLOBALS",
    "MAX_PERMUTATIONS",
    "RAY_TRACING_STAGES",
    "STAGE_MACROS",
    "Binding",
    "Compiled",
    "Compiler",
    "CompilerSettings",
    "Descriptor",
    "Diagnostic",
    "ExportOptions",
    "Exporter",
    "Facts",
    "ImportedProject",
    "ImportedShader",
    "Importer",
    "ImporterArguments",
    "Include",
    "LogFormat",
    "Member",
    "MemberFacts",
    "Note",
    "PluginError",
    "Preprocessed",
    "ProjectError",
    "Remapper",
    "ResourceFacts",
    "SettingError",
    "ShaderFault",
    "Slot",
    "SpecializationConstant",
    "StageToExport",
    "Translation",
    "Unit",
    "as_defines",
    "can_compile_with",
    "check_define",
    "in_package",
    "in_vulkan_sdk",
    "library_entry_points",
    "load_library",
    "read_text",
    "read_yaml",
    "refuse_arguments",
    "shown",
    "spelt_on_disk",
    "suggest",
    "why_not_compile_with",
]
