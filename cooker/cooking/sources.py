"""Tells whether a file is one of a project's sources, which no command's output may replace."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from msgspec.structs import replace

from cooker.base.disk import Disk
from cooker.base.errors import CookerError, ProjectError
from cooker.base.files import Probe, SourceFiles
from cooker.base.text import decode
from cooker.base.writing import refuse_to_overwrite
from cooker.cooking.check import check
from cooker.cooking.freshness import probes_of
from cooker.cooking.workers.workers import Workers
from cooker.cooking.workspace import Workspace
from cooker.project.catalog import Catalog
from cooker.project.config import Config, devices_of, read_config
from cooker.project.locate import nearest_config
from cooker.project.search import SOURCE_SUFFIXES, YAML_SUFFIXES

_WRITTEN_BY_HAND = {*YAML_SUFFIXES, *SOURCE_SUFFIXES} - {".spv"}
_PREPROCESSED = re.compile(rb"// [^\n]+ stage, entry point ")
_INCLUDE = re.compile(r'#\s*include\s*["<]([^">\n\0]+)')


def refuse_to_overwrite_source(path: Path, configs: Iterable[Config]) -> None:
    """Raises ProjectError for a source of these configs, or of the project around the file or the working folder."""
    disk, real = Disk(), path.resolve()
    projects = list(configs)
    for file in {nearest_config(each, disk) for each in (Path.cwd(), Path(os.path.abspath(path)), real)}:
        with suppress(ProjectError):
            if file and all(each.file != file for each in projects):
                projects.append(read_config(file, disk))
    for config in projects:
        refuse_to_overwrite(path, _sources_of(config))
    if _WRITTEN_BY_HAND & {path.suffix.lower(), real.suffix.lower()} and not _PREPROCESSED.match(path.read_bytes()):
        raise ProjectError("the output would overwrite this shader or YAML file: choose another file", path)


def _sources_of(config: Config) -> set[str]:
    """Returns the sources that can be found without a cook. A project with faults still has sources to protect."""
    files = SourceFiles()
    for manifests in {config.manifests, config.listed_manifests}:
        part = replace(config, manifests=manifests)
        with suppress(CookerError):
            for probe in _probes_of_the_last_cook(part):
                files.find(probe)
        with suppress(CookerError):
            for shader in Catalog(replace(part, narrow={}), files.disk).shaders():
                sources = [Probe(os.path.dirname(shader.manifest), stage.source) for stage in shader.stages]
                _follow_includes(sources, [*shader.include_dirs, *config.include_dirs], files)
    shared = [os.path.abspath(each) for each in config.shared_sets.values()]
    _follow_includes([Probe(*os.path.split(each)) for each in shared], config.include_dirs, files)
    with suppress(CookerError):
        devices_of(config, files.disk)
    named = (config.file, *config.extends, *config.base, *(config.used or ()))
    return files.disk.inputs() | {str(each) for each in named if each}


def _probes_of_the_last_cook(config: Config) -> Iterator[Probe]:
    with closing(Workers()) as workers, closing(Workspace(config, workers, dry_run=True)) as workspace:
        survey = check(workspace)
    for name, stamp in survey.stamps.items():
        yield from probes_of(stamp.basis, survey.requests[name])


def _follow_includes(sources: list[Probe], folders: Iterable[str | Path], files: SourceFiles) -> None:
    """Reads each file that an `#include` could mean, whatever `#if` it stands in."""
    searched = [*map(os.path.abspath, folders), *{each.folder for each in sources}]
    waiting, visited = list(sources), set()
    while waiting:
        if (file := files.find(waiting.pop())) and file.real_path not in visited:
            visited.add(file.real_path)
            for name in _INCLUDE.findall(decode(file.data)):
                waiting += (Probe(each, name.replace("\\", "/")) for each in (os.path.dirname(file.path), *searched))
