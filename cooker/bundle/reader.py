"""Bundles as the public API shows them."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import product
from pathlib import Path
from typing import Self

from msgspec import DecodeError, Struct, msgpack

from cooker.base.errors import BundleError, NotFoundError, suggest
from cooker.bundle import format as fmt
from cooker.bundle.layer import Layer
from cooker.bundle.stack import Stack
from cooker.bundle.tables import Entry, Table
from cooker.model.axes import Choices, Row, choose_row, defines_of, distance, indices_of, wanted_row
from cooker.model.conditions import describe
from cooker.model.constants import Constant
from cooker.model.header import Header
from cooker.model.pipeline import Pipeline, implied_pipeline

AnyPath = str | os.PathLike[str]

_decode_header = lru_cache(maxsize=1024)(msgpack.Decoder(Header).decode)


class Stage:
    """One stage of one permutation. Its code and header are read when they are asked for."""

    def __init__(self, stack: Stack, module: int, header: int) -> None:
        self._stack, self._module, self._header = stack, module, header

    def __eq__(self, other: object) -> bool:
        """Permutations of one bundle that share a module and a header have equal stages."""
        return isinstance(other, Stage) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self._module, self._header))

    @property
    def spirv(self) -> bytes:
        return self._stack.read(self._module)

    @property
    def module(self) -> str:
        """A hash of the SPIR-V."""
        return self._stack.blob(self._module).digest.hex()

    @property
    def size(self) -> int:
        return self._stack.blob(self._module).size

    @property
    def header(self) -> Header:
        try:
            return _decode_header(self._stack.read(self._header))
        except (DecodeError, RecursionError) as error:
            raise self._stack.damaged(self._header, f"a header does not decode: {error}") from error

    @property
    def _digests(self) -> tuple[bytes, bytes]:
        return self._stack.blob(self._module).digest, self._stack.blob(self._header).digest

    def disassemble(self) -> str:
        from cooker import _native

        try:
            return _native.disassemble(self.spirv)
        except ValueError as error:
            raise self._stack.damaged(self._module, f"a module does not disassemble: {error}") from error


class Permutation:
    def __init__(self, shader: "Shader", entry: Entry) -> None:
        self._shader, self._row, self._blobs = shader, entry.row, entry.blobs
        self._pipeline, self._words = entry.pipeline, entry.constants

    @property
    def pipeline(self) -> Pipeline:
        """The permutation's whole layout, and the groups of a ray-tracing pipeline."""
        known, key = self._shader._pipelines, (self._pipeline, *self._blobs[1::2])
        if key not in known:
            known[key] = self._read_pipeline()
        return known[key]

    def _read_pipeline(self) -> Pipeline:
        stack = self._shader._stack
        if self._pipeline == fmt.NO_BLOB:
            return implied_pipeline({label: each.header for label, each in self.stages.items()})
        try:
            pipeline = msgpack.decode(stack.read(self._pipeline), type=Pipeline)
        except (DecodeError, RecursionError) as error:
            raise stack.damaged(self._pipeline, f"a pipeline does not decode: {error}") from error
        lacks_stages = any(not 0 <= at < len(self._shader.stages) for each in pipeline.groups for at in each.stages)
        if lacks_stages or any(each.sampler and each.count != 1 for each in pipeline.layout):
            raise stack.damaged(self._pipeline, "a pipeline is impossible")
        return pipeline

    @property
    def defines(self) -> dict[str, str]:
        return defines_of(self._shader.axes, self._row)

    @property
    def constants(self) -> tuple[Constant, ...]:
        """The specialization constants to set in each stage, which give the specialized axes their values."""
        return tuple(each.constant() for each in self._words)

    @property
    def _constant_ids(self) -> set[int]:
        """The ids of the specialization constants that the permutation's code reads."""
        known, key = self._shader._constant_ids, self._blobs[1::2]
        if key not in known:
            known[key] = {each.id for stage in self.stages.values() for each in stage.header.specialization_constants}
        return known[key]

    @property
    def stages(self) -> dict[str, Stage]:
        """The stages by their labels, in pipeline order."""
        shader, pairs = self._shader, zip(self._blobs[::2], self._blobs[1::2], strict=True)
        return {name: Stage(shader._stack, *pair) for name, pair in zip(shader.stages, pairs, strict=True)}

    def stage(self, name: str) -> Stage:
        if name not in self._shader.stages:
            raise NotFoundError(f"shader '{self._shader.name}' has no stage '{name}'; {suggest(name, self.stages)}")
        at = 2 * self._shader.stages.index(name)
        return Stage(self._shader._stack, *self._blobs[at : at + 2])


