"""Makes the header of a module that is laid out. It leaves `requires` empty, since that needs the finished module."""

import struct
from collections.abc import Iterable
from itertools import pairwise

from cooker.base.notes import ShaderFault
from cooker.model.facts import Facts
from cooker.model.header import Descriptor, DescriptorCounts, Header, SlotMasks, SpecializationConstant
from cooker.model.options import Options
from cooker.spirv import varyings
from cooker.spirv.addresses import addressed_structs
from cooker.spirv.descriptors import ResourceLayout
from cooker.spirv.enums import BuiltIn, Capability, Decoration, ExecutionMode, Op, StorageClass
from cooker.spirv.module import Module
from cooker.spirv.types import number, variable_sizes

_MASK_BITS, _MOST = 64, 0xFFFFFFFF
_PRIMITIVES: dict[int, str] = {
    ExecutionMode.InputPoints: "point",
    ExecutionMode.InputLines: "line",
    ExecutionMode.InputLinesAdjacency: "lineadj",
    ExecutionMode.Triangles: "triangle",
    ExecutionMode.InputTrianglesAdjacency: "triangleadj",
}
_PAYLOADS = StorageClass.RayPayloadKHR, StorageClass.IncomingRayPayloadKHR, StorageClass.TaskPayloadWorkgroupEXT
_UNPACK = {"half": "e", "float": "f", "double": "d", "int": "i", "uint": "I", "int64_t": "q", "uint64_t": "Q"}
_UNPACK |= {"int16_t": "h", "uint16_t": "H"}


def reflect(module: Module, stage: str, resources: ResourceLayout, facts: Facts, options: Options) -> Header:
    interface = varyings.read_interface(module, stage)
    descriptors = resources.descriptors
    primitive = module.mode(*_PRIMITIVES) if stage == "geometry" else None
    payload = _largest(module, *_PAYLOADS)
    callable_data = _largest(module, StorageClass.CallableDataKHR, StorageClass.IncomingCallableDataKHR)
    return Header(
        entry_point=module.entry.name,
        vulkan=options.vulkan,
        requires=(),
        descriptors=descriptors,
        descriptor_counts=_count(descriptors),
        slot_masks=SlotMasks(**{kind: _mask(descriptors, kind) for kind in SlotMasks.__struct_fields__}),
        push_constants=resources.push_constants,
        specialization_constants=_by_id(_specialization_constants(module)),
        inputs=varyings.describe(interface.inputs),
        outputs=varyings.describe(interface.outputs),
        builtin_inputs=tuple(sorted(interface.builtin_inputs)),
        builtin_outputs=tuple(sorted(interface.builtin_outputs)),
        workgroup_size=_workgroup_size(module),
        patch_control_points=facts.patch_control_points or (interface.output_vertices if stage == "hull" else None),
        input_primitive=_PRIMITIVES[primitive[0]] if primitive else None,
        wave_size=facts.wave_size,
        y_flipped=options.invert_y,
        output_vertices=interface.output_vertices,
        shared_memory=_shared_memory(module),
        shader_record=resources.shader_record,
        payload_size=max(payload, 0 if stage == "callable" else facts.incoming_size),
        attribute_size=_largest(module, StorageClass.HitAttributeKHR),
        callable_data_size=max(callable_data, facts.incoming_size if stage == "callable" else 0),
        addressed_structs=addressed_structs(module) if facts.addressed is None else facts.addressed,
        output_primitives=primitives[1] if (primitives := module.mode(ExecutionMode.OutputPrimitivesEXT)) else 0,
    )


def _count(descriptors: tuple[Descriptor, ...]) -> DescriptorCounts:
    def total(*words: str) -> int:
        return sum(each.count for each in descriptors if any(word in each.descriptor_type for word in words))

    return DescriptorCounts(
        images=total("image", "sampler", "attachment"),
        buffers=total("uniform_buffer", "storage_buffer"),
        texel_buffers=total("texel_buffer"),
    )


def _mask(descriptors: tuple[Descriptor, ...], kind: str) -> tuple[int, int]:
    mask, slots = 0, 2 * _MASK_BITS
    for each in descriptors:
        is_combined = kind == "s" and each.sampler
        register, space = (each.sampler_register, each.sampler_space) if is_combined else (each.register, each.space)
        if register and register[0] == kind and not space:
            mask |= (1 << min(each.count or slots, slots)) - 1 << min(int(register[1:]), slots)
    high, low = divmod(mask % (1 << slots), 1 << _MASK_BITS)
    return low, high


def _specialization_constants(module: Module) -> Iterable[SpecializationConstant]:
    for each in module.in_globals(Op.SpecConstant, Op.SpecConstantTrue, Op.SpecConstantFalse):
        type_id, result, *words = each.operands
        numeric, spec_id = number(module, type_id), module.decoration(result, Decoration.SpecId)
        if numeric and spec_id is not None:
            code = _UNPACK.get(numeric.base, "I" if numeric.kind == "uint" else "i")
            data = struct.pack(f"<{len(words)}I", *words)
            default = struct.unpack_from(f"<{code}", data)[0] if words else each.op == Op.SpecConstantTrue
            name = module.name(result)
            yield SpecializationConstant(name=name, id=spec_id, type=numeric.base, size=numeric.width, default=default)


def _by_id(constants: Iterable[SpecializationConstant]) -> tuple[SpecializationConstant, ...]:
    """Sorts the constants by id. Those that share an id must have one size, since they get the same bytes."""
    ordered = tuple(sorted(constants, key=lambda constant: constant.id))
    for first, second in pairwise(ordered):
        if first.id == second.id and first.size != second.size:
            raise ShaderFault(f"'{first.name}' and '{second.name}' both have the id {first.id}, but differ in size")
    return ordered


def _workgroup_size(module: Module) -> tuple[int, int, int] | None:
    """Returns the size of a workgroup. Where a specialization constant gives it, that constant's default is used."""
    mode = module.mode(ExecutionMode.LocalSize, ExecutionMode.LocalSizeId)
    if not mode:
        return None
    constants = mode[1:] if mode[0] == ExecutionMode.LocalSizeId else []
    for each in module.in_globals(Op.ConstantComposite, Op.SpecConstantComposite):  # the built-in overrides the mode
        if module.decoration(each.operands[1], Decoration.BuiltIn) == BuiltIn.WorkgroupSize:
            constants = each.operands[2:]
    x, y, z = [module[constant].operands[2] for constant in constants] or mode[1:]
    return x, y, z


def _shared_memory(module: Module) -> int:
    """Returns the bytes of shared memory. Blocks with an explicit layout overlap, so only the largest counts."""
    if Capability.WorkgroupMemoryExplicitLayoutKHR in module.capabilities:
        return _largest(module, StorageClass.Workgroup)
    return min(sum(variable_sizes(module, StorageClass.Workgroup)), _MOST)


def _largest(module: Module, *storage: int) -> int:
    return min(max(variable_sizes(module, *storage), default=0), _MOST)
