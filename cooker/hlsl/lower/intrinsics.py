"""Intrinsics, in terms of the few that the subset has, and of those only for the types that it has them for."""

import math
from collections.abc import Callable
from functools import partial

from cooker.base.notes import ShaderFault
from cooker.hlsl.lower.accesses import Accesses
from cooker.hlsl.lower.arithmetic import cast, joined, row_count, spread, swizzle, truth
from cooker.hlsl.lower.subset import plain
from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree.build import numeric
from cooker.hlsl.tree.nodes import Constant, Expression
from cooker.hlsl.tree.types import BOOL, DOUBLE, FLOAT, INT, UINT, VOID, Numeric, Object
from cooker.model import causes

_Out = Accesses
_DERIVATIVES = ("ddx", "ddy", "fwidth", "Evaluate")
_ACROSS_LANES = (
    *("WavePrefixSum", "WavePrefixProduct", "WaveActiveAllEqual", "WaveReadLaneFirst", "WaveReadLaneAt"),
    *("QuadReadLaneAt", "QuadReadAcrossX", "QuadReadAcrossY", "QuadReadAcrossDiagonal"),
)


def lower_intrinsic(out: _Out, found: nodes.Intrinsic) -> Expression:
    name, (values, targets) = found.name, out.arguments(found.arguments)
    if name.startswith(_DERIVATIVES):
        out.doubt(causes.DERIVATIVE, found.at)
    elif name.startswith(("Wave", "Quad")):
        out.doubt(causes.WAVE, found.at)
    elif "Barrier" in name:
        out.doubt(causes.BARRIER, found.at)

    if name.startswith("Interlocked"):
        if not _is_shared(targets[0].output.target):
            message = f"{name} works on groupshared memory, an element of an RW buffer, or a texel that is one integer"
            raise ShaderFault(message, found.at)
        operands = [out.copy(each) for each in values]
        original = out.temporary(operands[0].type)
        name = name.replace("Store", "Exchange")
        targets[0].place.visit(lambda place: out.act(nodes.Intrinsic(VOID, name, [place, *operands, original])))
        for target in targets[1:]:
            target.write(original)
    elif targets:
        value = out.copy(values[0])
        results = [out.copy(out.by_rows(partial(each, out), value)) for each in _WITH_OUTPUTS[name]]
        for target, result in zip(targets, results, strict=False):
            target.write(result)
        return results[-1]
    elif name in _OF_WHOLE_VALUES:
        return _OF_WHOLE_VALUES[name](out, found, *values)
    elif found.type is VOID:
        out.act(nodes.Intrinsic(VOID, name, values))
    elif not values:
        return nodes.Intrinsic(plain(found.type), name, [])
    else:
        return out.by_rows(
            partial(_OF_VECTORS[name], out) if name in _OF_VECTORS else partial(out.apply, name), *values
        )
    return Constant(VOID, ())


def _is_shared(target: Expression) -> bool:
    """Only here is it known what a parameter stands for."""
    while isinstance(target, nodes.Swizzle) and target.base.type.size == 1:
        target = target.base
    if isinstance(target, nodes.Index) and isinstance(target.base.type, Object) and target.base.type.kind == "texture":
        return isinstance(target.type, Numeric)
    return build.memory_of(target) == "shared" and not (isinstance(target, nodes.Member) and target.field.bits)


def _like(value: Expression, number: float) -> Constant:
    return build.constant(value.type, number)


def _is_narrow(value: Expression) -> bool:
    return numeric(value).scalar.bits == 32


def _extreme(name: str, out: _Out, a: Expression, b: Expression) -> Expression:
    if _is_narrow(a):
        return out.apply(name, a, b)
    a, b = out.reusable(a), out.reusable(b)
    beats = out.binary("<" if name == "min" else ">", b, a)
    if numeric(a).scalar is DOUBLE:  # a NaN loses
        beats = out.binary("||", beats, out.binary("!=", a, a))
    return out.select(beats, b, a)


def _clamp(out: _Out, x: Expression, low: Expression, high: Expression) -> Expression:
    if _is_narrow(x) and not (isinstance(low, Constant) and isinstance(high, Constant) and _any_above(low, high)):
        return out.apply("clamp", x, low, high)
    return _extreme("min", out, _extreme("max", out, x, low), high)


def _any_above(low: Constant, high: Constant) -> bool:
    return any(a > b for a, b in zip(low.values, high.values, strict=True))


def _abs(out: _Out, x: Expression) -> Expression:
    if numeric(x).scalar.kind == "uint":
        return x
    if _is_narrow(x):
        return out.apply("abs", x)
    x = out.reusable(x)
    if numeric(x).scalar.is_integer:
        sign = out.copy(out.binary(">>", x, 63))
        return out.binary("-", out.binary("^", x, sign), sign)
    return out.select(out.binary("<=", x, 0), out.binary("-", _like(x, 0), x), x)


def _sign(out: _Out, x: Expression) -> Expression:
    if numeric(x).scalar in (FLOAT, INT):
        return cast(INT, out.apply("sign", x))
    x = out.reusable(x)
    return out.binary("-", cast(INT, out.binary(">", x, 0)), cast(INT, out.binary("<", x, 0)))


