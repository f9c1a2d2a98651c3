"""The interface of an importer plugin."""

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
from cooker.model.options import CompilerSettings
from cooker.model.stages import RAY_TRACING

_EXPORT = re.compile(rf'\[\s*shader\s*\(\s*"({"|".join(RAY_TRACING)}|raygeneration)"\s*\)\s*\]\s*void\s+(\w+)')


class ImportedShader(Struct, kw_only=True):
    """One entry point. Other tools do not know which stages make a pipeline."""

    name: str
    source: Path
    stage: str
    entry: str
    rows: list[dict[str, str]]
    """The defines of each permutation."""
    compiler: str | None = None
    settings: dict[str, object] = {}
    """More keys of a shader in a manifest. Those that all shaders have alike go to the config."""


class ImportedProject(Struct, kw_only=True):
    manifests: dict[str, list[ImportedShader]] = {}
    """By path, without a suffix."""
    config: dict[str, object] = {}
    """Config keys. A Path is written relative to the config."""
    warnings: list[Diagnostic] = []


class Importer(ABC):
    @abstractmethod
    def read(self, path: Path, defines: Mapping[str, str]) -> ImportedProject:
        """`defines` are those of the command line. Raises ProjectError, with file and line, for bad input."""

    def read_with(self, path: Path, defines: Mapping[str, str], arguments: Sequence[str]) -> ImportedProject:
        """For an importer that has arguments of its own. `ImporterArguments` reads them."""
        if arguments:
            raise ProjectError(f"this importer takes no '{arguments[0]}'")
        return self.read(path, defines)


class ImporterArguments(ArgumentParser):
    """A parser that raises ProjectError."""

    def __init__(self, importer: str) -> None:
        super().__init__(prog=f"cooker import {importer} PATH -o FOLDER", add_help=False, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        raise ProjectError(f"{message}. {' '.join(self.format_usage().split())}")


def library_entry_points(source: Path) -> list[tuple[str, str]]:
    """The stage and the name of each function of a ray-tracing library."""
    return [(stage.replace("raygeneration", "raygen"), entry) for stage, entry in _EXPORT.findall(read_text(source))]


def can_compile_with(compiler: str) -> bool:
    """Whether this compiler plugin is installed, and has all that it needs."""
    return not why_not_compile_with(compiler, ())


def why_not_compile_with(compiler: str, arguments: Sequence[str]) -> str | None:
    """What it lacks, or what it has against these `compiler_args`."""
    try:
        (plugin := plugins.find("compilers", compiler)).version()
        plugin.load().check_settings(CompilerSettings(arguments=tuple(arguments)))
    except PluginError as error:
        return error.diagnostic.message
    return None
