"""The second step of a cook: the shaders and permutations of the stale bundles."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from cooker.base.errors import Diagnostic, NotFoundError, ProjectError
from cooker.base.writing import is_same_file
from cooker.cooking import rules
from cooker.cooking.check import Survey
from cooker.cooking.workspace import Workspace
from cooker.model.axes import Row, choose_row
from cooker.project.config import Config
from cooker.project.discovery import Project, Target

if TYPE_CHECKING:
    from cooker.bundle.contents import RowUse
    from cooker.bundle.stack import Stack
    from cooker.cooking.steps.shader_plan import ShaderPlan
    from cooker.project.manifest import ShaderSource
    from cooker.project.used import UsedList


class BundlePlan(Struct, frozen=True):
    name: str
    shaders: list["ShaderPlan"]
    diagnostics: list[Diagnostic]
    """The messages about the bundle's manifests, and about the used lists."""
    unrecorded: list[str] = []
    """The shaders that have only their default permutation, because the used lists give them none."""
    uses: list["RowUse"] = []
    base: "Stack | None" = None
    """The packs that the bundle is a patch for, if it is a patch."""

    @property
    def ok(self) -> bool:
        return not any(each.severity == "error" for each in self.diagnostics)


class Plan(Struct, frozen=True):
    bundles: list[BundlePlan]
    permutations: int
    """The number of permutations in the whole project, including those that are fresh."""
    refusals: list[Diagnostic]
    """Errors that stop the cook. If there are any, nothing is compiled or written."""


def make_plan(workspace: Workspace, survey: Survey) -> Plan:
    bundles = _plan_bundles(workspace, survey) if survey.stale and not workspace.dry_run else []
    counts = [(shader.name, shader.permutations) for stamp in survey.fresh.values() for shader in stamp.shaders]
    counts += [(shader.name, len(shader.rows)) for bundle in bundles for shader in bundle.shaders]
    refusals = list(rules.too_many_permutations(workspace.config, counts))
    return Plan(bundles, sum(count for _, count in counts), refusals)


def _plan_bundles(workspace: Workspace, survey: Survey) -> list[BundlePlan]:
    project = survey.project
    workspace.workers.start(project.config)
    from cooker.project.used import UsedList  # only a stale bundle needs this, and it loads while the workers start

    with workspace.timed("plan"):
        used = None if project.config.used is None else UsedList(project.used)
        bundles = [_plan_bundle(each, project.config, used) for each in project.targets if each.name in survey.stale]
        if used and used.order:
            _add_uses(bundles, used)
        return [replace(each, base=_open_base(project, each.name)) for each in bundles] if project.base else bundles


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
    """Returns the shader's rows that the used lists name.

    A shader that no playtest reached keeps one permutation, so that the nearest lookup always finds something.
    """
    rows = used.rows_of(shader, bundle.diagnostics)
    if rows or used.drops(shader.name) or (default := shader.permutations.default()) is None:
        return rows
    bundle.unrecorded.append(shader.name)
    return [default]


def _add_uses(bundles: list[BundlePlan], used: "UsedList") -> None:
    """Gives each bundle its uses, in order. A use that is not cooked is left out, since one list serves all tiers."""
    from cooker.bundle.contents import RowUse

    shaders = {shader.name: (bundle, shader, set(shader.rows)) for bundle in bundles for shader in bundle.shaders}
    added: set[RowUse] = set()
    for use in (each for each in used.order if each.shader in shaders):
        bundle, shader, rows = shaders[use.shader]
        with suppress(NotFoundError):
            resolved = RowUse(use.shader, choose_row(use.shader, shader.axes, use.defines, rows.__contains__), use.key)
            if resolved not in added:
                added.add(resolved)
                bundle.uses.append(resolved)


def _open_base(project: Project, patch: str) -> "Stack":
    from cooker.bundle.layer import Layer
    from cooker.bundle.stack import Stack

    if project.is_narrowed:
        message = "a patch from only these manifests would remove the project's other shaders: cook the whole project"
        raise ProjectError(message, project.config.file)
    if any(is_same_file(project.out / patch, path) for path, _ in project.base):
        raise ProjectError("the patch would overwrite its own base: choose another folder with -o", project.out / patch)
    layers = [Layer(path, data=data) for path, data in project.base]
    for layer in layers:
        layer.check_every_byte()
    return Stack(layers)
