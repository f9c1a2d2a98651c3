"""Takes the permutations of one window from their prepared stages to whole pipelines."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, TypeVar

from msgspec import Struct

from cooker.base.errors import Diagnostic
from cooker.cooking.steps import building
from cooker.cooking.steps.pipelines import Assembler, Linker
from cooker.cooking.steps.runner import Runner
from cooker.cooking.steps.shader_plan import ShaderPlan
from cooker.cooking.steps.stage import Built, Done, Failed, Linked, Permutation, Stage, StageNotes
from cooker.cooking.workers.tasks import Promise
from cooker.cooking.workspace import Workspace
from cooker.layout.shared_sets import SharedSets
from cooker.model.axes import Row
from cooker.model.device import Device

if TYPE_CHECKING:
    from cooker.cooking.steps.judge import Judge

Made = TypeVar("Made", Built, Done)

# For the progress bar, these are the shares of a permutation's work that preparing, building and finishing take.
PREPARED, _BUILT, _DONE = 0.1, 0.72, 0.18


class Outcome(Struct):
    """What became of one permutation."""

    row: Row
    messages: list[tuple[int, Diagnostic]] = []
    """The permutation's diagnostics, each paired with the index of its stage."""
    stages: Sequence[Done] = ()
    """The finished stages. This is empty if the permutation failed."""
    pipeline: bytes | None = None
    """The pipeline's digest in the spool, or None if the headers imply the pipeline."""


class WindowRun:
    """Cooks one window. Each distinct stage is built once, and finished once for each way in which it is linked."""

    def __init__(
        self,
        plan: ShaderPlan,
        shared: SharedSets,
        devices: Sequence[Device],
        workspace: Workspace,
        runner: Runner,
        advance: Callable[[float], None],
    ) -> None:
        """`advance` is told how many permutations' worth of work is done."""
        self._runner, self._spool, self._advance = runner, workspace.spool, advance
        self._linker, self._assembler = Linker(plan, shared), Assembler(plan, workspace.spool, bool(devices))
        self._builds: dict[Stage, Promise[Built | Failed]] = {}
        self._finishes: dict[Linked, Promise[Done | Failed]] = {}
        self._judge: Judge | None = None
        if devices:
            from cooker.cooking.steps import judge  # its tables are slow to load

            self._judge = judge.Judge(devices, workspace.config)

    async def cook(self, groups: Iterable[list[Permutation]]) -> list[Outcome]:
        """Returns the outcomes in the order of the permutations, whatever the order in which their jobs end."""
        started = [self._runner.tasks.start(self._cook_group(group)) for group in groups]
        return [outcome for group in started for outcome in await group]

    def built(self) -> list[Built]:
        return [each.value for each in self._builds.values() if isinstance(each.value, Built)]

    async def _cook_group(self, group: list[Permutation]) -> list[Outcome]:
        outcomes = [Outcome(row) for row, _ in group]
        builds = [[self._build(stage) for stage in stages] for _, stages in group]
        finishes = []
        for outcome, promises in zip(outcomes, builds, strict=True):
            built = _passed([await each for each in promises], outcome)
            finishes.append([self._finish(each) for each in self._link(built, outcome)] if built else [])
        self._advance(_BUILT * len(group))
        for outcome, finishing in zip(outcomes, finishes, strict=True):
            if done := _passed([await each for each in finishing], outcome):
                self._assemble(done, outcome)
        self._advance(_DONE * len(group))
        return outcomes

    def _build(self, stage: Stage) -> Promise[Built | Failed]:
        if stage not in self._builds:
            self._builds[stage] = self._runner.tasks.start(building.build(stage, self._runner))
        return self._builds[stage]

    def _finish(self, linked: Linked) -> Promise[Done | Failed]:
        if linked not in self._finishes:
            self._finishes[linked] = self._runner.tasks.start(building.finish(linked, self._runner, self._spool))
        return self._finishes[linked]

    def _link(self, stages: tuple[Built, ...], outcome: Outcome) -> tuple[Linked, ...]:
        linked, notes = self._linker.link(stages)
        return linked if not notes or _survives(stages, notes, outcome) else ()

    def _assemble(self, stages: tuple[Done, ...], outcome: Outcome) -> None:
        assembled = self._assembler.assemble(stages)
        if assembled.notes and not _survives([each.built for each in stages], assembled.notes, outcome):
            return
        if self._judge and (errors := list(self._judge.errors(stages, assembled))):
            outcome.messages += errors
            return
        outcome.stages, outcome.pipeline = stages, assembled.digest


def _passed(stages: list[Made | Failed], outcome: Outcome) -> tuple[Made, ...]:
    """Adds the stages' messages to the outcome. Returns the stages, or an empty tuple if one of them has failed."""
    passed = []
    for index, stage in enumerate(stages):
        if stage.diagnostics:
            outcome.messages += ((index, diagnostic) for diagnostic in stage.diagnostics)
        if not isinstance(stage, Failed):
            passed.append(stage)
    return tuple(passed) if len(passed) == len(stages) else ()


def _survives(stages: Sequence[Built], notes: StageNotes, outcome: Outcome) -> bool:
    """Adds the messages about a whole pipeline to the outcome. Returns whether none is an error."""
    for label, note in notes:
        built = next(each for each in stages if each.label == label)
        outcome.messages.append((built.stage.index, built.locate(note)))
    return not any(note.severity == "error" for _, note in notes)
