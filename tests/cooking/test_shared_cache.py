"""A team's cache, with real servers on loopback."""

import os
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from cooker.cooking.store import remote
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


class Quirky(BaseHTTPRequestHandler):
    """Answers in chunks, and as S3 does to a caller who may not list."""

    protocol_version = "HTTP/1.1"

    def do_PUT(self):
        self.server.entries[urlsplit(self.path).path] = self.rfile.read(int(self.headers["Content-Length"]))
        self.answer(200, b"")

    def do_GET(self):
        found = self.server.entries.get(urlsplit(self.path).path)
        self.answer(*((200, found) if found else self.server.miss))

    def answer(self, status, body):
        self.server.requests.append((self.path, self.headers.get("Authorization")))
        self.send_response(status)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        pieces = [body[at : at + 500] for at in range(0, len(body), 500)]
        self.wfile.write(b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in (*pieces, b"")))

    def log_message(self, *_):
        pass


@pytest.fixture
def quirky(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("AWS_", "AZURE_"))]:
        monkeypatch.delenv(name)
    with ThreadingHTTPServer(("127.0.0.1", 0), Quirky, bind_and_activate=False) as server:
        server.request_queue_size = 64
        server.server_bind()
        server.server_activate()
        server.entries, server.requests, server.miss = {}, [], (403, b"<Code>AccessDenied</Code>")
        server.address = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("kind", ["http", "s3", "s3 with keys"])
def test_403_is_a_miss_and_a_reply_may_come_in_chunks(project, teammate, quirky, kind, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT", f"http://{quirky.address}")
    monkeypatch.setenv("AWS_METADATA_ENDPOINT", f"http://{quirky.address}/metadata")
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY") if "keys" in kind else ():
        monkeypatch.setenv(name, "key")
    location = f"http://{quirky.address}/bucket" if kind == "http" else "s3://bucket"
    assert project.add_small().cook(shared_cache=location).diagnostics == []
    result = teammate.cook(shared_cache=location)
    assert (result.compiled, result.diagnostics) == (0, [])
    assert {(path.split("/")[1], "Signature=" in path) for path, _ in quirky.requests} == {("bucket", "keys" in kind)}


@pytest.mark.parametrize(
    "host", ["b.s3.eu-west-1.amazonaws.com", "a.r2.cloudflarestorage.com/b", "a.blob.core.windows.net/c"]
)
def test_a_clouds_address_without_keys_is_a_plain_server(quirky, monkeypatch, host):
    """No request is sent, and nothing that could look for credentials is loaded."""
    monkeypatch.setitem(sys.modules, "obstore", None)
    locate = remote._locator(f"https://{host}", host.partition("/")[0])
    assert locate("GET", "ab/cd") == f"https://{host}/ab/cd"


def test_wrong_keys_are_no_miss(project, quirky):
    quirky.miss = 403, b"<Code>SignatureDoesNotMatch</Code>"
    [warning] = project.add_small().cook(shared_cache=f"http://{quirky.address}").diagnostics
    assert "SignatureDoesNotMatch" in warning.message


@pytest.mark.parametrize("trouble", ["refused", "dead", "malformed"])
def test_no_message_holds_the_password(project, quirky, trouble):
    quirky.miss = 500, b""
    address = {"refused": quirky.address, "dead": f"127.0.0.1:{free_port()}", "malformed": "127.0.0.1:port"}[trouble]
    project.add_small().settings["shared_cache"] = f"http://me:hunter2@{address}/cache?token=hunter2"
    done = project.cli("cook", "--json", "--explain")
    assert "went on without the shared cache" in done.stderr
    assert "hunter2" not in done.stdout + done.stderr
    assert {sent for _, sent in quirky.requests} == ({"Basic bWU6aHVudGVyMg=="} if trouble == "refused" else set())


@pytest.mark.parametrize("line", ["shared_cach: http://", " shared_cache: http://", "shared_cache: http:/"])
def test_a_slip_in_the_config_does_not_show_the_password(project, line):
    project.add_small()
    (project.root / "slip.yaml").write_text(f"manifests: src\n{line}me:hunter2@127.0.0.1:{free_port()}/cache\n")
    assert "hunter2" not in project.cli("cook", "-c", "slip.yaml", ok=2).stderr
