"""Lowers the methods of textures, typed buffers and subpass inputs."""

from cooker.hlsl.lower import context
from cooker.hlsl.lower.arithmetic import components, operate, total
from cooker.hlsl.lower.descriptors import Choice, Descriptor, check_count
from cooker.hlsl.lower.emitter import Emitter
from cooker.hlsl.lower.evaluator import Evaluator
from cooker.hlsl.lower.methods import Operands, operands_of
from cooker.hlsl.lower.texels import from_texel
from cooker.hlsl.lower.types import pair
from cooker.hlsl.lower.values import NOTHING, cast, filled, joined, part_of, scalar_in, swizzle, uint
from cooker.hlsl.tree import nodes
from cooker.hlsl.tree import types as hlsl
from cooker.lowered.expressions import (
    Apply,
    Bias,
    Constant,
    Construct,
    Convert,
    Expression,
    Fetch,
    Gather,
    Gradients,
    ImageQuery,
    ImageRead,
    Level,
    LevelOfDetail,
    Sample,
    Texel,
)
from cooker.lowered.operations import Function, Query
from cooker.lowered.types import BOOL, FLOAT, INT, UINT
from cooker.model import causes

_Values = dict[str, Expression]

_CHANNELS = {"GatherGreen": 1, "GatherBlue": 2, "GatherAlpha": 3}
_EXTENTS = ("width", "height", "depth", "elements")


def lower_texture_method(evaluator: Evaluator, method: nodes.Method) -> Expression:
    out = evaluator.out
    type, operands = method.object.type, operands_of(evaluator, method)
    assert isinstance(type, hlsl.Object)
    image, inputs, outputs = operands
    if method.name == "SampleCount":
        return _query(image, Query.SAMPLES)
    if method.name == "GetDimensions":
        _write_dimensions(out, type, operands)
        return NOTHING

    sampler = evaluator.choice(method.arguments["sampler"], inputs.pop("sampler")) if "sampler" in inputs else None
    if isinstance(offset := inputs.get("offset"), Constant) and not any(offset.values):
        del inputs["offset"]
    samples = method.name.startswith(("Sample", "Gather", "Calculate"))
    if not samples:
        inputs = _operands_of_fetch(out, type, inputs)
    if not image.only or (sampler and not sampler.only) or "offset0" in inputs:
        inputs = {role: out.reusable(value) for role, value in inputs.items()}
    status = out.temporary(UINT.one) if "status" in outputs else None
    if samples:
        result = _sampled(evaluator, method, image, sampler, inputs, status)
    else:
        result = _fetched(out, method, image, inputs, status)
    if status:
        result = out.copy(result)
        outputs["status"].write(status)
    return result


def _query(image: Choice, query: Query, size: int = 1, level: Expression | None = None) -> Expression:
    return image.read(lambda each: ImageQuery(UINT.vector(size), each.image(), query, level))


def _write_dimensions(out: Emitter, type: hlsl.Object, operands: Operands) -> None:
    image, inputs, outputs = operands
    level = out.reusable(inputs.get("level") or uint(0)) if _has_levels(type) else None
    extents = [role for role in outputs if role in _EXTENTS]
    sizes = components(out, out.copy(_query(image, Query.SIZE, len(extents), level)))
    for role, size in zip(extents, sizes, strict=True):
        outputs[role].write(size)
    for role, query in (("levels", Query.LEVELS), ("samples", Query.SAMPLES)):
        if role in outputs:
            outputs[role].write(_query(image, query))


def _has_levels(type: hlsl.Object) -> bool:
    return type.keyword.startswith("Texture") and "MS" not in type.keyword


def _operands_of_fetch(out: Emitter, type: hlsl.Object, inputs: _Values) -> _Values:
    """Returns the inputs of a fetch, with the mip level split from the coordinates and the offset added to them."""
    if whole := inputs.pop("texel", None):
        if isinstance(whole, Convert) and whole.operand.type is UINT.vector(whole.type.size):
            whole = whole.operand  # Vulkan takes unsigned coordinates too
        if not _has_levels(type):
            inputs["coordinates"] = whole
        elif isinstance(whole, Construct) and whole.parts[-1].type.size == 1:
            inputs |= {"level": whole.parts[-1], "coordinates": joined(whole.parts[:-1])}
        else:
            *rest, last = range((whole := out.reusable(whole)).type.size)
            inputs |= {"level": swizzle(whole, [last]), "coordinates": swizzle(whole, rest)}
    # Only a subpass input has no coordinates. It is read at the pixel's own position, which is (0, 0).
    coordinates = inputs.setdefault("coordinates", filled(INT.vector(2), 0))
    if offset := inputs.pop("offset", None):
        padded = joined([offset, *[filled(INT.one, 0)] * (coordinates.type.size - offset.type.size)])
        inputs["coordinates"] = operate(out, "+", coordinates, cast(scalar_in(coordinates), padded))
    return inputs


