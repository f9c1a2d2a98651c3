"""The parts of HLSL that are written in HLSL. A program gets each file here that has a name that it uses."""

import re
from collections.abc import Container, Iterable, Iterator
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path

LIBRARY = "cooker_library"  # This is the namespace of the library's functions.
PARTITIONINGS = ("integer", "pow2", "fractional_odd", "fractional_even")  # These are the values of its `partitioning`.

_NAMES = {
    "classic": r"lit|msad4|D3DCOLORtoUBYTE4|AddUint64|dot4add_[iu]8packed|GetSamplePosition|Process\w+TessFactors\w*",
    "packed": r"u?int8_t4_packed|pack_(?:clamp_)?[su]8|unpack_[su]8[su]32",
    "narrow": r"unpack_[su]8[su]16|dot2add",
    "waves": r"WaveMatch|WaveMultiPrefix\w+|QuadAny|QuadAll",
    "constants": r"RayDesc|BuiltInTriangle\w+|(?:RAY|RAYQUERY)_FLAG\w*|(?:COMMITTED|CANDIDATE|HIT_KIND)_\w+|Barrier",
}
_PATTERN = re.compile("|".join(f"(?P<{file}>{names})" for file, names in _NAMES.items()))


def needed_by(lists_of_words: Iterable[Iterable[str]]) -> frozenset[str]:
    return frozenset(filter(None, map(_file_of, chain.from_iterable(lists_of_words))))


def in_order(files: Container[str], native_16bit: bool) -> Iterator[str]:
    return (file for file in _NAMES if file in files and (native_16bit or file != "narrow"))


@lru_cache(maxsize=16384)
def _file_of(word: str) -> str | None:
    return match.lastgroup if (match := _PATTERN.fullmatch(word)) else None


@cache
def source(file: str) -> str:
    return re.sub(r"//.*", "", Path(__file__).with_name(f"{file}.hlsl").read_text("utf-8"))
