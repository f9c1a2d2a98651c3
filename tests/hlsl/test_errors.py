"""Errors are in the user's words, at a line and a column."""

import random

import pytest

from cooker.base.notes import ShaderFault
from cooker.glslang.compile import compile_unit
from cooker.hlsl import chunks
from cooker.model.compiler import Unit
from support import values
from support.programs import INPUTS, Program, spelt
from support.project import place

SOURCE = """\
struct S {{ float a; int2 b; }}; cbuffer C {{ float4 K; }}; Texture2D T; SamplerState P; StructuredBuffer<S> B; \
RWStructuredBuffer<float> Out; {}
[numthreads(1, 1, 1)] void CS()
{{ float3 v = K.xyz; S s = B[0]; {} Out[0] = v.x; }}
"""
# A ^ stands before the token that gets the blame.
ERRORS = [
    ("", "float4 w = ^v;", "cannot convert float3 to float4"),
    ("", "s = ^0;", "cannot convert int to S: it needs a cast"),
    ("", "v = ^(float3)K.xy;", "cannot convert float2 to float3"),
    ("", "float2x2 m = 1; v = v ^* m;", "did you mean mul()?"),
    ("", "v = v ^& 1;", "'&' needs integers, not float3"),
    ("", "if (^v) return;", "use any() or all()"),
    ("struct Q { float x; Q Two()[^2]; float y; };", "Q q;", "Q is not complete here"),
    ("", "v = ^vv;", "unknown name 'vv'"),
    ("", "v = ^normalise(v);", "did you mean 'normalize'?"),
    ("", "^flaot3 w;", "unknown type 'flaot3'; did you mean 'float3'?"),
    ("", "v.x = s.^c;", "S has no member 'c'"),
    ("", "v.x = v.^w;", "float3 has no component 'w'"),
    ("", "v.x = v^[3];", "the index 3 is outside float3"),
    ("", "v.xx ^= 1;", "names a component twice"),
    ("", "K.x ^= 1;", "'K' is a uniform"),
    ("", "B[0].a ^= 1;", "a StructuredBuffer is read-only"),
    ("", "const float c = v.x; c^++;", "'c' is const"),
    ("", "float ^v;", "'v' is already declared here"),
    ("", "float w[3] = ^{1, 2};", "float[3] needs 3 values, not 2"),
    ("", "int n = v.x; float w[^n];", "must be a constant"),
    ("", "switch (s.b.x) { case 1: ^case 1: break; }", "two labels for 1"),
    ("", "switch (s.b.x) { case s.b.^y: break; }", "a case must be a constant"),
    ("", "^break;", "not in a loop"),
    ("", "v = ^1 v = 2;", "expected ';' after '1'"),
    ("", "v = (1 + ^);", "expected a value, not ')'"),
    ("", "v = ^1x;", "'1x' is not a valid number"),
    (
        "float F(int a); float F(float2 a, out S b);",
        "^F(s);",
        "the candidates are float F(int); float F(float2, out S)",
    ),
    ("void F(int a, float b) {} void F(float a, int b) {}", "^F(1u, 1u);", "F(uint, uint) is ambiguous"),
    ("void F(out float x) { x = 1; }", "F(^1);", "it is a constant"),
    ("float F();", "^F();", "float F() is declared, but never defined"),
    ("void F(); void G() { F(); } void F() { ^G(); }", "G();", "no recursion: G -> F -> G"),
    ("struct A { int a; struct B { int b; int F() { return ^a; } }; };", "A::B b; v = b.F();", "needs an object"),
    ("", "struct L { float F() { return ^v.x; } } l; v = l.F();", "of the function around this struct"),
    ("void F(inout uint n) { InterlockedAdd(^n, 1); }", "uint n; F(n);", "works on groupshared memory"),
    ("float ^F() {}", "F();", "has no 'return'"),
    ("", "v = ^cross(K.xy, v);", "cannot call cross(float2, float3)"),
    ("", "v = T.^Sample(P);", "float4 Sample(SamplerState sampler, float2 coordinates)"),
    ("", "v = T.^Fetch(0);", "Texture2D has no method 'Fetch'"),
    ("", "v = T.SampleLevel(P, 0, 0, ^int2(8, 0));", "from -8 to 7"),
    ("", "uint n; InterlockedAdd(^n, 1);", "works on groupshared memory"),
    ("", "v = ^tex2D(P, v.xy);", "'tex2D': it is Direct3D 9's"),
    ("", "^float16_t h;", "'float16_t' needs 16-bit types: set 'native_16bit: true'"),
    ("", "^HitObject hit;", "'HitObject': it is part of Shader Model 6.9"),
    ("[[vk::ext_instruction(1)]] float Undefined();", "v = ^Undefined();", "lacks inline SPIR-V"),
    ("struct O { float x; ^O(float y) { x = y; } };", "O o;", "HLSL has no constructors"),
    ("void Set(float ^&x) { x = 1; }", "Set(v.x);", "declare a parameter 'inout'"),
    ("struct O { O operator+(O o) { return o; } };", "O o; o ^+= o;", "write 'a = a + b'"),
    ("struct O { float operator[](int i) { return i; } };", "O o; o[0] ^= 1;", "the result of operator[]"),
    ('^_Static_assert(sizeof(float2) == 4, "two" " words");', "", "this static assertion fails: two words"),
    ("", "^_Static_assert(1 > 2);", "this static assertion fails"),
    ('template<int N> struct O { ^static_assert(N < 2, "few"); };', "O<1> a; O<2> b;", "fails: few (in O<2>"),
    ("", "v = ^ddx(v);", "needs derivatives, so [numthreads] needs"),
    ("", "if (v.y) ^discard;", "only a pixel stage can discard"),
    ("", "v = T.^SampleLevel(P, 0, 0, s.b);", "offset must be a constant"),
    ("", "Texture2D t; ^v = t[s.b].xyz;", "before anything is assigned"),
]


