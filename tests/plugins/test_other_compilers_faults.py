"""What DXC and Slang get wrong for Vulkan is repaired, or refused with its cause."""

import random

import pytest

import cooker
from cooker_dxc.library import Library
from support import dxil
from support.gpu import floats, unpack
from support.project import by_name, place
from support.tools import need_plugin

SOURCE = """\
RWStructuredBuffer<float> Out : register(u0); StructuredBuffer<float2> In : register(t0); {}
[numthreads(1, 1, 1)] void CS()
{{ {} }}
"""
CELLS = """\
struct Cell { uint solid : 1; int kind : 7; uint light : 24; float height; }; \
StructuredBuffer<Cell> Cells : register(t1);"""


def values_of(project, gpu, declarations, statements, count, **bind):
    project.stages(SOURCE.format(declarations, statements))
    given = {"t0": floats(1, float("nan"), float("inf"), 2), "u0": bytes(4 * count)}
    return unpack("f", gpu.dispatch(project.bundle, given | bind)["u0"])


def test_abs_of_a_uint(project, gpu, any_compiler):
    statements = "uint2 u = 3000000000u + (uint)In[0].x; Out[0] = abs(u).y == u.y; Out[1] = abs(-(int)In[1].y);"
    assert values_of(project, gpu, "", statements, 2) == [1, 2]


def test_sign_of_a_uint(project, gpu, any_compiler):
    statements = "Out[0] = sign(3000000000u + (uint)In[0].x); Out[1] = sign((uint2)In[0].x - uint2(2, 1)).y;"
    if any_compiler == "dxc" and Library().version.startswith("1.8."):
        error = project.error(SOURCE.format("", statements))
        assert ("write (x != 0)" in error.message, place(error)) == (True, ("main.hlsl", 3))
    else:
        assert values_of(project, gpu, "", statements, 2) == [1, 0]


def test_the_optimizer_folds_zeros_rightly(project, gpu, any_compiler):
    statements = (
        "int2 v = off ? int2(7, 8) : int2(3, 4); bool2 above = uint2(5, 6) > zero; Out[0] = v.x; Out[1] = above.y;"
    )
    assert values_of(project, gpu, "static bool off; static uint zero;", statements, 2) == [3, 1]


def test_tests_of_a_buffers_element(project, gpu, any_compiler):
    statements = """
        bool2 nan = isnan(In[0]), finite = isfinite(In[1]);
        Out[0] = nan.x; Out[1] = nan.y; Out[2] = isinf(In[1].x); Out[3] = finite.y; Out[4] = !isinf(In[0].x);
        Out[5] = any(isnan(In[0])); Out[6] = !all(isinf(In[1])); if (isnan(In[0].y)) Out[7] = 1;
    """
    assert values_of(project, gpu, "", statements, 8) == [0, 1, 1, 1, 1, 1, 1, 1]


def test_descending_packoffsets(project, gpu, any_compiler):
    buffer = "cbuffer C : register(b0) { float late : packoffset(c3); float mid : packoffset(c1.z); };"
    assert values_of(project, gpu, buffer, "Out[0] = late; Out[1] = mid;", 2, b0=floats(*range(16))) == [12, 6]


def test_half_and_minimum_precision_have_32_bits(project, gpu, any_compiler):
    statements = "half2 h = In[0].x * 4097.0h; min16uint u = In[0].x * 70000; Out[0] = h.y; Out[1] = (float)(u > 0);"
    assert values_of(project, gpu, "", statements, 2) == [4097, 1]
    assert project.header().requires == ()


