"""The combinations of axis values at which a stage's occupancy drops, or its spills begin."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from cooker.bundle.reader import Shader
from cooker.gpu.cost import GpuCost
from cooker.model.axes import Row

if TYPE_CHECKING:
    from cooker.cooking.gpu import Gpu


class Cliff(Struct, frozen=True):
    stage: str
    kind: Literal["occupancy", "spills"]
    value: int
    """The waves that it drops to, or the most spills."""
    vgprs: int | None
    """The most."""
    permutations: int
    """How many lie at this level."""
    combinations: tuple[dict[str, str | None], ...]
    """Where it begins, as the values that are not defaults: without any one of them, the stage fares better."""


def gpu_cliffs(shader: Shader, gpu: "Gpu") -> list[Cliff]:
    """For each stage, one for each occupancy below its best, and one if it spills."""
    measured = dict(zip(shader._rows(), gpu.measure(shader), strict=True))
    return [
        cliff
        for stage in shader.stages
        for cliff in _of_stage(shader, stage, {row: costs[stage] for row, costs in measured.items()})
    ]


def _of_stage(shader: Shader, stage: str, costs: dict[Row, GpuCost]) -> Iterator[Cliff]:
    def cliff(kind: Literal["occupancy", "spills"], value: int, rows: list[Row], fitness: Mapping[Row, int]) -> Cliff:
        firsts = [
            row
            for row in rows
            if all(fitness[step] > fitness[row] for step in _steps_back(row, defaults) if step in fitness)
        ]
        named = (
            {
                axis.name: axis.values[at]
                for axis, at, default in zip(shader.axes, row, defaults, strict=True)
                if at != default
            }
            for row in firsts
        )
        vgprs = max(filter(None, (costs[row].vgprs for row in rows)), default=None)
        return Cliff(stage, kind, value, vgprs, len(rows), tuple(sorted(named, key=len)))

    defaults = tuple(map(min, zip(*costs, strict=True)))
    waves = {row: each.waves for row, each in costs.items() if each.waves is not None}
    for level in sorted(set(waves.values()), reverse=True)[1:]:
        yield cliff("occupancy", level, [row for row in waves if waves[row] == level], waves)
    spills = {row: each.spills for row, each in costs.items() if each.spills is not None}
    if spilling := [row for row in spills if spills[row]]:
        yield cliff("spills", max(spills.values()), spilling, {row: not spills[row] for row in spills})


def _steps_back(row: Row, defaults: Row) -> Iterator[Row]:
    """With one axis at its default."""
    return ((*row[:at], default, *row[at + 1 :]) for at, default in enumerate(defaults) if row[at] != default)
