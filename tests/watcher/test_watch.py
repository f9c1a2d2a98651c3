"""The watcher, with real file events."""

import errno
import os
import random
import shutil
import signal
import threading
import time

import pytest
from watchdog.observers.api import BaseObserver

import cooker
from cooker.watcher import monitor, watches
from support.edits import Editor
from support.project import SMALL, TINT, Project, bundles_in
from support.tools import ON_WINE, PATIENCE, insist, is_running, need_linux, until, workers_of
from support.watching import watching


@pytest.fixture(params=[(), ("--poll",)], ids=["events", "polling"])
def watcher(request, project):
    with watching(project.add_small(), *request.param) as running:
        assert running.event()["compiled"] == 5
        yield running


def is_up_to_date(project):
    return bundles_in(project.out) == project.cook_afresh()[0]


@pytest.fixture
def events(project, monkeypatch):
    """The results of passes, in this process. The sweep is off, so that only file events can start one."""
    monkeypatch.setattr(monitor, "_SWEEP_SECONDS", 1000)
    with cooker.watch(project.add_small().config()) as watcher:
        results = (event.result for event in watcher if event.event == "cooked")
        assert next(results).ok

        def after(change):
            """Makes the change while the watcher waits."""
            threading.Timer(0.3, change).start()
            giving_up = threading.Timer(PATIENCE, watcher.stop)
            giving_up.start()
            try:
                return next(results)
            finally:
                giving_up.cancel()

        yield after


def test_saves_of_every_style(project, events):
    def rename_over():
        project.write("../elsewhere/new", TINT.replace("0.25", "2")).replace(project.src / "tint.hlsli")

    def back_up_and_write():
        (project.src / "tint.hlsli").rename(project.src / "tint.hlsli~")
        project.write("tint.hlsli", TINT.replace("0.25", "3"))

    for save in (lambda: project.edit("tint.hlsli", "0.25", "1"), rename_over, back_up_and_write):
        assert events(save).written
        assert is_up_to_date(project)


def test_an_include_that_appears_later_in_a_new_folder(project, events):
    assert not events(lambda: project.edit("main.hlsl", "tint.hlsli", "../far/away/tint.hlsli")).ok
    assert events(lambda: project.write("../far/away/Tint.hlsli", TINT.replace("0.25", "1"))).written

    def replace_the_folder():
        project.write("../new/away/Tint.hlsli", TINT.replace("0.25", "2"))
        (project.root / "far").rename(project.root / "old")
        (project.root / "new").rename(project.root / "far")

    assert events(replace_the_folder).written
    if not ON_WINE:  # which goes on reporting a renamed folder by its old name
        assert events(lambda: project.edit("../far/away/Tint.hlsli", "0.5", "3")).written
    assert is_up_to_date(project)


def test_an_edit_behind_a_link(project, events):
    need_linux("symbolic links")

    def link():
        (project.src / "link").symlink_to(project.write("../vendor/tint.hlsli", TINT.replace("0.25", "1")))
        (project.src / "link").replace(project.src / "tint.hlsli")

    assert events(link).written
    assert events(lambda: project.edit("../vendor/tint.hlsli", "0.5", "3")).written


def test_manifests_the_config_and_the_output(project, events):
    other = {"source": "../../main.hlsl", "stages": {"pixel": "PS"}, "defines": {"LEVEL": 1}}
    assert events(lambda: project.manifest("new/deep/other.yaml", other=other)).written
    assert events(lambda: insist(lambda: shutil.rmtree(project.src / "new"))).removed
    assert events(lambda: (project.root / "cooker.yaml").write_text("manifests: [")).project_at_fault
    project.settings["strip"] = True
    assert events(project.config).written
    assert events(lambda: shutil.rmtree(project.out)).written
    assert is_up_to_date(project)


@pytest.fixture
def by_the_tree(monkeypatch):
    """As on macOS and Windows."""
    monkeypatch.setattr(watches, "for_this_system", watches.TreeWatches)


