"""Starts a new project from one of the folders in cooker/starter, with schemas for an editor and a .gitignore."""

import os
from pathlib import Path

from cooker.base.errors import ProjectError
from cooker.base.writing import write_whole
from cooker.project.gitignore import extended_gitignore

_PACKAGE = Path(__file__).parent.parent

# A .gitignore inside cooker/starter would also apply to this repository and to its wheel, so the patterns stand here.
_GENERATED = ("/out/", "/.cooker-cache/", "/build/")
_GENERATED_BY_EXAMPLE = (*_GENERATED, "/release/", "/picture.bmp")


def init_project(folder: str | os.PathLike[str], *, example: bool = False) -> list[Path]:
    """Writes a project that cooks, and returns the files that it wrote.

    With `example`, it writes the project of the tutorial, which has a C++ program too. If one of the files exists
    already, it raises ProjectError and writes nothing. Only a .gitignore may exist: it gets the lines that it lacks.
    """
    starter = _PACKAGE / "starter" / ("example" if example else "minimal")
    sources = {Path(folder, file.relative_to(starter)): file for file in starter.rglob("*") if file.is_file()}
    sources |= {Path(folder, "schemas", file.name): file for file in (_PACKAGE / "schemas").glob("*.json")}
    for path in sorted(sources):
        _refuse_if_taken(path)
    contents = {path: source.read_bytes() for path, source in sources.items()}

    gitignore = Path(folder, ".gitignore")
    if extended := extended_gitignore(gitignore, _GENERATED_BY_EXAMPLE if example else _GENERATED):
        contents[gitignore] = extended
    for path, data in contents.items():
        write_whole(path, data)
    return sorted(contents)


def _refuse_if_taken(path: Path) -> None:
    if os.path.lexists(path):
        raise ProjectError("the file exists already: start the project in another folder", path)
    if os.path.lexists(path.parent) and not os.path.isdir(path.parent):
        raise ProjectError("the project needs a folder where this file is: start it in another folder", path.parent)
