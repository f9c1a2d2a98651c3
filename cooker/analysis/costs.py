"""What each axis of a shader costs."""

from collections import Counter
from collections.abc import Iterator, Mapping
from statistics import fmean
from typing import TYPE_CHECKING

from msgspec import Struct

from cooker.analysis.measure import Measures, footprint
from cooker.bundle.reader import Permutation, Shader
from cooker.gpu.cost import GpuCost
from cooker.model.axes import Row
from cooker.model.header import Header
from cooker.model.idle_axes import idle_axes, neighbours, read_as_constants

if TYPE_CHECKING:
    from cooker.cooking.gpu import Gpu


class GpuEffect(Struct, frozen=True):
    """What a value adds to a stage's figures on a GPU, on average. A figure that the driver lacks is None."""

    vgprs: float | None
    waves: float | None
    spills: float | None
    instructions: float | None
    scratch: float | None
    lds: float | None


class Effect(Struct, frozen=True, omit_defaults=True):
    """What a value adds to one stage, on average, against the axis's default."""

    value: str | None
    stage: str
    instructions: float
    samples: float
    gpu: GpuEffect | None = None


class AxisCost(Struct, frozen=True):
    axis: str
    stages: tuple[str, ...]
    """The stages that the axis changes."""
    modules: int
    """The distinct modules that fixing the axis at its default would save. The next two fields are their size."""
    bytes: int
    stored_bytes: int
    effects: tuple[Effect, ...]
    idle: bool
    """Whether the axis has several values and changes nothing."""
    isolated: bool
    """This is false if the axis varies only together with other axes. Its figures then include their effects."""
    specialized: bool = False
    """Whether the axis is a specialization constant that the code reads. Its values then share their modules."""
    cooked_values: int = 2

    @property
    def changes(self) -> str:
        """Says in a few words what the axis changes."""
        if self.stages or self.specialized:
            return ", ".join(self.stages) or "a constant"
        return "(one value)" if self.cooked_values == 1 else "nothing" if self.idle else "(unclear)"

    @property
    def warning(self) -> str | None:
        if self.idle:
            return f"{self.axis} changes nothing in the permutations that were cooked"
        if not self.isolated:
            return f"{self.axis} varies only together with other axes, so its figures include theirs"
        return None


class _Variant(Struct, eq=False):
    """One variant stands for all the permutations that have the same code and the same cost."""

    permutation: Permutation
    gpu: Mapping[str, GpuCost]


_Pairs = Counter[tuple[_Variant, _Variant]]


def axis_costs(shader: Shader, gpu: "Gpu | None" = None) -> list[AxisCost]:
    rows = _variants(shader, gpu)
    idle = list(idle_axes(shader.axes, {row: each.permutation._blobs for row, each in rows.items()}))
    specialized = read_as_constants(shader._table.specialized, _headers(set(rows.values())))
    whole, measures = footprint(shader, [each.permutation for each in set(rows.values())]), Measures()
    costs = []
    for position, axis in enumerate(shader.axes):
        default, *others = sorted({row[position] for row in rows})
        kept = {each for row, each in rows.items() if row[position] == default}
        without = footprint(shader, [each.permutation for each in kept])
        steps = list(neighbours({row: row for row in rows}, position))
        isolated = bool(steps) or not others
        pairs: dict[tuple[int, int], _Pairs] = {}
        for before, after in steps or _against_first(rows, position, default):
            if (values := (before[position], after[position])) not in pairs:
                pairs[values] = Counter()
            pairs[values][rows[before], rows[after]] += 1
        distinct = {pair for each in pairs.values() for pair in each}
        changed = [name for name in shader.stages if any(_differ_in_code(*pair, name) for pair in distinct)]
        on_the_gpu = [
            name for name in shader.stages if any(one.gpu.get(name) != other.gpu.get(name) for one, other in distinct)
        ]
        effects = (
            _effect(axis.values[value], stage, pairs[default, value], measures)
            for value in others
            for stage in shader.stages
            if (default, value) in pairs and stage in (*changed, *on_the_gpu)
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
                1 + len(others),
            )
        )
    return costs


def _variants(shader: Shader, gpu: "Gpu | None") -> dict[Row, _Variant]:
    permutations = list(shader)
    measured = gpu.measure(permutations) if gpu else [{}] * len(permutations)
    known: dict[object, _Variant] = {}
    return {
        each._row: known.setdefault((each._blobs, id(costs)), _Variant(each, costs))
        for each, costs in zip(permutations, measured, strict=True)
    }


def _headers(variants: set[_Variant]) -> Iterator[Header]:
    for stage in {stage for each in variants for stage in each.permutation.stages.values()}:
        yield stage.header


def _against_first(rows: Mapping[Row, _Variant], position: int, default: int) -> list[tuple[Row, Row]]:
    first = next(row for row in rows if row[position] == default)
    return [(first, row) for row in rows if row[position] != default]


def _differ_in_code(one: _Variant, other: _Variant, stage: str) -> bool:
    return one.permutation.stage(stage) != other.permutation.stage(stage)


def _effect(value: str | None, stage: str, pairs: _Pairs, measures: Measures) -> Effect:
    def mean(figure: str, records: Mapping[_Variant, object]) -> float | None:
        figures = [
            (getattr(records[before], figure), getattr(records[after], figure), n)
            for (before, after), n in pairs.items()
        ]
        known = [(after - before, n) for before, after, n in figures if None not in (before, after)]
        return round(fmean(*zip(*known, strict=True)), 1) if known else None

    variants = {each for pair in pairs for each in pair}
    code = {each: measures(each.permutation.stage(stage)) for each in variants}
    costs = {each: each.gpu[stage] for each in variants if each.gpu}
    gpu = GpuEffect(*(mean(figure, costs) for figure in GpuEffect.__struct_fields__)) if costs else None
    return Effect(value, stage, mean("instructions", code) or 0.0, mean("samples", code) or 0.0, gpu)
