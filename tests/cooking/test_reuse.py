"""What a worker reuses from other permutations and from earlier edits gives what a fresh start would."""

import pickle
import random

import pytest

from cooker import _native
from cooker.base.notes import ShaderFault
from cooker.cooking.steps import preparing, template, windows
from cooker.cooking.steps.prepare import PrepareJob, find_open_axes
from cooker.cooking.steps.shader_plan import plan_shader
from cooker.glslang.compile import compile_unit
from cooker.hlsl import chunks, live, memory
from cooker.hlsl.check import pieces, program
from cooker.hlsl.lower import growth, references, routines
from cooker.hlsl.preprocessor import run, stretches
from cooker.hlsl.preprocessor.holes import Holes, hole_for
from cooker.hlsl.preprocessor.names import Names
from cooker.model.axes import NamedValues, defines_of
from cooker.model.compiler import Unit
from cooker.project.catalog import Catalog
from support.plugin import install_plugin
from support.project import SMALL

MACROS = """
#define GLUE(a, b) a##b
#define PASTE(a, b) GLUE(a, b)
#define QUOTED(a) #a
#define QUOTE(a) QUOTED(a)
#define TWICE(a) (a + a)
#define ON_1 1
"""
# Each `@` becomes an axis.
DECLARATIONS = [
    "#if @ > 1\nstatic float Extra = 3;\n#endif",
    "#if PASTE(ON_, @)\n#define SIDE @\n#endif",
    "#ifdef @\n#define SIDE 7\n#endif",
    "#if @ && TWICE(@) > 2\n#warning both\n#endif",
    "#if @ == 2 && @ == 1\n#error never these two\n#endif",
    "#include QUOTE(PASTE(part, @).hlsli)",
    "#line @",
    "#define @ 1",
    "#undef @",
    "static const float Table[@ + 1] = { @ };",
    "[[vk::binding(@)]] Texture2D T; [[vk::binding(1)]] SamplerState S;",
    "float Dead() { return @; }",
    "float Defaulted(float x = @) { return x; }",
    "namespace N { float Inside() { return @; } }",
    "struct Holder { float Get() { return @; } };",
]
TERMS = ["@", "TWICE(@)", "PASTE(1, @)", "PASTE(@, u)", "SIDE", "Extra", "Table[0]", "T.Load(0).x", "Defaulted()"]
TERMS += ["N::Inside()", "((Holder)0).Get()", "Part()", "\n#if @\n5\n#else\n@\n#endif\n", "__COUNTER__", "@ .x"]


def random_source(rng):
    def body():
        return " + ".join(rng.sample(TERMS, 3))

    text = "\n".join([MACROS, *rng.sample(DECLARATIONS, 3)])
    text += f"\nfloat4 VS() : SV_Position {{ return {body()}; }}\nfloat4 PS() : SV_Target {{ return {body()}; }}\n"
    return "".join(rng.choice(["A", "AB", "C"]) if letter == "@" else letter for letter in text)


def plan_of(project):
    config = project.config()
    return plan_shader(Catalog(config).find("main"), config)


def prepared(plan, open_axes, rows):
    """Each row's stages, as the later steps see them."""
    result = PrepareJob(plan.recipe, plan.axes, open_axes, rows, random.randbytes(8), 0).run()
    return {
        row: [
            (stage.unit, stage.diagnostics, stage.paths)
            for name in names
            for stage in [pickle.loads(result.stages[name[0]]).filled(defines_of(plan.axes, row))]
        ]
        for row, names in zip(rows, result.rows, strict=True)
    }, result.probes


@pytest.fixture
def runs(monkeypatch):
    made = []
    monkeypatch.setattr(preparing, "make_template", lambda each: made.append(each) or template.make_template(each))
    return made


@pytest.mark.parametrize("first", range(0, 200, 50))
def test_random_uses_of_axes(project, runs, first):
    for value in range(3):
        project.write(f"part{value}.hlsli", f"float Part() {{ return {value} + C; }}")
    saved = 0
    for seed in range(first, first + 50):
        rng = random.Random(seed)
        project.add(random_source(rng), permutations={axis: [0, 1, 2] for axis in ("A", "AB", "C")})
        plan = plan_of(project)
        rows = rng.sample(plan.rows, len(plan.rows))
        runs.clear()
        reused = prepared(plan, find_open_axes(plan.recipe, plan.axes), rows)
        saved += len(rows) - len(runs)
        assert reused == prepared(plan, (), rows), seed
    assert saved > 200


