"""Short jobs travel in batches, and yet a fault costs only the job that has it."""

import os
import time
from contextlib import closing
from functools import partial
from threading import Event
from types import SimpleNamespace

import pytest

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
