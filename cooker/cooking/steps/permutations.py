"""Takes the permutations of shaders through prepare, compile, optimize, link and finish.

No step waits for the whole of the one before. A shader goes on once its own permutations are prepared, and from there
each stage goes on as soon as it can. The results are put together in a fixed order, so the order of the jobs changes no
byte and no message.
"""

import time
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from os import urandom

from msgspec.structs import replace

from cooker.base.files import Fingerprints, merge_probes
from cooker.base.notes import Note
from cooker.cooking.steps import windows
from cooker.cooking.steps.building import family_of
from cooker.cooking.steps.cooked import Cooked
from cooker.cooking.steps.jobs import AdoptJob, CompileJob, FinishJob, OptimizeJob
from cooker.cooking.steps.messages import DiagnosticsByRow
from cooker.cooking.steps.prepare import Prepared, PrepareJob, find_open_axes
from cooker.cooking.steps.recipe import PreparedStage
from cooker.cooking.steps.runner import Runner
from cooker.cooking.steps.shader_plan import ShaderPlan
from cooker.cooking.steps.stage import Stage
from cooker.cooking.steps.window_run import PREPARED, Outcome, WindowRun
from cooker.cooking.steps.windows import Window, Windows
from cooker.cooking.workers.job import Crash, Order
from cooker.cooking.workers.tasks import Promise
from cooker.cooking.workspace import Workspace
from cooker.layout.shared_sets import SharedSets
from cooker.layout.unused_hints import unused_hint
from cooker.model.axes import Row
from cooker.model.device import Device

_JOBS_PER_WORKER = 4  # for the first step, where longer jobs send fewer equal stages and shorter ones share out better
_MAX_ROWS = 256  # one job of the first step has at most this many rows, since it must end within the time-out
_PHASES: dict[type, str] = {
    PrepareJob: "preprocess",
    CompileJob: "compile",
    AdoptJob: "compile",
    OptimizeJob: "optimize",
    FinishJob: "reflect and validate",
}


def cook_permutations(
    workspace: Workspace,
    plans: Sequence[ShaderPlan],
    devices: Sequence[Device],
    take: Callable[[Cooked], None] = lambda cooked: None,
) -> list[Cooked]:
    """Returns the result of each plan.

    `take` gets each result too, as a rule while the workers are busy with other shaders.
    """
    results = [Cooked(plan) for plan in plans]
    if not plans:
        return results
    run = _Run(workspace, plans, devices)
    shared = run.read_shared_sets(results)

    async def cook_and_hand_on(number: int, cooked: Cooked) -> None:
        if not cooked.diagnostics:
            await run.cook_shader(number, cooked, shared.get(cooked.plan, SharedSets()))
        run.runner.in_spare_time(partial(take, cooked))

    for number, cooked in enumerate(results):
        run.runner.tasks.start(cook_and_hand_on(number, cooked))
    pool, start, timed_before = workspace.workers.pool, time.perf_counter(), sum(workspace.seconds.values())
    pool.seconds.clear()
    run.runner.run()
    timed_meanwhile = sum(workspace.seconds.values()) - timed_before
    _share_out(time.perf_counter() - start - timed_meanwhile, pool.seconds, workspace)
    return results


def _share_out(seconds: float, spent: dict[type, float], workspace: Workspace) -> None:
    """Divides the elapsed time among the steps. They overlap, so each gets the share that the workers spent on it."""
    total = sum(spent.get(kind, 0) for kind in _PHASES)
    for kind, phase in _PHASES.items():
        workspace.seconds[phase] += seconds * spent.get(kind, 0) / total if total else 0


