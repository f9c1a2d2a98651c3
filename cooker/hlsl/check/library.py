"""The intrinsics that are written in HLSL, in library.hlsl. A program gets those that it names."""

import re
from functools import cache
from pathlib import Path

LIBRARY = "cooker_library"
PARTITIONINGS = ("integer", "pow2", "fractional_odd", "fractional_even")  # the values of its `partitioning`

_NAMES = re.compile(
    r"\n(lit|msad4|D3DCOLORtoUBYTE4|AddUint64|dot4add_[iu]8packed|GetSamplePosition|Process\w+TessFactors\w*)\n\("
)


def is_needed(code: str) -> bool:
    return bool(_NAMES.search(code))


@cache
def source() -> str:
    return re.sub(r"//.*", "", Path(__file__).with_name("library.hlsl").read_text("utf-8"))
