"""Names files as a code host does: by their path from the root of the repository."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def find_root(named: Iterable[Path]) -> Path:
    """Returns the root of the repository that holds the working folder or, failing that, one of the named files.

    In a GitHub job, this is the outermost repository in the workspace, so that a submodule does not count as the root.
    Without any repository, the workspace or the working folder stands in.
    """
    workspace = Path(os.path.realpath(os.environ["GITHUB_WORKSPACE"])) if os.environ.get("GITHUB_WORKSPACE") else None
    starts = [Path(os.path.realpath(each)) for each in (Path.cwd(), *named)]
    for start in starts:
        roots = [folder for folder in (start, *start.parents) if os.path.exists(folder / ".git")]
        if workspace and start.is_relative_to(workspace):
            roots = [folder for folder in reversed(roots) if folder.is_relative_to(workspace)]
        if roots:
            return roots[0]
    return workspace if workspace and any(each.is_relative_to(workspace) for each in starts) else starts[0]


def path_in(root: Path, file: str) -> str | None:
    """Returns the file's path from the root with forward slashes, or None if it lies outside.

    Links are resolved first, since a pull request shows a change in the real file.
    """
    for resolve in (os.path.realpath, os.path.abspath):
        with suppress(ValueError):
            return Path(resolve(file)).relative_to(root).as_posix()
    return None
