"""Trouble with standard output or error changes neither what a cook does nor what its status says."""

import os
import shlex
import subprocess

import pytest

from support.tools import COOKER, need_linux, run

TROUBLES = [">&- 2>&-", ">/dev/full 2>&1", "2>/dev/full", "<&- 2>&-", "a pipe without a reader"]


def status(project, trouble, *arguments):
    project.config()
    if ">" in trouble:
        need_linux("sh and /dev/full")
        return run("sh", "-c", f"{shlex.join([*COOKER, *arguments])} {trouble}", cwd=project.root, ok=None).returncode
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        return subprocess.call([*COOKER, *arguments], cwd=project.root, stdout=pipe, stderr=pipe)


@pytest.mark.parametrize("trouble", TROUBLES)
def test_a_cook(project, trouble):
    project.add_small().write("tint.hlsli", "float4 Tint() { return oops; }")
    assert status(project, trouble, "cook", "--json") == 1
    project.write("tint.hlsli", "float4 Warned = 1;\nfloat4 Tint() { return Warned; }")
    assert status(project, trouble, "cook", "src", "--explain") == 0
    assert project.bundle.exists()


def test_a_result_whose_reader_has_left_is_no_failure(project):
    project.add_small().cook()
    assert status(project, "a pipe without a reader", "inspect", "out", "--json") == 0


def test_a_result_that_is_lost_is_a_failure(project):
    need_linux("sh and /dev/full")
    project.add_small().cook()
    done = run("sh", "-c", f"{shlex.join(COOKER)} inspect out --json >/dev/full", cwd=project.root, ok=1)
    assert "cannot write to standard output: No space left" in done.stderr
