"""Arithmetic gives Direct3D's values on the driver. The inputs come from a buffer, so nothing is folded by chance."""

import math

import pytest

from support.gpu import floats, unpack

SOURCE = """
RWStructuredBuffer<float4> Out : register(u0);
RWByteAddressBuffer Bytes : register(u1);
RWStructuredBuffer<int> Ints : register(u2);
StructuredBuffer<float> In : register(t0);
StructuredBuffer<uint> Words : register(t1);
struct Particle { float3 position; float3 velocity; int age; };
StructuredBuffer<Particle> Particles : register(t2);
typedef float2x2 Basis;
static float total;
static uint seed = 1;
uint Next() { return seed = seed * 3 + 1; }
uint Same(uint x) { return x; }
float Two() { return 2; }
static float two = Two();
static const float Pi = 3;
namespace Rough { static const float Pi = 2; float Twice() { return 2 * Pi; } float Area() { return Twice() / 2; } }
void Bump(inout float x) { x += 1; }
RWTexture2D<float> Texels;
groupshared int Shared;
uint SizeOf(RWByteAddressBuffer buffer) { uint size; buffer.GetDimensions(size); return size; }
[numthreads(1, 1, 1)] void CS()
{
    float one = In[0], half_ = In[1], zero = In[2], nan = In[3];
    int ten = (int)In[4];
    STATEMENTS
    Out[0] = float4(VALUES);
}
"""
EVERYWHERE = {
    "fmod": ("", "fmod(-5 * one, 3), fmod(5.5 * one, -2), fmod(-7.5, 2), -5.5 * one % 2", (-2, 1.5, -1.5, -1.5)),
    "constant remainder": ("const float k = -7.5;", "7.5 % 2, k % 2, -7 % 2, 7 % -2", (1.5, -1.5, -1, 1)),
    "signed remainder": ("int2 v = int2(ten, -ten); v %= 4;", "v, -ten % -4, -ten / 4", (2, -2, -2, -2)),
    "shifts": ("uint u = ten;", "1u << (u + 23), u << 33, -ten >> 33, 0", (2, 20, -5, 0)),
    "NaN": ("", "saturate(nan), max(nan, 1), min(1, nan), nan != nan", (0, 1, 1, 1)),
    "round": ("", "round(half_), round(2.5 * one), round(-1.5 * one), round(3.5)", (0, 2, -2, 4)),
    "statics": ("total += one;", "total, 0, 0, 0", (1, 0, 0, 0)),
    "integer mad": ("", "mad(ten, 2, 1), mad(half_, 2.0, 1.0), 0, 0", (21, 2, 0, 0)),
    "sign": ("", "sign(-half_) / 2, (sign(zero) + 1) / 2, sign(-half_) / 2.0, sign(one)", (0, 0, -0.5, 1)),
    "matrix *": ("float2x2 m = {1, 2 * one, 3, 4}; m = m * m;", "m[0], m[1]", (1, 4, 9, 16)),
    "matrix *=": ("Basis m = {1, 2 * one, 3, 4}; m *= -m;", "m[0], m[1]", (-1, -4, -9, -16)),
    "constant matrix *": ("const float2x2 k = {1, 2, 3, 4}; float2x2 m = k * k;", "m[0], m[1]", (1, 4, 9, 16)),
    "mul of a product": ("float2x2 k = {1, one, 0, 2}, m = mul(k * k, k * 1.0);", "m[0], m[1]", (1, 3, 0, 8)),
    "matrix from int": ("float2x2 m = (float2x2)3, k = (float2x2)-ten;", "m[1], k[1]", (3, 3, -10, -10)),
    "any and all": ("", "any(zero), any(half_), all(int2(ten, 1)), all(float2(one, zero))", (0, 1, 1, 0)),
    "ldexp": ("", "ldexp(3 * one, 2.0), ldexp(float2(1, 2), one.xx), 0", (12, 2, 4, 0)),
    "large literal": ("", "0x80000000 > 0, 4294967295 > 0, 0xFFFFFFFF >> 28, -2147483648 < 0", (1, 1, 15, 1)),
    "dimensions": (
        "uint count, stride, words, four; Particles.GetDimensions(count, stride); Words.GetDimensions(words, four);",
        "count * 100 + stride, words * 100 + four, SizeOf(Bytes), 0",
        (228, 304, 16, 0),
    ),
}
WITH_GLSLANG = {
    "int *= float": (
        "int a = ten, b = ten, c = ten; uint d = ten; a *= half_; b /= 2.5; c += -half_; d *= 1.5;",
        "a, b, c, d",
        (5, 4, 9, 15),
    ),
    "*= in other places": (
        "int a[2] = {1, 2}; a[ten - 9] *= 1.5; Ints[0] = 10; Ints[0] *= half_; Particle p; p.age = 10;"
        "if (one > 0) p.age /= 2.5; else p.age = 0; int n = 0; for (int k = 8; k > 1; k *= 0.75) n++;",
        "a[1], Ints[0], p.age, n",
        (3, 5, 4, 5),
    ),
    "+= with side effects": (
        "seed += Next(); int a[2] = {4, 4}; a[Same(1)] *= half_;",
        "seed, a[1], 0, 0",
        (8, 2, 0, 0),
    ),
    "wide stores": (
        "Bytes.Store2(0, uint2(5, 6)); if (one > 0) Bytes.Store2(0, Bytes.Load2(0).yx); Bytes.Store2(8, Next());",
        "Bytes.Load4(0)",
        (6, 5, 4, 4),
    ),
    "namespaces and initializers": ("", "Rough::Area(), Pi, two, Rough::Pi", (2, 3, 2, 2)),
    "other spellings": (
        "Basis m = (Basis)3, k = (matrix<float, 2, 2>)ten;",
        "m[1].y, k[1].y, countbits(ten) - 4 < 0, 0x080000000L > 0",
        (3, 10, 0, 1),
    ),
    "compare and store": (
        "Shared = 1; InterlockedCompareStore(Shared, 1, -2); Bytes.InterlockedCompareStore(0, 0, 7);",
        "Shared, Bytes.Load(0), 0, 0",
        (-2, 7, 0, 0),
    ),
    "a side effect in a target": (
        "int a[2] = {4, 6}, i = 0, b[4] = {1, 2, 8, 4}, j = 1; a[i++] *= half_; b[j <<= 1] *= half_;",
        "a[0], i, b[2], j",
        (2, 1, 4, 2),
    ),
    "a side effect in an argument that is used twice": (
        "uint2 bits = f32tof16(float2(Next(), 1)); float2x2 m = (float)Next(); seed *= Next() * 0.5;",
        "f16tof32(bits.x), m[0].x, m[1].y, seed",
        (4, 13, 13, 800),
    ),
    "lit": ("", "lit(half_, half_, 2).yz, lit(-one, half_, 2).yz", (0.5, 0.25, 0, 0)),
    "atomics with int literals": (
        "uint before; int old; Bytes.InterlockedAdd(0, 5, before); Bytes.InterlockedAdd(0, 2, old);"
        "Bytes.InterlockedMin(4, -ten); Bytes.InterlockedCompareExchange(8, 0, 9, before);",
        "Bytes.Load(0), old, asint(Bytes.Load(4)), Bytes.Load(8)",
        (7, 5, -10, 9),
    ),
}


