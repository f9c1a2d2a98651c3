"""The ways to look at the machine. Each gives a plain value, which changes whenever what it stands for does."""

import os

from blake3 import blake3

from cooker import _native
from cooker.base.digests import DIGEST_SIZE
from cooker.base.listing import try_to_list

_PIECE = 1 << 16
_READ = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)  # a pipe must not hold it up


def contents(file: str) -> bytes | None:
    hasher = blake3()
    try:
        opened = os.open(file, _READ)
        try:
            for _ in range(os.fstat(opened).st_size // _PIECE + 1):
                hasher.update(os.read(opened, _PIECE))
        finally:
            os.close(opened)
    except OSError:
        return None
    return hasher.digest(DIGEST_SIZE)


def entries(folder: str) -> object:
    return try_to_list(folder)


def place(path: str) -> object:
    return os.path.realpath(path), os.path.isdir(path)


def spellings(path: str) -> object:
    """Of its last name, in any letter case."""
    folder, name = os.path.split(path)
    try:
        return sorted(each for each in os.listdir(folder) if each.casefold() == name.casefold())
    except OSError:
        return os.path.exists(path)


def status(file: str) -> object:
    """Only for the cooker's own code and its cache. Of the user's files, contents alone count."""
    try:
        found = os.stat(file)
    except OSError:
        return None
    return found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino


def tools(_: str) -> object:
    return _native.source_digest(), _native.glslang_version(), _native.spirv_tools_version()


WAYS = {way.__name__: way for way in (status, tools, place, spellings, entries, contents)}
