"""Imports a ShaderMake config. Each shader is named like ShaderMake's output file."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

from cooker.sdk import (
    CLASSIC_STAGES,
    RAY_TRACING_STAGES,
    Diagnostic,
    ImportedProject,
    ImportedShader,
    Importer,
    ProjectError,
    can_compile_with,
    read_text,
)
from cooker.sdk import PluginError as PluginError
from cooker_shadermake.lines import Command, read_commands

_STAGES = {"vs": "vertex", "hs": "hull", "ds": "domain", "gs": "geometry", "ps": "pixel", "cs": "compute"}
_STAGES |= {"ms": "mesh", "as": "amplification"}
_EXPORT = re.compile(rf'\[\s*shader\s*\(\s*"({"|".join(RAY_TRACING_STAGES)}|raygeneration)"\s*\)\s*\]\s*void\s+(\w+)')


class ShaderMake(Importer):
    def read(self, path: Path, defines: Mapping[str, str]) -> ImportedProject:
        # ShaderMake's own defaults, so that an engine finds everything where it was.
        shifts = {"s": "100", "t": "200", "b": "300", "u": "400", "counter": "500"}
        project = ImportedProject(config={"layout": "per_space", "shifts": shifts, "invert_y": "false"})
        project.config |= {"include_dirs": [path.parent], **({"defines": dict(defines)} if defines else {})}
        warnings: dict[Diagnostic, None] = {}
        shaders: dict[str, ImportedShader] = {}
        for command in read_commands(path, defines):
            for shader in _shaders_of(command, path, warnings):
                first = shaders.setdefault(shader.name, shader)
                if (first.source, first.stage) != (shader.source, shader.stage):
                    shader.name += f".{shader.stage}"  # ShaderMake would write one over the other
                    first = shaders.setdefault(shader.name, shader)
                if first.source != shader.source:
                    raise ProjectError(f"two sources give the output '{shader.name}'", path, command.line)
                first.rows.append(command.defines)
        if any(shader.compiler for shader in shaders.values()):
            project.config["vulkan"] = "1.2"
        project.manifests[path.stem], project.warnings = list(shaders.values()), list(warnings)
        return project


def _shaders_of(command: Command, config: Path, warnings: dict[Diagnostic, None]) -> Iterator[ImportedShader]:
    def warn(message: str) -> None:
        warnings[Diagnostic("warning", str(config), command.line, message)] = None

    for option in command.ignored:
        warn(f"{option} is dropped: the cooker's config sets this for the whole project")
    source, name = config.parent / command.source, _output_name(command)
    if command.profile == "lib":
        exports = _EXPORT.findall(read_text(source))
        entries = [(f"{name}.{entry}", stage.replace("raygeneration", "raygen"), entry) for stage, entry in exports]
        if not entries:
            warn("this library is left out: its source has no [shader(...)] function")
    elif command.profile in _STAGES:
        entries = [(name, _STAGES[command.profile], command.entry)]
    else:
        raise ProjectError(
            f"unknown profile '{command.profile}'; known: {', '.join(_STAGES)}, lib", config, command.line
        )
    for name, stage, entry in entries:
        compiler = None if stage in CLASSIC_STAGES else _modern_compiler()
        if compiler or stage in CLASSIC_STAGES:
            yield ImportedShader(name=name, source=source, stage=stage, entry=entry, rows=[], compiler=compiler)
        else:
            warn(f"this {stage} shader is left out: set up dxc or slang (see `cooker plugins`), and import again")


def _output_name(command: Command) -> str:
    parts = [part for part in PurePosixPath(command.source).with_suffix("").parts if part not in ("..", "/")]
    path = PurePosixPath(command.folder, parts[-1]) if command.folder else PurePosixPath(*parts)
    return f"{path}{'' if command.entry == 'main' else f'_{command.entry}'}{command.suffix}"


def _modern_compiler() -> str | None:
    return next(filter(can_compile_with, ("dxc", "slang")), None)
