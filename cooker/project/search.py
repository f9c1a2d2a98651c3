"""Finds the manifests that a file, a folder or a glob stands for."""

import fnmatch
import glob
import os
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from msgspec import Struct

from cooker.base import documents
from cooker.base.disk import Disk
from cooker.base.errors import ProjectError
from cooker.base.files import SourceFiles, folders_under
from cooker.base.text import decode
from cooker.project.config import CONFIG_KEYS, Config

YAML_SUFFIXES = (".yaml", ".yml")
SOURCE_SUFFIXES = (".hlsl", ".hlsli", ".fx", ".shader", ".slang", ".spv")
_HIDDEN = (".", "#")  # editors keep their backups under such names


class Manifest(Struct, frozen=True):
    path: Path
    name: str
    """The manifest's path from the folder that was searched, without the suffix."""
    data: bytes
    is_linked: bool
    """Whether a linked subfolder led to the manifest."""


def manifests_in(wanted: Path, config: Config, disk: Disk) -> Iterator[Manifest]:
    wanted = Path(os.path.abspath(wanted))
    root = root_of(wanted, disk)
    if not root:
        raise ProjectError(f"no such manifest or folder: {wanted}", config.file)
    if disk.kind(str(root)) == "file":
        if root.suffix.lower() in SOURCE_SUFFIXES:
            raise ProjectError("this is a shader's source: name the manifest that lists it", root)
        yield Manifest(root, root.stem, documents.read_bytes(root, disk), is_linked=False)
        return
    for match in _matches(root, wanted.relative_to(fixed_part(wanted, disk)), disk):
        for path in _files_under(match, disk) if disk.kind(str(match)) == "folder" else [match]:
            if path.suffix.lower() not in YAML_SUFFIXES or path == config.file:
                continue
            if not _is_config_or_list(path, data := documents.read_bytes(path, disk)):
                inner = path.relative_to(root)
                is_linked = Path(disk.real(str(path.parent))) != Path(disk.real(str(root)), inner.parent)
                yield Manifest(path, inner.with_suffix("").as_posix(), data, is_linked)


def root_of(wanted: Path, disk: Disk) -> Path | None:
    """Returns the file or folder at which a search starts, as the disk spells it, or None if there is none."""
    fixed = fixed_part(wanted, disk)
    root = SourceFiles(disk).spelling(fixed.anchor, "/".join(fixed.parts[1:])) or str(fixed)
    return Path(root) if disk.kind(root) else None


def fixed_part(pattern: Path, disk: Disk) -> Path:
    """Returns the path in front of a glob's first wildcard. A path that exists is no glob, whatever its name."""
    pattern = Path(os.path.abspath(pattern))
    if disk.kind(str(pattern)):
        return pattern
    existing = next((path for path in pattern.parents if disk.kind(str(path))), Path(pattern.anchor))
    return existing.joinpath(*takewhile(lambda part: not glob.has_magic(part), pattern.relative_to(existing).parts))


def searched_folders(config: Config) -> set[Path]:
    """Returns the folders in which a new file can be a new manifest, even if the project cannot be read just now."""
    disk, ours = Disk(), {Path(os.path.abspath(folder)) for folder in (config.out, config.cache) if folder}
    roots = [fixed_part(wanted, disk) for wanted in (*config.manifests, *config.listed_manifests)]

    def enters(folder: Path) -> bool:
        return _is_visible(folder) and folder not in ours

    return {each for root in roots if disk.kind(str(root)) == "folder" for each in folders_under(root, disk, enters)}


def _matches(root: Path, pattern: Path, disk: Disk) -> list[Path]:
    """Returns the paths that match a glob.

    The `glob` module would leave no record, and would follow a circle of links for ever.
    """
    paths = {root}
    for part in pattern.parts:
        if part == "**":
            paths = {each for path in paths for each in folders_under(path, disk, lambda each: each.name[0] != ".")}
        elif glob.has_magic(part):
            paths = {path / name for path in paths for name in fnmatch.filter(disk.entries(str(path)) or (), part)}
            paths = {path for path in paths if part.startswith(".") or not path.name.startswith(".")}
        else:
            paths = {path / part for path in paths if disk.kind(str(path / part))}
    return sorted(paths, key=str)


def _files_under(root: Path, disk: Disk) -> list[Path]:
    files = []
    for folder in folders_under(root, disk, _is_visible):
        if (listing := disk.entries(str(folder))) is None:
            raise ProjectError("cannot list this folder, which may hold manifests", folder)
        for name, (kind, link) in listing.items():
            is_file = kind == "file" or (kind == "other" and not link)
            if is_file and name.lower().endswith(YAML_SUFFIXES) and not name.startswith(_HIDDEN):
                files.append(folder / name)
    return sorted(files, key=lambda file: file.parts)


def _is_visible(folder: Path) -> bool:
    return not folder.name.startswith(_HIDDEN)


def _is_config_or_list(path: Path, data: bytes) -> bool:
    """Returns whether a YAML file is a config, since those may lie among the manifests.

    Any other file counts as a manifest, so that a typo in one is reported.
    """
    if "\nshaders:" in "\n" + decode(data):
        return False
    keys = documents.parse(data, path).value
    return isinstance(keys, dict) and bool(keys) and all(key in CONFIG_KEYS for key in keys)
