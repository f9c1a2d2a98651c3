"""Takes permutations through prepare, compile, optimize, link and finish. Each runs once for each distinct input."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from os import urandom
from typing import TypeVar

from msgspec import Struct, msgpack
from msgspec.structs import replace

from cooker.base import toolchain
from cooker.base.errors import Diagnostic
from cooker.base.files import Fingerprints, merge_probes
from cooker.base.hashing import key_of
from cooker.base.notes import Note
from cooker.bundle.format import MAX_HEADER_SIZE
from cooker.bundle.writer import Product, ShaderTable
from cooker.cooking.steps.jobs import AdoptJob, CompileJob, Finished, FinishJob, Optimized, OptimizeJob
from cooker.cooking.steps.messages import DiagnosticsByRow, locate
from cooker.cooking.steps.prepare import PreparedStage, PrepareJob
from cooker.cooking.steps.shader_plan import ShaderPlan
from cooker.cooking.workers.job import Crash, Job
from cooker.cooking.workspace import Workspace
from cooker.layout.assemble import assemble
from cooker.layout.scheme import Scheme, settle
from cooker.layout.shared_sets import SharedSets
from cooker.model.axes import Row, defines_of
from cooker.model.compiler import Compiled
from cooker.model.header import Header
from cooker.model.idle_axes import idle_axes, read_as_constants
from cooker.model.pipeline import implied_pipeline
from cooker.project.stage_keys import StageSource
from cooker.spirv.finish import Surroundings
from cooker.spirv.linking import Linkable, Links, link

WINDOW = 1024  # permutations in flight at once, which bounds the memory

Step = TypeVar("Step", Compiled, Optimized, Finished)
Value = TypeVar("Value")
_StageNotes = list[tuple[str, Note]]
# How far each phase takes a permutation, for the progress bar.
_SHARES = {"preprocess": (0, 0.2), "compile": (0.2, 0.4), "optimize": (0.4, 0.9), "reflect and validate": (0.9, 1)}


class Cooked(Struct, eq=False):
    """One shader's results."""

    plan: ShaderPlan
    permutations: dict[Row, tuple[Product, ...]] = {}
    """Those that did not fail."""
    pipelines: dict[Row, bytes] = {}
    """The digest of each pipeline that its headers do not imply."""
    keys: dict[Product, bytes] = {}
    """Where the cache has each product."""
    probes: Fingerprints = {}
    diagnostics: list[Diagnostic] = []

    @property
    def ok(self) -> bool:
        return len(self.permutations) == len(self.plan.rows)

    def table(self) -> ShaderTable:
        plan = self.plan
        labels = tuple(each.label for each in plan.recipe.stages)
        return ShaderTable(plan.name, labels, plan.axes, self.permutations, self.pipelines, plan.specialized)


class _Stage(Struct, eq=False):
    """One stage of one permutation on its way. `key` names its latest result."""

    plan: ShaderPlan
    diagnostics: DiagnosticsByRow
    row: Row
    index: int
    prepared: PreparedStage
    failed: bool = False
    key: bytes = b""
    compiled: Compiled = Compiled()
    compile_key: bytes = b""
    optimized: Optimized = Optimized()
    links: Links | None = None
    scheme: Scheme = Scheme()

    @property
    def source(self) -> StageSource:
        return self.plan.recipe.stages[self.index]

    def report(self, note: Note) -> None:
        recipe = self.plan.recipe
        located = locate(note, self.prepared, self.compiled.places, recipe, recipe.stages[self.index].line)
        self.diagnostics.add(located, self.row, self.index)
        self.failed |= note.severity == "error"


def cook_permutations(workspace: Workspace, plans: Sequence[ShaderPlan]) -> list[Cooked]:
    run = _Run(workspace, plans)
    waiting = ((plan, row) for plan in run.read_shared_sets() for row in run.rows[plan])
    while window := list(islice(waiting, WINDOW)):
        permutations = run.prepare(window)
        stages = [stage for permutation in permutations for stage in permutation]
        run.compile(stages)
        run.optimize(stages)
        run.link(permutations)
        run.collect(permutations, run.finish(stages))
    for plan, cooked in run.cooked.items():
        if plan.specialized:
            cooked.permutations, cooked.pipelines = _spread(plan, cooked.permutations), _spread(plan, cooked.pipelines)
        cooked.diagnostics += [*run.diagnostics[plan], *_idle_axes(cooked, workspace)]
    return list(run.cooked.values())


