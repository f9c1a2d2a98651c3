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
    """Loads the library that the environment variable `variable` names, or else the first of `candidates` that loads.

    If none loads, this raises PluginError. `remedy` is the start of the message where the variable is not set, and
    should tell the user what to install. `companions` are the DLLs that the library will load by name. Windows would
    not look for them in the library's folder, so they are loaded from there in advance.
    """
    import ctypes  # ctypes is slow to load, and the default compiler does not need it

    chosen, fault = os.environ.get(variable, "").strip('"'), ""  # cmd.exe leaves quotes in a value
    for path in map(_on_the_library_path, [chosen] if chosen else candidates):
        try:
            library = ctypes.CDLL(path)
        except OSError as error:
            fault = str(error).partition(". Try using")[0]  # the rest of the message is advice to a Python programmer
            continue
        if sys.platform == "win32":
            for name in companions:
                with suppress(OSError):  # the library itself reports a companion that it misses
                    ctypes.CDLL(os.path.join(os.path.dirname(path), name))
        return library
    raise PluginError(
        f"{variable} does not load: {fault}" if chosen else f"{remedy}, or name its library in {variable}"
    )


def in_vulkan_sdk(*patterns: str) -> list[Path]:
    """Returns the files under `VULKAN_SDK` that match the glob patterns, or none if that variable is not set."""
    sdk = os.environ.get("VULKAN_SDK")
    return [path for pattern in patterns for path in sorted(Path(sdk).glob(pattern))] if sdk else []


def in_package(package: str, pattern: str) -> list[Path]:
    """Returns the files in a Python package that match a glob pattern, or none if the package is not installed.

    The package is not imported.
    """
    spec = find_spec(package)
    return sorted(Path(spec.origin).parent.glob(pattern)) if spec and spec.origin else []


def _on_the_library_path(name: str | Path) -> str:
    """Looks a bare library name up in PATH on Windows, where ctypes does not search it. Any other name is unchanged."""
    if sys.platform == "win32" and not os.path.dirname(name):
        from ctypes.util import find_library

        return find_library(os.fspath(name)) or os.fspath(name)
    return os.fspath(name)
