"""Loads the shared library that a plugin drives."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from cooker.base.errors import PluginError

if TYPE_CHECKING:
    import ctypes


def load_library(
    variable: str, candidates: Iterable[str | Path], remedy: str, companions: Iterable[str] = ()
) -> "ctypes.CDLL":
    """The one that the environment variable names, or else the first candidate that loads.

    `companions` are the DLLs that it will load by name. Windows would not seek them beside it, so this does.
    """
    import ctypes  # slow to load, and the default compiler needs none

    chosen, fault = os.environ.get(variable, "").strip('"'), ""  # cmd.exe leaves quotes in a value
    for path in map(_on_the_library_path, [chosen] if chosen else candidates):
        try:
            library = ctypes.CDLL(path)
        except OSError as error:
            fault = str(error).partition(". Try using")[0]  # the rest is advice to a Python programmer
            continue
        for name in companions if sys.platform == "win32" else ():
            with suppress(OSError):  # the library says so, if it misses one
                ctypes.CDLL(os.path.join(os.path.dirname(path), name))
        return library
    raise PluginError(
        f"{variable} does not load: {fault}" if chosen else f"{remedy}, or name its library in {variable}"
    )


def in_vulkan_sdk(*patterns: str) -> list[Path]:
    sdk = os.environ.get("VULKAN_SDK")
    return [path for pattern in patterns for path in sorted(Path(sdk).glob(pattern))] if sdk else []


def in_package(package: str, pattern: str) -> list[Path]:
    """The files of a Python package, if it is installed. It is not imported."""
    spec = find_spec(package)
    return sorted(Path(spec.origin).parent.glob(pattern)) if spec and spec.origin else []


def _on_the_library_path(name: str | Path) -> str:
    """On Windows that is PATH, which ctypes does not search."""
    if sys.platform == "win32" and not os.path.dirname(name):
        from ctypes.util import find_library

        return find_library(os.fspath(name)) or os.fspath(name)
    return os.fspath(name)
