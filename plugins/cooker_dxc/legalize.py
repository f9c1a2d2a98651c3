"""Runs the passes that DXC would run on its own code, except those that the cooker's optimizer runs anyway.

DXC's passes fold constants before the cooker can guard Direct3D's edge cases, and they fold some zeros wrongly. So the
plugin takes the code as DXC first writes it.
"""

from collections.abc import Sequence

from cooker.sdk import ShaderFault
from cooker.sdk.spirv import Module, Op, StorageClass, run_passes, without_arrays

# These passes turn calls and variables into values, and fold no constants.
_TO_VALUES = """
    wrap-opkill eliminate-dead-branches merge-return inline-entry-points-exhaustive eliminate-dead-functions
    private-to-local fix-storage-class scalar-replacement=0 convert-local-access-chains ssa-rewrite
    eliminate-dead-code-aggressive copy-propagate-arrays eliminate-dead-code-aggressive
"""
_SPLIT_STRUCTS = "descriptor-composite-scalar-replacement eliminate-dead-code-aggressive"
# DXC declares capabilities in case they are needed, and leaves it to a pass to drop them.
_LAST = "spread-volatile-semantics trim-capabilities"


def legalized(module: Module, vulkan_minor: int, arguments: Sequence[str]) -> Module:
    spirv = module.to_bytes()

    def run(passes: str) -> bytes:
        return run_passes(spirv, vulkan_minor, [f"--{name}" for name in passes.split()])[0]

    # Only `legalize-hlsl` includes the pass that joins critical sections.
    if module.in_body(Op.BeginInvocationInterlockEXT):
        spirv = run("legalize-hlsl") or spirv
    if _has_resources_in_structs(module):
        # An index into an array of such structs may be constant only once its loop is unrolled.
        spirv = run(f"{_TO_VALUES} {_SPLIT_STRUCTS}") or run(f"legalize-hlsl {_SPLIT_STRUCTS}")
        if not spirv:
            remedy = "make each resource a global of its own, or set 'compiler: glslang'"
            raise ShaderFault(f"DXC cannot take the resources out of a global struct here: {remedy}")
    if any(each.endswith("fspv-use-vulkan-memory-model") for each in arguments):
        spirv = run("upgrade-memory-model") or spirv
    if any(each.startswith("-fspv-debug=vulkan") for each in arguments):
        spirv = run("fix-opextinst-opcodes") or spirv
    return Module(run(_LAST) or spirv)


def _has_resources_in_structs(module: Module) -> bool:
    types = (without_arrays(module, module.pointee(each))[0] for each in module.variables(StorageClass.UniformConstant))
    return any(module[each].op == Op.TypeStruct for each in types)
