"""Short jobs travel in batches, and yet a fault costs only the job that has it."""

import errno
import os
import sys
import time
from contextlib import closing
from functools import partial
from threading import Event
from types import SimpleNamespace

import pytest

import cooker
from cooker.base.processes import start_worker
from cooker.cooking.workers.job import Crash
from cooker.cooking.workers.pool import Pool


@pytest.mark.parametrize(
    ("fault", "message"),
    [(partial(os._exit, 3), "exit status 3"), (partial(time.sleep, 60), "stopped after 2 seconds")],
    ids=["a crash", "a hang"],
)
def test_one_faulty_job_among_thousands(fault, message):
    jobs = [SimpleNamespace(run=partial(abs, -number)) for number in range(20_000)]
    jobs[7000] = SimpleNamespace(run=fault)
    with closing(Pool(2, timeout=2)) as pool:
        listed = list(pool.run(jobs, Event()))
    results = dict(listed)
    crash = results.pop(7000)
    assert isinstance(crash, Crash) and message in crash.message
    assert len(listed) == len(jobs) and all(index == result for index, result in results.items())


def test_a_process_that_the_system_refuses_once_is_started_again(monkeypatch):
    refusals = [OSError(errno.EAGAIN, "too many processes")]

    def start_or_refuse(low_priority):
        if refusals:
            raise refusals.pop()
        return start_worker(low_priority)

    monkeypatch.setattr("cooker.cooking.workers.pool.start_worker", start_or_refuse)
    with closing(Pool(1, timeout=60)) as pool:
        assert list(pool.run([SimpleNamespace(run=partial(abs, -7))], Event())) == [(0, 7)]
    assert not refusals


def test_a_lasting_refusal_is_an_error_that_names_the_workers(project, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(project.root / "gone"))
    with pytest.raises(cooker.CookerError, match=r"worker processes fail to start \(.+\)"):
        cooker.cook(project.add_small().config())


def test_the_watcher_tells_of_a_refusal_and_cooks_when_it_is_over(project, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(project.root / "gone"))
    with cooker.watch(project.add_small().config()) as watcher:
        assert next(watcher).event == "cooking"
        assert "worker processes fail to start" in next(watcher).result.diagnostics[0].message
        monkeypatch.undo()
        assert next(watcher).event == "cooking"
        assert next(watcher).result.ok
