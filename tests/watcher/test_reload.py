"""Hot reload: the protocol, the C client, and the running example."""

import random
import socket
from contextlib import ExitStack

import pytest
from PIL import Image

import cooker
from support.builds import on_every_cpu
from support.project import TINT
from support.tools import free_port, insist
from support.watching import Engine, stages_in, started, watching


@pytest.fixture
def watcher(project):
    with watching(project.add_small(), "--listen", 0, "--record", "used.yaml") as running:
        running.port = running.event("listening")["port"]
        running.event()
        yield running


def held(stages):
    return b"".join(digest for stage in stages.values() for digest in stage._digests)


def test_an_update_comes_ahead_of_the_pass_and_says_what_changed(project, watcher, tmp_path):
    with Engine(watcher.port) as engine:
        engine.say("use", 7, "main", {"LEVEL": 2}, b"")
        verb, number, update = engine.hear()
        assert (verb, number) == ("layout", 7)
        assert held(stages_in(update, tmp_path)) == held(project.stages(choices={"LEVEL": 2}))
        watcher.event("reloaded")

        project.edit("tint.hlsli", "0.25", "0.3")
        verb, _, update = engine.hear()
        assert (verb, watcher.event("reloaded")["defines"]) == ("code", {"MOVED": "0", "LEVEL": "2"})
        assert watcher.event()["compiled"] == 2  # the third was done for the engine
        assert held(stages_in(update, tmp_path)) == held(project.stages(choices={"LEVEL": 2}))

        project.edit("main.hlsl", "float4 Offset;", "float4 Before, Offset;")
        assert engine.hear()[0] == "layout"


def test_errors_are_sent_and_a_mended_shader_follows(project, watcher):
    def save(text):
        """In one step, since the watcher would report a file that is still empty with another error."""
        insist(lambda: project.write(".tint.swap", text).replace(project.src / "tint.hlsli"))

    with Engine(watcher.port) as engine:
        engine.say("use", 1, "main", {}, held(project.stages()))
        engine.say("use", 2, "../../cooker.yaml", {}, b"")
        verb, number, text = engine.hear()  # nothing for the first, which is up to date
        assert (verb, number) == ("error", 2)
        assert "there is no shader" in text

        save("\nfloat4 Tint() { return oops; }")
        verb, number, text = engine.hear()
        assert (verb, number) == ("error", 1)
        assert "tint.hlsli:2:24: error:" in text
        save(TINT)
        assert engine.hear()[:2] == ["code", 1]


@on_every_cpu
def test_the_c_client(project, watcher, runtime):
    def sizes():
        return " ".join(str(len(stage.spirv)) for stage in project.stages(choices={"LEVEL": 2}).values())

    with started(runtime / "cooker-listen", watcher.port, "main", "LEVEL=2") as client:
        assert client.line() == f"layout: {sizes()} bytes\n"
        project.edit("main.hlsl", "Tint() * (", "Tint() * ddx(Tint()) * (")
        assert client.line() == f"code: {sizes()} bytes\n"
        project.write("tint.hlsli", "float4 Tint() { return oops; }")
        assert "tint.hlsli:1:24: error:" in client.line()


def test_used_permutations_are_recorded_for_a_release_cook(project, watcher):
    with Engine(watcher.port) as engine:
        for number, defines in enumerate([{"LEVEL": "1"}, {"MOVED": True, "LEVEL": 2}, {"LEVEL": 9}]):
            engine.say("use", number, "main", defines, b"")
            engine.hear()
    result = project.cook(used="used.yaml", out="release")
    rows = [each.defines for each in cooker.Bundle(result.bundles[0])["main"]]
    assert (rows, result.diagnostics) == ([{"MOVED": "0", "LEVEL": "1"}, {"MOVED": "1", "LEVEL": "2"}], [])


def test_recording_follows_the_list_as_it_is_edited_and_deleted(project, watcher):
    file = project.root / "used.yaml"

    def play(level):
        with Engine(watcher.port) as engine:
            for number in (1, 2):  # by the second answer, the first use is recorded
                engine.say("use", number, "main", {"LEVEL": level}, b"")
                engine.hear()
        return file.read_text()

    first = play(1)
    file.unlink()
    assert first in play(1)
    by_hand = "# Ask Ana first.\nused:\n  main:\n    - {MOVED: 1}  # the menu\n"
    file.write_text(by_hand)
    assert play(1) == by_hand + "    - {LEVEL: '1', MOVED: '0'}\n"


def test_bad_clients_do_not_stall_it(project, watcher):
    noise = random.Random(0)
    with ExitStack() as stack:
        for junk in (b"GET / HTTP/1.1\r\n\r\n", b"\5\0\0", b"\3\0\0\0\xc1\xc1\xc1", noise.randbytes(999)):
            stack.enter_context(socket.create_connection(("127.0.0.1", watcher.port))).sendall(junk)
        assert stack.enter_context(Engine(watcher.port, hello=99)).hear()[0] == "refused"
        deaf = stack.enter_context(Engine(watcher.port))
        for number in range(5000):  # more updates than the socket holds
            deaf.say("use", number, "main", {}, b"")
        with Engine(watcher.port) as gone:
            gone.say("use", 1, "main", {}, b"")

        engine = stack.enter_context(Engine(watcher.port))
        engine.say("use", 1, "main", {}, b"")
        engine.hear()
        project.edit("tint.hlsli", "0.25", "0.3")
        assert engine.hear()[0] == "code"
        assert watcher.event()["written"]


def test_it_listens_on_loopback_only(project, monkeypatch):
    addresses, create_server = [], socket.create_server
    monkeypatch.setattr(socket, "create_server", lambda address: addresses.append(address) or create_server(address))
    with cooker.watch(project.add_small().config(), listen=0) as watcher:
        assert next(watcher).port
    assert addresses == [("127.0.0.1", 0)]


def test_the_running_examples_pixels_change(project, gpu, samples, tmp_path):
    """The example starts first, and outlives one watcher."""
    gpu.check(samples)
    project.add_samples()
    project.edit("materials.yaml", "SHADOWS: [NONE, HARD, SOFT]", "SHADOWS: [NONE, SOFT]")
    project.cook()
    port, picture = free_port(), tmp_path / "picture.bmp"

    def colours_after(example, updates):
        lines = [example.line() for _ in range(updates)]
        assert all("wrote" in line for line in lines), lines
        return [Image.open(picture).getpixel((tile * 240 + 120, 185)) for tile in range(3)]

    with started(gpu.programs / "cooker-example", project.out / "materials.bundle", picture, port) as example:
        assert all(min(colour) > 0 for colour in colours_after(example, 1))
        with watching(project, "--listen", port):
            project.edit("lit.hlsl", "float4(color, albedo.a)", "float4(color * float3(1, 0, 0), albedo.a)")
            assert all(red > 0 and green == blue == 0 for red, green, blue in colours_after(example, 4))
        project.edit("lit.hlsl", "float3(1, 0, 0)", "float3(0, 1, 0)")
        project.edit("include/material.hlsli", "float4 BaseColor;", "float4 Added;\n    float4 BaseColor;")
        with watching(project, "--listen", port):
            assert all(green > 0 and red == blue == 0 for red, green, blue in colours_after(example, 4))
