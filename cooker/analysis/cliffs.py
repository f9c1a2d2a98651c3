"""The combinations of axis values at which a stage's occupancy drops, or its spills begin."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from cooker.bundle.reader import Shader
from cooker.gpu.cost import GpuCost
from cooker.model.axes import Row

if TYPE_CHECKING:
    from cooker.cooking.gpu import Gpu

_Kind = Literal["occupancy", "spills", "scratch"]


class Cliff(Struct, frozen=True):
    """A level of cost, worse than the stage's best, and the combinations of axis values that lead to it."""

    stage: str
    kind: _Kind
    value: int
    """Depending on `kind`: the waves that the stage drops to, its most spills, or its most bytes of scratch."""
    vgprs: int | None
    """The most VGPRs that the stage takes at this level."""
    permutations: int
    """The number of permutations at this level."""
    combinations: tuple[dict[str, str | None], ...]
    """The non-default values at which this level begins. Without any one value of them, the stage fares better."""
    lds: int | None = None
    """The most bytes of LDS at this level, if the stage takes less at its best occupancy, so LDS may be the cause."""


def gpu_cliffs(shader: Shader, gpu: "Gpu") -> list[Cliff]:
    """Returns each stage's cliffs: one for each occupancy below its best, one for spills, and one for other scratch."""
    measured = dict(zip(shader._rows(), gpu.measure(shader), strict=True))
    return [
        cliff
        for stage in shader.stages
        for cliff in _of_stage(shader, stage, {row: costs[stage] for row, costs in measured.items()})
    ]


def _of_stage(shader: Shader, stage: str, costs: dict[Row, GpuCost]) -> Iterator[Cliff]:
    def known(figure: str) -> dict[Row, int]:
        return {row: value for row, each in costs.items() if (value := getattr(each, figure)) is not None}

    def cliff(kind: _Kind, value: int, rows: list[Row], fitness: Mapping[Row, int], lds: int | None = None) -> Cliff:
        named = (
            {
                axis.name: axis.values[at]
                for axis, at, default in zip(shader.axes, row, defaults, strict=True)
                if at != default
            }
            for row in _beginnings(rows, fitness, defaults)
        )
        vgprs = max(filter(None, (costs[row].vgprs for row in rows)), default=None)
        return Cliff(stage, kind, value, vgprs, len(rows), tuple(sorted(named, key=len)), lds)

    defaults, waves = tuple(map(min, zip(*costs, strict=True))), known("waves")
    usual_lds = None
    for level in sorted(set(waves.values()), reverse=True):
        rows = [row for row in waves if waves[row] == level]
        lds = max(costs[row].lds or 0 for row in rows)
        if usual_lds is None:
            usual_lds = lds
        else:
            yield cliff("occupancy", level, rows, waves, lds if lds > usual_lds else None)
    spills = known("spills")
    if rows := [row for row in spills if spills[row]]:
        yield cliff("spills", max(spills.values()), rows, {row: not spills[row] for row in spills})
    scratch = known("scratch")
    if any(scratch[row] and not spills.get(row) for row in scratch):  # else the cliff of spills covers it
        rows = [row for row in scratch if scratch[row]]
        yield cliff("scratch", max(scratch.values()), rows, {row: not scratch[row] for row in scratch})


def _beginnings(rows: list[Row], fitness: Mapping[Row, int], defaults: Row) -> list[Row]:
    """Returns the rows that improve whichever one of their axes goes back to its default.

    There may be none, if the defaults are worse still. It then returns the rows where each such step changes the level.
    """
    steps = {row: [fitness[each] for each in _steps_back(row, defaults) if each in fitness] for row in rows}
    from_above = [row for row in rows if all(each > fitness[row] for each in steps[row])]
    return from_above or [row for row in rows if fitness[row] not in steps[row]]


def _steps_back(row: Row, defaults: Row) -> Iterator[Row]:
    """Yields each row that results from setting one axis back to its default."""
    return ((*row[:at], default, *row[at + 1 :]) for at, default in enumerate(defaults) if row[at] != default)
