"""One run of the preprocessor serves many permutations, and gives each what its own run would."""

import pickle
import random

import pytest

from cooker.cooking.steps import prepare, template, windows
from cooker.cooking.steps.prepare import PrepareJob, find_open_axes
from cooker.cooking.steps.shader_plan import plan_shader
from cooker.hlsl import chunks, live
from cooker.model.axes import defines_of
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
    monkeypatch.setattr(prepare, "make_template", lambda each: made.append(each) or template.make_template(each))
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


def test_small_windows_give_the_same_bundles_and_compile_no_varied_stage_twice(project, monkeypatch):
    project.add(SMALL, permutations={"MOVED": [0, 1], "LEVEL": [*range(9)]})
    project.write("tint.hlsli", "float4 Tint() { if (LEVEL != 3) return 1; }")
    expected, result = project.cook_afresh()
    monkeypatch.setattr(windows, "MAX_STAGES", 5)
    bundles, again = project.cook_afresh()
    assert (bundles, again.diagnostics) == (expected, result.diagnostics)
    assert result.diagnostics
    assert (result.compiled, again.compiled) == (
        9 + 2,
        9 + 2 * 3,
    )  # without a cache, each window has both vertex stages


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
