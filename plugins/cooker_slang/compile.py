"""One stage through Slang."""

import re

from cooker.compiler import Compiled, Unit
from cooker.hlsl.entry import EntryPoint
from cooker.notes import Note
from cooker.spirv import meaning
from cooker.spirv.code import Code
from cooker.spirv.module import Module
from cooker_slang import repairs, source
from cooker_slang.library import Library

_SPIRV = ("spirv_1_0", "spirv_1_3", "spirv_1_5", "spirv_1_6", "spirv_1_6")  # by Vulkan's minor version
_ALWAYS = ("-target", "spirv", "-O0", "-matrix-layout-column-major", "-fvk-use-entrypoint-name")
_D3D = ("-fvk-use-dx-position-w", "-fvk-use-dx-layout")
# About positions, registers, loose globals, statics that start at zero, and capabilities: the cooker sees to them.
_HANDLED = ("-warnings-disable", "38052,39001,39019,39029,41012,41017")
_ENTRY = re.compile(
    r"^(?:fatal |internal )?(error|warning)\[E?\d+\]: (.*)(?:\n *--> unit:(\d+):.*(?:\n.*){3}?\^+ (.*))?", re.MULTILINE
)


def compile_unit(library: Library, unit: Unit) -> Compiled:
    arguments = [*_ALWAYS, *_D3D[: 1 + (unit.packing == "d3d")], *_HANDLED, "-profile", _SPIRV[unit.vulkan_minor]]
    arguments += ["-g1"] * unit.lines
    spirv, log = library.run(source.prepared(unit.code), unit.stage, unit.entry, arguments)
    last = unit.code.count("\n")
    notes = [
        Note("error" if level == "error" else "warning", detail or title, min(int(line) - 1, last) if line else None)
        for level, title, line, detail in dict.fromkeys(_ENTRY.findall(log))
    ]
    if not spirv:
        if not any(note.severity == "error" for note in notes):
            notes.append(Note("error", f"Slang failed: {' '.join(log.split())}"))
        return Compiled(notes=tuple(notes))
    entry, module = EntryPoint(unit), Module(spirv)
    repairs.restore_resource_names(module)
    repairs.restore_semantics(module, entry)
    repairs.drop_offsets_of_varyings(module)
    repairs.leave_spacing_to_the_hull(module, unit.stage)
    repairs.call_the_source_hlsl(module)
    meaning.zero_statics(module)
    meaning.define_integer_arithmetic(Code(module), unit.code)
    return entry.compiled(module.to_bytes(), notes)