@pytest.mark.parametrize(("declarations", "statements", "message"), ERRORS, ids=[each[2] for each in ERRORS])
def test_an_error_has_its_place_and_cause(project, declarations, statements, message):
    marked = SOURCE.format(declarations, statements)
    before = marked[: marked.index("^")].split("\n")
    error = project.error(marked.replace("^", ""))
    assert message in error.message
    assert (error.line, error.column) == (len(before), len(before[-1]) + 1)


def test_a_token_from_a_macro_is_at_the_macro(project):
    error = project.error(
        "#define TWICE(x) (2 * oops)\nfloat4 PS() : SV_Target {\n\t/* c */ return 1 + TWICE(3) + 1; }"
    )
    assert str(error).endswith("main.hlsl:3:21: error: unknown name 'oops'")


def test_what_the_optimizer_removes_is_no_error(project):
    function = "float Slope(float x, bool can) { if (can) return ddx(x); return 0; }"
    assert project.stages(SOURCE.format(function, "v = Slope(v.x, false);"))


@pytest.mark.parametrize(
    ("declarations", "statements", "message"),
    [
        ("float F(float x) { if (x > 0) return 1; }", "v = F(v.x);", "may end without returning"),
        ("", "int i = 5; for (int i = 0; i < 3; i++); v = i;", "variable of the 'for' loop above"),
        ("", "v = T.Sample(P, v.xy).xyz;", "samples level 0"),
    ],
)
def test_warnings(project, declarations, statements, message):
    project.add(SOURCE.format(declarations, statements))
    [warning] = project.cook().diagnostics
    assert message in warning.message


def test_wave_operations_need_vulkan_1_1(project):
    assert "vulkan: 1.1" in project.error(SOURCE.format("", "v = WaveActiveSum(v);"), vulkan="1.0").message


LIMITS = {
    "parentheses": (lambda n: ("", f"v = {'(' * n}v{')' * n};"), 900, "nested more than"),
    "blocks": (lambda n: ("", f"{'{' * n}v++;{'}' * n}"), 900, "nested more than"),
    "signs": (lambda n: ("", f"v = {'- ' * n}v;"), 900, "nested more than"),
    "else if": (lambda n: ("", " else ".join(f"if (s.b.x == {at}) v = {at};" for at in range(n))), 200, "nested more"),
    "terms": (lambda n: ("", f"v.x = {' + '.join(['v.y'] * (n // 2))};"), 9000, "operators: split it"),
    "calls": (
        lambda n: ("void F0() {}" + "".join(f"void F{at + 1}() {{ F{at}(); }}" for at in range(n)), f"F{n}();"),
        200,
        "calls are nested",
    ),
    "structs": (
        lambda n: (
            "struct N0 { int a; };" + "".join(f"struct N{at + 1} {{ N{at} a; }};" for at in range(n)),
            f"N{n} n = (N{n})s.a;",
        ),
        50,
        "nested more than",
    ),
}


@pytest.mark.parametrize("kind", LIMITS)
def test_limits(project, kind):
    code_of, allowed, message = LIMITS[kind]
    assert project.stages(SOURCE.format(*code_of(allowed)))
    error = project.error(SOURCE.format(*code_of(max(2 * allowed, 1100))))
    assert (message in error.message, place(error)[0]) == (True, "main.hlsl")


@pytest.mark.parametrize("seed", range(6))
def test_damaged_code_cooks_or_gets_an_error_of_ours(seed):
    rng, program = random.Random(seed), Program(seed)
    source = values.source_of("\n".join(program.declarations), f"Found[0] = {program.entry}();", INPUTS)
    tokens = chunks.tokenize(spelt(source))[0]
    for _ in range(40):
        damaged, at = list(tokens), rng.randrange(len(tokens))
        damaged[at : at + rng.randint(0, 2)] = rng.choices(tokens, k=rng.randint(0, 2))
        try:
            assert compile_unit(Unit("\n".join(damaged), "compute", "CS", False, 1, "d3d", False)).spirv
        except ShaderFault as fault:
            assert "internal" not in fault.note.message
            assert fault.note.token is None or fault.note.token < len(damaged)