class _Run:
    def __init__(self, workspace: Workspace, plans: Sequence[ShaderPlan]) -> None:
        self.cooked = {plan: Cooked(plan) for plan in plans}
        self.diagnostics = {plan: DiagnosticsByRow(plan) for plan in plans}
        self.rows = {plan: list(dict.fromkeys(map(plan.compiled_as, plan.rows))) for plan in plans}
        self._workspace = workspace
        self._reading = urandom(8)
        self._total = sum(map(len, self.rows.values()))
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

    def prepare(self, window: list[tuple[ShaderPlan, Row]]) -> list[list[_Stage]]:
        self._done, self._in_flight = self._done + self._in_flight, len(window)
        with self._workspace.timed("preprocess"):
            jobs = [PrepareJob(plan.recipe, defines_of(plan.axes, row), self._reading) for plan, row in window]
            results = {}
            for index, result in self._workspace.workers.run_here_in_batches(jobs):
                results[index] = result
                self._show_progress("preprocess", len(results) / len(jobs))
        permutations = []
        for index, (plan, row) in enumerate(window):
            result, diagnostics = results[index], self.diagnostics[plan]
            if isinstance(result, Crash):
                _Stage(plan, diagnostics, row, 0, PreparedStage()).report(Note("error", result.message))
                continue
            merge_probes(self.cooked[plan].probes, result.probes)
            stages = [_Stage(plan, diagnostics, row, at, prepared) for at, prepared in enumerate(result.stages)]
            for stage in stages:
                stage.failed = stage.prepared.unit is None and stage.prepared.spirv is None
                for diagnostic in stage.prepared.diagnostics:
                    diagnostics.add(diagnostic, row, stage.index)
            permutations.append(stages)
        return permutations

    def compile(self, stages: list[_Stage]) -> None:
        def job(stage: _Stage) -> CompileJob | AdoptJob:
            prepared, recipe = stage.prepared, stage.plan.recipe
            if prepared.unit:
                used = tuple(each for each in recipe.specialized if each.concerns(prepared.unit.code))
                return CompileJob(recipe.compiler, recipe.options.for_compiler, prepared.unit, prepared.debug, used)
            return AdoptJob(prepared.spirv or b"", stage.source.stage, stage.source.entry, recipe.options.vulkan_minor)

        for stage, compiled in self._step("compile", stages, job, Compiled, lambda stage: stage):
            stage.compiled, stage.compile_key = compiled, stage.key

    def optimize(self, stages: list[_Stage]) -> None:
        def job(stage: _Stage) -> OptimizeJob:
            options = stage.plan.recipe.options
            return OptimizeJob(
                stage.compiled.spirv,
                stage.source.stage,
                options.optimize,
                options.vulkan_minor,
                stage.compiled.facts.from_source,
            )

        for stage, optimized in self._step("optimize", stages, job, Optimized, lambda stage: (stage.plan, stage.key)):
            stage.optimized = optimized

    def link(self, permutations: list[list[_Stage]]) -> None:
        """What the stages of a pipeline mean for each other: their varyings, and the scheme of their layout."""
        linked: dict[bytes, tuple[dict[str, Links], _StageNotes]] = {}
        settled: dict[tuple[object, ...], tuple[Scheme, _StageNotes]] = {}
        with self._workspace.timed("link"):
            for stages in filter(_none_failed, permutations):
                linkable = [
                    Linkable(each.source.label, each.optimized.interface, replace(each.compiled.facts, resources={}))
                    for each in stages
                    if each.optimized.interface
                ]
                if (key := key_of(linkable)) not in linked:
                    linked[key] = link(linkable)
                plan, facts = stages[0].plan, {each.source.label: each.compiled.facts for each in stages}
                bases = (each.compile_key if plan.groups else each.compiled.facts.root_signature for each in stages)
                options = plan.recipe.options
                handles = {name for each in stages for name in each.optimized.handles} if options.may_combine else ()
                start = Scheme(self._shared.get(plan, SharedSets()), handles=tuple(sorted(handles)))
                if (basis := (plan, start.handles, *bases)) not in settled:
                    settled[basis] = settle(start, facts, options, bool(plan.groups))
                (links, notes), (scheme, errors) = linked[key], settled[basis]
                _report(stages, [*notes, *errors])
                for stage in stages if _none_failed(stages) else ():
                    stage.links, stage.scheme = links[stage.source.label], scheme

    def finish(self, stages: list[_Stage]) -> dict[bytes, Finished]:
        def job(stage: _Stage) -> FinishJob:
            assert stage.links
            source, options, facts = stage.source, stage.plan.recipe.options, stage.compiled.facts
            # Ready-made SPIR-V was written for Vulkan's clip space.
            options = replace(options, invert_y=options.invert_y and source.feeds_rasterizer and facts.from_source)
            around = Surroundings(stage.links, stage.scheme, source.stream_output, options)
            return FinishJob(stage.optimized.spirv, source.stage, facts, around, stage.plan.remapper)

        def same_as(stage: _Stage) -> object:
            return stage.compile_key, id(stage.links), id(stage.scheme)  # a scheme serves one shader

        steps = self._step("reflect and validate", [each for each in stages if each.links], job, Finished, same_as)
        return {stage.key: finished for stage, finished in steps}

    def collect(self, permutations: list[list[_Stage]], finished: dict[bytes, Finished]) -> None:
        spool = self._workspace.spool
        with self._workspace.timed("link"):
            products = {key: Product(spool.add(each.spirv), spool.add(each.header)) for key, each in finished.items()}
            decoded = {key: msgpack.decode(each.header, type=Header) for key, each in finished.items()}
            known: dict[tuple[object, ...], tuple[bytes | None, _StageNotes]] = {}
            for stages in filter(_none_failed, permutations):
                if (key := (id(stages[0].scheme), *(products[stage.key].header for stage in stages))) not in known:
                    known[key] = self._assemble(stages[0], {each.source.label: decoded[each.key] for each in stages})
                pipeline, notes = known[key]
                _report(stages, notes)
                if _none_failed(stages):
                    result, row = self.cooked[stages[0].plan], stages[0].row
                    result.permutations[row] = tuple(products[stage.key] for stage in stages)
                    result.keys.update((products[stage.key], stage.key) for stage in stages)
                    if pipeline:
                        result.pipelines[row] = pipeline

    def _assemble(self, first: _Stage, headers: dict[str, Header]) -> tuple[bytes | None, _StageNotes]:
        plan = first.plan
        pipeline, notes = assemble(headers, first.scheme, plan.groups, plan.recipe.options, plan.limits)
        if not plan.groups and pipeline == implied_pipeline(headers):
            return None, notes
        if len(encoded := msgpack.encode(pipeline)) > MAX_HEADER_SIZE:
            notes.append((first.source.label, Note("error", f"the layout takes more than {MAX_HEADER_SIZE >> 20} MB")))
        return self._workspace.spool.add(encoded), notes

    def _step(
        self,
        phase: str,
        stages: Iterable[_Stage],
        make_job: Callable[[_Stage], Job[Step]],
        result_type: type[Step],
        same_as: Callable[[_Stage], object],
    ) -> Iterator[tuple[_Stage, Step]]:
        """Runs a step for the stages that have not failed. Stages with an equal `same_as` surely have equal jobs."""
        with self._workspace.timed(phase):
            live = [stage for stage in stages if not stage.failed]
            jobs: dict[bytes, Job[Step]] = {}
            keys: dict[object, bytes] = {}
            for stage in live:
                if (sameness := same_as(stage)) not in keys:
                    job = make_job(stage)
                    keys[sameness] = key_of([toolchain.of_plugin(plugin) for plugin in stage.plan.plugins], job)
                    jobs[keys[sameness]] = job
                stage.key = keys[sameness]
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
            self._show_progress(phase, done / len(missing))
        return results

    def _show_progress(self, phase: str, part: float) -> None:
        if progress := self._workspace.progress:
            start, end = _SHARES[phase]
            progress(self._done + self._in_flight * (start + part * (end - start)), self._total)


def _none_failed(stages: list[_Stage]) -> bool:
    return not any(stage.failed for stage in stages)


def _report(stages: list[_Stage], notes: _StageNotes) -> None:
    for name, note in notes:
        next(stage for stage in stages if stage.source.label == name).report(note)


def _spread(plan: ShaderPlan, compiled: dict[Row, Value]) -> dict[Row, Value]:
    """Gives each value of a specialized axis what its first has."""
    return {row: compiled[first] for row in plan.rows if (first := plan.compiled_as(row)) in compiled}


def _idle_axes(cooked: Cooked, workspace: Workspace) -> Iterator[Diagnostic]:
    plan = cooked.plan
    if cooked.ok and plan.complete:
        results = {row: (each, cooked.pipelines.get(row)) for row, each in cooked.permutations.items()}
        digests = {each.header for each in cooked.keys}
        headers = (msgpack.decode(workspace.spool.load(each), type=Header) for each in digests)
        read = read_as_constants(plan.specialized, headers)
        for axis in (each for each in idle_axes(plan.axes, results) if each.name not in read):
            message = f"axis {axis.name} changes nothing in shader '{plan.name}': is it misspelt, or no longer used?"
            yield Diagnostic("warning", plan.recipe.manifest, plan.line, message)
