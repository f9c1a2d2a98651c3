"""Loads the shared library that a plugin drives."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from cooker.base.errors import PluginError

if TYPE_CHECKING:
    import ctypes


def load_library(variable: str, candidates: Iterable[str | Path], remedy: str) -> "ctypes.CDLL":
    """The one that the environment variable names, or else the first candidate that loads."""
    import ctypes  # slow to load, and the default compiler needs none

    chosen, fault = os.environ.get(variable), ""
    for candidate in [chosen] if chosen else candidates:
        try:
            return ctypes.CDLL(os.fspath(candidate))
        except OSError as error:
            fault = str(error)
    raise PluginError(
        f"{variable} does not load: {fault}" if chosen else f"{remedy}, or name its library in {variable}"
    )


def in_vulkan_sdk(*patterns: str) -> list[Path]:
    sdk = os.environ.get("VULKAN_SDK")
    return [path for pattern in patterns for path in sorted(Path(sdk).glob(pattern))] if sdk else []
