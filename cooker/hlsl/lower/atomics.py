"""Lowers the `Interlocked` intrinsics and methods."""

from msgspec.structs import replace

from cooker.base.notes import ShaderFault
from cooker.hlsl.lower.context import Wish
from cooker.hlsl.lower.emitter import Emitter
from cooker.hlsl.lower.places import Place
from cooker.hlsl.lower.values import cast, reinterpret, scalar_in
from cooker.lowered.expressions import AtAddress, Contents, Expression, Global, Index, Local, Member, Swizzle, Texel
from cooker.lowered.operations import AtomicOperation
from cooker.lowered.statements import Atomic
from cooker.lowered.types import FLOAT, UINT, Matrix

_OPERATIONS = {f"Interlocked{each.name.title().replace('_', '')}": each for each in AtomicOperation}
_OPERATIONS["InterlockedCompareStore"] = AtomicOperation.COMPARE_EXCHANGE


def interlocked(out: Emitter, name: str, target: Place, operands: list[Expression]) -> Expression:
    """Emits an atomic operation, and returns the value that the target had before it.

    The last operand is the new value. An operand before it is the value to compare with.
    """
    operation, scalar = _OPERATIONS[name.removesuffix("FloatBitwise")], scalar_in(operands[-1])
    operands = [out.copy(reinterpret(UINT, cast(FLOAT, each)) if scalar.is_float else each) for each in operands]
    *compared, value = operands
    original = out.temporary(value.type)

    def emit(memory: Expression | Texel) -> None:
        if scalar.is_float and isinstance(memory, Texel):
            _exchange_texel(out, operation, memory, value, original)
            return
        if isinstance(memory, AtAddress):
            memory = replace(memory, type=value.type)
        elif isinstance(memory, Expression) and scalar_in(memory).is_float:
            _wish_for_words(out, memory)
        out.act(Atomic(out.at, operation, memory, value, original, *compared))

    target.visit(emit)
    return cast(scalar, reinterpret(FLOAT, original)) if scalar.is_float else original


def _exchange_texel(out: Emitter, operation: AtomicOperation, texel: Texel, bits: Expression, original: Local) -> None:
    if operation is not AtomicOperation.EXCHANGE:
        raise ShaderFault("Vulkan cannot compare and exchange the float in a texel: use a view with uints", out.at)
    number = out.temporary(FLOAT.one)
    out.act(Atomic(out.at, operation, texel, reinterpret(FLOAT, bits), number))
    out.store(original, reinterpret(UINT, number))


def _wish_for_words(out: Emitter, memory: Expression) -> None:
    """Asks for the stage to be lowered again, with uints in place of the floats in this variable or buffer."""
    while isinstance(memory, Member | Index | Swizzle):
        memory = memory.base
        if isinstance(memory.type, Matrix):
            raise ShaderFault("an atomic operation cannot work on a float in a matrix: use vectors", out.at)
    assert isinstance(memory, Contents | Global)
    out.wishes.add((memory.buffer.resource.path if isinstance(memory, Contents) else memory.path, Wish.IN_WORDS))
