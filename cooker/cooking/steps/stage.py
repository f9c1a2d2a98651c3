"""Stages and permutations on their way through the steps."""

from collections.abc import Iterable

from msgspec import Struct

from cooker.base.errors import Diagnostic
from cooker.base.notes import Note
from cooker.cooking.steps.jobs import Finished, Optimized
from cooker.cooking.steps.messages import locate
from cooker.cooking.steps.recipe import PreparedStage
from cooker.cooking.steps.shader_plan import ShaderPlan
from cooker.layout.scheme import Scheme
from cooker.model.axes import Row
from cooker.model.compiler import Compiled
from cooker.project.stage_keys import StageSource
from cooker.spirv.linking import Links

StageNotes = list[tuple[str, Note]]
"""Each after the label of the stage that it is reported in."""


class Stage(Struct, eq=False):
    """One object serves all the permutations of a shader in which the stage is the same."""

    plan: ShaderPlan
    index: int
    prepared: PreparedStage
    diagnostics: list[Diagnostic] = []
    """Those that are not yet noted for its permutations."""
    failed: bool = False
    key: bytes = b""
    """Of its latest result."""
    compiled: Compiled = Compiled()
    compile_key: bytes = b""
    optimized: Optimized = Optimized()
    links: Links | None = None
    scheme: Scheme = Scheme()
    finished: Finished = Finished()

    @property
    def source(self) -> StageSource:
        return self.plan.recipe.stages[self.index]

    def locate(self, note: Note) -> Diagnostic:
        return locate(note, self.prepared, self.compiled.places, self.plan.recipe, self.source.line)

    def report(self, note: Note) -> None:
        self.diagnostics.append(self.locate(note))
        self.failed |= note.severity == "error"


Permutation = tuple[Row, tuple[Stage, ...]]


def distinct_stages(permutations: Iterable[Permutation]) -> list[Stage]:
    return list({stage: None for _, stages in permutations for stage in stages})
