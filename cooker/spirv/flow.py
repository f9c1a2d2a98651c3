"""Splits a module that has one function into blocks, so that its control flow can be changed."""

from collections.abc import Iterable, Iterator

from cooker import _native
from cooker.spirv.code import Code
from cooker.spirv.enums import Op
from cooker.spirv.module import Instruction, Module

_TARGETS: dict[int, slice] = {Op.Branch: slice(0, 1), Op.BranchConditional: slice(1, 3)}
_LINES = (Op.Line, Op.NoLine)
_USE_SAMPLED_IMAGES = {
    *range(Op.ImageSampleImplicitLod, Op.ImageSampleProjDrefExplicitLod + 1),
    *range(Op.ImageSparseSampleImplicitLod, Op.ImageSparseDrefGather + 1),
    *(Op.ImageGather, Op.ImageDrefGather, Op.Image, Op.ImageQueryLod),
}


class Block:
    def __init__(self, label: int, code: list[Instruction]) -> None:
        self.label, self.code = label, code
        """The block's instructions after its label. The last one is a branch or another terminator."""
        self.is_loop_step = False
        """Whether the block lies in a loop's continue construct, from which every path must return to the header."""

    def loop_merge(self) -> Instruction | None:
        return next((each for each in self.code[-2:] if each.op == Op.LoopMerge), None)

    def start(self) -> int:
        """Returns the position of the first instruction in front of which code may be added."""
        return 1 + max(self.positions_of(Op.Phi, Op.Variable), default=-1)

    def positions_of(self, *ops: int) -> list[int]:
        wanted = set(map(id, _native.with_ops(self.code, ops)))
        return [at for at, each in enumerate(self.code) if id(each) in wanted] if wanted else []


class Flow:
    def __init__(self, module: Module) -> None:
        self._module, code, body = module, Code(module), module.body
        starts = Block(0, body).positions_of(Op.Label)
        self._head = body[: starts[0]]
        ends = [*starts[1:], next(at for at in range(starts[-1], len(body)) if body[at].op == Op.FunctionEnd)]
        self._tail = body[ends[-1] :]
        self.blocks = [Block(body[a].operands[0], _trimmed(body[a + 1 : b])) for a, b in zip(starts, ends, strict=True)]
        self._by_label = {each.label: each for each in self.blocks}
        self._types = {each.operands[0]: code.type_of(each.operands[0]) for each in module.in_body(Op.Switch)}
        self._followers: dict[Block, list[Block]] = {}
        for header in self.blocks:
            if merge := header.loop_merge():
                for block in self._between(self._by_label[merge.operands[1]], header.label, merge.operands[0]):
                    block.is_loop_step = True

    def successors(self, block: Block) -> list[Block]:
        last = block.code[-1]
        labels = last.operands[_TARGETS.get(last.op, slice(0))]
        # The labels are the default, and then each case after a literal that is as wide as the selector.
        if last.op == Op.Switch:
            words = -(-self._module[self._types[last.operands[0]]].operands[1] // 32)
            labels = last.operands[1 :: words + 1]
        return [self._by_label[each] for each in labels]

    def add_after(self, block: Block, code: list[Instruction]) -> Block:
        added = Block(self._module.new_id(), code)
        added.is_loop_step = block.is_loop_step
        self._by_label[added.label] = added
        self._followers.setdefault(block, []).append(added)
        return added

    def cut(self, block: Block, at: int) -> Block:
        """Moves the code from position `at` on into a new block, and returns that.

        The caller must end the old block.
        """
        rest = self.add_after(block, block.code[at:])
        del block.code[at:]
        for phi in self._phis_after(rest, block.label):
            phi.operands[3::2] = (rest.label if each == block.label else each for each in phi.operands[3::2])
        return rest

    def empty_header(self, block: Block) -> Block:
        """Moves the code of a loop's header into a new block, since a header cannot start another construct.

        Returns the block that has the code now. That is `block` itself if it is not a loop's header.
        """
        if not (merge := block.loop_merge()):
            return block
        body = self.cut(block, block.start())
        del body.code[-2]
        if merge.operands[1] == block.label:
            merge.operands[1], block.is_loop_step = body.label, False
        block.code += [merge, Instruction(Op.Branch, [body.label])]
        return body

    def disconnect(self, block: Block) -> bool:
        """Removes the block from its successors' phis.

        Returns False, with no change, if a phi would have no value left.
        """
        phis = self._phis_after(block, block.label)
        if any(len(phi.operands) == 4 for phi in phis):
            return False
        for phi in phis:
            pairs = zip(phi.operands[2::2], phi.operands[3::2], strict=True)
            phi.operands[2:] = [word for pair in pairs if pair[1] != block.label for word in pair]
        return True

    def commit(self) -> None:
        """Writes the blocks back into the module.

        An OpSampledImage must be in the block that uses it, so it is repeated where a cut has separated the two.
        """
        body, sampled = list(self._head), dict[int, tuple[Block, Instruction]]()
        for block in self._in_order():
            body.append(Instruction(Op.Label, [block.label]))
            for each in block.code:
                if each.op == Op.SampledImage:
                    sampled[each.operands[1]] = block, each
                elif (
                    each.op in _USE_SAMPLED_IMAGES
                    and (definition := sampled.get(each.operands[2]))
                    and definition[0] is not block
                ):
                    type_id, old, *parts = definition[1].operands
                    each.operands[2] = self._module.new_id()
                    self._module.decorated(each.operands[2]).update(self._module.decorated(old))
                    body.append(Instruction(Op.SampledImage, [type_id, each.operands[2], *parts]))
                body.append(each)
        self._module.body[:] = [*body, *self._tail]

    def _in_order(self) -> Iterator[Block]:
        waiting = self.blocks[::-1]
        while waiting:
            yield (block := waiting.pop())
            waiting += self._followers.get(block, ())

    def _phis_after(self, block: Block, parent: int) -> list[Instruction]:
        phis = (each for after in dict.fromkeys(self.successors(block)) for each in after.code if each.op == Op.Phi)
        return [each for each in phis if parent in each.operands[3::2]]

    def _between(self, first: Block, *ends: int) -> Iterable[Block]:
        reached, waiting = {first}, [first]
        while waiting:
            more = [each for each in self.successors(waiting.pop()) if each not in reached and each.label not in ends]
            reached.update(more)
            waiting += more
        return reached


def _trimmed(code: list[Instruction]) -> list[Instruction]:
    """Removes line instructions that follow a block's terminator, or that separate it from its merge instruction."""
    while code[-1].op in _LINES:
        code.pop()
    while len(code) > 1 and code[-2].op in _LINES:
        del code[-2]
    return code