@pytest.mark.parametrize(
    ("head", "values", "count"),
    [
        ("", [0, 1, 2], 1),
        ("#if A\n#endif", [0, 1, 2], 3),
        ("#if A == 2\n#if B\n#endif\n#endif", [0, 1, 2], 5),
        ("static const float Sizes[B + 1];", [0, 1, 2], 3),
        ("", ["x", "y", "z"], 3),
        ("", ["-1", "0", "1 + 1"], 3),
    ],
    ids=["only in code", "tested", "tested under another", "in a declaration", "names", "not one token"],
)
def test_there_is_a_run_for_each_set_of_consulted_values(project, runs, head, values, count):
    project.add(f"{head}\nfloat4 PS() : SV_Target {{ return A + B; }}", permutations={"A": values, "B": [0, 1, 2]})
    plan = plan_of(project)
    prepared(plan, find_open_axes(plan.recipe, plan.axes), plan.rows)
    assert len(runs) == count


OWN_PREPROCESSOR = """
from cooker_glslang import Glslang

class Merging(Glslang):
    def preprocess(self, source, *others):
        return super().preprocess(source.replace("#define LEVEL 2", "#define LEVEL 1"), *others)
"""


def test_a_compiler_that_wraps_the_preprocessor_sees_real_values(project, tmp_path):
    site = install_plugin(tmp_path / "site", OWN_PREPROCESSOR, compilers={"merging": "Merging"})
    assert project.add_small().json("cook", "--compiler", "merging", env=site)["compiled"] == 4


def test_entry_points_of_one_file_share_a_reading_but_not_their_lines_in_the_manifest(project):
    project.write("Main.hlsl", "".join(f"float4 P{at}() : SV_Target {{ return {at}; }}\n" for at in range(3)))
    project.manifest(**{f"s{at}": {"source": "main.hlsl", "stages": {"pixel": f"P{at}"}} for at in range(3)})
    result = project.cook()
    assert (result.compiled, len({each.line for each in result.diagnostics})) == (3, 3)


def test_small_windows_give_the_same_bundles_and_compile_no_stage_twice(project, monkeypatch):
    project.add(SMALL, permutations={"MOVED": [0, 1], "LEVEL": [*range(9)]})
    project.write("tint.hlsli", "float4 Tint() { if (LEVEL != 3) return 1; }")
    expected, result = project.cook_afresh()
    monkeypatch.setattr(windows, "MAX_STAGES", 5)
    bundles, again = project.cook_afresh()
    assert (bundles, again.diagnostics) == (expected, result.diagnostics)
    assert result.diagnostics
    assert result.compiled == again.compiled == 9 + 2


PIECES = ["float f(float x) { return g(x); }", "float g(int a = {1}) { }", "struct S f() { }", "cbuffer C { float a; }"]
PIECES += ["namespace N { void h() { } }", "{", "}", ";", "(", ")", "'{'", '"}"', "= 1", "\n#pragma pack_matrix(x)\n"]
PIECES += ['\n#line 7 "#1"\n', "void k() { 1.#INF; }", 'void m() {\n#line 9 "#2"\nf(); }', '[a("{")] void n() { }']


def test_the_cut_loses_no_token_and_a_functions_head_says_what_all_of_it_would():
    rng = random.Random(0)
    for _ in range(2000):
        text = " ".join(rng.choices(PIECES, k=rng.randint(1, 6)))
        pieces = [chunk for _, _, chunk in chunks.cut(text)]
        assert [token for each in pieces for token in chunks.tokens_of(each)] == chunks.tokenize(text)[0], text
        assert all(live._read(each, True) == live._read(each, False) for each in pieces[:-1]), text


def test_the_native_tokenizer_agrees_with_the_pattern():
    rng = random.Random(0)
    letters = [*"ab_eEpP019..+-*/%&|^<<>>=!:;'\"\\# \t\n\r\0\x1c{(", "#INF", "..."]
    for _ in range(20_000):
        text = "".join(rng.choices(letters, k=rng.randint(1, 9)))
        assert _native.ascii_tokens(text) == chunks.TOKEN.findall(text), text


