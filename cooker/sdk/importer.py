"""The interface of an importer plugin."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from cooker.base import plugins
from cooker.base.errors import Diagnostic, PluginError


class ImportedShader(Struct, kw_only=True):
    """One entry point. Other tools do not know which stages make a pipeline."""

    name: str
    source: Path
    stage: str
    entry: str
    rows: list[dict[str, str]]
    """The defines of each permutation."""
    compiler: str | None = None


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


def can_compile_with(compiler: str) -> bool:
    """Whether this compiler plugin is installed, and has all that it needs."""
    try:
        plugins.find("compilers", compiler).version()
    except PluginError:
        return False
    return True
