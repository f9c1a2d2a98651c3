"""Bundles as the public API shows them."""

import math
import os
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Self

from msgspec import DecodeError, msgpack

from cooker.base.errors import NotFoundError, suggest
from cooker.bundle import format as fmt
from cooker.bundle.container import Container
from cooker.model.axes import Choices, Row, choose_row, defines_of, distance, indices_of, wanted_row
from cooker.model.conditions import describe
from cooker.model.constants import Constant
from cooker.model.header import Header
from cooker.model.pipeline import Pipeline, implied_pipeline

_decode_header = lru_cache(maxsize=1024)(msgpack.Decoder(Header).decode)


class Stage:
    """One stage of one permutation. Its code and header are read when they are asked for."""

    def __init__(self, container: Container, module: int, header: int) -> None:
        self._container, self._module, self._header = container, module, header

    def __eq__(self, other: object) -> bool:
        """Permutations of one bundle that share a module and a header have equal stages."""
        return isinstance(other, Stage) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self._module, self._header))

    @property
    def spirv(self) -> bytes:
        return self._container.read(self._container.blob(self._module))

    @property
    def module(self) -> str:
        """A hash of the SPIR-V."""
        return self._container.blob(self._module).digest.hex()

    @property
    def size(self) -> int:
        return self._container.blob(self._module).size

    @property
    def header(self) -> Header:
        try:
            return _decode_header(self._container.read(self._container.blob(self._header)))
        except (DecodeError, RecursionError) as error:
            raise self._container.damaged(f"a header does not decode: {error}") from error

    @property
    def _digests(self) -> tuple[bytes, bytes]:
        return self._container.blob(self._module).digest, self._container.blob(self._header).digest

    def disassemble(self) -> str:
        from cooker import _native

        try:
            return _native.disassemble(self.spirv)
        except ValueError as error:
            raise self._container.damaged(f"a module does not disassemble: {error}") from error


class Permutation:
    def __init__(self, shader: "Shader", row: Row, blobs: tuple[int, ...], pipeline: int = fmt.NO_BLOB) -> None:
        self._shader, self._row, self._blobs, self._pipeline = shader, row, blobs, pipeline

    @property
    def pipeline(self) -> Pipeline:
        """Its whole layout, and a ray-tracing pipeline's groups."""
        known, key = self._shader._pipelines, (self._pipeline, *self._blobs[1::2])
        if key not in known:
            known[key] = self._read_pipeline()
        return known[key]

    def _read_pipeline(self) -> Pipeline:
        container = self._shader._container
        if self._pipeline == fmt.NO_BLOB:
            return implied_pipeline({label: each.header for label, each in self.stages.items()})
        try:
            pipeline = msgpack.decode(container.read(container.blob(self._pipeline)), type=Pipeline)
        except (DecodeError, RecursionError) as error:
            raise container.damaged(f"a pipeline does not decode: {error}") from error
        lacks_stages = any(not 0 <= at < len(self._shader.stages) for each in pipeline.groups for at in each.stages)
        if lacks_stages or any(each.sampler and each.count != 1 for each in pipeline.layout):
            raise container.damaged("a pipeline is impossible")
        return pipeline

    @property
    def defines(self) -> dict[str, str]:
        return defines_of(self._shader.axes, self._row)

    @property
    def constants(self) -> tuple[Constant, ...]:
        """What its specialized axes must be set to, in each of its stages."""
        return tuple(each.constant(self._row) for each in self._shader._description.specialized)

    @property
    def _constant_ids(self) -> set[int]:
        """Of the specialization constants that its code reads."""
        known, key = self._shader._constant_ids, self._blobs[1::2]
        if key not in known:
            known[key] = {each.id for stage in self.stages.values() for each in stage.header.specialization_constants}
        return known[key]

    @property
    def stages(self) -> dict[str, Stage]:
        """In pipeline order."""
        shader, pairs = self._shader, zip(self._blobs[::2], self._blobs[1::2], strict=True)
        return {name: Stage(shader._container, *pair) for name, pair in zip(shader.stages, pairs, strict=True)}

    def stage(self, name: str) -> Stage:
        if name not in self._shader.stages:
            raise NotFoundError(f"shader '{self._shader.name}' has no stage '{name}'; {suggest(name, self.stages)}")
        at = 2 * self._shader.stages.index(name)
        return Stage(self._shader._container, *self._blobs[at : at + 2])


