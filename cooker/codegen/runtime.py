"""The C runtime's sources, which come with the package."""

from pathlib import Path

from cooker import _native


def runtime_folder() -> Path:
    """Returns the folder with the C runtime's sources and CMakeLists.txt, which is installed beside the extension."""
    return Path(_native.__file__).with_name("runtime")
