"""A team's cache, with real servers on loopback."""

import socket
import subprocess
from contextlib import contextmanager

import pytest

from support.project import Project, bundles_in
from support.tools import free_port, is_listening, need, until

pytest.importorskip("obstore")


@contextmanager
def rclone(protocol, folder, *options):
    port = free_port()
    command = [need("rclone"), "serve", protocol, folder, "--addr", f"127.0.0.1:{port}", "--config", "", *options]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            until(lambda: is_listening(port))
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


@pytest.fixture
def store(tmp_path):
    (tmp_path / "store/bucket").mkdir(parents=True)
    return tmp_path / "store"


@pytest.fixture(params=["folder", "http", "s3"])
def location(request, store, monkeypatch):
    if request.param == "folder":
        yield str(store / "bucket")
    elif request.param == "http":
        with rclone("webdav", store) as address:
            yield f"{address}/bucket"
    else:
        with rclone("s3", store, "--auth-key", "key,secret") as address:
            for name, value in {"ENDPOINT": address, "ACCESS_KEY_ID": "key", "SECRET_ACCESS_KEY": "secret"}.items():
                monkeypatch.setenv(f"AWS_{name}", value)
            yield "s3://bucket/shaders"


@pytest.fixture
def teammate(tmp_path, workers):
    return Project(tmp_path / "teammate", workers).add_small()


def entries(store):
    return sorted(path for path in store.rglob("*") if path.is_file())


def test_a_teammate_compiles_nothing(project, teammate, location):
    assert project.add_small().cook(shared_cache=location).diagnostics == []
    result = teammate.cook(shared_cache=location)
    assert (result.compiled, result.optimized, result.diagnostics) == (0, 0, [])
    assert bundles_in(teammate.out) == teammate.cook_afresh()[0]


def test_results_from_before_it_was_set_up_are_shared_too(project, teammate, store):
    project.add_small().cook()
    assert project.cook(shared_cache=str(store)).compiled == 0
    assert teammate.cook(shared_cache=str(store)).compiled == 0


def test_read_only_writes_nothing(project, store):
    assert project.add_small().cook(shared_cache=str(store), shared_cache_read_only=True).compiled == 5
    assert entries(store) == []


def test_bad_entries_are_compiled_again_and_replaced(project, teammate, store):
    project.add_small().cook(shared_cache=str(store))
    good = [path.read_bytes() for path in entries(store)]
    for index, path in enumerate(entries(store)):
        path.write_bytes([good[index][:-1], good[index - 1], b""][index % 3])
    assert teammate.cook(shared_cache=str(store)).compiled == 5
    assert bundles_in(teammate.out) == bundles_in(project.out)
    assert [path.read_bytes() for path in entries(store)] == good


@pytest.mark.parametrize("server", ["dead", "silent"])
def test_a_server_that_does_not_answer_costs_one_warning(project, server):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        port = silent.getsockname()[1] if server == "silent" else free_port()
        result = project.add_small().cook(shared_cache=f"http://127.0.0.1:{port}", warnings_as_errors=True)
    [warning] = result.diagnostics
    assert "went on without the shared cache" in warning.message
    assert project.bundle.exists()
