"""Implements `discard` for devices without OpDemoteToHelperInvocation, which is optional before Vulkan 1.3.

In Direct3D a discarded pixel runs on, so that its neighbours still have derivatives, but it writes nothing. OpKill ends
it at once. So a discard becomes OpKill where no derivative can follow, and any other discard sets a flag. A pixel with
that flag skips its writes and wave operations, and is killed as soon as no derivative can follow.
"""

from collections.abc import Iterator

from cooker.spirv.code import Code
from cooker.spirv.enums import BuiltIn, Capability, Decoration, Op, StorageClass
from cooker.spirv.explain import NEEDS_DERIVATIVES
from cooker.spirv.flow import Block, Flow
from cooker.spirv.module import Instruction, Module

_NEEDS_NEIGHBOURS = {*NEEDS_DERIVATIVES, Op.GroupNonUniformQuadBroadcast, Op.GroupNonUniformQuadSwap}
_STORES = {Op.Store, Op.CopyMemory}
_MEMORY = (StorageClass.Uniform, StorageClass.StorageBuffer, StorageClass.PhysicalStorageBuffer)
_WRITES = {Op.ImageWrite, Op.AtomicStore}
_WITH_RESULT = {
    *range(Op.AtomicExchange, Op.AtomicXor + 1),
    *(Op.AtomicFAddEXT, Op.AtomicFMinEXT, Op.AtomicFMaxEXT),
    *range(Op.GroupNonUniformElect, Op.GroupNonUniformLogicalXor + 1),
}
# For these operations, a discarded pixel gets the result that it would get alone in its wave. That lets it leave a loop
# over the lanes.
_OWN_VALUE = {Op.GroupNonUniformAll, Op.GroupNonUniformAny, Op.GroupNonUniformBroadcastFirst, Op.GroupNonUniformShuffle}
_TRUE = {Op.GroupNonUniformElect, Op.GroupNonUniformAllEqual}


def replace_demotions(module: Module) -> None:
    """Replaces each OpDemoteToHelperInvocation. A stage that asks whether it runs as a helper needs and keeps them."""
    if Capability.DemoteToHelperInvocation not in module.capabilities or module.in_body(Op.IsHelperInvocationEXT):
        return
    inputs = module.variables(StorageClass.Input)
    if any(module.decoration(each, Decoration.BuiltIn) == BuiltIn.HelperInvocation for each in inputs):
        return
    if module.in_body(Op.DemoteToHelperInvocation):
        if len(module.in_body(Op.Function)) > 1:  # a function that is marked `[noinline]` was not inlined
            return
        module.skip_ids()
        _Discards(module).replace()
    module.forgo(Capability.DemoteToHelperInvocation, "SPV_EXT_demote_to_helper_invocation")