class Shader:
    """Iterating gives its permutations."""

    def __init__(self, container: Container, description: fmt.Description) -> None:
        self.name, self.stages, self.axes = description.name, description.stages, description.axes
        self._container, self._description = container, description
        self._records = fmt.PermutationRecords(self.axes, len(self.stages), description.has_pipelines)
        self._pipelines: dict[tuple[int, ...], Pipeline] = {}
        self._constant_ids: dict[tuple[int, ...], set[int]] = {}

    def __len__(self) -> int:
        return self._description.count

    def __iter__(self) -> Iterator[Permutation]:
        return map(self._at, range(len(self)))

    def permutation(self, choices: Choices | None = None, *, ignore_unknown: bool = False) -> Permutation:
        """The one with these axis values. An axis that is not named takes its default.

        `ignore_unknown` skips the names that are no axis of this shader.
        """
        names = {axis.name for axis in self.axes}
        choices = {name: value for name, value in (choices or {}).items() if name in names or not ignore_unknown}
        found = self._find(choose_row(self.name, self.axes, choices, lambda row: bool(self._find(row)), self._rows()))
        assert found
        return found

    def nearest(self, choices: Choices | None = None) -> tuple[Permutation, dict[str, str | None]]:
        """The closest that was cooked, and its values where they are not the wanted ones. Skips unknown names."""
        with suppress(NotFoundError):
            return self.permutation(choices, ignore_unknown=True), {}
        wanted = wanted_row(self.axes, choices or {})
        if not (found := min(self, key=lambda each: distance(wanted, each._row), default=None)):
            raise NotFoundError(f"shader '{self.name}' has no permutation")
        pairs = zip(self.axes, wanted, found._row, strict=True)
        return found, {axis.name: axis.values[index] for axis, wish, index in pairs if wish != index}

    def permutations(self, choices: Choices | None = None) -> Iterator[Permutation]:
        """All that have these axis values."""
        named = indices_of(self.name, self.axes, choices or {})
        open_values = [[named[at]] if at in named else range(len(axis.values)) for at, axis in enumerate(self.axes)]
        if math.prod(map(len, open_values)) * len(self).bit_length() < len(self):
            return filter(None, map(self._find, product(*open_values)))
        return (each for each in self if all(each._row[axis] == index for axis, index in named.items()))

    def describe(self, chosen: Iterable[Mapping[str, str]]) -> str:
        """A few words for the permutations with these `defines`, such as `FOG=1, SHADOWS=2|3`. Empty for all."""
        indices = [(axis.name, {value: index for index, value in enumerate(axis.values)}) for axis in self.axes]
        rows = {tuple(index[defines.get(name)] for name, index in indices) for defines in chosen}
        return describe(self.axes, rows, list(self._rows()))

    def _rows(self) -> Iterator[Row]:
        yield from (each._row for each in self)

    def _at(self, index: int) -> Permutation:
        key, *blobs = self._container.record(self._records.record, self._description.table, index, len(self))
        row = self._records.row(key)
        if any(value >= len(axis.values) for value, axis in zip(row, self.axes, strict=True)):
            raise self._container.damaged("a permutation has a value that its axis lacks")
        return Permutation(self, row, tuple(blobs[: 2 * len(self.stages)]), *blobs[2 * len(self.stages) :])

    def _find(self, row: Row) -> Permutation | None:
        index = bisect_left(range(len(self)), row, key=lambda index: self._at(index)._row)
        return found if index < len(self) and (found := self._at(index))._row == row else None


class Bundle(Mapping[str, Shader]):
    """A bundle file, as a mapping from names to shaders. Close it: Windows cannot replace a file that is open."""

    def __init__(self, path: str | os.PathLike[str], *, in_memory: bool = False, data: bytes | None = None) -> None:
        """`in_memory` reads all of the file now, and lets go of it. With `data`, the path only names it in errors."""
        self.path = Path(path)
        self._container = Container(self.path, not in_memory and data is None, data)
        self.size = self._container.size
        self.incomplete = self._container.is_incomplete
        """Whether a cook with `keep_going` wrote it in spite of errors."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._container.close()

    def __len__(self) -> int:
        return int(self._container.shader_count)

    def __iter__(self) -> Iterator[str]:
        return (self._describe(index).name for index in range(len(self)))

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self._find(name) is not None

    def __getitem__(self, name: str) -> Shader:
        if not (description := self._find(name)):
            raise NotFoundError(f"there is no shader '{name}'; {suggest(name, self)}", self.path)
        return Shader(self._container, description)

    def _find(self, name: str) -> fmt.Description | None:
        index = bisect_left(range(len(self)), name, key=lambda index: self._describe(index).name)
        return found if index < len(self) and (found := self._describe(index)).name == name else None

    def _describe(self, index: int) -> fmt.Description:
        container = self._container
        place = container.record(fmt.DIRECTORY_ENTRY, container.directory, index, len(self))
        try:
            description = msgpack.decode(container.sealed(*place), type=fmt.Description)
        except (DecodeError, UnicodeError, RecursionError) as error:
            raise container.damaged(f"a shader's description does not decode: {error}") from error
        if not (
            0 <= description.count <= self.size
            and all(axis.values for axis in description.axes)
            and all(each.fits(description.axes) for each in description.specialized)
        ):
            raise container.damaged("a shader's description is impossible")
        return description


def starts_as_bundle(path: Path) -> bool:
    """Returns whether the file is one of our bundles, even a damaged one, as its first bytes tell."""
    with open(path, "rb") as file:
        return file.read(len(fmt.MAGIC)) == fmt.MAGIC
