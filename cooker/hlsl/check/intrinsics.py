"""The table of intrinsics, and the types that an intrinsic has in a call.

In a signature, `T` is the type that the arguments have in common, and `S` is its scalar. `T3` is a vector of three
such, and `uint*` has the shape of `T`. `V` is a `T` that must not be a matrix.
"""

from functools import reduce

from msgspec import Struct

from cooker.hlsl.check.conversions import common_scalar, common_shape
from cooker.hlsl.tree.types import (
    BOOL,
    DOUBLE,
    FLOAT,
    FLOAT16,
    HALF,
    INT,
    INT16,
    INT64,
    LITERAL_FLOAT,
    LITERAL_INT,
    MIN_FLOAT,
    MIN_INT,
    MIN_UINT,
    SCALARS,
    UINT,
    UINT16,
    UINT64,
    VOID,
    Numeric,
    Scalar,
    Shape,
    Type,
    numeric_type,
)

# These tuples list what `S` may be. Any other scalar becomes the first in the tuple that has its kind, or else the very
# first.
_Scalars = tuple[Scalar, ...]
FLOATS = (FLOAT, HALF, MIN_FLOAT, FLOAT16, LITERAL_FLOAT)
REALS = (*FLOATS, DOUBLE)
WORDS = (INT, UINT)
INTEGERS = (*WORDS, INT16, UINT16, INT64, UINT64)
NUMBERS = (*REALS, *INTEGERS, MIN_INT, MIN_UINT, LITERAL_INT)
_NARROW = (FLOAT16, INT16, UINT16)
ANY = (*NUMBERS, BOOL)

_TABLE: list[tuple[str, str, _Scalars]] = [
    ("acos asin atan cos cosh sin sinh tan tanh degrees radians", "T(T)", FLOATS),
    ("exp exp2 log log2 log10 sqrt rsqrt ceil floor round trunc frac", "T(T)", FLOATS),
    ("ddx ddy ddx_coarse ddy_coarse ddx_fine ddy_fine fwidth", "T(T)", FLOATS),
    ("atan2 fmod ldexp pow step", "T(T, T)", FLOATS),
    ("lerp smoothstep", "T(T, T, T)", FLOATS),
    ("frexp modf", "T(T, out T)", FLOATS),
    ("sincos", "void(T, out T, out T)", FLOATS),
    ("isfinite isinf isnan", "bool*(T)", (FLOAT,)),
    ("rcp saturate", "T(T)", REALS),
    ("fma", "T(T, T, T)", (DOUBLE, FLOAT, FLOAT16)),
    ("abs", "T(T)", NUMBERS),
    ("sign", "int*(T)", NUMBERS),
    ("min max", "T(T, T)", NUMBERS),
    ("clamp mad", "T(T, T, T)", NUMBERS),
    ("any all", "bool(T)", ANY),
    ("clip", "void(T)", (FLOAT,)),
    ("dot", "S(V, V)", NUMBERS),
    ("dst", "T4(T4, T4)", NUMBERS),
    ("cross", "T3(T3, T3)", FLOATS),
    ("length", "S(V)", FLOATS),
    ("distance", "S(V, V)", FLOATS),
    ("normalize", "V(V)", FLOATS),
    ("reflect", "V(V, V)", FLOATS),
    ("refract", "V(V, V, S)", FLOATS),
    ("faceforward", "V(V, V, V)", FLOATS),
    ("countbits firstbithigh firstbitlow", "uint*(T)", INTEGERS),
    ("reversebits", "T(T)", INTEGERS),
    ("asint", "int*(T)", (FLOAT, *WORDS)),
    ("asuint", "uint*(T)", (FLOAT, *WORDS)),
    ("asfloat", "float*(T)", (FLOAT, *WORDS)),
    ("asuint", "void(T, out uint*, out uint*)", (DOUBLE,)),
    ("asint16", "int16_t*(T)", _NARROW),
    ("asuint16", "uint16_t*(T)", _NARROW),
    ("asfloat16", "float16_t*(T)", _NARROW),
    ("asdouble", "double*(T, T)", (UINT,)),
    ("f16tof32", "float*(T)", (UINT,)),
    ("f32tof16", "uint*(T)", (FLOAT,)),
    ("EvaluateAttributeCentroid EvaluateAttributeAtCentroid", "T(T)", FLOATS),
    ("EvaluateAttributeAtSample", "T(T, uint)", FLOATS),
    ("GetAttributeAtVertex", "T(T, uint)", ANY),
    ("EvaluateAttributeSnapped", "T(T, int2)", FLOATS),
    ("CheckAccessFullyMapped", "bool(uint)", ()),
    ("NonUniformResourceIndex", "T(T)", ANY),
    ("AllMemoryBarrier DeviceMemoryBarrier GroupMemoryBarrier", "void()", ()),
    ("AllMemoryBarrierWithGroupSync DeviceMemoryBarrierWithGroupSync GroupMemoryBarrierWithGroupSync", "void()", ()),
    ("WaveIsFirstLane IsHelperLane", "bool()", ()),
    ("WaveGetLaneCount WaveGetLaneIndex", "uint()", ()),
    ("WaveActiveAnyTrue WaveActiveAllTrue WaveActiveAllEqualBool", "bool(bool)", ()),
    ("WaveActiveCountBits WavePrefixCountBits", "uint(bool)", ()),
    ("WaveActiveBallot", "uint4(bool)", ()),
    ("WaveActiveAllEqual", "bool*(T)", ANY),
    ("WaveReadLaneFirst QuadReadAcrossX QuadReadAcrossY QuadReadAcrossDiagonal", "T(T)", ANY),
    ("WaveReadLaneAt QuadReadLaneAt", "T(T, uint)", ANY),
    ("WaveActiveSum WaveActiveProduct WaveActiveMin WaveActiveMax WavePrefixSum WavePrefixProduct", "T(T)", NUMBERS),
    ("WaveActiveBitAnd WaveActiveBitOr WaveActiveBitXor", "T(T)", (UINT, *INTEGERS)),
    ("__WavePrefixBitAnd __WavePrefixBitOr __WavePrefixBitXor", "T(T)", (UINT, *INTEGERS)),  # The library uses these.
    ("SetMeshOutputCounts", "void(uint, uint)", ()),
    ("IgnoreHit AcceptHitAndEndSearch", "void()", ()),
    ("DispatchRaysIndex DispatchRaysDimensions", "uint3()", ()),
    ("WorldRayOrigin WorldRayDirection ObjectRayOrigin ObjectRayDirection", "float3()", ()),
    ("RayTMin RayTCurrent", "float()", ()),
    ("PrimitiveIndex InstanceID InstanceIndex GeometryIndex HitKind RayFlags", "uint()", ()),
    ("ObjectToWorld WorldToObject ObjectToWorld3x4 WorldToObject3x4", "float3x4()", ()),
    ("ObjectToWorld4x3 WorldToObject4x3", "float4x3()", ()),
    # The shapes of these intrinsics follow rules of their own, in `instantiate`.
    ("mul", "T(T, T)", NUMBERS),
    ("transpose", "T(T)", ANY),
    ("determinant", "S(T)", FLOATS),
]


