"""The first step, and the only one that reads files: from permutations to the distinct live code of their stages."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from cooker.base.files import Fingerprints
from cooker.cooking.steps.compilers import has_our_preprocessor
from cooker.cooking.steps.recipe import PreparedStage, Recipe
from cooker.hlsl.preprocessor.holes import can_be_left_open, filled
from cooker.model.axes import Axis, Row

StageName = tuple[bytes, *tuple[int, ...]]
"""Names a stage by the digest of an `OpenStage` and a row's values for its holes. Stages with one name are equal."""


class OpenStage(Struct, frozen=True):
    index: int
    """The stage's position in its pipeline."""
    prepared: PreparedStage

    def filled(self, defines: Mapping[str, str]) -> PreparedStage:
        unit = self.prepared.unit
        return replace(self.prepared, unit=replace(unit, code=filled(unit.code, defines))) if unit else self.prepared


class Prepared(Struct, frozen=True):
    stages: dict[bytes, bytes]
    """Each distinct `OpenStage` by its digest, pickled."""
    rows: list[tuple[StageName, ...]]
    probes: Fingerprints


class PrepareJob(Struct, frozen=True):
    recipe: Recipe
    axes: tuple[Axis, ...]
    open_axes: tuple[int, ...]
    """The positions of the axes that the preprocessor may leave open, as holes."""
    rows: Sequence[Row]
    reading: bytes
    """A random name for this pass. A worker reads each file once under one such name."""
    shader: int
    """The index of the shader among those that this pass cooks."""

    def run(self) -> Prepared:
        from cooker.cooking.steps.preparing import prepare  # only a worker loads the preprocessor

        return prepare(self)


def find_open_axes(recipe: Recipe, axes: Sequence[Axis]) -> tuple[int, ...]:
    """Returns the positions of the axes that may be left open: those that have only numbers and are not specialized."""
    if not has_our_preprocessor(recipe.compiler, recipe.options.for_compiler):
        return ()
    specialized = {each.name for each in recipe.specialized}
    numeric = (at for at, axis in enumerate(axes) if all(map(can_be_left_open, axis.values)))
    return tuple(at for at in numeric if axes[at].name not in specialized)
