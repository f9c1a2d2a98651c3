"""Direct3D's bytecode, as DXC's own listing shows it. DXBC is in tests/windows."""

import re
import sys

import pytest

import cooker
from support.dxil import disassemble, table
from support.exporting import BOUND, VARYINGS, add_varyings, export
from support.tools import need_plugin


@pytest.fixture(autouse=True)
def libraries():
    need_plugin("spirv-cross")
    need_plugin("dxc")


def listings(project, *options):
    exported = export(project, "--to", "dxil", *options)
    return {stage: (disassemble(file.read_bytes()), bindings) for stage, (file, bindings) in exported.items()}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], "cb0:1 cb1:1 s0:1 t0:2 t2:1 u1:1"),
        (["--shader-model", "6.6"], "cb0,space1:1 cb1,space1:1 s0,space1:1 t0,space1:2 t2,space1:1 u0,space1:1"),
        (["--shader-model", "5.1", "--set-offset", 8], "cb8:1 cb9:1 s8:1 t10:1 t8:2 u8:1"),
    ],
    ids=["flat", "spaces", "offsets"],
)
def test_its_bindings_are_those_of_the_map_and_of_the_hlsl(project, any_compiler, options, expected):
    project.stages(BOUND)
    listing, bindings = listings(project, *options)["pixel"]
    bound = sorted(
        ":".join(re.findall(r"(c?[btsu]\d+\S*) +(\d+)$", " ".join(row))[0])
        for row in table(listing, "Resource Bindings")
    )
    mapped = [
        f"{each['kind'].replace('b', 'cb')}{each['slot']},space{each.get('space', 0)}:{each['count']}"
        for each in bindings
    ]
    assert bound == sorted(each.replace(",space0", "") for each in mapped) == expected.split()
    assert bindings == export(project, *options)["pixel"][1]


@pytest.mark.parametrize("case", VARYINGS)
def test_each_input_of_a_pixel_stage_is_in_the_register_that_the_vertex_stage_writes(project, any_compiler, case):
    add_varyings(project, case)
    found = listings(project)
    written = {tuple(row[:4]) for row in table(found["vertex"][0], "Output signature")}
    read = {tuple(row[:4]) for row in table(found["pixel"][0], "Input signature") if row[4] not in ("PRIMID", "FFACE")}
    assert len(read) > 1 and read <= written


def test_attributes_keep_their_semantics(project, any_compiler):
    header = project.header("""
        float4 VS(float3 p : POSITION, uint2 n : BONES1, float2x2 m : WORLD) : SV_Position
        { return p.xyzz * n.y + m[1].xyxy; }
    """)
    rows = table(listings(project)["vertex"][0], "Input signature")
    assert [row[0] + row[1] for row in rows] == [each.semantic for each in header.inputs]
    assert [each.semantic for each in header.inputs] == ["POSITION0", "BONES1", "WORLD0", "WORLD1"]


def test_waves_and_16_bit_types(project):
    source = "RWStructuredBuffer<half> H;\n[numthreads(8, 1, 1)] void CS() { H[0] = WaveActiveSum(H[1]); }"
    project.stages(source, compiler="dxc-16bit", vulkan="1.2")
    assert "6.2 or later" in project.cli("export", "out", "--to", "dxil", "-o", "x", ok=1).stderr
    assert "waveActiveOp.f16" in listings(project, "--shader-model", "6.2")["compute"][0]


def test_it_is_signed_or_a_warning_says_that_it_is_not(project):
    project.stages(BOUND)
    warnings = []
    with cooker.Library(project.out) as library:
        assert not cooker.export(library, project.root, cooker.ExportOptions(language="dxil"), warn=warnings.append)
    [is_signed] = {any(file.read_bytes()[4:20]) for file in project.root.glob("*.dxil")}
    assert ["does not sign" in each.message for each in warnings] == ([] if is_signed else [True])
    assert is_signed or sys.platform != "win32"


def test_the_samples_compile(samples, tmp_path):
    with cooker.Library(samples) as library:
        for model in ("6.0", "6.5"):
            as_text = cooker.export(library, tmp_path / "hlsl", cooker.ExportOptions(shader_model=model))
            options = cooker.ExportOptions(language="dxil", shader_model=model)
            assert cooker.export(library, tmp_path / "dxil", options) == as_text


@pytest.mark.parametrize(
    ("options", "variable", "message"),
    [
        ("--to dxil", "COOKER_DXC", "COOKER_DXC does not load"),
        ("--to dxbc", "COOKER_D3DCOMPILER", "COOKER_D3DCOMPILER does not load"),
        ("--to dxbc --shader-model 6.0", "UNUSED", "DXBC ends at Shader Model 5.1"),
        ("--to dxil --shader-model 7", "UNUSED", "there is no Shader Model 7"),
    ],
)
def test_a_refusal_comes_before_any_file(project, options, variable, message):
    project.stages(BOUND)
    assert message in project.cli("export", "out", "-o", "x", *options.split(), env={variable: "no"}, ok=2).stderr
    assert not (project.root / "x").exists()
