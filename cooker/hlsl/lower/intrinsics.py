"""Lowers a call of an intrinsic. The intrinsics with side effects are here, and the others are in imported tables."""

from functools import partial

from cooker.base.notes import ShaderFault
from cooker.hlsl.lower import context
from cooker.hlsl.lower.accesses import arguments
from cooker.hlsl.lower.arithmetic import by_rows, operate
from cooker.hlsl.lower.atomics import interlocked
from cooker.hlsl.lower.emitter import Emitter
from cooker.hlsl.lower.evaluator import Evaluator
from cooker.hlsl.lower.lanes import OF_PIXELS, OF_WAVES
from cooker.hlsl.lower.mathematics import OF_VECTORS, OF_WHOLE_VALUES, WITH_OUTPUTS, all_or_any
from cooker.hlsl.lower.pipelines import STAGES_WITH, lower_pipeline_intrinsic
from cooker.hlsl.lower.places import ATOMIC_PLACES, Bits, Inside, OutArgument
from cooker.hlsl.lower.values import NOTHING, filled
from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree import types as hlsl
from cooker.lowered.expressions import Expression, IsHelper
from cooker.lowered.operations import Function
from cooker.lowered.statements import Barrier, Discard, If, Print
from cooker.lowered.types import BOOL
from cooker.model import causes

PATCH_BARRIER = "the barrier of a patch"
"""The name of an intrinsic that only the cooker's own entry point calls."""

_BY_ROWS = OF_VECTORS | OF_WAVES | OF_PIXELS


def lower_intrinsic(evaluator: Evaluator, call: nodes.Intrinsic) -> Expression:
    out = evaluator.out
    if call.name in STAGES_WITH:
        return lower_pipeline_intrinsic(evaluator, call)
    name, (values, targets) = call.name, arguments(evaluator, call.arguments)
    if name.startswith("Interlocked"):
        _interlocked(out, call, values, targets)
    elif targets:
        value = out.copy(values[0])
        results = [out.copy(by_rows(out, partial(each, out), value)) for each in WITH_OUTPUTS[name]]
        for target, result in zip(targets, results, strict=False):
            target.write(result)
        return results[-1]
    elif name in _BY_ROWS:
        if name not in OF_VECTORS:
            out.doubt(causes.WAVE if name in OF_WAVES else causes.DERIVATIVE, call.at)
        if name.startswith("Quad"):
            out.doubt(causes.QUAD, call.at)
        return by_rows(out, partial(_BY_ROWS[name], out), *values) if values else _BY_ROWS[name](out)
    elif name in OF_WHOLE_VALUES:
        return OF_WHOLE_VALUES[name](out, call, *values)
    elif name == "IsHelperLane":
        return IsHelper(BOOL.one) if evaluator.ask(context.is_pixel_stage) else filled(BOOL.one, False)
    elif name == "NonUniformResourceIndex":
        out.doubt(causes.NON_UNIFORM, call.at)
        return values[0]
    else:
        _act(out, call, values)
    return NOTHING


def _act(out: Emitter, call: nodes.Intrinsic, values: list[Expression]) -> None:
    name = call.name
    if name == "clip":
        is_negative = all_or_any(Function.ANY, out, by_rows(out, lambda row: operate(out, "<", row, 0), *values))
        out.block.append(If(out.at, is_negative, [Discard(out.at)], []))
        out.doubt(causes.DISCARD, call.at)
        out.note_action()
    elif name == "printf":
        text = call.arguments[0]
        assert isinstance(text, nodes.Text)
        out.act(Print(out.at, text.literal, values[1:]))
    elif name == PATCH_BARRIER:
        out.act(Barrier(out.at, waits=True))
    else:
        memory, _, waiting = name.partition("MemoryBarrier")
        out.doubt(causes.BARRIER, call.at)
        out.act(Barrier(out.at, bool(waiting), shared=memory != "Device", device=memory != "Group"))


def _interlocked(out: Emitter, call: nodes.Intrinsic, values: list[Expression], targets: list[OutArgument]) -> None:
    target, *outputs = targets
    if not _is_shared(target.output.target) or isinstance(target.place, Inside | Bits):
        raise ShaderFault(f"{call.name} {ATOMIC_PLACES}", call.at)
    original = interlocked(out, call.name, target.place, values)
    for output in outputs:
        output.write(original)


def _is_shared(target: nodes.Expression) -> bool:
    """Whether the target is memory that threads share, and so allows atomic operations.

    The checker cannot tell, since it does not know what a parameter stands for.
    """
    while isinstance(target, nodes.Swizzle) and target.base.type.size == 1:
        target = target.base
    whole = target.base.type if isinstance(target, nodes.Index) else None
    if isinstance(whole, hlsl.Object) and whole.kind == "texture":
        return isinstance(target.type, hlsl.Numeric)
    return build.memory_of(target) == "shared"
