"""Finds plugins by entry point, and loads each only when it is used."""

import os
import pkgutil
import sys
from functools import cache
from typing import Any

from msgspec import Struct

from cooker import _native
from cooker.errors import PluginError, suggest
from cooker.hashing import digest, key_of

KINDS = ("compilers", "importers", "exporters", "remappers")


class Plugin(Struct, frozen=True):
    """A reference that another process can follow without the slow search for entry points."""

    name: str
    target: str
    """`module:class`."""

    def load(self) -> Any:
        return _instance(self)

    def version(self) -> str:
        plugin = self.load()
        return str(plugin.version()) if hasattr(plugin, "version") else ""


class PluginStatus(Struct, frozen=True):
    kind: str
    name: str
    version: str
    lacks: str | None
    """Why it cannot run, with the remedy."""


def list_plugins() -> list[PluginStatus]:
    """Loads them all."""
    found = []
    for kind, plugin in ((each, plugin) for each in KINDS for plugin in installed(each).values()):
        try:
            found.append(PluginStatus(kind.removesuffix("s"), plugin.name, plugin.version(), None))
        except PluginError as error:
            found.append(PluginStatus(kind.removesuffix("s"), plugin.name, "", error.diagnostic.message))
    return found


@cache
def installed(kind: str) -> dict[str, Plugin]:
    from importlib.metadata import entry_points  # slow to import

    found = sorted(entry_points(group=f"cooker.{kind}"), key=lambda point: point.name)
    return {point.name: Plugin(point.name, point.value) for point in found}


def find(kind: str, name: str) -> Plugin:
    if name not in installed(kind):
        raise PluginError(f"there is no {kind.removesuffix('s')} '{name}'; {suggest(name, installed(kind))}")
    return installed(kind)[name]


@cache
def toolchain(plugin: Plugin) -> bytes:
    """Changes with any code that could change the plugin's results: ours, its own, or the tool that it drives."""
    return key_of(core(), plugin.version(), _code_digest(plugin.target.partition(":")[0].partition(".")[0]))


def core() -> bytes:
    return key_of(_native.spirv_tools_version(), _native.glslang_version(), _code_digest("cooker"))


@cache
def _code_digest(package: str) -> bytes:
    """Of an imported package's Python and HLSL files. A version would miss a checkout that is being worked on."""
    folder, name = os.path.split(sys.modules[package].__file__ or "")
    is_package = name.startswith("__init__.")
    digests = []
    for inside, folders, names in os.walk(folder) if is_package else [(folder, [], [name])]:
        folders[:] = (each for each in folders if each != "__pycache__")
        for each in (each for each in names if each.endswith((".py", ".hlsl"))):
            with open(os.path.join(inside, each), "rb", buffering=0) as file:
                digests.append(digest(file.read().replace(b"\r", b"")))
    return key_of(sorted(digests))


@cache
def _instance(plugin: Plugin) -> Any:
    try:
        return pkgutil.resolve_name(plugin.target)()
    except (ImportError, AttributeError, SyntaxError) as error:
        raise PluginError(f"the plugin '{plugin.name}' does not load: {error}") from error
