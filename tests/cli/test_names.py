"""Names that no code page holds."""

import json

import pytest

from support.project import Project
from support.tools import run

NAME = "тень-影-é"


@pytest.fixture
def project(tmp_path, workers):
    return Project(tmp_path / NAME, workers)


def test_a_diagnostic_names_the_file_and_each_compiler_finds_it(project, any_compiler):
    project.write(f"{NAME}/inner.hlsli", "float4 Tint() { return oops; }")
    project.write(f"{NAME}/{NAME}.hlsli", '#include "inner.hlsli"')
    project.add(f'#include "{NAME}/{NAME}.hlsli"\nfloat4 PS() : SV_Target {{ return Tint(); }}')
    assert f"{NAME}/inner.hlsli:1:" in project.cli("cook", ok=1).stderr.replace("\\", "/")
    project.edit(f"{NAME}/inner.hlsli", "oops", "1")
    project.cook()


def test_the_c_tools_open_and_print_them(project, runtime):
    project.write("main.hlsl", "void PS() {}")
    project.manifest(f"{NAME}.yaml", main={"source": "main.hlsl", "stages": {"pixel": "PS"}})
    [bundle] = project.cook().bundles
    assert json.loads(run(runtime / "cooker-dump", bundle).stdout)
    assert f"no shader '{NAME}'" in run(runtime / "cooker-dump", bundle, NAME, ok=1).stderr
