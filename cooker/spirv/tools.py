"""SPIRV-Tools as the cooker uses it."""

from msgspec import Struct

from cooker import _native
from cooker.base.notes import ShaderFault
from cooker.model.options import Arithmetic, Optimize
from cooker.spirv import debug_info, debug_values
from cooker.spirv.enums import Capability, Decoration, Op, StorageClass
from cooker.spirv.explain import has_computed_offsets
from cooker.spirv.halves import mend_negated_halves
from cooker.spirv.large_types import mark_large_types, remove_marks
from cooker.spirv.module import Module, generator
from cooker.spirv.zeros import spell_out_zeros

# The passes of -O in its order, less the repeats that find next to nothing and take a fifth of its time.
# The first of them compute nothing: they only turn calls and variables into values.
_TO_VALUES = """
    wrap-opkill eliminate-dead-branches merge-return inline-entry-points-exhaustive eliminate-dead-functions
    private-to-local eliminate-local-single-block eliminate-local-single-store scalar-replacement=0
    convert-local-access-chains eliminate-local-single-block eliminate-local-single-store ssa-rewrite
    eliminate-dead-code-aggressive
"""
_PERFORMANCE = """
    ccp loop-unroll eliminate-dead-branches redundancy-elimination
    combine-access-chains simplify-instructions scalar-replacement=0 convert-local-access-chains ssa-rewrite
    vector-dce eliminate-dead-inserts eliminate-dead-branches simplify-instructions if-conversion
    copy-propagate-arrays reduce-load-size eliminate-dead-code-aggressive merge-blocks redundancy-elimination
"""
# A module that `flatten` has taken needs only the rules that fold single instructions. The cooker's own passes do the
# rest. Few modules keep a variable, and fewer need a second round.
_FOLD = "simplify-instructions reduce-load-size interpolate-fixup"
_FOLD_WITH_VARIABLES = """
    private-to-local scalar-replacement=0 ssa-rewrite combine-access-chains simplify-instructions copy-propagate-arrays
    reduce-load-size interpolate-fixup
"""
_MAX_ROUNDS = 4
# The passes of -Os, less the removal of unused members, whose places we still need to lay a buffer out.
_SIZE = """
    ccp loop-unroll eliminate-dead-branches simplify-instructions scalar-replacement=0 eliminate-local-single-store
    if-conversion simplify-instructions eliminate-dead-code-aggressive eliminate-dead-branches merge-blocks
    convert-local-access-chains eliminate-local-single-block eliminate-dead-code-aggressive copy-propagate-arrays
    vector-dce eliminate-dead-inserts eliminate-local-single-store merge-blocks ssa-rewrite redundancy-elimination
    simplify-instructions eliminate-dead-code-aggressive cfg-cleanup
"""
_PASSES = {"performance": _PERFORMANCE, "size": _SIZE}
_GLSLANG, _DXC, _SLANG = 8, 14, 40  # their numbers among the generators
_OTHER_COMPILERS = {_DXC: "DXC", _SLANG: "Slang"}
_MAX_WITH_VALUES = 1 << 20  # bytes. DXC's debug information for a larger module takes minutes to keep
_TIDY = "remove-unused-interface-variables eliminate-dead-variables compact-ids"
_OPAQUE = {Op.TypeImage, Op.TypeSampler, Op.TypeSampledImage, Op.TypePointer, Op.TypeRuntimeArray}
# From the strictest layout rules to the laxest, each with what it requires of a device.
_LAYOUTS = [(None, False, False), ("VK_KHR_relaxed_block_layout", True, False), ("scalarBlockLayout", True, True)]


class Meaning(Struct, frozen=True):
    """What a module that comes from HLSL must still be given, before an optimizer can fold it."""

    arithmetic: Arithmetic = "d3d"
    is_all_precise: bool = False


def optimize(spirv: bytes, level: Optimize, vulkan_minor: int, meaning: Meaning | None = None) -> tuple[bytes, Module]:
    """Also makes HLSL legal for Vulkan, and removes the resources that the code does not use."""
    spirv = spell_out_zeros(spirv)
    # Only what glslang writes is known to suit the cooker's own passes.
    suits = level == "performance" and generator(spirv) == _GLSLANG
    if meaning and suits and (quick := _with_own_passes(spirv, vulkan_minor, meaning)):
        return quick
    marked = mark_large_types(spirv)
    optimized, module = _with_spirv_tools(marked or spirv, level, vulkan_minor, meaning)
    if marked:
        remove_marks(module)
        optimized = module.to_bytes()
    if meaning and generator(spirv) == _DXC:  # it declares capabilities for code that folding may have removed
        optimized = after_passes(optimized, ["--trim-capabilities"], vulkan_minor)
        return optimized, Module(optimized)
    return optimized, module


def _with_own_passes(spirv: bytes, vulkan_minor: int, meaning: Meaning) -> tuple[bytes, Module] | None:
    """Returns None for a module that those passes cannot take, or cannot make legal."""
    spirv, has_variables = _native.flatten(spirv, meaning.arithmetic == "d3d", meaning.is_all_precise)
    if not spirv:
        return None
    marked = mark_large_types(spirv) if has_variables else None
    spirv, passes = marked or spirv, _FOLD_WITH_VARIABLES if has_variables else _FOLD
    for done in range(_MAX_ROUNDS):
        # With `ccp`, one round decides a whole chain of branches that depend on each other.
        folded = after_passes(spirv, _flags(f"ccp {passes}" if done else passes), vulkan_minor)
        spirv, has_more = _native.simplify(folded)
        if not has_more:
            break
    if not spirv or _keeps_resources_in_variables(module := Module(spirv)):
        return None
    # A texel offset must end up constant, and SPIRV-Tools' own passes see through some more ways to compute one.
    if Capability.ImageGatherExtended in module.capabilities and has_computed_offsets(module):
        return None
    if marked:
        remove_marks(module)
        spirv = module.to_bytes()
    return spirv, module


