"""Looks at a cook's sources again, to see whether they were edited after the cook read them."""

from pathlib import Path

from msgspec.structs import replace

from cooker.cooking.check import look_at
from cooker.cooking.freshness import basis_of, request_for_project, why_stale
from cooker.cooking.result import CookResult
from cooker.cooking.summary import Outcome


def recheck(outcome: Outcome) -> CookResult | None:
    """Returns the cook's result, or None if a source has been edited.

    A new, empty folder is no edit, but it joins the result's folders.
    """
    project, files = look_at(outcome.project.config)
    if why_stale(basis_of(request_for_project(outcome.project), outcome.probes), request_for_project(project), files):
        return None
    return replace(outcome.result, folders=outcome.result.folders | set(map(Path, files.disk.deciding_folders())))
