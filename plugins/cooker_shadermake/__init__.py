"""Imports a ShaderMake config, and keeps its bindings and offsets. Each shader is named like its output file."""

from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path, PurePosixPath

from cooker.sdk import (
    CLASSIC_STAGES,
    Diagnostic,
    ImportedProject,
    ImportedShader,
    Importer,
    ProjectError,
    library_entry_points,
)
from cooker_shadermake.arguments import config_keys, read_arguments
from cooker_shadermake.lines import Command, read_commands
from cooker_shadermake.settings import Settings, settings_of

_STAGES = {"vs": "vertex", "hs": "hull", "ds": "domain", "gs": "geometry", "ps": "pixel", "cs": "compute"}
_STAGES |= {"ms": "mesh", "as": "amplification"}


class ShaderMake(Importer):
    takes_defines_as_arguments = True

    def read(self, path: Path, defines: Mapping[str, str]) -> ImportedProject:
        return self.read_with(path, defines, ())

    def read_with(self, path: Path, defines: Mapping[str, str], arguments: Sequence[str]) -> ImportedProject:
        options = read_arguments(arguments, path)
        reader = _Reader(path, options, defines)
        for command in read_commands(path, options.typed_defines, reader.warn):
            reader.add(command)
        config = config_keys(options) | ({"defines": reader.defines} if reader.defines else {})
        return ImportedProject(manifests={path.stem: reader.shaders()}, config=config, warnings=[*reader.warnings])


class _Reader:
    def __init__(self, config: Path, options: Namespace, defines: Mapping[str, str]) -> None:
        self.warnings: dict[Diagnostic, None] = {}
        self.defines = {**defines, **options.define}
        self._config, self._options = config, options
        self._shaders: dict[str, ImportedShader] = {}
        self._dialects: dict[str, dict[str, str]] = {}
        if options.vulkanMemoryLayout in ("gl", "scalar"):
            self.warn(f"buffers get DXC's default layout, not '{options.vulkanMemoryLayout}': check their offsets")
        if options.slang:
            self.warn("unlike in Slang, 'half' has 32 bits, and offsets and automatic bindings are DXC's")

    def warn(self, message: str, line: int | None = None) -> None:
        self.warnings[Diagnostic("warning", str(self._config), line, message)] = None

    def add(self, command: Command) -> None:
        """Adds a permutation to each shader that the command compiles."""
        if self._options.platform == "DXBC" and command.profile in ("lib", "ms", "as"):
            self.warn(f"this line is left out, since ShaderMake skips '{command.profile}' for DXBC", command.line)
            return
        settings = settings_of(command, self._options, self._config, partial(self.warn, line=command.line))
        for shader in self._shaders_of(command, settings):
            first = self._shaders.setdefault(shader.name, shader)
            if (first.source, first.stage) != (shader.source, shader.stage):
                shader.name += f".{shader.stage}"  # ShaderMake would write one over the other
                first = self._shaders.setdefault(shader.name, shader)
            if first.source != shader.source:
                raise ProjectError(f"two sources give the output '{shader.name}'", self._config, command.line)
            if first.settings != shader.settings:
                self.warn(f"every permutation of '{shader.name}' gets the options of its first line", command.line)
            # ShaderMake puts the defines of its command line after the line's, and the compiler's options last.
            own = self._dialects.setdefault(shader.name, settings.dialect_macros) | command.defines
            first.rows.append({name: own[name] for name in own if name not in self.defines} | settings.defines)

    def shaders(self) -> list[ImportedShader]:
        for shader in self._shaders.values():
            # An axis hides the config's define of that name, also from a row that gives it no value.
            hidden = {name: value for name, value in self.defines.items() if any(name in row for row in shader.rows)}
            shader.rows = [hidden | row for row in shader.rows]
        return [*self._shaders.values()]

    def _shaders_of(self, command: Command, settings: Settings) -> Iterator[ImportedShader]:
        source, name = self._options.sourceDir / command.source, _output_name(command, self._options.flatten)
        folders = [*self._options.include, *settings.include_dirs]  # the compiler gets them in this order
        if command.profile == "lib":
            functions = library_entry_points(source, folders)
            entries = [(f"{name}.{entry}", stage, entry) for stage, entry in functions]
            if not entries:
                self.warn("this library is left out: its source has no [shader(...)] function", command.line)
        elif command.profile in _STAGES:
            entries = [(name, _STAGES[command.profile], command.entry)]
        else:
            message = f"unknown profile '{command.profile}'; known: {', '.join(_STAGES)}, lib"
            raise ProjectError(message, self._config, command.line)
        compiler = "slang" if self._options.slang else None
        for name, stage, entry in entries:
            keys = settings.keys | {"include_dirs": folders if settings.include_dirs else []}
            if stage not in CLASSIC_STAGES and keys.get("vulkan", self._options.vulkanVersion) in ("1.0", "1.1"):
                self.warn(f"this {stage} shader gets Vulkan 1.2, which is the least that it needs", command.line)
                keys["vulkan"] = "1.2"
            yield ImportedShader(
                name=name, source=source, stage=stage, entry=entry, rows=[], compiler=compiler, settings=keys
            )


def _output_name(command: Command, flatten: bool) -> str:
    parts = [part for part in PurePosixPath(command.source).with_suffix("").parts if part not in ("..", "/")]
    path = PurePosixPath(command.folder, parts[-1]) if command.folder or flatten else PurePosixPath(*parts)
    return f"{path}{'' if command.entry == 'main' else f'_{command.entry}'}{command.suffix}"
