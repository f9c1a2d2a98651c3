"""The C runtime's sources, which come with the package."""

from pathlib import Path

from cooker import _native


def runtime_folder() -> Path:
    """It has a CMakeLists.txt. The build puts it beside the extension."""
    return Path(_native.__file__).with_name("runtime")
