"""Stores receipts in the cache folder, and finds the one that is still valid for a command."""

import marshal
import os
import sys
from collections.abc import Sequence

from cooker.base.digests import DIGEST_SIZE, digest
from cooker.base.disk import Disk, Record, status, upwards

DEFAULT_CACHE = ".cooker-cache"

_SLOTS = 16  # receipt files in one cache. Two commands that hash to the same slot replace each other's receipt

Answer = tuple[str, bytes, tuple[str, bytes] | None, str | None]
"""A cook's output: the messages without the time taken, the JSON, the depfile's path and contents, and the
stamp's path."""


def caches_of(arguments: Sequence[str]) -> list[str]:
    """Returns the folders that may be this command's cache, as far as one can tell without reading a config."""
    named = [each.removeprefix("--cache=").removeprefix("--config=").replace("\\", "/") for each in arguments]
    folders = (folder for each in (os.curdir, *named) for folder in upwards(os.path.abspath(each)))
    caches = [*(os.path.join(folder, DEFAULT_CACHE) for folder in folders), *named]
    return list(dict.fromkeys(map(os.path.abspath, caches)))


def find(arguments: Sequence[str]) -> Answer | None:
    """Returns what this command answered before, if nothing has changed since."""
    try:
        key, caches = _key(arguments), caches_of(arguments)
    except OSError:  # the working folder is gone
        return None
    for cache in caches:
        try:
            with open(_file(cache, key), "rb") as file:
                seal, data = file.read(DIGEST_SIZE), file.read()
        except (OSError, ValueError):
            continue
        if seal == _seal(key, data):
            record, answer = marshal.loads(data)
            if Disk().agrees_with(record):
                return tuple(answer)
    return None


def keep(arguments: Sequence[str], cache: str, record: Record, answer: Answer) -> None:
    """Writes a receipt, or raises OSError. A partly written one does no harm, since it will not match its seal."""
    key, data = _key(arguments), marshal.dumps((record, answer))
    with open(_file(cache, key), "wb") as file:
        file.write(_seal(key, data) + data)


def _key(arguments: Sequence[str]) -> bytes:
    """Returns a digest of the command. It covers this source file too, since another version may use another format."""
    folders = os.getcwd(), os.path.expanduser("~")
    return digest(ascii((list(arguments), folders, sys.version, __file__, status(__file__))).encode())


def _seal(key: bytes, data: bytes) -> bytes:
    from cooker import _native  # imported late, so that a cook without a receipt can start its workers first

    tools = _native.source_digest(), _native.glslang_version(), _native.spirv_tools_version()
    return digest(key + ascii(tools).encode() + data)


def _file(cache: str, key: bytes) -> str:
    return os.path.join(cache, f"receipt-{key[0] % _SLOTS}")
