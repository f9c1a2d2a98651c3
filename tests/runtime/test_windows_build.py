"""The C runtime compiles for Windows. .ci/windows runs it there."""

import pytest

from support.project import REPOSITORY
from support.tools import need, run

RUNTIME = REPOSITORY / "runtime"
# After MinGW's own headers, the system's give zstd.h and vulkan.h.
FLAGS = [
    "-fsyntax-only",
    "-Wall",
    "-Wextra",
    "-Werror",
    "-I",
    RUNTIME,
    "-I",
    RUNTIME / "tools",
    "-idirafter",
    "/usr/include",
]


def test_every_source():
    sources = [file for folder in ("", "tools", "tools/gpu", "example") for file in (RUNTIME / folder).glob("*.c")]
    assert not run(need("x86_64-w64-mingw32-gcc-posix"), "-std=c99", "-Wpedantic", *FLAGS, *sources).stderr


@pytest.mark.parametrize("language", ["c", "c++"])
def test_the_libraries_after_an_engines_own_windows_headers(language):
    """As with a precompiled header, whose macros and types must not meet our names."""
    before = ["-include", "winsock2.h", "-include", "windows.h", "-x", language]
    assert not run(need("x86_64-w64-mingw32-gcc-posix"), *FLAGS, *before, *RUNTIME.glob("*.c")).stderr
