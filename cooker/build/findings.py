"""Gathers messages so that each is reported once, with the permutations that trigger it."""

from collections.abc import Iterable

from msgspec.structs import replace

from cooker.axes import Row
from cooker.build.plan import Plan
from cooker.conditions import describe
from cooker.errors import Diagnostic


class Findings:
    """Of one shader."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._seen: dict[Diagnostic, tuple[set[Row], set[int]]] = {}

    def add(self, diagnostic: Diagnostic, row: Row, stage: int) -> None:
        rows, stages = self._seen.setdefault(diagnostic, (set(), set()))
        rows.add(row)
        stages.add(stage)

    def diagnostics(self) -> Iterable[Diagnostic]:
        return (replace(each, conditions=(self._condition(*where),)) for each, where in self._seen.items())

    def _condition(self, rows: set[Row], stages: set[int]) -> str:
        plan = self._plan
        shader = f"{plan.name} ({', '.join(plan.recipe.stages[stage].entry for stage in sorted(stages))})"
        if len(rows) < len(plan.rows):
            return f"{shader} in {len(rows)} of {len(plan.rows)} permutations: {describe(plan.axes, rows, plan.rows)}"
        return f"{shader} in all {len(rows)} permutations" if len(rows) > 1 else shader
