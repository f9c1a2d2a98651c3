"""Writes the files that commands make, other than bundles: whole or not at all, and never over what would be lost."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from cooker.base.errors import CookerError, ProjectError
from cooker.base.paths import AnyPath
from cooker.base.replacing import Replacer


def write_whole(path: Path, data: bytes) -> None:
    """Writes a file whole or not at all.

    A link stays a link. An unchanged file keeps its time stamp, so that a build system does not act on it.
    """
    try:
        if path.is_dir():
            raise ProjectError("this is a folder, not a file", path)
        if _is_stream(path):
            path.write_bytes(data)
        elif not (path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data):
            real = Path(os.path.realpath(path))
            Replacer().write(real, data, real.with_name(f".cooker-partial-{os.urandom(8).hex()}"), keeps_mode=True)
    except (FileExistsError, NotADirectoryError) as error:
        raise ProjectError("cannot write the file: a part of its path is a file, not a folder", path) from error
    except OSError as error:
        raise CookerError(f"cannot write the file: {error.strerror}", path) from error


def refuse_to_overwrite(path: Path, inputs: Iterable[AnyPath]) -> None:
    """Raises ProjectError if the path is one of the inputs, by whichever name or link."""
    if os.path.isfile(path) and any(is_same_file(path, each) for each in inputs):
        raise ProjectError("the output would overwrite this input or source: choose another file", path)


def is_same_file(one: AnyPath, other: AnyPath) -> bool:
    """Returns whether both exist and are one file, by whichever name or link."""
    with suppress(OSError):
        return os.path.samefile(one, other)
    return False


def _is_stream(path: Path) -> bool:
    """Returns whether the path cannot be replaced: it is a pipe, a device or the file behind /dev/stdout."""
    return path.exists() and (not path.is_file() or path.as_posix().startswith(("/dev/std", "/dev/fd/")))
