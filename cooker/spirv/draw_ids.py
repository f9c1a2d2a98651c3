"""Converts vertex and instance ids. Vulkan's include the offsets of the draw, and Direct3D's do not."""

from cooker.spirv.accesses import find_accesses, splice
from cooker.spirv.built_ins import add_built_in, find_built_in, has_built_in, remove_variable
from cooker.spirv.capabilities import declare
from cooker.spirv.enums import BuiltIn, Capability, Op, StorageClass
from cooker.spirv.module import Instruction, Module

_OFFSETS = {BuiltIn.VertexIndex: BuiltIn.BaseVertex, BuiltIn.InstanceIndex: BuiltIn.BaseInstance}
_INPUT = StorageClass.Input


def subtract_draw_offsets(module: Module) -> None:
    """Makes the vertex and instance indices count from 0 in each draw, as Direct3D's ids do."""
    after: dict[int, list[Instruction]] = {}
    for index, offset in _OFFSETS.items():
        if not (variable := find_built_in(module, index, _INPUT)):
            continue
        base = find_built_in(module, offset, _INPUT) or add_built_in(module, offset, _INPUT, module.pointee(variable))
        for load in (each for each in module.in_body(Op.Load) if each.operands[2] == variable):
            (type_id, result, _), loaded = load.operands[:3], module.new_id()
            load.operands[1] = module.new_id()
            after[id(load)] = [
                Instruction(Op.Load, [module.pointee(base), loaded, base]),
                Instruction(Op.ISub, [type_id, result, load.operands[1], loaded]),
            ]
    splice(module, {}, after)
    settle_draw_parameters(module)


def keep_draw_offsets(module: Module) -> None:
    """Removes each subtraction of a draw's offset from its index. An offset that other code reads is kept."""
    for index, offset in _OFFSETS.items():
        variable, base = (find_built_in(module, each, _INPUT) for each in (index, offset))
        if not variable or not base:
            continue
        accesses = find_accesses(module)
        indices, bases = ({use.instruction.operands[1] for use in accesses[each]} for each in (variable, base))
        for each in module.in_body(Op.ISub):
            if each.operands[2] in indices and each.operands[3] in bases:
                each.op, each.operands[3:] = Op.CopyObject if _has_type(module, each, variable) else Op.Bitcast, []
        loads = {id(use.instruction) for use in accesses[base]}
        if all(bases.isdisjoint(each.operands) for each in module.body if id(each) not in loads):
            module.body[:] = (each for each in module.body if id(each) not in loads)
            module.remove_annotations(bases)
            remove_variable(module, base)
    settle_draw_parameters(module)


def _has_type(module: Module, value: Instruction, variable: int) -> bool:
    return value.operands[0] == module.pointee(variable)


def settle_draw_parameters(module: Module) -> None:
    """Declares the DrawParameters capability if the module has a built-in that needs it, and removes it otherwise.

    A shader that never reads an id so needs no device feature for it.
    """
    if has_built_in(module, *_OFFSETS.values(), BuiltIn.DrawIndex):
        declare(module, Capability.DrawParameters)
    else:
        module.forgo(Capability.DrawParameters, "SPV_KHR_shader_draw_parameters")
