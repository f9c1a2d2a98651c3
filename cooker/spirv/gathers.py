"""Repairs gathers with four offsets, for which Vulkan's ConstOffsets and Direct3D pick different texels."""

from cooker.spirv.code import Code
from cooker.spirv.enums import Op
from cooker.spirv.module import Instruction

_CONST_OFFSET, _CONST_OFFSETS = 0x8, 0x20  # these are bits of the image operands
_SPARSE = (Op.ImageSparseGather, Op.ImageSparseDrefGather)
_MASK = 5  # the position of the image operands


def split_gathers(code: Code) -> None:
    """Turns each gather that has ConstOffsets into four gathers with one offset each.

    Direct3D gathers at each offset, and takes the first texel of the first gather, the second of the second, and so on.
    ConstOffsets would take the same corner of all four.
    """
    module = code.module
    for each in code.all(Op.ImageGather, Op.ImageDrefGather, *_SPARSE):
        if each.operands[_MASK : _MASK + 1] != [_CONST_OFFSETS]:
            continue
        whole, common = each.operands[0], each.operands[2:_MASK]
        offsets = _offsets(code, module[each.operands[_MASK + 1]])
        gathers = [code.before(each, Op(each.op), whole, *common, _CONST_OFFSET, offset) for offset in offsets]
        is_sparse = each.op in _SPARSE
        vector, path = (module[whole].operands[2], [1]) if is_sparse else (whole, [])
        scalar = module[vector].operands[1]
        parts = [code.before(each, Op.CompositeExtract, scalar, one, *path, at) for at, one in enumerate(gathers)]
        if is_sparse:
            parts = [_status(code, each, gathers), code.before(each, Op.CompositeConstruct, vector, *parts)]
        each.op, each.operands[2:] = Op.CompositeConstruct, parts
    code.commit()


def _offsets(code: Code, array: Instruction) -> list[int]:
    if array.op == Op.ConstantNull:
        return [code.constant(code.module[array.operands[0]].operands[1], 0)] * 4
    return array.operands[2:]


def _status(code: Code, user: Instruction, gathers: list[int]) -> int:
    """Returns one residency code for all the gathers. If one of them is not mapped, it is the code of that one."""
    word, truth = code.module[user.operands[0]].operands[1], code.module.intern(Op.TypeBool)
    status, *others = (code.before(user, Op.CompositeExtract, word, each, 0) for each in gathers)
    for other in others:
        is_mapped = code.before(user, Op.ImageSparseTexelsResident, truth, status)
        status = code.before(user, Op.Select, word, is_mapped, other, status)
    return status
