"""One stage through DXC."""

import re
from collections.abc import Iterator

from cooker import _native
from cooker.compiler import Compiled, Unit
from cooker.facts import COUNTER_SUFFIX
from cooker.hlsl.entry import EntryPoint, without_annotations
from cooker.notes import Note
from cooker.spirv import meaning
from cooker.spirv.code import Code
from cooker.spirv.enums import Decoration, Op, StorageClass
from cooker.spirv.module import WHOLE, Module
from cooker.spirv.ready_made import keep_entry_point
from cooker_dxc import repairs
from cooker_dxc.library import Library
from cooker_dxc.log import read_log

# The cooker optimizes and validates by itself, after it has set the offsets.
_ALWAYS = ("-O0", "-Vd", "-fspv-reflect", "-fvk-use-dx-position-w")
_COUNTER_PREFIX = "counter.var."
# What these are about, the cooker applies or reports itself.
_HANDLED = ("Wave size is not supported", "variable initializer will be ignored", "initializer of external global")


def compile_unit(library: Library, arguments: list[str], unit: Unit) -> Compiled:
    layout = ["-fvk-use-dx-layout"] if unit.packing == "d3d" else ["-fvk-use-gl-layout"] * (unit.vulkan_minor == 0)
    lines = ["-fspv-debug=line"] * unit.lines
    # It refuses packoffsets that descend.
    spirv, log = library.run(
        without_annotations(unit.code, "packoffset"), ["unit", *arguments, "-E", unit.entry, *_ALWAYS, *layout, *lines]
    )
    found = [each for each in read_log(log, not spirv) if not any(text in each.message for text in _HANDLED)]
    last = unit.code.count("\n")
    notes = [
        Note(each.severity, repairs.HINTS.get(each.message, each.message), each.line and min(each.line - 1, last))
        for each in found
    ]
    if not spirv:  # DXC's complaints come first: the code may be too broken for the cooker to read
        return Compiled(notes=tuple(notes))
    # DXC declares capabilities in case they are needed, and leaves it to its optimizer to drop them.
    spirv = _native.optimize(spirv, unit.vulkan_minor, ["--trim-capabilities"])[0] or spirv
    entry, module = EntryPoint(unit), Module(spirv)
    keep_entry_point(module, unit.stage, unit.entry)
    _name_counters(module)
    _pass_the_payload(module)
    repairs.refuse_row_major_in_raw_buffers(entry.program, unit.code)
    code = Code(module)
    if re.search(r"\nis(nan|inf|finite)\n", unit.code):
        repairs.fix_tests_of_buffer_elements(code)
    meaning.define_integer_arithmetic(code, unit.code)
    compiled = entry.compiled(module.to_bytes(), [*notes, *_warn_of_matrix_inputs(entry, unit)])
    repairs.refuse_mixed_bit_fields(compiled)
    return compiled


def _name_counters(module: Module) -> None:
    module.undecorate(Decoration.CounterBuffer)  # it would keep an unused one alive
    for (target, member), name in module.names.items():
        if member == WHOLE and name.startswith(_COUNTER_PREFIX):
            module.names[target, member] = name.removeprefix(_COUNTER_PREFIX) + COUNTER_SUFFIX


def _pass_the_payload(module: Module) -> None:
    """DXC 1.8 fills an amplification stage's payload, but leaves it out of the dispatch."""
    for payload in module.variables(StorageClass.TaskPayloadWorkgroupEXT)[:1]:
        for each in module.body:
            if each.op == Op.EmitMeshTasksEXT and len(each.operands) == 3:
                each.operands.append(payload)


def _warn_of_matrix_inputs(entry: EntryPoint, unit: Unit) -> Iterator[Note]:
    """DXC reads one row from each location, where Direct3D reads a column unless the matrix is row_major."""
    columns = (each.element for each in entry.registers if not each.output and len(each.element.routes) > 1)
    for at in {entry.program.token(element.at) for element in columns if unit.stage == "vertex"}:
        yield Note("warning", "DXC reads this matrix by rows, and Direct3D by columns: declare it row_major", at)
