"""The cooker's own passes. With `optimize: none` they do not run, and SPIRV-Tools does their work."""

import os
import random
import re

import pytest

from cooker.hlsl import chunks
from cooker.model.compiler import Unit
from cooker.spirv import enums
from cooker.spirv.enums import Decoration, Op
from cooker.spirv.module import Module
from cooker_glslang import Glslang
from support import flows, values
from support.flat import BUFFERS, compiled, flatten, flattened, is_valid
from support.project import REPOSITORY


@pytest.mark.parametrize("seed", range(int(os.environ.get("COOKER_TEST_PROGRAMS", 200)) // 10))
def test_random_control_flow_gives_the_same_values(project, modern_gpu, seed):
    source, words = flows.source_of(seed), random.Random(seed).choices(range(1000), k=flows.INPUTS)
    ours = values.results(project, modern_gpu, source, words, flows.INPUTS)
    plain = source.replace("[unroll]", "")
    assert ours == values.results(project, modern_gpu, plain, words, flows.INPUTS, optimize="none")
    assert any(ours)


@pytest.mark.parametrize("first", range(0, 100, 25))
def test_random_control_flow_stays_valid(first):
    for seed in range(first, first + 25):
        flat, _ = flatten(compiled(flows.source_of(seed), "compute"))
        assert is_valid(flat)
        assert len(Module(flat).in_body(Op.Function, Op.FunctionCall)) == 1


def test_no_variable_is_left_but_one_with_a_computed_index():
    function = "struct P { float4 a[2]; }; static P Kept; void Set(out P p, float4 v) { p.a[0] = v; p.a[1] = v * v; }"
    shader = f"{BUFFERS} {function} float4 PS(float4 v : COLOR) : SV_Target {{ Set(Kept, v); return Kept.a[INDEX]; }}"
    assert [flatten(compiled(shader.replace("INDEX", each)))[1] for each in ("1", "v.x")] == [False, True]


def test_a_constant_buffer_is_read_once_and_a_writable_one_each_time():
    module = flattened("float a = Out[0] * A.x; Out[v.x] = 1; return a + Out[0] * A.x;")
    chains = {each.operands[1]: module.name(each.operands[2]) for each in module.in_body(Op.AccessChain)}
    assert sorted(chains[each.operands[2]] for each in module.in_body(Op.Load) if each.operands[2] in chains) == [
        "C",
        "Out",
        "Out",
    ]


def test_a_repeat_in_another_branch_is_computed_again():
    module = flattened("float4 c; if (v.x > 0) c = sin(v); else c = sin(v) + 1; return c + sin(v);")
    assert len(module.in_body(Op.ExtInst)) == 3


@pytest.mark.parametrize("loop", ["for (; i < 4; i++) Found[i + 1] = 7;", "while (i < 4) Found[++i] = 7;"])
def test_an_unrolled_loops_test_is_made_anew_after_it(project, gpu, loop):
    source = values.source_of("", f"int i = 0; [unroll] {loop} Found[0] = i < 4 ? 111 : 222;", 1)
    assert values.results(project, gpu, source, [0], 5) == [222, 7, 7, 7, 7]


@pytest.mark.parametrize(
    "body",
    [
        "return Choose(v, T.Sample(S, v.xy), true);",
        "bool on = false, later = false; if (on) later = true; if (later) return T.Sample(S, v.xy); return v;",
        "[unroll] for (int i = 0; i < 3; i++, v.x = Early(v.x)) { if (i == 5) v += T.Sample(S, v.xy); } return v;",
    ],
    ids=["a choice of vectors", "one flag after another", "an unrolled loop with a call in its step"],
)
def test_a_texture_in_dead_code_gets_no_descriptor(project, body):
    functions = "float4 Choose(float4 a, float4 b, bool first) { return first ? a : b; }"
    functions += "float Early(float x) { if (x > 1) return 1; return x * x; }"
    source = f"{BUFFERS} {functions} float4 PS(float4 v : COLOR) : SV_Target {{ {body} }}"
    assert project.header(source).descriptors == ()


def test_precise_stays_on_each_copy():
    function = "float Exact(float a, float b) { precise float r = a * b; return r; }"
    module = flattened("return float4(Exact(v.x, v.y), Exact(v.z, v.w), v.x * v.z, 0);", function)
    marks = [Decoration.NoContraction in module.decorated(each.operands[1]) for each in module.in_body(Op.FMul)]
    assert marks == [True, True, False]


def test_a_sampled_image_follows_its_use_past_a_call_that_branches():
    function = "float2 Where(float2 uv) { if (uv.x > 1) return uv.yx; return uv; }"
    assert flattened("return T.Sample(S, Where(v.xy));", function).in_body(Op.ImageSampleImplicitLod)


def test_a_function_that_never_returns():
    assert flattened("if (v.x > 0) return Spin(v); return v;", "float4 Spin(float4 v) { for (;;) Out[0] += v.x; }")


def test_what_it_leaves_to_spirv_tools_still_cooks(project):
    source = 'float4 PS(float x : X) : SV_Target { printf("%f", x); return x; }'
    assert flatten(compiled(source)) == (b"", False)
    assert project.stages(source)["pixel"].spirv


def test_a_table_with_a_computed_index_is_flattened_for_every_version():
    source = "static const float T[] = {1, 2, 3}; float4 PS(uint i : I) : SV_Target { return T[i]; }"
    code = "\n".join(chunks.tokenize(source)[0])
    for minor in range(4):
        assert flatten(Glslang().compile(Unit(code, "pixel", "PS", False, minor, "d3d", False)).spirv)[0]


def test_a_module_with_lines_or_damage_is_left_alone():
    source = "float4 PS() : SV_Target { return 1; }"
    assert flatten(compiled(source))[0]
    for spirv in (compiled(source, lines=True), compiled(source)[:-12], compiled(source)[:20], b""):
        assert flatten(spirv) == (b"", False)


def test_polish_loads_a_texture_once_in_a_block_and_keeps_a_vector_whole(project):
    source = f"{BUFFERS} float4 PS(float3 v : COLOR) : SV_Target {{"
    source += " return T.Sample(S, v.xy) + T.Sample(S, v.yz) + float4(normalize(v), 1); }"
    module = Module(project.stages(source)["pixel"].spirv)
    assert (len(module.in_body(Op.SampledImage)), module.in_body(Op.CompositeExtract)) == (1, [])


def test_the_enums_are_those_of_the_grammar():
    found = re.findall(r"enum class (\w+).*?\{(.*?)\}", (REPOSITORY / "native/spirv/enums.h").read_text(), re.DOTALL)
    listed = {kind: dict(re.findall(r"(\w+) = (\d+)", members)) for kind, members in found}
    masks = [listed.pop(kind) for kind in ("LoopControl", "SelectionControl", "MemoryAccess")]  # Python has none
    assert masks == [{"Unroll": "1"}, {"DontFlatten": "2"}, {"Volatile": "1"}]
    assert len(listed["Op"]) > 40
    for kind, members in listed.items():
        assert {name: str(getattr(enums, kind)[name].value) for name in members} == members
