"""Make and Ninja cook when something changed, and only then."""

import os
import shlex
import sys
import time

import pytest

import cooker
from support.project import TINT, Project
from support.tools import COOKER, need, need_linux, run

ODD_NAMES = ["a b", "c:d", "e;f", "x (1)", "g&h", "it's", "50%", "#1", "$v", "a=b", "*", "[i]", "a|b", "größe", "t\tb"]


class Build:
    def __init__(self, project, tool, stamp):
        self._root, self._tool = project.root, need(tool)
        command = shlex.join([*COOKER, "cook", "--stamp", stamp, "--depfile", "b/d"]).replace("$", "$$")
        (project.root / "Makefile").write_text(f"{stamp}:\n\t{command}\n-include b/d\n")
        ninja = f"rule cook\n  command = {command}\n  depfile = b/d\nbuild {stamp}: cook\n"
        (project.root / "build.ninja").write_text(ninja)

    def cooks(self):
        done = run(self._tool, cwd=self._root)
        time.sleep(0.02)  # past the file system's clock tick, so that the next edit is newer
        return "--stamp" in done.stdout

    def cooks_once(self):
        return self.cooks() and not self.cooks()


@pytest.fixture(params=["make", "ninja"])
def tool(request):
    need_linux("sh, make and names that Windows forbids")
    return request.param


@pytest.mark.parametrize("stamp", ["b/stamp", "./b/stamp", "{}/b/stamp"])
def test_the_target_is_the_one_that_the_rule_names(project, tool, stamp):
    project.add_small().config()
    build = Build(project, tool, stamp.format(project.root))
    assert build.cooks_once()
    project.edit("tint.hlsli", "0.25", "0.3")
    assert build.cooks_once()


def test_a_renamed_header_does_not_stop_the_build(project, tool):
    project.add_small().config()
    build = Build(project, tool, "b/stamp")
    assert build.cooks_once()
    (project.src / "tint.hlsli").rename(project.src / "hue.hlsli")
    project.edit("main.hlsl", "tint.hlsli", "hue.hlsli")
    assert build.cooks_once()


def test_a_link_that_leads_to_older_files_cooks(project, tool):
    project.add_small().config(include_dirs="links/include")
    (project.src / "tint.hlsli").unlink()
    for name, value in {"one": "0.25", "two": "0.3"}.items():
        (project.root / name).mkdir()
        (project.root / name / "tint.hlsli").write_text(TINT.replace("0.25", value))
    (link := project.root / "links/include").parent.mkdir()
    build = Build(project, tool, "b/stamp")
    for name in ("one", "two"):
        link.unlink(missing_ok=True)
        link.symlink_to(project.root / name)
        assert build.cooks_once()


def test_a_manifest_that_appears_in_a_linked_folder_cooks(project, tool):
    project.add_small().config()
    (project.root / "more").mkdir()
    (project.src / "more").symlink_to("../more")
    build = Build(project, tool, "b/stamp")
    assert build.cooks_once()
    project.write("more/new.hlsl", "void PS() {}")
    project.manifest("more/new.yaml", new={"source": "new.hlsl", "stages": {"pixel": "PS"}})
    assert build.cooks_once()
    assert (project.out / "more/new.bundle").exists()


def test_any_character_in_a_path(tmp_path, workers, tool):
    project = Project(tmp_path / "Tom & Jerry's (2); 100%", workers).add_small()
    headers = [project.write(f"{name}/{name}", "") for name in ODD_NAMES]
    project.write("tint.hlsli", "".join(f'#include "{name}/{name}"\n' for name in ODD_NAMES) + TINT)
    project.config()
    build = Build(project, tool, "b/stamp")
    assert build.cooks_once()
    for header in headers:
        os.utime(header)
        assert build.cooks(), header
    assert not build.cooks()


def cooks_and_settles(build):
    """Ninja's own files appear in the working folder after its first build, which may cost one more cook."""
    return build.cooks() and not (build.cooks() and build.cooks())


