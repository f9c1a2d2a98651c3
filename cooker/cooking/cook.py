"""A whole cook, from a config to the bundles on disk."""

from contextlib import closing, suppress

from cooker.base.errors import CookerError
from cooker.cooking.check import check
from cooker.cooking.commit import SourcesChanged, commit
from cooker.cooking.encode import Encoder
from cooker.cooking.plan import make_plan
from cooker.cooking.result import CookResult, Progress
from cooker.cooking.run import run
from cooker.cooking.summary import Outcome, summarize
from cooker.cooking.workers.workers import Workers
from cooker.cooking.workspace import Workspace
from cooker.project.config import Config, checked

MAX_ATTEMPTS = 5


def cook(config: Config, *, dry_run: bool = False, progress: Progress | None = None) -> CookResult:
    """Brings the config's bundles up to date. A faulty shader or manifest is reported in the result, not raised."""
    with closing(Workers()) as workers:
        return cook_with(workers, config, dry_run, progress).result_or_raise()


def cook_with(workers: Workers, config: Config, dry_run: bool = False, progress: Progress | None = None) -> Outcome:
    """Cooks with these workers. It starts over if a file is edited meanwhile, so no bundle is stale when it returns."""
    with closing(Workspace(checked(config), workers, dry_run, progress)) as workspace:
        for _ in range(MAX_ATTEMPTS):
            with suppress(SourcesChanged):
                return _attempt(workspace)
    raise CookerError(f"the sources changed during each of {MAX_ATTEMPTS} attempts to cook them")


def _attempt(workspace: Workspace) -> Outcome:
    survey = check(workspace)  # which bundles are stale, and why
    plan = make_plan(workspace, survey)  # the shaders and permutations of those
    encoder = Encoder(workspace, survey, plan)
    run(workspace, survey, plan, encoder.add)  # their modules and headers, shader by shader
    draft = encoder.draft()  # the bundles that may be written
    changes = commit(workspace, survey, draft)  # what happened in the output folder
    return summarize(workspace, survey, plan, draft, changes)
