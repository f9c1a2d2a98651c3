"""Random programs give the same values on the driver as with DXC. COOKER_TEST_PROGRAMS says how many to try."""

import os
import random
import re

import pytest

from support import dxil, values
from support.programs import INPUTS, Program, spelt
from support.tools import need_plugin

BATCH = 10  # programs in one shader
SEEDS = range(0, int(os.environ.get("COOKER_TEST_PROGRAMS", 200)), BATCH)


def source_of(seeds):
    programs = [Program(seed) for seed in seeds]
    declarations = "\n".join(each for program in programs for each in program.declarations)
    calls = "\n".join(f"Found[{index}] = {program.entry}();" for index, program in enumerate(programs))
    return values.source_of(declarations, calls, INPUTS)


def dxc_takes(project, seeds):
    project.add(spelt(source_of(seeds)))
    return project.attempt(compiler="dxc-2018").ok


def dxil_hash(seed, words):
    """With constant inputs and unrolled loops, DXC's Direct3D back end works the whole program out."""
    source = re.sub(r"Given\[(\d)\]", lambda match: f"{words[int(match[1])]}u", spelt(source_of([seed])))
    source = re.sub(r"for \(|(?<=; )(while \(|do {)", r"[unroll] \g<0>", source).replace(
        "<uint> Found", "<float> Found"
    )
    halves = dxil.stored(
        re.sub(r"Found\[0\] = (.*);", r"uint h = \1; Found[0] = h & 65535; Found[1] = h >> 16;", source)
    )
    return halves[0] + 65536 * halves[1]


@pytest.mark.parametrize("first", SEEDS)
def test_values_equal_dxcs(project, modern_gpu, first):
    need_plugin("dxc-2018")
    seeds = list(range(first, first + BATCH))
    if not dxc_takes(project, seeds):  # it crashes on a few in a thousand. They must still cook here
        project.stages(compiler="glslang")
        seeds = [seed for seed in seeds if dxc_takes(project, [seed])]
        print(f"DXC takes {len(seeds)} of {BATCH}")
        assert len(seeds) >= BATCH - 2
    source, words = spelt(source_of(seeds)), random.Random(first).choices(range(40), k=INPUTS)
    theirs = values.results(project, modern_gpu, source, words, len(seeds), compiler="dxc-2018")
    ours = values.results(project, modern_gpu, source, words, len(seeds), compiler="glslang")
    for seed, our_hash, their_hash in zip(seeds, ours, theirs, strict=True):
        if our_hash != their_hash:  # the optimizer inside DXC misfolds zeros, as docs/hlsl.md says
            assert our_hash == dxil_hash(seed, words), seed


@pytest.mark.parametrize("first", SEEDS[::4])
def test_other_names_give_the_same_module(project, first):
    source = source_of(range(first, first + BATCH))
    plain, awkward = (project.stages(spelt(source, rng), strip=True)["compute"] for rng in (None, random.Random(first)))
    assert plain.spirv == awkward.spirv
