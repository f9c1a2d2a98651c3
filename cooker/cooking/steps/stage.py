"""What each step makes of a stage. One value serves all the permutations of a shader in which the stage is the same."""

from msgspec import Struct

from cooker.base.errors import Diagnostic
from cooker.base.notes import Note
from cooker.bundle.contents import Product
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
"""Notes about a pipeline, each paired with the label of the stage that it is reported in."""


class Stage(Struct, frozen=True, eq=False):
    plan: ShaderPlan
    index: int
    prepared: PreparedStage

    @property
    def source(self) -> StageSource:
        return self.plan.recipe.stages[self.index]

    def locate(self, note: Note, compiled: Compiled | None = None) -> Diagnostic:
        return locate(note, self.prepared, compiled.places if compiled else {}, self.plan.recipe, self.source.line)


class Failed(Struct, frozen=True, eq=False):
    diagnostics: tuple[Diagnostic, ...]


class Built(Struct, frozen=True, eq=False):
    """A stage that is compiled and optimized."""

    stage: Stage
    compiled: Compiled
    compile_key: bytes
    optimized: Optimized
    diagnostics: tuple[Diagnostic, ...]

    @property
    def label(self) -> str:
        return self.stage.source.label

    def locate(self, note: Note) -> Diagnostic:
        return self.stage.locate(note, self.compiled)


class Linked(Struct, frozen=True, eq=False):
    """A built stage among the others of a pipeline."""

    built: Built
    links: Links
    scheme: Scheme


class Done(Struct, frozen=True, eq=False):
    linked: Linked
    finished: Finished
    key: bytes
    """The key under which the cache has `finished`."""
    product: Product
    """The digests under which the spool has the module and the header."""
    diagnostics: tuple[Diagnostic, ...]

    @property
    def built(self) -> Built:
        return self.linked.built


Permutation = tuple[Row, tuple[Stage, ...]]
