"""Buffers are laid out by Direct3D's rules."""

import random
import struct

import pytest

from cooker.spirv.blocks import has_tight_strides
from cooker.spirv.module import Module
from support.gpu import floats, unpack
from support.packing import RandomBuffer
from support.project import by_name, place


def cbuffer(members, use="1", before=""):
    return f"{before}cbuffer C {{ {members} float last; }};\nfloat4 PS() : SV_Target {{ return last * {use}; }}"


def offsets(descriptor):
    return [member.offset for member in descriptor.members]


@pytest.mark.parametrize(
    ("members", "expected", "scalar"),
    [
        ("float3 a; float b; float2 c; float3 d;", [0, 12, 16, 32, 44], False),
        ("float a; float3 b;", [0, 4, 16], False),
        ("float a[2];", [0, 20], True),
        ("float4 a[2];", [0, 32], False),
        ("float3x3 a;", [0, 44], False),
        ("float2x3 a;", [0, 40], False),
        ("row_major float2x3 a;", [0, 28], True),
        ("float a; struct { float2 x; } b;", [0, 16, 24], True),
        ("float a; double b;", [0, 8, 16], False),
        ("bool a; half b; min16float c;", [0, 4, 16, 32], False),
        ("float a : packoffset(c2.y); float2 b : packoffset(c0.z);", [36, 8, 40], False),
    ],
)
def test_cbuffer_offsets(project, members, expected, scalar):
    header = project.header(cbuffer(members))
    assert offsets(header.descriptors[0]) == expected
    assert header.descriptors[0].size % 16 == 0
    assert ("scalarBlockLayout" in header.requires) == scalar


def read_back(project, gpu, buffer, **settings):
    """Each word of the buffer holds its own offset, so the shader's results say where it read."""
    project.stages(buffer.source(), **settings)
    filled = struct.pack("<16384f", *range(0, 65536, 4))
    results = gpu.dispatch(project.bundle, {"b0": filled, "t0": filled, "u0": bytes(4 * len(buffer.leaves))})
    return unpack("f", results["u0"])


@pytest.mark.parametrize("kind", ["cbuffer", "ConstantBuffer", "StructuredBuffer"])
@pytest.mark.parametrize("seed", range(12))
def test_random_structs_are_read_where_direct3d_puts_them(project, gpu, kind, seed):
    buffer = RandomBuffer(random.Random(seed), kind)
    assert read_back(project, gpu, buffer) == list(buffer.leaves.values())


@pytest.mark.parametrize("kind", ["cbuffer", "ConstantBuffer", "StructuredBuffer"])
@pytest.mark.parametrize("seed", range(20, 23))
def test_every_compiler_reads_and_reflects_the_same(project, gpu, any_compiler, kind, seed):
    buffer = RandomBuffer(random.Random(seed), kind)
    assert read_back(project, gpu, buffer) == list(buffer.leaves.values())
    assert project.header().descriptors == project.header(compiler="glslang").descriptors


@pytest.mark.parametrize("vulkan", ["1.0", "1.1"])
@pytest.mark.parametrize("seed", range(8))
def test_vulkan_packing_needs_no_feature_and_warns_exactly_when_it_differs(project, gpu, seed, vulkan):
    buffer = RandomBuffer(random.Random(seed), "cbuffer" if seed % 2 else "StructuredBuffer")
    differs = read_back(project, gpu, buffer, packing="vulkan", vulkan=vulkan) != list(buffer.leaves.values())
    assert project.header(packing="vulkan", vulkan=vulkan).requires == ()
    warnings = project.cook(packing="vulkan", vulkan=vulkan).diagnostics
    assert differs == any("Direct3D has" in warning.message for warning in warnings)


def test_members_in_the_padding_of_row_major_matrices(project, gpu, any_compiler):
    project.stages("""
        struct Inner { row_major float2x2 m[2]; };
        cbuffer C : register(b0) { row_major float3x3 m; float a; Inner inner; float2 b; };
        RWStructuredBuffer<float4> Out : register(u0);
        [numthreads(1, 1, 1)] void CS(uint zero : SV_GroupIndex)
        {
            Inner copy = inner;
            Out[0] = float4(mul(float3(0, 0, 1), m), a);
            Out[1] = float4(copy.m[1][1].y, m[zero + 1].x, b);
        }
    """)
    results = gpu.dispatch(project.bundle, {"b0": floats(*range(28)), "u0": bytes(32)})["u0"]
    assert unpack("f", results) == [8, 9, 10, 11, 25, 4, 26, 27]


