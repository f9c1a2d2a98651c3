"""Lowers the intrinsics that only compute a value from their arguments."""

import math
from collections.abc import Callable
from functools import partial

from cooker.hlsl.lower.aggregates import rows_of
from cooker.hlsl.lower.arithmetic import by_components, components, matrix, operate, rows, total
from cooker.hlsl.lower.bits import OF_BITS
from cooker.hlsl.lower.emitter import Emitter
from cooker.hlsl.lower.types import in_full, lowered, pair
from cooker.hlsl.lower.values import (
    apply,
    cast,
    joined,
    like,
    part_of,
    reinterpret,
    row_count,
    scalar_in,
    spread,
    swizzle,
    unary,
    vector_type,
)
from cooker.hlsl.tree import build, nodes
from cooker.lowered.expressions import Apply, Constant, Expression
from cooker.lowered.operations import Function, UnaryOperator
from cooker.lowered.types import BOOL, DOUBLE, FLOAT, INT, UINT, Matrix, Scalar

_SAME_NAMES = "acos asin atan atan2 ceil clamp cos cosh cross degrees exp exp2 floor fma log log2 max min"
_SAME_NAMES += " radians sin sinh sqrt step tan tanh trunc"
_FUNCTIONS = {name: Function[name.upper()] for name in _SAME_NAMES.split()} | {
    **{"frac": Function.FRACT, "lerp": Function.MIX},
    **{"round": Function.ROUND_EVEN, "rsqrt": Function.INVERSE_SQRT, "smoothstep": Function.SMOOTH_STEP},
}


def _abs(out: Emitter, x: Expression) -> Expression:
    return x if scalar_in(x).kind == "uint" else apply(Function.ABS, x)


def _sign(out: Emitter, x: Expression) -> Expression:
    if scalar_in(x).kind == "uint":
        return cast(INT, cast(BOOL, x))
    return cast(INT, apply(Function.SIGN, x))


def _mad(out: Emitter, a: Expression, b: Expression, c: Expression) -> Expression:
    if in_full(scalar_in(a)) in (FLOAT, Scalar.FLOAT16):
        return apply(Function.FMA, a, b, c)
    return operate(out, "+", operate(out, "*", a, b), c)


def _power(out: Emitter, x: Expression, y: Expression) -> Expression:
    """Lowers `pow`. Direct3D computes a square by multiplying, so that it works for a negative number."""
    if isinstance(y, Constant) and set(y.values) == {2}:
        return operate(out, "*", x := out.reusable(x), x)
    return apply(Function.POW, x, y)


def _dot(out: Emitter, a: Expression, b: Expression) -> Expression:
    if scalar_in(a).is_float and a.type.size > 1:
        return Apply(scalar_in(a).one, Function.DOT, [a, b])
    return total(out, "+", components(out, operate(out, "*", a, b)))


def _length(out: Emitter, x: Expression) -> Expression:
    return Apply(scalar_in(x).one, Function.LENGTH, [x]) if x.type.size > 1 else _abs(out, x)


def _distance(out: Emitter, a: Expression, b: Expression) -> Expression:
    return Apply(scalar_in(a).one, Function.DISTANCE, [a, b]) if a.type.size > 1 else _abs(out, operate(out, "-", a, b))


def _of_directions(function: Function, out: Emitter, *values: Expression) -> Expression:
    """Applies a function of directions, such as `reflect`.

    A scalar is passed as a vector along x. The last argument of `refract` always stays a scalar.
    """
    if values[0].type.size > 1:
        return apply(function, *values)
    count = 2 if function is Function.REFRACT else len(values)
    vectors = [joined([each, like(each, 0)]) for each in values[:count]]
    return swizzle(apply(function, *vectors, *values[count:]), [0])


def _dst(out: Emitter, a: Expression, b: Expression) -> Expression:
    (_, ay, az, _), (_, by, _, bw) = components(out, a), components(out, b)
    return joined([like(ay, 1), operate(out, "*", ay, by), az, bw])


def _giving(scalar: Scalar, function: Function, out: Emitter, x: Expression) -> Expression:
    return Apply(scalar.vector(x.type.size), function, [x])


def _is_finite(out: Emitter, x: Expression) -> Expression:
    x = out.reusable(x)
    is_nan, is_infinite = (_giving(BOOL, each, out, x) for each in (Function.IS_NAN, Function.IS_INFINITE))
    return unary(UnaryOperator.NOT, operate(out, "||", is_nan, is_infinite))


def _to_half(out: Emitter, x: Expression) -> Expression:
    return by_components(out, lambda each: Apply(UINT.one, Function.PACK_HALVES, [joined([each, like(each, 0)])]), x)


def _from_half(out: Emitter, x: Expression) -> Expression:
    return by_components(out, lambda each: swizzle(Apply(FLOAT.vector(2), Function.UNPACK_HALVES, [each]), [0]), x)


def _as_double(out: Emitter, low: Expression, high: Expression) -> Expression:
    return by_components(out, lambda *halves: reinterpret(DOUBLE, joined([*halves])), low, high)


def _half_of_double(half: int, out: Emitter, x: Expression) -> Expression:
    return by_components(out, lambda each: swizzle(reinterpret(UINT, each), [half]), x)


