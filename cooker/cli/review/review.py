"""Does what `--annotate` and `--sarif` ask for, however the cook ends."""

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from cooker import CookerError, CookResult, Diagnostic, ProjectError
from cooker.cli import arguments
from cooker.cli.output import diagnostic_of, write_over_own_kind
from cooker.cli.review import annotations, sarif
from cooker.cli.review.repository import find_root

_UNFINISHED = Diagnostic("error", None, None, "the cook did not finish")


class Review:
    """Surrounds a cook in a `with` statement, and gets its result through `add`.

    On entry it replaces the SARIF file with a log which says that the cook did not finish. So not even a cook that is
    killed leaves the results of an earlier one behind.
    """

    def __init__(self, options: argparse.Namespace) -> None:
        if options.sarif and options.dry_run:
            raise ProjectError("--dry-run compiles nothing, so it has no results for --sarif: leave one of them out")
        self._options = options
        self._root = find_root([*(options.configs or ()), *options.manifests])
        self._diagnostics: list[Diagnostic] = []
        self._config: Path | None = None
        with suppress(CookerError):  # the cook reports it
            self._config = next(iter(arguments.config_files(options)), None)

    def __enter__(self) -> Self:
        file = self._options.sarif
        if file and (os.path.isfile(file) or not os.path.exists(file)):  # a pipe must get only one log
            try:
                self._write_log([_UNFINISHED], is_complete=False)
            except (CookerError, OSError) as error:
                self._annotate([diagnostic_of(error)])
                raise
        return self

    def add(self, result: CookResult) -> None:
        """Writes the log at once, so that it is older than the stamp which tells a build system that all is done."""
        self._diagnostics = result.diagnostics
        self._write_log(result.diagnostics, is_complete=not result.project_at_fault)

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if error:
            reason = diagnostic_of(error) if isinstance(error, CookerError | OSError) else _UNFINISHED
            self._diagnostics = [*self._diagnostics, reason]
            with suppress(CookerError, OSError):  # the first error is the one to report
                self._write_log(self._diagnostics, is_complete=False)
        self._annotate(self._diagnostics)

    def _write_log(self, diagnostics: Sequence[Diagnostic], is_complete: bool) -> None:
        if self._options.sarif:
            log = sarif.log(diagnostics, self._root, self._config, is_complete)
            write_over_own_kind(self._options.sarif, log, sarif.is_log, "a SARIF log")

    def _annotate(self, diagnostics: Sequence[Diagnostic]) -> None:
        if self._options.annotate:
            stream = sys.stderr if self._options.json else sys.stdout  # GitHub reads both, and JSON must stand alone
            for diagnostic in diagnostics:
                print(annotations.annotation(diagnostic, self._root), file=stream, flush=True)
