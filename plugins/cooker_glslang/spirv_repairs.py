"""Repairs to the declarations in glslang's SPIR-V."""

from itertools import count

from cooker.facts import COUNTER_SUFFIX, GLOBALS, varying_subject
from cooker.spirv.accesses import find_accesses
from cooker.spirv.enums import BuiltIn, Capability, Decoration, Op, StorageClass
from cooker.spirv.module import WHOLE, Module, from_text, to_text
from cooker_glslang.flat import ORDINARY, FlatInterface
from cooker_glslang.source_repairs import BUFFER_PREFIX, UNBOUNDED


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


def unbound_arrays(module: Module) -> None:
    """Turns the stand-in length of an unbounded array of descriptors into none."""
    for variable in module.variables(StorageClass.UniformConstant, StorageClass.Uniform, StorageClass.StorageBuffer):
        array = module[module.pointee(variable)]
        if array.op == Op.TypeArray and module.integer(array.operands[2]) == UNBOUNDED:
            array.op, array.operands = Op.TypeRuntimeArray, array.operands[:2]
            _require_indexing(module, Capability.RuntimeDescriptorArray)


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
