"""Takes permutations through the steps of a cook. Each step runs once for each distinct input."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from os import urandom
from typing import TypeVar

from msgspec import Struct, msgpack
from msgspec.structs import replace

from cooker import plugins
from cooker.axes import Row, defines_of
from cooker.build.executor import Crash, Job
from cooker.build.findings import Findings
from cooker.build.plan import Plan
from cooker.build.prepare import PreparedStage, PrepareJob
from cooker.build.runner import Runner
from cooker.build.spool import Spool
from cooker.build.steps import AdoptJob, CompileJob, Finished, FinishJob, Optimized, OptimizeJob
from cooker.bundle.writer import Product
from cooker.compiler import Compiled
from cooker.errors import Diagnostic
from cooker.files import Fingerprints
from cooker.hashing import key_of
from cooker.header import Header
from cooker.notes import Note
from cooker.spirv.linking import Linkable, Links, link
from cooker.spirv.pipeline_checks import check_pipeline

WINDOW = 1024  # permutations in flight at once, which bounds the memory

Step = TypeVar("Step", Compiled, Optimized, Finished)
_StageNotes = list[tuple[str, Note]]
_UNSTEADY = b"changed during the pass"


class Cooked(Struct, eq=False):
    """One shader's results."""

    plan: Plan
    permutations: dict[Row, tuple[Product, ...]] = {}
    """Those that did not fail."""
    keys: dict[Product, bytes] = {}
    """Where the cache has each product."""
    probes: Fingerprints = {}
    diagnostics: list[Diagnostic] = []

    @property
    def ok(self) -> bool:
        return len(self.permutations) == len(self.plan.rows)


class _Stage(Struct, eq=False):
    """One stage of one permutation on its way. `key` names its latest result."""

    plan: Plan
    findings: Findings
    row: Row
    index: int
    prepared: PreparedStage
    failed: bool = False
    key: bytes = b""
    compiled: Compiled = Compiled()
    compile_key: bytes = b""
    optimized: Optimized = Optimized()
    links: Links | None = None

    @property
    def name(self) -> str:
        return self.plan.recipe.stages[self.index].stage

    def report(self, note: Note) -> None:
        places, subject = self.compiled.places, note.subject or ""
        while subject and subject not in places:
            subject = subject.rpartition(".")[0]
        token = places.get(subject) if note.token is None else note.token
        if token is None and self.prepared.unit:
            tokens = self.prepared.unit.code.split("\n")
            token = len(tokens) - 1 - tokens[::-1].index(self.prepared.unit.entry)
        recipe = self.plan.recipe
        in_manifest = Diagnostic(note.severity, recipe.manifest, recipe.stages[self.index].line, note.message)
        self.findings.add(in_manifest if token is None else self.prepared.diagnostic(note, token), self.row, self.index)
        self.failed |= note.severity == "error"


