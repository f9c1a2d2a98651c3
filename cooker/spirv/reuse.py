"""Removes repeated loads of a texture or a sampler within one block.

The optimizer leaves them all, because some drivers want each load in the block that uses it.
"""

from cooker.spirv.enums import Op, StorageClass
from cooker.spirv.module import Module

_IMAGE = 2  # the operand that holds the image, or the sampled image, in these:
_READS = {*range(Op.SampledImage, Op.ImageRead + 1), *range(Op.Image, Op.ImageQuerySamples + 1)}


def reuse_image_loads(module: Module) -> None:
    """An id that might be used in any other way stays. So may one that equals a literal, which does no harm."""
    resources = set(module.variables(StorageClass.UniformConstant))
    if not resources:
        return
    load, label, sampled_image = int(Op.Load), int(Op.Label), int(Op.SampledImage)
    firsts: dict[tuple[int, ...], int] = {}
    replaced: dict[int, int] = {}
    other_uses = {target for (target, _), decorations in module.decorations.items() if decorations}
    other_uses.update(target for target, _ in module.names)
    for each in module.body:
        op, operands = each.op, each.operands
        if op == label:
            firsts.clear()
        elif op in _READS:
            end = len(operands) if op == sampled_image else _IMAGE + 1
            operands[_IMAGE:end] = (replaced.get(operand, operand) for operand in operands[_IMAGE:end])
        elif op != load:
            other_uses.update(operands)
        is_candidate = op == sampled_image or (op == load and operands[2] in resources)
        if is_candidate and operands[1] not in other_uses:
            first = firsts.setdefault((op, operands[0], *operands[2:]), operands[1])
            replaced |= {operands[1]: first} if first != operands[1] else {}
    if unused := replaced.keys() - other_uses:
        module.body[:] = (
            each for each in module.body if each.op not in (load, sampled_image) or each.operands[1] not in unused
        )
