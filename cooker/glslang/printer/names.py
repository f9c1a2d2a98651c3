"""Makes the names in the printed GLSL.

Each is a tag, an underscore and the user's name. So it is unique, and is never a keyword or a built-in.
"""

import re
from functools import lru_cache

from cooker.base.digests import digest

# Longer names are cut to this length, since glslang takes at most 1,024 characters.
_LONGEST = 400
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
    """Returns the user's name for a printed name, such as one in glslang's SPIR-V."""
    if not (match := _PRINTED.match(printed)):
        return printed
    return bytes.fromhex(match[2]).decode() if match[1].isupper() else match[2]


def _tagged(kind: str, tag: int | str, name: str) -> str:
    """Joins a tag and a name. A name that is no identifier, such as `Fog::color`, is written in hexadecimal.

    A capital letter at the start of the tag marks such a name.
    """
    name = name[:_LONGEST]
    return f"{kind}{tag}_{name}" if name.isidentifier() or not name else f"{kind.upper()}{tag}_{name.encode().hex()}"
