"""Folds the changes of single permutations into the few statements that `cooker diff` and the report show.

Each statement names the permutations that it is about, and is true of every one of them. So permutations that gained
are never folded together with those that lost or stayed the same.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec import Struct

from cooker.analysis.diff import Change, GpuChange, Kind
from cooker.bundle.reader import Shader
from cooker.gpu.cost import GpuCost
from cooker.model.stages import IN_PIPELINE_ORDER, kind_of

_DECISIVE_FIGURES = ("vgprs", "waves", "spills", "scratch", "lds")
# The code's length wavers by a few instructions with any edit. Splitting by it would give conditions of no meaning.
_FIGURES = (*_DECISIVE_FIGURES, "instructions", "code_size")

_Direction = tuple[tuple[str, ...], bool, tuple[str, ...], tuple[int, ...]]
"""The stages, whether they are new, their setbacks, and the sign of each decisive figure's step."""


class Scope(Struct, frozen=True):
    """Some permutations of one shader."""

    shader: str
    permutations: tuple[dict[str, str], ...]
    """The defines of each permutation."""
    condition: str
    """The permutations in a few words, such as `FOG=1`. It is empty if they are all that the shader has."""
    stages: tuple[str, ...]
    """The stages that the statement is about."""


class Step(Struct, frozen=True):
    """How far a figure moved, in the permutations where it fell most and rose most."""

    least: int
    most: int
    values: tuple[int, int] | None = None
    """The old and the new value, if all the permutations have the same two."""

    def __str__(self) -> str:
        if self.values:
            return f"{self.values[0]:,} -> {self.values[1]:,}"
        return f"{self.least:+,}" if self.least == self.most else f"{self.least:+,} to {self.most:+,}"


class GpuOutcome(Struct, frozen=True):
    """The permutations in which one stage's registers, occupancy and memory all moved in the same direction."""

    scope: Scope
    steps: dict[str, Step]
    """The figures that moved, under their names in `GpuCost`."""
    new_figures: dict[str, int]
    """The worst value of each figure, if the stage has no old figures to compare with."""
    setbacks: tuple[str, ...]
    """The figures that got worse, as in `GpuChange`."""


class Outcome(Struct, frozen=True):
    """The permutations of a shader that changed in the same way and in the same stages."""

    scope: Scope
    kind: Kind
    instructions: Step
    """The growth in SPIR-V instructions."""
    gpu: tuple[GpuOutcome, ...]


class LayoutChange(Struct, frozen=True):
    """The members and bindings that moved together, and all the shaders in which they did."""

    lines: tuple[str, ...]
    scopes: tuple[Scope, ...]


class ChangeSummary(Struct, frozen=True):
    outcomes: tuple[Outcome, ...]
    """Each changed permutation is in exactly one outcome."""
    layouts: tuple[LayoutChange, ...]
    """Each line is in exactly one layout change. The changes that touch the most shaders come first."""

    @property
    def gpu(self) -> list[GpuOutcome]:
        """The GPU outcomes of all shaders: first the setbacks, and last those where only the code's length moved."""

        def urgency(outcome: GpuOutcome) -> tuple[bool, bool]:
            return not outcome.setbacks, not outcome.new_figures and outcome.steps.keys().isdisjoint(_DECISIVE_FIGURES)

        return sorted((each for outcome in self.outcomes for each in outcome.gpu), key=urgency)


def summarize_changes(changes: Sequence[Change], old: Mapping[str, Shader], new: Mapping[str, Shader]) -> ChangeSummary:
    """Folds the changes that `diff(old, new)` returned, or some of them."""
    groups: dict[tuple[str, Kind, tuple[str, ...], int], list[Change]] = defaultdict(list)
    for change in changes:
        groups[change.shader, change.kind, change.stages, _sign(change.instructions)].append(change)
    outcomes = []
    for (name, kind, stages, _), group in groups.items():
        shader = old[name] if kind == "removed" else new[name]
        growths = [change.instructions for change in group]
        on_the_gpu = tuple(_gpu_outcomes(shader, group))
        outcomes.append(Outcome(_scope(shader, group, stages), kind, Step(min(growths), max(growths)), on_the_gpu))
    layouts = sorted(_layout_changes(changes, new), key=lambda layout: -len(layout.scopes))
    return ChangeSummary(tuple(outcomes), tuple(layouts))


