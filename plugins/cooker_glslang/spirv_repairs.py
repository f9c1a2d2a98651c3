"""Repairs to glslang's SPIR-V, before the optimizer can build on its faults."""

import math
import struct
from itertools import count

from cooker.compiler import Unit
from cooker.facts import COUNTER_SUFFIX, GLOBALS, ResourceFacts, varying_subject
from cooker.spirv.accesses import find_accesses, splice
from cooker.spirv.blocks import read_field
from cooker.spirv.enums import BuiltIn, Capability, Decoration, Op, StorageClass
from cooker.spirv.module import WHOLE, Instruction, Module, from_text, to_text
from cooker.spirv.packing import Field, Rules, pack
from cooker.spirv.types import number
from cooker_glslang.flat import ORDINARY, FlatInterface
from cooker_glslang.source_repairs import BUFFER_PREFIX, UNBOUNDED

_PLAIN_DATA = {Op.TypeBool, Op.TypeInt, Op.TypeFloat, Op.TypeVector, Op.TypeMatrix}


def restore_names(module: Module, entry: str) -> None:
    module.entry.name = module.names[module.entry.function, WHOLE] = entry
    for key, name in module.names.items():
        module.names[key] = GLOBALS if name == "$Global" else name.removeprefix(BUFFER_PREFIX)


def restore_varyings(module: Module, interfaces: list[FlatInterface]) -> None:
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
            continue
        semantic = to_text(decorations[Decoration.UserSemantic]).removeprefix(ORDINARY)
        output, patch = module[variable].operands[2] == StorageClass.Output, Decoration.Patch in decorations
        location, blend_index = places[varying_subject(semantic, output, patch)]
        decorations.update({Decoration.UserSemantic: from_text(semantic), Decoration.Location: [location]})
        if blend_index:
            decorations[Decoration.Index] = [blend_index]
        module.names[variable, WHOLE] = f"{'out' if output else 'in'}.{semantic}"


def release_counters(module: Module) -> None:
    """The decoration that ties a counter to its buffer is invalid as glslang places it, and keeps unused ones alive."""
    module.undecorate(Decoration.CounterBuffer)


def lay_out_counters(module: Module) -> None:
    """Once a function takes a buffer with a counter, the counters' type lacks its offset."""
    for (struct_id, member), name in module.names.items():
        if name == COUNTER_SUFFIX and member == 0:
            module.decorated(struct_id, member)[Decoration.Offset] = [0]


def zero_statics(module: Module) -> None:
    """A static starts at zero in Direct3D. glslang leaves it undefined."""
    plain: set[int] = set()
    for each in module.globals:
        parts = each.operands[1:2] if each.op == Op.TypeArray else each.operands[1:]
        if each.op in _PLAIN_DATA or (each.op in (Op.TypeArray, Op.TypeStruct) and plain.issuperset(parts)):
            plain.add(each.operands[0])
    for variable in module.variables(StorageClass.Private):
        if module.pointee(variable) in plain and not module[variable].operands[3:]:
            module[variable].operands.append(module.intern(Op.ConstantNull, module.pointee(variable)))
            module.move_last(variable)


def unbound_arrays(module: Module) -> None:
    """Turns the stand-in length of an unbounded array of descriptors into none."""
    for variable in module.variables(StorageClass.UniformConstant, StorageClass.Uniform, StorageClass.StorageBuffer):
        array = module[module.pointee(variable)]
        if array.op == Op.TypeArray and module.integer(array.operands[2]) == UNBOUNDED:
            array.op, array.operands = Op.TypeRuntimeArray, array.operands[:2]
            _require_indexing(module, Capability.RuntimeDescriptorArray)


def fix_remainders(module: Module) -> None:
    """HLSL's remainder has the sign of the dividend. glslang emits the forms that take the divisor's.

    OpSRem would not do for integers: Vulkan leaves it undefined for negative operands.
    """
    before = {}
    results = _results(module)
    for each in module.body:
        if each.op == Op.FMod:
            each.op = Op.FRem
            _fold_remainder(module, each, results)
        elif each.op == Op.SMod:
            type_id, result, dividend, divisor = each.operands
            quotient, multiple = module.new_id(), module.new_id()
            before[id(each)] = [
                Instruction(Op.SDiv, [type_id, quotient, dividend, divisor]),
                Instruction(Op.IMul, [type_id, multiple, quotient, divisor]),
            ]
            each.op, each.operands = Op.ISub, [type_id, result, dividend, multiple]
    splice(module, before, {})


