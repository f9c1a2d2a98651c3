"""The watcher's whole cooks, and whether another is due."""

import gc
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from cooker.base.disk import Disk
from cooker.base.errors import CookerError, Diagnostic, PluginError, ProjectError
from cooker.base.files import Fingerprints, SourceFiles
from cooker.cooking.cook import cook_with
from cooker.cooking.freshness import Basis, Request, basis_of, bundles_now, request_for_project, why_stale
from cooker.cooking.result import CookResult, Progress
from cooker.cooking.store.outputs import read_ledger
from cooker.cooking.workers.job import Cancelled
from cooker.cooking.workers.workers import Workers
from cooker.project.config import Config
from cooker.project.discovery import read_project

Reason = Literal["sources", "bundles", "rival"]
"""Why a pass is due: the sources or the bundles have changed, or a rival cook keeps overwriting the bundles."""


class Passes:
    def __init__(self, load: Callable[[], Config], workers: Workers, progress: Progress | None) -> None:
        self.result = CookResult()
        self.probes: Fingerprints = {}
        self.must_retry = False
        """Whether the last pass failed for a cause that can end without a file event, such as a full disk."""
        self._load, self._workers, self._progress = load, workers, progress
        self._made_from: tuple[str, Basis] | Diagnostic | None = None
        """The last pass's output folder and basis, or why it could not read the project.

        It is None until the pass ends.
        """
        self._last_reason: Reason | None = None

    @property
    def is_unfinished(self) -> bool:
        return self._made_from is None

    def why_due(self) -> Reason | None:
        request = self._request()
        if isinstance(request, Diagnostic) or not isinstance(self._made_from, tuple):
            return None if request == self._made_from else "sources"
        out, basis = self._made_from
        if out != request.folder or why_stale(replace(basis, bundles={}), request, SourceFiles()):
            return "sources"
        if (bundles := bundles_now(request, basis.bundles, Disk())) == basis.bundles:
            return None
        if self._last_reason == "bundles" and _written_by_a_cook(Path(out), bundles):
            self._made_from = out, replace(basis, bundles=bundles)
            return "rival"
        return "bundles"

    def run(self, reason: Reason | None) -> CookResult:
        self._made_from, self._last_reason, self.must_retry = None, reason, False
        gc.collect()  # a pass leaves few objects in cycles, but large ones, which the collector would let pile up
        files, request = SourceFiles(), self._request()
        self.probes = {probe: files.fingerprint(probe) for probe in self.probes}
        if isinstance(request, Diagnostic):
            self.result, self._made_from = self._failed(request, at_fault=True), request
            return self.result
        try:
            self.result = self._cook()
        except CookerError as error:
            if self._workers.cancel.is_set():
                raise Cancelled from None
            self.must_retry = not isinstance(error, ProjectError | PluginError)
            self.result = self._failed(error.diagnostic, at_fault=not self.must_retry)
            self._made_from = request.folder, basis_of(request, self.probes)
        return self.result

    def _cook(self) -> CookResult:
        outcome = cook_with(self._workers, self._load(), progress=self._progress)
        request, result, failure = request_for_project(outcome.project), outcome.result, outcome.failure
        self.probes, self.must_retry = outcome.probes, bool(failure)
        self._made_from = request.folder, basis_of(request, self.probes, bundles={} if failure else {**outcome.digests})
        return replace(result, diagnostics=[*result.diagnostics, failure.diagnostic]) if failure else result

    def _request(self) -> Request | Diagnostic:
        try:
            return request_for_project(read_project(self._load()))
        except CookerError as error:
            return error.diagnostic

    def _failed(self, why: Diagnostic, at_fault: bool) -> CookResult:
        inputs = self.result.inputs | ({Path(why.file)} if why.file else set())
        return CookResult(diagnostics=[why], project_at_fault=at_fault, inputs=inputs)


def _written_by_a_cook(out: Path, bundles: dict[str, bytes | None]) -> bool:
    recorded = {name: entry.digest for name, entry in read_ledger(out).items()}
    return bool(recorded) and all(recorded.get(name) == digest for name, digest in bundles.items())