def _mad(out: _Out, a: Expression, b: Expression, c: Expression) -> Expression:
    return out.apply("mad", a, b, c) if numeric(a).scalar is FLOAT else out.binary("+", out.binary("*", a, b), c)


def _power(out: _Out, x: Expression, y: Expression) -> Expression:
    """Direct3D squares by a multiplication, so that a negative number works."""
    if isinstance(y, Constant) and set(y.values) == {2}:
        return out.binary("*", x := out.reusable(x), x)
    return out.apply("pow", x, y)


def _dot(out: _Out, a: Expression, b: Expression) -> Expression:
    if numeric(a).scalar is FLOAT and a.type.size > 1:
        return out.call(FLOAT.one, "dot", a, b)
    return out.total("+", out.components(out.binary("*", a, b)))


def _length(out: _Out, x: Expression) -> Expression:
    return out.call(FLOAT.one, "length", x) if x.type.size > 1 else out.apply("abs", x)


def _distance(out: _Out, a: Expression, b: Expression) -> Expression:
    return out.call(FLOAT.one, "distance", a, b) if a.type.size > 1 else out.apply("abs", out.binary("-", a, b))


def _of_directions(name: str, out: _Out, *values: Expression) -> Expression:
    """A scalar goes as a vector along x. The last argument of `refract` is a scalar in any case."""
    if values[0].type.size > 1:
        return out.apply(name, *values)
    count = 2 if name == "refract" else len(values)
    vectors = [joined([each, _like(each, 0)]) for each in values[:count]]
    return swizzle(out.apply(name, *vectors, *values[count:]), [0])


def _dst(out: _Out, a: Expression, b: Expression) -> Expression:
    (_, ay, az, _), (_, by, _, bw) = out.components(a), out.components(b)
    return joined([_like(ay, 1), out.binary("*", ay, by), az, bw])


def _test(name: str, out: _Out, x: Expression) -> Expression:
    return out.call(BOOL.of(numeric(x).shape), name, x)


def _is_finite(out: _Out, x: Expression) -> Expression:
    x = out.reusable(x)
    return build.unary("!", out.binary("||", _test("isnan", out, x), _test("isinf", out, x)))


def _reinterpret(name: str, out: _Out, x: Expression) -> Expression:
    scalar = {"asint": INT, "asuint": UINT, "asfloat": FLOAT}[name]
    if FLOAT in (scalar, numeric(x).scalar) and scalar is not numeric(x).scalar:
        return out.call(scalar.of(numeric(x).shape), name, x)
    return cast(scalar, x)


def _exponent(out: _Out, x: Expression) -> Expression:
    biased = out.binary("&", out.binary(">>", _reinterpret("asint", out, x), 23), 0xFF)
    return out.select(out.binary("!=", x, 0), cast(FLOAT, out.binary("-", biased, 126)), _like(x, 0))


def _mantissa(out: _Out, x: Expression) -> Expression:
    bits = out.binary("|", out.binary("&", _reinterpret("asuint", out, x), 0x807FFFFF), 0x3F000000)
    return out.select(out.binary("!=", x, 0), _reinterpret("asfloat", out, bits), _like(x, 0))


def _half_of_double(half: int, out: _Out, x: Expression) -> Expression:
    return out.by_components(lambda each: swizzle(out.call(UINT.vector(2), "bits", each), [half]), x)


def _across_lanes(name: str, out: _Out, x: Expression, *lane: Expression) -> Expression:
    scalar = numeric(x).scalar
    if name == "QuadReadLaneAt" and not isinstance(lane[0], Constant):  # Vulkan 1.1 needs a constant for that one
        first = out.binary("&", nodes.Intrinsic(UINT.one, "WaveGetLaneIndex", []), ~3)
        name, lane = "WaveReadLaneAt", (out.binary("|", first, out.binary("&", lane[0], 3)),)
    value = out.copy(cast(UINT if scalar is BOOL else scalar, x))
    if name == "WaveActiveAllEqual":
        return out.by_components(lambda each: out.call(BOOL.one, name, each), value)
    return cast(scalar, out.apply(name, value, *lane))


def _all_or_any(name: str, out: _Out, value: Expression) -> Expression:
    vectors = out.rows(value) if row_count(value.type) else [value]
    each = [out.call(BOOL.one, name, truth(row)) if row.type.size > 1 else truth(row) for row in vectors]
    return out.total("&&" if name == "all" else "||", each)


def _clip(out: _Out, found: nodes.Intrinsic, value: Expression) -> Expression:
    is_negative = _all_or_any("any", out, out.by_rows(lambda row: out.binary("<", row, 0), value))
    out.block.append(nodes.If(out.at, is_negative, [nodes.Jump(out.at, "discard")], []))
    out.doubt(causes.DISCARD, found.at)
    out.note_action()
    return Constant(VOID, ())


