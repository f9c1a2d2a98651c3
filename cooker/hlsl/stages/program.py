"""Gives a whole stage in the lowered form."""

from functools import lru_cache

from msgspec import Struct as Record

from cooker.hlsl.check.library import LIBRARY
from cooker.hlsl.check.program import Program
from cooker.hlsl.entry import find_functions
from cooker.hlsl.lower.context import Context
from cooker.hlsl.lower.program import lower
from cooker.hlsl.resources import loose_globals
from cooker.hlsl.stages.compute import ComputeWrapper
from cooker.hlsl.stages.geometry import GeometryWrapper
from cooker.hlsl.stages.pixel import PixelWrapper
from cooker.hlsl.stages.tessellation import DomainWrapper, HullWrapper
from cooker.hlsl.stages.wrapper import Job, Wrapper
from cooker.hlsl.tree.symbols import Variable
from cooker.lowered.program import Stage
from cooker.model.compiler import Unit
from cooker.spirv.packing import rules_for

_WRAPPERS: dict[str, type[Wrapper]] = {
    "vertex": Wrapper,
    "hull": HullWrapper,
    "domain": DomainWrapper,
    "geometry": GeometryWrapper,
    "pixel": PixelWrapper,
    "compute": ComputeWrapper,
}


class Lowered(Record):
    stage: Stage
    wrapper: Wrapper
    doubts: dict[str, int]
    """Where the stage first does each thing that `cooker.model.causes` names."""


def lower_stage(program: Program, unit: Unit) -> Lowered:
    """Checks all that the entry point reaches, too. Call it within `program.reading()`."""
    functions = find_functions(program, unit)
    program.reach_statics()
    program.reach({each.function: each.own.at for each in functions})
    partitioning = next((each for each in program.find(LIBRARY, "partitioning") if isinstance(each, Variable)), None)
    job = Job(unit.stage, unit.feeds_rasterizer, unit.draw_ids, functions, tuple(program.statics), partitioning)
    wrapper = _wrapper(job)
    rules = rules_for(unit.packing, unit.vulkan_minor, in_registers=False)
    context = Context(unit.stage == "pixel", loose_globals(program), rules)
    routines, doubts = lower([*program.bodies.values(), wrapper.body], context)
    return Lowered(Stage(unit.stage, wrapper.modes(), routines), wrapper, doubts)


@lru_cache(maxsize=64)
def _wrapper(job: Job) -> Wrapper:
    return _WRAPPERS[job.stage](job)
