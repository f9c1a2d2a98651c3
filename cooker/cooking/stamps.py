"""The record of a bundle that was written, by which a later cook can tell at once that it has nothing to do.

Checking one costs a hash of each input and of the bundle. It parses no manifest and enumerates no permutation.
"""

import os
from pathlib import Path

from msgspec import DecodeError, Struct, msgpack

from cooker.base.errors import Diagnostic
from cooker.base.hashing import key_of
from cooker.base.paths import relative
from cooker.cooking.freshness import Basis
from cooker.cooking.store.cache import Cache


class ShaderSummary(Struct, frozen=True, array_like=True):
    name: str
    manifest: str
    line: int
    permutations: int
    code_size: int
    axes: dict[str, tuple[str, ...]]
    """The values of each axis before the config narrowed them."""


class Stamp(Struct, frozen=True):
    """The record of one bundle. Its paths are relative to the output folder."""

    basis: Basis
    shaders: tuple[ShaderSummary, ...]
    diagnostics: tuple[Diagnostic, ...]
    contents: bytes
    """A hash of what went into the bundle."""
    digest: bytes
    size: int
    incomplete: bool = False
    """Whether `keep_going` wrote the bundle in spite of errors. Such a bundle is never fresh."""
    unrecorded: tuple[str, ...] = ()
    """The shaders that have only their default permutation, because the used lists give them none."""
    layout_hints: tuple[Diagnostic, ...] = ()
    """Warnings about each `vk::binding` or root signature that a shader's layout does not use."""
    losses: tuple[tuple[str, int, int], ...] = ()
    """For a patch, each shader that it leaves with fewer permutations: how many it keeps, and how many it had."""


class Stamps:
    """Loads and saves the stamps of one output folder, by the names of their bundles."""

    def __init__(self, cache: Cache, out: Path) -> None:
        self._cache, self._place = cache, os.fsencode(relative(out, cache.folder or out))

    def load(self, name: str) -> Stamp | None:
        try:
            return msgpack.decode(self._cache.get(self._key(name)) or b"", type=Stamp)
        except DecodeError:
            return None

    def save(self, name: str, stamp: Stamp) -> None:
        self._cache.put(self._key(name), msgpack.encode(stamp))

    def _key(self, name: str) -> bytes:
        return key_of("stamp", self._place, os.fsencode(name))
