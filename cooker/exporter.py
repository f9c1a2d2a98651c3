"""The interface of an exporter plugin, and the running of one over bundles."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import islice
from pathlib import Path
from threading import Event
from typing import Literal

from msgspec import Struct, json

from cooker import plugins
from cooker.axes import spell
from cooker.build.executor import Crash
from cooker.build.pool import Pool
from cooker.bundle.reader import Shader, Stage
from cooker.errors import Diagnostic, NotFoundError, ProjectError, suggest
from cooker.hashing import key_of
from cooker.header import Header, Varying
from cooker.notes import ShaderFault

_TIMEOUT = 60
_WINDOW = 256  # modules in flight at once


class ExportOptions(Struct, frozen=True, kw_only=True):
    language: str = "hlsl"
    shader_model: Literal["5.0", "5.1"] = "5.0"
    set_offset: int | None = None
    """For Shader Model 5.1: set n starts at register n times this, in place of a space for each set."""
    constants: dict[str, str] = {}
    """Specialization constants by name or id. The others keep their defaults."""
    keep_flip: bool = False
    exporter: str = "spirv-cross"


class Binding(Struct, frozen=True, omit_defaults=True):
    """Where a descriptor, or the push constants, went."""

    name: str
    set: int | None
    binding: int | None
    kind: str
    """b, t, s or u for HLSL, and the language's own words for the others."""
    slot: int
    count: int
    space: int = 0
    sampler: str | None = None
    """For GLSL, which joins a texture and a sampler."""


class StageToExport(Struct, frozen=True):
    stage: str
    spirv: bytes
    header: Header
    fed_by: tuple[Varying, ...]
    """The outputs of the stage before."""


class Translation(Struct, frozen=True):
    code: str
    entry_point: str
    bindings: tuple[Binding, ...]


class Exporter(ABC):
    """It runs in worker processes."""

    languages: tuple[str, ...]
    """Each is also the suffix of its files."""

    @abstractmethod
    def translate(self, stage: StageToExport, options: ExportOptions) -> Translation:
        """Raises ShaderFault for a stage that the language cannot express."""


class _ExportJob(Struct, frozen=True):
    exporter: plugins.Plugin
    stage: StageToExport
    options: ExportOptions

    def run(self) -> Translation | Crash:
        exporter: Exporter = self.exporter.load()
        try:
            return exporter.translate(self.stage, self.options)
        except ShaderFault as fault:
            return Crash(fault.note.message)


class _File(Struct, frozen=True):
    """A distinct stage, with the first permutation that has it."""

    name: str
    shader: str
    defines: dict[str, str]
    kind: str
    stage: Stage
    fed_by: tuple[Varying, ...]


def export(
    shaders: Mapping[str, Shader], folder: str | os.PathLike[str], options: ExportOptions | None = None
) -> list[Diagnostic]:
    """Writes each distinct stage with its binding map, and index.json. Returns the errors of those that failed."""
    options, out = options or ExportOptions(), Path(folder)
    files: dict[object, _File] = {}
    index = {name: list(_list_permutations(shader, files, options)) for name, shader in shaders.items()}
    plugin = _check(options, list(files.values()))
    out.mkdir(parents=True, exist_ok=True)
    errors: dict[tuple[str, str, str], _File] = {}
    failed = set()
    waiting = iter(files.values())
    with closing(Pool(None, _TIMEOUT)) as pool:
        while window := list(islice(waiting, _WINDOW)):
            stages = (StageToExport(each.kind, each.stage.spirv, each.stage.header, each.fed_by) for each in window)
            for at, result in sorted(pool.run([_ExportJob(plugin, stage, options) for stage in stages], Event())):
                if isinstance(result, Crash):
                    errors.setdefault((window[at].shader, window[at].kind, result.message), window[at])
                    failed.add(window[at].name)
                else:
                    (out / window[at].name).write_bytes(result.code.encode())
                    _write_json(
                        out / f"{window[at].name}.json", entry_point=result.entry_point, bindings=result.bindings
                    )
    whole = {
        name: [{"defines": defines, "stages": names} for defines, names in rows if failed.isdisjoint(names.values())]
        for name, rows in index.items()
    }
    _write_json(out / "index.json", shaders=whole)
    return [
        Diagnostic("error", None, None, f"cannot export the {kind} stage: {why}", (f"{shader} {spell(file.defines)}",))
        for (shader, kind, why), file in errors.items()
    ]


def _list_permutations(
    shader: Shader, files: dict[object, _File], options: ExportOptions
) -> Iterator[tuple[dict[str, str], dict[str, str]]]:
    stem = re.sub(r"[^A-Za-z0-9_-]", "_", shader.name)[:64]
    for permutation in shader:
        names, fed_by = {}, tuple[Varying, ...]()
        for kind, stage in permutation.stages.items():
            if (key := (shader.name, stage._digests, fed_by)) not in files:
                name = f"{stem}-{kind}-{key_of(key)[:6].hex()}.{options.language}"
                files[key] = _File(name, shader.name, permutation.defines, kind, stage, fed_by)
            names[kind], fed_by = files[key].name, stage.header.outputs
        yield permutation.defines, names


def _check(options: ExportOptions, files: list[_File]) -> plugins.Plugin:
    plugin = plugins.find("exporters", options.exporter)
    plugin.version()
    if options.language not in (languages := plugin.load().languages):
        raise NotFoundError(f"{plugin.name} writes no '{options.language}'; {suggest(options.language, languages)}")
    if options.set_offset is not None and (options.language, options.shader_model) != ("hlsl", "5.1"):
        raise ProjectError("an offset for each set is for HLSL of Shader Model 5.1")
    constants = (each for file in files for each in file.stage.header.specialization_constants)
    known = {name for each in constants for name in (each.name, str(each.id))} if options.constants else set()
    for name in options.constants.keys() - known:
        raise NotFoundError(f"there is no specialization constant '{name}'; {suggest(name, sorted(known))}")
    return plugin


def _write_json(path: Path, **fields: object) -> None:
    path.write_bytes(json.format(json.encode(fields)) + b"\n")
