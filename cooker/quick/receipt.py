"""Where a receipt is kept, and whether it still holds."""

import marshal
import os
import sys
from collections.abc import Sequence

from cooker.base.digests import DIGEST_SIZE, digest
from cooker.quick.observe import WAYS, status

DEFAULT_CACHE = ".cooker-cache"

_SLOTS = 16  # in one cache. Commands that share one take it from each other

Seen = dict[str, dict[str, object]]
"""By the name of a way to look, and then by path."""

Printed = tuple[str, bytes]
"""The messages for people, up to the time that the cook took, and the JSON."""


def caches_of(arguments: Sequence[str]) -> list[str]:
    """Where this command's cache may be, as far as that shows without reading a config."""
    named = [each.removeprefix("--cache=").removeprefix("--config=").replace("\\", "/") for each in arguments]
    beside = [os.path.join(os.path.dirname(each), DEFAULT_CACHE) for each in named]
    return list(dict.fromkeys(map(os.path.abspath, [DEFAULT_CACHE, *beside, *named])))


def find(arguments: Sequence[str]) -> Printed | None:
    """What this command has printed before, if nothing has changed since."""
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
        if seal == digest(key + data):
            seen, (messages, json) = marshal.loads(data)
            if all(look(path) == value for way, look in WAYS.items() for path, value in seen[way].items()):
                return messages, json
    return None


def keep(arguments: Sequence[str], cache: str, seen: Seen, printed: Printed) -> None:
    """Raises OSError. A torn write does no harm: it breaks the seal."""
    key, data = _key(arguments), marshal.dumps((seen, printed))
    with open(_file(cache, key), "wb") as file:
        file.write(digest(key + data) + data)


def _key(arguments: Sequence[str]) -> bytes:
    """With this file's own state, since another version may write another format."""
    folders = os.getcwd(), os.path.expanduser("~")
    return digest(ascii((list(arguments), folders, sys.version, __file__, status(__file__))).encode())


def _file(cache: str, key: bytes) -> str:
    return os.path.join(cache, f"receipt-{key[0] % _SLOTS}")
