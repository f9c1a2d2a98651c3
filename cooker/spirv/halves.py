"""Repairs the half constants that SPIRV-Tools negates wrongly.

It folds `-x / c` to `x / -c`. If `c` is a half, it sets the bit that would be the sign of a 32-bit float.
"""

import struct

from cooker.spirv.enums import Capability, Op
from cooker.spirv.module import Module

_HAS_HALVES = struct.pack("<2I", 2 << 16 | Op.Capability, Capability.Float16)
_SIGN_OF_A_FLOAT, _SIGN_OF_A_HALF = 1 << 31, 1 << 15


def mend_negated_halves(optimized: bytes) -> bytes:
    if _HAS_HALVES not in optimized:
        return optimized
    module = Module(optimized)
    halves = {each.operands[0] for each in module.in_globals(Op.TypeFloat) if each.operands[1] == 16}
    constants = (each.operands for each in module.in_globals(Op.Constant) if each.operands[0] in halves)
    damaged = [operands for operands in constants if operands[2] & _SIGN_OF_A_FLOAT]
    for operands in damaged:
        operands[2] ^= _SIGN_OF_A_FLOAT | _SIGN_OF_A_HALF
    return module.to_bytes() if damaged else optimized
