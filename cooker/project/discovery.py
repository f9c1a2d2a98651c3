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
from cooker.base.listing import Listing, list_folder, list_once
from cooker.base.paths import folders_under
from cooker.base.text import decode
from cooker.project.config import CONFIG_KEYS, Config

SUFFIX = ".bundle"
_YAML_SUFFIXES = (".yaml", ".yml")
_SOURCE_SUFFIXES = (".hlsl", ".hlsli", ".fx", ".shader", ".slang", ".spv")


class Target(Struct, frozen=True):
    """A bundle to make."""

    name: str
    """Its path inside `out`."""
    manifests: dict[Path, bytes]
    """Each manifest with its contents, read once, so that one pass sees one version."""


class Search(Struct):
    """What else decided which manifests there are."""

    listings: dict[str, Listing | None] = {}
    passed_over: dict[Path, bytes] = {}
    """The YAML files that are none."""


class Project(Struct, frozen=True):
    """A config with the files that it names, but for the sources."""

    config: Config
    targets: list[Target]
    used: dict[Path, bytes]
    out: Path
    """Absolute."""
    search: Search


def read_project(config: Config) -> Project:
    used = {path: documents.read_bytes(path) for path in config.used or ()}
    search = Search()
    return Project(config, find_targets(config, search), used, Path(os.path.abspath(config.out)), search)


def find_targets(config: Config, search: Search | None = None) -> list[Target]:
    if not config.manifests:
        raise ProjectError("nothing to cook: name a manifest or a folder, or set 'manifests' in a config", config.file)
    targets: dict[str, Target] = {}
    seen: set[str] = set()
    search, files = search or Search(), SourceFiles()
    for wanted in config.manifests:
        for path, name, data in _expand(Path(os.path.abspath(wanted)), config, search, files):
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


def _matches(root: Path, pattern: Path, search: Search) -> list[Path]:
    """As `glob` gives them, which would follow a circle of links for ever."""
    paths = {root}
    for part in pattern.parts:
        if part == "**":
            paths = {each for path in paths for each in folders_under(path, lambda each: not each.name.startswith("."))}
        else:
            for path in paths:
                list_once(search.listings, str(path))
            paths = {path / name for path in paths for name in glob.glob(part, root_dir=path)}
    return sorted(paths, key=str)


def _expand(wanted: Path, config: Config, search: Search, files: SourceFiles) -> Iterator[tuple[Path, str, bytes]]:
    fixed = fixed_part(wanted)
    root = Path(files.spelling(fixed.anchor, fixed.relative_to(fixed.anchor).as_posix()) or fixed)
    if not root.exists():
        raise ProjectError(f"no such manifest or folder: {wanted}", config.file)
    if root.suffix.lower() in _SOURCE_SUFFIXES and root.is_file():
        raise ProjectError("this is a shader's source: name the manifest that lists it", root)
    if root.is_file():
        list_once(search.listings, str(root.parent))
        yield root, root.stem, documents.read_bytes(root)
        return
    for match in _matches(root, wanted.relative_to(fixed), search):
        for path in _yaml_files(match, search) if match.is_dir() else [match]:
            if path.suffix.lower() not in _YAML_SUFFIXES or path == config.file:
                continue
            if _is_config_or_list(path, data := documents.read_bytes(path)):
                search.passed_over[path] = data
            else:
                yield path, path.relative_to(root).with_suffix("").as_posix(), data


def _yaml_files(folder: Path, search: Search) -> Iterator[Path]:
    listing = search.listings[str(folder)] = list_folder(str(folder))
    for name, (kind, link) in listing.items():
        # Editors keep their backups in hidden files, and a linked folder can lead in a circle.
        if name.startswith((".", "#")) or (link and kind != "file"):
            continue
        if kind == "folder":
            yield from _yaml_files(folder / name, search)
        elif name.lower().endswith(_YAML_SUFFIXES):
            yield folder / name


def _is_config_or_list(path: Path, data: bytes) -> bool:
    """Our other YAML files may lie among the manifests. Anything else counts as one, so that a typo is reported."""
    if "\nshaders:" in "\n" + decode(data):
        return False
    keys = documents.parse(data, path).value
    return isinstance(keys, dict) and bool(keys) and all(key in CONFIG_KEYS for key in keys)