@pytest.mark.parametrize("folder", ["gen", "gen/deep/down"])
def test_a_header_in_a_folder_that_was_absent_and_then_empty_cooks(project, tool, folder):
    project.add_small().config(include_dirs=[f"lib/{folder}", "lib"])
    (project.root / "lib").mkdir()
    (project.src / "tint.hlsli").rename(project.root / "lib/tint.hlsli")
    build = Build(project, tool, "b/stamp")
    assert build.cooks_once()
    (project.root / "lib" / folder).mkdir(parents=True)
    assert build.cooks_once()
    project.write(f"../lib/{folder}/tint.hlsli", TINT.replace("0.25", "0.3"))
    assert build.cooks_once()


@pytest.mark.parametrize("folder", ["far", "b/generated"])
def test_a_broken_link_whose_header_appears_cooks(project, tool, folder):
    project.add_small().config(include_dirs="lib")
    project.write("../lib/tint.hlsli", TINT)
    (project.root / folder).mkdir(parents=True)
    (project.src / "tint.hlsli").unlink()
    (project.src / "tint.hlsli").symlink_to(f"../{folder}/new.hlsli")
    build = Build(project, tool, "b/stamp")
    assert build.cooks_once()
    project.write(f"../{folder}/new.hlsli", TINT.replace("0.25", "0.3"))
    assert build.cooks_once()


def test_a_broken_link_whose_manifests_appear_cooks(project, tool):
    project.add_small().config()
    (project.root / "far").mkdir()
    (project.src / "more").symlink_to("../far/more")
    build = Build(project, tool, "b/stamp")
    assert build.cooks_once()
    project.write("../far/more/new.hlsl", "void PS() {}")
    project.manifest("../far/more/new.yaml", new={"source": "new.hlsl", "stages": {"pixel": "PS"}})
    assert build.cooks_once()
    assert (project.out / "more/new.bundle").exists()


def test_a_link_that_an_include_only_passes_through_cooks(project, tool):
    project.add_small().config()
    project.edit("main.hlsl", "tint.hlsli", "../links/inner/../tint.hlsli")
    for name, value in {"one": "0.25", "two": "0.3"}.items():
        project.write(f"../{name}/tint.hlsli", TINT.replace("0.25", value))
        (project.root / name / "inner").mkdir()
    (link := project.root / "links/inner").parent.mkdir()
    build = Build(project, tool, "b/stamp")
    for name in ("one", "two"):
        link.unlink(missing_ok=True)
        link.symlink_to(f"../{name}/inner")
        assert build.cooks_once()


def test_a_nearer_config_cooks(project, tool):
    project.add_small().config()
    inner = Project(project.root / "inner", project.workers)
    build = Build(inner, tool, "b/stamp")
    assert cooks_and_settles(build)
    (inner.root / "cooker.yaml").write_text("{extends: ../cooker.yaml, out: out}")
    assert build.cooks()
    assert inner.bundle.exists()


# Runs the command, and edits a file just as the stamp is opened for its touch.
EDIT_AT_THE_STAMP = """
import os, sys, time, cooker.cli
def edit(event, arguments):
    if event == "open" and arguments[1] is None and str(arguments[0]).endswith("stamp") and "EDIT" in os.environ:
        with open(os.environ.pop("EDIT"), "a") as file:
            file.write(os.environ["TEXT"])
        time.sleep(0.02)
sys.addaudithook(edit)
cooker.cli.run_and_exit()
"""


@pytest.mark.parametrize("has_receipt", [False, True])
@pytest.mark.parametrize(("file", "text"), [("src/main.hlsl", "// late"), ("cooker.yaml", "strip: true")])
def test_an_edit_just_before_the_stamp_is_touched_is_not_missed(project, file, text, has_receipt):
    need_linux("make")
    project.add_small().config()
    build, flags = Build(project, "make", "b/stamp"), ("cook", "--stamp", "b/stamp", "--depfile", "b/d")
    if has_receipt:
        assert build.cooks_once()
    done = run(
        sys.executable, "-P", "-c", EDIT_AT_THE_STAMP, *flags, cwd=project.root, env={"EDIT": file, "TEXT": text}
    )
    assert (project.root / file).read_text().endswith(text), done.stderr
    build.cooks()
    assert cooker.cook(cooker.load_config(project.root / "cooker.yaml"), dry_run=True).out_of_date == {}
