"""The last step of a cook: writes the new bundles, and removes those that no manifest gives any more."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

from cooker.base.errors import CookerError, Diagnostic, ProjectError
from cooker.base.files import SourceFiles
from cooker.base.hashing import digest_of_file
from cooker.base.paths import absolute, relative, shown
from cooker.cooking.check import Survey
from cooker.cooking.encode import Draft
from cooker.cooking.freshness import basis_of, request_for_project, why_stale
from cooker.cooking.stamps import Stamps
from cooker.cooking.store import outputs
from cooker.cooking.store.outputs import LedgerEntry, OutputFolder
from cooker.cooking.workspace import Workspace
from cooker.project.discovery import read_project


class SourcesChanged(Exception):
    """Since the cook began. Its results may be stale, and it must start over."""


class Changes(Struct):
    """By the names of bundles."""

    outdated: list[str]
    diagnostics: list[Diagnostic]
    written: list[str] = []
    removed: list[str] = []
    failure: CookerError | None = None
    """The first write that failed."""


def commit(workspace: Workspace, survey: Survey, draft: Draft) -> Changes:
    config, out = workspace.config, survey.project.out
    with workspace.timed("write"):
        ledger = outputs.read_ledger(out)
        # Only a cook of a config's whole list may remove the bundle of a manifest that has left the list.
        owner = relative(config.file, out) if config.file and config.manifests == config.listed_manifests else None
        entries = _entries(survey, draft, ledger, owner)
        # After a failure, what looks outdated may be the last good version of a renamed manifest.
        outdated = outputs.outdated(out, ledger, entries, owner) if draft.ok else []
        changes = Changes(outdated, list(_shrunken_packs(survey, draft, ledger, entries)) if not owner else [])
        news = {
            name: entries[name] for name in draft.stamps if name in survey.stale or entries[name] != ledger.get(name)
        }
        if not workspace.dry_run:
            _apply(workspace, survey, draft, news, changes)
    if not survey.project.targets and not changes.removed and not changes.failure:
        raise ProjectError(f"no manifest found in {', '.join(map(str, config.manifests))}", config.file)
    return changes


def _apply(workspace: Workspace, survey: Survey, draft: Draft, news: dict[str, LedgerEntry], changes: Changes) -> None:
    if not news and not changes.outdated:
        _check_sources(survey, draft)
        return
    try:
        with outputs.locked(survey.project.out, workspace.workers.cancel) as folder:
            _check_sources(survey, draft)  # under the lock: another cook may have held it, with newer sources
            for name in changes.outdated:
                with _noting_failure(changes):
                    if folder.remove(name):
                        changes.removed.append(name)
            for name, entry in news.items():
                with _noting_failure(changes):
                    _write(workspace, survey, draft, name, folder, changes)
                    folder.record(name, entry)
    except CookerError as error:
        changes.failure = error


@contextmanager
def _noting_failure(changes: Changes) -> Iterator[None]:
    """The other bundles need not stay stale for one that fails."""
    try:
        yield
    except CookerError as error:
        changes.failure = changes.failure or error


def _write(
    workspace: Workspace, survey: Survey, draft: Draft, name: str, folder: OutputFolder, changes: Changes
) -> None:
    out, stamp = survey.project.out, draft.stamps[name]
    if digest_of_file(out / name) != stamp.digest:
        if stamp.digest not in workspace.spool:  # it was right a moment ago, and so was not encoded
            raise SourcesChanged
        folder.write(name, workspace.spool.load(stamp.digest))
        changes.written.append(name)
    Stamps(workspace.cache, out).save(name, stamp)


def _check_sources(survey: Survey, draft: Draft) -> None:
    """A cook with nothing to do has only just looked."""
    if survey.stale:
        basis = basis_of(request_for_project(survey.project), draft.probes)
        if why_stale(basis, request_for_project(read_project(survey.project.config)), SourceFiles()):
            raise SourcesChanged


def _entries(survey: Survey, draft: Draft, ledger: dict[str, LedgerEntry], owner: str | None) -> dict[str, LedgerEntry]:
    return {
        name: LedgerEntry(
            draft.stamps[name].digest if name in draft.stamps else b"",
            tuple(request.manifests),
            owner or (ledger[name].config if name in ledger else None),
        )
        for name, request in survey.requests.items()
    }


def _shrunken_packs(
    survey: Survey, draft: Draft, ledger: dict[str, LedgerEntry], entries: dict[str, LedgerEntry]
) -> Iterator[Diagnostic]:
    out = survey.project.out
    for name in draft.stamps.keys() & ledger.keys():
        dropped = [each for each in ledger[name].manifests if each not in entries[name].manifests]
        if dropped and survey.project.config.pack:
            lost = shown(absolute(dropped[0], out))
            message = f"it now holds only the manifests that were named, and no longer {lost}"
            yield Diagnostic("warning", str(out / name), None, message)
