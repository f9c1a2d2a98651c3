"""From the files, folders and globs of a config to the bundles to make."""

import glob
import os
import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from msgspec import Struct

from cooker.base import documents
from cooker.base.errors import ProjectError
from cooker.base.files import SourceFiles
from cooker.base.paths import folders_under
from cooker.base.text import decode
from cooker.project.config import CONFIG_KEYS, Config

SUFFIX = ".bundle"
_SOURCE_SUFFIXES = (".hlsl", ".hlsli", ".fx", ".shader", ".slang", ".spv")


class Target(Struct, frozen=True):
    """A bundle to make."""

    name: str
    """Its path inside `out`."""
    manifests: dict[Path, bytes]
    """Each manifest with its contents, read once, so that one pass sees one version."""


class Project(Struct, frozen=True):
    """A config with the files that it names, but for the sources."""

    config: Config
    targets: list[Target]
    used: dict[Path, bytes]
    out: Path
    """Absolute."""


def read_project(config: Config) -> Project:
    used = {path: documents.read_bytes(path) for path in config.used or ()}
    return Project(config, find_targets(config), used, Path(os.path.abspath(config.out)))


def find_targets(config: Config) -> list[Target]:
    if not config.manifests:
        raise ProjectError("nothing to cook: name a manifest or a folder, or set 'manifests' in a config", config.file)
    targets: dict[str, Target] = {}
    seen: set[str] = set()
    for wanted in config.manifests:
        for path, name, data in _expand(Path(os.path.abspath(wanted)), config):
            if (real := os.path.realpath(path)) in seen:
                continue
            seen.add(real)
            if re.search("[\ud800-\udfff]", name):
                raise ProjectError("the file's name is not valid Unicode: rename it", ascii(str(path)))
            name = (config.pack or name).removesuffix(SUFFIX) + SUFFIX
            target = targets.setdefault(name.casefold(), Target(name, {}))
            if target.manifests and not config.pack:
                raise ProjectError(f"both this and {next(iter(target.manifests))} would be cooked to {name}", path)
            target.manifests[path] = data
    return sorted(targets.values(), key=lambda target: target.name)


def fixed_part(pattern: Path) -> Path:
    """The path in front of a glob's first wildcard. A path that exists is no glob, whatever its name."""
    existing = next(path for path in (pattern, *pattern.parents) if path.exists())
    return existing.joinpath(*takewhile(lambda part: not glob.has_magic(part), pattern.relative_to(existing).parts))


def searched_folders(config: Config) -> set[Path]:
    """The folders in which a new file can be a new manifest."""
    ours = {Path(os.path.abspath(folder)) for folder in (config.out, config.cache) if folder}
    roots = (fixed_part(Path(os.path.abspath(wanted))) for wanted in config.manifests)

    def enters(folder: Path) -> bool:
        return not folder.name.startswith((".", "#")) and folder not in ours

    return {folder for root in roots if root.is_dir() for folder in folders_under(root, enters)}


def _matches(root: Path, pattern: Path) -> list[Path]:
    """As `glob` gives them, which would follow a circle of links for ever."""
    paths = {root}
    for part in pattern.parts:
        if part == "**":
            paths = {each for path in paths for each in folders_under(path, lambda each: not each.name.startswith("."))}
        else:
            paths = {path / name for path in paths for name in glob.glob(part, root_dir=path)}
    return sorted(paths, key=str)


def _expand(wanted: Path, config: Config) -> Iterator[tuple[Path, str, bytes]]:
    fixed = fixed_part(wanted)
    root = Path(SourceFiles().spelling(fixed.anchor, fixed.relative_to(fixed.anchor).as_posix()) or fixed)
    if not root.exists():
        raise ProjectError(f"no such manifest or folder: {wanted}", config.file)
    if root.suffix.lower() in _SOURCE_SUFFIXES and root.is_file():
        raise ProjectError("this is a shader's source: name the manifest that lists it", root)
    if root.is_file():
        yield root, root.stem, documents.read_bytes(root)
        return
    for path in (path for match in _matches(root, wanted.relative_to(fixed)) for path in _yaml_files(match, config)):
        data = documents.read_bytes(path)
        if not _is_config_or_list(path, data):
            yield path, path.relative_to(root).with_suffix("").as_posix(), data


def _yaml_files(path: Path, config: Config) -> Iterator[Path]:
    if not path.is_dir():
        if path.suffix.lower() in (".yaml", ".yml") and path != config.file:
            yield path
        return
    for entry in sorted(os.scandir(path), key=lambda entry: entry.name):
        # Editors keep their backups in hidden files, and a linked folder can lead in a circle.
        if not entry.name.startswith((".", "#")) and not (entry.is_symlink() and not entry.is_file()):
            yield from _yaml_files(Path(entry.path), config)


def _is_config_or_list(path: Path, data: bytes) -> bool:
    """Our other YAML files may lie among the manifests. Anything else counts as one, so that a typo is reported."""
    if "\nshaders:" in "\n" + decode(data):
        return False
    keys = documents.parse(data, path).value
    return isinstance(keys, dict) and bool(keys) and all(key in CONFIG_KEYS for key in keys)
