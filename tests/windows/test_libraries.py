"""How the plugins find their DLLs."""

import os
import shutil

import pytest

from cooker.sdk import in_package
from support.tools import need_plugin


@pytest.fixture
def wheel():
    need_plugin("slang")
    return in_package("slangpy", "dxcompiler.dll")[0].parent


def test_the_slang_extra_brings_dxc(project, wheel):
    project.add_small().cli("cook", "--compiler", "dxc", env={"VULKAN_SDK": "", "COOKER_DXC": ""})
    assert project.bundle.exists()


def test_a_library_is_found_on_the_path(project, wheel, tmp_path):
    shutil.copy(wheel / "dxcompiler.dll", tmp_path / "elsewhere.dll")
    named = {"COOKER_DXC": "elsewhere.dll"}
    assert "COOKER_DXC does not load" in project.add_small().cli("cook", "--compiler", "dxc", env=named, ok=2).stderr
    project.cli("cook", "--compiler", "dxc", env=named | {"PATH": f"{tmp_path};{os.environ['PATH']}"})


def test_a_variable_may_keep_its_quotes_and_a_wrong_one_is_named(project, wheel):
    def cook_with(library, ok):
        return project.add_small().cli("cook", "--compiler", "dxc", env={"COOKER_DXC": library}, ok=ok).stderr

    assert "constructor" not in cook_with("C:/nowhere.dll", 2)
    assert "kernel32.dll is not DXC" in cook_with("kernel32.dll", 2)
    cook_with(f'"{wheel / "dxcompiler.dll"}"', 0)


def test_slang_finds_the_library_beside_it(project, wheel):
    assert not shutil.which("slang-glslang.dll")
    assert project.add_small().json("cook", "--compiler", "slang")["diagnostics"] == []
