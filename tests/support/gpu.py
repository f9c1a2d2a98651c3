"""Dispatches and draws on a real driver, under the validation layer, through runtime/tools/run.c."""

import struct
from typing import NamedTuple

import pytest

from support.tools import run

FULL_SCREEN = [(-1, -1, 0, 1), (-1, 3, 0, 1), (3, -1, 0, 1)]  # one clockwise triangle


class Texels(NamedTuple):
    data: bytes
    width: int = 0
    height: int = 0
    format: str = "R32G32B32A32_SFLOAT"


class Drawn(NamedTuple):
    pixels: list
    """By target, layer, row and column."""
    depths: bytes
    resources: dict


NEAREST, LINEAR = Texels(b"", format="nearest"), Texels(b"", format="linear")


def floats(*values):
    flat = [part for value in values for part in (value if isinstance(value, tuple | list) else [value])]
    return struct.pack(f"<{len(flat)}f", *flat)


def unpack(code, data):
    return [value for (value,) in struct.iter_unpack(f"<{code}", data)]


class Gpu:
    """`bind` maps a register such as "t0", or a resource's name, to bytes or Texels."""

    def __init__(self, programs, folder, environment):
        self.programs, self._folder, self.environment = programs, folder, environment
        if not any(programs.glob("cooker-run*")):
            pytest.skip("Vulkan's development files are not installed")

    def check(self, *bundles, ok=0):
        """The lines that cooker-vkcheck prints."""
        return self._run("cooker-vkcheck", *bundles, ok=ok).stdout.splitlines()

    def dispatch(self, bundle, bind, groups=(1, 1, 1), shader="main", defines=None, then=None):
        """Or traces rays. Returns each resource's bytes afterwards."""
        return self._job(bundle, shader, defines, bind, "--dispatch", *groups, *(["--then", then] if then else []))

    def draw(self, bundle, attributes, bind=None, size=4, count=None, shader="main", defines=None):
        """Returns each target as rows of pixels. An attribute is a list of floats for each vertex, or bytes."""
        picture, options = self._folder / "picture", []
        for semantic, values in attributes.items():
            (self._folder / semantic).write_bytes(values if isinstance(values, bytes) else floats(*values))
            options += ["--attribute", semantic, self._folder / semantic]
        count = count or len(next(iter(attributes.values())))
        options += ["--dispatch", 1, 1, 1, "--draw", count, size, size, picture]
        self._job(bundle, shader, defines, bind or {}, *options)
        pixels = list(struct.iter_unpack("<4f", picture.read_bytes()))
        rows = [pixels[at : at + size] for at in range(0, len(pixels), size)]
        return [rows[at : at + size] for at in range(0, len(rows), size)]

    def draw_interleaved(self, bundle, vertices, defines=None):
        """Draws three vertices from one buffer, laid out as the runtime's helper says. Returns the one pixel."""
        picture, buffer = self._folder / "picture", self._folder / "vertices"
        buffer.write_bytes(vertices)
        self._job(bundle, "main", defines, {}, "--vertices", buffer, "--draw", 3, 1, 1, picture)
        return struct.unpack("<4f", picture.read_bytes())

    def draw_by_ids(self, bundle, count, bind=None, size=1, offsets=(0, 0, 1), raster=(1, 1, 1), flags=()):
        """Draws without attributes. The last three arguments are options of cooker-run."""
        picture, depths = self._folder / "picture", self._folder / "depths"
        options = ("--draw", count, size, size, picture, "--depths", depths, "--offsets", *offsets, "--raster", *raster)
        resources = self._job(bundle, "main", None, bind or {}, *options, *flags)
        return Drawn(list(struct.iter_unpack("<4f", picture.read_bytes())), depths.read_bytes(), resources)

    def drawn_into(self, bundle, bind):
        """Draws one pixel, and returns each resource's bytes afterwards."""
        (positions := self._folder / "positions").write_bytes(floats(*FULL_SCREEN))
        options = ("--attribute", "POSITION0", positions, "--draw", 3, 1, 1, self._folder / "picture")
        return self._job(bundle, "main", None, bind, *options)

    def _job(self, bundle, shader, defines, bind, *options):
        files = {where: self._folder / f"resource{index}" for index, where in enumerate(bind)}
        for where, given in bind.items():
            texels = given if isinstance(given, Texels) else Texels(given)
            files[where].write_bytes(texels.data)
            options += ("--bind", where, files[where], texels.format, texels.width, texels.height)
        for name, value in (defines or {}).items():
            options += ("--define", f"{name}={value}")
        self._run("cooker-run", bundle, shader, *options)
        return {where: file.read_bytes() for where, file in files.items()}

    def _run(self, program, *arguments, ok=0):
        done = run(self.programs / program, *arguments, env=self.environment, ok=None)
        if any(text in done.stderr for text in ("no Vulkan d", "validation layer is not installed")):
            pytest.skip(done.stderr.strip())
        assert done.returncode == ok, done.stdout[-2000:] + done.stderr[-4000:]
        return done
