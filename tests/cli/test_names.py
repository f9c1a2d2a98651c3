"""Names that no code page holds."""

import json
import os

import pytest

from support.project import TINT, Project
from support.tools import COOKER, need_linux, run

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


@pytest.mark.parametrize("odd", ["project", "includes", "out"])
def test_a_folder_whose_name_is_not_utf8(tmp_path, workers, odd):
    need_linux("names that are not UTF-8")
    folders = {name: tmp_path / name for name in ("project", "includes", "out")}
    folders[odd] = tmp_path / os.fsdecode(b"caf\xe9")
    project = Project(folders["project"], workers).add_small()
    (project.src / "tint.hlsli").unlink()
    folders["includes"].mkdir()
    (header := folders["includes"] / "tint.hlsli").write_text(f"#warning here\n{TINT}")
    project.config(debug_info=True, optimize="none")
    flags = "-c", project.root / "cooker.yaml", "-I", folders["includes"], "-o", folders["out"]

    def cooker(*arguments):
        return run(*COOKER, *arguments, cwd=tmp_path).stdout

    for out_of_date in (1, 0):
        result = json.loads(cooker("cook", *flags, "--json", "--timings", "--depfile", "d"))
        assert [tmp_path / each["file"] for each in result["diagnostics"]] == [header]
        assert len(result["out_of_date"]) == out_of_date
    assert os.fsencode(header) in (tmp_path / "d").read_bytes()
    assert json.loads(cooker("inspect", folders["out"], "--json"))
    for command in ("codegen", "report"):
        cooker(command, folders["out"], "-o", command)
    cooker("embed", folders["out"] / "main.bundle", "-o", "embedded")
    project.write("other.yaml", (project.src / "main.yaml").read_text().replace("  main:", "  other:"))
    (project.src / "main.yaml").unlink()
    assert json.loads(cooker("cook", *flags, "--json"))["removed"]
