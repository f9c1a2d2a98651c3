"""Decides which files in the output folder a cook may delete or replace. In doubt, a file stays."""

import os
from contextlib import suppress
from pathlib import Path

from cooker.base.digests import digest
from cooker.base.disk import Disk
from cooker.base.errors import BundleError, ProjectError
from cooker.base.paths import absolute, relative
from cooker.cooking.stamps import Stamp, Stamps
from cooker.cooking.store.outputs import LedgerEntry
from cooker.project.discovery import Project, Target
from cooker.project.search import fixed_part


class Ownership:
    """Reads an output folder's ledger on behalf of one project. Paths are relative to that folder."""

    def __init__(self, project: Project, ledger: dict[str, LedgerEntry], stamps: Stamps, disk: Disk) -> None:
        self._project, self._ledger, self._stamps, self._disk = project, ledger, stamps, disk
        self._config = relative(project.config.file, project.out) if project.config.file else None
        self._home = digest(os.fsencode(disk.real(str(project.out))))
        self._cooked = {relative(path, project.out) for target in project.targets for path in target.manifests}

    def entry_for(self, target: Target, contents: bytes) -> LedgerEntry:
        manifests = tuple(relative(path, self._project.out) for path in target.manifests)
        return LedgerEntry(contents, manifests, self._config, target.is_listed, self._home)

    def dropped(self) -> list[str]:
        """Returns the bundles that this project made, and makes no more."""
        out, current = self._project.out, {target.name for target in self._project.targets}
        return [
            name
            for name, entry in self._ledger.items()
            if name not in current
            and Path(absolute(name, out)).is_relative_to(out)
            and entry.config == self._config
            and self._was_made_here(name)
            and self._is_dropped(entry)
        ]

    def check_replacing(self, name: str, new: LedgerEntry, stamp: Stamp) -> None:
        """Raises ProjectError if the file of that name is something else than a version of the new bundle."""
        path, old = self._project.out / name, self._ledger.get(name)
        if not os.path.isfile(path):
            return
        if old and self._was_made_here(name):
            is_same_config = old.config == new.config
            if is_same_config and old.is_listed and not new.is_listed and old.manifests != new.manifests:
                why = "the config does not list the named manifests, whose bundle would replace this one"
                raise ProjectError(f"{why}: choose another folder with -o", path)
            if (is_same_config and new.is_listed) or set(old.manifests) & set(new.manifests):
                return
        if reason := _why_foreign(path, stamp, is_in_ledger=bool(old)):
            raise ProjectError(f"{reason}, so it is not replaced: move it, or choose another folder with -o", path)

    def _was_made_here(self, name: str) -> bool:
        """In a copy of the folder, an entry's paths lead astray. But a checkout that moved brings its cache along."""
        entry = self._ledger[name]
        if entry.home == self._home:
            return True
        stamp = self._stamps.load(name)
        return stamp is not None and stamp.digest == entry.digest

    def _is_dropped(self, entry: LedgerEntry) -> bool:
        config = self._project.config
        is_whole = config.manifests == config.listed_manifests
        missing = [Path(absolute(each, self._project.out)) for each in entry.manifests if each not in self._cooked]
        if any(self._is_broken_link(path) for each in missing for path in (each, *each.parents)):
            return False  # the link may lead to a drive that is not mounted just now
        if is_whole and entry.is_listed:
            return True
        return all((is_whole or self._was_sought(each)) and not self._disk.kind(str(each)) for each in missing)

    def _is_broken_link(self, path: Path) -> bool:
        return not self._disk.kind(str(path)) and path.name in self._disk.matches(str(path.parent), path.name)

    def _was_sought(self, manifest: Path) -> bool:
        """Without a config, the folder of a named manifest stands for the project."""
        config = self._project.config
        roots = [fixed_part(each, self._disk) for each in config.manifests]
        if not config.file:
            roots += [root.parent for root in roots if self._disk.kind(str(root)) == "file"]
        return any(map(manifest.is_relative_to, roots))


def _why_foreign(path: Path, stamp: Stamp, is_in_ledger: bool) -> str | None:
    from cooker.bundle.reader import Bundle, starts_as_bundle  # a cook with nothing to do does not load it

    if not is_in_ledger and os.path.getsize(path) and not starts_as_bundle(path):
        return "this file is not one of the cooker's bundles"
    with suppress(BundleError), Bundle(path) as bundle:
        if len(bundle) and not any(shader.name in bundle for shader in stamp.shaders):
            return f"this bundle holds another project's shaders, such as '{next(iter(bundle))}'"
    return None
