"""How the plugins find their DLLs, and Direct3D's own compilers."""

import json
import os
import shutil
import struct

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


def test_slang_finds_the_library_beside_it(project, wheel):
    assert not shutil.which("slang-glslang.dll")
    assert project.add_small().json("cook", "--compiler", "slang")["diagnostics"] == []


def test_dxbc(project):
    """So small, since Wine's d3dcompiler takes no more."""
    need_plugin("spirv-cross")
    project.stages("cbuffer Look : register(b5) { float4 Tint; };\nfloat4 PS() : SV_Target { return Tint; }")
    project.cli("export", "out", "--to", "dxbc", "-o", "exported")
    [file] = (project.root / "exported").glob("*.dxbc")
    code = file.read_bytes()
    assert (code[:4], struct.unpack_from("<I", code, 24)[0]) == (b"DXBC", len(code))

    [mapped] = json.loads(file.with_name(f"{file.name}.json").read_text())["bindings"]
    table = code[code.index(b"RDEF") + 8 :]
    count, first = struct.unpack_from("<II", table, 8)
    _, kind, *_, slot, length, _ = struct.unpack_from("<8I", table, first)
    assert (count, "b"[kind], slot, length) == (1, mapped["kind"], mapped["slot"], mapped["count"])