class Shader:
    """One shader of a bundle. Iterating over it gives its permutations."""

    def __init__(self, stack: Stack, table: Table) -> None:
        self.name, self.stages, self.axes = table.name, table.stages, table.axes
        self._stack, self._table = stack, table
        self._pipelines: dict[tuple[int, ...], Pipeline] = {}
        self._constant_ids: dict[tuple[int, ...], set[int]] = {}

    def __len__(self) -> int:
        return self._table.count

    def __iter__(self) -> Iterator[Permutation]:
        return (Permutation(self, entry) for entry in self._table)

    def permutation(self, choices: Choices | None = None, *, ignore_unknown: bool = False) -> Permutation:
        """Returns the permutation with these axis values. An axis that is not named takes its default.

        `ignore_unknown` skips the names that are no axis of this shader.
        """
        names = {axis.name for axis in self.axes}
        choices = {name: value for name, value in (choices or {}).items() if name in names or not ignore_unknown}
        permutation = self._find(
            choose_row(self.name, self.axes, choices, lambda row: bool(self._find(row)), self._rows())
        )
        assert permutation
        return permutation

    def nearest(self, choices: Choices | None = None) -> tuple[Permutation, dict[str, str | None]]:
        """Returns the closest permutation that was cooked, and those of its values that are not the wanted ones.

        Names that are no axis of this shader are skipped.
        """
        with suppress(NotFoundError):
            return self.permutation(choices, ignore_unknown=True), {}
        wanted = wanted_row(self.axes, choices or {})
        if not (closest := min(self, key=lambda each: distance(self.axes, wanted, each._row), default=None)):
            raise NotFoundError(f"shader '{self.name}' has no permutation")
        pairs = zip(self.axes, wanted, closest._row, strict=True)
        return closest, {axis.name: axis.values[index] for axis, wish, index in pairs if wish != index}

    def permutations(self, choices: Choices | None = None) -> Iterator[Permutation]:
        """Yields all permutations that have these axis values."""
        named = indices_of(self.name, self.axes, choices or {})
        open_values = [[named[at]] if at in named else range(len(axis.values)) for at, axis in enumerate(self.axes)]
        if math.prod(map(len, open_values)) * len(self).bit_length() < len(self):
            return filter(None, map(self._find, product(*open_values)))
        return (each for each in self if all(each._row[axis] == index for axis, index in named.items()))

    def describe(self, chosen: Iterable[Mapping[str, str]]) -> str:
        """Returns a short condition for the permutations with these `defines`, such as `FOG=1, SHADOWS=2|3`.

        It is empty if they are all the permutations.
        """
        indices = [(axis.name, {value: index for index, value in enumerate(axis.values)}) for axis in self.axes]
        rows = {tuple(index[defines.get(name)] for name, index in indices) for defines in chosen}
        return describe(self.axes, rows, list(self._rows()))

    def _rows(self) -> Iterator[Row]:
        yield from (entry.row for entry in self._table)

    def _find(self, row: Row) -> Permutation | None:
        entry = self._table.find(row)
        return Permutation(self, entry) if entry else None


class Use(Struct, frozen=True):
    """A permutation that playtests used, and so a pipeline that a loading screen should build."""

    shader: str
    permutation: Permutation
    key: bytes
    """What the engine attached to the use, such as its render state."""


class Bundle(Mapping[str, Shader]):
    """A bundle file, as a mapping from names to shaders. Close it: Windows cannot replace a file that is open."""

    def __init__(
        self, path: AnyPath | Sequence[AnyPath], *, in_memory: bool = False, data: bytes | None = None
    ) -> None:
        """A list of paths lays later packs over earlier ones.

        `in_memory` reads all of each file now, and lets go of it. `data` stands in for the last file, whose path then
        only names it in errors.
        """
        self.paths = as_paths(path)
        self.path = self.paths[-1]
        below = [Layer(each, not in_memory) for each in self.paths[:-1]]
        self._stack = Stack([*below, Layer(self.path, not in_memory and data is None, data)])
        self.size = self._stack.size
        self.incomplete = self._stack.is_incomplete
        """Whether a cook with `keep_going` wrote the bundle in spite of errors."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for layer in self._stack.layers:
            layer.close()

    def __len__(self) -> int:
        return self._stack.shader_count()

    def __iter__(self) -> Iterator[str]:
        return self._stack.names()

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self._stack.table(name) is not None

    def __getitem__(self, name: str) -> Shader:
        if not (table := self._stack.table(name)):
            raise NotFoundError(f"there is no shader '{name}'; {suggest(name, self)}", self.path)
        return Shader(self._stack, table)

    @property
    def uses(self) -> list[Use]:
        """The uses in the list that the bundle was cooked from, in the order of first use."""
        uses, shader_named = [], cache(self.__getitem__)
        for use in self._stack.uses():
            with suppress(NotFoundError):  # a later pack has replaced the shader
                uses.append(Use(use.shader, shader_named(use.shader).permutation(dict(use.defines)), use.key))
        return uses


def as_paths(path: AnyPath | Sequence[AnyPath]) -> list[Path]:
    paths = [Path(path)] if isinstance(path, str | os.PathLike) else list(map(Path, path))
    if not paths:
        raise BundleError("the list of bundles is empty")
    return paths


def starts_as_bundle(path: Path) -> bool:
    """Returns whether the file is one of our bundles, even a damaged one, as its first bytes tell."""
    with open(path, "rb") as file:
        return file.read(len(fmt.MAGIC)) == fmt.MAGIC