def test_watches_on_trees_see_new_folders(project, by_the_tree, events):
    other = {"source": "../../main.hlsl", "stages": {"pixel": "PS"}, "defines": {"LEVEL": 1}}
    assert events(lambda: project.manifest("new/deep/other.yaml", other=other)).written
    assert events(lambda: project.edit("new/deep/other.yaml", "LEVEL: 1", "LEVEL: 2")).written


def test_a_watched_folder_is_removed_and_made_again(project, watcher, tmp_path):
    project.edit("main.hlsl", "tint.hlsli", "../../vendor/tint.hlsli")
    for value in range(3):
        project.write("../../vendor/tint.hlsli", TINT.replace("0.25", str(value)))
        clean = project.cook_afresh()[0]
        until(lambda: bundles_in(project.out) == clean)  # noqa: B023
        insist(lambda: shutil.rmtree(tmp_path / "vendor"))
        watcher.event(ok=False)
        until(lambda: ON_WINE or not (tmp_path / "vendor").exists())  # Wine does not tell a watch that its folder went


def test_a_read_is_no_change(project):
    changed, header = threading.Event(), project.add_small().src / "tint.hlsli"
    os.utime(header, (0, 0))  # or the system would not record the read
    watching = monitor.Monitor(None, changed.set)
    watching.follow([header], [project.src], [])
    time.sleep(0.3)
    header.read_bytes()
    was_told = changed.wait(0.5)
    header.write_bytes(b"")
    assert (was_told, changed.wait(60)) == (False, True)
    watching.close()


def test_a_checkout_of_a_thousand_files_is_one_pass(project, events):
    def check_out(value):
        for at in range(1000):
            project.write(f"many/{at}.hlsli", f"static const float V{at} = {value};")

    check_out(1)
    includes = "".join(f'#include "many/{at}.hlsli"\n' for at in range(1000))
    events(lambda: project.write("tint.hlsli", includes + "float4 Tint() { return V0 + V500 + V999; }"))
    assert events(lambda: check_out(2)).compiled == 3
    assert is_up_to_date(project)


def test_an_overwritten_bundle_is_restored(project, watcher):
    old = Project(project.root / "old", project.workers).add_small()
    old.edit("tint.hlsli", "0.25", "0.3")
    old.cook()
    assert old.bundle.read_bytes() != project.bundle.read_bytes()
    old.bundle.replace(project.bundle)
    assert watcher.event()["written"]


def test_a_broken_save_keeps_the_bundle_and_the_next_good_one_heals(project, watcher):
    good = project.bundle.read_bytes()
    for name, broken in (("tint.hlsli", "float4 Tint() { return oops; }"), ("main.yaml", "shaders: {main: {")):
        before = (project.src / name).read_text()
        project.write(name, broken)
        assert watcher.event(ok=False)["diagnostics"][0]["file"].endswith(name)
        assert project.bundle.read_bytes() == good
        project.write(name, before)
        watcher.event(ok=True)


def test_a_storm_of_edits_ends_with_the_bundles_of_a_clean_cook(project):
    pace = random.Random(5)
    editor = Editor(project, random.Random(6))
    with watching(project) as watcher:
        watcher.event()
        for _ in range(1000):
            editor.edit()
            time.sleep(pace.choice([0] * 30 + [0.002, 0.01, 0.02] * 3 + [0.4]))
        editor.mend()
        clean, result = project.cook_afresh()
        assert result.ok
        until(lambda: bundles_in(project.out) == clean)


