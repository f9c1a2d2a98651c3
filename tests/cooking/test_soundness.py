"""After any edits, a cook with every shortcut gives the bytes and messages of one with none."""

import os
import random
import shutil
from contextlib import closing

import pytest

import cooker
from cooker.bundle import blocks
from cooker.cooking.workers.pool import Pool
from cooker.cooking.workers.workers import Workers
from cooker.hlsl import chunks
from cooker.model.compiler import Unit
from cooker.spirv import tools
from cooker_glslang import Glslang
from support.edits import Editor
from support.project import Project, bundles_in


@pytest.mark.parametrize("seed", range(6))
def test_random_edits(project, seed):
    editor = Editor(project, random.Random(seed))
    succeeded = 0
    for _ in range(25):
        editor.edit()
        result = project.attempt()
        clean, afresh = project.cook_afresh()
        assert result.diagnostics == afresh.diagnostics
        assert clean.items() <= bundles_in(project.out).items()
        if result.ok:
            assert clean == bundles_in(project.out)
            succeeded += 1
    assert succeeded > 8


@pytest.mark.parametrize("seed", range(2))
def test_random_edits_through_the_command(project, seed):
    """Every cook that succeeds leaves a receipt, which the next one looks at first."""
    editor = Editor(project, random.Random(seed), may_break=False)
    for _ in range(16):
        editor.edit()
        project.cli("cook")
        assert list(project.root.glob(".cooker-cache/receipt-*"))
        assert project.cook_afresh()[0] == bundles_in(project.out)


class ShuffledPool(Pool):
    """It holds answers back, and gives them out one by one in a random order."""

    rng = random.Random()

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.held = []

    def exchange(self, cancel, may_wait=True):
        self.outstanding -= len(self.held)
        while self.outstanding:
            self.hand_out()
            self.held += super().exchange(cancel)
        answer = self.held.pop(self.rng.randrange(len(self.held)))
        self.outstanding = len(self.held)
        return [answer]


@pytest.mark.parametrize("seed", range(3))
def test_the_order_in_which_jobs_end_changes_no_byte_and_no_message(project, monkeypatch, seed):
    """The other side has small windows, and starts its workers as Windows does."""
    editor = Editor(project, random.Random(seed))
    project.settings |= {"keep_going": True} | ({"pack": "all", "compression": "max"} if seed else {})
    ShuffledPool.rng.seed(seed)
    for _ in range(3):
        for _ in range(5):
            editor.edit()
        expected, plain = project.cook_afresh()
        with monkeypatch.context() as patch, closing(Workers()) as workers:
            patch.setattr("cooker.cooking.workers.pool.Pool", ShuffledPool)
            patch.setattr("cooker.cooking.steps.windows.MAX_STAGES", 3)
            patch.setattr("cooker.base.processes.CAN_FORK", False)
            bundles, shuffled = project.cook_afresh(workers)
        assert expected and (bundles, shuffled.diagnostics) == (expected, plain.diagnostics)


@pytest.mark.parametrize("seed", range(3))
def test_the_order_in_which_jobs_end_does_not_choose_the_file_that_a_dry_run_names(project, monkeypatch, seed):
    headers = [project.write(f"{at}.hlsli", "") for at in range(6)]
    includes = "".join(f'#if PART == {at}\n#include "{at}.hlsli"\n#endif\n' for at in range(6))
    project.add(includes + "[numthreads(1, 1, 1)] void CS() {}", permutations={"PART": list(range(6))})
    ShuffledPool.rng.seed(seed)
    monkeypatch.setattr("cooker.cooking.workers.pool.Pool", ShuffledPool)
    assert cooker.cook(project.config()).ok
    for header in headers:
        header.write_text("// edited")
    assert cooker.cook(project.config(), dry_run=True).out_of_date[project.bundle].endswith("0.hlsli changed")


def test_the_number_of_threads_changes_no_byte_of_a_pack(samples, monkeypatch):
    monkeypatch.setattr(blocks, "_FAMILY_SIZE", 200_000)
    with cooker.Bundle(samples) as pack:
        stages = (stage for shader in pack.values() for each in shader for stage in each.stages.values())
        modules = 3 * list({stage.module: stage.spirv for stage in stages}.values())
    one, three = (list(blocks.compress(modules, True, "max", threads)) for threads in (1, 3))
    assert one == three and len(one) > 3 and any(family.dictionary for family in one)
    monkeypatch.setattr(blocks, "_WORTH_A_THREAD", 50_000)
    one, three = (list(blocks.compress(modules, True, "fast", threads)) for threads in (1, 3))
    assert one == three and [family.blobs for family in one] == [[module] for module in modules]


def arithmetic(spirv):
    """What the code computes, without ids and declarations."""
    text = cooker._native.disassemble(tools.optimize(spirv, "performance", 1, tools.Meaning())[0])
    lines = [line.split("=")[-1].split() for line in text[text.index("OpFunction ") :].splitlines()]
    return [[word for word in line if not word.lstrip("%").isdigit()] for line in lines]


@pytest.mark.parametrize("seed", range(4))
def test_dropping_dead_code_changes_nothing(project, seed):
    """The other side compiles the whole preprocessed source."""
    editor = Editor(project, random.Random(seed), may_break=False)
    for _ in range(8):
        editor.edit()
        config = project.config(invert_y=False)
        assert project.run(config).ok
        shader = cooker.Bundle(project.out / "first.bundle", in_memory=True)["first"]
        choices = random.Random(seed).choice(list(shader)).defines
        tokens, _ = chunks.tokenize(cooker.preprocess(config, "first", choices, "pixel").partition("\n")[2])
        whole = Glslang().compile(Unit("\n".join(tokens), "pixel", "PS", False, 1, "d3d", False))
        assert arithmetic(whole.spirv) == arithmetic(shader.permutation(choices).stages["pixel"].spirv)


@pytest.mark.parametrize(
    "settings", [{"pack": "all", "compression": "max", "strip": True}, {"debug_info": True}], ids=str
)
def test_the_same_bytes_from_any_folder_job_count_and_locale(project, tmp_path, settings):
    Editor(project, random.Random(1))
    project.cook(**settings)
    other = Project(tmp_path / "a földer/with $paces", project.workers)
    shutil.copytree(project.src, other.src, dirs_exist_ok=True)
    other.settings = project.settings | settings
    other.cli("cook", "-j", 3, env={"LC_ALL": "C", "PYTHONHASHSEED": "7", "TZ": "Asia/Tokyo"})
    assert bundles_in(other.out) == bundles_in(project.out)
    assert not any(os.fsencode(tmp_path.name) in data for data in bundles_in(other.out).values())
