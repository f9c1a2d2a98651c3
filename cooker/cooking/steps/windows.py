"""Splits a shader's prepared permutations into windows, which bounds the memory that the later steps need."""

import pickle
from collections.abc import Iterator, Sequence
from operator import itemgetter

from msgspec import Struct

from cooker.cooking.steps.prepare import OpenStage, Prepared, StageName
from cooker.cooking.steps.shader_plan import ShaderPlan
from cooker.cooking.steps.stage import Permutation, Stage
from cooker.cooking.store.spool import Spool
from cooker.model.axes import Row, defines_of

MAX_STAGES = 512  # a window is full when it has this many distinct stages

_Named = tuple[Row, tuple[StageName, ...]]


class Window(Struct, frozen=True):
    groups: list[list[_Named]] = []
    """The window's permutations, in groups. Those of a group share the stage that has the most variants."""
    names: set[StageName] = set()


class Windows:
    """Holds the prepared permutations of one shader. Iterating gives its windows."""

    def __init__(self, plan: ShaderPlan, spool: Spool) -> None:
        self._plan, self._spool = plan, spool
        self._spooled: dict[bytes, bytes] = {}
        self._names: dict[StageName, StageName] = {}
        self._rows: list[_Named] = []

    def add(self, rows: Sequence[Row], prepared: Prepared) -> None:
        for digest in prepared.stages.keys() - self._spooled.keys():
            self._spooled[digest] = self._spool.add(prepared.stages[digest])
        shared = self._names.setdefault
        self._rows += ((row, tuple(map(shared, names, names))) for row, names in zip(rows, prepared.rows, strict=True))

    def __iter__(self) -> Iterator[Window]:
        window = Window()
        for group in _side_by_side(self._rows):
            window.groups.append([])
            for row, names in group:
                if len(window.names) >= MAX_STAGES and not window.names.issuperset(names):
                    yield window
                    window = Window([[]])
                window.groups[-1].append((row, names))
                window.names.update(names)
        if window.groups:
            yield window

    def load(self, window: Window) -> Iterator[list[Permutation]]:
        """Yields each group, with the code of its stages."""
        stages: dict[StageName, Stage] = {}
        loaded: dict[bytes, OpenStage] = {}

        def new_stage(row: Row, name: StageName) -> Stage:
            if name[0] not in loaded:
                loaded[name[0]] = pickle.loads(self._spool.load(self._spooled[name[0]]))
            prepared = loaded[name[0]].filled(defines_of(self._plan.axes, row))
            stages[name] = Stage(self._plan, loaded[name[0]].index, prepared)
            return stages[name]

        for group in window.groups:
            yield [(row, tuple([stages.get(name) or new_stage(row, name) for name in names])) for row, names in group]


def _side_by_side(rows: list[_Named]) -> list[list[_Named]]:
    """Groups the rows by the stage that has the most variants, so that a variant seldom passes through two windows."""
    if not rows:
        return []
    rows.sort(key=itemgetter(0))  # they came in any order
    varied = max(range(len(rows[0][1])), key=lambda index: len({names[index] for _, names in rows}))
    groups: dict[StageName, list[_Named]] = {}
    for each in rows:
        groups.setdefault(each[1][varied], []).append(each)
    return list(groups.values())