def _scope(shader: Shader, changes: Iterable[Change], stages: Iterable[str]) -> Scope:
    permutations = tuple(change.defines for change in changes)
    return Scope(shader.name, permutations, shader.describe(permutations), tuple(stages))


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)


def _gpu_outcomes(shader: Shader, changes: Sequence[Change]) -> Iterator[GpuOutcome]:
    groups: dict[_Direction, list[tuple[Change, GpuChange]]] = defaultdict(list)
    for change in changes:
        for cost in change.gpu:
            moves = {figure: _sign(new - old) for figure, (old, new) in _comparable(cost).items() if new != old}
            is_new = not cost.new.error and (cost.old == GpuCost() or bool(cost.old.error))
            if moves or is_new or cost.setbacks:
                directions = tuple(moves.get(figure, 0) for figure in _DECISIVE_FIGURES)
                # The stages that cannot be measured have no figures to tell apart, so they share one outcome.
                stages = tuple(each.stage for each in change.gpu if each.new.error) if cost.new.error else (cost.stage,)
                if cost.stage == stages[0]:
                    groups[stages, is_new, cost.setbacks, directions].append((change, cost))
    for (stages, is_new, setbacks, _), group in groups.items():
        costs = [cost for _, cost in group]
        scope = _scope(shader, (change for change, _ in group), stages)
        yield GpuOutcome(scope, _steps(costs), _worst_figures(costs) if is_new else {}, setbacks)


def _comparable(cost: GpuChange) -> dict[str, tuple[int, int]]:
    """Returns the old and the new value of each figure that the driver reported on both sides."""
    pairs = {figure: (getattr(cost.old, figure), getattr(cost.new, figure)) for figure in _FIGURES}
    return {figure: pair for figure, pair in pairs.items() if None not in pair}


def _steps(costs: Iterable[GpuChange]) -> dict[str, Step]:
    values: dict[str, set[tuple[int, int]]] = defaultdict(set)
    for cost in costs:
        for figure, pair in _comparable(cost).items():
            values[figure].add(pair)
    steps = {}
    for figure, pairs in values.items():
        differences = [new - old for old, new in pairs]
        if any(differences):
            steps[figure] = Step(min(differences), max(differences), min(pairs) if len(pairs) == 1 else None)
    return steps


def _worst_figures(costs: Sequence[GpuChange]) -> dict[str, int]:
    worst = {}
    for figure in _FIGURES:
        if values := [value for cost in costs if (value := getattr(cost.new, figure))]:
            worst[figure] = min(values) if figure == "waves" else max(values)
    return worst


def _layout_changes(changes: Sequence[Change], shaders: Mapping[str, Shader]) -> Iterator[LayoutChange]:
    """Lines belong to one change if they show in just the same stages of just the same permutations."""
    alike: dict[tuple[str, tuple[str, ...], tuple[str, ...]], list[int]] = defaultdict(list)
    for index, change in enumerate(changes):
        alike[change.shader, change.stages, change.details].append(index)
    batches = list(alike.values())

    places_of: dict[str, list[tuple[int, str]]] = defaultdict(list)  # a place is a batch's number and a stage
    for number, (_, stages, details) in enumerate(alike):
        for detail in details:
            stage = next((each for each in stages if detail.startswith(f"{each}: ")), "")
            places_of[detail.removeprefix(f"{stage}: ")].append((number, stage))
    lines_at: dict[tuple[tuple[int, str], ...], list[str]] = defaultdict(list)
    for line, places_of_line in places_of.items():
        lines_at[tuple(places_of_line)].append(line)

    for places, lines in lines_at.items():
        indices: dict[str, set[int]] = defaultdict(set)
        labels: dict[str, list[str]] = defaultdict(list)
        for number, stage in places:
            name = changes[batches[number][0]].shader
            indices[name].update(batches[number])
            if stage and stage not in labels[name]:
                labels[name].append(stage)
        scopes = (
            _scope(shaders[name], (changes[at] for at in sorted(indices[name])), _in_pipeline_order(labels[name]))
            for name in indices
        )
        yield LayoutChange(tuple(lines), tuple(scopes))


def _in_pipeline_order(labels: Iterable[str]) -> list[str]:
    return sorted(labels, key=lambda label: IN_PIPELINE_ORDER.index(kind_of(label)))
