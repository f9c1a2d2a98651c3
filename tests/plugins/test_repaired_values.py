"""Code that DXC or Slang gets wrong by itself gives Direct3D's values on the driver."""

import math
import struct
import time

import pytest

from cooker_slang.literals import Constants
from support.gpu import FULL_SCREEN, NEAREST, Texels, floats, unpack
from support.project import place
from support.tools import need_plugin

SOURCE = """\
RWStructuredBuffer<float> Out : register(u0); StructuredBuffer<float> In : register(t0); {}
[numthreads(1, 1, 1)] void CS()
{{ float one = In[1]; uint seven = In[7]; uint at = 0;
{} }}
"""
ALIASED = """
    static float G; groupshared float Shared; struct S { float x; };
    void Two(inout float a, inout float b) { a += 1; b += 10; }
    void Inner() { G += 10; Shared += 10; }
    void One(inout float a) { a += 1; Inner(); }
    void Outer(inout float a) { One(a); }
    float Early(out float a) { a = 5; return G; }
    void Arrays(inout float a[2], inout float b[2]) { a[0] += 1; b[0] += 10; }
    void Structs(inout S a, inout S b) { a.x += 1; b.x += 10; }
"""
# A call of a global by reference made DXC fold the whole stage by itself.
BY_REFERENCE = "static float G; void Set(inout float g) { g = 1; } "
# Each has declarations, statements in which `$` stores a value, and those values.
EVERYWHERE = {
    "lit": ("", "$ lit(one, 2 * one, 3).z; $ lit(1, 2, 3).z; $ lit(-one, 2, 3).z;", [8, 8, 0]),
    "msad4": (
        "",
        "uint4 m = msad4(0xA100B2BCu + seven, uint2(0xD7B0C372, 0x4F57C2A3), uint4(1, 2, 3, 4)); $ m.x; $ m.y; $ m.w;",
        [153, 6, 113],
    ),
    "sincos": (
        "",
        "float x = one - 1, c; float2 v; sincos(x++, v.x, v.y); $ x; $ v.y; sincos(x, x, c); $ c;",
        [1, 1, math.cos(1)],
    ),
    "constant shifts": (
        "static const uint K = 33;",
        "$ 1u << 33; $ 1u << K; $ 256u >> K + 1; $ 1u << -1; uint u = 1; u <<= 34; $ u; $ 1 << 33; $ 1 << 31;",
        [2, 2, 64, 2**31, 4, 2**33, 2**31],
    ),
    "shifts of 64 bits": ("", "$ 1ull << 65; $ 1ull << 33; $ 1u << 33; $ (uint64_t)one << 33;", [2, 2**33, 2, 2**33]),
    "aliased arguments": (
        ALIASED,
        "float x = one; Two(x, x); $ x; G = one; Outer(G); $ G; $ Early(G); Shared = one; One(Shared); $ Shared;"
        "float a[2] = {1, 2}; Arrays(a, a); $ a[0]; Two(a[1], a[(int)one]); $ a[1]; S s = {one}; Structs(s, s); $ s.x;",
        [11, 2, 2, 2, 11, 12, 11],
    ),
    "wide integers as floats": (
        "void Wide(out uint64_t w) { w = (uint64_t)In[1] << 40; }",
        "uint64_t w; Wide(w); int64_t n = -(int64_t)w; $ abs(n); $ max(w, 1); $ float3(w.xx, 1).y; $ (uint)(w + 5);"
        "w *= 0.5f; $ w; $ abs(-4294967296); $ one > 0 ? 8589934592 : 1;",
        [2**40, 2**40, 2**40, 5, 2**39, 2**32, 2**33],
    ),
    "zeros": (
        BY_REFERENCE + "struct S { uint z; };",
        "Set(G); S s = (S)0; bool2 above = uint2(5, 6) > s.z; $ above.y;",
        [1],
    ),
    "edge cases through a call": (
        BY_REFERENCE + "uint Divide(uint a, uint b) { return a / b; } uint Cut(float f) { return f; }",
        "Set(G); $ Divide(5, 0) >> 28; $ Cut(-1.5);",
        [15, 0],
    ),
    "assignments with a wider type": (
        "",
        "int n = seven; n *= 0.5; $ n; n += -0.5; $ n; uint u = seven; u /= 0.5; $ u; int2 v = seven; v *= 1.5; $ v.y;"
        "v.x *= 0.25; $ v.x; n = -6; n /= 2u; $ n >> 28; n = 16777217; n *= 1; n *= seven / 7; $ n & 1;",
        [3, 2, 14, 10, 2, 7, 1],
    ),
    "large literals": (
        "static const uint PRIME = 2654435761; static const uint MASK = PRIME & 0xF0000000;",
        "int i = seven; $ seven * 2654435761 >> 16; $ (2654435761) * seven.xx.y % 1000; $ i * 0xDE3779B1 >> 28;"
        "$ i < 3000000000; $ one * -4294967296; $ 2147483648 * 4; $ (seven + (4294967296 - 1)) / 2; $ MASK >> 28;"
        "$ ((uint2)seven * 2654435761).y >> 16;",
        [21380, 143, 1, 0, -(2**32), 2**33, 3, 9, 21380],
    ),
    "constant floats as integers": (
        "static const float K = -1.5; uint Same(uint x) { return x; }",
        "$ uint(-1.5); $ (uint)K; $ int(3e10) >> 28; uint u = 1 - 2.5; $ u; $ Same(K * 2); float f = K; $ uint(f);",
        [0, 0, 7, 0, 0, 0],
    ),
}
WITH_DXC = {
    "enums": (
        "enum E { A = 5, B = -2 }; enum U : uint { X = 0x80000000 };",
        "E e = one > 0 ? B : A; U u = one > 0 ? X : (U)0; $ A; $ e * 1.5; $ float2(1, e).y; $ u;",
        [5, -3, -2, 2**31],
    ),
    "a shift in a template": (
        "template <typename T> T Bit() { return (T)1 << 33; }",
        "$ Bit<uint>(); $ Bit<uint64_t>();",
        [2, 2**33],
    ),
    "functions with the names of intrinsics": (
        "float lit(float x) { return 9; } struct S { float InterlockedAdd64() { return 4; } };",
        "S s; float sincos = 2; $ lit(one); $ s.InterlockedAdd64() * sincos;",
        [9, 8],
    ),
    "a wide result in a float": (
        "void Wide(out uint64_t w) { w = (uint64_t)In[1] << 40; }",
        "float f; Wide(f); $ f;",
        [2**40],
    ),
}
BUILDS = {"optimized": {}, "debug": {"optimize": "none", "debug_info": True, "vulkan": "1.3"}}


