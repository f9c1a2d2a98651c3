"""The record of a bundle that was written, by which a later cook can tell at once that it has nothing to do.

Checking one costs a hash of each input and of the bundle. It parses no manifest and enumerates no permutation.
"""

import os
from pathlib import Path

from msgspec import DecodeError, Struct, msgpack

from cooker import plugins
from cooker.build import portable
from cooker.build.cache import Cache
from cooker.errors import Diagnostic, PluginError
from cooker.files import SourceFiles, absolute, relative, shown
from cooker.hashing import digest, digest_of_file, key_of
from cooker.plugins import Plugin
from cooker.project.config import Config
from cooker.project.discovery import Target


class ShaderSummary(Struct, frozen=True, array_like=True):
    name: str
    manifest: str
    line: int
    permutations: int
    code_size: int


class Stamp(Struct, frozen=True):
    """With paths relative to the output folder."""

    settings: dict[str, bytes]
    toolchains: tuple[tuple[Plugin, bytes], ...]
    manifests: dict[str, bytes]
    probes: portable.Probes
    shaders: tuple[ShaderSummary, ...]
    diagnostics: tuple[Diagnostic, ...]
    contents: bytes
    """A hash of what went into the bundle."""
    bundle: bytes
    size: int


class Stamps:
    def __init__(self, config: Config, cache: Cache, used: dict[Path, bytes]) -> None:
        self.out = Path(os.path.abspath(config.out))
        self._cache = cache
        self._place = relative(self.out, config.cache or self.out)
        options = config.options
        settings = {name: getattr(options, name) for name in options.__struct_fields__}
        settings |= {name: getattr(config, name) for name in ("defines", "compiler", "compression", "limits")}
        settings["include_dirs"] = [relative(folder, self.out) for folder in config.include_dirs]
        settings["include_aliases"] = {name: relative(at, self.out) for name, at in config.include_aliases.items()}
        settings["shared_cache"] = not config.shared_cache_read_only and os.fsencode(config.shared_cache or "")
        settings["used"] = None if config.used is None else list(used.values())
        self.settings = {name: key_of(value) for name, value in settings.items()}

    def load(self, target: Target) -> Stamp | None:
        try:
            return msgpack.decode(self._cache.get(self._key(target)) or b"", type=Stamp)
        except DecodeError:
            return None

    def save(self, target: Target, stamp: Stamp) -> None:
        self._cache.put(self._key(target), msgpack.encode(stamp))

    def manifests(self, target: Target) -> dict[str, bytes]:
        return {relative(path, self.out): digest(data) for path, data in target.manifests.items()}

    def why_stale(self, target: Target, stamp: Stamp | None, files: SourceFiles) -> str | None:
        if not stamp:
            return "the cache has no record of it"
        if changed := [name for name, value in self.settings.items() if stamp.settings.get(name) != value]:
            return f"the setting '{changed[0]}' changed"
        if changed := [plugin.name for plugin, toolchain in stamp.toolchains if _toolchain(plugin) != toolchain]:
            return f"the cooker or {changed[0]} changed"
        if differing := self.manifests(target).items() ^ stamp.manifests.items():
            return f"{shown(absolute(min(differing)[0], self.out))} changed"
        probes = portable.unpack_probes(stamp.probes, self.out)
        if probe := files.first_changed(probes):
            how = "is gone" if not files.find(probe) else "changed" if probes[probe] else "appeared"
            return f"{shown(absolute(probe.name, probe.folder))} {how}"
        if digest_of_file(self.out / target.name) != stamp.bundle:
            return "the bundle is missing or was changed"
        return None

    def _key(self, target: Target) -> bytes:
        return key_of("stamp", os.fsencode(self._place), os.fsencode(target.name))


def _toolchain(plugin: Plugin) -> bytes | None:
    try:
        return plugins.toolchain(plugin)
    except PluginError:
        return None
