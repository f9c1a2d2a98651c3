"""Flips the y of the position output, because clip space points up in Direct3D and down in Vulkan."""

from collections.abc import Iterator

from cooker.base.notes import ShaderFault
from cooker.spirv.accesses import Access, Accesses, find_accesses, splice
from cooker.spirv.enums import BuiltIn, Decoration, Op, StorageClass
from cooker.spirv.module import Instruction, Module
from cooker.spirv.types import type_at, without_arrays

_Y = 1


def flip_y(module: Module, accesses: Accesses) -> None:
    """Negates y wherever the code writes the position output, and again wherever the code reads it back."""
    before: dict[int, list[Instruction]] = {}
    after: dict[int, list[Instruction]] = {}
    for variable, depth, access in _position_accesses(module, accesses):
        instruction, operands = access.instruction, access.instruction.operands
        component = [module.integer(index) for index in access.indices[depth:]]
        if len(access.indices) < depth or None in component or instruction.op not in (Op.Load, Op.Store):
            raise ShaderFault("cannot flip y in a position that is written this way: set 'invert_y: false'")
        if component not in ([], [_Y]):
            continue
        type_id, flipped = type_at(module, module.pointee(variable), access.indices), module.new_id()
        if instruction.op == Op.Store:
            before[id(instruction)] = _negate_y(module, type_id, operands[1], flipped)
        else:
            after[id(instruction)] = _negate_y(module, type_id, flipped, operands[1])
        operands[1] = flipped
    splice(module, before, after)


def _position_accesses(module: Module, accesses: Accesses) -> Iterator[tuple[int, int, Access]]:
    """Yields each access to the position, after its variable and the number of indices that lead to the vector."""
    for variable in module.variables(StorageClass.Output):
        element, arrays = without_arrays(module, module.pointee(variable))
        uses = [access for access in accesses[variable] if not access.makes_pointer]
        if module.decoration(variable, Decoration.BuiltIn) == BuiltIn.Position:
            yield from ((variable, len(arrays), use) for use in uses)
        for member in range(len(module[element].operands) - 1):
            if module.decoration(element, Decoration.BuiltIn, member) == BuiltIn.Position:
                inside = (
                    use for use in uses if [*map(module.integer, use.indices[len(arrays) :][:1])] in ([], [member])
                )
                yield from ((variable, len(arrays) + 1, use) for use in inside)


def _negate_y(module: Module, type_id: int, value: int, result: int) -> list[Instruction]:
    if module[type_id].op != Op.TypeVector:
        return [Instruction(Op.FNegate, [type_id, result, value])]
    scalar, y, negated = module[type_id].operands[1], module.new_id(), module.new_id()
    return [
        Instruction(Op.CompositeExtract, [scalar, y, value, _Y]),
        Instruction(Op.FNegate, [scalar, negated, y]),
        Instruction(Op.CompositeInsert, [type_id, result, negated, value, _Y]),
    ]


def undo_flip(module: Module) -> None:
    """Removes the flip of y from a module whose header has `y_flipped`, by flipping it once more."""
    flip_y(module, find_accesses(module))
