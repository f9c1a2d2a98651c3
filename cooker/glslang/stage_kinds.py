"""Turns the compute stage that glslang has compiled into the mesh or ray-tracing stage that it stands for."""

from collections.abc import Iterator

from cooker.spirv.capabilities import declare
from cooker.spirv.enums import Capability, ExecutionModel, Op
from cooker.spirv.module import Instruction, Module

_MODELS = {
    "amplification": ExecutionModel.TaskEXT,
    "mesh": ExecutionModel.MeshEXT,
    "raygen": ExecutionModel.RayGenerationKHR,
    "intersection": ExecutionModel.IntersectionKHR,
    "anyhit": ExecutionModel.AnyHitKHR,
    "closesthit": ExecutionModel.ClosestHitKHR,
    "miss": ExecutionModel.MissKHR,
    "callable": ExecutionModel.CallableKHR,
}
_ENDINGS = (Op.IgnoreIntersectionKHR, Op.TerminateRayKHR, Op.EmitMeshTasksEXT)


def set_kind(module: Module, stage: str) -> None:
    if stage not in _MODELS:
        return
    module.entry.model = _MODELS[stage]
    declare(module, Capability.MeshShadingEXT if stage in ("amplification", "mesh") else Capability.RayTracingKHR)
    module.body[:] = _ending_blocks(module.body)


def _ending_blocks(body: list[Instruction]) -> Iterator[Instruction]:
    """Yields the body without the return that follows each intrinsic that ends the invocation.

    glslang does not know that these intrinsics end their blocks.
    """
    has_ended = False
    for instruction in body:
        has_ended &= instruction.op not in (Op.Label, Op.FunctionEnd)
        if not has_ended:
            yield instruction
        has_ended |= instruction.op in _ENDINGS
