"""Takes one stage through the steps that run in workers. Each job's hash is the key of its result."""

import os
from typing import TypeVar

from msgspec.structs import replace

from cooker.base import toolchain
from cooker.base.errors import Diagnostic
from cooker.base.hashing import key_of
from cooker.base.notes import Note
from cooker.bundle.contents import Product
from cooker.cooking.steps.jobs import AdoptJob, CompileJob, Finished, FinishJob, Optimized, OptimizeJob
from cooker.cooking.steps.runner import Runner
from cooker.cooking.steps.shader_plan import ShaderPlan
from cooker.cooking.steps.stage import Built, Done, Failed, Linked, Stage
from cooker.cooking.store.spool import Spool
from cooker.cooking.workers.job import Crash, Order
from cooker.model.compiler import Compiled
from cooker.spirv.finish import Surroundings
from cooker.spirv.tools import Meaning

Step = TypeVar("Step", Compiled, Optimized, Finished)

# These parts of a stage's work remain as each step starts. The whole work grows with the length of the stage's code.
_AHEAD_OF_OPTIMIZE, _AHEAD_OF_FINISH = 0.55, 0.12


async def build(stage: Stage, runner: Runner) -> Built | Failed:
    """Compiles and optimizes a stage."""
    prepared, size = stage.prepared, _size(stage)
    if prepared.unit is None and prepared.spirv is None:
        return Failed(prepared.diagnostics)

    order = Order(_compile_job(stage), size, size, family_of(stage.plan, stage.index))
    key, compiled, notes = await _run(stage, order, Compiled, runner)
    diagnostics = (*prepared.diagnostics, *map(stage.locate, notes))
    if not compiled:
        return Failed(diagnostics)

    order = Order(_optimize_job(stage, compiled), len(compiled.spirv) + 1, size * _AHEAD_OF_OPTIMIZE)
    _, optimized, notes = await _run(stage, order, Optimized, runner)
    diagnostics += _located(stage, compiled, notes)
    return Built(stage, compiled, key, optimized, diagnostics) if optimized else Failed(diagnostics)


async def finish(linked: Linked, runner: Runner, spool: Spool) -> Done | Failed:
    built = linked.built
    order = Order(_finish_job(linked), len(built.optimized.spirv), _size(built.stage) * _AHEAD_OF_FINISH)
    key, finished, notes = await _run(built.stage, order, Finished, runner)
    diagnostics = _located(built.stage, built.compiled, notes)
    if not finished:
        return Failed(diagnostics)
    return Done(linked, finished, key, Product(spool.add(finished.spirv), spool.add(finished.header)), diagnostics)


def family_of(plan: ShaderPlan, stage: int) -> str:
    """Returns the family of a stage's jobs: its source file, whose stages share the most headers and functions."""
    return os.path.join(os.path.dirname(plan.recipe.manifest), plan.recipe.stages[stage].source)


async def _run(
    stage: Stage, order: Order, result_type: type[Step], runner: Runner
) -> tuple[bytes, Step | None, tuple[Note, ...]]:
    """Returns the job's key, its result unless it failed, and its messages."""
    key = key_of([toolchain.of_plugin(plugin) for plugin in stage.plan.plugins], order.job)
    result = await runner.cached(key, order, result_type)
    if isinstance(result, Crash):
        return key, None, (Note("error", result.message),)
    return key, None if any(note.severity == "error" for note in result.notes) else result, result.notes


def _located(stage: Stage, compiled: Compiled, notes: tuple[Note, ...]) -> tuple[Diagnostic, ...]:
    return tuple(stage.locate(note, compiled) for note in notes)


def _size(stage: Stage) -> int:
    return len(stage.prepared.unit.code if stage.prepared.unit else stage.prepared.spirv or b"") + 1


def _compile_job(stage: Stage) -> CompileJob | AdoptJob:
    prepared, recipe = stage.prepared, stage.plan.recipe
    if prepared.unit:
        used = tuple(each for each in recipe.specialized if each.concerns(prepared.unit.code))
        return CompileJob(recipe.compiler, recipe.options.for_compiler, prepared.unit, prepared.debug, used)
    return AdoptJob(prepared.spirv or b"", stage.source.stage, stage.source.entry, recipe.options.vulkan_minor)


def _optimize_job(stage: Stage, compiled: Compiled) -> OptimizeJob:
    options, facts = stage.plan.recipe.options, compiled.facts
    meaning = Meaning(options.arithmetic, facts.is_all_precise) if facts.from_source else None
    return OptimizeJob(compiled.spirv, stage.source.stage, options.optimize, options.vulkan_minor, meaning)


def _finish_job(linked: Linked) -> FinishJob:
    built, plan = linked.built, linked.built.stage.plan
    source, options, facts = built.stage.source, plan.recipe.options, built.compiled.facts
    # Ready-made SPIR-V was written for Vulkan's clip space.
    options = replace(options, invert_y=options.invert_y and source.feeds_rasterizer and facts.from_source)
    around = Surroundings(linked.links, linked.scheme, source.stream_output, options, source.feeds_rasterizer)
    return FinishJob(built.optimized.spirv, source.stage, facts, around, plan.remapper)
