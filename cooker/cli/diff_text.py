"""What `cooker diff` prints for a terminal."""

from collections.abc import Sequence

from cooker import ChangeSummary, GpuOutcome, Outcome
from cooker.cli.gpu_views import CHANGED_FIGURES, SETBACKS
from cooker.cli.inspecting.requirements import ByShader, spelled
from cooker.cli.output import count
from cooker.cli.tables import print_line

_MAX_LINES = 12


def print_summary(summary: ChangeSummary, uncut: bool) -> None:
    """A layout change stands under an outcome that has just its permutations. The other ones follow at the end."""
    layouts = list(summary.layouts)
    for outcome in summary.outcomes:
        _print_outcome(outcome)
        own_lines: list[str] = []
        for layout in list(layouts):
            scope, *others = layout.scopes
            if not others and (scope.shader, scope.permutations) == (outcome.scope.shader, outcome.scope.permutations):
                layouts.remove(layout)
                prefix = f"{', '.join(scope.stages)}: " if scope.stages else ""
                own_lines += (prefix + line for line in layout.lines)
        _print_cut(own_lines, uncut)
    for layout in layouts:
        print()
        print_line("this change of layout:")
        _print_cut(layout.lines, uncut)
        print_line("touches:")
        shaders = [
            f"{scope.shader}{_in_brackets(scope.stages)}: {_which(len(scope.permutations), scope.condition)}"
            for scope in layout.scopes
        ]
        _print_cut(shaders, uncut)
    if not summary.outcomes:
        print_line("no changes")


def print_needs(needs: ByShader) -> None:
    for name, requirements in needs.items():
        for need in requirements:
            which, stages = _which(need.permutations, need.condition), _in_brackets(need.stages or ["layout"])
            print_line(f"{name}: {which}: now requires {spelled(need, need.amount)}{stages}")


def _print_outcome(outcome: Outcome) -> None:
    scope = outcome.scope
    growth = f", {outcome.instructions} instructions{_in_brackets(scope.stages)}" if scope.stages else ""
    print_line(f"{scope.shader}: {_which(len(scope.permutations), scope.condition)}: {outcome.kind}{growth}")
    for on_the_gpu in outcome.gpu:
        _print_gpu_outcome(on_the_gpu, len(scope.permutations))


def _print_gpu_outcome(outcome: GpuOutcome, out_of: int) -> None:
    scope, amount = outcome.scope, len(outcome.scope.permutations)
    subject = f"{scope.stages[0]} on the GPU"
    if amount < out_of:
        subject += f", in {amount:,} with {scope.condition}"
    figures = [f"{title} {outcome.steps[name]}" for name, title in CHANGED_FIGURES.items() if name in outcome.steps]
    if worst := outcome.new_figures:
        subject += ", new and at its costliest"
        figures = [f"{title} {worst[name]:,}" for name, title in CHANGED_FIGURES.items() if name in worst]
    if figures:
        print_line(f"{subject}: {', '.join(figures)}", indent=2)
    for setback, words in SETBACKS.items():
        if setback in outcome.setbacks:
            where = f": {scope.condition}" if scope.condition else ""
            print_line(f"{words} in {amount:,}{where}{_in_brackets(scope.stages)}", indent=2)


def _which(permutations: int, condition: str) -> str:
    return count(permutations, "permutation") + (f" with {condition}" if condition else " (all)")


def _in_brackets(stages: Sequence[str]) -> str:
    return f" ({', '.join(stages)})" if stages else ""


def _print_cut(lines: Sequence[str], uncut: bool) -> None:
    shown = lines if uncut else lines[:_MAX_LINES]
    for line in shown:
        print_line(line, indent=2)
    if len(shown) < len(lines):
        print_line(f"and {len(lines) - len(shown):,} more: --all lists them", indent=2)
