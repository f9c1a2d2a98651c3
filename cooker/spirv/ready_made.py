"""Accepts SPIR-V that another tool made as the source of a stage."""

from cooker import _native
from cooker.base.errors import suggest
from cooker.base.notes import ShaderFault
from cooker.model.facts import Facts
from cooker.spirv.enums import Decoration, ExecutionModel
from cooker.spirv.module import Module
from cooker.spirv.varyings import read_interface
from cooker.spirv.vertex import checked_inputs

EXECUTION_MODELS = {
    "vertex": ExecutionModel.Vertex,
    "hull": ExecutionModel.TessellationControl,
    "domain": ExecutionModel.TessellationEvaluation,
    "geometry": ExecutionModel.Geometry,
    "pixel": ExecutionModel.Fragment,
    "compute": ExecutionModel.GLCompute,
    "amplification": ExecutionModel.TaskEXT,
    "mesh": ExecutionModel.MeshEXT,
    "raygen": ExecutionModel.RayGenerationKHR,
    "miss": ExecutionModel.MissKHR,
    "closesthit": ExecutionModel.ClosestHitKHR,
    "anyhit": ExecutionModel.AnyHitKHR,
    "intersection": ExecutionModel.IntersectionKHR,
    "callable": ExecutionModel.CallableKHR,
}


def adopt(spirv: bytes, stage: str, entry: str, vulkan_minor: int) -> tuple[bytes, Facts]:
    """Validates the module, and returns it with only the wanted entry point, and its facts.

    Its locations count as given by the source, so the stage is linked by location.
    """
    complaint = _native.validate(spirv, vulkan_minor, True, True)
    if "must appear earlier" in complaint:  # DXC's -fspv-reflect ties a counter to its buffer in an invalid order
        (module := Module(spirv)).undecorate(Decoration.CounterBuffer)
        complaint = _native.validate(spirv := module.to_bytes(), vulkan_minor, True, True)
    if not complaint and len(spirv) % 4:
        complaint = "it is cut short"
    if complaint:
        raise ShaderFault(f"the file is not valid SPIR-V for Vulkan 1.{vulkan_minor}: {' '.join(complaint.split())}")
    module = Module(_native.optimize(spirv, vulkan_minor, ["--flatten-decorations"])[0])
    _keep_entry_point(module, stage, entry)
    interface = read_interface(module, stage)
    pinned = tuple(port.subject for port in (*interface.inputs, *interface.outputs) if "LOCATION" in port.name)
    vertex = checked_inputs(module, ()) if stage == "vertex" else ()
    return module.to_bytes(), Facts(pinned=pinned, from_source=False, vertex=vertex)


def _keep_entry_point(module: Module, stage: str, entry: str) -> None:
    candidates = {each.name: each for each in module.entry_points if each.model == EXECUTION_MODELS[stage]}
    if entry not in candidates:
        kinds = {model: name for name, model in EXECUTION_MODELS.items()}
        for model in (each.model for each in module.entry_points if each.name == entry and each.model in kinds):
            raise ShaderFault(f"'{entry}' is a {kinds[ExecutionModel(model)]} entry point, not a {stage} one")
        raise ShaderFault(f"the module has no {stage} entry point '{entry}'; {suggest(entry, candidates)}")
    module.entry_points = [candidates[entry]]
    module.modes = [mode for mode in module.modes if mode.operands[0] == module.entry.function]
