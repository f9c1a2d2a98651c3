"""Reports code that is legal in HLSL only if the optimizer resolves or removes it, and that it has left in place."""

from cooker.base.notes import ShaderFault
from cooker.model import causes
from cooker.model.stages import IN_GROUPS
from cooker.spirv.enums import Capability, ExecutionMode, Op, StorageClass
from cooker.spirv.module import Module

UNRESOLVED_TEXTURE = (
    "cannot tell which texture or sampler this is without running the shader: "
    "use each in a branch of its own, or index a global array"
)

_OFFSET = 0x10  # this bit of the image operands marks an offset that is not constant
NEEDS_DERIVATIVES = {
    *range(Op.DPdx, Op.FwidthCoarse + 1),
    *(Op.ImageQueryLod, Op.ImageSampleImplicitLod, Op.ImageSampleDrefImplicitLod),
    *(Op.ImageSparseSampleImplicitLod, Op.ImageSparseSampleDrefImplicitLod),
}
_DISCARDS = {Op.Kill, Op.TerminateInvocation, Op.DemoteToHelperInvocation}
# This gives the position of the image operands in each sampling instruction.
_SAMPLES: dict[int, int] = {
    first + variant: 4 + variant // 2
    for first in (Op.ImageSampleImplicitLod, Op.ImageSparseSampleImplicitLod)
    for variant in range(4)
}
_WAVES = range(Op.GroupNonUniformElect, Op.GroupNonUniformQuadSwap + 1)


def refuse_undefined_derivatives(module: Module, stage: str) -> None:
    """Raises ShaderFault for derivatives outside a pixel stage, unless a mode groups the threads into quads.

    Some versions of the validator miss this error.
    """
    if stage == "pixel" or module.mode(ExecutionMode.DerivativeGroupQuadsKHR, ExecutionMode.DerivativeGroupLinearKHR):
        return
    if module.in_body(*NEEDS_DERIVATIVES):
        raise ShaderFault(f"this needs derivatives, which a {stage} stage lacks", subject=causes.DERIVATIVE)


def refuse_unset_resources(module: Module) -> None:
    """Raises ShaderFault if the code uses a resource variable that was never assigned.

    Lowering fills such a variable with a placeholder, whose name starts with `causes.UNSET_RESOURCE`.
    """
    variables = module.variables(StorageClass.UniformConstant, StorageClass.Uniform, StorageClass.StorageBuffer)
    if any(module.name(each).startswith(causes.UNSET_RESOURCE) for each in variables):
        raise ShaderFault(
            "this uses a resource variable before anything is assigned to it", subject=causes.UNSET_RESOURCE
        )


def has_computed_offsets(module: Module) -> bool:
    """Returns whether the module samples or fetches with an offset that is not constant."""
    positions = _SAMPLES | dict.fromkeys((Op.ImageFetch, Op.ImageSparseFetch), 4)
    return any(each.op in positions and sum(each.operands[positions[each.op] :][:1]) & _OFFSET for each in module.body)


def refuse_known_causes(module: Module, stage: str) -> None:
    """Explains why the validator has refused a module. If the cause is known, this raises it in HLSL's terms."""
    ops = {each.op for each in module.body}
    if stage != "pixel" and ops & _DISCARDS:
        raise ShaderFault(f"only a pixel stage can discard, not a {stage} stage", subject=causes.DISCARD)
    if stage not in IN_GROUPS and ops & {Op.ControlBarrier, Op.MemoryBarrier}:
        raise ShaderFault(f"this barrier needs a compute stage, not a {stage} stage", subject=causes.BARRIER)
    if module.version < (1, 3) and (ops.intersection(_WAVES) or Capability.GroupNonUniform in module.capabilities):
        raise ShaderFault("wave operations need 'vulkan: 1.1' or later", subject=causes.WAVE)
    opaque = {each.operands[0] for each in module.globals if each.op in (Op.TypeImage, Op.TypeSampler)}
    for each in module.body:
        if each.op in (Op.Phi, Op.Select, Op.CompositeExtract, Op.Undef) and each.operands[0] in opaque:
            raise ShaderFault(UNRESOLVED_TEXTURE)
        if each.op in _SAMPLES and sum(each.operands[_SAMPLES[each.op] :][:1]) & _OFFSET:
            message = "a sample's offset must be a constant, at least once its loop is unrolled with [unroll]"
            raise ShaderFault(message, subject=causes.OFFSET)
