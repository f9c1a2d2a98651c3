"""Lets a compiler or an exporter read and edit SPIR-V. It is slow to load, so import it only where it is used."""

from collections.abc import Sequence

from cooker._native import optimize
from cooker._native import spirv_tools_version as tools_version
from cooker.spirv.aliasing import copy_aliased_arguments
from cooker.spirv.code import Code
from cooker.spirv.draw_ids import keep_draw_offsets, subtract_draw_offsets
from cooker.spirv.enums import (
    BuiltIn,
    Capability,
    Decoration,
    ExecutionMode,
    ExecutionModel,
    GlslFunction,
    Op,
    SourceLanguage,
    StorageClass,
)
from cooker.spirv.flip import undo_flip
from cooker.spirv.gathers import split_gathers
from cooker.spirv.meaning import define_integer_arithmetic, zero_statics
from cooker.spirv.module import WHOLE, Instruction, Module, from_text, to_text
from cooker.spirv.streams import separate_streams
from cooker.spirv.types import number, without_arrays
from cooker.spirv.zeros import spell_out_zeros

__all__ = [
    "WHOLE",
    "BuiltIn",
    "Capability",
    "Code",
    "Decoration",
    "ExecutionMode",
    "ExecutionModel",
    "GlslFunction",
    "Instruction",
    "Module",
    "Op",
    "SourceLanguage",
    "StorageClass",
    "copy_aliased_arguments",
    "define_integer_arithmetic",
    "from_text",
    "keep_draw_offsets",
    "number",
    "run_passes",
    "separate_streams",
    "split_gathers",
    "subtract_draw_offsets",
    "to_text",
    "tools_version",
    "undo_flip",
    "without_arrays",
    "zero_statics",
]


def run_passes(spirv: bytes, vulkan_minor: int, passes: Sequence[str]) -> tuple[bytes, str]:
    """Runs passes of SPIRV-Tools, named by their flags. Returns the module, which is empty on failure, and the log."""
    return optimize(spell_out_zeros(spirv), vulkan_minor, list(passes))
