"""Holds all prepared permutations, and hands them out in windows, which bounds the memory of the later steps."""

import pickle
from collections.abc import Iterator, Sequence
from operator import itemgetter

from cooker.cooking.steps.prepare import OpenStage, Prepared, StageName
from cooker.cooking.steps.shader_plan import ShaderPlan
from cooker.cooking.steps.stage import Permutation, Stage
from cooker.cooking.store.spool import Spool
from cooker.model.axes import Row, defines_of

MAX_STAGES = 1024  # distinct ones in a window

_Named = tuple[Row, tuple[StageName, ...]]


class Windows:
    def __init__(self, plans: Sequence[ShaderPlan], spool: Spool) -> None:
        self._plans, self._spool = plans, spool
        self._spooled: dict[bytes, bytes] = {}
        self._names: dict[StageName, StageName] = {}
        self._rows: dict[ShaderPlan, list[_Named]] = {}

    def add(self, plan: ShaderPlan, rows: Sequence[Row], prepared: Prepared) -> None:
        for digest in prepared.stages.keys() - self._spooled.keys():
            self._spooled[digest] = self._spool.add(prepared.stages[digest])
        shared, named = self._names.setdefault, self._rows.setdefault(plan, [])
        named += ((row, tuple(map(shared, names, names))) for row, names in zip(rows, prepared.rows, strict=True))

    def __iter__(self) -> Iterator[list[Permutation]]:
        window: list[Permutation] = []
        stages: dict[StageName, Stage] = {}
        loaded: dict[bytes, OpenStage] = {}

        def new_stage(plan: ShaderPlan, row: Row, name: StageName) -> Stage:
            if name[0] not in loaded:
                loaded[name[0]] = pickle.loads(self._spool.load(self._spooled[name[0]]))
            prepared = loaded[name[0]].filled(defines_of(plan.axes, row))
            has_failed = prepared.unit is None and prepared.spirv is None
            stages[name] = Stage(plan, loaded[name[0]].index, prepared, list(prepared.diagnostics), has_failed)
            return stages[name]

        for plan in self._plans:
            for row, names in _side_by_side(self._rows.pop(plan, [])):
                if len(stages) >= MAX_STAGES and not all(name in stages for name in names):
                    yield window
                    window, stages, loaded = [], {}, {}
                window.append((row, tuple([stages.get(name) or new_stage(plan, row, name) for name in names])))
        if window:
            yield window


def _side_by_side(rows: list[_Named]) -> list[_Named]:
    """Those that share the most varied stage come together, so that it passes through one window only."""
    if not rows:
        return []
    rows.sort(key=itemgetter(0))  # they came in any order
    varied = max(range(len(rows[0][1])), key=lambda index: len({names[index] for _, names in rows}))
    groups: dict[StageName, list[_Named]] = {}
    for each in rows:
        groups.setdefault(each[1][varied], []).append(each)
    return [each for group in groups.values() for each in group]
