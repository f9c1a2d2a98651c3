"""Finds how a module's code reaches its global variables, and changes a variable's type together with that code."""

from msgspec import Struct

from cooker.spirv.enums import Op
from cooker.spirv.module import WHOLE, Instruction, Module
from cooker.spirv.types import ARRAYS, part_types, type_at, without_arrays

_CHAINS = {Op.AccessChain, Op.InBoundsAccessChain, Op.CopyObject}
_AGGREGATES = (Op.TypeStruct, Op.TypeArray, Op.TypeMatrix)
# These are the kinds of type that `retype` replaces. Each slice selects the operands that are types themselves.
_REPLACEABLE: dict[int, slice] = {
    **dict.fromkeys((Op.TypeImage, *ARRAYS), slice(1, 2)),
    **{Op.TypeStruct: slice(1, None), Op.TypePointer: slice(2, 3)},
}
_OF_TYPES = (Op.TypeFunction, Op.TypeSampledImage)
# For each instruction that reads or writes through a pointer, the slice selects the operands that are pointers.
_POINTERS = {
    **dict.fromkeys((*range(Op.AtomicLoad, Op.AtomicXor + 1), Op.AtomicFAddEXT), slice(2, 3)),
    **dict.fromkeys((Op.Load, Op.ArrayLength, Op.ImageTexelPointer), slice(2, 3)),
    **dict.fromkeys((Op.Store, Op.AtomicStore), slice(0, 1)),
    Op.CopyMemory: slice(0, 2),
    Op.FunctionCall: slice(3, None),
}


class Access(Struct):
    instruction: Instruction
    indices: tuple[int, ...]
    """The ids of all indices on the way from the variable to this instruction."""

    @property
    def makes_pointer(self) -> bool:
        return self.instruction.op in _CHAINS


Accesses = dict[int, list[Access]]
"""The accesses to each global variable, by the variable's id and in the order of the code."""


def find_accesses(module: Module) -> Accesses:
    accesses: Accesses = {each.operands[1]: [] for each in module.in_globals(Op.Variable)}
    pointers: dict[int, tuple[int, tuple[int, ...]]] = {variable: (variable, ()) for variable in accesses}
    for instruction in module.in_body(*_CHAINS, *_POINTERS):
        operands = instruction.operands
        if instruction.op in _CHAINS:
            if base := pointers.get(operands[2]):
                variable, indices = pointers[operands[1]] = base[0], (*base[1], *operands[3:])
                accesses[variable].append(Access(instruction, indices))
        elif where := _POINTERS.get(instruction.op):
            for variable, indices in (pointers[operand] for operand in operands[where] if operand in pointers):
                accesses[variable].append(Access(instruction, indices))
    return accesses


def splice(module: Module, before: dict[int, list[Instruction]], after: dict[int, list[Instruction]]) -> None:
    """Inserts code before and after instructions of the body. The keys are the Python `id()` of those instructions."""
    if before or after:
        module.body[:] = [
            new for old in module.body for new in (*before.get(id(old), ()), old, *after.get(id(old), ()))
        ]


def copy_type(module: Module, type_id: int, parts: list[int]) -> int:
    """Returns a copy of a struct or array type that is made of the types `parts`. Names and decorations are kept."""
    old = module[type_id]
    copy = module.add(Op(old.op), *parts, *old.operands[1 + len(parts) :])
    for member in range(WHOLE, len(parts)):
        module.decorated(copy, member).update(module.decorated(type_id, member))
        if (type_id, member) in module.names:
            module.names[copy, member] = module.name(type_id, member)
    return copy


def retype(module: Module, variable: int, accesses: list[Access], element: int, storage: int | None = None) -> None:
    """Gives a variable the type `element`, or another storage class, and adapts the code that accesses it.

    The new type must have the same shape as the old one. For an array of variables, it is the type of each element.
    """
    definition, old = module[variable], module.pointee(variable)
    new = element
    for array in reversed(without_arrays(module, old)[1]):
        new = array if module[array].operands[1] == new else copy_type(module, array, [new])
    storage = definition.operands[2] if storage is None else storage
    definition.operands[0], definition.operands[2] = module.intern(Op.TypePointer, storage, new), storage
    module.move_last(variable)

    before: dict[int, list[Instruction]] = {}
    after: dict[int, list[Instruction]] = {}
    for access in accesses:
        instruction, operands = access.instruction, access.instruction.operands
        was, now = type_at(module, old, access.indices), type_at(module, new, access.indices)
        if access.makes_pointer:
            operands[0] = module.intern(Op.TypePointer, storage, now)
        elif was != now and instruction.op == Op.Store:
            code = before[id(instruction)] = []
            operands[1] = _convert(module, operands[1], was, now, code)
        elif was != now and instruction.op == Op.Load and module[was].op in _AGGREGATES:
            code = after[id(instruction)] = []
            result, operands[:2] = operands[1], (now, module.new_id())
            _convert(module, operands[1], now, was, code)
            code[-1].operands[1] = result
        elif was != now and instruction.op == Op.Load:
            operands[0] = now
            for copy in (each for each in module.in_body(Op.CopyObject) if each.operands[2] == operands[1]):
                copy.operands[0] = now
    splice(module, before, after)


def drop_unused_types(module: Module) -> None:
    """Removes the types that `retype` left unused.

    They would still need capabilities, and have their layout checked.
    """
    used = {each.operands[0] for each in module.body if each.operands}  # this includes every result type
    used.update(each.operands[0] for each in module.in_globals(Op.TypeForwardPointer))
    unused = set()
    for each in reversed(module.globals):
        if each.op in _REPLACEABLE and each.operands[0] not in used:
            unused.add(each.operands[0])
        elif each.operands:
            used.update(each.operands[_REPLACEABLE.get(each.op, slice(0, None if each.op in _OF_TYPES else 1))])
    if unused:
        module.remove(unused)


def _convert(module: Module, value: int, source: int, target: int, code: list[Instruction]) -> int:
    if source == target:
        return value
    parts = []
    for index, types in enumerate(zip(part_types(module, source), part_types(module, target), strict=True)):
        part = module.new_id()
        code.append(Instruction(Op.CompositeExtract, [types[0], part, value, index]))
        parts.append(_convert(module, part, *types, code))
    code.append(Instruction(Op.CompositeConstruct, [target, module.new_id(), *parts]))
    return code[-1].operands[1]
