"""The passes that fold constants, remove dead code, shorten moves, make selects and unroll loops."""

import os
import random
import time

import pytest

from cooker import _native
from cooker.spirv import tools
from cooker.spirv.enums import Op
from cooker.spirv.module import Module
from support import folds, values
from support.flat import BUFFERS, compiled, flatten, flattened, is_valid

PROGRAMS = int(os.environ.get("COOKER_TEST_PROGRAMS", 200))
EFFECTS = """
RWStructuredBuffer<uint> Count; RWTexture2D<float> Image; groupshared float Shared[4];
[[vk::constant_id(0)]] const int Special = 1;
"""


def count(module, *ops):
    return len(module.in_body(*ops))


def computing(body):
    flat, _ = flatten(
        compiled(f"{BUFFERS} {EFFECTS} [numthreads(4, 1, 1)] void CS(uint n : SV_GroupIndex) {{ {body} }}", "compute")
    )
    assert is_valid(flat)
    return Module(flat)


@pytest.mark.parametrize("seed", range(PROGRAMS // 10))
def test_random_constants_and_moves_give_the_same_values(project, modern_gpu, seed):
    source, words = folds.source_of(seed), random.Random(seed).choices(range(1000), k=folds.INPUTS)
    ours = values.results(project, modern_gpu, source, words, folds.INPUTS + 1)
    plain = source.replace("[unroll]", "")
    assert ours == values.results(project, modern_gpu, plain, words, folds.INPUTS + 1, optimize="none")


@pytest.mark.parametrize("first", range(0, PROGRAMS // 2, 25))
def test_random_constants_and_moves_stay_valid_and_on_the_fast_path(first):
    for seed in range(first, first + 25):
        flat, _ = flatten(compiled(folds.source_of(seed), "compute"))
        assert is_valid(flat)
        assert is_valid(_native.simplify(tools.after_passes(flat, ["--simplify-instructions"], 1))[0])


OPERANDS = {
    "uint": [0, 1, 7, 31, 32, 2**31, 2**32 - 1],
    "int": [0, 1, -1, 7, -9, 33, 2**31 - 1],
    "float": [0.0, -0.0, 1.0, -2.5, 0.1, 3e9, 3e38, 1e-30],
}
COMPARISONS = [f"a {operator} b" for operator in ("<", "<=", ">", ">=", "==", "!=")]
INTEGERS = ["a + b", "a - b", "a * b", "a & b", "a | b", "a ^ b", "a << b", "a >> b", "-a", "~a", "asuint(float(a))"]
EXPRESSIONS = {
    "uint": [*COMPARISONS, *INTEGERS, "a / b", "a % b", "a && b", "a || !b", "bool(a) == bool(b)", "!a != !b"],
    "int": [*COMPARISONS, *INTEGERS, "a / (b ? b : 2)"],
    "float": [*COMPARISONS, *(f"asuint({each})" for each in ("a + b", "a - b", "a * b", "-a")), "uint(a)", "int(a)"],
}


@pytest.mark.parametrize("type", OPERANDS)
def test_a_folded_value_is_the_one_that_the_driver_computes(project, gpu, type):
    words = [values.bits_of(each) if type == "float" else each % 2**32 for each in OPERANDS[type]]
    expressions, pairs = EXPRESSIONS[type], [(a, b) for a in range(len(words)) for b in range(len(words))]
    stores = " ".join(f"Found[at + {at}] = {each};" for at, each in enumerate(expressions))
    function = f"void All(uint at, {type} a, {type} b) {{ {stores} }}"

    def results(operands):
        calls = (
            f"All({at * len(expressions)}, as{type}({operands[a]}), as{type}({operands[b]}));"
            for at, (a, b) in enumerate(pairs)
        )
        source = values.source_of(function, "\n".join(calls), len(words))
        return values.results(project, gpu, source, words, len(pairs) * len(expressions))

    assert results([f"{word}u" for word in words]) == results([f"word{at}" for at in range(len(words))])


@pytest.mark.parametrize(
    ("body", "op"),
    [
        ("if (Special == 1) Out[0] = 1;", Op.BranchConditional),
        ("[unroll] for (int i = 0; i < Special; i++) Out[i] = 1;", Op.LoopMerge),
        ("float a = 3, b = 0.1; precise float r = a * b; Out[0] = r;", Op.FMul),
        ("float a = 1e-30, b = 1e-10; Out[0] = a * b;", Op.FMul),
        ("float a = 3e38; Out[0] = a + a;", Op.FAdd),
        ("double a = 1, b = 0.1; Out[0] = a + b;", Op.FAdd),
        ("int a = -2147483647 - 1, b = -1; Out[0] = a / b;", Op.SDiv),
    ],
    ids=["a specialization", "its loop", "precise", "a denormal", "an infinity", "64 bits", "an overflow"],
)
def test_what_a_device_or_an_engine_decides_is_not_folded(body, op):
    assert count(computing(body), op) == 1


def test_a_value_that_only_dead_code_changes_is_a_constant():
    module = computing("int k = 1; for (uint i = 0; i < n; i++) { if (k != 1) k = 2; Out[i] = k; }")
    assert (count(module, Op.Phi), count(module, Op.SelectionMerge, Op.ConvertSToF)) == (1, 0)


@pytest.mark.parametrize(
    ("effect", "op"),
    [
        ("GroupMemoryBarrierWithGroupSync();", Op.ControlBarrier),
        ("DeviceMemoryBarrier();", Op.MemoryBarrier),
        ("uint unread; InterlockedAdd(Count[0], 1, unread);", Op.AtomicIAdd),
        ("Image[uint2(i, 0)] = 1;", Op.ImageWrite),
        ("Out[i] = 1;", Op.Store),
    ],
)
def test_an_effect_keeps_its_loop_and_the_break_in_front_of_it(effect, op):
    module = computing(f"for (uint i = 0; i < A.x; i++) {{ if (i > A.y) break; if (i > A.z) {{ {effect} }} }}")
    assert [count(module, each) for each in (op, Op.LoopMerge, Op.SelectionMerge)] == [1, 1, 2]


def test_code_without_an_effect_goes_with_its_resources():
    body = "float4 list[4]; for (int i = 0; i < v.x; i++) if (A.x > i) list[i] = T.Sample(S, ddx(v.xy) * Out[i]);"
    module = flattened(f"{body} return v;")
    assert (count(module, Op.Label), count(module, Op.Variable), len(module.in_globals(Op.Variable))) == (1, 0, 2)


@pytest.mark.parametrize(("read", "stores"), [("0", 1), ("Shared[3 - n]", 2)])
def test_shared_memory_stays_only_if_it_is_read(read, stores):
    assert count(computing(f"Shared[n] = n; GroupMemoryBarrierWithGroupSync(); Out[n] = {read};"), Op.Store) == stores


def test_a_texture_that_only_feeds_an_unread_component_goes():
    module = flattened("float4 c = v; for (int i = 0; i < v.x; i++) { c.w = T.Sample(S, v.xy).x; c *= 2; } return c.x;")
    assert (count(module, Op.LoopMerge), count(module, Op.ImageSampleImplicitLod)) == (1, 0)


@pytest.mark.parametrize("read", ["WaveActiveSum(v.x)", "WaveReadLaneFirst(v.x)", "ddx(v.x)", "T.Sample(S, v.xy).x"])
def test_what_depends_on_other_lanes_is_neither_reused_nor_moved_out_of_a_branch(read):
    module = flattened(f"float a = {read}, b = 0; if (v.y > 0) b = {read}; return a + b;")
    reads = Op.GroupNonUniformFAdd, Op.GroupNonUniformBroadcastFirst, Op.DPdx, Op.DPdxCoarse, Op.ImageSampleImplicitLod
    assert (count(module, *reads), count(module, Op.Phi)) == (2, 1)


@pytest.mark.parametrize("place", ["Shared[0]", "Out[0]", "Image[uint2(0, 0)]"])
def test_memory_is_read_again_after_a_barrier(place):
    module = computing(f"float a = {place}; AllMemoryBarrierWithGroupSync(); Count[n] = asuint(a + {place});")
    [addition] = module.in_body(Op.FAdd)
    assert addition.operands[2] != addition.operands[3]


@pytest.mark.parametrize(("hint", "selects"), [("", 1), ("[branch]", 0)])
def test_a_choice_between_two_values_becomes_a_select(hint, selects):
    module = flattened(f"float4 c = A; {hint} if (v.x > 0) c = v; return c;")
    assert (count(module, Op.Select), count(module, Op.BranchConditional)) == (selects, 1 - selects)


@pytest.mark.parametrize(
    ("loop", "stores"),
    [
        ("[unroll] for (int i = 0; i < 3; i++)", 3),
        ("[unroll] for (int i = 8; i >= 0; i -= 2)", 5),
        ("[unroll] for (int i = 3; i < 3; i++)", 0),
        ("[unroll] for (int j = 0; j < 2; j++) [unroll] for (int i = 0; i < 3; i++)", 6),
        ("for (int i = 0; i < 3; i++)", 1),
        ("[unroll] for (int i = 0; i < n; i++)", 1),
        ("[unroll] for (int i = 0; i != 3; i++)", 1),
        ("[unroll] for (int i = 8; i > 0; i >>= 1)", 1),
    ],
)
def test_only_a_loop_that_asks_for_it_and_counts_is_unrolled(loop, stores):
    module = computing(f"{loop} Out[i] = n;")
    assert (count(module, Op.Store), count(module, Op.LoopMerge)) == (stores, stores == 1)


def test_a_long_row_of_loops_that_depend_on_each_other_is_unrolled_in_part(project, gpu):
    loop = "{ uint next = 0; [unroll] for (uint i = 0; i < bound; i++) { next++; sum += word0; } bound = next; }"
    source = values.source_of("", f"uint bound = 2, sum = 0; {loop * 200} Found[0] = sum;", 1)
    assert values.results(project, gpu, source, [3], 1) == [1200]
    assert 0 < count(Module(project.stages(source)["compute"].spirv), Op.LoopMerge) < 200


def test_an_unrolled_loop_swaps_its_values_in_each_turn(project, gpu):
    body = "uint a = word0, b = word1; [unroll] for (int i = 0; i < 3; i++) { uint t = a; a = b; b = t; }"
    source = values.source_of("", f"{body} Found[0] = a; Found[1] = b;", 2)
    assert values.results(project, gpu, source, [4, 9], 2) == [9, 4]


@pytest.mark.parametrize(
    ("counter", "offset"),
    [
        ("int", "int2(i % 2 - 1, i / 2)"),
        ("int", "offsets[i] * 2"),
        ("int", "offsets[min(i, 1)]"),
        ("int", "offsets[uint(i / two)]"),
        ("int", "both.offset"),
        ("int64_t", "int2(i, 0)"),
    ],
)
def test_a_texel_offset_becomes_a_constant(project, counter, offset):
    source = f"""{BUFFERS} struct Both {{ float weights[4]; int2 offset; }};
        float4 PS(float4 v : COLOR) : SV_Target {{
            int2 offsets[3] = {{int2(0, 1), int2(1, 1), int2(-1, 0)}}; float two = 2;
            Both both = (Both)0; both.weights[v.x] = 1; both.offset.y = 2;
            [unroll] for ({counter} i = 0; i < 3; i++) v += T.Sample(S, v.xy, {offset});
            return v * both.weights[v.y];
        }}"""
    assert count(Module(project.stages(source)["pixel"].spirv), Op.ImageSampleImplicitLod) == 3


def test_a_run_of_swizzles_becomes_one_shuffle():
    module = flattened("float4 c = v; c.xy = A.zw; c = c.wzyx; c.x = c.w; return c.yxzw;")
    assert count(module, Op.VectorShuffle, Op.CompositeInsert, Op.CompositeExtract, Op.CompositeConstruct) == 1


@pytest.mark.parametrize(
    "line", ["float2 v@ = c.xy; c.xy += v@;", "c.x += c.y; c.y *= c.x;", "if (c.x > v.y) c.zx += c.yz;"]
)
def test_the_time_grows_with_the_number_of_lines_and_no_faster(line):
    def seconds(lines):
        body = "\n".join(line.replace("@", str(at)) for at in range(lines))
        spirv = compiled(f"float4 PS(float4 v : COLOR) : SV_Target {{ float4 c = v; {body} return c; }}")
        start = time.process_time()
        tools.optimize(spirv, "performance", 1, tools.Meaning())
        return time.process_time() - start

    assert seconds(4000) < 25 * max(seconds(500), 0.02)  # a quadratic cost would make it 64 times as long
