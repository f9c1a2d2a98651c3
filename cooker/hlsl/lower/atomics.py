"""Lowers the `Interlocked` intrinsics and methods."""

from cooker.hlsl.lower.emitter import Emitter
from cooker.hlsl.lower.places import Memory
from cooker.lowered.expressions import Expression
from cooker.lowered.operations import AtomicOperation
from cooker.lowered.statements import Atomic
from cooker.lowered.types import Type

_OPERATIONS = {f"Interlocked{each.name.title().replace('_', '')}": each for each in AtomicOperation}
_OPERATIONS["InterlockedCompareStore"] = AtomicOperation.COMPARE_EXCHANGE


def interlocked(out: Emitter, name: str, target: Memory, type: Type, operands: list[Expression]) -> Expression:
    """Returns the value that the target, which has this type, had before. The last operand is the new value."""
    *compared, value = map(out.copy, operands)
    original = out.temporary(type)
    target.visit(lambda each: out.act(Atomic(out.at, _OPERATIONS[name], each, value, original, *compared)))
    return original
