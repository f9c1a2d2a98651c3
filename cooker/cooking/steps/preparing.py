"""Carries out a `PrepareJob` in a worker.

The preprocessor runs only for a permutation that no earlier run has served. See cooker/hlsl/preprocessor/holes.py.
"""

import pickle
from collections.abc import Iterable
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from cooker.base.files import Fingerprints
from cooker.base.hashing import key_of
from cooker.cooking.steps.expand import Expander
from cooker.cooking.steps.prepare import OpenStage, Prepared, PrepareJob
from cooker.cooking.steps.template import make_template
from cooker.hlsl.preprocessor.holes import Holes, axes_in
from cooker.model.axes import Row, defines_of

_REMEMBERED = 32 << 20  # each worker remembers about this many bytes of prepared stages


class _Run(Struct, frozen=True, eq=False):
    stages: dict[bytes, OpenStage]
    holes: list[tuple[bytes, list[int]]]
    """Each stage's digest, paired with the positions of the axes that are open in its code."""
    probes: Fingerprints


class _Choice(Struct):
    """A node of a decision tree: by its value of this axis, a row leads to another choice or to a run."""

    axis: int
    branches: dict[int, "_Choice | _Run"] = {}


class _Runs:
    """Remembers the preprocessor's runs for one shader, each under the values of the axes that it consulted."""

    def __init__(self) -> None:
        self._root: dict[int, _Choice | _Run] = {}
        self._size = 0

    def find(self, row: Row) -> _Run | None:
        node = self._root.get(0)
        while isinstance(node, _Choice):
            node = node.branches.get(row[node.axis])
        return node

    def add(self, row: Row, consulted: Iterable[int], run: _Run) -> None:
        """Remembers the run of a row for which `find` has returned None."""
        self._size += sum(len(each.prepared.spans) + len(each.prepared.spirv or b"") for each in run.stages.values())
        if self._size > _REMEMBERED:
            self._root, self._size = {}, 0
        branches, value, waiting = self._root, 0, dict.fromkeys(consulted)
        while isinstance(choice := branches.get(value), _Choice):
            branches, value = choice.branches, row[choice.axis]
            waiting.pop(choice.axis, None)
        for axis in waiting:
            branches[value] = choice = _Choice(axis)
            branches, value = choice.branches, row[axis]
        branches[value] = run


def prepare(job: PrepareJob) -> Prepared:
    known = _runs_of(job.reading, job.shader)
    result, last = Prepared({}, [], {}), None
    for row in job.rows:
        run = known.find(row) or _preprocess(job, row, known)
        if run is not last:
            last = run
            result.probes.update(run.probes)
            for digest in run.stages.keys() - result.stages.keys():
                result.stages[digest] = pickle.dumps(run.stages[digest])
        result.rows.append(tuple([(digest, *[row[axis] for axis in holes]) for digest, holes in run.holes]))
    return result


def _preprocess(job: PrepareJob, row: Row, known: _Runs) -> _Run:
    defines, positions = defines_of(job.axes, row), {job.axes[at].name: at for at in job.open_axes}
    holes = Holes({name: defines[name] for name in positions})
    template = make_template(Expander(job.recipe, defines, job.reading, holes if positions else None))
    run = _Run({}, [], template.probes)
    for index, stage in enumerate(template.stages):
        with_paths = ascii((stage.paths, stage.diagnostics))  # a folder's name need not be Unicode
        digest = key_of(job.shader, index, replace(stage, paths={}, diagnostics=()), with_paths)
        names = positions.keys() & axes_in(stage.unit.code if stage.unit else "")
        run.stages[digest] = OpenStage(index, stage)
        run.holes.append((digest, sorted(positions[name] for name in names)))
    if len(holes.consulted) < len(positions):
        closed = (at for at in range(len(job.axes)) if at not in job.open_axes)
        known.add(row, [*closed, *(positions[name] for name in holes.consulted)], run)
    return run


@lru_cache(maxsize=1)
def _runs_of(reading: bytes, shader: int) -> _Runs:
    return _Runs()
