"""Follows docs/tutorial.md from top to bottom, with the commands, the edits and the output that stand on the page."""

import math
import os
import re
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from itertools import groupby

import psutil
import pytest
from PIL import Image

import cooker
from support.pages import assert_shown, blocks, in_shell, readers_environment, run_line
from support.project import REPOSITORY
from support.tools import free_port, insist, need, run, until
from support.watching import Lines

TILE = 160
BASE, STRIPE, BACKGROUND, TO_LIGHT = (0.8, 0.15, 0.05), (0.9, 0.8, 0.6), (0.02, 0.02, 0.03), (-0.48, 0.6, 0.64)
# These pixels of a tile lie outside the ball, in its highlight, in its shadow, and well inside stripes of both kinds.
PROBES = [(2, 2), (53, 53), (53, 70), (70, 53), (88, 106), (124, 124)]
STRICT = {
    "CXXFLAGS": "/W4 /WX" if os.name == "nt" else "-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror",
    "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",  # Its messages would be output that the page does not show.
    "VK_LAYER_ENABLES": "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
}


def expected_color(column, row, x, y, stripes_along):
    """Works out a pixel of the picture without the shader."""
    place = [((x + 0.5) / TILE * 2 - 1) / 0.9, (1 - (y + 0.5) / TILE * 2) / 0.9]
    color = BACKGROUND
    if math.hypot(*place) < 1:
        normal = [*place, math.sqrt(1 - math.hypot(*place) ** 2)]
        color = STRIPE if row == 1 and normal["xy".index(stripes_along)] * 2 % 1 < 0.5 else BASE
        if column >= 1:
            color = [part * (0.1 + 0.9 * max(0, cosine(normal, TO_LIGHT))) for part in color]
        if column == 2:
            color = [part + max(0, cosine(normal, (*TO_LIGHT[:2], TO_LIGHT[2] + 1))) ** 60 for part in color]
    return [255 * (1.055 * min(part, 1) ** (1 / 2.4) - 0.055) for part in color]


def cosine(unit, direction):
    return sum(a * b for a, b in zip(unit, direction, strict=True)) / math.hypot(*direction)


def shows_the_balls(file, stripes_along):
    with suppress(OSError), Image.open(file) as picture:  # The program may be writing the file.
        pixels = picture.convert("RGB")
        return all(
            list(pixels.getpixel((column * TILE + x, row * TILE + y)))
            == pytest.approx(expected_color(column, row, x, y, stripes_along), abs=3)
            for column in range(3)
            for row in range(2)
            for x, y in PROBES
        )
    return False


class Reader:
    """Does what each block of the page says."""

    def __init__(self, folder):
        self.folder, self.environment = folder, readers_environment() | STRICT
        self.port = str(free_port())  # It stands in for the page's port, which a real watcher may be using.
        self.terminals, self.running = ExitStack(), []
        self.pictures_checked = 0

    def follow(self, block):
        if block.language == "console":
            for command, shown in block._replace(text=block.text.replace("7340", self.port)).commands:
                self.type(command, shown)
        elif block.language == "diff":
            self.edit(block.file, *re.fullmatch(r"-(.*)\n\+(.*)\n", block.text).groups())
        elif block.language == "text":
            self.wait_for_reload(block.text.splitlines(keepends=True))
        else:
            excerpt = ".*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n", block.text)))
            assert re.search(excerpt, (self.folder / block.file).read_text(), re.DOTALL), block.text

    def type(self, command, shown):
        if command.startswith("cd "):
            self.folder /= command.removeprefix("cd ")
            return
        draws = command.startswith("./build/game")
        if draws:
            (self.folder / "picture.bmp").unlink(missing_ok=True)
        if self.port in command:
            self.running.append(terminal := self.terminals.enter_context(self.terminal(command)))
            assert_shown(shown, "".join(terminal.line() for _ in shown))
        else:
            done = run_line(command, self.folder, self.environment)
            assert_shown(shown, done.stdout)
            assert done.returncode == any("error:" in line for line in shown), done.stdout
            assert "warning" not in done.stdout.lower(), done.stdout
        if draws:
            assert self.picture_is_right()
            self.pictures_checked += 1

    @contextmanager
    def terminal(self, command):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        shell = psutil.Popen(in_shell(command), cwd=self.folder, env=self.environment, **streams)
        try:
            yield Lines(shell)
        finally:
            processes = [shell, *shell.children(recursive=True)] if shell.poll() is None else []
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            shell.wait()

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert text.count(old) == 1, old
        (saved := self.folder / "saved").write_text(text.replace(old, new))
        insist(lambda: saved.replace(self.folder / name))

    def wait_for_reload(self, shown):
        watcher, game = self.running
        until(lambda: set(shown) <= set(game.seen) and self.picture_is_right())
        assert set(game.seen) == set(shown)
        until(lambda: any("wrote" in line for line in watcher.seen))
        self.pictures_checked += 1

    def picture_is_right(self):
        [stripes_along] = re.findall(r"frac\(normal\.(\w)", (self.folder / "shaders/ball.hlsl").read_text())
        return shows_the_balls(self.folder / "picture.bmp", stripes_along)

    def close_terminals(self):
        self.terminals.close()
        self.running.clear()


