"""Decides which files in the output folder a cook may delete or replace. In doubt, a file stays."""

import os
from contextlib import closing, suppress
from pathlib import Path

from cooker.base.digests import digest
from cooker.base.disk import Disk
from cooker.base.errors import BundleError, ProjectError
from cooker.base.hashing import digest_of_file
from cooker.base.paths import absolute, relative, shown
from cooker.base.writing import is_same_file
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
        """Returns the bundles that this project made, and makes no more. The cook of a patch drops none."""
        if self._project.base:
            return []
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

    def shipped(self) -> list[str]:
        """Returns the bundles that this cook has as its base. Players have those, so no later cook may remove them."""
        out, bases = self._project.out, self._project.config.base
        return [name for name in self._ledger if any(is_same_file(out / name, base) for base in bases)]

    def check_links(self) -> None:
        """Raises ProjectError if manifests that were cooked before, and are sought now, lie behind a broken link."""
        config, current = self._project.config, {target.name for target in self._project.targets}
        for name, entry in self._ledger.items():
            if entry.config != self._config:
                continue
            sought = (*config.manifests, *config.listed_manifests) if name in current else config.manifests
            for manifest in self._missing(entry):
                is_sought = any(manifest.is_relative_to(fixed_part(each, self._disk)) for each in sought)
                if is_sought and (link := self._broken_link_to(manifest)):
                    why = f"this link is broken, and it led to the manifest {shown(manifest)}"
                    raise ProjectError(f"{why}: repair the link, or delete it to drop those shaders", link)

    def check_replacing(self, name: str, new: LedgerEntry, stamp: Stamp) -> None:
        """Raises ProjectError if the file of that name is something else than a version of the new bundle."""
        path, old = self._project.out / name, self._ledger.get(name)
        if not os.path.isfile(path):
            if os.path.islink(path) and os.path.exists(path):
                raise ProjectError("this link does not lead to a plain file, so no bundle can be written there", path)
            return
        if self._project.base and _is_a_whole_pack(path):
            raise ProjectError("the patch would replace this whole pack: choose another folder with -o", path)
        contents = digest_of_file(path)
        if old and self._was_made_here(name):
            is_same_config = old.config == new.config
            if is_same_config and old.is_listed and not new.is_listed and old.manifests != new.manifests:
                why = "the config does not list the named manifests, whose bundle would replace this one"
                raise ProjectError(f"{why}: choose another folder with -o", path)
            kept = set(old.manifests) & set(new.manifests)
            is_ours = (is_same_config and (new.is_listed or kept)) or kept == set(old.manifests)
            if is_ours and contents in (old.digest, None):
                return
        if contents == new.digest:
            return
        if reason := self._why_foreign(name, new, stamp, old if old and old.digest == contents else None):
            raise ProjectError(f"{reason}, so it is not replaced: move it, or choose another folder with -o", path)

    def _why_foreign(self, name: str, new: LedgerEntry, stamp: Stamp, old: LedgerEntry | None) -> str | None:
        """Returns why the file must not be replaced, or None if it may be.

        `old` is the ledger's entry, if that describes the file as it is now.
        """
        from cooker.bundle.layer import Layer  # a cook with nothing to do does not load these
        from cooker.bundle.reader import starts_as_bundle

        path = self._project.out / name
        if not starts_as_bundle(path) and not _is_torn(path):
            return "this file is not one of the cooker's bundles"
        if old and (rival := self._rival_config(old, new)):
            return f"this bundle belongs to the project {shown(rival)}"
        ours = {shader.name for shader in stamp.shaders}
        if earlier := self._stamps.load(name):
            ours.update(shader.name for shader in earlier.shaders if shader.manifest in new.manifests)
        with suppress(BundleError), closing(Layer(path, holds_file=True)) as layer:
            bundle = [each.name for each in map(layer.describe, range(layer.shader_count)) if each.stages]
            others = [shader for shader in bundle if shader not in ours]
            # A second checkout may be on a branch that lacks a few of the shaders.
            is_a_branch = len(others) < len(bundle) and old is not None and self._is_from_a_twin(old, new)
            if others and 2 * len(others) >= len(bundle) and not is_a_branch:
                return f"this bundle holds another project's shaders, such as '{others[0]}'"
        return None

    def _is_from_a_twin(self, old: LedgerEntry, new: LedgerEntry) -> bool:
        """Returns whether the old entry's project has most of this project's other manifests, byte for byte."""
        if not old.config or not new.config or old.config == new.config:
            return False
        out = self._project.out
        here, there = (os.path.dirname(absolute(config, out)) for config in (new.config, old.config))
        alike = [
            digest_of_file(Path(absolute(relative(path, here), there))) == digest(data)
            for target in self._project.targets
            for path, data in target.manifests.items()
            if relative(path, out) not in new.manifests
        ]
        return 2 * sum(alike) > len(alike)

    def _rival_config(self, old: LedgerEntry, new: LedgerEntry) -> str | None:
        """Returns the old entry's config if that still cooks the bundle, and is no checkout of this project."""
        if not old.config or not new.config or old.config == new.config or old.home != self._home:
            return None
        config, *manifests = (absolute(each, self._project.out) for each in (old.config, *old.manifests))
        if not os.path.isfile(config) or not any(map(os.path.isfile, manifests)):
            return None  # the project was moved or rearranged
        before, now = self._layout(old.config, old), self._layout(new.config, new)
        return None if 2 * len(before & now) > len(before) else config

    def _layout(self, config: str, entry: LedgerEntry) -> set[str]:
        """Returns the paths from a config's folder to the manifests, which are the same in every checkout."""
        out = self._project.out
        return {relative(absolute(each, out), os.path.dirname(absolute(config, out))) for each in entry.manifests}

    def _was_made_here(self, name: str) -> bool:
        """Returns whether a bundle's entry was made in this folder, and not copied with it.

        In a copy, the entry's paths lead astray. A checkout that has moved is told from a copy by its cache, which it
        brings along.
        """
        entry = self._ledger[name]
        if entry.home == self._home:
            return True
        stamp = self._stamps.load(name)
        return stamp is not None and stamp.digest == entry.digest

    def _is_dropped(self, entry: LedgerEntry) -> bool:
        config = self._project.config
        is_whole = config.manifests == config.listed_manifests
        missing = self._missing(entry)
        if any(map(self._broken_link_to, missing)):
            return False  # the link may lead to a drive that is not mounted just now
        if is_whole and entry.is_listed:
            return True
        return all((is_whole or self._was_sought(each)) and not self._disk.kind(str(each)) for each in missing)

    def _missing(self, entry: LedgerEntry) -> list[Path]:
        """Returns the entry's manifests that are no part of this cook."""
        return [Path(absolute(each, self._project.out)) for each in entry.manifests if each not in self._cooked]

    def _broken_link_to(self, manifest: Path) -> Path | None:
        return next(filter(self._is_broken_link, (manifest, *manifest.parents)), None)

    def _is_broken_link(self, path: Path) -> bool:
        return not self._disk.kind(str(path)) and path.name in self._disk.matches(str(path.parent), path.name)

    def _was_sought(self, manifest: Path) -> bool:
        """Returns whether this cook searched where the manifest was.

        Without a config, the folder of a named manifest stands for the project.
        """
        config = self._project.config
        roots = [fixed_part(each, self._disk) for each in config.manifests]
        if not config.file:
            roots += [root.parent for root in roots if self._disk.kind(str(root)) == "file"]
        return any(map(manifest.is_relative_to, roots))


def _is_a_whole_pack(path: Path) -> bool:
    from cooker.bundle.layer import Layer

    with suppress(BundleError), closing(Layer(path, holds_file=True)) as layer:
        return not layer.beneath
    return False


def _is_torn(path: Path) -> bool:
    """Returns whether the file is what a power cut leaves of a bundle: its first few bytes, or only zeros."""
    from cooker.bundle.format import MAGIC

    return MAGIC.startswith(path.read_bytes().rstrip(b"\0"))
