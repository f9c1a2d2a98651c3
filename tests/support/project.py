"""A project in a temporary folder."""

import atexit
import json
import shutil
import tempfile
from functools import cache
from pathlib import Path
from textwrap import dedent

import yaml
from msgspec.structs import replace

import cooker
from cooker.cooking.cook import cook_with
from cooker.cooking.workers.workers import Workers
from support.tools import COOKER, insist, run

REPOSITORY = Path(__file__).parents[2]
ENTRY_POINTS = {"vertex": "VS", "hull": "HS", "domain": "DS", "geometry": "GS", "pixel": "PS", "compute": "CS"}
ENTRY_POINTS |= {"amplification": "AS", "mesh": "MS"}

TINT = "float4 Tint() { return float4(0.25, 0.5, 0.75, 1); }\n"
SMALL = """\
#include "tint.hlsli"
cbuffer Object : register(b0) { float4 Offset; };
float4 VS(float4 position : POSITION) : SV_Position { return position + Offset * (MOVED + 1); }
float4 PS() : SV_Target { return Tint() * (LEVEL + 1); }
"""


class Project:
    """Its config lists the folder `src`, and `write` puts files there."""

    def __init__(self, root, workers):
        self.root, self.src, self.out, self.workers = root, root / "src", root / "out", workers
        self.bundle = self.out / "main.bundle"
        self.settings = {"manifests": "src"}
        self.src.mkdir(parents=True)

    def write(self, name, content):
        path = self.src / name
        path.parent.mkdir(parents=True, exist_ok=True)
        insist(lambda: path.write_bytes(dedent(content).encode() if isinstance(content, str) else content))
        return path

    def edit(self, name, old, new):
        text = (self.src / name).read_text("utf-8")
        assert old in text
        (self.src / name).write_bytes(text.replace(old, new).encode())

    def manifest(self, file="main.yaml", **shaders):
        self.write(file, yaml.safe_dump({"shaders": shaders}, sort_keys=False))

    def add(self, source, **keys):
        """The shader `main`, with a stage for each of VS, PS and so on that the source has."""
        self.write("main.hlsl", source)
        stages = {stage: entry for stage, entry in ENTRY_POINTS.items() if f" {entry}(" in str(source)}
        self.manifest(main={"source": "main.hlsl", "stages": stages} | keys)

    def add_small(self):
        """6 permutations of 2 vertex and 3 pixel modules."""
        self.write("tint.hlsli", TINT)
        self.add(SMALL, permutations={"MOVED": [0, 1], "LEVEL": [0, 1, 2]})
        return self

    def add_samples(self):
        shutil.copytree(REPOSITORY / "shaders", self.src, dirs_exist_ok=True)
        self.settings["limits"] = {"maxBoundDescriptorSets": 8}

    def config(self, **settings):
        file, text = self.root / "cooker.yaml", yaml.safe_dump(self.settings | settings)
        if not file.exists() or file.read_text() != text:
            file.write_text(text)
        return cooker.load_config(file)

    def redirect(self, config):
        return replace(config, out=self.out, cache=self.root / ".cooker-cache")

    def run(self, config, **options):
        return cook_with(self.workers, config, **options).result_or_raise()

    def attempt(self, **settings):
        return self.run(self.config(**settings))

    def cook(self, **settings):
        result = self.attempt(**settings)
        assert result.ok, "\n".join(map(str, result.diagnostics))
        return result

    def cook_afresh(self, workers=None):
        """The bundles and messages of a cook with no cache, no earlier output, and workers that remember nothing."""
        with tempfile.TemporaryDirectory() as out:
            config = replace(self.config(), cache=None, out=Path(out))
            result = cook_with(workers or _forgetful_workers(), config).result_or_raise()
            return bundles_in(Path(out)), result

    def stages(self, source=None, choices=None, **settings):
        """Cooks `main`, and gives a permutation's stages."""
        if source:
            self.add(source)
        self.cook(**settings)
        return cooker.Bundle(self.bundle, in_memory=True)["main"].permutation(choices).stages

    def header(self, source=None, **settings):
        """Of the last stage."""
        return list(self.stages(source, **settings).values())[-1].header

    def error(self, source=None, **settings):
        """The first error of a cook that must fail."""
        if source:
            self.add(source)
        result = self.attempt(**settings)
        assert not result.ok
        return next(each for each in result.diagnostics if each.severity == "error")

    def cli(self, *arguments, **options):
        self.config()
        return run(*COOKER, *arguments, cwd=self.root, **options)

    def json(self, *arguments, **options):
        return json.loads(self.cli(*arguments, "--json", **options).stdout)


@cache
def _spare_workers():
    atexit.register((workers := Workers()).close)
    return workers


def _forgetful_workers():
    """The process that they are forked from stays, since it has seen no shader of a test."""
    if pool := _spare_workers()._pool:
        while pool._workers:
            pool._workers.pop().stop()
    return _spare_workers()


def bundles_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.bundle")}


def place(diagnostic):
    return Path(diagnostic.file).name, diagnostic.line


def by_name(records):
    return {record.name: record for record in records}
