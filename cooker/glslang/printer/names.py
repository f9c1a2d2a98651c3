"""Each printed name is a tag, an underscore and the user's name. So it is unique, and no keyword or built-in."""

import re
from functools import lru_cache

from cooker.base.digests import digest

_LONGEST = 400  # glslang takes 1,024 characters
_PRINTED = re.compile(r"([glmGLM])[0-9a-f]*_(\w*)")


@lru_cache(maxsize=8192)
def of_global(path: tuple[str, ...], name: str) -> str:
    return _tagged("g", digest("\0".join(path).encode())[:6].hex(), name)


@lru_cache(maxsize=8192)
def of_local(number: int, name: str) -> str:
    return _tagged("l", number, name)


@lru_cache(maxsize=8192)
def of_member(index: int, name: str) -> str:
    return _tagged("m", index, name)


def of_text(what: str, text: str) -> str:
    """Returns a name for something that only its text tells apart, such as a table."""
    return f"g{digest(text.encode())[:8].hex()}_{what}"


@lru_cache(maxsize=8192)
def original(printed: str) -> str:
    """Returns the user's name for one in glslang's SPIR-V."""
    if not (match := _PRINTED.match(printed)):
        return printed
    return bytes.fromhex(match[2]).decode() if match[1].isupper() else match[2]


def _tagged(kind: str, tag: int | str, name: str) -> str:
    """A name such as `Fog::color` goes in hexadecimal, after a capital."""
    name = name[:_LONGEST]
    return f"{kind}{tag}_{name}" if name.isidentifier() or not name else f"{kind.upper()}{tag}_{name.encode().hex()}"
