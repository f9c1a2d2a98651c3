"""Enables derivatives in compute, mesh and amplification stages, where four threads stand for a quad of pixels."""

from collections.abc import Sequence

from cooker.base.notes import ShaderFault
from cooker.model import causes
from cooker.spirv.enums import Capability, ExecutionMode, Op
from cooker.spirv.explain import NEEDS_DERIVATIVES
from cooker.spirv.module import Instruction, Module

_SQUARE = ExecutionMode.DerivativeGroupQuadsKHR, Capability.ComputeDerivativeGroupQuadsKHR
_ROW = ExecutionMode.DerivativeGroupLinearKHR, Capability.ComputeDerivativeGroupLinearKHR


def has_quads(threads: Sequence[int]) -> bool:
    """Returns whether a group of this size can be divided into quads, by the rules of Shader Model 6.6."""
    x, y, z = threads
    return x % 4 == 0 if y == z == 1 else x % 2 == y % 2 == 0


def group_into_quads(module: Module, needs_quads: bool) -> None:
    """Sets the execution mode that groups threads into quads, if the stage takes derivatives.

    With `needs_quads`, it also sets the mode for quad operations. Those need no mode if the group is a single row.
    """
    size = module.mode(ExecutionMode.LocalSize)
    if not size or module.mode(_SQUARE[0], _ROW[0]):
        return
    threads = size[1:]
    is_row = threads[1:] == [1, 1]
    if module.in_body(*NEEDS_DERIVATIVES):
        if not has_quads(threads):
            message = "this needs derivatives, so [numthreads] needs an even x and y, or one row of a multiple of 4"
            raise ShaderFault(message, subject=causes.DERIVATIVE)
    elif not (needs_quads and has_quads(threads) and not is_row and threads[0] > 2):
        return
    mode, capability = _ROW if is_row else _SQUARE
    module.modes.append(Instruction(Op.ExecutionMode, [module.entry.function, mode]))
    module.require(capability, "SPV_KHR_compute_shader_derivatives")