def test_one_struct_in_buffers_that_pack_differently(project, gpu, any_compiler):
    project.stages("""
        struct Item { float2 a; float3 b; float c[2]; };
        cbuffer C : register(b0) { Item constant; };
        RWStructuredBuffer<Item> Items : register(u0);
        [numthreads(1, 1, 1)] void CS() { Items[1] = constant; }
    """)
    items = gpu.dispatch(project.bundle, {"b0": floats(*range(16)), "u0": bytes(56)})["u0"]
    assert unpack("f", items)[7:] == [0, 1, 4, 5, 6, 8, 12]


def test_loose_globals_keep_their_places_whichever_are_used(project, any_compiler):
    header = project.header("float a; float2 unused; float3 c = 5;\nfloat4 PS() : SV_Target { return c.x; }")
    [descriptor] = header.descriptors
    assert (descriptor.name, descriptor.register, offsets(descriptor)) == ("$Globals", None, [0, 4, 16])
    assert [member.used for member in descriptor.members] == [False, False, True]
    assert any("initial value of 'c' is ignored" in each.message for each in project.cook().diagnostics)


def test_members_are_described(project, any_compiler):
    source = cbuffer("row_major float3x4 m; L ls[2][3]; bool on;", "ls[1][0].n", "struct L { uint2 n; float f; };")
    members = by_name(project.header(source.replace("ls[1][0].n", "ls[1][0].n.x")).descriptors[0].members)
    assert (members["m"].rows, members["m"].columns, members["m"].row_major, members["m"].size) == (3, 4, True, 48)
    assert (members["ls"].array, members["ls"].array_stride, members["ls"].struct) == ((2, 3), 16, "L")
    assert [(each.name, each.type, each.used) for each in members["ls"].members] == [
        ("n", "uint", True),
        ("f", "float", False),
    ]
    assert members["on"].type == "bool"


@pytest.mark.parametrize("any_compiler", ["glslang", "dxc"], indirect=True)
def test_a_base_struct_comes_first(project, gpu, any_compiler):
    header = project.header("""
        struct A { float x; }; struct B : A { float y; }; struct C : B { float z; };
        RWStructuredBuffer<C> Items : register(u0);
        [numthreads(1, 1, 1)] void CS() { Items[1].z = Items[0].y + Items[1].x; }
    """)
    assert [(each.name, each.offset) for each in header.descriptors[0].members] == [("x", 0), ("y", 4), ("z", 8)]
    assert unpack("f", gpu.dispatch(project.bundle, {"u0": floats(*range(6))})["u0"])[5] == 4


def test_pack_matrix_pragma(project):
    header = project.header(cbuffer("float2x3 a; column_major float2x3 b;", before="#pragma pack_matrix(row_major)\n"))
    assert [member.row_major for member in header.descriptors[0].members[:2]] == [True, False]


def test_what_is_no_constant_leaves_a_cbuffer(project):
    header = project.header(cbuffer("static const int N = 2; Texture2D t; float4 a[N];", "t.Load(0)"))
    assert [each.name for each in header.descriptors] == ["C", "t"]
    assert offsets(header.descriptors[0]) == [0, 32]


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ("float4 a : packoffset(c0); float b : packoffset(c0.y);", "overlaps"),
        ("float3 a : packoffset(c0.z);", "does not suit"),
    ],
)
def test_impossible_layouts_are_refused(project, members, message):
    error = project.error(cbuffer(members))
    assert message in error.message
    assert place(error) == ("main.hlsl", 1)


@pytest.mark.parametrize(
    ("members", "is_tight"), [("float2 v; uint n;", True), ("float3 v;", True), ("float2 v, n;", False)]
)
def test_a_tight_stride_requires_the_scalar_layout(project, members, is_tight):
    source = f"struct S {{ {members} }}; StructuredBuffer<S> B; float4 PS() : SV_Target {{ return B[1].v.x; }}"
    stage = project.stages(source)["pixel"]
    assert has_tight_strides(Module(stage.spirv)) == ("scalarBlockLayout" in stage.header.requires) == is_tight


def test_two_cbuffers_may_have_one_name_if_a_stage_uses_only_one(project):
    source = """
        cbuffer Root : register(b0) { float First; };
        cbuffer Root : register(b0) { float Pad, Second; };
        float4 PS() : SV_Target { return Second; }"""
    assert [each.name for each in project.header(source).descriptors[0].members] == ["Pad", "Second"]
