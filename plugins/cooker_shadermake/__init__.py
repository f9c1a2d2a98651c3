"""Imports a ShaderMake config, to ShaderMake's bindings and offsets. Each shader is named like its output file."""

import re
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath

from cooker.sdk import (
    CLASSIC_STAGES,
    Diagnostic,
    ImportedProject,
    ImportedShader,
    Importer,
    ProjectError,
    can_compile_with,
    library_entry_points,
    why_not_compile_with,
)
from cooker_shadermake.arguments import config_keys, read_arguments
from cooker_shadermake.lines import Command, read_commands

_STAGES = {"vs": "vertex", "hs": "hull", "ds": "domain", "gs": "geometry", "ps": "pixel", "cs": "compute"}
_STAGES |= {"ms": "mesh", "as": "amplification"}
_FIRST_WITH_16_BITS = (6, 2)
_AS_SETTINGS = {"-Zpr": {"row_major": "true"}, "-fvk-use-dx-layout": {"packing": "d3d"}}


class ShaderMake(Importer):
    def read(self, path: Path, defines: Mapping[str, str]) -> ImportedProject:
        return self.read_with(path, defines, ())

    def read_with(self, path: Path, defines: Mapping[str, str], arguments: Sequence[str]) -> ImportedProject:
        given = read_arguments(arguments, path)
        reader, defines = _Reader(path, given), {**defines, **given.define}
        shaders: dict[str, ImportedShader] = {}
        for command in read_commands(path, defines):
            for shader in reader.shaders_of(command):
                first = shaders.setdefault(shader.name, shader)
                if (first.source, first.stage) != (shader.source, shader.stage):
                    shader.name += f".{shader.stage}"  # ShaderMake would write one over the other
                    first = shaders.setdefault(shader.name, shader)
                if first.source != shader.source:
                    raise ProjectError(f"two sources give the output '{shader.name}'", path, command.line)
                if (first.compiler, first.settings) != (shader.compiler, shader.settings):
                    reader.warn(f"all of '{shader.name}' gets the options of its first line", command.line)
                # ShaderMake puts the defines of its command line last, so they win.
                first.rows.append({name: value for name, value in command.defines.items() if name not in defines})
        config = config_keys(given) | ({"defines": defines} if defines else {})
        return ImportedProject(manifests={path.stem: [*shaders.values()]}, config=config, warnings=[*reader.warnings])


class _Reader:
    def __init__(self, config: Path, given: Namespace) -> None:
        self.warnings: dict[Diagnostic, None] = {}
        self._config, self._given = config, given
        self._installed = [name for name in ("dxc", "slang") if can_compile_with(name)]
        if given.vulkanMemoryLayout in ("gl", "scalar"):
            self.warn(f"buffers get DXC's default layout, not '{given.vulkanMemoryLayout}': check their offsets")
        if given.slang:
            self.warn("unlike in Slang, 'half' has 32 bits, and offsets and automatic bindings are DXC's")

    def warn(self, message: str, line: int | None = None) -> None:
        self.warnings[Diagnostic("warning", str(self._config), line, message)] = None

    def shaders_of(self, command: Command) -> Iterator[ImportedShader]:
        source, name = self._given.sourceDir / command.source, _output_name(command, self._given.flatten)
        if command.profile == "lib":
            entries = [(f"{name}.{entry}", stage, entry) for stage, entry in library_entry_points(source)]
            if not entries:
                self.warn("this library is left out: its source has no [shader(...)] function", command.line)
        elif command.profile in _STAGES:
            entries = [(name, _STAGES[command.profile], command.entry)]
        else:
            message = f"unknown profile '{command.profile}'; known: {', '.join(_STAGES)}, lib"
            raise ProjectError(message, self._config, command.line)
        for name, stage, entry in entries:
            compiler, settings = self._compiler_for(command, stage)
            if compiler or stage in CLASSIC_STAGES:
                yield ImportedShader(
                    name=name, source=source, stage=stage, entry=entry, rows=[], compiler=compiler, settings=settings
                )
            else:
                self.warn(
                    f"this {stage} shader is left out: set up dxc or slang (see `cooker plugins`), and import again",
                    command.line,
                )

    def _compiler_for(self, command: Command, stage: str) -> tuple[str | None, dict[str, object]]:
        """ShaderMake's own where it is installed."""
        given = self._given
        model = tuple(map(int, (command.model or given.shaderModel).split("_")))
        options = [*(word for each in given.compilerOptions for word in each.split()), *command.compiler_options]
        settings: dict[str, object] = (
            {"optimize": "none"} if (command.optimization or given.optimization) == "0" else {}
        )
        theirs = "slang" if given.slang else "dxc"
        compiler = theirs if theirs in self._installed and model >= (6, 0) else None
        if not compiler and stage not in CLASSIC_STAGES:
            compiler = next(iter(self._installed), None)
        if compiler == "dxc":
            compiler = "dxc-16bit" if model >= _FIRST_WITH_16_BITS else "dxc"
            settings["shader_model"] = "{}.{}".format(*max(model, (6, 0)))
        elif model >= _FIRST_WITH_16_BITS and not given.slang:
            self.warn(
                "ShaderMake gives 'half' and the min16 types 16 bits, and here they have 32, in buffers too. "
                "To match it, set up dxc (see `cooker plugins`), and import again"
            )
        if not compiler:
            settings["short_circuit"] = "true"  # DXC reads HLSL 2021
        return compiler, settings | self._for_options(options, compiler, command.line)

    def _for_options(self, options: list[str], compiler: str | None, line: int) -> dict[str, object]:
        settings: dict[str, object] = {}
        kept = []
        for words in map(str.split, re.split(r" (?=-)", " ".join(options)) if options else ()):
            if words[0] in _AS_SETTINGS:
                settings |= _AS_SETTINGS[words[0]]
            elif why := why_not_compile_with(compiler or "glslang", words):
                self.warn(f"the option {' '.join(words)} is dropped: {why}", line)
            else:
                kept += words
        return settings | {"compiler_args": kept}


def _output_name(command: Command, flatten: bool) -> str:
    parts = [part for part in PurePosixPath(command.source).with_suffix("").parts if part not in ("..", "/")]
    path = PurePosixPath(command.folder, parts[-1]) if command.folder or flatten else PurePosixPath(*parts)
    return f"{path}{'' if command.entry == 'main' else f'_{command.entry}'}{command.suffix}"