class _Run:
    def __init__(self, workspace: Workspace, plans: Sequence[ShaderPlan], devices: Sequence[Device]) -> None:
        self.runner = Runner(workspace)
        self._workspace, self._devices = workspace, devices
        self._rows = {plan: list(dict.fromkeys(map(plan.compiled_as, plan.rows))) for plan in plans}
        self._reading = urandom(8)
        self._total, self._done = sum(map(len, self._rows.values())), 0.0
        self._stages_in_memory = 0
        self._wanting_room: deque[tuple[int, Promise[None]]] = deque()

    def read_shared_sets(self, shaders: list[Cooked]) -> dict[ShaderPlan, SharedSets]:
        """Returns the shared sets of each shader that has any. If they are faulty, the shader gets their errors."""
        sets = {}
        if sharing := [cooked for cooked in shaders if cooked.plan.shared]:
            from cooker.cooking.steps.shared import read_shared  # it loads the whole front end

            with self._workspace.timed("preprocess"):
                results = read_shared([each.plan for each in sharing], self._reading, self._workspace.workers)
            for cooked, result in zip(sharing, results, strict=True):
                sets[cooked.plan] = result.sets
                merge_probes(cooked.probes, result.probes)
                cooked.diagnostics += result.errors
        return sets

    async def cook_shader(self, number: int, cooked: Cooked, shared: SharedSets) -> None:
        plan, tasks = cooked.plan, self.runner.tasks
        messages, prepared = DiagnosticsByRow(plan), Windows(plan, self._workspace.spool)
        for preparing in [tasks.start(self._prepare(job, plan, prepared)) for job in self._prepare_jobs(number, plan)]:
            for row, result in await preparing:
                if isinstance(result, Crash):
                    messages.add(Stage(plan, 0, PreparedStage()).locate(Note("error", result.message)), row, 0)
                else:
                    merge_probes(cooked.probes, result)

        earlier: Promise[None] | None = None
        for window in prepared:
            await self._room_for(len(window.names))
            earlier = tasks.start(self._cook_window(prepared, window, cooked, shared, messages, earlier))
        if earlier:
            await earlier
        cooked.spread()
        cooked.diagnostics += [*messages, *cooked.idle_axes(self._workspace.spool.load)]

    def _prepare_jobs(self, number: int, plan: ShaderPlan) -> list[PrepareJob]:
        size = min(self._total // (_JOBS_PER_WORKER * self._workspace.workers.count) + 1, _MAX_ROWS)
        rows, open_axes = self._rows[plan], find_open_axes(plan.recipe, plan.axes)
        parts = (rows[start : start + size] for start in range(0, len(rows), size))
        return [PrepareJob(plan.recipe, plan.axes, open_axes, part, self._reading, number) for part in parts]

    async def _prepare(
        self, job: PrepareJob, plan: ShaderPlan, prepared: Windows
    ) -> list[tuple[Row, Fingerprints | Crash]]:
        """Adds the job's rows to `prepared`. Returns the first row of each job that ran, with its probes or its crash.

        The rows of a job that crashes run again one by one, so that a crash costs one row.
        """
        family = f"preparing {family_of(plan, 0)}"  # compiles gain nothing from a worker that prepared
        order = Order(job, len(job.rows), family=family, goes_first=True)
        result = await self.runner.here(order, Prepared)
        if isinstance(result, Crash) and len(job.rows) > 1:
            single = (self._prepare(replace(job, rows=[row]), plan, prepared) for row in job.rows)
            return [pair for task in list(map(self.runner.tasks.start, single)) for pair in await task]
        self._advance(PREPARED * len(job.rows))
        if isinstance(result, Crash):
            return [(job.rows[0], result)]
        prepared.add(job.rows, result)
        return [(job.rows[0], result.probes)]

    async def _cook_window(
        self,
        prepared: Windows,
        window: Window,
        cooked: Cooked,
        shared: SharedSets,
        messages: DiagnosticsByRow,
        earlier: Promise[None] | None,
    ) -> None:
        """Cooks a window, and adds its results to `cooked` after those of the shader's `earlier` window."""
        plan = cooked.plan
        run = WindowRun(plan, shared, self._devices, self._workspace, self.runner, self._advance)
        outcomes = await run.cook(prepared.load(window))
        if earlier:
            await earlier
        for outcome in outcomes:
            _collect(outcome, cooked, messages)
        for built in run.built():
            if cooked.layout_hints or plan.has_own_layout:
                break
            if note := unused_hint(built.compiled.facts, plan.recipe.options, shared):
                cooked.layout_hints.append(built.locate(note))
        self._stages_in_memory -= len(window.names)
        self._give_room()

    def _room_for(self, stages: int) -> Promise[None]:
        """Returns a promise that is kept once a window with this many stages may be loaded.

        Two whole windows fit in memory, so that the next one starts while the last jobs of one still run.
        """
        promise: Promise[None] = Promise()
        self._wanting_room.append((stages, promise))
        self._give_room()
        return promise

    def _give_room(self) -> None:
        while self._wanting_room and self._stages_in_memory < 1.5 * windows.MAX_STAGES:
            stages, promise = self._wanting_room.popleft()
            self._stages_in_memory += stages
            self.runner.tasks.keep(promise, None)

    def _advance(self, permutations: float) -> None:
        self._done += permutations
        if progress := self._workspace.progress:
            progress(round(self._done, 6), self._total)


def _collect(outcome: Outcome, cooked: Cooked, messages: DiagnosticsByRow) -> None:
    for stage, diagnostic in outcome.messages:
        messages.add(diagnostic, outcome.row, stage)
    if outcome.stages:
        cooked.permutations[outcome.row] = tuple([each.product for each in outcome.stages])
        for each in outcome.stages:
            cooked.keys[each.product] = each.key
        if outcome.pipeline:
            cooked.pipelines[outcome.row] = outcome.pipeline