# Each `@` becomes a macro's name.
LINES = ["#define @ @", "#define @ 1", "#define @ 0", "#define @(x) x + @", "#define @(x) x##1", "#undef @", "#undef @"]
LINES += ["@ a @", "@(@)", "b", "\n" * 9, "@(A)", "__LINE__ __COUNTER__", '#include "inner.h"', "#line 50", "#line @"]
LINES += ["#ifndef @\n#define @ LOW\n#endif", "#ifndef Q\n#define Q @\n#endif", "#warning w", "#pragma pack_matrix(@)"]
LINES += ['@(1\n#include "inner.h"\n)', "@(\n#undef @\n2)", '#if __has_include("maybe.h")\nthere\n#endif']
CONDITIONS = ["#ifdef @", "#ifndef @", "#if @", "#if @ == @", "#if defined(@) && @ > 1", "#if AXIS", "#if Q == @"]


def random_header(rng, lines, depth=2):
    def line():
        if not depth or rng.random() < 0.7:
            return rng.choice(lines)
        first, second = (random_header(rng, lines, depth - 1) for _ in range(2))
        return f"{rng.choice(CONDITIONS)}\n{first}\n{rng.choice(['#else', '#elif @'])}\n{second}\n#endif"

    text = "\n".join(line() for _ in range(rng.randint(1, 2 + 2 * depth)))
    return "".join(rng.choice(["A", "A1", "B", "C", "AXIS", "LOW", "HIGH"]) if each == "@" else each for each in text)


def preprocessed(files, seed):
    """Returns all that a run tells its caller, for defines and axes that the seed chooses."""
    rng = random.Random(seed)
    files = files | ({"maybe.h": ""} if rng.random() < 0.5 else {})
    choices = rng.choice([{}, {}, {"Q": NamedValues(("LOW", "HIGH"))}])
    holes, names = Holes({"AXIS": rng.choice("012")}), Names(choices, rng.choice([(), ("AXIS",), ("A", "Q")]))
    defines = rng.sample(["A 1", "A1 2", "B A", "C 0", "Q LOW", "LOW 3"], rng.randint(0, 2))
    given = "".join(f"#define {each}\n" for each in [f"AXIS {hole_for('AXIS')}", *defines])
    source = f'#line 1 "#defines"\n{given}#line 1 "#0"\n#include "outer.h"\nA B C\n#include "inner.h"\n'

    def include(name, angled, depth, only_asks=False):
        return (name, files[name]) if name in files else None

    result = run.preprocess_permutation(source, "pixel", include, holes, names)
    return result, list(holes.consulted), {**vars(names), "macros": [*names.macros]}


@pytest.mark.parametrize("length", [2, 32])
def test_a_repeated_stretch_does_what_reading_it_would(monkeypatch, length):
    monkeypatch.setattr(run, "_STRETCH", length)
    for seed in range(150):
        rng = random.Random(seed)
        lines = rng.sample(LINES, 8)
        inner = random_header(rng, [each for each in lines if "#include" not in each], 1)
        files = {"outer.h": random_header(rng, lines), "inner.h": inner}
        repeated = [preprocessed(files, each) for each in range(24)]
        with monkeypatch.context() as patch:
            patch.setattr(stretches.Stretch, "find", lambda *_: None)
            assert repeated == [preprocessed(files, each) for each in range(24)], seed


