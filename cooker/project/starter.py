"""A new project: the files in cooker/starter, and the schemas for an editor."""

import os
from pathlib import Path

from cooker.base.errors import ProjectError
from cooker.base.writing import write_whole

_PACKAGE = Path(__file__).parent.parent


def init_project(folder: str | os.PathLike[str]) -> list[Path]:
    """Returns the files written. It overwrites none."""
    starter = _PACKAGE / "starter"
    sources = {Path(folder, file.relative_to(starter)): file for file in starter.rglob("*") if file.is_file()}
    sources |= {Path(folder, "schemas", file.name): file for file in (_PACKAGE / "schemas").glob("*.json")}
    for path in sorted(sources):
        if os.path.lexists(path):
            raise ProjectError("the file exists already: start the project in another folder", path)
    for path, source in sources.items():
        write_whole(path, source.read_bytes())
    return sorted(sources)
