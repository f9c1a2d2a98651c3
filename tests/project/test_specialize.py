"""Axes as specialization constants."""

import pytest

import cooker
from support.gpu import FULL_SCREEN, floats, unpack
from support.project import place
from support.tools import need_plugin
from support.watching import Engine, watching

SOURCE = """
#ifndef FOG
#define FOG 0
#endif
static const int SOFT = 7, HARD = 3;
static const bool Foggy = FOG;
cbuffer Look : register(b0) { float4 Color; };
float4 VS(float4 p : POSITION, out float x : X) : SV_Position { x = p.x * GAIN; return p; }
float4 PS(float x : X) : SV_Target
{
    float4 sum = x + EDGE / 2;
    [unroll] for (uint light = 0; light < LIGHTS; light++)
        sum += Color * light;
    if (Foggy)
        sum.y = FOG / 2;
    return sum;
}
"""
AXES = {"FOG": [0, -3], "LIGHTS": ["1u", "4u"], "GAIN": [0.5, "-2.5f"], "EDGE": ["SOFT", "HARD"]}


def test_it_draws_the_pixels_of_the_compiled_permutation(project, gpu, any_compiler):
    project.write("main.hlsl", SOURCE)
    plain = {"source": "main.hlsl", "stages": {"vertex": "VS", "pixel": "PS"}, "permutations": AXES}
    plain["exclude"] = [{"FOG": 0, "GAIN": 0.5}, {"LIGHTS": "1u", "EDGE": "HARD"}]  # with the row of first values
    project.manifest(compiled=plain, main=plain | {"specialize": list(AXES)})
    assert not [each for each in project.cook().diagnostics if "changes nothing" in each.message]
    shader, pictures = cooker.Bundle(project.bundle)["main"], set()
    assert len({stage.module for each in shader for stage in each.stages.values()}) == 2
    for each in shader:
        ours, theirs = (
            gpu.draw(
                project.bundle,
                {"POSITION0": FULL_SCREEN},
                {"b0": floats(1, 2, 3, 4)},
                shader=name,
                defines=each.defines,
            )
            for name in ("main", "compiled")
        )
        assert ours == theirs
        pictures.add(str(ours))
    assert len(pictures) == len(shader) == 9


@pytest.mark.parametrize("own", ["", "#define LOW 9\n#define HIGH 2", "enum { LOW = 9, HIGH = 2 };"])
def test_names_mean_what_the_source_says_or_count_from_one(project, gpu, own):
    source = own + "\nRWStructuredBuffer<int> Out; [numthreads(1, 1, 1)] void CS() { Out[0] = Q; Out[1] = Q == HIGH; }"
    project.add(source, permutations={"Q": ["LOW", "HIGH"]}, specialize="Q")
    project.cook()
    found = [
        unpack("i", gpu.dispatch(project.bundle, {"Out": bytes(8)}, defines={"Q": q})["Out"]) for q in ("LOW", "HIGH")
    ]
    assert found == [[9 if own else 1, 0], [2, 1]]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("#if N > 1\n#endif", "'#if' and '##' cannot know"),
        ("#if 0 && TWICE\n#endif", "'#if' and '##' cannot know"),
        ("static float JOIN(a, N);", "'#if' and '##' cannot know"),
        ("static float Table[2][N + 1];", "size of an array"),
        ("static const int M = N * 2; groupshared float Table[M];", "size of an array"),
    ],
)
def test_where_a_constant_cannot_stand(project, any_compiler, code, message):
    head = "#define TWICE (N * 2)\n#define PASTE(a, b) a##b\n#define JOIN(a, b) PASTE(a, b)\n"
    use = "Table[Out[1]]" + "[0]" * ("][" in code) if "Table" in code else "1"
    tail = f"\nRWStructuredBuffer<uint> Out; [numthreads(1, 1, 1)] void CS() {{ Out[0] = {use} + K; }}"
    project.add(head + code + tail, permutations={"K": [0, 1], "N": [1, 2]}, specialize=["K", "N"])
    error = project.error()
    assert place(error) == ("main.hlsl", 4)
    if any_compiler == "slang" or "M =" not in code:  # the others refuse that one themselves
        assert (error.message.startswith("N is"), message in error.message) == (True, True)
    assert "in all 4 permutations" in error.conditions[0]


