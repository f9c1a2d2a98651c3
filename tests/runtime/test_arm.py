"""The builds for Arm, and the alignment of a bundle's bytes. Tests marked `on_every_cpu` run on those builds too."""

import signal

import pytest

from support.builds import ARM, TRAP_IF_MISALIGNED, arm_tools
from support.pipelines import add_whole_pipelines
from support.tools import run

ELF_CLASS_AND_MACHINE = {"aarch64": (2, 183), "armhf": (1, 40)}
READ_AT = """
#include <stdlib.h>
int main(int argc, char **argv) { static int words[2]; return *(volatile int *)((char *)words + atoi(argv[1])); }
"""


@pytest.mark.parametrize("cpu", ARM)
def test_the_programs_are_for_arm(builds, cpu):
    start = (builds.folder(cpu) / "build/cooker-dump").read_bytes()[:20]
    assert (start[4], start[18]) == ELF_CLASS_AND_MACHINE[cpu]


@pytest.mark.parametrize("cpu", ARM)
def test_a_misaligned_read_would_be_noticed(tmp_path, cpu):
    compiler, emulator = arm_tools(cpu)
    run(compiler, "-O2", "-static", *TRAP_IF_MISALIGNED, "-x", "c", "-", "-o", tmp_path / "read", input=READ_AT)
    run(emulator, tmp_path / "read", 4)
    status = run("sh", "-c", 'ulimit -c 0; exec "$@"', "-", emulator, tmp_path / "read", 1, ok=None).returncode
    assert -status in (signal.SIGILL, signal.SIGTRAP)


@pytest.mark.parametrize("cpu", ARM)
@pytest.mark.parametrize("compression", ["none", "fast", "max"])
def test_a_bundle_may_lie_at_any_address(builds, project, cpu, compression):
    [bundle] = add_whole_pipelines(project.add_small()).cook(compression=compression, pack="all").bundles
    expected = run(builds.folder("native") / "cooker-dump", bundle).stdout
    for offset in range(8):
        done = run(builds.folder(cpu) / "cooker-dump", bundle, env={"COOKER_TEST_OFFSET": str(offset)})
        assert (done.stdout, done.stderr) == (expected, f"opened at 8n+{offset}\n")
