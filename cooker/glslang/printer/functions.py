"""Prints mathematical functions, derivatives, and operations across the lanes of a wave."""

from cooker.glslang.printer.printer import Operand, Printer, Printers, literal, word
from cooker.glslang.printer.values import vector_of
from cooker.glslang.reevaluation import STAND_IN
from cooker.lowered.expressions import AcrossLanes, Apply, Derive, IsHelper, Reevaluate
from cooker.lowered.operations import Derivative, Function, Wave
from cooker.spirv.enums import Capability, GlslFunction, Op, Scope

# Any function that is in neither table has its own name in GLSL, in lower case.
_NAMES = {
    Function.ATAN2: "atan",
    Function.FACE_FORWARD: "faceforward",
    Function.INVERSE_SQRT: "inversesqrt",
    Function.IS_INFINITE: "isinf",
    Function.IS_NAN: "isnan",
    Function.ROUND_EVEN: "roundEven",
    Function.SMOOTH_STEP: "smoothstep",
}
# GLSL lacks these, or gives their results another type or a low precision.
_INSTRUCTIONS: dict[Function, Op | GlslFunction] = {
    Function.BIT_COUNT: Op.BitCount,
    Function.COMPONENT: Op.VectorExtractDynamic,
    Function.FREXP: GlslFunction.FrexpStruct,
    Function.IS_RESIDENT: Op.ImageSparseTexelsResident,
    Function.LOWEST_BIT: GlslFunction.FindILsb,
    Function.PACK_HALVES: GlslFunction.PackHalf2x16,
    Function.REVERSE_BITS: Op.BitReverse,
    Function.UNPACK_HALVES: GlslFunction.UnpackHalf2x16,
}

_DERIVATIVES = {
    Derivative.X: Op.DPdx,
    Derivative.X_COARSE: Op.DPdxCoarse,
    Derivative.X_FINE: Op.DPdxFine,
    Derivative.Y: Op.DPdy,
    Derivative.Y_COARSE: Op.DPdyCoarse,
    Derivative.Y_FINE: Op.DPdyFine,
    Derivative.WIDTH: Op.Fwidth,
}

_REDUCE, _EXCLUSIVE_SCAN = 0, 2  # SPIR-V's group operations
# Each entry has the end of its instruction's name, the end of its capability's name, and its group operation.
# A star stands for the kind of number.
_WAVES: dict[Wave, tuple[str, str, int | None]] = {
    Wave.IS_FIRST: ("Elect", "", None),
    Wave.ALL: ("All", "Vote", None),
    Wave.ANY: ("Any", "Vote", None),
    Wave.ALL_EQUAL: ("AllEqual", "Vote", None),
    Wave.BALLOT: ("Ballot", "Ballot", None),
    Wave.COUNT_BITS: ("BallotBitCount", "Ballot", _REDUCE),
    Wave.PREFIX_COUNT_BITS: ("BallotBitCount", "Ballot", _EXCLUSIVE_SCAN),
    Wave.READ_FIRST: ("BroadcastFirst", "Ballot", None),
    Wave.READ_AT: ("Shuffle", "Shuffle", None),
    Wave.SUM: ("*Add", "Arithmetic", _REDUCE),
    Wave.PRODUCT: ("*Mul", "Arithmetic", _REDUCE),
    Wave.MIN: ("*Min", "Arithmetic", _REDUCE),
    Wave.MAX: ("*Max", "Arithmetic", _REDUCE),
    Wave.BIT_AND: ("BitwiseAnd", "Arithmetic", _REDUCE),
    Wave.BIT_OR: ("BitwiseOr", "Arithmetic", _REDUCE),
    Wave.BIT_XOR: ("BitwiseXor", "Arithmetic", _REDUCE),
    Wave.PREFIX_SUM: ("*Add", "Arithmetic", _EXCLUSIVE_SCAN),
    Wave.PREFIX_PRODUCT: ("*Mul", "Arithmetic", _EXCLUSIVE_SCAN),
    Wave.PREFIX_BIT_AND: ("BitwiseAnd", "Arithmetic", _EXCLUSIVE_SCAN),
    Wave.PREFIX_BIT_OR: ("BitwiseOr", "Arithmetic", _EXCLUSIVE_SCAN),
    Wave.PREFIX_BIT_XOR: ("BitwiseXor", "Arithmetic", _EXCLUSIVE_SCAN),
    Wave.QUAD_READ_AT: ("QuadBroadcast", "Quad", None),
    Wave.QUAD_SWAP: ("QuadSwap", "Quad", None),
}


def _apply(printer: Printer, call: Apply) -> str:
    function = call.function
    if function is Function.HIGHEST_BIT:
        op = GlslFunction.FindSMsb if vector_of(call).scalar.kind == "int" else GlslFunction.FindUMsb
        return printer.instruction(op, call.type, *call.arguments)
    if function in _INSTRUCTIONS:
        return printer.instruction(_INSTRUCTIONS[function], call.type, *call.arguments)
    if function is Function.SCALE:
        return printer.infix(call.arguments[0], "*", call.arguments[1])
    if function is Function.PRODUCT:  # our rows are GLSL's columns
        return printer.infix(call.arguments[1], "*", call.arguments[0])
    return f"{_NAMES.get(function) or function.name.lower()}({', '.join(printer.operands(*call.arguments))})"


def _derive(printer: Printer, expression: Derive) -> str:
    if expression.derivative not in (Derivative.X, Derivative.Y, Derivative.WIDTH):
        printer.require(Capability.DerivativeControl)
    return printer.instruction(_DERIVATIVES[expression.derivative], expression.type, expression.operand)


def _across_lanes(printer: Printer, expression: AcrossLanes) -> str:
    name, capability, group = _WAVES[expression.operation]
    if name[0] == "*":
        scalar, has_order = vector_of(expression).scalar, expression.operation in (Wave.MIN, Wave.MAX)
        name = ("F" if scalar.is_float else "I" if not has_order else "S" if scalar.kind == "int" else "U") + name[1:]
    printer.require(Capability.GroupNonUniform, Capability[f"GroupNonUniform{capability}"])
    first: list[Operand] = [word(Scope.Subgroup)] if group is None else [word(Scope.Subgroup), literal(group)]
    return printer.instruction(Op[f"GroupNonUniform{name}"], expression.type, *first, *expression.arguments)


def _reevaluate(printer: Printer, expression: Reevaluate) -> str:
    printer.needs.reevaluates = True
    return printer.instruction(
        STAND_IN, expression.type, word(expression.position.value), expression.input, expression.argument or word(0)
    )


def _is_helper(printer: Printer, expression: IsHelper) -> str:
    printer.require(Capability.DemoteToHelperInvocation)
    return printer.instruction(Op.IsHelperInvocationEXT, expression.type)


PRINTERS: Printers = {
    IsHelper: _is_helper,
    Apply: _apply,
    Derive: _derive,
    AcrossLanes: _across_lanes,
    Reevaluate: _reevaluate,
}
