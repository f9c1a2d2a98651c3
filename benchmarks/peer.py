"""The usual way to build shaders: one `glslc -O` process for each stage of each permutation, on all cores."""

import subprocess
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from msgspec import Struct

import cooker
from benchmarks.harness import shaders_of
from cooker.base.processes import available_cores
from cooker.model.axes import defines_of

_STAGES = {"vertex": "vert", "hull": "tesc", "domain": "tese", "geometry": "geom", "pixel": "frag", "compute": "comp"}


class Compile(Struct, frozen=True):
    shader: str
    defines: dict[str, str]
    stage: str
    command: list[str]

    def run(self) -> bytes:
        """Nothing if it fails, as it does on a few shaders that the cooker repairs."""
        return subprocess.run(self.command, capture_output=True).stdout


def compiles(config: cooker.Config) -> Iterator[Compile]:
    common = ["glslc", "-x", "hlsl", "-O", f"--target-env=vulkan{config.options.vulkan}", "-fauto-bind-uniforms"]
    common += [f"-I{folder}" for folder in (*config.include_dirs, _folder_of_aliases(config))]
    for shader in shaders_of(config):
        axes = shader.permutations.axes
        names = {value: str(at) for axis in axes for at, value in enumerate(axis.values) if value and value.isalpha()}
        for row in shader.permutations:
            for stage in shader.stages:
                defines = names | config.defines | stage.defines | defines_of(axes, row)
                command = [*common, *(f"-D{name}={value}" for name, value in defines.items())]
                command += [f"-fshader-stage={_STAGES[stage.stage]}", f"-fentry-point={stage.entry}"]
                command += [str(shader.manifest.parent / stage.source), "-o", "-"]
                yield Compile(shader.name, defines_of(axes, row), stage.stage, command)


def run_all(listed: Sequence[Compile]) -> list[bytes]:
    with ThreadPoolExecutor(available_cores()) as threads:
        return list(threads.map(Compile.run, listed))


def _folder_of_aliases(config: cooker.Config) -> Path:
    folder = Path("aliases").absolute()
    folder.mkdir(exist_ok=True)
    for prefix, target in config.include_aliases.items():
        if not (folder / prefix).exists():
            (folder / prefix).symlink_to(target)
    return folder
