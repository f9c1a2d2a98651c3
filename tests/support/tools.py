"""Outside programs, and waiting for them."""

import os
import shutil
import socket
import subprocess
import sys
import time

import pytest

import cooker

COOKER = (sys.executable, "-P", "-m", "cooker")
PATIENCE = 60  # seconds until a test gives up. None passes or fails by its speed


def need(program):
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


def need_plugin(name):
    [plugin] = [each for each in cooker.list_plugins() if each.name == name]
    if plugin.lacks:
        pytest.skip(plugin.lacks)


def need_linux():
    if sys.platform != "linux":
        pytest.skip("it reads /proc or sends signals")


def run(*command, ok=0, env=None, **options):
    """`ok` is the exit status to insist on, or None."""
    arguments, environment = [str(each) for each in command], os.environ | (env or {})
    done = subprocess.run(arguments, capture_output=True, encoding="utf-8", env=environment, timeout=600, **options)
    assert "Traceback" not in done.stderr, done.stderr
    assert ok in (None, done.returncode), f"exit status {done.returncode}\n{done.stdout[-3000:]}\n{done.stderr[-3000:]}"
    return done


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def children(pid):
    found = []
    for thread in os.listdir(f"/proc/{pid}/task"):
        try:
            with open(f"/proc/{pid}/task/{thread}/children") as listed:
                found += map(int, listed.read().split())
        except OSError:
            pass  # the thread has ended
    return found


def is_running(pid):
    try:
        with open(f"/proc/{pid}/stat") as status:
            return status.read().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False
