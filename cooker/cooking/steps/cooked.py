"""One shader's results."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from msgspec import Struct, msgpack

from cooker.base.errors import Diagnostic
from cooker.base.files import Fingerprints
from cooker.bundle.contents import Product, ShaderTable
from cooker.cooking.steps.shader_plan import ShaderPlan
from cooker.model.axes import Row
from cooker.model.header import Header
from cooker.model.idle_axes import idle_axes, read_as_constants

Value = TypeVar("Value")


class Cooked(Struct, eq=False):
    plan: ShaderPlan
    permutations: dict[Row, tuple[Product, ...]] = {}
    """The products of each permutation that did not fail, stage by stage."""
    pipelines: dict[Row, bytes] = {}
    """The digest of each pipeline that its headers do not imply."""
    keys: dict[Product, bytes] = {}
    """The key under which the cache has each product."""
    probes: Fingerprints = {}
    diagnostics: list[Diagnostic] = []
    layout_hints: list[Diagnostic] = []
    """A warning about the first `vk::binding` or root signature that the shader's layout does not use, if any."""

    @property
    def ok(self) -> bool:
        return len(self.permutations) == len(self.plan.rows)

    def table(self) -> ShaderTable:
        plan = self.plan
        labels = tuple(each.label for each in plan.recipe.stages)
        return ShaderTable(plan.name, labels, plan.axes, self.permutations, self.pipelines, plan.specialized)

    def spread(self) -> None:
        """Copies the results that were compiled for the first value of a specialized axis to its other values."""
        if self.plan.specialized:
            self.permutations, self.pipelines = self._spread(self.permutations), self._spread(self.pipelines)

    def idle_axes(self, load: Callable[[bytes], bytes]) -> Iterator[Diagnostic]:
        """Yields a warning for each axis that changes nothing. `load` returns the blob that has a digest."""
        plan = self.plan
        if not (self.ok and plan.complete):
            return
        results = {row: (each, self.pipelines.get(row)) for row, each in self.permutations.items()}
        headers = (msgpack.decode(load(each), type=Header) for each in {each.header for each in self.keys})
        read = read_as_constants(plan.specialized, headers)
        for axis in (each for each in idle_axes(plan.axes, results) if each.name not in read):
            message = f"axis {axis.name} changes nothing in shader '{plan.name}': is it misspelt, or no longer used?"
            yield Diagnostic("warning", plan.recipe.manifest, plan.line, message)

    def _spread(self, compiled: dict[Row, Value]) -> dict[Row, Value]:
        return {row: compiled[first] for row in self.plan.rows if (first := self.plan.compiled_as(row)) in compiled}
