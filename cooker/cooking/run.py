"""The third step of a cook: the modules and headers of each planned shader."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from cooker.cooking.check import Survey
from cooker.cooking.plan import Plan
from cooker.cooking.workspace import Workspace

if TYPE_CHECKING:
    from cooker.cooking.steps.cooked import Cooked


def run(workspace: Workspace, survey: Survey, plan: Plan, take: Callable[["Cooked"], None]) -> None:
    """Gives each shader to `take`, in any order. A shader whose own files are unchanged is restored from its record."""
    shaders = [shader for bundle in plan.bundles for shader in bundle.shaders]
    if plan.refusals or not shaders:
        return
    from cooker.cooking.records import Records  # a cook with nothing to do loads neither
    from cooker.cooking.steps.permutations import cook_permutations

    devices = survey.project.devices
    with workspace.timed("check files"):
        records = Records(workspace, shaders, devices)
        restored = {shader: cooked for shader in shaders if (cooked := records.restore(shader, survey.files))}

    def save_and_take(cooked: "Cooked") -> None:
        if cooked.ok:
            records.save(cooked)
        take(cooked)

    cook_permutations(workspace, [shader for shader in shaders if shader not in restored], devices, save_and_take)
    for cooked in restored.values():
        take(cooked)
