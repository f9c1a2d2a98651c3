"""Random programs give the same values on the driver as with DXC. COOKER_TEST_PROGRAMS says how many to try."""

import os
import random
import re
import struct

import pytest

from support import dxil, texels, values
from support.gpu import unpack
from support.modern_programs import ModernProgram
from support.programs import INPUTS, Program, spelt
from support.tools import need_plugin

BATCH = 10  # programs in one shader
SEEDS = range(0, int(os.environ.get("COOKER_TEST_PROGRAMS", 200)), BATCH)
SETTINGS = {
    Program: {"hlsl_version": 2018},
    ModernProgram: {"hlsl_version": 2021, "native_16bit": True, "vulkan": "1.2"},
}

# Ways to pass a word between stages: a member's declaration, and the part of it that holds the word.
VARYINGS = [
    ("uint {}", ""),
    ("int3 {}", ".z"),
    ("uint {}[2]", "[1]"),
    ("uint2 {}[2]", "[0].y"),
    ("row_major uint2x2 {}", "._21"),
]
DRAW = """
struct Passed {{ float4 position : SV_Position; {members} }};
Passed VS(uint vertex : SV_VertexID, uint instance : SV_InstanceID)
{{
    word0 += vertex + instance;  // both are 0 in the vertex whose values the pixel gets
    Passed passed = (Passed)0;
    passed.position = float4(vertex == 2 ? 9 : -1, vertex == 1 ? 9 : -1, 0, 1);
    {stores}
    return passed;
}}
void PS(Passed passed) {{ {calls} }}
"""


def source_of(seeds, as_draw=False, resources=texels.DECLARATIONS, kind=Program):
    """In a draw, the vertex stage runs every other program, and the pixel stage the rest."""
    programs = [kind(seed) for seed in seeds]
    declarations = resources + "\n".join(each for program in programs for each in program.declarations)
    results, members, stores = [f"{program.entry}()" for program in programs], [], []
    for index in range(0, len(seeds), 2) if as_draw else ():
        declaration, part = VARYINGS[seeds[index] % len(VARYINGS)]
        members.append(f"nointerpolation {declaration.format(f'v{index}')} : V{index}_;")
        stores.append(f"passed.v{index}{part} = {results[index]};")
        results[index] = f"passed.v{index}{part}"
    calls = "\n".join(f"Found[{index}] = {result};" for index, result in enumerate(results))
    if not as_draw:
        return values.source_of(declarations, calls, INPUTS)
    head = values.source_of(declarations, "", INPUTS).partition("[numthreads")[0]
    return head + DRAW.format(members=" ".join(members), stores="\n".join(stores), calls=calls)


def hashes(project, gpu, source, words, count, compiler):
    is_draw = "vertex" in project.stages(source, compiler=compiler)
    bind = {"t0": struct.pack(f"<{INPUTS}I", *words), "u0": bytes(4 * count)} | texels.BOUND
    if is_draw:
        return unpack("I", gpu.draw_by_ids(project.bundle, 3, bind, offsets=(6, 3, 1)).resources["u0"])
    return unpack("I", gpu.dispatch(project.bundle, bind)["u0"])


def dxc_takes(project, seeds, as_draw, kind):
    project.add(spelt(source_of(seeds, as_draw, kind=kind)))
    return project.attempt(compiler="dxc").ok


def dxil_hash(seed, words, kind):
    """With constant inputs and unrolled loops, DXC's Direct3D back end works the whole program out."""
    source = spelt(source_of([seed], resources=texels.AS_CONSTANTS, kind=kind))
    source = "#define frac(x) ((x) - floor(x))\n" + source  # it folds frac(-2.25) to 0.25
    source = re.sub(r"Given\[(\d)\]", lambda match: f"{words[int(match[1])]}u", source)
    source = re.sub(r"for \(|(?<=; )(while \(|do {)", r"[unroll] \g<0>", source).replace(
        "<uint> Found", "<float> Found"
    )
    source = re.sub(r"Found\[0\] = (.*);", r"uint h = \1; Found[0] = h & 65535; Found[1] = h >> 16;", source)
    halves = dxil.stored(source, *(["-HV", "2021", "-enable-16bit-types"] if kind is ModernProgram else []))
    return halves[0] + 65536 * halves[1]


@pytest.mark.parametrize("kind", SETTINGS)
@pytest.mark.parametrize("first", SEEDS)
def test_values_equal_dxcs(project, modern_gpu, first, kind):
    need_plugin("dxc")
    project.settings |= SETTINGS[kind]
    seeds, as_draw = list(range(first, first + BATCH)), bool(first // BATCH % 2)
    if not dxc_takes(project, seeds, as_draw, kind):  # it crashes on a few in a thousand. They must still cook here
        project.stages(compiler="glslang")
        seeds = [seed for seed in seeds if dxc_takes(project, [seed], as_draw, kind)]
        print(f"DXC takes {len(seeds)} of {BATCH}")
        assert len(seeds) >= BATCH - 2
    source, words = spelt(source_of(seeds, as_draw, kind=kind)), random.Random(first).choices(range(40), k=INPUTS)
    theirs = hashes(project, modern_gpu, source, words, len(seeds), "dxc")
    ours = hashes(project, modern_gpu, source, words, len(seeds), "glslang")
    for seed, our_hash, their_hash in zip(seeds, ours, theirs, strict=True):
        if our_hash != their_hash:  # the optimizer inside DXC misfolds zeros, as docs/other-compilers.md says
            print(f"DXC's two back ends differ on program {seed}")
            assert our_hash == dxil_hash(seed, words, kind), seed


@pytest.mark.parametrize("first", SEEDS[::4])
def test_other_names_give_the_same_module(project, first):
    source = source_of(range(first, first + BATCH))
    plain, awkward = (project.stages(spelt(source, rng), strip=True)["compute"] for rng in (None, random.Random(first)))
    assert plain.spirv == awkward.spirv
