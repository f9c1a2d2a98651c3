"""The edge cases of arithmetic that Direct3D defines, with every compiler."""

import math
import random
import struct

import pytest

from support import dxil, values
from support.tools import need_plugin
from support.values import bits_of

NAN, INF, ONES = math.nan, math.inf, 2**32 - 1

# An expression on a, b and c. Then their type, and each case as their values and the result.
CASES = {
    "(uint)a": ("float", [(-1, 0), (NAN, 0), (2.0**32, ONES), (INF, ONES), (4294967040.0, 4294967040), (7.9, 7)]),
    "(int)a": ("float", [(NAN, 0), (2.0**31, 2**31 - 1), (-3e9, -(2**31)), (-INF, -(2**31)), (-7.9, -7)]),
    "uint2(float2(a, 1) * 2).x": ("float", [(-5, 0), (3e9, ONES)]),
    "(uint)(double)a": ("float", [(-1, 0), (5e9, ONES), (NAN, 0)]),
    "a / b": ("uint", [(7, 0, ONES), (0, 0, ONES), (7, 2, 3)]),
    "(uint2(a, 9) % uint2(b, 2)).x": ("uint", [(7, 0, ONES), (7, 4, 3)]),
    "f32tof16(a)": (
        "float",
        [(1.0009, 0x3C00), (-1.0009, 0xBC00), (1e6, 0x7BFF), (INF, 0x7C00), (1.9 * 2**-24, 1), (0.5, 0x3800)],
    ),
    "f32tof16(float2(1, a)).y": ("float", [(2047.9, 0x67FF)]),
    "asuint(clamp(a, b, c))": ("float", [(5, 3, 1, bits_of(1)), (0, 3, 1, bits_of(1)), (NAN, 2, 3, bits_of(2))]),
    "clamp(a, b, c)": ("int", [(5, 3, 1, 1), (-5, 3, -1, -1), (2, 1, 3, 2)]),
    "clamp((uint)a, (uint)b, (uint)c)": ("uint", [(0, 3, 1, 1)]),
    "asuint(smoothstep(a, b, c))": ("float", [(4, 0, 1, bits_of(0.84375)), (2, 2, 3, bits_of(1)), (2, 2, 1, 0)]),
    "asuint(smoothstep(a, a, b))": ("float", [(0.5, 1, bits_of(1)), (0.5, 0.5, 0)]),
    "0 - (a / 3)": ("uint", [(7, -2)]),
    "asuint(min(a, b))": ("float", [(1, NAN, bits_of(1)), (NAN, 2, bits_of(2))]),
    "asuint(max(a, b))": ("float", [(1, NAN, bits_of(1)), (NAN, 2, bits_of(2))]),
    "asuint(Split(a).x)": ("float", [(-6, bits_of(0.75)), (0, 0), (INF, bits_of(0.5))]),
    "(int)Split(a).y": ("float", [(-6, 3), (0, 0), (0.25, -1), (INF, 129)]),
}
SPLIT = """
#ifdef __SLANG__
#define EXPONENT int
#else
#define EXPONENT float
#endif
float2 Split(float x) { EXPONENT exponent; float mantissa = frexp(x, exponent); return float2(mantissa, exponent); }
"""
SETTINGS = {"optimized": {}, "small": {"optimize": "size"}, "debug": {"optimize": "none", "debug_info": True}}


def word_of(type, number):
    return bits_of(number) if type == "float" else number % 2**32


@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize("is_constant", [False, True], ids=["computed", "folded"])
def test_each_edge_case(project, modern_gpu, any_compiler, is_constant, settings):
    """The optimizer sees the constants only once it has inlined the function that they are passed to."""
    functions, statements, words, expected = [SPLIT], [], [], []
    for number, (expression, (type, cases)) in enumerate(CASES.items()):
        functions.append(f"uint Case{number}({type} a, {type} b, {type} c) {{ return {expression}; }}")
        for *operands, result in cases:
            given = [word_of(type, each) for each in (*operands, 0, 0)[:3]]
            texts = [f"{word}u" if is_constant else f"Given[{len(words) + at}]" for at, word in enumerate(given)]
            statements.append(f"Found[{len(expected)}] = Case{number}({', '.join(f'as{type}({t})' for t in texts)});")
            words += given
            expected.append((expression, repr(operands), result % 2**32))
    source = values.source_of("\n".join(functions), "\n".join(statements), 1)
    found = values.results(project, modern_gpu, source, words, len(expected), **SETTINGS[settings])
    assert [(*case[:2], each) for case, each in zip(expected, found, strict=True)] == expected


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("(uint)-1.5f", 0),
        ("(uint)1e10f", ONES),
        ("(int)-1e10f", 2**31),
        ("7u / (word0 * 0)", ONES),
        ("-((word0 + 6) / 3)", 2**32 - 2),
        ("f32tof16(1.0009f)", 0x3C00),
        ("asuint(clamp(5.0f, 3.0f, 1.0f))", bits_of(1)),
        ("asuint(min(1.0f, asfloat(0x7FC00000u)))", bits_of(1)),
        ("asuint(max(asfloat(0x7FC00000u), 1.0f))", bits_of(1)),
        ("asuint((float)abs(asdouble(0u, word0 - 1)))", 0),
    ],
)
def test_constants_in_the_source(project, gpu, expression, result):
    assert values.results(project, gpu, values.source_of("", f"Found[0] = {expression};", 1), [1], 1) == [result]


