"""Make and Ninja cook when something changed, and only then."""

import os
import shlex
import time

import pytest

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
