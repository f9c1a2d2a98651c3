"""One stage through Slang."""

from msgspec.structs import replace

from cooker.sdk import Compiled, CompilerSettings, LogFormat, Unit
from cooker.sdk.hlsl import Outline
from cooker.sdk.spirv import Code, Module, define_integer_arithmetic, keep_draw_offsets, separate_streams, zero_statics
from cooker_slang import as_hlsl, modules, repairs, source
from cooker_slang.library import Library

_SPIRV = ("spirv_1_0", "spirv_1_3", "spirv_1_5", "spirv_1_6", "spirv_1_6")  # by Vulkan's minor version
_ALWAYS = (
    *("-target", "spirv", "-O0", "-matrix-layout-column-major"),
    *("-fvk-use-entrypoint-name", "-fvk-use-dx-position-w"),
)
# About positions, registers, loose globals, statics that start at zero, and capabilities: the cooker sees to them.
_HANDLED = ("-warnings-disable", "38052,39001,39019,39029,41012,41017")
_LOG = LogFormat(
    "Slang",
    r"^(?:fatal |internal )?(?P<severity>error|warning)\[E?\d+\]: (?P<message>.*)"
    r"(?:\n *--> cooker_\d+:(?P<line>\d+):.*(?:\n.*){3}\^ (?P<detail>.*))?",
)


def compile_unit(library: Library, unit: Unit, settings: CompilerSettings) -> Compiled:
    arguments = [*_ALWAYS, *_HANDLED, "-profile", _SPIRV[unit.vulkan_minor], *settings.arguments]
    if unit.packing == "d3d":
        arguments.append("-fvk-use-dx-layout")
    if unit.lines:
        arguments.append("-g2" if unit.variables else "-g1")
    parts = modules.parted(source.prepared(unit.code, settings.native_16bit))
    if unit.stage == "pixel" and unit.vulkan_minor < 3:
        parts = ((name, source.with_demotions(code, name)) for name, code in parts)
    spirv, log = library.run(parts, unit.stage, unit.entry, arguments)
    notes = _LOG.notes(log, not spirv, unit)
    if not spirv:
        return Compiled(notes=tuple(notes))
    outline, module = Outline(replace(unit, code=as_hlsl.for_outline(unit.code))), Module(spirv)
    repairs.restore_resource_names(module)
    repairs.restore_semantics(module, outline)
    repairs.drop_offsets_of_varyings(module)
    repairs.leave_spacing_to_the_hull(module, unit.stage)
    repairs.forgo_later_capabilities(module)
    repairs.call_the_source_hlsl(module)
    separate_streams(module, outline.streams)
    zero_statics(module)
    if unit.draw_ids == "vulkan":
        keep_draw_offsets(module)
    if "\nf32tof16\n" in unit.code:
        repairs.pack_halves(Code(module))
    define_integer_arithmetic(Code(module), unit.code)
    return as_hlsl.with_parameter_blocks(outline.compiled(module.to_bytes(), notes), outline, module, unit.code)