class Pipeline:
    def __init__(self, runner: Runner, spool: Spool, progress: Callable[[float], None]) -> None:
        """`progress` gets the number of permutations done."""
        self._runner, self._spool, self._progress = runner, spool, progress
        self._reading = urandom(8)
        self._done = self._in_flight = 0

    def cook(self, plans: Sequence[Plan]) -> list[Cooked]:
        cooked = {plan: Cooked(plan) for plan in plans}
        findings = {plan: Findings(plan) for plan in plans}
        waiting = ((plan, row) for plan in plans for row in plan.rows)
        while window := list(islice(waiting, WINDOW)):
            self._in_flight = len(window)
            permutations = self._prepare(window, cooked, findings)
            stages = [stage for permutation in permutations for stage in permutation]
            self._compile(stages)
            self._optimize(stages)
            self._link(permutations)
            finished = self._finish(stages)
            self._collect(permutations, finished, cooked)
            self._done += len(window)
        for plan in plans:
            cooked[plan].diagnostics += findings[plan].diagnostics()
        return list(cooked.values())

    def _prepare(
        self, window: list[tuple[Plan, Row]], cooked: dict[Plan, Cooked], findings: dict[Plan, Findings]
    ) -> list[list[_Stage]]:
        self._follow(0, 0.2)
        with self._runner.timed("preprocess"):
            jobs = [PrepareJob(plan.recipe, defines_of(plan.axes, row), self._reading) for plan, row in window]
            results = self._runner.run_here(jobs)
        permutations = []
        for (plan, row), result in zip(window, results, strict=True):
            if isinstance(result, Crash):
                _Stage(plan, findings[plan], row, 0, PreparedStage()).report(Note("error", result.message))
                continue
            for probe, fingerprint in result.probes.items():
                if cooked[plan].probes.setdefault(probe, fingerprint) != fingerprint:
                    cooked[plan].probes[probe] = _UNSTEADY
            stages = [
                _Stage(plan, findings[plan], row, index, prepared) for index, prepared in enumerate(result.stages)
            ]
            for stage in stages:
                stage.failed = stage.prepared.unit is None and stage.prepared.spirv is None
                for diagnostic in stage.prepared.diagnostics:
                    stage.findings.add(diagnostic, row, stage.index)
            permutations.append(stages)
        return permutations

    def _compile(self, stages: list[_Stage]) -> None:
        def job(stage: _Stage) -> CompileJob | AdoptJob:
            prepared, recipe = stage.prepared, stage.plan.recipe
            if prepared.unit:
                return CompileJob(recipe.compiler, prepared.unit, prepared.debug)
            return AdoptJob(
                prepared.spirv or b"", stage.name, recipe.stages[stage.index].entry, recipe.options.vulkan_minor
            )

        self._follow(0.2, 0.4)
        for stage, compiled in self._step("compile", stages, job, Compiled, lambda stage: stage):
            stage.compiled, stage.compile_key = compiled, stage.key

    def _optimize(self, stages: list[_Stage]) -> None:
        def job(stage: _Stage) -> OptimizeJob:
            options = stage.plan.recipe.options
            return OptimizeJob(stage.compiled.spirv, stage.name, options.optimize, options.vulkan_minor)

        self._follow(0.4, 0.9)
        for stage, optimized in self._step("optimize", stages, job, Optimized, lambda stage: stage.key):
            stage.optimized = optimized

    def _link(self, permutations: list[list[_Stage]]) -> None:
        known: dict[bytes, tuple[dict[str, Links], _StageNotes]] = {}
        with self._runner.timed("link"):
            for stages in (stages for stages in permutations if not any(stage.failed for stage in stages)):
                linkable = [
                    Linkable(stage.name, stage.optimized.interface, replace(stage.compiled.facts, resources={}))
                    for stage in stages
                    if stage.optimized.interface
                ]
                if (key := key_of(linkable)) not in known:
                    known[key] = link(linkable)
                links, errors = known[key]
                _report(stages, errors)
                for stage in stages if not errors else ():
                    stage.links = links[stage.name]

    def _finish(self, stages: list[_Stage]) -> dict[bytes, Finished]:
        def job(stage: _Stage) -> FinishJob:
            assert stage.links
            recipe, facts = stage.plan.recipe, stage.compiled.facts
            # Ready-made SPIR-V was written for Vulkan's clip space.
            flips = recipe.options.invert_y and recipe.stages[stage.index].feeds_rasterizer and facts.from_source
            options = replace(recipe.options, invert_y=flips)
            return FinishJob(stage.optimized.spirv, stage.name, facts, stage.links, options, stage.plan.remapper)

        self._follow(0.9, 1)
        linked = [stage for stage in stages if stage.links]
        steps = self._step(
            "reflect and validate", linked, job, Finished, lambda stage: (stage.compile_key, id(stage.links))
        )
        return {stage.key: finished for stage, finished in steps}

    def _collect(
        self, permutations: list[list[_Stage]], finished: dict[bytes, Finished], cooked: dict[Plan, Cooked]
    ) -> None:
        with self._runner.timed("link"):
            products = {
                key: Product(self._spool.add(each.spirv), self._spool.add(each.header))
                for key, each in finished.items()
            }
            decoded = {key: msgpack.decode(each.header, type=Header) for key, each in finished.items()}
            known: dict[tuple[object, ...], _StageNotes] = {}
            for stages in (stages for stages in permutations if all(each.links and not each.failed for each in stages)):
                if (key := tuple((stage.name, products[stage.key].header) for stage in stages)) not in known:
                    headers = {each.name: decoded[each.key] for each in stages}
                    known[key] = list(check_pipeline(headers, stages[0].plan.limits))
                _report(stages, known[key])
                if not any(stage.failed for stage in stages):
                    result = cooked[stages[0].plan]
                    result.permutations[stages[0].row] = tuple(products[stage.key] for stage in stages)
                    result.keys.update((products[stage.key], stage.key) for stage in stages)

    def _step(
        self,
        phase: str,
        stages: Iterable[_Stage],
        make_job: Callable[[_Stage], Job[Step]],
        result_type: type[Step],
        same_as: Callable[[_Stage], object],
    ) -> Iterable[tuple[_Stage, Step]]:
        """Runs a step for the stages that have not failed. Stages with an equal `same_as` surely have equal jobs."""
        with self._runner.timed(phase):
            live = [stage for stage in stages if not stage.failed]
            jobs: dict[bytes, Job[Step]] = {}
            keys: dict[object, bytes] = {}
            for stage in live:
                if (sameness := same_as(stage)) not in keys:
                    job = make_job(stage)
                    keys[sameness] = key_of([plugins.toolchain(plugin) for plugin in stage.plan.plugins], job)
                    jobs[keys[sameness]] = job
                stage.key = keys[sameness]
            results = self._runner.run_cached(jobs, result_type)
        for stage in live:
            result = results[stage.key]
            for note in [Note("error", result.message)] if isinstance(result, Crash) else result.notes:
                stage.report(note)
            if not isinstance(result, Crash) and not stage.failed:
                yield stage, result

    def _follow(self, start: float, end: float) -> None:
        """The next step takes the window from one fraction of the way to another."""
        self._runner.on_progress = lambda part: self._progress(
            self._done + self._in_flight * (start + part * (end - start))
        )


def _report(stages: list[_Stage], notes: _StageNotes) -> None:
    for name, note in notes:
        next(stage for stage in stages if stage.name == name).report(note)
