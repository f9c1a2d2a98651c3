"""The public functions that cook."""

from contextlib import closing

from cooker.build.builder import Builder
from cooker.build.result import CookResult, Progress
from cooker.project.config import Config


def cook(config: Config, *, dry_run: bool = False, progress: Progress | None = None) -> CookResult:
    """Brings the config's bundles up to date. A faulty shader or manifest is reported in the result, not raised."""
    with closing(Builder()) as builder:
        return builder.cook(config, dry_run, progress)
