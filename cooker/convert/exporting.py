"""Runs an exporter over bundles."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from itertools import islice
from pathlib import Path
from threading import Event

from msgspec import DecodeError, Struct, json
from msgspec.structs import replace

from cooker.base import plugins
from cooker.base.errors import Diagnostic, NotFoundError, ProjectError, suggest
from cooker.base.hashing import key_of
from cooker.base.notes import ShaderFault
from cooker.base.writing import write_whole
from cooker.bundle.reader import Shader, Stage
from cooker.cooking.workers.job import Crash
from cooker.cooking.workers.pool import Pool
from cooker.model.axes import spell
from cooker.model.constants import Constant
from cooker.model.header import Varying
from cooker.sdk.exporter import SHADER_MODELS, Exporter, ExportOptions, StageToExport, Translation

_TIMEOUT = 60
_WINDOW = 256  # at most this many modules are with the workers at once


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
    """The file to export for one distinct stage, with the first permutation that has the stage."""

    name: str
    shader: str
    defines: dict[str, str]
    kind: str
    stage: Stage
    fed_by: tuple[Varying, ...]
    constants: tuple[Constant, ...]

    def job(self, exporter: plugins.Plugin, options: ExportOptions) -> _ExportJob:
        own = {str(each.id): str(each.value) for each in self.constants}
        stage = StageToExport(self.kind, self.stage.spirv, self.stage.header, self.fed_by)
        return _ExportJob(exporter, stage, replace(options, constants={**options.constants, **own}))


class _IndexRow(Struct, forbid_unknown_fields=True):
    defines: dict[str, str]
    stages: dict[str, str]


class _Index(Struct, forbid_unknown_fields=True):
    shaders: dict[str, list[_IndexRow]]


def export(
    shaders: Mapping[str, Shader],
    folder: str | os.PathLike[str],
    options: ExportOptions | None = None,
    *,
    warn: Callable[[Diagnostic], None] | None = None,
) -> list[Diagnostic]:
    """Exports each distinct stage of the shaders into `folder`, with its binding map, and writes index.json.

    Returns the errors of the stages that could not be exported.
    """
    options, out = options or ExportOptions(), Path(folder)
    files: dict[object, _File] = {}
    index = {name: list(_list_permutations(shader, files, options)) for name, shader in shaders.items()}
    plugin = _check(options, list(files.values()))
    _check_index(out / "index.json")
    out.mkdir(parents=True, exist_ok=True)
    errors: dict[tuple[str, str, str], _File] = {}
    failed, warnings = set(), set[str]()
    waiting = iter(files.values())
    with closing(Pool(None, _TIMEOUT)) as pool:
        while window := list(islice(waiting, _WINDOW)):
            for at, result in sorted(pool.run([each.job(plugin, options) for each in window], Event())):
                if isinstance(result, Crash):
                    errors.setdefault((window[at].shader, window[at].kind, result.message), window[at])
                    failed.add(window[at].name)
                else:
                    _write(out / window[at].name, result)
                    warnings.update(result.warnings)
    whole = {
        name: [{"defines": defines, "stages": names} for defines, names in rows if failed.isdisjoint(names.values())]
        for name, rows in index.items()
    }
    _write_json(out / "index.json", shaders=whole)
    if warn:
        for message in sorted(warnings):
            warn(Diagnostic("warning", None, None, message))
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
            ids = {each.id for each in stage.header.specialization_constants}
            constants = tuple(each for each in permutation.constants if each.id in ids)
            if (key := (shader.name, stage._digests, fed_by, *constants)) not in files:
                name = f"{stem}-{kind}-{key_of(key)[:6].hex()}.{options.language}"
                files[key] = _File(name, shader.name, permutation.defines, kind, stage, fed_by, constants)
            names[kind], fed_by = files[key].name, stage.header.outputs
        yield permutation.defines, names


def _check(options: ExportOptions, files: list[_File]) -> plugins.Plugin:
    plugin = plugins.find("exporters", options.exporter)
    plugin.version()
    if options.language not in (languages := plugin.load().languages):
        raise NotFoundError(f"{plugin.name} writes no '{options.language}'; {suggest(options.language, languages)}")
    if options.shader_model not in SHADER_MODELS:
        raise ProjectError(f"there is no Shader Model {options.shader_model}; known: {', '.join(SHADER_MODELS)}")
    has_spaces = options.language in ("hlsl", "dxil", "dxbc") and options.shader_model != "5.0"
    if options.set_offset is not None and not has_spaces:
        raise ProjectError("--set-offset works only for HLSL of Shader Model 5.1 or later: give --shader-model too")
    if hasattr(exporter := plugin.load(), "check_options"):  # an exporter that does not subclass Exporter may lack it
        exporter.check_options(options)
    constants = (each for file in files for each in file.stage.header.specialization_constants)
    known = {name for each in constants for name in (each.name, str(each.id))} if options.constants else set()
    for name in options.constants.keys() & {
        name for file in files for each in file.constants for name in (each.name, str(each.id))
    }:
        raise ProjectError(f"the constant '{name}' is a specialized axis, so each permutation has its own value")
    for name in options.constants.keys() - known:
        raise NotFoundError(f"there is no specialization constant '{name}'; {suggest(name, sorted(known))}")
    return plugin


def _check_index(path: Path) -> None:
    """Refuses to replace an index.json that is not from an earlier export, since other tools use that name too."""
    try:
        if path.is_file() and (data := path.read_bytes()):
            json.decode(data, type=_Index)
    except (DecodeError, UnicodeError, RecursionError) as error:
        message = "this file is not the index of an export, so it is not replaced: move it, or export to another folder"
        raise ProjectError(message, path) from error


def _write(path: Path, result: Translation) -> None:
    write_whole(path, result.code.encode() if isinstance(result.code, str) else result.code)
    _write_json(path.with_name(f"{path.name}.json"), entry_point=result.entry_point, bindings=result.bindings)


def _write_json(path: Path, **fields: object) -> None:
    write_whole(path, json.format(json.encode(fields)) + b"\n")
