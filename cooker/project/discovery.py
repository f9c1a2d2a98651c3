"""Works out which bundles to make from the files, folders and globs of a config."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from cooker.base import documents
from cooker.base.disk import Disk
from cooker.base.errors import ProjectError
from cooker.model.device import Device
from cooker.project.config import Config, devices_of
from cooker.project.search import Manifest, manifests_in, root_of

SUFFIX = ".bundle"
_MAX_BASE_SIZE = 4 << 30


class Target(Struct, frozen=True):
    """A bundle to make."""

    name: str
    """The bundle's path inside `out`."""
    manifests: dict[Path, bytes]
    """Each manifest with its contents, read once, so that one pass sees one version."""
    is_listed: bool
    """Whether the config's file lists the bundle's manifests, so that a cook of the whole project makes it too."""


class Project(Struct, frozen=True):
    """A config with the contents of the files that it names, except for the shaders' sources."""

    config: Config
    targets: list[Target]
    used: dict[Path, bytes]
    out: Path
    """The absolute path of the output folder."""
    shared_inputs: dict[str, bytes]
    """The digest of each file that a setting names. Every bundle depends on all of them."""
    is_narrowed: bool
    """Whether manifests were named, and some that the config lists are left out."""
    devices: tuple[Device, ...]
    base: list[tuple[Path, bytes]]
    """The packs that a patch is cooked for, from the lowest up."""


def read_project(config: Config, disk: Disk | None = None) -> Project:
    disk, for_settings = disk or Disk(), Disk()
    # Whatever is read through `for_settings` joins the stamp of every bundle.
    used = {path: documents.read_bytes(path, for_settings) for path in config.used or ()}
    base = [(path, _read_base(path, for_settings)) for path in config.base]
    devices = devices_of(config, for_settings, disk)
    disk.add(for_settings)

    manifests, listed = _choose_manifests(config, disk)
    targets, is_narrowed = _targets(manifests, listed, config), not listed.keys() <= manifests.keys()
    out = Path(os.path.abspath(config.out))
    return Project(config, targets, used, out, for_settings.record["read"], is_narrowed, devices, base)


def _read_base(path: Path, disk: Disk) -> bytes:
    if disk.kind(os.path.abspath(path)) == "folder":
        raise ProjectError("the base of a patch must be a pack, not a folder: name its .bundle file", path)
    try:
        return disk.read(os.path.abspath(path), _MAX_BASE_SIZE)
    except OSError as error:
        raise ProjectError(f"cannot read the base of the patch: {error.strerror}", path) from error


def find_targets(config: Config, disk: Disk | None = None) -> list[Target]:
    return _targets(*_choose_manifests(config, disk or Disk()), config)


def _choose_manifests(config: Config, disk: Disk) -> tuple[dict[str, Manifest], dict[str, Manifest]]:
    """Returns the manifests to cook and those that the config's file lists, each by its real path.

    Named manifests narrow the cook: each goes to the same bundle as in a cook of the whole project.
    """
    if not config.manifests:
        raise ProjectError("nothing to cook: name a manifest or a folder, or set 'manifests' in a config", config.file)
    named = _distinct(config.manifests, config, disk)
    if config.manifests == config.listed_manifests:
        return named, named
    listed = _distinct([each for each in config.listed_manifests if config.pack or root_of(each, disk)], config, disk)
    if config.pack and named.keys() & listed.keys():  # a pack is written whole
        return listed | {real: each for real, each in named.items() if real not in listed}, listed
    return {real: listed.get(real, each) for real, each in named.items()}, listed


def _distinct(wanted: Iterable[Path], config: Config, disk: Disk) -> dict[str, Manifest]:
    """Returns the manifests by their real paths.

    A manifest that is reached twice keeps its first name, but a link to its folder never renames it.
    """
    manifests = [manifest for each in wanted for manifest in manifests_in(each, config, disk)]
    by_real_path: dict[str, Manifest] = {}
    for manifest in sorted(manifests, key=lambda manifest: manifest.is_linked):
        by_real_path.setdefault(disk.real(str(manifest.path)), manifest)
    return by_real_path


def _targets(manifests: dict[str, Manifest], listed: dict[str, Manifest], config: Config) -> list[Target]:
    targets: dict[str, Target] = {}
    for real, manifest in manifests.items():
        name = (config.pack or manifest.name).removesuffix(SUFFIX) + SUFFIX
        if re.search("[\ud800-\udfff]", name):
            message = "a bundle would be named after this path, which is not valid Unicode: rename it"
            raise ProjectError(message, manifest.path)
        target = targets.setdefault(name.casefold(), Target(name, {}, real in listed))
        if target.manifests and not config.pack:
            raise ProjectError(
                f"both this manifest and {next(iter(target.manifests))} would be cooked to {name}", manifest.path
            )
        target.manifests[manifest.path] = manifest.data
    return sorted(targets.values(), key=lambda target: target.name)
