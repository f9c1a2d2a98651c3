"""The last step of a cook: writes the new bundles, and removes those that the project has dropped."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

from cooker.base.errors import CookerError, Diagnostic, ProjectError
from cooker.base.files import SourceFiles
from cooker.base.hashing import digest_of_file
from cooker.base.paths import absolute, shown
from cooker.cooking.check import Survey, look_at
from cooker.cooking.encode import Draft
from cooker.cooking.freshness import basis_of, request_for_project, why_stale
from cooker.cooking.ownership import Ownership
from cooker.cooking.stamps import Stamps
from cooker.cooking.store import outputs
from cooker.cooking.store.outputs import LedgerEntry, OutputFolder
from cooker.cooking.workspace import Workspace


class SourcesChanged(Exception):
    """Raised when sources have changed since the cook began. Its results may be stale, and it must start over."""


class Changes(Struct):
    """What a cook did in the output folder. The lists hold the names of bundles."""

    outdated: list[str]
    diagnostics: list[Diagnostic]
    written: list[str] = []
    removed: list[str] = []
    failure: CookerError | None = None
    """The error of the first write that failed."""
    files: SourceFiles | None = None
    """The second look at the inputs, if one was taken. Unlike the first, it saw nothing that only old bundles read."""


def commit(workspace: Workspace, survey: Survey, draft: Draft) -> Changes:
    config, out = workspace.config, survey.project.out
    with workspace.timed("write"):
        survey.files.disk.note_status(str(out / outputs.LEDGER))
        ledger = outputs.read_ledger(out)
        ownership = _ownership(workspace, survey, ledger)
        ownership.check_links()
        entries = {
            each.name: ownership.entry_for(each, draft.stamps[each.name].digest)
            for each in survey.project.targets
            if each.name in draft.stamps
        }
        # After a failure, what looks outdated may be the last good version of a renamed manifest.
        changes = Changes(ownership.dropped() if draft.ok else [], list(_shrunken_packs(survey, ledger, entries)))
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
        changes.files = _check_sources(survey, draft)
        return
    try:
        with outputs.locked(survey.project.out, workspace.workers.cancel) as folder:
            # Both are checked under the lock, which another cook may have held, with newer sources.
            changes.files = _check_sources(survey, draft)
            ownership = _ownership(workspace, survey, folder.entries)
            for name in sorted({*changes.outdated} & {*ownership.dropped()}):
                with _noting_failure(changes):
                    if folder.remove(name):
                        changes.removed.append(name)
            for name in ownership.shipped():
                folder.forget(name)
            for name, entry in news.items():
                with _noting_failure(changes):
                    ownership.check_replacing(name, entry, draft.stamps[name])
                    _write(workspace, survey, draft, name, folder, changes)
                    folder.record(name, entry)
    except CookerError as error:
        changes.failure = error


@contextmanager
def _noting_failure(changes: Changes) -> Iterator[None]:
    """Records an error and goes on, so that one bundle that fails does not leave the others stale."""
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


def _check_sources(survey: Survey, draft: Draft) -> SourceFiles | None:
    """Looks at the inputs a second time, unless the cook had nothing to do and so has only just looked."""
    if not survey.stale:
        return None
    project, files = look_at(survey.project.config)
    if why_stale(basis_of(request_for_project(survey.project), draft.probes), request_for_project(project), files):
        raise SourcesChanged
    return files


def _ownership(workspace: Workspace, survey: Survey, ledger: dict[str, LedgerEntry]) -> Ownership:
    return Ownership(survey.project, ledger, Stamps(workspace.cache, survey.project.out), survey.files.disk)


def _shrunken_packs(
    survey: Survey, ledger: dict[str, LedgerEntry], entries: dict[str, LedgerEntry]
) -> Iterator[Diagnostic]:
    """Yields a warning for each pack that has lost manifests, if no config lists that pack's manifests."""
    out = survey.project.out
    for name in (name for name, entry in entries.items() if name in ledger and not entry.is_listed):
        dropped = [each for each in ledger[name].manifests if each not in entries[name].manifests]
        if dropped and survey.project.config.pack and not ledger[name].is_listed:
            lost = shown(absolute(dropped[0], out))
            message = f"this pack now holds only the manifests that this cook named, and no longer {lost}"
            yield Diagnostic("warning", str(out / name), None, message)