def _part_of_frexp(part: int, out: Emitter, x: Expression) -> Expression:
    full = cast(FLOAT, x)
    both = Apply(pair(vector_type(full), INT.vector(x.type.size)), Function.FREXP, [full])
    return cast(scalar_in(x), part_of(both, part))


def all_or_any(function: Function, out: Emitter, value: Expression) -> Expression:
    vectors = [cast(BOOL, row) for row in (rows(out, value) if row_count(value.type) else [value])]
    per_row = [Apply(BOOL.one, function, [row]) if row.type.size > 1 else row for row in vectors]
    return total(out, "&&" if function is Function.ALL else "||", per_row)


def _multiply(out: Emitter, call: nodes.Intrinsic, a: Expression, b: Expression) -> Expression:
    left, right = (build.numeric(each) for each in call.arguments)
    is_column = not right.is_matrix or right.columns == 1
    if isinstance((a if is_column else b).type, Matrix):
        return Apply(lowered(call.type), Function.PRODUCT, [a, b])
    if is_column:
        b = out.reusable(b) if left.rows > 1 else b
        return joined([_dot(out, row, b) for row in rows_of(out, a, left)])
    below = [out.reusable(row) for row in rows_of(out, b, right)]
    result = []
    for row in rows_of(out, a, left):
        terms = zip(below, components(out, row), strict=True)
        result.append(total(out, "+", [operate(out, "*", each, spread(by, right.columns)) for each, by in terms]))
    return matrix(out, result) if len(result) > 1 else result[0]


def _transpose(out: Emitter, call: nodes.Intrinsic, value: Expression) -> Expression:
    if not row_count(value.type):
        return value
    if isinstance(value.type, Matrix):
        return Apply(lowered(call.type), Function.TRANSPOSE, [value])
    cells = [components(out, row) for row in rows(out, value)]
    return matrix(out, [joined(list(column)) for column in zip(*cells, strict=True)])


def _determinant(out: Emitter, call: nodes.Intrinsic, value: Expression) -> Expression:
    return Apply(lowered(call.type), Function.DETERMINANT, [value]) if value.type.size > 1 else value


def _directly(function: Function, out: Emitter, *values: Expression) -> Expression:
    return apply(function, *values)


OF_WHOLE_VALUES: dict[str, Callable[..., Expression]] = {
    "any": lambda out, call, value: all_or_any(Function.ANY, out, value),
    "all": lambda out, call, value: all_or_any(Function.ALL, out, value),
    "mul": _multiply,
    "transpose": _transpose,
    "determinant": _determinant,
}

WITH_OUTPUTS: dict[str, list[Callable[[Emitter, Expression], Expression]]] = {
    "sincos": [partial(_directly, Function.SIN), partial(_directly, Function.COS)],
    "modf": [partial(_directly, Function.TRUNC), lambda out, x: operate(out, "-", x, apply(Function.TRUNC, x))],
    "frexp": [partial(_part_of_frexp, 1), partial(_part_of_frexp, 0)],
    "asuint": [partial(_half_of_double, 0), partial(_half_of_double, 1)],
}
"""The intrinsics that have outputs. Each has a function for each output, and then one for its result if it has one."""

OF_VECTORS: dict[str, Callable[..., Expression]] = {
    **{name: partial(_directly, function) for name, function in _FUNCTIONS.items()},
    **{"abs": _abs, "sign": _sign, "mad": _mad, "pow": _power, "isfinite": _is_finite},
    **{"dot": _dot, "length": _length, "distance": _distance, "dst": _dst},
    **{"f16tof32": _from_half, "f32tof16": _to_half, "asdouble": _as_double},
    "normalize": partial(_of_directions, Function.NORMALIZE),
    "reflect": partial(_of_directions, Function.REFLECT),
    "refract": partial(_of_directions, Function.REFRACT),
    "faceforward": partial(_of_directions, Function.FACE_FORWARD),
    "isnan": partial(_giving, BOOL, Function.IS_NAN),
    "isinf": partial(_giving, BOOL, Function.IS_INFINITE),
    "asint": lambda out, x: reinterpret(INT, x),
    "asuint": lambda out, x: reinterpret(UINT, x),
    "asfloat": lambda out, x: reinterpret(FLOAT, x),
    "saturate": lambda out, x: apply(Function.CLAMP, x, like(x, 0), like(x, 1)),
    "rcp": lambda out, x: operate(out, "/", like(x, 1), x),
    "log10": lambda out, x: operate(out, "*", apply(Function.LOG2, x), math.log10(2)),
    "ldexp": lambda out, x, exponent: operate(out, "*", x, apply(Function.EXP2, exponent)),
    "fmod": lambda out, a, b: operate(out, "%", a, b),
    "asint16": lambda out, x: reinterpret(Scalar.INT16, x),
    "asuint16": lambda out, x: reinterpret(Scalar.UINT16, x),
    "asfloat16": lambda out, x: reinterpret(Scalar.FLOAT16, x),
    **OF_BITS,
    "CheckAccessFullyMapped": lambda out, status: cast(BOOL, status),
}
"""The intrinsics that work on scalars and vectors. They are applied to a matrix row by row."""
