"""Prints reads and queries of images as intrinsics.

GLSL's own functions lack many combinations, and accept only constant offsets.
"""

from cooker.glslang.printer.globals import image_type
from cooker.glslang.printer.printer import Operand, Printer, Printers, literal, word
from cooker.lowered import expressions as e
from cooker.lowered.operations import Query
from cooker.lowered.resources import Image, Sampler
from cooker.lowered.types import Struct
from cooker.spirv.enums import Capability, Dim, Op

# These bits announce the optional operands of an instruction. The operands follow in the order of their bits.
_BIAS, _LEVEL, _GRADIENTS, _CONSTANT_OFFSET, _OFFSET, SAMPLE, _LEAST_LEVEL = 0x1, 0x2, 0x4, 0x8, 0x10, 0x40, 0x80

_QUERIES = {Query.SIZE: Op.ImageQuerySize, Query.LEVELS: Op.ImageQueryLevels, Query.SAMPLES: Op.ImageQuerySamples}

Operands = list[e.Expression | Operand]
Optional = dict[int, list[e.Expression]]


def image_operand(printer: Printer, use: e.Use[Image]) -> Operand:
    """Returns an image as the operand of an intrinsic.

    The parameter of a storage image is `writeonly`, because only then does GLSL allow it to have no format.
    """
    type = image_type(use.resource)
    if use.resource.has_sampler:
        return Operand(type, printer.instruction(Op.Image, type, _sampled(printer, use, None)))
    return Operand(f"writeonly {type}" if use.resource.is_storage else type, printer.descriptor(use))


def _sampled(printer: Printer, image: e.Use[Image], sampler: e.Use[Sampler] | None, compares: bool = False) -> Operand:
    if not sampler:
        return Operand(image_type(image.resource, with_sampler=True), printer.descriptor(image))
    type = image_type(image.resource, with_sampler=True) + ("Shadow" if compares else "")
    return Operand(type, f"{type}({printer.descriptor(image)}, {printer.descriptor(sampler)})")


def _read(printer: Printer, read: e.ImageRead, name: str, first: Operands, more: Optional) -> str:
    if is_sparse := isinstance(read.type, Struct):
        printer.require(Capability.SparseResidency)
    last: Operands = [literal(sum(more)), *(each for bit in sorted(more) for each in more[bit])] if more else []
    return printer.instruction(Op[f"Image{'Sparse' if is_sparse else ''}{name}"], read.type, *first, *last)


def _offset(printer: Printer, offset: e.Expression | None) -> Optional:
    """Returns the optional operand for a texel offset.

    If an offset only turns out to be constant later, the optimizer makes a constant offset of it.
    """
    if not offset:
        return {}
    if isinstance(offset, e.Constant):
        return {_CONSTANT_OFFSET: [offset]}
    printer.require(Capability.ImageGatherExtended)
    return {_OFFSET: [offset]}


def _fetch(printer: Printer, fetch: e.Fetch) -> str:
    use = fetch.texel.image
    if use.resource.dimension == Dim.SubpassData:
        sample = f", int({printer.text(fetch.texel.sample)})" if fetch.texel.sample else ""
        return f"subpassLoad({printer.descriptor(use)}{sample})"
    more = {bit: [each] for bit, each in ((_LEVEL, fetch.level), (SAMPLE, fetch.texel.sample)) if each}
    name = "Read" if use.resource.is_storage else "Fetch"
    return _read(printer, fetch, name, [image_operand(printer, use), fetch.texel.coordinates], more)


def _sample(printer: Printer, sample: e.Sample) -> str:
    more, detail = _offset(printer, sample.offset), sample.detail
    if isinstance(detail, e.Bias):
        more[_BIAS] = [detail.bias]
    elif isinstance(detail, e.Level):
        more[_LEVEL] = [detail.level]
    elif detail:
        more[_GRADIENTS] = [detail.x, detail.y]
    if sample.least_level:
        printer.require(Capability.MinLod)
        more[_LEAST_LEVEL] = [sample.least_level]
    level = "Explicit" if _LEVEL in more or _GRADIENTS in more else "Implicit"
    image = _sampled(printer, sample.texel.image, sample.sampler, compares=bool(sample.reference))
    first: Operands = [image, sample.texel.coordinates, *filter(None, [sample.reference])]
    return _read(printer, sample, f"Sample{'Dref' if sample.reference else ''}{level}Lod", first, more)


def _gather(printer: Printer, gather: e.Gather) -> str:
    image = _sampled(printer, gather.texel.image, gather.sampler, compares=bool(gather.reference))
    first: Operands = [image, gather.texel.coordinates, gather.reference or word(gather.component)]
    name = "DrefGather" if gather.reference else "Gather"
    return _read(printer, gather, name, first, _offset(printer, gather.offset))


def _level_of_detail(printer: Printer, query: e.LevelOfDetail) -> str:
    printer.require(Capability.ImageQuery)
    image = _sampled(printer, query.texel.image, query.sampler)
    return printer.instruction(Op.ImageQueryLod, query.type, image, query.texel.coordinates)


def _query(printer: Printer, query: e.ImageQuery) -> str:
    printer.require(Capability.ImageQuery)
    if query.level:
        return printer.instruction(Op.ImageQuerySizeLod, query.type, image_operand(printer, query.image), query.level)
    return printer.instruction(_QUERIES[query.query], query.type, image_operand(printer, query.image))


PRINTERS: Printers = {
    e.Fetch: _fetch,
    e.Sample: _sample,
    e.Gather: _gather,
    e.LevelOfDetail: _level_of_detail,
    e.ImageQuery: _query,
}
