"""Gathers what the steps of a cook have returned."""

from pathlib import Path

from msgspec import Struct

from cooker.base.disk import Disk
from cooker.base.errors import CookerError, Diagnostic
from cooker.base.files import Fingerprints
from cooker.base.paths import absolute
from cooker.cooking.check import Survey
from cooker.cooking.commit import Changes
from cooker.cooking.encode import Draft
from cooker.cooking.plan import Plan
from cooker.cooking.result import CookResult
from cooker.cooking.workspace import Workspace
from cooker.project.discovery import Project


class Outcome(Struct, frozen=True):
    """A cook's result, and what the watcher needs to know beyond it."""

    result: CookResult
    project: Project
    disk: Disk
    """The Disk whose record has all that the result rests on."""
    probes: Fingerprints
    digests: dict[str, bytes]
    """The digest of each bundle that cooked, by its name."""
    failure: CookerError | None
    """Why a bundle that cooked could not be written."""

    def result_or_raise(self) -> CookResult:
        if self.failure:
            raise self.failure
        return self.result


def summarize(workspace: Workspace, survey: Survey, plan: Plan, draft: Draft, changes: Changes) -> Outcome:
    out = workspace.config.out
    reasons = survey.stale | (dict.fromkeys(changes.outdated, "it would be removed") if workspace.dry_run else {})
    files = changes.files or survey.files
    absent = {Path(absolute(probe.name, probe.folder)) for probe in draft.probes if not files.find(probe)}
    result = CookResult(
        permutations=plan.permutations,
        compiled=workspace.runs["CompileJob"],
        optimized=workspace.runs["OptimizeJob"],
        written=[out / name for name in changes.written],
        removed=[out / name for name in changes.removed],
        diagnostics=Diagnostic.merged([*draft.diagnostics, *changes.diagnostics, *workspace.finish()]),
        project_at_fault=draft.project_at_fault,
        bundles=[out / name for name in survey.requests],
        incomplete=[out / name for name, stamp in draft.stamps.items() if stamp.incomplete],
        out_of_date={out / name: why for name, why in reasons.items()},
        inputs=set(map(Path, files.disk.inputs())),
        absent=absent,
        folders=set(map(Path, files.disk.deciding_folders())),
        patches=[out / name for name in survey.requests if survey.project.base],
        timings=dict(workspace.seconds),
    )
    digests = {name: stamp.digest for name, stamp in draft.stamps.items()}
    return Outcome(result, survey.project, files.disk, draft.probes, digests, changes.failure)
