"""Paths as text."""

import os
from functools import lru_cache

AnyPath = str | os.PathLike[str]


def relative(path: AnyPath, base: AnyPath) -> str:
    """Returns the path from `base`, with forward slashes. A path on another Windows drive stays absolute."""
    path, base = os.fspath(path), os.fspath(base)
    try:
        return _relative(os.path.abspath(path), os.path.abspath(base))
    except ValueError:
        return path


@lru_cache(maxsize=4096)
def _relative(path: str, base: str) -> str:
    return os.path.relpath(path, base).replace(os.sep, "/")


def absolute(path: str, base: AnyPath) -> str:
    """Undoes `relative`."""
    return os.path.normpath(os.path.join(base, path))


def as_unicode(text: str) -> str:
    """Escapes the bytes of a path that are not UTF-8, for a text that people read and no program opens."""
    return text.encode(errors="backslashreplace").decode()


def shown(path: AnyPath) -> str:
    """Returns a path for a message. It is relative if it lies under the working folder, and unchanged otherwise."""
    try:
        short = relative(path, os.curdir)
    except FileNotFoundError:  # the working folder was deleted
        return os.fspath(path)
    return os.fspath(path) if short.startswith("..") else short.replace("/", os.sep)
