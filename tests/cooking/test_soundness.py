"""After any edits, a cook with every shortcut gives the bytes and messages of one with none."""

import os
import random
import shutil

import pytest

import cooker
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
