"""Checks and lowers a whole stage."""

from functools import lru_cache

from msgspec import Struct as Record

from cooker.base.notes import ShaderFault
from cooker.hlsl.check.dialect import Dialect
from cooker.hlsl.check.library import LIBRARY
from cooker.hlsl.check.program import Program
from cooker.hlsl.entry import find_functions
from cooker.hlsl.lower.context import Context
from cooker.hlsl.lower.pipelines import STAGES_WITH
from cooker.hlsl.lower.program import lower
from cooker.hlsl.resources import loose_globals
from cooker.hlsl.stages.compute import ComputeWrapper
from cooker.hlsl.stages.geometry import GeometryWrapper
from cooker.hlsl.stages.mesh import MeshWrapper
from cooker.hlsl.stages.pixel import PixelWrapper
from cooker.hlsl.stages.rays import RayWrapper
from cooker.hlsl.stages.tessellation import DomainWrapper, HullWrapper
from cooker.hlsl.stages.wrapper import Job, Wrapper
from cooker.hlsl.tree.symbols import Variable
from cooker.lowered.program import Stage
from cooker.model import causes
from cooker.model.compiler import Unit
from cooker.model.stages import RAY_TRACING
from cooker.spirv.packing import rules_for
from cooker.spirv.thread_quads import has_quads

_WRAPPERS: dict[str, type[Wrapper]] = {
    "vertex": Wrapper,
    "hull": HullWrapper,
    "domain": DomainWrapper,
    "geometry": GeometryWrapper,
    "pixel": PixelWrapper,
    "compute": ComputeWrapper,
    "amplification": ComputeWrapper,
    "mesh": MeshWrapper,
    **dict.fromkeys(RAY_TRACING, RayWrapper),
}


class Lowered(Record):
    stage: Stage
    wrapper: Wrapper
    has_derivatives: bool
    doubts: dict[str, int]
    """For each thing that `cooker.model.causes` names, the position where the stage first does it."""


def lower_stage(program: Program, unit: Unit) -> Lowered:
    """Checks and lowers all that the entry point reaches. Call this within `program.reading()`."""
    functions = find_functions(program, unit)
    program.reach_statics()
    program.reach({each.function: each.own.at for each in functions})
    partitioning = next((each for each in program.find(LIBRARY, "partitioning") if isinstance(each, Variable)), None)
    job = Job(unit.stage, unit.feeds_rasterizer, unit.draw_ids, functions, tuple(program.statics), partitioning)
    wrapper = _wrapper(job)
    rules = rules_for(unit.packing, unit.vulkan_minor, in_registers=False)
    context = Context(unit.stage, _samples_by_derivatives(wrapper, program.dialect), loose_globals(program), rules)
    routines, doubts = lower([*program.bodies.values(), wrapper.body], context)
    _check_stage(unit.stage, doubts, wrapper.at)
    return Lowered(Stage(unit.stage, wrapper.modes(), routines), wrapper, context.has_derivatives, doubts)


def _samples_by_derivatives(wrapper: Wrapper, dialect: Dialect) -> bool:
    """Whether `Sample` finds its level from derivatives. Groups of threads have those from Shader Model 6.6 on."""
    if not (threads := wrapper.attributes.numbers.get("numthreads")):
        return wrapper.job.stage == "pixel"
    return has_quads(threads) and dialect.has_quads_of_threads


def _check_stage(stage: str, doubts: dict[str, int], entry_at: int) -> None:
    if causes.SUBPASS in doubts and stage != "pixel":
        raise ShaderFault(f"only a pixel stage has subpass inputs, not a {stage} stage", doubts[causes.SUBPASS])
    if causes.MESH_OUTPUT in doubts and f"{causes.STAGE_BOUND}SetMeshOutputCounts" not in doubts:
        raise ShaderFault(
            "a mesh stage must call SetMeshOutputCounts before it writes its outputs", doubts[causes.MESH_OUTPUT]
        )
    if stage == "amplification" and f"{causes.STAGE_BOUND}DispatchMesh" not in doubts:
        raise ShaderFault("an amplification stage must call DispatchMesh", entry_at)
    for cause, at in doubts.items():
        name = cause.removeprefix(causes.STAGE_BOUND)
        if name != cause and stage not in STAGES_WITH[name]:
            raise ShaderFault(f"a {stage} stage has no {name}, which is for {', '.join(STAGES_WITH[name])}", at)


@lru_cache(maxsize=64)
def _wrapper(job: Job) -> Wrapper:
    return _WRAPPERS[job.stage](job)