def test_bit_fields_are_in_the_header(project, gpu, any_compiler):
    cells = CELLS.replace("uint", "int")
    found = values_of(
        project,
        gpu,
        cells,
        "Out[0] = Cells[0].kind; Out[1] = Cells[0].light;",
        2,
        t1=bytes([0xFD, 3, 0, 0, 0, 0, 0, 0]),
    )
    assert found == [-2, 3]
    members = by_name(project.header().descriptors)["Cells"].members
    assert [(each.name, each.type, each.offset, each.bit_offset, each.bit_width) for each in members] == [
        ("solid", "int", 0, 0, 1),
        ("kind", "int", 0, 1, 7),
        ("light", "int", 0, 8, 24),
        ("height", "float", 4, None, None),
    ]
    assert "uint32_t solid_kind_light;" in cooker.host_header(cooker.Bundle(project.bundle))


BONE = "struct Bone { row_major float2x2 m; }; struct Arm { Bone b[2]; }; RWByteAddressBuffer Raw;"


@pytest.mark.parametrize(
    ("compiler", "declarations", "statements", "message"),
    [
        ("dxc", BONE, "Out[0] = Raw.Load<Arm>(0).b[0].m._12;", "ignores row_major"),
        ("dxc", BONE, "Raw.Store<Bone>(0, (Bone)0);", "ignores row_major"),
        ("dxc", BONE, "Bone bone = {In[0], In[1]}; Raw.Store(0, bone);", "ignores row_major"),
        ("slang", "struct S { float a, b; };", "S s = (S)2; Out[0] = s.b;", "only the first member"),
        ("slang", "struct S { float a, b; }; typedef S T;", "T s = (T)In[0].x; Out[0] = s.b;", "only the first member"),
    ],
)
def test_what_would_be_wrong_is_refused(project, compiler, declarations, statements, message):
    need_plugin(compiler)
    error = project.error(SOURCE.format(declarations, statements), compiler=compiler)
    assert (message in error.message, place(error)) == (True, ("main.hlsl", 3))
    assert project.stages(compiler="glslang")


@pytest.mark.parametrize(
    ("compiler", "declarations", "value", "message"),
    [
        ("slang", "tbuffer T { float x; };", "x", "a tbuffer"),
        ("dxc", CELLS, "Cells[0].kind", "one type"),
        ("slang", CELLS.replace("uint solid", "uint16_t solid"), "Cells[0].kind", "one size"),
    ],
)
def test_a_buffer_that_would_be_wrong_is_refused(project, compiler, declarations, value, message):
    need_plugin(compiler)
    error = project.error(SOURCE.format(declarations, f"Out[0] = {value};"), compiler=compiler)
    assert (message in error.message, place(error)) == (True, ("main.hlsl", 1))


def random_cbuffer(rng, scalars):
    def member(name):
        scalar = rng.choice(scalars)
        shapes = ["", "", "2", "3", "4"] + ["2x2", "3x3", "2x3", "4x2"] * ("int" not in scalar)
        shape = rng.choice(shapes)
        order = rng.choice(("row_major ", "")) if "x" in shape else ""
        return f"{order}{scalar}{shape} {name}{rng.choice(('', '', '', '[2]'))};"

    inner = " ".join(member(f"inner{at}") for at in range(3))
    members = [member(f"member{at}") for at in range(10)]
    members.insert(rng.randrange(10), "S nested;")
    return SOURCE.format(f"struct S {{ {inner} }}; cbuffer C {{ {' '.join(members)} float last; }};", "Out[0] = last;")


def offsets_of(members, start=0):
    found = {each.name: start + each.offset for each in members}
    return found | {name: at for each in members for name, at in offsets_of(each.members, start + each.offset).items()}


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("compiler", ["glslang", "dxc", "slang", "dxc-16bit"])
def test_narrow_types_lie_where_dxil_has_them(project, compiler, seed):
    need_plugin("dxc")
    need_plugin(compiler)
    source = random_cbuffer(random.Random(seed), ("float", "half", "min16float", "min16int", "min16uint"))
    [buffer] = [each for each in project.header(source, compiler=compiler).descriptors if each.name == "C"]
    ours, theirs = (
        offsets_of(buffer.members),
        dxil.offsets(source, *["-enable-16bit-types"] * (compiler == "dxc-16bit")),
    )
    assert ours == {name: theirs[name] for name in ours}