@pytest.fixture(params=["dxc", "slang"])
def other(request, project):
    need_plugin(request.param)
    project.settings["compiler"] = request.param
    return request.param


def run(project, gpu, declarations, statements, bind=None, **settings):
    project.stages(SOURCE.format(declarations, statements.replace("$", "Out[at++] =")), **settings)
    given = {"t0": floats(*range(8)), "u0": bytes(4 * statements.count("$"))}
    return unpack("f", gpu.dispatch(project.bundle, given | (bind or {}))["u0"])


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize("case", EVERYWHERE)
def test_with_both(project, modern_gpu, other, case, build):
    *code, expected = EVERYWHERE[case]
    assert run(project, modern_gpu, *code, **BUILDS[build]) == pytest.approx(expected, 1e-5)


@pytest.mark.parametrize("case", WITH_DXC)
def test_with_dxc(project, modern_gpu, case):
    need_plugin("dxc")
    *code, expected = WITH_DXC[case]
    assert run(project, modern_gpu, *code, compiler="dxc") == expected


def test_an_error_keeps_its_line_in_code_that_is_rewritten(project, other):
    statements = "Out[0] = (1u <<\n33) + seven *\n2654435761 + lit(1, 2, 3).x;\nOut[1] = oops;"
    assert place(project.error(SOURCE.format("", statements))) == ("main.hlsl", 7)