def test_killed_workers_are_replaced(project, watcher):
    for worker in workers_of(watcher.pid):
        os.kill(worker, getattr(signal, "SIGKILL", signal.SIGTERM))
    project.edit("tint.hlsli", "0.25", "1")
    assert watcher.event()["ok"]
    assert is_up_to_date(project)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_workers_run_at_low_priority_and_end_with_the_watcher(project, name):
    need_linux("signals and niceness")
    with watching(project.add_small()) as watcher:
        watcher.event()
        workers = workers_of(watcher.pid)
        assert until(lambda: all(os.getpriority(os.PRIO_PROCESS, each) > os.nice(0) for each in workers)) and workers
        watcher.process.send_signal(signal.Signals[name])
        assert watcher.process.wait(60) == (-signal.SIGKILL if name == "SIGKILL" else 0)
        until(lambda: not any(map(is_running, workers)))


def test_it_shares_its_output_with_a_cook(project, watcher):
    for value in range(3):
        project.write("main.hlsl", SMALL.replace("LEVEL + 1", f"LEVEL + 2{value}"))
        project.cook()
        assert is_up_to_date(project)
        assert watcher.event()["ok"]


@pytest.mark.parametrize("trouble", ["watch limit", "lost events"])
def test_it_recovers_where_events_fail(project, monkeypatch, trouble):
    def refuse(*arguments, **options):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    if trouble == "watch limit":
        monkeypatch.setattr(BaseObserver, "schedule", refuse)
    else:
        monkeypatch.setattr(monitor.Monitor, "on_any_event", lambda self, event: None)
    seen = []
    with cooker.watch(project.add_small().config()) as watcher:
        for event in watcher:
            seen.append(event.event)
            if event.result and seen.count("cooked") == 1:
                threading.Timer(0.3, project.edit, ["tint.hlsli", "0.25", "1"]).start()
            elif event.result:
                watcher.stop()
    assert is_up_to_date(project)
    assert seen.count("notice") == (trouble == "watch limit")


def test_a_write_that_failed_is_tried_again_without_any_event(project):
    need_linux("a limit on file sizes")
    import resource

    with watching(project.add_small(), env={"PYTHONDONTWRITEBYTECODE": "1"}) as watcher:
        watcher.event(ok=True)
        usual = resource.prlimit(watcher.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(watcher.pid, resource.RLIMIT_FSIZE, (100, usual[1]))
        project.edit("tint.hlsli", "0.25", "1")
        assert "cannot write" in watcher.event(ok=False)["diagnostics"][-1]["message"]
        resource.prlimit(watcher.pid, resource.RLIMIT_FSIZE, usual)
        watcher.event(ok=True)
        assert is_up_to_date(project)


def test_it_still_hears_after_a_pass_that_could_not_write(project):
    project.add_small().bundle.mkdir(parents=True)
    with watching(project) as watcher:
        watcher.event(ok=False)
        project.write("tint.hlsli", "float4 Tint() { return oops; }")
        until(lambda: "oops" in str(watcher.event(ok=False)))
        project.write("tint.hlsli", TINT)
        project.bundle.rmdir()
        watcher.event(ok=True)


def test_its_whole_folder_is_deleted_and_made_again(project, watcher, tmp_path):
    need_linux("deleting the folder that a process works in")
    shutil.copytree(project.root, tmp_path / "copy")
    for value, pause in (("1", 0), ("2", 1)):
        (tmp_path / "copy/src/tint.hlsli").write_text(TINT.replace("0.25", value))
        until(lambda: shutil.rmtree(project.root, ignore_errors=True) or not project.root.exists())
        time.sleep(pause)
        shutil.copytree(tmp_path / "copy", project.root, dirs_exist_ok=True)
        clean = project.cook_afresh()[0]
        until(lambda: bundles_in(project.out) == clean)  # noqa: B023


def test_two_watchers_with_other_settings_come_to_rest(project):
    project.add_small()
    with watching(project) as first, watching(project, "-D", "Offset=Shift") as second:
        until(lambda: "keeps rewriting" in "".join(first.seen + second.seen))
        time.sleep(4)  # past the next sweep
        assert "".join(first.seen + second.seen).count('"cooked"') <= 8
