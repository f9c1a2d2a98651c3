"""Short jobs travel in batches, and yet a fault costs only the job that has it."""

import errno
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import closing
from functools import partial
from threading import Event, Thread
from types import SimpleNamespace

import psutil
import pytest

import cooker
from cooker.base.processes import start_worker
from cooker.cooking.cook import cook_with
from cooker.cooking.steps.window_run import PREPARED
from cooker.cooking.workers.inbox import Inbox
from cooker.cooking.workers.job import Cancelled, Crash, Order
from cooker.cooking.workers.pool import Pool
from cooker.cooking.workers.serving import MAX_MEMORY
from cooker.cooking.workers.workers import Workers
from support.tools import ON_WINE, PATIENCE, need_linux


@pytest.fixture(params=["forked", "started", "read by threads"])
def pool(request, monkeypatch):
    """Each system makes its workers in one of these ways, and Linux can do all."""
    if sys.platform == "win32" and request.param != "read by threads":
        pytest.skip("Windows can neither fork nor poll pipes")
    if request.param == "forked":
        need_linux("forked workers")
    with closing(Pool(2, timeout=2, forks=request.param == "forked")) as made:
        made._inbox = Inbox(uses_threads=request.param == "read by threads")
        yield made


def job(*call):
    return SimpleNamespace(run=partial(*call))


def results_of(pool, jobs):
    """Returns the results by index. A pool that hangs fails the test, and does not hold up the suite."""
    results = {}
    thread = Thread(target=lambda: results.update(pool.run(jobs, Event())), daemon=True)
    thread.start()
    thread.join(PATIENCE)
    assert not thread.is_alive()
    return results


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (job(os._exit, 3), "exit status 3"),
        (job(time.sleep, 60), "stopped after 2 seconds"),
        (job(bytes, MAX_MEMORY + 1), "too large"),
    ],
    ids=["a crash", "a hang", "too much memory"],
)
def test_one_faulty_job_among_thousands(pool, fault, message):
    if ON_WINE and message == "too large":
        pytest.skip("Wine ignores the limit on a process's memory")
    jobs = [job(abs, -number) for number in range(5000)]
    jobs[1700] = fault
    listed = list(pool.run(jobs, Event()))
    results = dict(listed)
    crash = results.pop(1700)
    assert isinstance(crash, Crash) and message in crash.message
    assert len(listed) == len(jobs) and all(index == result for index, result in results.items())


def test_jobs_and_answers_that_no_pipe_can_hold(pool):
    texts = [bytes([65 + at]) * (3 << 20) for at in range(6)]
    answers = dict(pool.run([job(bytes.lower, each) for each in texts], Event()))
    assert answers == dict(enumerate(map(bytes.lower, texts)))


def test_a_hang_that_holds_the_interpreter_is_stopped_while_a_large_job_waits_for_that_worker(pool):
    """Such a worker cannot read its pipe."""
    pool.size = 1
    results_of(pool, [job(abs, 1)] * 3)
    results = results_of(pool, [job(re.fullmatch, "(a*)*b", "a" * 60), *[job(len, bytes(2 << 20))] * 2])
    assert "stopped after 2 seconds" in results.pop(0).message
    assert results == {1: 2 << 20, 2: 2 << 20}


def test_a_pause_of_the_cook_is_no_time_out_of_a_worker(pool):
    """As with Ctrl-Z. The worker has been waiting for the cook to read the rest of its answer."""
    list(pool.run([job(abs, 1)], Event()))
    pool.submit(Order(job(bytes, 8 << 20)))
    pool.hand_out()
    time.sleep(2.2)
    answers = []
    while not answers:
        answers = pool.exchange(Event())
    assert answers[0][1] == bytes(8 << 20)


def test_ctrl_c_that_loses_an_answer_gives_no_later_job_the_result_of_another(pool):
    """A program may catch KeyboardInterrupt, and go on with the same Cooker."""
    results_of(pool, [job(abs, 1)] * 4)
    receive = pool._inbox.receive

    def lose_an_answer(timeout):
        messages = receive(timeout)
        if any(isinstance(message, tuple) for _, message in messages):
            raise KeyboardInterrupt
        return messages

    pool._inbox.receive = lose_an_answer
    with pytest.raises(KeyboardInterrupt):
        list(pool.run([job(abs, 1)], Event()))
    pool._inbox.receive = receive
    assert results_of(pool, [job(abs, -number) for number in range(50)]) == {number: number for number in range(50)}


