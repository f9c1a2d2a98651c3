"""The first step of a cook: which bundles are stale, and why."""

from msgspec import Struct

from cooker.base.disk import Disk
from cooker.base.files import SourceFiles
from cooker.cooking.freshness import Request, requests_for_bundles, why_stale
from cooker.cooking.stamps import Stamp, Stamps
from cooker.cooking.workspace import Workspace
from cooker.project.config import Config, record_files_of
from cooker.project.discovery import Project, read_project


class Survey(Struct, frozen=True):
    """The project, and the state of its bundles. The keys of each mapping are the names of bundles."""

    project: Project
    files: SourceFiles
    requests: dict[str, Request]
    stamps: dict[str, Stamp]
    """The stamp that each bundle got when it was last written."""
    stale: dict[str, str]
    """The stale bundles, each with the reason."""

    @property
    def fresh(self) -> dict[str, Stamp]:
        return {name: stamp for name, stamp in self.stamps.items() if name not in self.stale}


def check(workspace: Workspace) -> Survey:
    with workspace.timed("check files"):
        project, files = look_at(workspace.config)
        requests, saved = requests_for_bundles(project), Stamps(workspace.cache, project.out)
        stamps = {name: stamp for name in requests if (stamp := saved.load(name))}
        reasons = {name: _why(stamps.get(name), request, files) for name, request in requests.items()}
        return Survey(project, files, requests, stamps, {name: why for name, why in reasons.items() if why})


def look_at(config: Config) -> tuple[Project, SourceFiles]:
    """Reads the project anew. The sources are then found through the same Disk, so one record has every input."""
    disk = Disk()
    record_files_of(config, disk)
    return read_project(config, disk), SourceFiles(disk)


def _why(stamp: Stamp | None, request: Request, files: SourceFiles) -> str | None:
    if not stamp:
        return "the cache has no record of it"
    return "it is incomplete" if stamp.incomplete else why_stale(stamp.basis, request, files)