class _Discards:
    def __init__(self, module: Module) -> None:
        self._module, self._code, self._flow = module, Code(module), Flow(module)
        self._bool = self._flag = 0

    def replace(self) -> None:
        flow = self._flow
        ends = dict(self._ends())
        flagged = self._entered_with_flag(ends)
        for block in flow.blocks:
            if block in flagged or block.positions_of(Op.DemoteToHelperInvocation):
                self._rewrite(block, ends[block], block in flagged)
        if self._flag:
            pointer = self._module.intern(Op.TypePointer, StorageClass.Function, self._bool)
            operands = [pointer, self._flag, StorageClass.Function, self._module.intern(Op.ConstantFalse, self._bool)]
            flow.blocks[0].code.insert(0, Instruction(Op.Variable, operands))
        flow.commit()

    def _ends(self) -> Iterator[tuple[Block, Instruction | None]]:
        """Yields each block with the first instruction in it at which a pixel may be killed, or with None."""
        flow, predecessors = self._flow, dict[Block, list[Block]]()
        for block in flow.blocks:
            for after in flow.successors(block):
                predecessors.setdefault(after, []).append(block)
        needs = {block: block.positions_of(*_NEEDS_NEIGHBOURS) for block in flow.blocks}
        too_early, waiting = set[Block](), [block for block in flow.blocks if needs[block]]
        while waiting:
            earlier = set(predecessors.get(waiting.pop(), ())) - too_early
            too_early |= earlier
            waiting += earlier
        for block in flow.blocks:
            at = needs[block][-1] + 1 if needs[block] else block.start()
            is_too_early = block in too_early or block.is_loop_step or block.code[at].op == Op.LoopMerge
            yield block, None if is_too_early else block.code[at]

    def _entered_with_flag(self, ends: dict[Block, Instruction | None]) -> set[Block]:
        lasting = [block for block in self._flow.blocks if not ends[block]]
        waiting = [block for block in lasting if block.positions_of(Op.DemoteToHelperInvocation)]
        entered = set[Block]()
        while waiting:
            later = set(self._flow.successors(waiting.pop())) - entered
            entered |= later
            waiting += (block for block in later if not ends[block])
        return entered

    def _rewrite(self, block: Block, end: Instruction | None, may_be_flagged: bool) -> None:
        """Rewrites one block. The last change is made first, so that each cut leaves the earlier positions valid."""
        changes, may_kill = [], False
        for each in block.code:
            if each is end:
                if may_be_flagged:
                    changes.append((self._kill_if_flagged, each))
                may_kill, may_be_flagged = True, False
            if each.op == Op.DemoteToHelperInvocation:
                changes.append((self._kill if may_kill else self._set_flag, each))
                may_be_flagged = not may_kill
            elif may_be_flagged and self._has_effect(each):
                changes.append((self._skip_if_flagged, each))
        block = self._flow.empty_header(block) if changes else block
        positions = {id(each): at for at, each in enumerate(block.code)}
        for change, instruction in reversed(changes):
            change(block, positions[id(instruction)])

    def _has_effect(self, each: Instruction) -> bool:
        if each.op in _STORES:
            return self._module[self._code.type_of(each.operands[0])].operands[1] in _MEMORY
        return each.op in _WRITES or each.op in _WITH_RESULT

    def _set_flag(self, block: Block, at: int) -> None:
        block.code[at] = Instruction(Op.Store, [self._variable(), self._true()])

    def _kill(self, block: Block, at: int) -> None:
        if at == len(block.code) - 2 and block.code[-1].op == Op.Branch and self._flow.disconnect(block):
            block.code[at:] = [Instruction(Op.Kill, [])]
        else:  # later code may use what this block defines
            del block.code[at]
            self._kill_if(block, self._flow.cut(block, at), self._true())

    def _kill_if_flagged(self, block: Block, at: int) -> None:
        rest = self._flow.cut(block, at)
        self._kill_if(block, rest, self._load_flag(block))

    def _kill_if(self, block: Block, rest: Block, condition: int) -> None:
        kill = self._flow.add_after(block, [Instruction(Op.Kill, [])])
        block.code.append(Instruction(Op.SelectionMerge, [rest.label, 0]))
        block.code.append(Instruction(Op.BranchConditional, [condition, kill.label, rest.label]))

    def _skip_if_flagged(self, block: Block, at: int) -> None:
        module, effect = self._module, block.code.pop(at)
        rest = self._flow.cut(block, at)
        alive = self._flow.add_after(block, [effect, Instruction(Op.Branch, [rest.label])])
        flag = self._load_flag(block)
        block.code.append(Instruction(Op.SelectionMerge, [rest.label, 0]))
        block.code.append(Instruction(Op.BranchConditional, [flag, rest.label, alive.label]))
        if effect.op in _WITH_RESULT:
            type_id, result = effect.operands[:2]
            effect.operands[1] = module.new_id()
            fallback = self._true() if effect.op in _TRUE else module.intern(Op.ConstantNull, type_id)
            fallback = effect.operands[3] if effect.op in _OWN_VALUE else fallback
            # The exchange must seem to succeed, or a loop would retry it for ever.
            if effect.op == Op.AtomicCompareExchange:
                fallback = effect.operands[-1]
            rest.code.insert(
                0, Instruction(Op.Phi, [type_id, result, effect.operands[1], alive.label, fallback, block.label])
            )

    def _load_flag(self, block: Block) -> int:
        variable, result = self._variable(), self._module.new_id()
        block.code.append(Instruction(Op.Load, [self._bool, result, variable]))
        return result

    def _variable(self) -> int:
        if not self._flag:
            self._bool, self._flag = self._module.intern(Op.TypeBool), self._module.new_id()
        return self._flag

    def _true(self) -> int:
        return self._module.intern(Op.ConstantTrue, self._module.intern(Op.TypeBool))
