"""Compiles one stage with DXC, and repairs the result."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from cooker.sdk import COUNTER_SUFFIX, RAY_TRACING_STAGES, Compiled, Note, Unit
from cooker.sdk.hlsl import Outline
from cooker.sdk.spirv import (
    WHOLE,
    Code,
    Decoration,
    Module,
    Op,
    StorageClass,
    copy_aliased_arguments,
    define_integer_arithmetic,
    separate_streams,
    split_gathers,
    subtract_draw_offsets,
)
from cooker_dxc import dialects, expressions, instructions, repairs, source
from cooker_dxc.attributes import read_matrices_by_columns
from cooker_dxc.entry_points import keep_entry_point
from cooker_dxc.legalize import legalized
from cooker_dxc.library import Library
from cooker_dxc.log import LOG
from cooker_dxc.tree import read_tree

# The cooker legalizes, optimizes and validates by itself.
_ALWAYS = ("-fcgl", "-Vd", "-fspv-reflect", "-fvk-use-dx-position-w")
_DEMOTE = "SPV_EXT_demote_to_helper_invocation"
_REFLECTION = ("SPV_GOOGLE_hlsl_functionality1", "SPV_GOOGLE_user_type")  # the cooker removes these two again
_OF_PIXEL_STAGES = (
    *("KHR", "SPV_AMD_shader_early_and_late_fragment_tests", "SPV_EXT_descriptor_indexing", "SPV_EXT_mesh_shader"),
    *("SPV_EXT_fragment_fully_covered", "SPV_EXT_fragment_invocation_density", "SPV_EXT_fragment_shader_interlock"),
    *("SPV_EXT_shader_image_int64", "SPV_EXT_shader_stencil_export", "SPV_EXT_shader_viewport_index_layer"),
    "SPV_NV_shader_subgroup_partitioned",
)
_COUNTER_PREFIX = "counter.var."
# These messages of DXC are dropped, because the cooker applies or reports what they are about.
_HANDLED = (
    "Wave size is not supported",
    "variable initializer will be ignored",
    "initializer of external global",
    "Member functions will not be linked",
)


def compile_unit(library: Library, arguments: list[str], unit: Unit) -> Compiled:
    arguments = ["unit", *arguments, *_extensions(arguments, unit), "-E", unit.entry, *_ALWAYS, *_options(unit)]
    spirv, log = library.run(_repaired_source(library, arguments, unit), arguments)
    notes = [
        Note(each.severity, repairs.explained(each.message), each.token)
        for each in LOG.notes(log, not spirv, unit)
        if not any(text in each.message for text in _HANDLED)
    ]
    # DXC's errors are returned first, since the code may be too broken for the cooker to read.
    if not spirv:
        return Compiled(notes=tuple(notes))
    outline, raw = Outline(unit, dialects.names_16_bit_types(arguments)), Code(Module(spirv))
    instructions.convert_whole_integers(raw)
    instructions.store_halves_atomically(raw)
    copy_aliased_arguments(raw)
    split_gathers(raw)
    if unit.stage == "vertex":
        read_matrices_by_columns(raw, outline.signature)
    module = legalized(raw.module, unit.vulkan_minor, arguments)
    if unit.stage in RAY_TRACING_STAGES:
        keep_entry_point(module, unit)
    _name_counters(module)
    _pass_the_payload(module)
    repairs.drop_unused_ray_queries(module)
    separate_streams(module, outline.streams)
    repairs.refuse_row_major_in_raw_buffers(outline, unit.code)
    code = Code(module)
    if re.search(r"\nis(nan|inf|finite)\n", unit.code):
        repairs.fix_tests_of_buffer_elements(code)
    if "\nConstantBuffer\n" in unit.code:
        repairs.read_constant_buffers_in_place(code)
    define_integer_arithmetic(code, unit.code)
    if unit.stage == "vertex" and unit.draw_ids == "d3d":
        subtract_draw_offsets(module)
    compiled = outline.compiled(b"", notes)
    repairs.refuse_mixed_bit_fields(compiled)
    columns = tuple(f"{each.name}{each.index}" for each in outline.signature if each.is_column and each.output)
    return replace(compiled, spirv=module.to_bytes(), facts=replace(compiled.facts, transposed=columns))


def _repaired_source(library: Library, arguments: list[str], unit: Unit) -> str:
    code, has_16_bit_types = source.prepared(unit.code), dialects.names_16_bit_types(arguments)
    if not expressions.is_suspect(unit.code, has_16_bit_types):
        return code
    dump, _ = library.run(code, [*arguments, "-ast-dump"])
    if not dump:  # the real compile will report the errors
        return code
    return expressions.rewritten(code, read_tree(dump.decode(errors="replace"), code), has_16_bit_types)


def _extensions(arguments: list[str], unit: Unit) -> Iterator[str]:
    """Yields the `-fspv-extension` arguments that the unit needs.

    DXC demotes a discarded pixel only if that extension is named. Naming one extension forbids all others, so the
    others that a stage may need are named too.
    """
    is_named = any("fspv-extension" in each for each in arguments)
    demotes = unit.stage == "pixel" and unit.vulkan_minor < 3 and re.search(r"\n(discard|clip)\n", unit.code)
    names = [*(_OF_PIXEL_STAGES if demotes and not is_named else ()), *([_DEMOTE] if demotes else ())]
    return (f"-fspv-extension={name}" for name in (*names, *(_REFLECTION if demotes or is_named else ())))


def _options(unit: Unit) -> Iterator[str]:
    if unit.packing == "d3d":
        yield "-fvk-use-dx-layout"
    elif unit.vulkan_minor == 0:
        yield "-fvk-use-gl-layout"
    if unit.stage in RAY_TRACING_STAGES and "\nraypayload\n" not in unit.code:
        # From Shader Model 6.7 on, DXC would otherwise insist on payload qualifiers.
        yield "-disable-payload-qualifiers"
    if unit.lines:
        yield "-fspv-debug=vulkan" if unit.variables else "-fspv-debug=line"


def _name_counters(module: Module) -> None:
    module.undecorate(Decoration.CounterBuffer)  # this decoration would keep an unused counter alive
    for (target, member), name in module.names.items():
        if member == WHOLE and name.startswith(_COUNTER_PREFIX):
            module.names[target, member] = name.removeprefix(_COUNTER_PREFIX) + COUNTER_SUFFIX


def _pass_the_payload(module: Module) -> None:
    """Adds the payload to an amplification stage's dispatch. DXC 1.8 fills the payload, but leaves it out there."""
    for payload in module.variables(StorageClass.TaskPayloadWorkgroupEXT)[:1]:
        for each in module.body:
            if each.op == Op.EmitMeshTasksEXT and len(each.operands) == 3:
                each.operands.append(payload)
