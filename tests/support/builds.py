"""Builds the C runtime's programs: for this machine, and for the Arm processors of phones.

In a build for Arm, each program's name is a script that runs it under qemu-user, so a test needs no other code for it.
qemu forgives most misaligned reads. So those builds also trap on one, and open every bundle at an odd address.
"""

import os
import shlex
from pathlib import Path

import pytest
from filelock import FileLock

from support.project import REPOSITORY
from support.tools import need, need_linux, run

RUNTIME = REPOSITORY / "runtime"
ARM = {"aarch64": ("aarch64-linux-gnu", "qemu-aarch64"), "armhf": ("arm-linux-gnueabihf", "qemu-arm")}
TRAP_IF_MISALIGNED = ["-fsanitize=alignment", "-fsanitize-undefined-trap-on-error"]

on_every_cpu = pytest.mark.parametrize("runtime", ["native", *ARM], indirect=True, scope="function")
"""Put it on a test that uses the fixture `runtime` and needs no Vulkan device."""


class Builds:
    """Each is made when a test first asks for it, and then serves all the processes of the run."""

    def __init__(self, tmp_path_factory):
        own = tmp_path_factory.getbasetemp()
        self._shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own

    def folder(self, cpu):
        """COOKER_TEST_RUNTIME names a native one that is built already."""
        if cpu not in ARM and (built := os.environ.get("COOKER_TEST_RUNTIME")):
            return Path(built)
        folder = self._shared / f"runtime-{cpu}"
        with FileLock(folder.with_suffix(".lock")):
            if not (folder / "is built").exists():
                folder.mkdir(exist_ok=True)
                if cpu in ARM:
                    self._for_arm(cpu, folder)
                else:
                    _build(folder)
                (folder / "is built").touch()
        return folder

    def _for_arm(self, cpu, folder):
        compiler, emulator = arm_tools(cpu)
        zstd = os.environ.get("COOKER_TEST_ARM_ZSTD") or pytest.skip("COOKER_TEST_ARM_ZSTD names no zstd for Arm")
        shim = folder / "odd_address.o"
        run(compiler, "-c", f"-I{RUNTIME}", REPOSITORY / "tests/runtime/odd_address.c", "-o", shim)
        settings = {
            "CMAKE_SYSTEM_NAME": "Linux",
            "CMAKE_C_COMPILER": compiler,
            "CMAKE_C_FLAGS": " ".join(TRAP_IF_MISALIGNED),
            "CMAKE_C_FLAGS_RELEASE": "-O2",
            "CMAKE_EXE_LINKER_FLAGS": "-static",
            "CMAKE_C_STANDARD_LIBRARIES": f'-Wl,--wrap=cooker_open,--wrap=cooker_open_over "{shim}"',
            "CMAKE_DISABLE_FIND_PACKAGE_Vulkan": "ON",
            "ZSTD_INCLUDE_DIR": Path(zstd, "usr/include").absolute(),
            "ZSTD_LIBRARY": Path(zstd, f"usr/lib/{ARM[cpu][0]}/libzstd.a").absolute(),
        }
        build = _build(folder / "build", *(f"-D{name}={value}" for name, value in settings.items()))
        for program in build.glob("cooker-*"):
            script = folder / program.name
            script.write_text(f'#!/bin/sh\nexec {shlex.join([emulator, str(program)])} "$@"\n')
            script.chmod(0o755)


def arm_tools(cpu):
    """Returns the compiler and the emulator, or skips the test."""
    need_linux("qemu-user")
    triple, emulator = ARM[cpu]
    return need(f"{triple}-gcc"), need(emulator)


def _build(folder, *options):
    strict = "-DCMAKE_COMPILE_WARNING_AS_ERROR=ON"
    configured = run(need("cmake"), "-S", RUNTIME, "-B", folder, strict, *options, ok=None)
    if "Could not find ZSTD" in configured.stderr:
        pytest.skip("zstd's development files are not installed")
    assert not configured.returncode, configured.stderr
    run("cmake", "--build", folder, "--parallel", "2")
    return folder
