"""Picks a ray-tracing stage's entry point. DXC compiles such a stage as a library, which can hold several."""

from cooker.sdk import ShaderFault, Unit
from cooker.sdk.spirv import ExecutionModel, Module

_STAGES: dict[int, str] = {
    ExecutionModel.RayGenerationKHR: "raygen",
    ExecutionModel.MissKHR: "miss",
    ExecutionModel.ClosestHitKHR: "closesthit",
    ExecutionModel.AnyHitKHR: "anyhit",
    ExecutionModel.IntersectionKHR: "intersection",
    ExecutionModel.CallableKHR: "callable",
}


def keep_entry_point(module: Module, unit: Unit) -> None:
    """Drops all entry points but the unit's."""
    entry = next((each for each in module.entry_points if each.name == unit.entry), None)
    stage = _STAGES.get(entry.model) if entry else None
    if not entry or not stage:
        raise ShaderFault(f"the module has no {unit.stage} entry point '{unit.entry}': check its [shader] attribute")
    if stage != unit.stage:
        raise ShaderFault(f"'{unit.entry}' is a {stage} entry point, not a {unit.stage} one")
    module.entry_points = [entry]
    module.modes = [mode for mode in module.modes if mode.operands[0] == entry.function]
