"""Keeps the values of variables visible to a debugger, in a module that is not optimized but must be made legal.

Legalizing turns variables into DebugValue instructions. SPIRV-Tools drops those when it removes dead code, even if the
value itself is live. It never drops a printf, so each DebugValue of a live value is disguised as one meanwhile.
"""

from collections import Counter

from cooker import _native
from cooker.spirv.code import Code
from cooker.spirv.debug_info import DebugInfo
from cooker.spirv.enums import DebugOp, Op
from cooker.spirv.halves import mend_negated_halves
from cooker.spirv.module import Instruction, Module, from_text

_TO_WHOLE_VARIABLES = """
    wrap-opkill eliminate-dead-branches merge-return inline-entry-points-exhaustive eliminate-dead-functions
    private-to-local fix-storage-class scalar-replacement=0 convert-local-access-chains
"""
# These are the remaining passes that make HLSL legal, except for unrolling.
_TO_LEGAL = """
    eliminate-dead-code-aggressive scalar-replacement=0 ssa-rewrite ccp eliminate-dead-branches simplify-instructions
    eliminate-dead-code-aggressive copy-propagate-arrays interpolate-fixup eliminate-dead-code-aggressive
"""
_PRINTF = from_text("NonSemantic.DebugPrintf")
_SET, _INSTRUCTION, _VALUE = 2, 3, 5  # these are positions among the operands of a DebugValue


def legalize(spirv: bytes, vulkan_minor: int, last_passes: list[str]) -> Module | None:
    """Returns the legal module with its debug values, or None if the optimizer fails."""

    def run(spirv: bytes, names: str, *more: str) -> bytes:
        return spirv and _native.optimize(spirv, vulkan_minor, [*(f"--{name}" for name in names.split()), *more])[0]

    spirv = run(spirv, _TO_WHOLE_VARIABLES)
    spirv = spirv and run(_without_unused_chains(Module(spirv)), "ssa-rewrite")
    pruned = run(spirv, "eliminate-dead-code-aggressive")
    legal = pruned and run(_disguised(Module(spirv), Module(pruned)), _TO_LEGAL, *last_passes)
    return _undisguised(Module(mend_negated_halves(legal))) if legal else None


def _without_unused_chains(module: Module) -> bytes:
    """Removes unused access chains. One left from `colour.a` would keep `colour` from becoming values, and hide it."""
    mentions = Counter(word for each in module.body if each.op != Op.Line for word in each.operands)
    unused = {each.operands[1] for each in module.in_body(Op.AccessChain) if mentions[each.operands[1]] == 1}
    module.body[:] = [each for each in module.body if each.op != Op.AccessChain or each.operands[1] not in unused]
    module.remove_annotations(unused)
    return module.to_bytes()


def _disguised(module: Module, after: Module) -> bytes:
    """Disguises each DebugValue of a live value as a printf. `after` is the same module without its dead code."""
    info, printf = DebugInfo(module), module.new_id()
    live = {*Code(after).results, *(each.operands[0] for each in after.body if each.op == Op.Label)}
    live.update(each.operands[1] for each in module.globals if Op.ConstantTrue <= each.op <= Op.ConstantNull)
    values, block = set(map(id, info.among(module.body, DebugOp.Value))), 0
    for each in module.body:
        block = each.operands[0] if each.op == Op.Label else block
        if id(each) in values and live.issuperset((block, each.operands[_VALUE])):
            each.operands[_SET] = printf
    module.setup.insert(0, Instruction(Op.ExtInstImport, [printf, *_PRINTF]))
    return module.to_bytes()


def _undisguised(module: Module) -> Module:
    printfs = {each.operands[0] for each in module.setup if each.operands[1:] == _PRINTF}
    calls = [each.operands for each in module.body if each.op == Op.ExtInst and each.operands[_SET] in printfs]
    debug_set = DebugInfo(module).set
    for operands in (each for each in calls if each[_INSTRUCTION] == DebugOp.Value):
        operands[_SET] = debug_set
    unused = printfs - {operands[_SET] for operands in calls}
    module.setup = [each for each in module.setup if each.op != Op.ExtInstImport or each.operands[0] not in unused]
    return module