def _with_spirv_tools(
    spirv: bytes, level: Optimize, vulkan_minor: int, meaning: Meaning | None
) -> tuple[bytes, Module]:
    if level == "none":
        return _legalize(_defined(spirv, meaning), vulkan_minor)
    start, passes = _as_values(spirv, level, vulkan_minor) if meaning else (spirv, f"{_TO_VALUES} {_PASSES[level]}")
    start = _defined(start, meaning)
    # The optimizer's own passes nearly always legalize as well, and running both costs a third more.
    optimized, module = _run(start, f"{passes} interpolate-fixup", vulkan_minor)
    if _keeps_resources_in_variables(module):
        return _run(start, f"legalize-hlsl {_TO_VALUES} {_PASSES[level]}", vulkan_minor)
    return optimized, module


def _defined(spirv: bytes, meaning: Meaning | None) -> bytes:
    if meaning and not (spirv := _native.define_arithmetic(spirv, meaning.arithmetic == "d3d", meaning.is_all_precise)):
        raise ShaderFault("the compiler made SPIR-V of this that the cooker cannot read")
    return spirv


def _as_values(spirv: bytes, level: Optimize, vulkan_minor: int) -> tuple[bytes, str]:
    """Also returns the passes that it still needs."""
    passes = _TO_VALUES
    if generator(spirv) in _OTHER_COMPILERS:  # an argument may point into other memory than its parameter says
        passes = passes.replace("private-to-local", "private-to-local fix-storage-class")
    # DXC copies whole structs and arrays out of buffers, and one round of passes does not undo all of that.
    rest = f"legalize-hlsl {_PASSES[level]}" if generator(spirv) == _DXC else _PASSES[level]
    return after_passes(spirv, _flags(passes), vulkan_minor), rest


def _legalize(spirv: bytes, vulkan_minor: int) -> tuple[bytes, Module]:
    legal, module = _run(spirv, "legalize-hlsl", vulkan_minor, polishes=False)
    if _keeps_resources_in_variables(module):  # as DXC does a ConstantBuffer from an array
        return _run(legal, f"{_TO_VALUES} {_PERFORMANCE}", vulkan_minor, polishes=False)
    if debug_info.find_set(module) and not (generator(spirv) == _DXC and len(legal) > _MAX_WITH_VALUES):
        return _with_values(spirv, module, vulkan_minor) or (legal, module)
    return legal, module


def _with_values(spirv: bytes, plain: Module, vulkan_minor: int) -> tuple[bytes, Module] | None:
    """None where that keeps a resource or an input that the plain module lacks, or a loop that must be unrolled."""
    module = debug_values.legalize(spirv, vulkan_minor, _flags(_TIDY))
    if not module or _keeps_resources_in_variables(module) or _needs(module) != _needs(plain):
        return None
    return module.to_bytes(), module


def _needs(module: Module) -> tuple[int, bool, bool]:
    handles = {each.operands[0] for each in module.globals if each.op in _OPAQUE}
    return (
        sum(each.op == Op.Variable for each in module.globals),
        any(each.op in (Op.Phi, Op.Select, Op.Undef) and each.operands[0] in handles for each in module.body),
        has_computed_offsets(module),
    )


def validate(spirv: bytes, vulkan_minor: int) -> str | None:
    """Returns what the module's buffer layout requires of a device, if anything."""
    for requirement, relaxed, scalar in _LAYOUTS:
        if requirement and not scalar and vulkan_minor > 0:
            continue  # relaxed layout is part of Vulkan 1.1
        if not (complaint := _native.validate(spirv, vulkan_minor, relaxed, scalar)):
            return requirement
    raise _fault(spirv, "the compiler made invalid SPIR-V of this", complaint)


def after_passes(spirv: bytes, passes: list[str], vulkan_minor: int) -> bytes:
    optimized, log = _native.optimize(spirv, vulkan_minor, passes)
    if not optimized:
        raise _fault(spirv, "the optimizer failed", log)
    return mend_negated_halves(optimized)


def _run(spirv: bytes, passes: str, vulkan_minor: int, polishes: bool = True) -> tuple[bytes, Module]:
    optimized = after_passes(spirv, _flags(f"{passes} {_TIDY}"), vulkan_minor)
    if polishes:
        optimized = _native.polish(optimized) or optimized
    return optimized, Module(optimized)


def _flags(passes: str) -> list[str]:
    return [f"--{name}" for name in passes.split()]


def _keeps_resources_in_variables(module: Module) -> bool:
    opaque = {target for (target, _), each in module.decorations.items() if Decoration.Block in each}
    for each in module.in_globals(*_OPAQUE, Op.TypeStruct, Op.TypeArray):
        op, operands = each.op, each.operands
        if (
            op == Op.TypePointer
            and operands[1] in (StorageClass.Function, StorageClass.Private)
            and operands[2] in opaque
        ):
            return True
        if op in _OPAQUE or not opaque.isdisjoint(operands[1:]):
            opaque.add(operands[0])
    return False


def _fault(spirv: bytes, what: str, log: str) -> ShaderFault:
    """Returns the error about a module that SPIRV-Tools refuses. For one from DXC or Slang, it names the remedy."""
    detail = " ".join(log.split())
    if name := _OTHER_COMPILERS.get(generator(spirv)):
        remedy = "The default compiler takes such HLSL: set 'compiler: glslang'"
        return ShaderFault(f"{name} made invalid SPIR-V of this. {remedy}. SPIRV-Tools says: {detail}")
    return ShaderFault(f"{what}: {detail}")
