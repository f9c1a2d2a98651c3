"""Makes writes to a UAV visible across barriers, as they are in Direct3D.

In Direct3D, the threads of a group see each other's writes to a UAV after a device barrier. In Vulkan a barrier orders
only the accesses to what is decorated Coherent, so a driver may keep an old value of anything else.
"""

from cooker.spirv.accesses import Accesses
from cooker.spirv.enums import Decoration, Op, StorageClass
from cooker.spirv.module import Module
from cooker.spirv.resources import Resource, is_writable

_BUFFERS_OR_IMAGES = 0x40 | 0x800  # these memory semantics make a barrier cover buffers and images
_IMAGE_READS = (Op.ImageRead, Op.ImageSparseRead)


def make_coherent_across_barriers(module: Module, resources: list[Resource], accesses: Accesses) -> None:
    """If the stage has a device barrier, this decorates each resource that it both reads and changes as Coherent."""
    semantics = (module.integer(each.operands[-1]) for each in module.in_body(Op.ControlBarrier, Op.MemoryBarrier))
    if not any(each and each & _BUFFERS_OR_IMAGES for each in semantics):
        return
    _make_addressed_coherent(module)
    sources = {each.operands[1]: each.operands[2] for each in module.in_body(Op.CopyObject)}
    read = {sources.get(each.operands[2], each.operands[2]) for each in module.in_body(*_IMAGE_READS)}
    written = {sources.get(each.operands[0], each.operands[0]) for each in module.in_body(Op.ImageWrite)}
    for resource in (each for each in resources if is_writable(module, each.variables[0], each.descriptor_type)):
        uses = [use.instruction for each in resource.variables for use in accesses[each] if not use.makes_pointer]
        loaded = {each.operands[1] for each in uses if each.op == Op.Load}
        is_image = resource.descriptor_type != "storage_buffer"
        others = [each.op for each in uses if each.op not in (Op.Load, Op.ArrayLength)]
        has_atomics = any(op != Op.Store for op in others)
        reads = bool(loaded & read if is_image else loaded)
        writes = bool(loaded & written) if is_image else Op.Store in others
        if reads + writes + has_atomics > 1:
            for variable in resource.variables:
                module.decorated(variable)[Decoration.Coherent] = []


def _make_addressed_coherent(module: Module) -> None:
    """Decorates every struct behind a buffer address as Coherent, since any two addresses may be the same."""
    pointers = module.in_globals(Op.TypePointer)
    targets = {each.operands[2] for each in pointers if each.operands[1] == StorageClass.PhysicalStorageBuffer}
    for struct in (module[target] for target in sorted(targets) if module[target].op == Op.TypeStruct):
        for member in range(len(struct.operands) - 1):
            module.decorated(struct.operands[0], member)[Decoration.Coherent] = []