def _multiply(out: _Out, found: nodes.Intrinsic, a: Expression, b: Expression) -> Expression:
    left, right = (numeric(each) for each in found.arguments)
    if not right.is_matrix or right.columns == 1:  # one column
        if isinstance(a.type, Numeric) and a.type.is_matrix and a.type.scalar is FLOAT:
            return out.call(plain(found.type), "mul", a, b)
        b = out.reusable(b) if left.rows > 1 else b
        return joined([_dot(out, row, b) for row in out.rows_of(a, left)])
    if isinstance(b.type, Numeric) and b.type.is_matrix and b.type.scalar is FLOAT:
        return out.call(plain(found.type), "mul", a, b)
    below = [out.reusable(row) for row in out.rows_of(b, right)]
    rows = []
    for row in out.rows_of(a, left):
        terms = zip(below, out.components(row), strict=True)
        rows.append(out.total("+", [out.binary("*", each, spread(factor, right.columns)) for each, factor in terms]))
    return out.matrix(rows) if len(rows) > 1 else rows[0]


def _transpose(out: _Out, found: nodes.Intrinsic, value: Expression) -> Expression:
    if not row_count(value.type):
        return value
    if isinstance(value.type, Numeric) and value.type.scalar is FLOAT:
        return out.call(plain(found.type), "transpose", value)
    return out.matrix([joined(list(column)) for column in zip(*map(out.components, out.rows(value)), strict=True)])


def _determinant(out: _Out, found: nodes.Intrinsic, value: Expression) -> Expression:
    return out.call(FLOAT.one, "determinant", value) if value.type.size > 1 else value


def _non_uniform(out: _Out, found: nodes.Intrinsic, value: Expression) -> Expression:
    out.doubt(causes.NON_UNIFORM, found.at)
    return value


_OF_WHOLE_VALUES: dict[str, Callable[..., Expression]] = {
    "any": lambda out, found, value: _all_or_any("any", out, value),
    "all": lambda out, found, value: _all_or_any("all", out, value),
    "clip": _clip,
    "mul": _multiply,
    "transpose": _transpose,
    "determinant": _determinant,
    "NonUniformResourceIndex": _non_uniform,
}
# A function for each output, and then one for the result.
_WITH_OUTPUTS: dict[str, list[Callable[[_Out, Expression], Expression]]] = {
    "sincos": [lambda out, x: out.apply("sin", x), lambda out, x: out.apply("cos", x)],
    "modf": [lambda out, x: out.apply("trunc", x), lambda out, x: out.binary("-", x, out.apply("trunc", x))],
    "frexp": [_exponent, _mantissa],
    "asuint": [partial(_half_of_double, 0), partial(_half_of_double, 1)],
}
# Any other keeps its name, and has its first argument's type.
_OF_VECTORS: dict[str, Callable[..., Expression]] = {
    **{"abs": _abs, "sign": _sign, "clamp": _clamp, "mad": _mad, "pow": _power, "isfinite": _is_finite},
    **{"dot": _dot, "length": _length, "distance": _distance, "dst": _dst},
    **{name: partial(_extreme, name) for name in ("min", "max")},
    **{name: partial(_of_directions, name) for name in ("normalize", "reflect", "refract", "faceforward")},
    **{name: partial(_test, name) for name in ("isnan", "isinf")},
    **{name: partial(_reinterpret, name) for name in ("asint", "asuint", "asfloat")},
    **{name: partial(_across_lanes, name) for name in _ACROSS_LANES},
    "saturate": lambda out, x: _clamp(out, x, _like(x, 0), _like(x, 1)),
    "rcp": lambda out, x: out.binary("/", _like(x, 1), x),
    "log10": lambda out, x: out.binary("*", out.apply("log2", x), math.log10(2)),
    "ldexp": lambda out, x, exponent: out.binary("*", x, out.apply("exp2", exponent)),
    "fmod": lambda out, a, b: out.binary("%", a, b),
    "fma": lambda out, a, b, c: out.apply("fma" if numeric(a).scalar is DOUBLE else "mad", a, b, c),
    "countbits": lambda out, x: out.apply("countbits", cast(UINT, x)),
    "firstbitlow": lambda out, x: out.apply("firstbitlow", cast(UINT, x)),
    "firstbithigh": lambda out, x: cast(UINT, out.apply("firstbithigh", x)),
    "f16tof32": lambda out, x: out.by_components(lambda each: out.call(FLOAT.one, "f16tof32", each), x),
    "f32tof16": lambda out, x: out.by_components(lambda each: out.call(UINT.one, "f32tof16", each), x),
    "asdouble": lambda out, *halves: out.by_components(
        lambda *two: out.call(DOUBLE.one, "bits", joined([*two])), *halves
    ),
    "CheckAccessFullyMapped": lambda out, status: truth(status),
    "EvaluateAttributeCentroid": lambda out, x: out.apply("EvaluateAttributeAtCentroid", x),
    "WaveActiveBallot": lambda out, x: out.call(UINT.vector(4), "WaveActiveBallot", x),
    "WaveActiveCountBits": lambda out, x: out.call(UINT.one, "WaveActiveCountBits", x),
    "WavePrefixCountBits": lambda out, x: out.call(UINT.one, "WavePrefixCountBits", x),
}
