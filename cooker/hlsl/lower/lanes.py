"""Lowers the intrinsics that look at other lanes, pixels or samples."""

from collections.abc import Callable
from functools import partial

from cooker.hlsl.lower.arithmetic import by_components, operate
from cooker.hlsl.lower.emitter import Emitter
from cooker.hlsl.lower.values import cast, uint
from cooker.lowered.expressions import AcrossLanes, Constant, Derive, Expression, Port, Reevaluate
from cooker.lowered.operations import Derivative, Position, Wave
from cooker.lowered.types import BOOL, FLOAT, UINT, Vector
from cooker.spirv.enums import BuiltIn

_LANE_INDEX = Port(UINT.one, BuiltIn.SubgroupLocalInvocationId, is_output=False)
_LANE_COUNT = Port(UINT.one, BuiltIn.SubgroupSize, is_output=False)


def _across(operation: Wave, out: Emitter, value: Expression, *rest: Expression) -> Expression:
    return AcrossLanes(value.type, operation, [value, *rest])


def _all_equal(out: Emitter, value: Expression) -> Expression:
    return by_components(out, lambda each: AcrossLanes(BOOL.one, Wave.ALL_EQUAL, [each]), value)


def _ballot(out: Emitter, value: Expression) -> Expression:
    return AcrossLanes(UINT.vector(4), Wave.BALLOT, [value])


def _count_bits(operation: Wave, out: Emitter, value: Expression) -> Expression:
    return AcrossLanes(UINT.one, operation, [_ballot(out, value)])


def _read_in_quad(out: Emitter, value: Expression, lane: Expression) -> Expression:
    if isinstance(lane, Constant):  # Vulkan 1.1 needs a constant for this operation
        return _across(Wave.QUAD_READ_AT, out, value, operate(out, "&", lane, 3))
    lane = operate(out, "|", operate(out, "&", _LANE_INDEX, ~3), operate(out, "&", lane, 3))
    return _across(Wave.READ_AT, out, value, lane)


def _swap(direction: int, out: Emitter, value: Expression) -> Expression:
    return _across(Wave.QUAD_SWAP, out, value, uint(direction))


def _derive(derivative: Derivative, out: Emitter, value: Expression) -> Expression:
    """Takes a derivative. SPIR-V has derivatives only of 32-bit floats."""
    assert isinstance(value.type, Vector)
    wide = cast(FLOAT, value)
    return cast(value.type.scalar, Derive(wide.type, derivative, wide))


def _evaluate(position: Position, out: Emitter, value: Expression, argument: Expression | None = None) -> Expression:
    return Reevaluate(value.type, value, position, argument)


def _evaluate_snapped(out: Emitter, value: Expression, offset: Expression) -> Expression:
    """Lowers `EvaluateAttributeSnapped`.

    The low four bits of the offset are a signed number of sixteenths of a pixel.
    """
    sixteenths = cast(FLOAT, operate(out, ">>", operate(out, "<<", offset, 28), 28))
    return _evaluate(Position.OFFSET, out, value, operate(out, "*", sixteenths, 1 / 16))


_WAVES = {
    **{"WaveActiveAllTrue": Wave.ALL, "WaveActiveAnyTrue": Wave.ANY, "WaveActiveAllEqualBool": Wave.ALL_EQUAL},
    **{"WaveReadLaneFirst": Wave.READ_FIRST, "WaveReadLaneAt": Wave.READ_AT},
    **{"WaveActiveSum": Wave.SUM, "WaveActiveProduct": Wave.PRODUCT},
    **{"WaveActiveMin": Wave.MIN, "WaveActiveMax": Wave.MAX},
    **{"WaveActiveBitAnd": Wave.BIT_AND, "WaveActiveBitOr": Wave.BIT_OR, "WaveActiveBitXor": Wave.BIT_XOR},
    **{"WavePrefixSum": Wave.PREFIX_SUM, "WavePrefixProduct": Wave.PREFIX_PRODUCT},
    **{f"__WavePrefixBit{name}": Wave[f"PREFIX_BIT_{name.upper()}"] for name in ("And", "Or", "Xor")},
}
_DERIVATIVES = {
    **{"ddx": Derivative.X, "ddx_coarse": Derivative.X_COARSE, "ddx_fine": Derivative.X_FINE},
    **{"ddy": Derivative.Y, "ddy_coarse": Derivative.Y_COARSE, "ddy_fine": Derivative.Y_FINE},
    "fwidth": Derivative.WIDTH,
}

OF_WAVES: dict[str, Callable[..., Expression]] = {
    **{name: partial(_across, operation) for name, operation in _WAVES.items()},
    **{f"QuadReadAcross{name}": partial(_swap, number) for number, name in enumerate(("X", "Y", "Diagonal"))},
    "QuadReadLaneAt": _read_in_quad,
    "WaveActiveAllEqual": _all_equal,
    "WaveActiveBallot": _ballot,
    "WaveActiveCountBits": partial(_count_bits, Wave.COUNT_BITS),
    "WavePrefixCountBits": partial(_count_bits, Wave.PREFIX_COUNT_BITS),
    "WaveIsFirstLane": lambda out: AcrossLanes(BOOL.one, Wave.IS_FIRST, []),
    "WaveGetLaneIndex": lambda out: _LANE_INDEX,
    "WaveGetLaneCount": lambda out: _LANE_COUNT,
}

OF_PIXELS: dict[str, Callable[..., Expression]] = {
    **{name: partial(_derive, derivative) for name, derivative in _DERIVATIVES.items()},
    "EvaluateAttributeCentroid": partial(_evaluate, Position.CENTROID),
    "EvaluateAttributeAtCentroid": partial(_evaluate, Position.CENTROID),
    "EvaluateAttributeAtSample": partial(_evaluate, Position.SAMPLE),
    "EvaluateAttributeSnapped": _evaluate_snapped,
    "GetAttributeAtVertex": partial(_evaluate, Position.VERTEX),
}
