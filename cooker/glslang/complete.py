"""Gives glslang's SPIR-V what the printed HLSL could not say: users' names, locations, and arrays of descriptors."""

from itertools import count

from cooker.glslang.flat import ORDINARY, FlatInterface
from cooker.glslang.per_vertex import AT_VERTEX, read_per_vertex
from cooker.glslang.printer import names
from cooker.glslang.printer.declarations import UNBOUNDED, DeclarationPrinter
from cooker.glslang.printer.program import Printout
from cooker.glslang.stand_ins import StandIns
from cooker.glslang.tables import fill_tables
from cooker.glslang.variables import describe_variables
from cooker.glslang.wrapper import Wrapper
from cooker.model.compiler import Unit
from cooker.model.facts import COUNTER_SUFFIX, ResourceFacts, varying_subject
from cooker.spirv import meaning
from cooker.spirv.capabilities import require_indexing
from cooker.spirv.enums import BuiltIn, Capability, Decoration, Op, StorageClass
from cooker.spirv.module import WHOLE, Module, from_text, to_text
from cooker.spirv.streams import separate_streams

_DESCRIPTORS = (StorageClass.UniformConstant, StorageClass.Uniform, StorageClass.StorageBuffer)


def complete(
    spirv: bytes, source: Printout, wrapper: Wrapper, resources: dict[str, ResourceFacts], unit: Unit
) -> bytes:
    module = Module(spirv, local_names=unit.lines or bool(source.stand_ins))
    printed = module.names
    _restore_names(module, unit)
    _restore_varyings(module, wrapper.interfaces)
    module.undecorate(Decoration.CounterBuffer)  # it is invalid as glslang places it, and keeps unused ones alive
    fill_tables(module, printed, source.tables)
    meaning.zero_statics(module)
    if source.stand_ins:
        arrays = _make_arrays_of_buffers(module, resources) if "pick" in source.stand_ins else {}
        streams = [DeclarationPrinter().type(each) for each in wrapper.stream_types]
        StandIns(module, printed, arrays, resources, streams, unit).replace()
    separate_streams(module, wrapper.streams)
    _unbound_arrays(module)
    if unit.variables:
        describe_variables(module, printed, unit.code)
    if f"op_{AT_VERTEX.name}" in source.stand_ins:
        return read_per_vertex(module.to_bytes(), unit.vulkan_minor)
    return module.to_bytes()


def _restore_names(module: Module, unit: Unit) -> None:
    kept = (item for item in module.names.items() if unit.lines or item[0][0] in module)
    module.names = {key: names.original(name) for key, name in kept}
    module.entry.name = module.names[module.entry.function, WHOLE] = unit.entry


def _restore_varyings(module: Module, interfaces: list[FlatInterface]) -> None:
    """Gives each its own semantic back, and a location: the one given, or the next free one in declared order."""
    places: dict[str, tuple[int, int]] = {}
    for output in (False, True):
        sides = [interface for interface in interfaces if interface.output == output]
        registers = {side.subject(name): each for side in sides for name, each in side.registers.items()}
        elements = {subject: each.element for subject, each in registers.items() if not each.value}
        given = {element.location for element in elements.values()}
        free = (location for location in count() if location not in given)
        places |= {subject: (next(free) if e.location is None else e.location, 0) for subject, e in elements.items()}
        targets = {subject: each.element for subject, each in registers.items() if each.element.name == "SV_TARGET"}
        places |= {
            subject: (e.index if e.location is None else e.location, e.blend_index) for subject, e in targets.items()
        }

    for variable in module.variables(StorageClass.Input, StorageClass.Output):
        decorations = module.decorated(variable)
        if Decoration.BuiltIn in decorations:
            if decorations[Decoration.BuiltIn][0] not in (BuiltIn.TessLevelOuter, BuiltIn.TessLevelInner):
                decorations.pop(Decoration.Patch, None)
            module.names.pop((variable, WHOLE), None)
            continue
        semantic = to_text(decorations[Decoration.UserSemantic]).removeprefix(ORDINARY)
        output, patch = module[variable].operands[2] == StorageClass.Output, Decoration.Patch in decorations
        location, blend_index = places[varying_subject(semantic, output, patch)]
        decorations.update({Decoration.UserSemantic: from_text(semantic), Decoration.Location: [location]})
        if blend_index:
            decorations[Decoration.Index] = [blend_index]
        module.names[variable, WHOLE] = f"{'out' if output else 'in'}.{semantic}"


def _make_arrays_of_buffers(module: Module, resources: dict[str, ResourceFacts]) -> dict[int, int]:
    """With their counters. Returns the type of a pointer to one buffer, by variable."""
    arrays = {}
    for variable in module.variables(*_DESCRIPTORS):
        facts = resources.get(module.name(variable).removesuffix(COUNTER_SUFFIX))
        if facts and facts.kind in ("structured_buffer", "byte_address_buffer") and facts.count != 1:
            operands, uint = module[variable].operands, module.intern(Op.TypeInt, 32, 0)
            length = module.intern(Op.Constant, uint, facts.count or UNBOUNDED)
            array = module.add(Op.TypeArray, module.pointee(variable), length)
            arrays[variable], operands[0] = operands[0], module.intern(Op.TypePointer, operands[2], array)
            module.move_last(variable)
    return arrays


def _unbound_arrays(module: Module) -> None:
    for variable in module.variables(*_DESCRIPTORS):
        array = module[module.pointee(variable)]
        if array.op == Op.TypeArray and module.integer(array.operands[2]) == UNBOUNDED:
            array.op, array.operands = Op.TypeRuntimeArray, array.operands[:2]
            require_indexing(module, Capability.RuntimeDescriptorArray)