@pytest.mark.parametrize("number", [-6.0, 0.0, 0.3, 1e30])
def test_frexp_is_that_of_dxil(project, gpu, number):
    need_plugin("dxc")
    code = f"RWStructuredBuffer<float> Out; {SPLIT} [numthreads(1, 1, 1)] void CS() {{ Out[0] = Split({number}).x; }}"
    source = values.source_of(SPLIT, "Found[0] = asuint(Split(asfloat(word0)).x);", 1)
    assert values.results(project, gpu, source, [bits_of(number)], 1) == [bits_of(dxil.stored(code)[0])]


@pytest.mark.parametrize("symbol", "/%")
def test_a_division_by_a_specialization_constant(project, gpu, any_compiler, symbol):
    source = values.source_of("[[vk::constant_id(1)]] const uint A = 0;", f"Found[0] = 7u {symbol} A;", 1)
    assert values.results(project, gpu, source, [0], 1) == [ONES]


def test_halves_round_toward_zero(project, gpu):
    rng = random.Random(1)
    words = [bits_of(rng.uniform(-2, 2) * 2.0 ** rng.randrange(-26, 15)) for _ in range(500)]
    source = values.source_of("", "for (uint i = 0; i < 500; i++) Found[i] = f32tof16(asfloat(Given[i]));", 1)
    for word, half in zip(words, values.results(project, gpu, source, words, len(words)), strict=True):
        below, above = (abs(struct.unpack("<e", struct.pack("<H", each))[0]) for each in (half, half + 1))
        assert below <= abs(values.float_of(word)) < above


GUARDED = "cbuffer C {{ float x; uint n; }}; uint PS(float4 p : SV_Position) : SV_Target {{ {} }}"


def selects(project, code, **settings):
    return project.stages(GUARDED.format(code), **settings)["pixel"].disassemble().count("OpSelect ")


@pytest.mark.parametrize(
    "code",
    [
        "return p.x;",
        "int2 at = p.xy * 0.5 + 3; return at.x + at.y;",
        "float share = saturate(x); return share * 255 + 0.5;",
        "return min(max(x, 0), 100);",
        "return n / 3 + n % (n | 1) + 9 / max(n, 1) + n / (1u << (n & 7));",
        "return (n & 255) * 0.5;",
    ],
)
def test_no_guard_where_the_operands_show_that_it_is_needless(project, any_compiler, code):
    assert selects(project, code) == 0


@pytest.mark.parametrize(
    "code", ["return x;", "return p.z;", "return saturate(x) * 5e9;", "return 9 / n;", "return 9 / (n + 1);"]
)
def test_a_guard_where_they_do_not_unless_arithmetic_is_native(project, any_compiler, code):
    assert (selects(project, code), selects(project, code, arithmetic="native")) == (1, 0)


def test_a_shader_sets_its_own_arithmetic(project):
    project.add(GUARDED.format("return x;"), arithmetic="native")
    assert "OpSelect " not in project.stages()["pixel"].disassemble()


def random_bounded(rng, depth):
    if not depth:
        return rng.choice(["x", "saturate(x)", "(float)(word0 & 255)", "frac(x)", "-3.5f", "1e9f", "step(x, 1)"])
    a, b = random_bounded(rng, depth - 1), random_bounded(rng, rng.randrange(depth))
    forms = ["({} + {})", "({} - {})", "({} * {})", "min({}, {})", "max({}, {})", "abs({})", "floor({})", "(- {})"]
    return rng.choice([*forms, "clamp({}, {}, 9)", "(word0 & 1 ? {} : {})"]).format(a, b)


@pytest.mark.parametrize("x", [NAN, INF, -INF, -1e30, 5e9, -0.5, 300.0])
def test_a_guard_that_is_left_out_changes_no_result(project, gpu, x):
    """Each float is stored as well, so the test can convert the very value that the shader did."""
    rng = random.Random(7)
    lines = [
        f"{{ precise float v = {random_bounded(rng, 2)}; Found[{3 * at}] = asuint(v); "
        f"Found[{3 * at + 1}] = (uint)v; Found[{3 * at + 2}] = (int)v; }}"
        for at in range(150)
    ]
    source = values.source_of("", "float x = asfloat(word0);\n" + "\n".join(lines), 1)
    found = values.results(project, gpu, source, [bits_of(x)], 3 * len(lines))
    for at, line in enumerate(lines):
        v = 0 if math.isnan(v := values.float_of(found[3 * at])) else v
        expected = [int(min(max(v, 0), ONES)), int(min(max(v, -(2**31)), 2**31 - 1)) % 2**32]
        assert found[3 * at + 1 : 3 * at + 3] == expected, line
