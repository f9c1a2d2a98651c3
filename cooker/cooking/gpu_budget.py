"""The part of a budget that a driver must answer for: registers, occupancy and spills."""

from collections.abc import Iterator, Mapping

from cooker.base.errors import Diagnostic, ProjectError
from cooker.base.paths import absolute
from cooker.bundle.reader import Bundle, Shader
from cooker.cooking.gpu import Costs, gpu_of_a_cook
from cooker.cooking.stamps import Stamp
from cooker.cooking.workspace import Workspace
from cooker.model.conditions import describe
from cooker.project.config import Budget
from cooker.project.discovery import Project

# Each limit has a sign (1 for a maximum, -1 for a minimum) and the words for a stage that is past it.
_LIMITS = {
    "vgprs": (1, "takes up to {:,} VGPRs"),
    "waves": (-1, "fits as few as {:,} waves on a SIMD"),
    "spills": (1, "spills up to {:,} registers"),
    "scratch": (1, "needs up to {:,} bytes of scratch memory"),
}


def check_gpu_budget(workspace: Workspace, project: Project, stamps: Mapping[str, Stamp]) -> Iterator[Diagnostic]:
    """Yields the messages about the GPU budget, for the bundles as they would be written.

    Fresh bundles are checked too, since the budget or the driver may have changed.
    """
    budget = project.config.budget
    if not budget.gpu:
        message = "a budget with 'vgprs', 'waves', 'spills' or 'scratch' must name its gpu, such as navi21"
        raise ProjectError(message, project.config.file)
    shaders = []
    for name, stamp in sorted(stamps.items()):
        data = workspace.spool.load(stamp.digest) if stamp.digest in workspace.spool else None
        bundle = Bundle([*project.config.base, project.out / name], in_memory=True, data=data)
        shaders += [(bundle[each.name], each) for each in stamp.shaders if each.name in bundle]
    with gpu_of_a_cook(budget.gpu, workspace) as gpu:
        gpu.measure(each for shader, _ in shaders for each in shader)
        for shader, summary in shaders:
            place = absolute(summary.manifest, project.out), summary.line
            yield from _check_shader(budget, shader, gpu.measure(shader), place)


def _check_shader(budget: Budget, shader: Shader, costs: list[Costs], place: tuple[str, int]) -> Iterator[Diagnostic]:
    rows = list(shader._rows())

    def among(chosen: Mapping[int, object]) -> tuple[str]:
        condition = describe(shader.axes, [rows[at] for at in chosen], rows)
        return (f"{shader.name} in {len(chosen):,} of {len(rows):,} permutations" + (condition and f": {condition}"),)

    unknown: dict[str, dict[int, None]] = {}
    for stage in shader.stages:
        for figure, (sign, deed) in _LIMITS.items():
            if (limit := getattr(budget, figure)) is None:
                continue
            figures = {at: getattr(each[stage], figure) for at, each in enumerate(costs)}
            for at in (at for at, value in figures.items() if value is None):
                unknown.setdefault(costs[at][stage].error or f"the driver reports no {figure}", {})[at] = None
            if past := {at: value for at, value in figures.items() if value is not None and (value - limit) * sign > 0}:
                worst = deed.format(max(past.values(), key=lambda value: value * sign))
                message = f"on {budget.gpu}, the {stage} stage {worst}, and the budget is {limit:,}"
                yield Diagnostic("error", *place, message, among(past))
    for why, chosen in unknown.items():
        yield Diagnostic("warning", *place, f"the budget for {budget.gpu} cannot be checked: {why}", among(chosen))
