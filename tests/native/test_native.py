"""The extension's allocator under the sanitizers, and its licence notices."""

from pathlib import Path

import pytest

from support.project import REPOSITORY
from support.tools import need, need_linux, run

NATIVE = REPOSITORY / "native"


@pytest.mark.parametrize("sanitizers", ["address,undefined", "thread"])
def test_the_scratch_allocator(tmp_path, sanitizers):
    need_linux("the sanitizers")
    flags = ["-std=c++17", "-O1", "-Wall", "-Wextra", "-Werror", "-DCOOKER_SCRATCH", "-I", NATIVE]
    sources = [NATIVE / "scratch.cpp", Path(__file__).with_name("scratch_stress.cpp")]
    run(need("c++"), *flags, f"-fsanitize={sanitizers}", "-fno-sanitize-recover", *sources, "-o", tmp_path / "stress")
    done = run(tmp_path / "stress")
    assert (done.stdout, done.stderr) == ("sound\n", "")


@pytest.mark.parametrize("header", [None, "#pragma once\n"], ids=["no file", "no notice in it"])
def test_a_missing_licence_notice_fails_the_build(tmp_path, header):
    if header:
        (folder := tmp_path / "include/glslang/Public").mkdir(parents=True)
        (folder / "ShaderLang.h").write_text(header)
    done = run(need("cmake"), f"-Dprefix={tmp_path}", "-P", NATIVE / "notices.cmake", cwd=tmp_path, ok=1)
    assert "The licence notice of glslang is missing" in done.stderr
