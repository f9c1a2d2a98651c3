"""Paths as text, and walking folders."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

AnyPath = str | os.PathLike[str]


def relative(path: AnyPath, base: AnyPath) -> str:
    """The path from `base`, with forward slashes. On another Windows drive it stays absolute."""
    try:
        return os.path.relpath(path, base).replace(os.sep, "/")
    except ValueError:
        return os.fspath(path)


def absolute(path: str, base: AnyPath) -> str:
    """Undoes `relative`."""
    return os.path.normpath(os.path.join(base, path))


def shown(path: AnyPath) -> str:
    """A path for a message: short under the working folder, whole elsewhere."""
    try:
        short = relative(path, os.curdir)
    except FileNotFoundError:  # the working folder was deleted
        return os.fspath(path)
    return os.fspath(path) if short.startswith("..") else short.replace("/", os.sep)


def folders_under(root: Path, enters: Callable[[Path], bool] = lambda folder: True) -> Iterator[Path]:
    """The root and the folders below it, in the order of their names. Links are followed, but to each folder once."""
    waiting, seen = [(root, Path(os.path.realpath(root)))], set()
    while waiting:
        folder, real = waiting.pop()
        if real in seen:
            continue
        seen.add(real)
        yield folder
        _, names, _ = next(os.walk(folder), ("", [], []))
        for name in sorted(names, reverse=True):
            inner = Path(os.path.realpath(real / name)) if os.path.islink(real / name) else real / name
            if enters(folder / name) and not real.is_relative_to(inner):  # a link that leads up is a circle
                waiting.append((folder / name, inner))
