"""The third step of a cook: the modules and headers of each planned shader."""

from typing import TYPE_CHECKING

from cooker.cooking.check import Survey
from cooker.cooking.plan import Plan
from cooker.cooking.workspace import Workspace

if TYPE_CHECKING:
    from cooker.cooking.steps.cooked import Cooked
    from cooker.cooking.steps.shader_plan import ShaderPlan


def run(workspace: Workspace, survey: Survey, plan: Plan) -> dict["ShaderPlan", "Cooked"]:
    """A shader whose own files have not changed is restored from its record."""
    shaders = [shader for bundle in plan.bundles for shader in bundle.shaders]
    if plan.refusals or not shaders:
        return {}
    from cooker.cooking.records import Records  # a cook with nothing to do loads neither
    from cooker.cooking.steps.permutations import cook_permutations

    devices = survey.project.devices
    with workspace.timed("check files"):
        records = Records(workspace, shaders, devices)
        cooked = {shader: found for shader in shaders if (found := records.restore(shader, survey.files))}
    for each in cook_permutations(workspace, [shader for shader in shaders if shader not in cooked], devices):
        cooked[each.plan] = each
        if each.ok:
            records.save(each)
    return cooked
