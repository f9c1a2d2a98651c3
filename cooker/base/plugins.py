"""Finds plugins by entry point, and loads each only when it is used."""

import pkgutil
from functools import cache
from typing import Any

from msgspec import Struct

from cooker.base.errors import PluginError, suggest

KINDS = ("compilers", "importers", "exporters", "remappers")


class Plugin(Struct, frozen=True):
    """A reference to a plugin, which another process can follow without the slow search for entry points."""

    name: str
    target: str
    """The plugin's class, written as `module:class`."""

    def load(self) -> Any:
        return _instance(self)

    def version(self) -> str:
        plugin = self.load()
        return str(plugin.version()) if hasattr(plugin, "version") else ""


DEFAULT_COMPILER = Plugin("glslang", "cooker_glslang:Glslang")


class PluginStatus(Struct, frozen=True):
    kind: str
    name: str
    version: str
    lacks: str | None
    """Why the plugin cannot run and what to do about that, or None if it can run."""


def list_plugins() -> list[PluginStatus]:
    """Loads every installed plugin, and returns the version of each or what it lacks."""
    statuses = []
    for kind, plugin in ((each, plugin) for each in KINDS for plugin in installed(each).values()):
        try:
            statuses.append(PluginStatus(kind.removesuffix("s"), plugin.name, plugin.version(), None))
        except PluginError as error:
            statuses.append(PluginStatus(kind.removesuffix("s"), plugin.name, "", error.diagnostic.message))
    return statuses


@cache
def installed(kind: str) -> dict[str, Plugin]:
    from importlib.metadata import entry_points  # slow to import

    points = sorted(entry_points(group=f"cooker.{kind}"), key=lambda point: point.name)
    return {point.name: Plugin(point.name, point.value) for point in points}


def find(kind: str, name: str) -> Plugin:
    if (kind, name) == ("compilers", DEFAULT_COMPILER.name):  # the search takes longer than a small cook
        return DEFAULT_COMPILER
    if name not in installed(kind):
        raise PluginError(f"there is no {kind.removesuffix('s')} '{name}'; {suggest(name, installed(kind))}")
    return installed(kind)[name]


@cache
def _instance(plugin: Plugin) -> Any:
    try:
        return pkgutil.resolve_name(plugin.target)()
    except (ImportError, AttributeError, SyntaxError) as error:
        raise PluginError(f"the plugin '{plugin.name}' does not load: {error}") from error