@pytest.mark.parametrize(
    ("permutations", "message"),
    [
        ({"M": [0, 1]}, "no axis N"),
        ({"N": [1, 0.5]}, "values of one kind"),
        ({"N": [0, 2**31]}, "does not fit a 32-bit int"),
        ([{"N": 1}, {}], "leaves it undefined"),
        ({"N": [1, 2]}, "an array or a workgroup"),
    ],
)
def test_axes_that_cannot_be_specialized(project, permutations, message):
    project.add("[numthreads(N, 1, 1)] void CS() {}", permutations=permutations, specialize="N")
    assert message in project.error().message


@pytest.fixture
def levels(project):
    project.add_small().edit("main.yaml", "permutations:", "specialize: LEVEL\n    permutations:")
    return project


def test_the_work_is_done_once_and_each_tool_knows_the_constants(levels, tmp_path):
    result = levels.cook()
    assert (result.permutations, result.compiled, result.diagnostics) == (6, 3, [])
    [row] = levels.json("inspect", "out", "main", "--one", "-p", "LEVEL=2")["permutations"]
    assert row["constants"] == [{"name": "LEVEL", "id": 1000, "type": "int", "value": 2}]
    assert "main_LEVEL_ID = 1000" in cooker.host_header(cooker.Bundle(levels.bundle))
    assert "(LEVEL) to 2" in levels.cli("extract", "out", "main", "-p", "LEVEL=2", "--stage", "pixel", "-o", "a").stderr
    cost = cooker.axis_costs(cooker.Bundle(levels.bundle)["main"])[1]
    assert (cost.specialized, cost.idle, cost.modules) == (True, False, 0)
    need_plugin("spirv-cross")
    assert not cooker.export(cooker.Bundle(levels.bundle), tmp_path / "x")
    assert len({each.read_text() for each in (tmp_path / "x").glob("*pixel*.hlsl")}) == 3


def test_one_that_nothing_reads_is_idle_and_an_id_is_taken_once(levels):
    levels.edit("main.hlsl", "(LEVEL + 1)", "2")
    assert "LEVEL changes nothing" in levels.cook().diagnostics[0].message
    levels.edit(
        "main.hlsl",
        "float4 PS() : SV_Target { return",
        "[[vk::constant_id(1000)]] const int Own = 1;\nfloat4 PS() : SV_Target { return Own +",
    )
    assert "give yours a lower one" in levels.error().message


def test_an_engine_that_holds_another_value_gets_the_constants(levels, tmp_path):
    with watching(levels, "--listen", "0") as watcher, Engine(watcher.event("listening")["port"]) as engine:
        watcher.event(ok=True)
        stages = cooker.Bundle(levels.bundle)["main"].permutation().stages.values()
        held = b"".join(digest for stage in stages for digest in stage._digests)
        engine.say("use", 1, "main", {"LEVEL": 1}, held + (1).to_bytes(32, "little"))
        engine.say("use", 2, "main", {"LEVEL": 2}, held + (1).to_bytes(32, "little"))
        kind, number, bundle = engine.hear()
        [permutation] = cooker.Bundle("update", data=bundle)["main"]
        assert (kind, number, permutation.constants[0].value) == ("code", 2, 2)


@pytest.mark.parametrize("test", ["N", "!N", "K && N", "(N ? 1 : 0)", "N == 0"])
def test_names_are_no_truths_and_no_numbers(project, test):
    source = f"#ifndef N\n#endif\nfloat4 PS() : SV_Target {{ if ({test}) return 1; return 0; }}"
    project.add(source, permutations={"N": ["OFF", "ON"]}, defines={"K": 1}, specialize="N")
    error = project.error()
    assert (place(error), "N == OFF" in error.message) == (("main.hlsl", 3), True)
    project.edit("main.hlsl", f"({test})", "(K && ON == N ? N != OFF : K)")
    project.cook()
