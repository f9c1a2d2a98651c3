"""The methods of textures, buffers and streams."""

from cooker.hlsl import layout
from cooker.hlsl.lower.accesses import Accesses
from cooker.hlsl.lower.aggregates import Piece, Stream
from cooker.hlsl.lower.arithmetic import cast, joined, swizzle
from cooker.hlsl.lower.places import OutArgument, Place
from cooker.hlsl.lower.subset import plain, plain_scalar, texel
from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree.build import numeric
from cooker.hlsl.tree.nodes import Constant, Expression, Method
from cooker.hlsl.tree.types import BOOL, FLOAT, INT, UINT, VOID, Object, Scalar
from cooker.model import causes

_Values = dict[str, Expression]
_NOTHING = Constant(VOID, ())
_MAPPED = Constant(UINT.one, (1,))  # a status is 1 or 0


def lower_method(out: Accesses, found: Method) -> Expression:
    type = found.object.type
    assert isinstance(type, Object)
    read = [role for role, each in found.arguments.items() if not isinstance(each, nodes.Output)]
    written = [role for role in found.arguments if role not in read]
    if type.is_buffer:
        buffer, values, targets = out.buffer(found.object, list(found.arguments.values()))
        outputs = dict(zip(written, targets, strict=True))
        result = _of_buffer(out, found, buffer, dict(zip(read, values, strict=True)), outputs)
        if "status" in outputs:
            result = out.copy(result)
            outputs["status"].write(_MAPPED)
        return result
    (receiver, *values), targets = out.arguments([found.object, *found.arguments.values()])
    given, outputs = dict(zip(read, values, strict=True)), dict(zip(written, targets, strict=True))
    if not type.kind:
        out.act(Method(VOID, found.name, receiver, given))
        return _NOTHING
    if found.name in ("GetDimensions", "SampleCount"):
        return _dimensions(out, type, out.texture(receiver), given, outputs)
    return _read_texture(out, found, out.texture(receiver), given, outputs.get("status"))


def _dimensions(
    out: Accesses, type: Object, texture: Expression, given: _Values, outputs: dict[str, OutArgument]
) -> Expression:
    """Without outputs, it gives the number of samples."""
    roles = list(outputs) or ["width", "height", *(["elements"] if "Array" in type.keyword else []), "samples"]
    sizes = {role: out.temporary(UINT.one) for role in roles}
    out.block.append(nodes.Evaluate(out.at, Method(VOID, "GetDimensions", texture, given | sizes)))
    for role, target in outputs.items():
        target.write(sizes[role])
    return sizes[roles[-1]]


def _read_texture(
    out: Accesses, found: Method, texture: Expression, given: _Values, status: OutArgument | None
) -> Expression:
    name = {"Gather": "GatherRed", "GatherCmp": "GatherCmpRed"}.get(found.name, found.name)
    type = texel(found.type)
    if name.startswith(("Calculate", "SampleBias")) or ("clamp" in given and name != "SampleGrad"):
        out.doubt(causes.DERIVATIVE, found.at)
    elif name in ("Sample", "SampleCmp"):
        out.doubt(causes.IMPLICIT_LEVEL, found.at)
    offset = given.get("offset")
    if isinstance(offset, Constant) and not any(offset.values):
        del given["offset"]
    elif offset and name == "Load" and ("sample" in given or not isinstance(offset, Constant)):
        padding = [build.constant(INT.one, 0)] * (given["texel"].type.size - offset.type.size)
        given["texel"] = out.binary("+", given["texel"], joined([given.pop("offset"), *padding]))
    elif offset and name.startswith("Sample") and not isinstance(offset, Constant):
        out.doubt(causes.OFFSET, found.at)
    if name in ("Load", "Fetch"):
        name, given = _fetch(out, texture, given)
    if not (status or "clamp" in given or "offset0" in given or name == "GatherCmpRed"):
        return out.convert(Method(type, name, texture, given), type, found.type)

    given = {role: out.reusable(value) for role, value in given.items()}
    # With four offsets, Direct3D gathers at each, and takes the first texel of the first, and so on.
    offsets = [given.pop(f"offset{corner}") for corner in range(4) if f"offset{corner}" in given]
    results, mapped = [], []
    for arguments in [given | {"offset": each} for each in offsets] or [given]:
        results.append(out.temporary(type, Method(type, name, texture, arguments, is_sparse=bool(status))))
        if status:
            mapped.append(out.temporary(BOOL.one, nodes.Intrinsic(BOOL.one, "resident", [])))
    if status:
        status.write(cast(UINT, out.total("&&", list(mapped))))
    result = joined([swizzle(each, [corner]) for corner, each in enumerate(results)]) if offsets else results[0]
    return out.convert(result, type, found.type)


