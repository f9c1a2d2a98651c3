"""Each printed name is a tag, an underscore and the user's name. So it is unique, and no keyword or intrinsic."""

import re
from functools import lru_cache

from cooker.base.digests import digest
from cooker.model.facts import COUNTER_SUFFIX

VARYING = "varying"  # the modifier of a variable or member that is printed with its semantic
MAIN, PATCH, FLATTEN, OUTPUT = "main", "patch", "flatten", "Output"  # of what the wrapper makes
STAND_IN = "cooker_"

_LONGEST = 400  # glslang takes 1,024 characters
_PRINTED = re.compile(rf"([glmx])[0-9a-f]*_(\w*)({COUNTER_SUFFIX})?")


@lru_cache(maxsize=8192)
def of_global(path: tuple[str, ...], name: str) -> str:
    """A name such as `Fog::color` goes in hexadecimal."""
    tag = digest("\0".join(path).encode())[:6].hex()
    return f"g{tag}_{name[:_LONGEST]}" if name.isidentifier() else f"x{tag}_{name[:_LONGEST].encode().hex()}"


def of_wrapper(name: str) -> str:
    return of_global(("", name), name)


def of_local(number: int, name: str) -> str:
    return f"l{number}_{name[:_LONGEST]}"


def of_member(index: int, name: str) -> str:
    return f"m{index}_{name[:_LONGEST]}"


@lru_cache(maxsize=8192)
def original(printed: str) -> str:
    """Of a name in the SPIR-V."""
    if not (match := _PRINTED.match(printed)):
        return printed
    return (bytes.fromhex(match[2]).decode() if match[1] == "x" else match[2]) + (match[3] or "")