class Signature(Struct, frozen=True):
    name: str
    result: str
    parameters: tuple[str, ...]
    scalars: _Scalars

    def __str__(self) -> str:
        spelt = f"{self.result} {self.name}({', '.join(self.parameters)})".replace("*", "N")
        return spelt + (" for a scalar or vector V" if "V" in self.parameters else "")


class Instance(Struct, frozen=True):
    result: Type
    parameters: list[Numeric]


INTRINSICS: dict[str, list[Signature]] = {}
for _names, _text, _scalars in _TABLE:
    _result, _, _parameter_list = _text[:-1].partition("(")
    for _name in _names.split():
        _parameters = tuple(filter(None, _parameter_list.split(", ")))
        INTRINSICS.setdefault(_name, []).append(Signature(_name, _result, _parameters, _scalars))


def instantiate(signature: Signature, arguments: tuple[Numeric, ...]) -> Instance | None:
    """Returns the types of a signature for these arguments, or None if the arguments have no shape in common."""
    pairs = list(zip(signature.parameters, arguments, strict=True))
    scalars = [type.scalar for pattern, type in pairs if pattern[0] in "TVS"]
    scalar = _allowed(reduce(common_scalar, scalars).underlying, signature.scalars) if scalars else FLOAT
    if scalar.is_literal and signature.parameters[-1].startswith("out "):
        scalar = FLOAT
    if signature.name == "mul":
        return _product(scalar, *arguments)
    shaped = [type for pattern, type in pairs if pattern in ("T", "V")]
    shape: Shape | None = shaped[0].shape if shaped else ()
    for type in shaped[1:]:
        shape = None if shape is None else common_shape(scalar.of(shape), type)
    if shape is None:
        return None
    common = scalar.of(shape)
    if "V" in signature.parameters and common.is_matrix:
        if 1 not in shape:
            return None
        common = scalar.of((common.size,))
    if signature.name in ("transpose", "determinant"):
        if not common.is_matrix or (signature.name == "determinant" and common.rows != common.columns):
            return None
        return Instance(scalar.of(shape[::-1]) if signature.name == "transpose" else scalar.one, [common])
    result = VOID if signature.result == "void" else _filled(signature.result, common)
    return Instance(result, [_filled(pattern.removeprefix("out "), common) for pattern in signature.parameters])


def _allowed(scalar: Scalar, allowed: _Scalars) -> Scalar:
    if scalar in allowed:
        return scalar
    if scalar is LITERAL_INT and LITERAL_FLOAT in allowed:
        return LITERAL_FLOAT
    return next((each for each in allowed if each.kind == scalar.kind), allowed[0])


def _filled(pattern: str, common: Numeric) -> Numeric:
    if pattern in ("T", "V"):
        return common
    if pattern[0] in "TS":
        return common.scalar.vector(int(pattern[1:] or 1))
    return numeric_type(pattern) or SCALARS[pattern[:-1]].of(common.shape)


def _product(scalar: Scalar, a: Numeric, b: Numeric) -> Instance:
    """Returns the types of `mul`.

    A vector is a row on the left, and a column on the right. Where the inner sizes differ, the larger operand is
    truncated.
    """
    inner = min(a.columns, b.rows if b.is_matrix else b.columns)
    if not a.shape or not b.shape or (a.shape == (1,) and not b.is_matrix) or (b.shape == (1,) and not a.is_matrix):
        spread = scalar.of(a.shape if a.size > 1 or not b.shape else b.shape)
        return Instance(spread, [spread if each.size > 1 else scalar.one for each in (a, b)])
    rows, columns = a.shape[:-1], b.shape[1:]
    return Instance(scalar.of(rows + columns), [scalar.of((*rows, inner)), scalar.of((inner, *columns))])
