"""Compiles one stage with Slang, and repairs the result."""

import re

from msgspec.structs import replace

from cooker.sdk import Compiled, CompilerSettings, LogFormat, Note, Unit
from cooker.sdk.hlsl import Outline
from cooker.sdk.spirv import (
    Code,
    Module,
    copy_aliased_arguments,
    define_integer_arithmetic,
    keep_draw_offsets,
    separate_streams,
    split_gathers,
    zero_statics,
)
from cooker_slang import as_hlsl, handles, helpers, modules, repairs, resources, source
from cooker_slang.library import Library
from cooker_slang.literals import Constants

_SPIRV = ("spirv_1_0", "spirv_1_3", "spirv_1_5", "spirv_1_6", "spirv_1_6")  # one for each Vulkan version
_ALWAYS = (
    *("-target", "spirv", "-O0", "-matrix-layout-column-major"),
    *("-fvk-use-entrypoint-name", "-fvk-use-dx-position-w"),
)
# These warnings are about positions, registers, loose globals, statics that start at zero, and capabilities. The cooker
# handles all of those.
_HANDLED = ("-warnings-disable", "38052,39001,39019,39029,41012,41017")
_FLOAT_TO_INTEGER = re.compile(r"implicit conversion from '(?:half|float|double)' to 'u?int")
_LOG = LogFormat(
    "Slang",
    r"^(?:fatal |internal )?(?P<severity>error|warning)\[E?\d+\]: (?P<message>.*)"
    r"(?:\n *--> cooker_\d+:(?P<line>\d+):.*(?:\n.*){3}\^ (?P<detail>.*))?",
)


def compile_unit(library: Library, unit: Unit, settings: CompilerSettings) -> Compiled:
    spirv, notes = _translate(library, unit, settings)
    if not spirv:
        return Compiled(notes=tuple(notes))
    outline_code = as_hlsl.for_outline(unit.code)
    outline, module = Outline(replace(unit, code=outline_code), settings.native_16bit), Module(spirv)
    repairs.restore_resource_names(module)
    repairs.restore_semantics(module, outline)
    repairs.drop_offsets_of_varyings(module)
    repairs.leave_spacing_to_the_hull(module, unit.stage)
    repairs.forgo_later_capabilities(module)
    repairs.call_the_source_hlsl(module)
    repairs.sign_atomics(module)
    separate_streams(module, outline.streams)
    zero_statics(module)
    if unit.draw_ids == "vulkan":
        keep_draw_offsets(module)
    if "\nf32tof16\n" in unit.code:
        repairs.pack_halves(Code(module))
    if "\n__ref\n" not in unit.code:  # such a parameter is meant to be a reference
        copy_aliased_arguments(Code(module))
    split_gathers(Code(module))
    define_integer_arithmetic(Code(module), unit.code)
    compiled = as_hlsl.with_parameter_blocks(outline.compiled(b"", notes), outline, module, unit.code)
    compiled = handles.with_heaps(compiled, module, unit, outline_code)
    resources.name_bit_fields(module, compiled)
    resources.shorten_texels(Code(module), compiled)
    return replace(compiled, spirv=module.to_bytes(), facts=repairs.with_signed_bools(compiled.facts))


def _translate(library: Library, unit: Unit, settings: CompilerSettings) -> tuple[bytes, list[Note]]:
    """Runs Slang, and returns its SPIR-V and its messages.

    Only Slang's warnings tell which floats become integers without a cast. If one of those floats is a constant, it is
    rewritten, and Slang runs a second time.
    """
    arguments = [*_ALWAYS, *_HANDLED, "-profile", _SPIRV[unit.vulkan_minor], *settings.arguments]
    if unit.packing == "d3d":
        arguments.append("-fvk-use-dx-layout")
    if unit.lines:
        arguments.append("-g2" if unit.variables else "-g1")

    def run(code: str, adapting: set[str]) -> tuple[bytes, list[Note]]:
        spirv, log = library.run(_modules(unit, code, adapting), unit.stage, unit.entry, arguments)
        return spirv, _LOG.notes(log, not spirv, unit)

    constants = Constants(helpers.with_own_intrinsics(source.prepared(unit.code, settings.native_16bit)))
    spirv, notes = run(*(first := constants.rewritten()))
    if not spirv:
        plain = constants.rewritten(is_plain=True)
        return (spirv, notes) if plain == first else run(*plain)
    warned = {each.token for each in notes if each.token is not None and _FLOAT_TO_INTEGER.match(each.message)}
    if converted := constants.converted_at(warned):
        spirv = run(*constants.rewritten(converted))[0] or spirv
    return spirv, notes


def _modules(unit: Unit, code: str, adapting: set[str]) -> list[tuple[str, str]]:
    parts = list(modules.parted(code))
    if unit.stage == "pixel" and unit.vulkan_minor < 3:
        parts = [(name, source.with_demotions(text, name)) for name, text in parts]
    if overloads := helpers.module_for(code, adapting):
        return [(helpers.NAME, overloads), *((name, f"{text} import {helpers.NAME};") for name, text in parts)]
    return parts