# A stage has one text from each row. An edit to one row changes what the code in later rows must become.
ROWS = [
    ["Texture2D A, B; RWStructuredBuffer<float> Out; groupshared uint Shared; static float Count; static Texture2D T;"],
    ["[[vk::constant_id(0)]] const int N = 2;", "static const int N = 2;"],
    ["", "static const float Late = 2;", "typedef int Late;"],
    [
        "float Leaf(float x) { return x + 1; }",
        "float Leaf(float x) { return x + Late; }",
        "float Leaf(float x) { x *= 2; return (Late) - x; }",
        "float Leaf(float x) { return Count += x; }",
        "float Leaf(float x) { while (x < 9) x *= 3; return x; }",
        "float Leaf(float x) { if (x > 1) return 2; }",
        "float Leaf(float x) { static float calls = x; return calls++; }",
        "float Leaf(float x) { [unroll] for (int i = 0; i < 90; i++) x *= 3; return x; }",
        "float Leaf(float x) { return Leaf(x); }",
        "float Leaf(float x) { struct L { float Get() { return 3; } } l; return l.Get(); }",
        "float Leaf(float x) {\n#pragma pack_matrix(row_major)\nreturn x; }",
        "float Leaf(float x = 5) { }",
    ],
    ["", "", "float Leaf(int x) { return x + 1; }", "float Same(float x) { return x + 1; }"],
    [
        f"struct S {{ float v; float Get() {{ {get} }} float Twice() {{ {twice} }} float w; }};"
        for get in ("return v;", "return v++;", "return Leaf(w);", "return Twice() + 1 +;")
        for twice in ("return 2 * v;", "return Get() + Get();")
    ],
    ["cbuffer C { float2x3 M; };"],
    [
        f"Texture2D Pick(out Texture2D other) {{ {body} }}"
        for body in ("other = A; return A;", "other = B; return A;", "other = A; return B;", "other = T = B; return T;")
    ],
    ["void Add(inout uint n) { n += 1; }", "void Add(inout uint n) { InterlockedAdd(n, 1); }"],
    ["void Fill(inout float a[2]);"],
    ["template<typename V> V Through(V v) { return Leaf(v); }", "float Through(float v) { return Leaf(v); }"],
    [
        "namespace In { float Middle(float x) { for (; x < 4; x += Leaf(2)) Out[1] = x; return Through(x); } }",
        "namespace In { float Middle(float x) { [unroll] for (int i = 0; i < 4; i++) x += Leaf(x); return x; } }",
        "namespace In { float Middle(float x) { do x++; while (Through(x) < 3); return x > 1 && Leaf(x); } }",
    ],
    [
        """[numthreads(1, 1, 1)] void CS() {
            S s = (S)Out[0]; Texture2D t, u = Pick(t); static float a[2]; Fill(a); Add(Shared);
            Out[0] = Count + In::Middle(a[0]) + s.Twice() + s.v + Leaf(1) + M[1].x;
            Out[1] = t.Load(0).x + u.Load(0).y;
        }"""
    ],
    ["void Fill(inout float a[2]) { a[0] = 1; }", "void Fill(inout float a[N]) { a[1] = 2; }"],
]


def compiled(texts, lines=False):
    code = "\n".join(chunks.tokenize("\n".join(texts))[0])
    try:
        return compile_unit(Unit(code, "compute", "CS", False, 1, "d3d", lines))
    except ShaderFault as fault:
        return fault.note


@pytest.mark.parametrize("seed", range(4))
def test_after_random_edits_a_stage_compiles_as_it_would_afresh_and_whole(monkeypatch, seed):
    monkeypatch.setattr(growth, "MAX_STEPS", 327)  # which four calls of the unrolling Leaf pass
    monkeypatch.setattr(memory, "_tokens", memory.MAX_TOKENS + 1)
    rng, versions = random.Random(seed), []
    for _ in range(8):
        texts = [row[0] for row in ROWS]
        for row in rng.choices(range(len(ROWS)), [len(row) - 1 for row in ROWS], k=3) * 3:
            texts[row] = rng.choice(ROWS[row])
            versions.append([*texts])
    remembered = [compiled(texts, lines=seed > 1) for texts in versions]
    assert sum(hasattr(each, "spirv") for each in remembered) > len(versions) // 4
    with monkeypatch.context() as patch:
        patch.setattr(memory, "MAX_TOKENS", -1)
        patch.setattr(pieces, "_bodies_in", lambda text: ())
        patch.setattr(references._Binder, "_needs_a_version", lambda *_: True)
        for texts, result in zip(versions, remembered, strict=True):
            assert result == compiled(texts, lines=seed > 1), texts
        memory.forget_if_full()


@pytest.mark.parametrize(
    ("body", "lowered"),
    [("return x + 7;", {"Leaf"}), ("return Count += x + 7;", {"Leaf", "Through", "Middle", "CS"})],
    ids=["another number", "a new side effect"],
)
def test_an_edit_reaches_only_the_callers_that_it_concerns(monkeypatch, body, lowered):
    monkeypatch.setattr(memory, "_tokens", memory.MAX_TOKENS + 1)
    texts = [row[0] for row in ROWS]
    compiled(texts)
    checks, lowerings, check, lower = set(), set(), program.check_body, routines._lower
    monkeypatch.setattr(program, "check_body", lambda each, *rest: checks.add(each.own.name) or check(each, *rest))
    monkeypatch.setattr(
        routines, "_lower", lambda link, *rest: lowerings.add(link.body.function.name) or lower(link, *rest)
    )
    texts[3] = f"float Leaf(float x) {{ {body} }}"
    assert compiled(texts).spirv
    assert checks == {"Leaf"}
    assert lowerings == lowered
