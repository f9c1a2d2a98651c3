"""Two kinds of redundancy that the optimizer leaves."""

from cooker.spirv.code import Code
from cooker.spirv.enums import Op, StorageClass
from cooker.spirv.module import Module

_IMAGE = 2  # the operand that holds the image, or the sampled image, in these:
_READS = {*range(Op.SampledImage, Op.ImageRead + 1), *range(Op.Image, Op.ImageQuerySamples + 1)}


def reuse_image_loads(module: Module) -> None:
    """Within one block only: some drivers want each texture and sampler loaded in the block that uses it.

    An id that might be used in any other way stays. So may one that equals a literal, which does no harm.
    """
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


def construct_from_whole_vectors(module: Module) -> None:
    """For `float4(v, 1)`, compilers take `v` apart first. OpCompositeConstruct takes it as it is."""
    code, extract, spare = Code(module), int(Op.CompositeExtract), set()
    extracts = {each.operands[1]: each.operands[2:] for each in module.body if each.op == extract}
    for each in code.all(Op.CompositeConstruct):
        parts = each.operands
        for at in range(len(parts) - 2, 1, -1) if module[parts[0]].op == Op.TypeVector else ():
            source, *path = extracts.get(parts[at], [0])
            vector = module[code.type_of(source)] if path == [0] else None
            size = vector.operands[2] if vector and vector.op == Op.TypeVector else 0
            whole = size and [extracts.get(part) for part in parts[at : at + size]] == [
                [source, n] for n in range(size)
            ]
            if whole and size < len(parts) - 2:
                spare.update(parts[at : at + size])
                parts[at : at + size] = [source]
    if spare:
        spare -= {target for target, _ in (*module.decorations, *module.names)}
        spare.difference_update(*(each.operands[2 * (each.op == extract) :] for each in module.body))
        module.body[:] = (each for each in module.body if each.op != extract or each.operands[1] not in spare)
