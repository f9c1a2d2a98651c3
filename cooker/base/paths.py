"""Paths as text."""

import os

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


def as_unicode(text: str) -> str:
    """Escapes the bytes of a path that are not UTF-8, for a text that people read and no program opens."""
    return text.encode(errors="backslashreplace").decode()


def shown(path: AnyPath) -> str:
    """A path for a message: short under the working folder, whole elsewhere."""
    try:
        short = relative(path, os.curdir)
    except FileNotFoundError:  # the working folder was deleted
        return os.fspath(path)
    return os.fspath(path) if short.startswith("..") else short.replace("/", os.sep)
