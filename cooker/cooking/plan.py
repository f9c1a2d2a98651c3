"""The second step of a cook: the shaders and permutations of the stale bundles."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from msgspec import Struct

from cooker.base.errors import Diagnostic, ProjectError
from cooker.cooking import rules
from cooker.cooking.check import Survey
from cooker.cooking.workspace import Workspace
from cooker.model.axes import Row
from cooker.project.config import Config
from cooker.project.discovery import Target

if TYPE_CHECKING:
    from cooker.cooking.steps.shader_plan import ShaderPlan
    from cooker.project.manifest import ShaderSource
    from cooker.project.used import UsedList


class BundlePlan(Struct, frozen=True):
    name: str
    shaders: list["ShaderPlan"]
    diagnostics: list[Diagnostic]
    """Of its manifests, and of the used lists."""
    unrecorded: list[str] = []
    """The shaders that have only their default permutation, because the used lists give them none."""

    @property
    def ok(self) -> bool:
        return not any(each.severity == "error" for each in self.diagnostics)


class Plan(Struct, frozen=True):
    bundles: list[BundlePlan]
    permutations: int
    """Of the whole project, with those that are fresh."""
    refusals: list[Diagnostic]
    """With any, nothing is compiled or written."""


def make_plan(workspace: Workspace, survey: Survey) -> Plan:
    bundles = _plan_bundles(workspace, survey) if survey.stale and not workspace.dry_run else []
    counts = [(shader.name, shader.permutations) for stamp in survey.fresh.values() for shader in stamp.shaders]
    counts += [(shader.name, len(shader.rows)) for bundle in bundles for shader in bundle.shaders]
    refusals = list(rules.too_many_permutations(workspace.config, counts))
    return Plan(bundles, sum(count for _, count in counts), refusals)


def _plan_bundles(workspace: Workspace, survey: Survey) -> list[BundlePlan]:
    project = survey.project
    workspace.workers.start(project.config)
    from cooker.project.used import UsedList  # as for all that only a stale bundle needs: it loads while workers start

    with workspace.timed("plan"):
        used = None if project.config.used is None else UsedList(project.used)
        return [_plan_bundle(each, project.config, used) for each in project.targets if each.name in survey.stale]


def _plan_bundle(target: Target, config: Config, used: "UsedList | None") -> BundlePlan:
    from cooker.cooking.steps.shader_plan import plan_shader
    from cooker.project.manifest import parse_manifest
    from cooker.project.tier import Tier

    bundle = BundlePlan(target.name, [], [])

    @contextmanager
    def reported() -> Iterator[None]:
        try:
            yield
        except ProjectError as error:
            bundle.diagnostics.append(error.diagnostic)

    for path, data in target.manifests.items():
        with reported():
            for shader in parse_manifest(data, path, Tier.of(config)):
                with reported():
                    rows = _used_rows(shader, used, bundle) if used else None
                    bundle.shaders.append(plan_shader(shader, config, rows))
    return bundle


def _used_rows(shader: "ShaderSource", used: "UsedList", bundle: BundlePlan) -> list[Row]:
    """A shader that no playtest reached keeps one permutation, so that the nearest lookup always finds something."""
    rows = used.rows_of(shader, bundle.diagnostics)
    if rows or used.drops(shader.name) or (default := shader.permutations.default()) is None:
        return rows
    bundle.unrecorded.append(shader.name)
    return [default]