def test_workers_that_all_failed_to_start_at_once_leave_no_dead_one_behind(monkeypatch):
    def start_a_dead_one(low_priority):
        process = subprocess.Popen([sys.executable, "-S", "-c", ""], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        process.wait()
        return process

    with closing(Pool(4, timeout=60)) as pool:
        monkeypatch.setattr("cooker.cooking.workers.pool.start_worker", start_a_dead_one)
        with pytest.raises(cooker.CookerError, match="fail to start"):
            list(pool.run([job(abs, 1)] * 8, Event()))
        monkeypatch.undo()
        assert results_of(pool, [job(abs, -7)]) == {0: 7}


def test_an_answer_that_crosses_the_kill_does_not_put_the_blame_on_the_next_job(pool, monkeypatch):
    """A cancelled job ends just as its worker is stopped, and a job of the next cook is waiting in that worker."""
    pool.size = 1
    results_of(pool, [job(abs, 1)])
    monkeypatch.setattr("cooker.cooking.workers.pool._OUTDATED_GRACE", 0)
    process, kill = pool._workers[0].process, pool._workers[0].process.kill
    process.kill = lambda: (time.sleep(0.3), kill())
    pool.submit(Order(job(time.sleep, 0.15)))
    pool.hand_out()
    pool.abandon()
    assert results_of(pool, [job(time.sleep, 0.4)] * 2) == {0: None, 1: None}


def test_a_killed_template_costs_no_job():
    need_linux("forked workers")
    with closing(Pool(2, timeout=60, forks=True)) as pool:
        [(_, template)] = pool.run([job(os.getppid)], Event())
        os.kill(template, signal.SIGKILL)
        results = dict(pool.run([job(os._exit, 3), *(job(abs, -number) for number in range(1, 9))], Event()))
        assert isinstance(results.pop(0), Crash)
        assert results == {number: number for number in range(1, 9)}
        parents = dict(pool.run([job(os.getppid)] * 8, Event())).values()
        assert template not in parents


def test_the_template_has_no_thread_when_it_forks():
    need_linux("forked workers")
    with closing(Pool(1, timeout=60, forks=True)) as pool:
        [(_, template)] = pool.run([job(os.getppid)], Event())
        assert template != os.getpid() and psutil.Process(template).num_threads() == 1


def test_a_process_that_the_system_refuses_once_is_started_again(monkeypatch):
    refusals = [OSError(errno.EAGAIN, "too many processes")]

    def start_or_refuse(low_priority):
        if refusals:
            raise refusals.pop()
        return start_worker(low_priority)

    monkeypatch.setattr("cooker.cooking.workers.pool.start_worker", start_or_refuse)
    with closing(Pool(1, timeout=60)) as pool:
        assert list(pool.run([job(abs, -7)], Event())) == [(0, 7)]
    assert not refusals


def test_a_lasting_refusal_is_an_error_that_names_the_workers(project, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(project.root / "gone"))
    with pytest.raises(cooker.CookerError, match=r"worker processes fail to start \(.+\)"):
        cooker.cook(project.add_small().config())


def test_a_watcher_with_nothing_to_do_stops_a_cancelled_job_that_hangs(project):
    with cooker.watch(project.add_small().config()) as watcher:
        assert [next(watcher).event for _ in range(2)] == ["cooking", "cooked"]
        pool = watcher._workers.pool
        pool.submit(Order(job(time.sleep, 600)))
        pool.hand_out()
        pool.abandon()
        busy_at_rest = []

        def rest(deadline):
            busy_at_rest.append(sum(bool(worker.pending) for worker in pool._workers))
            watcher.stop()

        watcher._monitor.wait = rest
        assert not list(watcher) and busy_at_rest == [0]


def test_a_cook_that_finds_every_result_in_the_cache_can_be_cancelled(project):
    project.add_small().cook()
    project.edit("main.hlsl", "cbuffer", "/* an edit that changes no job */ cbuffer")
    with closing(Workers()) as workers:

        def cancel_once_prepared(done, total):
            if done >= round(PREPARED * total, 6):
                workers.cancel.set()

        with pytest.raises(Cancelled):
            cook_with(workers, project.config(), progress=cancel_once_prepared)


def test_the_watcher_tells_of_a_refusal_and_cooks_when_it_is_over(project, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(project.root / "gone"))
    with cooker.watch(project.add_small().config()) as watcher:
        assert next(watcher).event == "cooking"
        assert "worker processes fail to start" in next(watcher).result.diagnostics[0].message
        monkeypatch.undo()
        assert next(watcher).event == "cooking"
        assert next(watcher).result.ok
