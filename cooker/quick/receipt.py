"""Where a receipt is kept, and whether it still holds."""

import marshal
import os
import sys
from collections.abc import Sequence

from cooker.base.digests import DIGEST_SIZE, digest
from cooker.base.disk import Disk, Record, status, upwards

DEFAULT_CACHE = ".cooker-cache"

_SLOTS = 16  # in one cache. Commands that share one take it from each other

Answer = tuple[str, bytes, tuple[str, bytes] | None, str | None]
"""The messages up to the time that the cook took, the JSON, the depfile's path and contents, and the stamp's path."""


def caches_of(arguments: Sequence[str]) -> list[str]:
    """Where this command's cache may be, as far as that shows without reading a config."""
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
    """Raises OSError. A torn write does no harm: it breaks the seal."""
    key, data = _key(arguments), marshal.dumps((record, answer))
    with open(_file(cache, key), "wb") as file:
        file.write(_seal(key, data) + data)


def _key(arguments: Sequence[str]) -> bytes:
    """With this file's own state, since another version may write another format."""
    folders = os.getcwd(), os.path.expanduser("~")
    return digest(ascii((list(arguments), folders, sys.version, __file__, status(__file__))).encode())


def _seal(key: bytes, data: bytes) -> bytes:
    from cooker import _native  # a cook without a receipt starts its workers before it loads this

    tools = _native.source_digest(), _native.glslang_version(), _native.spirv_tools_version()
    return digest(key + ascii(tools).encode() + data)


def _file(cache: str, key: bytes) -> str:
    return os.path.join(cache, f"receipt-{key[0] % _SLOTS}")
