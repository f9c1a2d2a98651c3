"""Outside programs, and waiting for them."""

import ctypes
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

import cooker

COOKER = (sys.executable, "-P", "-m", "cooker")
ON_WINE = sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version")
PATIENCE = 60  # seconds until a test gives up. None passes or fails by its speed


def need(program):
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


def need_plugin(name):
    [plugin] = [each for each in cooker.list_plugins() if each.name == name]
    if plugin.lacks:
        pytest.skip(plugin.lacks)


def need_linux(reason):
    if sys.platform != "linux":
        pytest.skip(f"it needs Linux, for {reason}")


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


def insist(change):
    """As editors and git do: on Windows, a change can fail in the moment that a watcher reads the file."""

    def is_done():
        with suppress(OSError if sys.platform == "win32" else ()):
            change()
            return True

    until(is_done)


def remove(path):
    """A file or an empty folder. On Windows it can linger for as long as a watcher is looking at it."""
    insist(path.rmdir if path.is_dir() else path.unlink)
    until(lambda: path.name not in os.listdir(path.parent))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def workers_of(pid):
    """On Windows, a virtual environment's Python only launches the real one, which is the one that counts."""
    found = []
    for each in psutil.Process(pid).children(recursive=True):
        with suppress(psutil.Error):
            if "cooker.cooking.workers.process" in each.cmdline() and not each.children():
                found.append(each.pid)
    return found


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
