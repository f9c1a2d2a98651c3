"""The usual ways to build shaders. Each compiles every stage of every permutation, on all cores."""

import subprocess
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

import cooker
from benchmarks.harness import shaders_of
from cooker.base.processes import available_cores
from cooker.model.axes import defines_of
from cooker.model.options import Options
from cooker.sdk import DEFAULT_SHADER_MODEL
from cooker_dxc import PROFILES, dialects
from cooker_dxc.library import Library

_STAGES = {"vertex": "vert", "hull": "tesc", "domain": "tese", "geometry": "geom", "pixel": "frag", "compute": "comp"}


class Compile(Struct, frozen=True):
    """One stage of one permutation."""

    shader: str
    defines: dict[str, str]
    """The values of the permutation's axes."""
    stage: str
    entry: str
    source: Path
    options: Options
    arguments: list[str]
    """The arguments for all its defines and include folders, which both peers spell alike."""


class Peer(Protocol):
    name: str

    def run(self, compile: Compile) -> bytes:
        """Returns no bytes if it fails, as each peer does on some shaders that the cooker takes."""


class Glslc:
    """Starts a process for each compile."""

    name = "glslc -O"

    def run(self, compile: Compile) -> bytes:
        if compile.stage not in _STAGES:
            return b""
        command = ["glslc", "-x", "hlsl", "-O", f"--target-env=vulkan{compile.options.vulkan}", "-fauto-bind-uniforms"]
        command += [*compile.arguments, f"-fshader-stage={_STAGES[compile.stage]}", f"-fentry-point={compile.entry}"]
        return subprocess.run([*command, str(compile.source), "-o", "-"], capture_output=True).stdout


class Dxc(threading.local):
    """Calls the library in this process, with a compiler for each thread, as ShaderMake does."""

    name = "DXC -O3"

    def __init__(self) -> None:
        self._library = Library()

    def run(self, compile: Compile) -> bytes:
        options = compile.options
        model = (options.shader_model or DEFAULT_SHADER_MODEL).replace(".", "_")
        arguments = [str(compile.source), "-spirv", "-O3", f"-fspv-target-env=vulkan1.{min(options.vulkan_minor, 3)}"]
        arguments += ["-T", f"{PROFILES[compile.stage]}_{model}", "-E", compile.entry, "-fvk-use-dx-layout"]
        arguments += [*dialects.arguments((), options.for_compiler), *compile.arguments]
        return self._library.run_on_disk(compile.source.read_bytes(), arguments)[0] or b""


def compiles(config: cooker.Config) -> Iterator[Compile]:
    aliases = _folder_of_aliases(config)
    for shader in shaders_of(config):
        axes, options = shader.permutations.axes, replace(config.options, **shader.options)
        folders = [f"-I{folder}" for folder in (*shader.include_dirs, *config.include_dirs, aliases)]
        names = {value: str(at) for axis in axes for at, value in enumerate(axis.values) if value and value.isalpha()}
        for row in shader.permutations:
            for stage in shader.stages:
                defines = names | config.defines | stage.defines | defines_of(axes, row)
                arguments = [*folders, *(f"-D{name}={value}" for name, value in defines.items())]
                source = shader.manifest.parent / stage.source
                yield Compile(shader.name, defines_of(axes, row), stage.stage, stage.entry, source, options, arguments)


def run_all(peer: Peer, listed: Sequence[Compile]) -> list[bytes]:
    with ThreadPoolExecutor(available_cores()) as threads:
        return list(threads.map(peer.run, listed))


def _folder_of_aliases(config: cooker.Config) -> Path:
    folder = Path("aliases").absolute()
    folder.mkdir(exist_ok=True)
    for prefix, target in config.include_aliases.items():
        if not (folder / prefix).exists():
            (folder / prefix).symlink_to(target)
    return folder
