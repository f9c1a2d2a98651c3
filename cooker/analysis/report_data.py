"""Gathers the data for the report's page, where page/data.js reads it."""

import os
from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Generic, TypeVar

from msgspec import json, to_builtins
from msgspec.structs import asdict

from cooker.analysis.cliffs import gpu_cliffs
from cooker.analysis.costs import axis_costs
from cooker.analysis.diff import diff, paired
from cooker.analysis.measure import footprint, measure
from cooker.analysis.summary import ChangeSummary, Scope, summarize_changes
from cooker.bundle.reader import Permutation, Shader, Stage
from cooker.gpu.cost import GpuCost
from cooker.model.header import Header

if TYPE_CHECKING:
    from cooker.cooking.gpu import Gpu

_Item = TypeVar("_Item")


class _Table(Generic[_Item]):
    """Numbers distinct things, so that the page holds each once."""

    def __init__(self) -> None:
        self.items: list[_Item] = []
        self._numbers: dict[Hashable, int] = {}

    def number(self, key: Hashable, make: Callable[[], _Item]) -> int:
        if key not in self._numbers:
            self._numbers[key] = len(self.items)
            self.items.append(make())
        return self._numbers[key]


class ReportData:
    def __init__(self, shaders: Mapping[str, Shader], old: Mapping[str, Shader] | None, gpu: "Gpu | None") -> None:
        self._gpu = gpu
        self._modules, self._headers = _Table[Stage](), _Table[Header]()
        self._pipelines, self._costs = _Table[object](), _Table[GpuCost]()
        new, before = dict(shaders), dict(old or {})
        if gpu:
            gpu.measure(each for shader in (*new.values(), *before.values()) for each in shader)
        title, bundles = _name_bundles(new)
        described = [
            self._describe(shader) | self._analyse(shader, before.get(name)) | {"bundle": bundles[name]}
            for name, shader in new.items()
        ]
        earlier = [self._describe(shader) for shader in before.values()]
        self.modules = self._modules.items
        stacks = {shader._stack for shader in new.values()}
        self.fields: dict[str, object] = {
            "title": title,
            "gpu": gpu and gpu.description,
            "bundles": len(stacks),
            "bytes": sum(each.size for each in stacks),
            "incomplete": sorted({bundles[name] for name, each in new.items() if each._stack.is_incomplete}),
            "shaders": described,
            "old": None if old is None else {"title": _name_bundles(before)[0], "shaders": earlier},
            "changes": None
            if old is None
            else _describe_changes(summarize_changes(diff(before, new, gpu), before, new)),
            "modules": [
                {"hash": each.module, "size": each.size, **to_builtins(measure(each.spirv))} for each in self.modules
            ],
            "headers": self._headers.items,
            "pipelines": self._pipelines.items,
            "costs": self._costs.items,
        }

    def _describe(self, shader: Shader) -> dict[str, object]:
        """Describes a shader. Permutations with the same stages, pipeline and costs share one `variant`."""
        permutations, variants = list(shader), _Table[object]()
        measured = self._gpu.measure(permutations) if self._gpu else [{}] * len(permutations)
        numbers = [
            variants.number((each._blobs, each._pipeline, id(costs)), partial(self._variant, each, costs))
            for each, costs in zip(permutations, measured, strict=True)
        ]
        return {
            "name": shader.name,
            "stages": shader.stages,
            "axes": [{"name": axis.name, "values": axis.values} for axis in shader.axes],
            "specialized": [
                {"axis": each.position, "id": each.id, "type": each.type} for each in shader._table.specialized
            ],
            "footprint": footprint(shader, permutations),
            "rows": [value for each in permutations for value in each._row],
            "variant_of": numbers,
            "variants": variants.items,
        }

    def _variant(self, permutation: Permutation, costs: Mapping[str, GpuCost]) -> dict[str, object]:
        pipeline = permutation.pipeline
        return {
            "stages": [self._stage(stage, costs.get(name)) for name, stage in permutation.stages.items()],
            "pipeline": self._pipelines.number(
                pipeline, lambda: to_builtins(pipeline) | {"digests": pipeline.set_digests}
            ),
        }

    def _stage(self, stage: Stage, cost: GpuCost | None) -> tuple[int, int, int | None]:
        module, header = stage._digests
        return (
            self._modules.number(module, lambda: stage),
            self._headers.number(header, lambda: stage.header),
            self._costs.number(json.encode(cost), lambda: cost) if cost else None,
        )

    def _analyse(self, shader: Shader, old: Shader | None) -> dict[str, object]:
        indices = {row: at for at, row in enumerate(old._rows())} if old else {}
        cliffs = gpu_cliffs(shader, self._gpu) if self._gpu else []
        return {
            "costs": [
                to_builtins(each) | {"changes": each.changes, "warning": each.warning}
                for each in axis_costs(shader, self._gpu)
            ],
            "cliffs": cliffs,
            "before": [indices[before._row] if before else None for before, now in paired(old, shader) if now]
            if old
            else [],
        }


def _describe_changes(summary: ChangeSummary) -> dict[str, object]:
    return {
        "outcomes": [
            _describe_scope(each.scope) | {"kind": each.kind, "instructions": each.instructions}
            for each in summary.outcomes
        ],
        "gpu": [
            _describe_scope(each.scope)
            | {"steps": each.steps, "new_figures": each.new_figures, "setbacks": each.setbacks}
            for each in summary.gpu
        ],
        "layouts": [
            {"lines": each.lines, "scopes": list(map(_describe_scope, each.scopes))} for each in summary.layouts
        ],
    }


def _describe_scope(scope: Scope) -> dict[str, object]:
    """The page gets the number of permutations, and the defines of one for a link to open."""
    return asdict(scope) | {"permutations": len(scope.permutations), "example": scope.permutations[0]}


def _name_bundles(shaders: Mapping[str, Shader]) -> tuple[str, dict[str, str]]:
    """Returns the report's title and the name of each shader's bundle.

    The title is the name of the one bundle, or of the bundles' folder. No name reveals a full path of this machine.
    """
    paths = {name: os.path.abspath(shader._stack.path) for name, shader in shaders.items()}
    try:
        common = os.path.commonpath(list(paths.values()))
    except ValueError:  # there are no bundles, or they are on several drives
        return "", {name: _text(os.path.basename(path)) for name, path in paths.items()}
    folder = os.path.dirname(common) if common in paths.values() else common
    names = {name: _text(os.path.relpath(path, folder)) for name, path in paths.items()}
    title = os.path.relpath(common, os.path.dirname(folder))
    return _text(title), names


def _text(path: str) -> str:
    return os.fsencode(path).decode(errors="replace").replace(os.sep, "/")
