"""What each axis of a shader costs."""

from collections.abc import Iterator
from statistics import fmean

from msgspec import Struct

from cooker.analysis.measure import Measures, footprint
from cooker.bundle.reader import Permutation, Shader
from cooker.model.axes import Row
from cooker.model.header import Header
from cooker.model.idle_axes import idle_axes, neighbours, read_as_constants

_Pairs = list[tuple[Permutation, Permutation]]


class Effect(Struct, frozen=True):
    """What a value adds to one stage, on average, against the axis's default."""

    value: str | None
    stage: str
    instructions: float
    samples: float


class AxisCost(Struct, frozen=True):
    axis: str
    stages: tuple[str, ...]
    """Those that it changes."""
    modules: int
    """The distinct modules that would go if it were fixed at its default. So for the next two."""
    bytes: int
    stored_bytes: int
    effects: tuple[Effect, ...]
    idle: bool
    """Whether it has several values and changes nothing."""
    isolated: bool
    """False if it varies only together with other axes, whose effects its figures then include."""
    specialized: bool = False
    """Whether it is a specialization constant that the code reads. Its values then share their modules."""


def axis_costs(shader: Shader) -> list[AxisCost]:
    rows = {each._row: each for each in shader}
    idle = list(idle_axes(shader.axes, {row: each._blobs for row, each in rows.items()}))
    specialized = read_as_constants(shader._description.specialized, _headers(shader))
    whole, measures = footprint(shader, list(rows.values())), Measures()
    costs = []
    for position, axis in enumerate(shader.axes):
        default = min(row[position] for row in rows)
        without = footprint(shader, [each for row, each in rows.items() if row[position] == default])
        pairs = list(neighbours(rows, position))
        isolated = bool(pairs) or all(row[position] == default for row in rows)
        pairs = pairs or _against_first(rows, position, default)
        changed = [
            stage
            for at, stage in enumerate(shader.stages)
            if any(one._blobs[2 * at : 2 * at + 2] != other._blobs[2 * at : 2 * at + 2] for one, other in pairs)
        ]
        by_value: dict[int, _Pairs] = {}
        for pair in pairs:
            if pair[0]._row[position] == default:
                by_value.setdefault(pair[1]._row[position], []).append(pair)
        effects = (
            _effect(axis.values[value], stage, by_value[value], measures)
            for value in sorted(by_value)
            for stage in changed
        )
        costs.append(
            AxisCost(
                axis.name,
                tuple(changed),
                whole.modules - without.modules,
                whole.bytes - without.bytes,
                whole.stored_bytes - without.stored_bytes,
                tuple(effects),
                axis in idle and axis.name not in specialized,
                isolated,
                axis.name in specialized,
            )
        )
    return costs


def _headers(shader: Shader) -> Iterator[Header]:
    for stage in {stage for each in shader for stage in each.stages.values()}:
        yield stage.header


def _against_first(rows: dict[Row, Permutation], position: int, default: int) -> _Pairs:
    first = next(each for row, each in rows.items() if row[position] == default)
    return [(first, each) for row, each in rows.items() if row[position] != default]


def _effect(value: str | None, stage: str, pairs: _Pairs, measures: Measures) -> Effect:
    measured = [(measures(before.stage(stage)), measures(after.stage(stage))) for before, after in pairs]
    instructions = fmean(after.instructions - before.instructions for before, after in measured)
    samples = fmean(after.samples - before.samples for before, after in measured)
    return Effect(value, stage, round(instructions, 1), round(samples, 1))
