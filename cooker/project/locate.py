"""Finds the config of the project that a command is about."""

import os
from collections.abc import Sequence
from pathlib import Path

from cooker.base.disk import Disk
from cooker.base.errors import ProjectError
from cooker.base.paths import shown
from cooker.project.config import read_config
from cooker.project.search import fixed_part

DEFAULT_CONFIG = "cooker.yaml"


def find_config(manifests: Sequence[Path], disk: Disk) -> Path | None:
    """Returns the nearest cooker.yaml in or above the working folder, unless the manifests belong to another one."""
    here = nearest_config(Path.cwd(), disk)
    configs = {_config_for(Path(os.path.abspath(each)), here, disk) for each in manifests}
    files = sorted(filter(None, configs))
    if len(files) > 1:
        rivals = " and ".join(map(shown, files[:2]))
        raise ProjectError(f"the manifests belong to different projects, {rivals}: cook them apart, or choose with -c")
    return files[0] if files else here


def places_for_a_nearer_config(manifests: Sequence[Path], disk: Disk) -> set[Path]:
    """Returns the paths at which a new cooker.yaml would be chosen, within the working folder or the project.

    Folders above both are left out. Those, such as the home folder, change too often for a build system to watch.
    """
    search = Disk()
    config = find_config(manifests, search)
    disk.add(search)
    roots = [Path.cwd(), config.parent] if config else [Path.cwd()]
    absent = (Path(path) for path, kind in search.record["kind"].items() if not kind)
    return {path for path in absent if path.name == DEFAULT_CONFIG and any(map(path.is_relative_to, roots))}


def _config_for(manifest: Path, here: Path | None, disk: Disk) -> Path | None:
    there = nearest_config(manifest, disk)
    if not here or not there:
        return here or there
    if disk.real(str(here)) == disk.real(str(there)):
        return here
    real = Path(disk.real(str(manifest)))
    roots = (disk.real(str(fixed_part(each, disk))) for each in read_config(here, disk).manifests)
    return here if any(map(real.is_relative_to, roots)) else there


def nearest_config(path: Path, disk: Disk) -> Path | None:
    places = (folder / DEFAULT_CONFIG for folder in (path, *path.parents))
    return next((file for file in places if disk.kind(str(file)) == "file"), None)
