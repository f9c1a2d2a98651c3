"""The parts that all forms of `inspect` share: the command line's filter, and some fields of the JSON."""

import argparse
from collections.abc import Iterable, Iterator

from cooker import Gpu, GpuCost, NotFoundError, Permutation, Shader, Stage
from cooker.cli import arguments
from cooker.sdk import suggest

MAX_ROWS = 32


class Filter:
    def __init__(self, options: argparse.Namespace) -> None:
        self.choices = arguments.choices_of(options)
        self.stage: str | None = options.stage
        self.resource: str | None = options.resource
        self._names: dict[Stage, set[str]] = {}

    def stages(self, permutation: Permutation) -> dict[str, Stage]:
        stages = {self.stage: permutation.stage(self.stage)} if self.stage else permutation.stages
        return {name: each for name, each in stages.items() if not self.resource or self.resource in self._bound(each)}

    def keep(self, permutations: Iterable[Permutation]) -> Iterator[Permutation]:
        return (each for each in permutations if not (self.stage or self.resource) or self.stages(each))

    def costs(self, permutations: list[Permutation], gpu: Gpu) -> list[dict[str, GpuCost]]:
        measured = gpu.measure(permutations)
        if not (self.stage or self.resource):
            return measured
        pairs = zip(permutations, measured, strict=True)
        return [{name: costs[name] for name in self.stages(each)} for each, costs in pairs]

    def nothing_matches(self) -> NotFoundError:
        if not self.resource or not self._names:
            return NotFoundError("no permutation has these values")
        known = sorted(set().union(*self._names.values()))
        return NotFoundError(f"no such permutation binds '{self.resource}'; {suggest(self.resource, known)}")

    def _bound(self, stage: Stage) -> set[str]:
        if stage not in self._names:
            header = stage.header
            self._names[stage] = {each.name for each in (*header.descriptors, header.push_constants) if each}
        return self._names[stage]


def about(gpu: Gpu | None) -> dict[str, object]:
    return {"gpu": gpu.description} if gpu else {}


def axes_of(shader: Shader) -> dict[str, object]:
    return {axis.name: axis.values for axis in shader.axes}