def test_a_large_literal_needs_no_wide_integers(project, other):
    assert project.header(SOURCE.format("", "Out[0] = seven * 2654435761 + (3000000000 > -1);")).requires == ()


def test_an_int_becomes_a_half_whole(project, modern_gpu, other):
    statements = "int i = 40000 * one; half h = i; $ h; h = 0.5; h *= 1e5f * one; $ h;"
    assert run(project, modern_gpu, "", statements, native_16bit=True) == pytest.approx([40000, 50000], 1e-3)


GATHER = "T.GatherRed(S, float2(0.5, 0.5), int2(0, 0), int2(1, 0), int2(0, 1), int2(-2, -2){})"
TEXTURE = "Texture2D T : register(t1); SamplerState S : register(s0);"


def test_four_gather_offsets(project, modern_gpu, any_compiler):
    statements = f"float4 g = {GATHER.format('')}; $ g.x; $ g.y; $ g.z; $ g.w;"
    bind = {"t1": Texels(floats(*range(256)), 8, 8), "s0": NEAREST}
    assert run(project, modern_gpu, TEXTURE, statements, bind) == [140, 148, 144, 36]


def test_four_gather_offsets_share_a_status(project):
    need_plugin("dxc")
    statements = f"uint status; Out[0] = {GATHER.format(', status')}.x; Out[1] = CheckAccessFullyMapped(status);"
    stage = project.stages(SOURCE.format(TEXTURE, statements), compiler="dxc")["compute"]
    assert stage.disassemble().count("OpImageSparseGather") == 4


def test_signed_atomics_in_a_byte_address_buffer(project, modern_gpu, any_compiler):
    statements = "Raw.InterlockedMin(0, -(int)seven); Raw.InterlockedMin(4, 0u - seven); $ asint(Raw.Load(0));"
    statements += "uint old; Raw.InterlockedMax(0, 1, old); $ asint(old); $ asint(Raw.Load(0)); $ Raw.Load(4);"
    found = run(project, modern_gpu, "RWByteAddressBuffer Raw : register(u1);", statements, {"u1": bytes(8)})
    assert found == [-7, -7, -7, 0]


def test_slang_keeps_the_signs_of_other_widths(project, modern_gpu):
    need_plugin("slang")
    statements = """
        int64_t less = -(int64_t)seven; uint64_t most = less, old;
        Raw.InterlockedMin64(0, less); Raw.InterlockedMin64(8, most); Raw.InterlockedMax64(16, most);
        Raw.InterlockedMax64(24, less, old); Raw.InterlockedMax64(32, most, old);
        $ Raw.Load<int64_t>(0); $ Raw.Load<int64_t>(8); $ Raw.Load<int64_t>(16); $ Raw.Load<int64_t>(24);
        $ Raw.Load<int64_t>(32); $ countbits(int16_t(-one));"""
    declarations, bind = "RWByteAddressBuffer Raw : register(u1);", {"u1": bytes(40)}
    found = run(project, modern_gpu, declarations, statements, bind, compiler="slang", vulkan="1.2")
    assert found == [-7, 0, -7, 0, -7, 16]


@pytest.mark.parametrize("method", ["InterlockedMax64", "InterlockedMin64", "InterlockedAdd64"])
def test_dxc_refuses_wide_atomics_in_a_byte_address_buffer(project, method):
    need_plugin("dxc")
    error = project.error(SOURCE.format("RWByteAddressBuffer Raw;", f"Raw.{method}(0, 1ull << 40);"), compiler="dxc")
    assert (place(error), f"no 64-bit {method}" in error.message) == (("main.hlsl", 4), True)