def _fetched(
    out: Emitter, method: nodes.Method, image: Choice, inputs: _Values, status: Expression | None
) -> Expression:
    if method.name == "SubpassLoad":
        out.doubt(causes.SUBPASS, method.at)

    def read(descriptor: Descriptor) -> Expression:
        texel = Texel(descriptor.image(), inputs["coordinates"], inputs.get("sample"))
        fetch = Fetch(texel.image.resource.scalar.vector(4), texel, inputs.get("level"))
        return from_texel(out, _with_status(out, [fetch], status)[0], method.type)

    return image.read(read)


def _sampled(
    evaluator: Evaluator,
    method: nodes.Method,
    image: Choice,
    sampler: Choice | None,
    inputs: _Values,
    status: Expression | None,
) -> Expression:
    out = evaluator.out
    name, reference = method.name, inputs.get("reference")
    check_count(len(image.descriptors) * len(sampler.descriptors if sampler else [None]), method.at)
    detail = _detail(evaluator, method, inputs) if name.startswith("Sample") else None
    takes_derivatives = not name.startswith("Gather") and not isinstance(detail, Level | Gradients)
    if name.startswith("Calculate"):
        out.doubt(causes.DERIVATIVE, method.at)

    def read(texture: Descriptor, through: Descriptor | None = None) -> Expression:
        texel, using = Texel(texture.image(), inputs["coordinates"]), through.sampler() if through else None
        scalar, offset = texel.image.resource.scalar, inputs.get("offset")
        if name.startswith("Calculate"):
            return swizzle(LevelOfDetail(FLOAT.vector(2), texel, using), [int(name.endswith("Unclamped"))])
        if name.startswith("Sample"):
            type = scalar.vector(1 if reference else 4)
            sample = Sample(type, texel, using, detail, reference, offset, inputs.get("clamp"))
            return from_texel(out, _with_status(out, [sample], status)[0], method.type)
        # With four offsets, Direct3D gathers at each, and takes the first texel of the first, and so on.
        offsets = [inputs[f"offset{corner}"] for corner in range(4)] if "offset0" in inputs else [offset]
        gathers = [Gather(scalar.vector(4), texel, using, _CHANNELS.get(name, 0), reference, each) for each in offsets]
        texels = _with_status(out, [*gathers], status)
        corners = [swizzle(each, [corner]) for corner, each in enumerate(texels)] if len(texels) > 1 else texels
        return from_texel(out, joined(corners), method.type)

    early = takes_derivatives and not status
    if not sampler:  # the texture is a combined image sampler
        return image.read(read, early)
    return image.read(lambda texture: sampler.read(lambda through: read(texture, through), early), early)


def _detail(evaluator: Evaluator, method: nodes.Method, inputs: _Values) -> Bias | Level | Gradients | None:
    out = evaluator.out
    if "offset" in inputs and not isinstance(inputs["offset"], Constant):
        out.doubt(causes.OFFSET, method.at)
    if "ddx" in inputs:
        return Gradients(inputs["ddx"], inputs["ddy"])
    if "Level" in method.name:
        return Level(inputs.get("lod") or filled(FLOAT.one, 0))
    if "bias" in inputs or "clamp" in inputs:
        out.doubt(causes.DERIVATIVE, method.at)
        return Bias(inputs["bias"]) if "bias" in inputs else None
    out.doubt(causes.IMPLICIT_LEVEL, method.at)
    return None if evaluator.ask(context.has_derivatives) else Level(filled(FLOAT.one, 0))


def _with_status(out: Emitter, reads: list[ImageRead], status: Expression | None) -> list[Expression]:
    """Returns the texels that the reads give.

    `status`, if there is one, is set to 1 if all are mapped, and else to 0.
    """
    if not status:
        return [*reads]
    for read in reads:
        read.type = pair(INT.one, scalar_in(read).vector(read.type.size))
    results = [out.copy(read) for read in reads]
    mapped = total(out, "&&", [Apply(BOOL.one, Function.IS_RESIDENT, [part_of(each, 0)]) for each in results])
    out.store(status, cast(UINT, mapped))
    return [part_of(each, 1) for each in results]
