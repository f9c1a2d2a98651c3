"""Network shares. COOKER_TEST_SHARE names one that the tests may write to."""

import os
import tempfile
from pathlib import Path

import pytest

from support.project import Project, bundles_in
from support.tools import COOKER
from support.watching import started


@pytest.fixture
def share():
    root = os.environ.get("COOKER_TEST_SHARE") or pytest.skip("COOKER_TEST_SHARE names no network share")
    with tempfile.TemporaryDirectory("#100% &é", dir=root + "\\", ignore_cleanup_errors=True) as folder:
        assert folder.startswith("\\\\")
        yield Path(folder)


@pytest.mark.parametrize("spelt", [str, Path.as_posix], ids=["backslashes", "slashes"])
def test_out_and_the_cache(project, share, spelt):
    project.add_small().settings |= {"out": spelt(share / "out"), "cache": spelt(share / "cache")}
    assert project.json("cook")["compiled"] == 5
    (share / "out/main.bundle").unlink()
    assert project.json("cook")["compiled"] == 0
    assert bundles_in(share / "out") == project.cook_afresh()[0]
    project.cli("verify", share / "out")

    (project.src / "main.yaml").rename(project.src / "new.yaml")
    project.cli("cook")
    assert list(bundles_in(share / "out")) == ["new.bundle"]


def test_a_shared_cache(project, share, tmp_path, workers):
    assert project.add_small().cook(shared_cache=str(share)).compiled == 5
    assert Project(tmp_path / "teammate", workers).add_small().cook(shared_cache=str(share)).compiled == 0


def test_a_whole_project_is_watched_there(share, workers):
    project = Project(share / "project", workers).add_small()
    with started(*COOKER, "watch", "--json", "-c", project.config().file) as watcher:  # Wine starts nothing in a share
        watcher.event(ok=True)
        project.edit("tint.hlsli", "0.25", "0.3")
        assert watcher.event(ok=True)["compiled"] == 3
    assert bundles_in(project.out) == project.cook_afresh()[0]
