"""Reading and editing SPIR-V, for a compiler or an exporter. It is slow to load, so import it where it is used."""

from cooker._native import optimize as run_passes
from cooker._native import spirv_tools_version as tools_version
from cooker.spirv.aliasing import copy_aliased_arguments
from cooker.spirv.built_ins import remove_variable, run_first
from cooker.spirv.code import Code
from cooker.spirv.draw_ids import keep_draw_offsets, subtract_draw_offsets
from cooker.spirv.enums import Capability, Decoration, ExecutionMode, GlslFunction, Op, SourceLanguage, StorageClass
from cooker.spirv.flip import undo_flip
from cooker.spirv.gathers import split_gathers
from cooker.spirv.meaning import define_integer_arithmetic, loosen_float_functions, zero_statics
from cooker.spirv.module import WHOLE, Instruction, Module, from_text, to_text
from cooker.spirv.ready_made import keep_entry_point
from cooker.spirv.stage_rules import drop_plain_point_size
from cooker.spirv.streams import separate_streams
from cooker.spirv.types import number, part_types, without_arrays
from cooker.spirv.zeros import spell_out_zeros

__all__ = [
    "WHOLE",
    "Capability",
    "Code",
    "Decoration",
    "ExecutionMode",
    "GlslFunction",
    "Instruction",
    "Module",
    "Op",
    "SourceLanguage",
    "StorageClass",
    "copy_aliased_arguments",
    "define_integer_arithmetic",
    "drop_plain_point_size",
    "from_text",
    "keep_draw_offsets",
    "keep_entry_point",
    "loosen_float_functions",
    "number",
    "part_types",
    "remove_variable",
    "run_first",
    "run_passes",
    "separate_streams",
    "spell_out_zeros",
    "split_gathers",
    "subtract_draw_offsets",
    "to_text",
    "tools_version",
    "undo_flip",
    "without_arrays",
    "zero_statics",
]
