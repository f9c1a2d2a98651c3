"""Short sources that stand for a great deal of code."""

import pytest

from cooker.spirv.module import Module
from support import values
from support.project import place
from support.tools import need_plugin

STEP = "x = sin(x + i);"
DOUBLING = "float f0(float x) { return sin(x); }\n" + "".join(
    f"float f{at}(float x) {{ return f{at - 1}(f{at - 1}(x)); }}\n" for at in range(1, 25)
)


def pixel(body, before=""):
    return f"{before}\nfloat4 PS(float4 p : SV_Position) : SV_Target {{ float x = p.x;\n{body}\nreturn x; }}"


@pytest.mark.parametrize(
    ("body", "steps"),
    [
        (f"[unroll] for (int i = 0; i < 1000000; i++) {STEP}", "1,000,000"),
        (f"[unroll] for (uint i = 0; i <= 32768; ++i) {STEP}", "32,769"),
        (f"int i; [unroll] for (i = 1000000; i > 0; i -= 3) {STEP}", "333,334"),
        (f"int n = 1000, i = 0; [unroll] while (i < n * n) {{ {STEP} i++; }}", "1,000,000"),
        (f"[unroll] for (int j = 0; j < 1000; j++)\n[unroll] for (int i = 0; i < 1000; i++) {STEP}", "1,000,000"),
        ("[unroll] for (int j = 0; j < 1000; j++) x = Sum(x, 500);", "500,000"),
        ("x = Sum(x, 20000) + Sum(p.y, 20000);", "40,000"),
    ],
)
def test_a_huge_unroll_is_refused_at_its_line(project, body, steps):
    function = f"float Sum(float x, int n) {{ [unroll] for (int i = 0; i < n; i++) {STEP} return x; }}"
    error = project.error(pixel(body, function))
    assert (place(error), f"makes {steps} steps" in error.message) == (("main.hlsl", 3), True)


@pytest.mark.parametrize(
    "body",
    [
        f"for (int i = 0; i < 1000000; i++) {STEP}",
        f"[unroll] for (int i = 0; i < 1000000; i++) {{ {STEP} if (x > p.y) break; }}",
        f"int n = 1000000; if (p.y > 0) n = 2; [unroll] for (int i = 0; i < n; i++) {STEP}",
        f"[unroll] for (int j = 0; j < 1000000; j++) for (int i = 0; i < p.y; i++) {STEP}",
        f"[unroll] for (int i = 0; i < 1000000; i += 100000) {STEP}",
    ],
)
def test_a_long_loop_that_does_not_grow_cooks(project, body):
    assert project.stages(pixel(body))["pixel"].size < 4000


@pytest.mark.parametrize(
    ("body", "line"), [("x = f24(x);", 20), ("[unroll] for (int i = 0; i < 1000; i++) x = f12(x);", 28)]
)
def test_too_many_inlined_calls_are_refused_at_their_line(project, body, line):
    error = project.error(pixel(body, DOUBLING))
    assert (place(error), "1,000,000 calls" in error.message) == (("main.hlsl", line), True)


@pytest.mark.parametrize("settings", [{}, {"optimize": "size"}, {"optimize": "none"}, {"compiler": "dxc"}], ids=str)
@pytest.mark.parametrize(("shape", "first"), [("[1100]", ""), ("[2][14][40]", "[1][13]")])
def test_a_large_struct_is_filled_and_copied(project, gpu, settings, shape, first):
    if "compiler" in settings:
        need_plugin("dxc")
    body = f"S s = (S)7; s.a{first}[30] = Given[0]; S t = s; t.a{first}[2] = Given[1];"
    body += "".join(f"Found[{at}] = t.a{first}[{index}] + t.k;" for at, index in enumerate((30, 2, 39)))
    source = values.source_of(f"struct S {{ uint a{shape}; uint k; }};", body, 1)
    assert values.results(project, gpu, source, [1, 5], 3, **settings) == [8, 12, 14]


@pytest.mark.parametrize("level", ["performance", "size", "none"])
def test_the_optimizer_does_not_split_a_large_array(project, level):
    """Splitting it takes quadratic time, and leaves an instruction for each element that is copied."""
    body = "S s; s.a[p.x] = 1; S t = s; if (p.y > 0) t.a[1] = 2; S u = t; x = u.a[p.w];"
    spirv = project.stages(pixel(body, "struct S { float a[1500]; };"), optimize=level)["pixel"].spirv
    assert len(Module(spirv).body) < 100
