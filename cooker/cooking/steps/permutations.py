"""Takes permutations through prepare, compile, optimize, link and finish. Each runs once for each distinct input."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from os import urandom
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from cooker.base import toolchain
from cooker.base.files import merge_probes
from cooker.base.hashing import key_of
from cooker.base.notes import Note
from cooker.bundle.contents import Product
from cooker.cooking.steps.cooked import Cooked
from cooker.cooking.steps.jobs import AdoptJob, CompileJob, Finished, FinishJob, Optimized, OptimizeJob
from cooker.cooking.steps.messages import DiagnosticsByRow
from cooker.cooking.steps.pipelines import Assembled, Assembler, Linker
from cooker.cooking.steps.prepare import Prepared, PrepareJob, find_open_axes
from cooker.cooking.steps.recipe import PreparedStage
from cooker.cooking.steps.shader_plan import ShaderPlan
from cooker.cooking.steps.stage import Permutation, Stage, StageNotes, distinct_stages
from cooker.cooking.steps.windows import Windows
from cooker.cooking.workers.job import Crash, Job
from cooker.cooking.workspace import Workspace
from cooker.layout.shared_sets import SharedSets
from cooker.layout.unused_hints import unused_hint
from cooker.model.axes import Row
from cooker.model.compiler import Compiled
from cooker.model.device import Device
from cooker.spirv.finish import Surroundings
from cooker.spirv.tools import Meaning

if TYPE_CHECKING:
    from cooker.cooking.steps.judge import Judge

_JOBS_PER_WORKER = 4  # of the first step. Longer jobs send fewer equal stages, and shorter ones share out better
_MAX_ROWS = 256  # of one such job, which must end within the time-out

Step = TypeVar("Step", Compiled, Optimized, Finished)
# How far the first step takes a permutation, and then each later one, for the progress bar.
_PREPARED = 0.1
_SHARES = {"compile": (0, 0.55), "optimize": (0.55, 0.8), "reflect and validate": (0.8, 1)}


def cook_permutations(workspace: Workspace, plans: Sequence[ShaderPlan], devices: Sequence[Device]) -> list[Cooked]:
    run = _Run(workspace, plans, devices)
    for permutations in run.prepare(run.read_shared_sets()):
        stages = distinct_stages(permutations)
        run.compile(stages)
        run.optimize(stages)
        permutations = run.link(run.passed(permutations))
        run.finish(distinct_stages(permutations))
        run.collect(run.passed(permutations))
    for plan, cooked in run.cooked.items():
        cooked.spread()
        cooked.diagnostics += [*run.diagnostics[plan], *cooked.idle_axes(workspace.spool.load)]
    return list(run.cooked.values())


class _Run:
    def __init__(self, workspace: Workspace, plans: Sequence[ShaderPlan], devices: Sequence[Device]) -> None:
        self.cooked = {plan: Cooked(plan) for plan in plans}
        self.diagnostics = {plan: DiagnosticsByRow(plan) for plan in plans}
        self._workspace, self._plans, self._devices = workspace, plans, devices
        self._rows = {plan: list(dict.fromkeys(map(plan.compiled_as, plan.rows))) for plan in plans}
        self._reading = urandom(8)
        self._total = sum(map(len, self._rows.values()))
        self._done = self._in_flight = 0
        self._shared: dict[ShaderPlan, SharedSets] = {}

    def read_shared_sets(self) -> list[ShaderPlan]:
        """Returns the shaders that can go on."""
        if plans := [plan for plan in self.cooked if plan.shared]:
            from cooker.cooking.steps.shared import read_shared  # it loads the whole front end

            with self._workspace.timed("preprocess"):
                for plan, result in zip(plans, read_shared(plans, self._reading, self._workspace.workers), strict=True):
                    self._shared[plan] = result.sets
                    merge_probes(self.cooked[plan].probes, result.probes)
                    self.cooked[plan].diagnostics += result.errors
        return [plan for plan, cooked in self.cooked.items() if not cooked.diagnostics]

    def prepare(self, plans: Iterable[ShaderPlan]) -> Iterator[list[Permutation]]:
        windows = Windows(self._plans, self._workspace.spool)
        with self._workspace.timed("preprocess"):
            for job, result in self._prepared(list(self._prepare_jobs(plans))):
                plan = self._plans[job.shader]
                if isinstance(result, Crash):
                    self._note(job.rows[0], Stage(plan, 0, PreparedStage()), Note("error", result.message))
                else:
                    merge_probes(self.cooked[plan].probes, result.probes)
                    windows.add(plan, job.rows, result)
                self._done += len(job.rows)
                self._show_progress(_PREPARED * self._done)
        self._done = 0
        for window in windows:
            self._in_flight = len(window)
            yield window
            self._done += len(window)

    def _prepare_jobs(self, plans: Iterable[ShaderPlan]) -> Iterator[PrepareJob]:
        size = min(self._total // (_JOBS_PER_WORKER * self._workspace.workers.count) + 1, _MAX_ROWS)
        numbers = {plan: number for number, plan in enumerate(self._plans)}
        for plan in plans:
            rows, open_axes = self._rows[plan], find_open_axes(plan.recipe, plan.axes)
            for part in (rows[start : start + size] for start in range(0, len(rows), size)):
                yield PrepareJob(plan.recipe, plan.axes, open_axes, part, self._reading, numbers[plan])

    def _prepared(self, jobs: list[PrepareJob]) -> Iterator[tuple[PrepareJob, Prepared | Crash]]:
        """The rows of a job that crashes run again one by one, so that a crash costs one row."""
        again: list[PrepareJob] = []
        for index, result in self._workspace.workers.run_here(jobs):
            if isinstance(result, Crash) and len(jobs[index].rows) > 1:
                again += (replace(jobs[index], rows=[row]) for row in jobs[index].rows)
            else:
                yield jobs[index], result
        if again:
            yield from self._prepared(again)

    def compile(self, stages: list[Stage]) -> None:
        def job(stage: Stage) -> CompileJob | AdoptJob:
            prepared, recipe = stage.prepared, stage.plan.recipe
            if prepared.unit:
                used = tuple(each for each in recipe.specialized if each.concerns(prepared.unit.code))
                return CompileJob(recipe.compiler, recipe.options.for_compiler, prepared.unit, prepared.debug, used)
            return AdoptJob(prepared.spirv or b"", stage.source.stage, stage.source.entry, recipe.options.vulkan_minor)

        for stage, compiled in self._step("compile", stages, job, Compiled):
            stage.compiled, stage.compile_key = compiled, stage.key
            self._note_unused_hint(stage)

    def _note_unused_hint(self, stage: Stage) -> None:
        plan, hints = stage.plan, self.cooked[stage.plan].layout_hints
        if hints or plan.has_own_layout:
            return
        if note := unused_hint(stage.compiled.facts, plan.recipe.options, self._shared.get(plan, SharedSets())):
            hints.append(stage.locate(note))

    def optimize(self, stages: list[Stage]) -> None:
        def job(stage: Stage) -> OptimizeJob:
            options, spirv, facts = stage.plan.recipe.options, stage.compiled.spirv, stage.compiled.facts
            meaning = Meaning(options.arithmetic, facts.is_all_precise) if facts.from_source else None
            return OptimizeJob(spirv, stage.source.stage, options.optimize, options.vulkan_minor, meaning)

        for stage, optimized in self._step("optimize", stages, job, Optimized):
            stage.optimized = optimized

    def passed(self, permutations: list[Permutation]) -> list[Permutation]:
        """Notes the messages of each one's stages. Returns those in which none has failed."""
        if not any(stage.diagnostics or stage.failed for stage in distinct_stages(permutations)):
            return permutations
        for row, stages in permutations:
            for stage in stages:
                for diagnostic in stage.diagnostics:
                    self.diagnostics[stage.plan].add(diagnostic, row, stage.index)
        return [each for each in permutations if not any(stage.failed for stage in each[1])]

    def link(self, permutations: list[Permutation]) -> list[Permutation]:
        with self._workspace.timed("link"):
            linker = Linker(distinct_stages(permutations), self._shared)
            linked = ((row, *linker.link(stages)) for row, stages in permutations)
            return [(row, stages) for row, stages, notes in linked if not notes or self._survives(row, stages, notes)]

    def finish(self, stages: list[Stage]) -> None:
        def job(stage: Stage) -> FinishJob:
            assert stage.links
            source, options, facts = stage.source, stage.plan.recipe.options, stage.compiled.facts
            # Ready-made SPIR-V was written for Vulkan's clip space.
            options = replace(options, invert_y=options.invert_y and source.feeds_rasterizer and facts.from_source)
            around = Surroundings(stage.links, stage.scheme, source.stream_output, options, source.feeds_rasterizer)
            return FinishJob(stage.optimized.spirv, source.stage, facts, around, stage.plan.remapper)

        for stage, finished in self._step("reflect and validate", stages, job, Finished):
            stage.finished = finished

    def collect(self, permutations: list[Permutation]) -> None:
        spool, products = self._workspace.spool, {}
        with self._workspace.timed("link"):
            assembler = Assembler(distinct := distinct_stages(permutations), spool, bool(self._devices))
            for stage in distinct:
                products[stage] = Product(spool.add(stage.finished.spirv), spool.add(stage.finished.header))
            kept, judge = [], self._new_judge()
            for row, stages in permutations:
                assembled = assembler.assemble(stages)
                is_sound = not assembled.notes or self._survives(row, stages, assembled.notes)
                if is_sound and (not judge or self._runs_on_devices(row, stages, assembled, judge)):
                    kept.append((row, stages))
                    cooked = self.cooked[stages[0].plan]
                    cooked.permutations[row] = tuple(map(products.__getitem__, stages))
                    if assembled.digest:
                        cooked.pipelines[row] = assembled.digest
            for stage in distinct_stages(kept):
                self.cooked[stage.plan].keys[products[stage]] = stage.key

    def _new_judge(self) -> "Judge | None":
        if not self._devices:
            return None
        from cooker.cooking.steps.judge import Judge  # its tables are slow to load

        return Judge(self._devices, self._workspace.config)

    def _runs_on_devices(self, row: Row, stages: tuple[Stage, ...], assembled: Assembled, judge: "Judge") -> bool:
        errors = list(judge.errors(stages, assembled))
        for stage, error in errors:
            self.diagnostics[stage.plan].add(error, row, stage.index)
        return not errors

    def _survives(self, row: Row, stages: tuple[Stage, ...], notes: StageNotes) -> bool:
        """Notes the messages about a whole pipeline."""
        for label, note in notes:
            self._note(row, next(stage for stage in stages if stage.source.label == label), note)
        return not any(note.severity == "error" for _, note in notes)

    def _note(self, row: Row, stage: Stage, note: Note) -> None:
        self.diagnostics[stage.plan].add(stage.locate(note), row, stage.index)

    def _step(
        self, phase: str, stages: Iterable[Stage], make_job: Callable[[Stage], Job[Step]], result_type: type[Step]
    ) -> Iterator[tuple[Stage, Step]]:
        """Runs a step for the stages that have not failed."""
        with self._workspace.timed(phase):
            live = [stage for stage in stages if not stage.failed]
            jobs: dict[bytes, Job[Step]] = {}
            for stage in live:
                job = make_job(stage)
                stage.key = key_of([toolchain.of_plugin(plugin) for plugin in stage.plan.plugins], job)
                jobs[stage.key] = job
            results = self._results_of(phase, jobs, result_type)
        for stage in live:
            result = results[stage.key]
            for note in [Note("error", result.message)] if isinstance(result, Crash) else result.notes:
                stage.report(note)
            if not isinstance(result, Crash) and not stage.failed:
                yield stage, result

    def _results_of(
        self, phase: str, jobs: dict[bytes, Job[Step]], result_type: type[Step]
    ) -> dict[bytes, Step | Crash]:
        """Only the jobs that no cache knows are run."""
        workspace = self._workspace
        results: dict[bytes, Step | Crash] = {**workspace.results.get_many(list(jobs), result_type)}
        missing = [key for key in jobs if key not in results]
        run = workspace.workers.run_anywhere if workspace.config.cluster else workspace.workers.run_here
        for done, (index, result) in enumerate(run([jobs[key] for key in missing]), 1):
            results[key := missing[index]] = result
            workspace.runs[type(jobs[key]).__name__] += 1
            if not isinstance(result, Crash):
                workspace.results.put(key, result)
            start, end = _SHARES[phase]
            past = self._done + self._in_flight * (start + done / len(missing) * (end - start))
            self._show_progress(_PREPARED * self._total + (1 - _PREPARED) * past)
        return results

    def _show_progress(self, done: float) -> None:
        if progress := self._workspace.progress:
            progress(done, self._total)
