"""Cooks on a real Dask scheduler with two worker processes, all on loopback."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest

from support.plugin import install_plugin
from support.project import bundles_in
from support.tools import COOKER, PATIENCE, free_port, is_running, need_linux, until

distributed = pytest.importorskip("distributed")

PLUGIN = """
import os, psutil, time
from cooker_glslang import Glslang

class Moody(Glslang):
    def version(self):
        return os.environ.get("MOODY_VERSION", "1")

    def compile(self, unit):
        if "CRASH" in unit.code:
            os.abort()
        if "HANG" in unit.code and os.environ.get("MOODY_HANGS"):
            with open(os.environ["MOODY_HANGS"], "w") as file:
                file.write(str(os.getpid()))
            time.sleep(1000)
        if os.environ.get("MOODY_KILLS_ITS_WORKER"):
            next(each for each in psutil.Process().parents() if "dask" in each.cmdline()).kill()
        return super().compile(unit)
"""


@pytest.fixture
def cluster(project, tmp_path):
    """Starts a worker for each environment that it is given. Returns the workers, and a function that cooks."""
    site = install_plugin(tmp_path / "site", PLUGIN, compilers={"moody": "Moody"})
    project.settings["compiler"] = "moody"
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as stack:

        def spawn(*arguments, **environment):
            command = [sys.executable, "-P", "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
            command += ["--dashboard-address", "127.0.0.1:0"]
            process = subprocess.Popen(
                command, cwd=tmp_path, env=os.environ | site | environment, stderr=subprocess.DEVNULL
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        def add_worker(environment):
            return spawn("worker", address, "--nthreads", "1", "--no-nanny", **environment)

        def start(*environments):
            spawn("scheduler", "--port", str(port))
            workers = list(map(add_worker, environments))
            with distributed.Client(address, timeout=60) as client:
                until(lambda: len(client.nthreads()) == len(workers))
            return workers, lambda ok=0: project.json("cook", "--cluster", address, env=site, ok=ok)

        start.site, start.address, start.add_worker = site, address, add_worker
        yield start


def local_bundles(project, cluster):
    project.cli("cook", "--no-cache", "-o", "local", env=cluster.site)
    return bundles_in(project.root / "local")


def test_a_lost_workers_jobs_run_again_and_give_the_same_bytes(project, cluster):
    project.add_small()
    workers, cook = cluster({}, {"MOODY_KILLS_ITS_WORKER": "1"})
    assert cook()["compiled"] == 5
    assert [worker.poll() is None for worker in workers] == [True, False]
    assert bundles_in(project.out) == local_bundles(project, cluster)


def test_another_version_is_refused_and_a_crash_costs_one_permutation(project, cluster):
    names = ["CRASH", *(f"name{at}" for at in range(15))]
    project.add("[numthreads(1, 1, 1)] void CS() { float NAME; }", permutations={"NAME": names})
    workers, cook = cluster({}, {"MOODY_VERSION": "2"})
    refusal, crash = cook(ok=1)["diagnostics"]
    assert "is refused: it has another version" in refusal["message"]
    assert crash["conditions"] == ["main (CS) in 1 of 16 permutations: NAME=CRASH"]
    assert all(worker.poll() is None for worker in workers)


def test_no_usable_worker_is_an_error(project, cluster):
    project.add_small()
    _, cook = cluster({"MOODY_VERSION": "2"})
    assert "every worker is refused" in cook(ok=1)["diagnostics"][0]["message"]


def start_cook_that_hangs(project, cluster, *environments):
    """Returns the workers, the cook, and the process that hangs. That is the first worker's."""
    need_linux("signals")
    project.add("[numthreads(1, 1, 1)] void CS() { float NAME; }", permutations={"NAME": ["HANG", "a", "b", "c"]})
    project.config(timeout=1000)
    pid = project.root / "pid"
    workers, _ = cluster({"MOODY_HANGS": str(pid)}, *environments)
    command = [*COOKER, "cook", "--cluster", cluster.address]
    cook = subprocess.Popen(command, cwd=project.root, env=os.environ | cluster.site, stderr=subprocess.DEVNULL)
    return workers, cook, int(until(lambda: pid.exists() and pid.read_text()))


@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_the_jobs_of_a_cook_that_ends_are_cancelled(project, cluster, name):
    [worker], cook, hanging = start_cook_that_hangs(project, cluster)
    cook.send_signal(signal.Signals[name])
    cook.wait(PATIENCE)
    until(lambda: not is_running(hanging))
    assert worker.poll() is None


def test_a_batch_outlives_the_workers_that_it_was_meant_for(project, cluster):
    """Beside a refused worker, batches name the others. One that joins later must get them too."""
    [first, _], cook, _ = start_cook_that_hangs(project, cluster, {"MOODY_VERSION": "2"})
    cluster.add_worker({})
    with distributed.Client(cluster.address) as client:
        until(lambda: len(client.nthreads()) == 3)
    first.kill()
    assert cook.wait(PATIENCE) == 0