def test_the_page_and_then_what_a_reader_may_try_next(gpu, project, tmp_path):
    need("cmake")
    project.add_small().cook()
    gpu.check(project.bundle)  # This skips the test where there is no driver or no validation layer.
    reader = Reader(tmp_path)
    with reader.terminals:
        for _, section in groupby(blocks("tutorial.md"), lambda block: block.heading):
            for block in section:
                reader.follow(block)
            reader.close_terminals()
        assert reader.pictures_checked == 5
        assert not shows_the_balls(reader.folder / "picture.bmp", "y")
        check_that_the_layer_was_on(reader)
        check_wrong_arguments(reader)
        check_harder_reloads(reader)


def check_that_the_layer_was_on(reader):
    environment = reader.environment | {"VK_LOADER_DEBUG": "layer"}
    output = run_line("./build/game out/ball.bundle picture.bmp", reader.folder, environment).stdout
    assert re.search(r"Insert instance layer \W?VK_LAYER_KHRONOS_validation", output)


def check_wrong_arguments(reader):
    reader.type("cooker cook -o narrow --narrow STRIPES=0", ["..."])
    for arguments, message in [
        ("missing.bundle picture.bmp", "error: cannot read missing.bundle"),
        ("cooker.yaml picture.bmp", "error: cannot load the shaders: "),
        ("narrow/ball.bundle picture.bmp", "STRIPES"),
        ("out/ball.bundle missing/picture.bmp", "error: cannot write missing/picture.bmp"),
        ("out/ball.bundle picture.bmp --live none", "usage: "),
    ]:
        done = run_line(f"./build/game {arguments}", reader.folder, reader.environment)
        assert done.returncode in (1, 2) and message in done.stdout and done.stdout.count("\n") == 1, done.stdout


def check_harder_reloads(reader):
    """The page says that the program outlasts a mistake, and follows a cbuffer whose members have moved."""
    watcher = reader.terminals.enter_context(reader.terminal(f"cooker watch --listen {reader.port}"))
    game = reader.terminal(f"./build/game out/ball.bundle picture.bmp --live {reader.port}")
    game = reader.terminals.enter_context(game)

    def wait_for(terminal, text, times=1):
        until(lambda: "".join(terminal.seen).count(text) >= times)

    wait_for(game, "drew")
    reader.edit("shaders/ball.hlsl", "color = StripeColor;", "color = Stripes.Load(0).rgb;")
    wait_for(watcher, "'Stripes'")
    wait_for(game, "'Stripes'")
    reader.edit("shaders/ball.hlsl", "struct Varyings", "Texture2D Stripes;\nstruct Varyings")
    wait_for(game, "this program binds only cbuffers, and not Stripes", times=3)
    reader.edit("shaders/ball.hlsl", "Stripes.Load(0).rgb", "StripeColor")
    wait_for(game, "reloaded", times=3)
    reader.edit("shaders/ball.hlsl", "float3 BaseColor;", "float4 First;\n    float3 BaseColor;")
    wait_for(game, "reloaded", times=9)
    until(lambda: game.seen[-1].startswith("drew") and reader.picture_is_right())
    assert "Validation" not in "".join(game.seen)


def test_the_pages_picture_is_what_the_program_draws():
    assert shows_the_balls(REPOSITORY / "docs/tutorial.png", "y")


def test_the_program_compiles_for_windows(tmp_path):
    cooker.init_project(tmp_path, example=True)
    flags = ["-std=c++17", "-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-I", cooker.runtime_folder()]
    # The system's headers give vulkan.h, after MinGW's own.
    run(need("x86_64-w64-mingw32-g++-posix"), *flags, "-idirafter", "/usr/include", *tmp_path.glob("src/*.cpp"))
