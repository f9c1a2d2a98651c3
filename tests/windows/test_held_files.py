"""Files that an engine, a virus scanner or version control has a hold on."""

import _winapi
import mmap
import msvcrt
import os
import stat
import threading
from contextlib import contextmanager

import pytest

import cooker
from cooker.cooking.store.cache import FILE_NAME
from support.project import bundles_in
from support.watching import watching

SHARE_READ, SHARE_WRITE, SHARE_DELETE = 1, 2, 4


@contextmanager
def held(path, sharing=SHARE_READ):
    handle = _winapi.CreateFile(str(path), _winapi.GENERIC_READ, sharing, 0, _winapi.OPEN_EXISTING, 0, 0)
    with open(msvcrt.open_osfhandle(handle, os.O_RDONLY), "rb") as file:
        yield file


@pytest.fixture
def old(project):
    """The bytes of a bundle that has just become stale."""
    project.add_small().cook()
    project.edit("tint.hlsli", "0.25", "0.3")
    return project.bundle.read_bytes()


def is_up_to_date(project):
    return bundles_in(project.out) == project.cook_afresh()[0]


@pytest.mark.parametrize("sharing", [SHARE_READ, 0], ids=["shared", "exclusive"])
def test_a_brief_hold_is_waited_out(project, old, sharing, monkeypatch):
    with held(project.bundle, sharing) as file:

        def replace_and_then_let_go(*paths, replace=os.replace):
            try:
                replace(*paths)
            except PermissionError:
                threading.Timer(0.1, file.close).start()
                raise

        monkeypatch.setattr(os, "replace", replace_and_then_let_go)
        assert project.cook().written == [project.bundle]
        assert file.closed
    assert is_up_to_date(project)


def test_a_long_hold_says_who_should_let_go_and_spares_the_other_bundles(project, old):
    project.manifest("other.yaml", other={"source": "main.hlsl", "stages": {"pixel": "PS"}, "defines": {"LEVEL": 1}})
    with held(project.bundle):
        log = project.cli("cook", ok=1).stderr
    assert "main.bundle: error: cannot write the bundle: another program has it open. Close the game" in log
    assert project.bundle.read_bytes() == old
    assert sorted(os.listdir(project.out)) == [".cooker-ledger", "main.bundle", "other.bundle"]
    assert project.cook().written == [project.bundle]


def test_an_engine_that_shares_deletion_keeps_the_old_bytes(project, old):
    with held(project.bundle, SHARE_READ | SHARE_DELETE) as file:
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
            project.cook()
            assert mapped[:] == old
        assert is_up_to_date(project)
    project.edit("tint.hlsli", "0.3", "0.4")
    project.cook()
    assert sorted(os.listdir(project.out)) == [".cooker-ledger", "main.bundle"]


def test_a_bundle_in_memory_holds_nothing(project, old):
    with cooker.Bundle(project.bundle, in_memory=True) as bundle:
        project.cook()
        assert len(bundle["main"]) == 6
    assert is_up_to_date(project)


def test_a_read_only_bundle_is_replaced(project, old):
    project.bundle.chmod(stat.S_IREAD)
    project.cook()
    assert is_up_to_date(project)


@pytest.mark.parametrize("sharing", [SHARE_READ, 0], ids=["shared", "exclusive"])
def test_an_outdated_bundle_that_is_held_goes_later(project, old, sharing):
    (project.src / "main.yaml").rename(project.src / "new.yaml")
    with held(project.bundle, sharing):
        assert "cannot remove the outdated bundle" in project.cli("cook", ok=1).stderr
    assert project.cook().removed == [project.bundle]


def test_the_watcher_writes_as_soon_as_the_holder_lets_go(project):
    with watching(project.add_small()) as watcher:
        watcher.event(ok=True)
        with held(project.bundle):
            project.edit("tint.hlsli", "0.25", "0.3")
            assert "another program has it open" in watcher.event(ok=False)["diagnostics"][-1]["message"]
        assert watcher.event(ok=True)["written"]
    assert is_up_to_date(project)


def test_a_scanners_hold_on_the_caches_journal_costs_no_entries(project, old):
    journal = project.root / ".cooker-cache" / f"{FILE_NAME}-journal"
    journal.touch()
    with held(journal, SHARE_READ | SHARE_WRITE):
        assert not project.cook().diagnostics
    project.bundle.unlink()
    assert project.cook().compiled == 0
