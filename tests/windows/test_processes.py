"""Ctrl-C, and the job objects around the workers."""

import os
import sys

import psutil
import pytest

from cooker.cooking.workers.serving import MAX_MEMORY
from support.plugin import install_plugin
from support.tools import ON_WINE, is_running, run, until, workers_of
from support.watching import started, watching

# A console would raise the signal in a thread of its own too.
INTERRUPTED = """
import signal, sys, threading, time
from cooker.cli import run_and_exit
from cooker.watcher import monitor

def interrupt():
    while not __import__("os").path.exists("interrupt"):
        time.sleep(0.05)
    signal.raise_signal(signal.{name})

monitor._SWEEP_SECONDS = 1000
threading.Thread(target=interrupt, daemon=True).start()
run_and_exit()
"""
JOINING = """
import ctypes
from cooker import _native

def is_in_a_job():
    ctypes.windll.kernel32.IsProcessInJob(ctypes.c_void_p(-1), None, ctypes.byref(found := ctypes.c_int()))
    return bool(found)

print(is_in_a_job())
_native.become_worker(0, 1 << 30, False)
print(is_in_a_job())
"""
GREEDY = """
import ctypes
from cooker.sdk import ShaderFault
from cooker_glslang import Glslang

class Greedy(Glslang):
    def compile(self, unit):
        limits = (ctypes.c_uint64 * 18)()  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of this process's own job
        ctypes.windll.kernel32.QueryInformationJobObject(None, 9, limits, ctypes.sizeof(limits), None)
        raise ShaderFault(f"limit {limits[14]}")
"""


@pytest.mark.parametrize("name", ["SIGINT", "SIGBREAK"])
@pytest.mark.parametrize("options", [[], ["--listen", "0"]], ids=["alone", "listening"])
def test_a_signal_ends_a_waiting_watcher(project, name, options):
    project.add_small().config()
    script = INTERRUPTED.format(name=name)
    with started(sys.executable, "-P", "-c", script, "watch", "--json", *options, cwd=project.root) as watcher:
        watcher.event(ok=True)
        workers = workers_of(watcher.pid)
        until(lambda: psutil.Process(watcher.pid).cpu_percent(0.5) < 20)
        (project.root / "interrupt").touch()
        assert watcher.process.wait(60) == 0
    assert workers and until(lambda: not any(map(is_running, workers)))


def test_a_watchers_workers_run_at_low_priority(project):
    with watching(project.add_small()) as watcher:
        watcher.event()
        assert {psutil.Process(each).nice() for each in workers_of(watcher.pid)} == {psutil.BELOW_NORMAL_PRIORITY_CLASS}


def test_a_worker_joins_a_job_of_its_own():
    """A virtual environment's launcher would have put it into one already."""
    found = run(sys._base_executable, "-P", "-c", JOINING, env={"PYTHONPATH": os.pathsep.join(sys.path)})
    before, after = found.stdout.split()
    if before == "True":
        pytest.skip("the tests run in a job that holds their children too")
    assert after == "True"


@pytest.mark.skipif(ON_WINE, reason="Wine forgets a job's memory limit")
def test_that_job_limits_its_memory(project, tmp_path):
    project.add("[numthreads(1, 1, 1)] void CS() {}")
    project.settings["compiler"] = "greedy"
    site = install_plugin(tmp_path / "site", GREEDY, compilers={"greedy": "Greedy"})
    assert project.json("cook", ok=1, env=site)["diagnostics"][0]["message"] == f"limit {MAX_MEMORY}"