def fix_atomic_types(module: Module) -> None:
    """glslang does not convert between int and uint around an atomic operation."""
    before: dict[int, list[Instruction]] = {}
    after: dict[int, list[Instruction]] = {}
    results = _results(module)

    def convert(user: Instruction, at: int, wanted: int) -> None:
        if results[user.operands[at]].operands[0] != wanted:
            cast = Instruction(Op.Bitcast, [wanted, module.new_id(), user.operands[at]])
            before.setdefault(id(user), []).append(cast)
            user.operands[at] = cast.operands[1]

    atomics = set()
    for each in module.body:
        if Op.AtomicExchange <= each.op <= Op.AtomicXor:
            pointee = module[results[each.operands[2]].operands[0]].operands[2]
            each.operands[0] = pointee
            atomics.add(each.operands[1])
            for at in range(6 if each.op == Op.AtomicCompareExchange else 5, len(each.operands)):
                convert(each, at, pointee)
        elif each.op == Op.Store and each.operands[1] in atomics:
            convert(each, 1, module[results[each.operands[0]].operands[0]].operands[2])
    splice(module, before, after)


def fix_structure_strides(module: Module, resources: dict[str, ResourceFacts], unit: Unit) -> None:
    """`GetDimensions` of a structured buffer gives the stride of glslang's own layout."""
    results = _results(module)
    contents = {
        module.pointee(variable): resources[module.name(variable)].contents
        for variable in module.variables(StorageClass.Uniform, StorageClass.StorageBuffer)
        if module.name(variable) in resources and resources[module.name(variable)].kind == "structured_buffer"
    }
    rules = Rules(in_registers=False, d3d=unit.packing == "d3d", relaxed=unit.vulkan_minor > 0)
    for at, each in enumerate(module.body):
        block = module[results[each.operands[2]].operands[0]].operands[2] if each.op == Op.ArrayLength else 0
        if block in contents:
            array = read_field(module, module[block].operands[1], contents[block], (block, 0))
            stores = (later for later in module.body[at : at + 200] if later.op == Op.Store)
            _, stride = next(stores), next(stores, None)
            if stride and stride.operands[1] in module:
                packed = pack(Field(members=(array,)), rules).members[0].stride
                stride.operands[1] = _constant(module, module[stride.operands[1]].operands[0], packed)


def mark_non_uniform(module: Module) -> None:
    """Stands in for NonUniformResourceIndex: every computed index into an array of descriptors counts as one."""
    accesses = find_accesses(module)
    marked = set()
    for variable in module.variables(StorageClass.UniformConstant, StorageClass.Uniform, StorageClass.StorageBuffer):
        if module[module.pointee(variable)].op in (Op.TypeArray, Op.TypeRuntimeArray):
            computed = (use for use in accesses[variable] if use.indices and module.integer(use.indices[0]) is None)
            marked |= {use.instruction.operands[1] for use in computed if use.instruction.op != Op.Store}
    for each in module.body:
        if each.op in (Op.SampledImage, Op.Image) and not marked.isdisjoint(each.operands[2:]):
            marked.add(each.operands[1])
    for result in sorted(marked):
        module.decorated(result)[Decoration.NonUniform] = []
        _require_indexing(module, Capability.ShaderNonUniform)


def _require_indexing(module: Module, capability: Capability) -> None:
    module.require(capability, "SPV_EXT_descriptor_indexing" if module.version < (1, 5) else None)


def _results(module: Module) -> dict[int, Instruction]:
    """Each instruction that has a type, by its result. No other instruction starts with a type's id."""
    types = {each.operands[0] for each in module.globals if Op.TypeVoid <= each.op <= Op.TypePointer}
    typed = (each for each in (*module.globals, *module.body) if len(each.operands) > 1 and each.operands[0] in types)
    return {each.operands[1]: each for each in typed if not Op.TypeVoid <= each.op <= Op.TypeFunction}


def _constant(module: Module, type_id: int, value: float) -> int:
    found = number(module, type_id)
    bits = struct.unpack("<I", struct.pack("<f", value))[0] if found and found.kind == "float" else int(value)
    return module.intern(Op.Constant, type_id, bits)


def _fold_remainder(module: Module, remainder: Instruction, results: dict[int, Instruction]) -> None:
    """The optimizer does not fold OpFRem."""

    def value(result: int) -> float:
        found = results[result]
        kind = number(module, found.operands[0])
        if found.op == Op.Constant and kind and kind.base in ("float", "int"):
            return float(struct.unpack("<f" if kind.base == "float" else "<i", struct.pack("<I", found.operands[2]))[0])
        if found.op == Op.ConvertSToF and kind and kind.base == "float":
            return value(found.operands[2])
        if found.op == Op.FMul and 1.0 in (factors := [value(factor) for factor in found.operands[2:]]):
            return math.prod(factors)
        return math.nan

    dividend, divisor = map(value, remainder.operands[2:])
    if math.isfinite(dividend) and math.isfinite(divisor) and divisor:
        remainder.op = Op.CopyObject
        remainder.operands[2:] = [_constant(module, remainder.operands[0], math.fmod(dividend, divisor))]