def source_of(statements, values):
    return SOURCE.replace("STATEMENTS", statements).replace("VALUES", values)


def evaluate(project, gpu, statements, values, **settings):
    project.stages(source_of(statements, values), **settings)
    inputs = {"t0": floats(1, 0.5, 0, float("nan"), 10), "t1": bytes(12), "t2": bytes(56)}
    return unpack("f", gpu.dispatch(project.bundle, inputs | dict.fromkeys(("u0", "u1", "u2"), bytes(16)))["u0"])


@pytest.mark.parametrize("case", EVERYWHERE)
def test_with_each_compiler(project, gpu, any_compiler, case):
    *code, expected = EVERYWHERE[case]
    assert evaluate(project, gpu, *code) == pytest.approx(expected)


@pytest.mark.parametrize("case", WITH_GLSLANG)
def test_with_glslang(project, gpu, case):
    *code, expected = WITH_GLSLANG[case]
    assert evaluate(project, gpu, *code) == pytest.approx(expected)


@pytest.mark.parametrize("case", [*EVERYWHERE, *WITH_GLSLANG])
def test_in_a_debug_build(project, gpu, case):
    *code, expected = (EVERYWHERE | WITH_GLSLANG)[case]
    assert evaluate(project, gpu, *code, optimize="none", debug_info=True, vulkan="1.3") == pytest.approx(expected)


def test_precise_keeps_what_an_optimizer_may_simplify(project, gpu):
    """Without it, Direct3D too makes 1 of `x / x`, and 0 of `x - x`."""
    statements = "float x = Zero(one), huge = 1 / x; precise float2 p = float2(x / x, huge - huge);"
    project.stages("float Zero(float one) { return one - 1; }" + source_of(statements, "p, 0, 0"))
    found = unpack("f", gpu.dispatch(project.bundle, {"t0": floats(1), "u0": bytes(16)})["u0"])
    assert [math.isnan(each) for each in found] == [True, True, False, False]


def test_a_function_of_the_users_keeps_its_meaning(project, gpu):
    own = "float lit(float a, float b, float c) { return a + b + c; }\n"
    project.stages(own + source_of("float sign = 2;", "lit(one, 2, 3), sign / 4, 0, 0"))
    assert unpack("f", gpu.dispatch(project.bundle, {"t0": floats(1), "u0": bytes(16)})["u0"]) == [6, 0.5, 0, 0]


def test_integer_remainders_still_size_arrays(project):
    header = project.header("""
        static const int N = 7 % 4;
        cbuffer C { float4 values[N % 4 + 1]; };
        float4 PS() : SV_Target { return values[0]; }
    """)
    assert header.descriptors[0].size == 64