@pytest.mark.parametrize("build", BUILDS)
def test_threads_store_neighbouring_halves(project, modern_gpu, other, build):
    source = """
        RWByteAddressBuffer Raw : register(u0);
        struct Pair { uint16_t a, b; };
        void Put(RWByteAddressBuffer to, uint at) { Pair pair = {uint16_t(at), 7}; to.Store<Pair>(34 + 4 * at, pair); }
        [numthreads(16, 1, 1)] void CS(uint at : SV_GroupIndex)
        {
            Raw.Store<uint16_t>(2 * at, uint16_t(at + 1));
            Put(Raw, at);
        }"""
    project.stages(source, native_16bit=True, **BUILDS[build])
    found = unpack("H", modern_gpu.dispatch(project.bundle, {"u0": struct.pack("<H", 99) * 50})["u0"])
    assert found == [*range(1, 17), 99, *(each for at in range(16) for each in (at, 7)), 99]


@pytest.mark.parametrize(
    ("declaration", "columns", "rows", "value"),
    [
        ("float2x3 m", 3, 2, "m[0].z, m[1].x"),
        ("float3x2 m", 2, 3, "m[0].y, m[2].x"),
        ("float1x3 m", 3, 1, "m._13, m._11"),
        ("float3x1 m", 1, 3, "m._11, m._31"),
        ("float2x2 m[2]", 4, 2, "m[1][0].y, m[0][1].x"),
    ],
)
def test_dxc_reads_a_matrix_attribute_by_columns(project, gpu, declaration, columns, rows, value):
    need_plugin("dxc")
    source = f"""
        struct Vertex {{ {declaration} : M; float4 p : POSITION; }};
        float4 VS(Vertex v, out float2 found : FOUND) : SV_Position
        {{ found = float2({value.replace("m", "v.m")}); return v.p; }}
        float4 PS(float2 found : FOUND) : SV_Target {{ return found.xyxy; }}"""
    used = project.stages(source, compiler="glslang")["vertex"].header.inputs  # it drops the other columns
    assert set(used) <= set(project.stages(compiler="dxc")["vertex"].header.inputs)
    attributes = {f"M{at}": [[10 * at + row for row in range(rows)]] * 3 for at in range(columns)}
    picture = gpu.draw(project.bundle, attributes | {"POSITION0": FULL_SCREEN})
    assert picture[0][0][0][:2] == pytest.approx((10 * (columns - 1), rows - 1))


def test_a_stored_vector_is_filled_through_a_call(project, modern_gpu, any_compiler):
    source = """
        RWTexture2D<float3> Three : register(u0); RWTexture2D<float4> Four : register(u1);
        void Put(RWTexture2D<float3> image) { image[uint2(0, 0)] = float3(2, 3, 4); }
        [numthreads(1, 1, 1)] void CS() { Put(Three); Four[uint2(0, 0)] = float4(2, 3, 0, 0); }"""
    project.stages(source)
    after = modern_gpu.dispatch(project.bundle, dict.fromkeys(("u0", "u1"), Texels(bytes(16), 1, 1)))
    assert unpack("f", after["u0"] + after["u1"]) == [2, 3, 4, 2, 2, 3, 0, 0]


@pytest.mark.parametrize("text", ["( ", ") ", "a < ", "1 << ", "- ", "x << y ", "( int ) ", "a . ", "= 1.5 ", "[ ( ] "])
def test_any_tokens_are_read_quickly(text):
    started = time.process_time()
    code = (text * 20_000 + "5000000000").replace(" ", "\n")
    assert Constants(code).rewritten()[0].count("\n") == code.count("\n")
    assert time.process_time() - started < 10


def test_an_element_as_an_argument_in_a_debug_build(project, modern_gpu, other):
    declarations = "struct S { float x, y; }; void Add(inout S s) { s.x += 1; }"
    statements = "S all[2] = {{1, 2}, {3, 4}}; Add(all[(int)one]); $ all[1].x;"
    assert run(project, modern_gpu, declarations, statements, **BUILDS["debug"]) == [4]
