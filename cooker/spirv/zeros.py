"""Spells out each OpConstantNull as zeros, because SPIRV-Tools wrongly folds a vector that has a null component."""

import struct

from cooker.spirv.enums import Op
from cooker.spirv.module import MAX_PARTS, Instruction, Module

_NULL = struct.pack("<I", 3 << 16 | Op.ConstantNull)


def spell_out_zeros(spirv: bytes) -> bytes:
    if _NULL not in spirv:
        return spirv
    module = Module(spirv)
    ordered: list[Instruction] = []
    zeros: dict[int, int] = {}

    def zero(type_id: int) -> int:
        if type_id not in zeros:
            constant = Instruction(Op.ConstantNull, [type_id, module.new_id()])
            spell_out(constant)
            zeros[type_id] = constant.operands[1]
        return zeros[type_id]

    def spell_out(constant: Instruction) -> None:
        op, (_, *operands) = module[constant.operands[0]].op, module[constant.operands[0]].operands
        count = module.integer(operands[1]) if op == Op.TypeArray else None
        if op == Op.TypeBool:
            constant.op = Op.ConstantFalse
        elif op in (Op.TypeInt, Op.TypeFloat):
            constant.op, constant.operands[2:] = Op.Constant, [0] * (1 + (operands[0] > 32))
        elif op in (Op.TypeVector, Op.TypeMatrix) or (count and count <= MAX_PARTS):
            constant.op, constant.operands[2:] = Op.ConstantComposite, [zero(operands[0])] * (count or operands[1])
        elif op == Op.TypeStruct and operands:
            constant.op, constant.operands[2:] = Op.ConstantComposite, [zero(each) for each in operands]
        ordered.append(constant)

    for each in module.globals:
        if each.op == Op.ConstantNull:
            spell_out(each)
        else:
            ordered.append(each)
    module.globals = ordered
    return module.to_bytes()
