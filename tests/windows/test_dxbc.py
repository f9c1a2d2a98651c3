"""DXBC, as the listing of Microsoft's compiler shows it. Under Wine, COOKER_D3DCOMPILER must name that."""

import ctypes
import os

import pytest

import cooker
from cooker_dxc.library import release_blob
from support.dxil import table
from support.exporting import BOUND, VARYINGS, add_varyings, export
from support.tools import need_plugin


@pytest.fixture(autouse=True)
def spirv_cross():
    need_plugin("spirv-cross")


def listings(project, *options):
    def disassemble(code):
        library, text = ctypes.CDLL(os.environ.get("COOKER_D3DCOMPILER", "d3dcompiler_47.dll")), ctypes.c_void_p()
        library.D3DDisassemble(code, ctypes.c_size_t(len(code)), 0, None, ctypes.byref(text))
        return release_blob(text).decode().replace("//", ";")

    exported = export(project, "--to", "dxbc", *options)
    return {stage: (disassemble(file.read_bytes()), bindings) for stage, (file, bindings) in exported.items()}


@pytest.mark.parametrize("options", ["5.0", "5.1", "5.1 --set-offset 8"])
def test_its_bindings_are_those_of_the_map_and_of_the_hlsl(project, options):
    project.stages(BOUND)
    listing, bindings = listings(project, "--shader-model", *options.split())["pixel"]
    bound = [" ".join(row[-2:]).removeprefix("c") for row in table(listing, "Resource Bindings")]
    mapped = [f"{each['kind']}{each['slot']},space{each.get('space', 0)} {each['count']}" for each in bindings]
    if options == "5.0":  # it lists only those elements of an array that the code uses
        mapped[mapped.index("t0,space0 2")] = "t1,space0 1"
    assert len(bound) == 6 and sorted(bound) == sorted(each.replace(",space0", "") for each in mapped)
    assert bindings == export(project, "--shader-model", *options.split())["pixel"][1]


@pytest.mark.parametrize("case", VARYINGS)
def test_each_input_of_a_pixel_stage_is_in_the_register_that_the_vertex_stage_writes(project, case):
    add_varyings(project, case)
    found = listings(project)
    written = {tuple(row[:4]) for row in table(found["vertex"][0], "Output signature")}
    read = {tuple(row[:4]) for row in table(found["pixel"][0], "Input signature") if row[4] not in ("PRIMID", "FFACE")}
    assert len(read) > 1 and read <= written


def test_the_samples_compile(samples, tmp_path):
    with cooker.Library(samples) as library:
        as_text = cooker.export(library, tmp_path / "hlsl")
        assert cooker.export(library, tmp_path / "dxbc", cooker.ExportOptions(language="dxbc")) == as_text


def test_the_systems_compiler_is_found_and_its_refusal_is_passed_on(project):
    """Microsoft's refuses a store on which all threads race, and Wine's takes none of our code."""
    project.stages("RWByteAddressBuffer B;\n[numthreads(8, 1, 1)] void CS(uint i : SV_GroupIndex) { B.Store(0, i); }")
    log = project.cli("export", "out", "--to", "dxbc", "-o", "x", env={"COOKER_D3DCOMPILER": ""}, ok=1).stderr
    assert "cannot export the compute stage: d3dcompiler: " in log and "exported.hlsl" not in log
    log = project.cli("export", "out", "--to", "dxbc", "-o", "x", ok=1).stderr
    assert ".Store(0, " in log.partition("in this line of what --to hlsl gives: ")[2]
