"""Merges the blocks of root constants that Direct3D gives a stage into Vulkan's one block of push constants."""

from collections.abc import Mapping

from cooker.spirv.accesses import find_accesses, splice
from cooker.spirv.blocks import read_field
from cooker.spirv.enums import Decoration, Op, StorageClass
from cooker.spirv.module import Instruction, Module
from cooker.spirv.types import type_at


def merge_blocks(module: Module, rooms: Mapping[int, range]) -> None:
    """Replaces the variables in `rooms` with one block, in which each has its range of bytes.

    The members that do not fit in their range must be unused, and are left out.
    """
    kept = [
        (variable, index)
        for variable, room in rooms.items()
        for index, member in enumerate(read_field(module, module.pointee(variable), None).members)
        if member.offset + member.size <= len(room)
    ]
    uint = module.intern(Op.TypeInt, 32, 0)
    positions = {member: module.intern(Op.Constant, uint, at) for at, member in enumerate(kept)}
    block = module.add(Op.TypeStruct, *(module[module.pointee(variable)].operands[1 + at] for variable, at in kept))
    module.decorated(block)[Decoration.Block] = []
    for at, (variable, index) in enumerate(kept):
        old = module.decorated(module.pointee(variable), index)
        module.decorated(block, at).update(
            old | {Decoration.Offset: [old[Decoration.Offset][0] + rooms[variable].start]}
        )
        module.names[block, at] = module.name(module.pointee(variable), index)
    merged = module.add(Op.Variable, _pointer_to(module, block), StorageClass.PushConstant)

    def load(result: int, path: tuple[int, ...]) -> list[Instruction]:
        type_id, pointer = type_at(module, block, path), module.new_id()
        chain = Instruction(Op.AccessChain, [_pointer_to(module, type_id), pointer, merged, *path])
        return [chain, Instruction(Op.Load, [type_id, result, pointer])]

    before: dict[int, list[Instruction]] = {}
    uses = find_accesses(module)
    for variable in rooms:
        for use in (each for each in uses[variable] if not each.makes_pointer):
            type_id, result = use.instruction.operands[:2]
            if use.indices:
                code = load(result, (positions[variable, module.integer(use.indices[0]) or 0], *use.indices[1:]))
            else:
                parts = {module.new_id(): at for (owner, _), at in positions.items() if owner == variable}
                code = [each for part, at in parts.items() for each in load(part, (at,))]
                code.append(Instruction(Op.CompositeConstruct, [type_id, result, *parts]))
            before[id(use.instruction)] = code
    splice(module, before, {})
    gone = {id(use.instruction) for variable in rooms for use in uses[variable]}
    module.body[:] = (each for each in module.body if id(each) not in gone)
    interface = module.entry.interface
    interface[:] = [*(each for each in interface if each not in rooms), *([merged] if module.version >= (1, 4) else [])]
    module.remove(set(rooms))


def _pointer_to(module: Module, type_id: int) -> int:
    return module.intern(Op.TypePointer, StorageClass.PushConstant, type_id)
