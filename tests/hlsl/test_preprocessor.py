"""The cooker's own preprocessor."""

import pytest

from cooker.hlsl import chunks
from cooker.hlsl.preprocessor.run import preprocess
from support.project import place


def run(source, **files):
    return preprocess(f'#line 1 "#0"\n{source}\n', "pixel", lambda name, angled, depth: (name, files[name[:-2]]))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("#define F(a, ...) a(__VA_ARGS__)\nF(f) F(g, 1, (2, 3))", "f ( ) g ( 1 , ( 2 , 3 ) )"),
        ("#define F(a, rest...) f(a, ##rest)\nF(1) F(1, 2)", "f ( 1 ) f ( 1 , 2 )"),
        ("#define N(a, b, c, n, ...) n\n#define COUNT(...) N(__VA_ARGS__, 3, 2, 1)\nCOUNT(x) COUNT(x, y, z)", "1 3"),
        ('#define S(x) #x\n#define T(x) S(x)\n#define V 1 +  "\\n"\nS(V) T(V)', '"V" "1 + \\"\\\\n\\""'),
        ("#define J(a, b) a ## b\n#define N 3\nJ(t, N) J(, x) J(x, ) J(+, =) J(1, .5f)", "t3 x x += 1.5f"),
        ("#define A B + A\n#define B A\nA B", "A + A B + A"),
        ("#define f(x) x * g\n#define g(x) f(x)\nf(2)(9) f + 1", "2 * 9 * g f + 1"),
        ("#define M -\n#define E\n-M 1 +E+ 2", "- - 1 + + 2"),
        ("#define F(x) [x]\n#define G F\nG\n(1) F(F(2))", "[ 1 ] [ [ 2 ] ]"),
        ("#define F(a, b) a b\nF(1,\n#if 0\n2\n#else\n3\n#endif\n) __LINE__", "1 3 8"),
        ("#define LONG 1 \\\n + 2 /* a\nb */ + 3 // c \\\nd\nLONG na\\\nme __LINE__", "1 + 2 + 3 name 6"),
        ('"// no" \'"\' /* " */ a', '"// no" \'"\' a'),
        ("#if 0\n#error don't\n#bogus\n#if (\n#endif\n#elif 0\n#else\nyes\n#endif", "yes"),
        ("#define X\n#undef X\n#ifndef X\nyes\n#endif\n#\n#pragma message('x')", "yes"),
        ("#define ORDER row_major\n#pragma pack_matrix(ORDER)", "#pragma pack_matrix( row_major )"),
        ("#define J(a, b) a##b\n#define FRESH J(v, __COUNTER__)\nFRESH FRESH\n#if 1\nFRESH\n#endif", "v0 v1 v2"),
        ('#define QUIET _Pragma("dxc diagnostic push")\na QUIET b', "a b"),
        ("VULKAN GL_FRAGMENT_SHADER GL_VERTEX_SHADER", "100 1 GL_VERTEX_SHADER"),
    ],
)
def test_expansion(source, expected):
    for _ in range(2):  # the second time from memory
        result = run(source)
        assert (" ".join(chunks.tokenize(result.text)[0]), result.diagnostics) == (expected, ())


@pytest.mark.parametrize(
    "condition",
    [
        "1 + 2 * 3 == 7 && (1 << 40) > 0 && -7 / 2 == -3 && -7 % 2 == -1",
        "-1 > 0u && 0xFFFFFFFF > 0 && 010 == 8 && 'A' == 65 && ~0 == -1",
        "defined(ONE) && defined ONE && !defined(TWO) && !TWO && HAS_ONE && TWICE(ONE) == 2",
        "(0 && 1 / 0) == 0 && (1 || 1 / 0) && (1 ? 2 : 1 / 0) == 2 && true && !false",
    ],
)
def test_conditions(condition):
    macros = "#define ONE 1\n#define HAS_ONE defined(ONE)\n#define TWICE(x) (2 * x)\n"
    result = run(f"{macros}#if {condition}\nyes\n#endif\n#if !({condition})\nno\n#endif")
    assert (chunks.tokenize(result.text)[0], result.diagnostics) == (["yes"], ())


def test_a_pragma_that_changes_the_layout_is_not_lost_in_an_operator():
    [error] = run("#define DO(x) _Pragma(#x)\nDO(pack_matrix(row_major))").diagnostics
    assert (error.line, "write a #pragma line" in error.message) == (2, True)


def test_a_remembered_expansion_follows_every_macro_that_it_consulted():
    header = "#define PICK(x) VALUE_##x\n#define OUTER INNER\nPICK(A) OUTER\n#if OUTER == 2\ntwo\n#endif"
    for defines, expected in [
        ("", "VALUE_A INNER"),
        ("#define VALUE_A 1", "1 INNER"),
        ("#define INNER 2", "VALUE_A 2 two"),
        ("#define INNER DEEP\n#define DEEP 3", "VALUE_A 3"),
        ("#define INNER DEEP\n#define DEEP 2", "VALUE_A 2 two"),
    ]:
        assert " ".join(chunks.tokenize(run(f'{defines}\n#include "a.h"', a=header).text)[0]) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#if 1", "has no #endif"),
        ("#endif", "has no #if"),
        ("#if 1.5\n#endif", "unexpected '1.5'"),
        ("#if F(1)\n#endif", "no macro with parameters"),
        ("#if 1 / 0\n#endif", "divides by zero"),
        ("#if\n#endif", "ends too soon"),
        ("#define M(a, a) a", "distinct names"),
        ("TWO(1)", "takes 2 arguments, not 1"),
        ("TWO(1,\n2", "never end"),
        ("/* open", "never ends"),
        ("#include nothing", "#include needs"),
        ("#inclde <a>", "unknown directive #inclde"),
        ("#error stop here", "stop here"),
        ("#define GIVEN 2", "the manifest or the config defines it"),
        (f"{'TWO(' * 300}1{', 1)' * 300}", "nested more than"),
    ],
    ids=lambda each: each[:20],
)
@pytest.mark.parametrize("file", ["main.hlsl", "once.hlsli"])
def test_a_fault_is_at_its_line(project, file, text, message):
    project.add('#include "once.hlsli"\nvoid PS() {}', defines={"GIVEN": 1})
    project.write(file, f"#pragma once\n#define TWO(a, b) a\n{text}\n")
    error = project.error()
    assert (message in error.message, place(error)) == (True, (file, 3))


def test_a_macro_may_name_an_include(project, any_compiler):
    project.write("size.hlsli", "#define SIZE(...) __VA_ARGS__")
    source = (
        "#define QUOTE(x) #x\n#define FILE QUOTE(size.hlsli)\n#include FILE\n[numthreads(SIZE(2, 3, 4))] void CS() {}"
    )
    assert project.header(source).workgroup_size == (2, 3, 4)


def test_a_redefinition_warns(project):
    project.add("#define N 1\n#define N  1\n#define N 2\n#warning look\n[numthreads(N, 1, 1)] void CS() {}")
    assert [place(each)[1] for each in project.cook().diagnostics] == [3, 4]
    assert project.header().workgroup_size == (2, 1, 1)
