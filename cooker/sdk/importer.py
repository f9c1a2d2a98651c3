"""The interface of an importer plugin."""

import os
import re
from abc import ABC, abstractmethod
from argparse import ArgumentParser
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NoReturn

from msgspec import Struct

from cooker.base import plugins
from cooker.base.documents import read_text
from cooker.base.errors import Diagnostic, PluginError, ProjectError
from cooker.base.files import spelt_on_disk
from cooker.model.options import CompilerSettings
from cooker.model.stages import IN_PIPELINE_ORDER

_COMMENT_OR_STRING = re.compile(r'("[^"\n]*")|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)[">]', re.MULTILINE)
# Other attributes and the result's type may stand between the stage and the function's name.
_EXPORT = re.compile(r'\[\s*(?i:shader)\s*\(\s*"(\w+)"\s*\)\s*\](?:\s*\[[^\]]*+\]+)*+[^(){};]*?(\w++)\s*\(')
_STAGE_OF = {"raygeneration": "raygen"} | {stage: stage for stage in IN_PIPELINE_ORDER}


class ImportedShader(Struct, kw_only=True):
    """One entry point with its permutations.

    An imported shader has a single stage, because other build tools do not know which stages form a pipeline.
    """

    name: str
    source: Path
    stage: str
    entry: str
    rows: list[dict[str, str]]
    """The defines of each permutation."""
    compiler: str | None = None
    settings: dict[str, object] = {}
    """Further keys for the shader's entry in its manifest. A setting that all shaders share is moved to the config."""


class ImportedProject(Struct, kw_only=True):
    """The result of an importer, which the cooker writes out as manifests and a config."""

    manifests: dict[str, list[ImportedShader]] = {}
    """The shaders of each manifest. A key is the manifest's path within the `manifests` folder, without its suffix."""
    config: dict[str, object] = {}
    """The keys and values of the config. A value that is a Path is written relative to the config's file."""
    warnings: list[Diagnostic] = []


class Importer(ABC):
    """The base class of an importer plugin, which reads the shader list of another build tool."""

    takes_defines_as_arguments = False
    """Whether `read_with` also gets each `-D` among its arguments, as it was typed."""

    @abstractmethod
    def read(self, path: Path, defines: Mapping[str, str]) -> ImportedProject:
        """Reads the project at `path`. `defines` holds the `-D` options of the command line.

        For bad input, it raises ProjectError with the file and the line.
        """

    def read_with(self, path: Path, defines: Mapping[str, str], arguments: Sequence[str]) -> ImportedProject:
        """Reads the project as `read` does, with further arguments from the command line.

        This default refuses any argument. An importer that has arguments of its own overrides it, and can parse them
        with `ImporterArguments`.
        """
        if arguments:
            raise ProjectError(f"this importer takes no '{arguments[0]}'")
        return self.read(path, defines)


class ImporterArguments(ArgumentParser):
    """Parses an importer's own arguments. For a bad one it raises ProjectError, where argparse would exit."""

    def __init__(self, importer: str) -> None:
        super().__init__(prog=f"cooker import {importer} PATH -o FOLDER", add_help=False, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        raise ProjectError(f"{message}. {' '.join(self.format_usage().split())}")


def library_entry_points(source: Path, include_dirs: Sequence[Path] = ()) -> list[tuple[str, str]]:
    """Returns the stage and the name of each `[shader(...)]` function in a library and in the files that it includes.

    It runs no preprocessor, so it also finds a function that an `#if` leaves out.
    """
    entry_points: list[tuple[str, str]] = []
    files, seen = [source], {os.path.realpath(source)}
    for file in files:
        code = _COMMENT_OR_STRING.sub(lambda match: match[1] or " ", read_text(file))
        entry_points += ((_STAGE_OF[stage], name) for stage, name in _EXPORT.findall(code) if stage in _STAGE_OF)
        for name in _INCLUDE.findall(code):
            places = (os.path.abspath(each / name.replace("\\", "/")) for each in (file.parent, *include_dirs))
            included = next(filter(os.path.isfile, (spelt_on_disk(Path(each)) for each in places)), None)
            if included and os.path.realpath(included) not in seen:
                seen.add(os.path.realpath(included))
                files.append(included)
    return list(dict.fromkeys(entry_points))


def can_compile_with(compiler: str) -> bool:
    """Returns whether the compiler plugin of this name is installed and has everything that it needs."""
    return not why_not_compile_with(compiler, ())


def why_not_compile_with(compiler: str, arguments: Sequence[str], *, must_be_set_up: bool = True) -> str | None:
    """Returns why a compiler cannot run with these `compiler_args`, such as a missing library, or None if it can.

    With `must_be_set_up=False` only the arguments are checked, so the answer is the same on every machine.
    """
    try:
        plugin = plugins.find("compilers", compiler)
        if must_be_set_up:
            plugin.version()
        plugin.load().check_settings(CompilerSettings(arguments=tuple(arguments)))
    except PluginError as error:
        return error.diagnostic.message
    return None
