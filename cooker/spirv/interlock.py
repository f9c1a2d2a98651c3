"""Implements rasterizer-ordered views. Vulkan orders overlapping pixels within one critical section of the stage.

Each pixel must enter and leave that section exactly once. So it starts and ends at points that every pixel passes, as
close to the accesses as possible.
"""

from collections.abc import Iterator

from cooker.base.notes import ShaderFault
from cooker.model.facts import ORDERED, Facts
from cooker.spirv.accesses import Accesses
from cooker.spirv.enums import Capability, ExecutionMode, Op
from cooker.spirv.module import Instruction, Module
from cooker.spirv.resources import Resource

_EXTENSION = "SPV_EXT_fragment_shader_interlock"
_OF_IMAGES = {Op.ImageRead, Op.ImageSparseRead, Op.ImageWrite, *range(Op.AtomicLoad, Op.AtomicXor + 1)}
_MERGES = (Op.SelectionMerge, Op.LoopMerge)
_AT_THE_START = (Op.Label, Op.Phi, Op.Variable, Op.Line, Op.NoLine)


def order_by_rasterizer(
    module: Module, stage: str, facts: Facts, resources: list[Resource], accesses: Accesses
) -> None:
    ordered = [each for each in resources if each.facts.type.startswith(ORDERED)]
    if not ordered or _EXTENSION in module.extensions:  # with the extension, the compiler has added the section
        return
    if stage != "pixel":
        message = f"only a pixel stage has rasterizer-ordered views, not a {stage} stage"
        raise ShaderFault(message, subject=ordered[0].name)
    uses = {id(use.instruction) for each in ordered for variable in each.variables for use in accesses[variable]}
    body = module.body
    start = next(
        at for at, each in enumerate(body) if each.op == Op.Function and each.operands[1] == module.entry.function
    )
    function = range(start, next(at for at in range(start, len(body)) if body[at].op == Op.FunctionEnd))
    inside = [at for at in function if id(body[at]) in uses or body[at].op in (*_OF_IMAGES, Op.FunctionCall)]
    returns = [at for at in function if body[at].op == Op.Return]
    points = list(_passed_by_all(body, function))
    begin = max(at for at in points if at <= min(inside + returns))
    later = [at for at in points if at > max(inside, default=begin)]
    for at in reversed(later[:1] if later and len(returns) == 1 else returns):
        body.insert(at, Instruction(Op.EndInvocationInterlockEXT, []))
    body.insert(begin, Instruction(Op.BeginInvocationInterlockEXT, []))
    mode, capability = ExecutionMode.PixelInterlockOrderedEXT, Capability.FragmentShaderPixelInterlockEXT
    if facts.shades_samples:
        mode, capability = ExecutionMode.SampleInterlockOrderedEXT, Capability.FragmentShaderSampleInterlockEXT
    module.modes.append(Instruction(Op.ExecutionMode, [module.entry.function, mode]))
    module.require(capability, _EXTENSION)


def _passed_by_all(body: list[Instruction], function: range) -> Iterator[int]:
    """Yields the positions of the instructions that run exactly once, and before which another may be inserted."""
    labels = [at for at in function if body[at].op == Op.Label]
    blocks = {
        body[at].operands[0]: range(at, end) for at, end in zip(labels, [*labels[1:], function.stop], strict=True)
    }
    block: range | None = blocks[body[labels[0]].operands[0]]
    while block:
        merge, last = body[block[-2]], body[block[-1]]
        if merge.op != Op.LoopMerge:
            places = block[:-1] if merge.op in _MERGES else block
            yield from (at for at in places if body[at].op not in _AT_THE_START)
        leads_on = merge if merge.op in _MERGES else last if last.op == Op.Branch else None
        block = blocks[leads_on.operands[0]] if leads_on else None