def _fetch(out: Accesses, texture: Expression, given: _Values) -> tuple[str, _Values]:
    """`Fetch` has its level apart from its coordinates, which saves joining and parting them."""
    assert isinstance(texture.type, Object)
    keyword = texture.type.keyword
    if "MS" in keyword:
        texel = cast(INT, given.get("texel") or given["coordinates"])
        return "Load", {"texel": texel, "sample": given["sample"]}
    if "offset" in given:
        return "Load", given | {"texel": out.reusable(given["texel"])}
    if whole := given.get("texel"):
        is_only_sign = isinstance(whole, nodes.Convert) and whole.operand.type is UINT.of(numeric(whole).shape)
        whole = whole.operand if isinstance(whole, nodes.Convert) and is_only_sign else whole
        given = {"coordinates": whole}
        if keyword.startswith("Texture"):
            if isinstance(whole, nodes.Construct) and whole.parts[-1].type.size == 1:
                given = {"level": whole.parts[-1], "coordinates": joined(whole.parts[:-1])}
            else:
                *rest, last = range((whole := out.reusable(whole)).type.size)
                given = {"level": swizzle(whole, [last]), "coordinates": swizzle(whole, rest)}
    return "Fetch", {role: out.reusable(value) for role, value in given.items()}


def _of_buffer(
    out: Accesses, found: Method, buffer: Place, given: _Values, outputs: dict[str, OutArgument]
) -> Expression:
    name, type = found.name, found.object.type
    assert isinstance(type, Object)
    if name == "GetDimensions":
        count = out.temporary(UINT.one)
        buffer.visit(lambda each: out.block.append(nodes.Evaluate(out.at, Method(VOID, name, each, {"count": count}))))
        outputs["count"].write(count if type.element else out.binary("*", count, 4))
        if "stride" in outputs:
            outputs["stride"].write(buffer.part(lambda each: Method(UINT.one, "Stride", each, {})).load())
        return _NOTHING
    if not type.element:
        return _of_words(out, found, buffer, {role: out.copy(value) for role, value in given.items()}, outputs)
    element = plain(type.element)
    if name == "Load":
        return buffer.part(lambda each: nodes.Index(element, each, given["index"])).load()
    value = out.copy(given["value"]) if name == "Append" else None
    position = out.temporary(UINT.one)
    counting = {"Append": "IncrementCounter", "Consume": "DecrementCounter"}.get(name, name)
    buffer.visit(lambda each: out.store(position, Method(UINT.one, counting, each, {})))
    out.note_action()
    counted = buffer.part(lambda each: nodes.Index(element, each, position))
    if value:
        counted.store(value)
    return counted.load() if name == "Consume" else position


def _of_words(
    out: Accesses, found: Method, buffer: Place, given: _Values, outputs: dict[str, OutArgument]
) -> Expression:
    name, address = found.name, given["address"]

    def load(offset: int, size: int) -> Expression:
        at = {"address": out.copy(out.binary("+", address, offset)) if offset else address}
        return buffer.part(lambda each: Method(UINT.vector(size), f"Load{size}".removesuffix("1"), each, at)).load()

    def store(offset: int, words: Expression) -> None:
        arguments = {"address": out.copy(out.binary("+", address, offset)) if offset else address}
        arguments["value"] = out.reusable(words)
        method = f"Store{words.type.size}".removesuffix("1")
        buffer.visit(lambda each: out.act(Method(VOID, method, each, arguments)))

    if name.startswith("Interlocked"):
        is_signed, original = numeric(given["value"]).scalar is INT, out.temporary(UINT.one)
        arguments = {role: cast(UINT, value) for role, value in given.items()} | {"original": original}
        method = name.replace("Store", "Exchange") + ("Signed" if is_signed else "")
        buffer.visit(lambda each: out.act(Method(VOID, method, each, arguments)))
        for target in outputs.values():
            target.write(cast(INT, original) if is_signed else original)
        return _NOTHING

    type = found.arguments["value"].type if name.startswith("Store") else found.type
    if type in [UINT.vector(size) for size in range(1, 5)]:
        if name.startswith("Load"):
            return load(0, type.size)
        store(0, given["value"])
        return _NOTHING
    scalars = [plain_scalar(each) for each in layout.scalars(type)]
    places = list(zip(scalars, layout.offsets(type, 0, found.by_rows), strict=True))
    if name.startswith("Load"):
        pieces: list[Piece] = [(_from_words(out, each, load(at, each.bits // 32)), each.one) for each, at in places]
        return Stream(out, iter(pieces), by_words=True).take(type)
    stream = Stream(out, iter([(given["value"], type)]), by_words=True)
    for scalar, at in places:
        store(at, _to_words(out, stream.vector(scalar, 1)))
    return _NOTHING


def _from_words(out: Accesses, scalar: Scalar, words: Expression) -> Expression:
    if scalar.bits == 64:
        return out.call(scalar.one, "bits", words)
    return out.call(FLOAT.one, "asfloat", words) if scalar is FLOAT else cast(scalar, words)


def _to_words(out: Accesses, value: Expression) -> Expression:
    scalar = numeric(value).scalar
    if scalar.bits == 64:
        return out.call(UINT.vector(2), "bits", value)
    return out.call(UINT.one, "asuint", value) if scalar is FLOAT else cast(UINT, value)
