"""Turns cooked shaders into the bytes of a bundle. The same shaders always give the same bytes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

import zstandard
from msgspec import Struct, msgpack

from cooker.base.digests import digest
from cooker.bundle import compact
from cooker.bundle import format as fmt
from cooker.bundle.format import Codec
from cooker.bundle.reader import Shader
from cooker.model.axes import Axis, Row
from cooker.model.constants import SpecializedAxis
from cooker.model.options import Compression

# What a block holds with `max`, unless one blob is larger. Compact SPIR-V is under a third of its size here, so the
# two modules and two headers of a typical permutation take some 128 KB of decompression in all.
_MODULES_PER_BLOCK = 128 << 10
_HEADERS_PER_BLOCK = 24 << 10
_LEVELS = {"fast": 3, "max": 19, "none": 0}


class Product(Struct, frozen=True, array_like=True):
    """The digests of a stage's two blobs."""

    module: bytes
    header: bytes


class ShaderTable(Struct, frozen=True):
    name: str
    stages: tuple[str, ...]
    axes: tuple[Axis, ...]
    permutations: dict[Row, tuple[Product, ...]]
    pipelines: dict[Row, bytes] = {}
    specialized: tuple[SpecializedAxis, ...] = ()


def table_of(shader: Shader, keep: Callable[[bytes], bytes]) -> ShaderTable:
    """To write it again. `keep` takes each blob, and gives its digest."""
    container = shader._container
    kept = cache(lambda index: keep(container.read(container.blob(index))))
    permutations, pipelines = {}, {}
    for each in shader:
        permutations[each._row] = tuple(map(Product, map(kept, each._blobs[::2]), map(kept, each._blobs[1::2])))
        if each._pipeline != fmt.NO_BLOB:
            pipelines[each._row] = kept(each._pipeline)
    return ShaderTable(
        shader.name, shader.stages, shader.axes, permutations, pipelines, shader._description.specialized
    )


def write_bundle(
    shaders: Iterable[ShaderTable], load: Callable[[bytes], bytes], compression: Compression, incomplete: bool = False
) -> bytearray:
    """`load` gives the blob with a digest."""
    ordered = sorted(shaders, key=lambda shader: shader.name.encode())
    # Stage by stage, so that the neighbours in a block are alike.
    products = [
        shader.permutations[row][stage]
        for shader in ordered
        for rows in [sorted(shader.permutations)]
        for stage in range(len(shader.stages))
        for row in rows
    ]
    writer = _Writer(load, compression)
    writer.add_blobs(dict.fromkeys(product.module for product in products), are_modules=True)
    writer.add_blobs(dict.fromkeys(product.header for product in products), are_modules=False)
    pipelines = dict.fromkeys(digest for shader in ordered for _, digest in sorted(shader.pipelines.items()))
    writer.add_blobs(pipelines, are_modules=False)
    version = fmt.VERSION if pipelines or any(shader.specialized for shader in ordered) else 1
    return writer.finish([writer.add_shader(shader) for shader in ordered], version, fmt.INCOMPLETE * incomplete)


class _Writer:
    def __init__(self, load: Callable[[bytes], bytes], compression: Compression) -> None:
        self._load, self._compression = load, compression
        self._zstd = zstandard.ZstdCompressor(level=_LEVELS[compression])
        self._data = bytearray(fmt.PREAMBLE.size + fmt.SEAL_SIZE)
        self._blocks: list[bytes] = []
        self._blobs: list[bytes] = []
        self._indices: dict[bytes, int] = {}

    def add_blobs(self, digests: Iterable[bytes], are_modules: bool) -> None:
        for group in self._groups(digests, _MODULES_PER_BLOCK if are_modules else _HEADERS_PER_BLOCK):
            blobs = list(group.values())
            for codec, shared, parts in self._encodings(blobs, are_modules):
                plain = b"".join([shared, *parts])
                stored = plain if codec == Codec.STORED else self._zstd.compress(plain)
                if len(plain) <= fmt.MAX_EXPANSION * len(stored):
                    break
            offset = len(shared)
            for (name, blob), part in zip(group.items(), parts, strict=True):
                self._indices[name] = len(self._blobs)
                self._blobs.append(fmt.BLOB.pack(len(self._blocks), offset, len(part), len(blob), name))
                offset += len(part)
            self._data += bytes(-len(self._data) % 4)  # a stored module can be handed to Vulkan where it lies
            self._blocks.append(fmt.BLOCK.pack(self._append([stored]), len(stored), len(plain), codec))

    def add_shader(self, shader: ShaderTable) -> bytes:
        layout = fmt.PermutationRecords(shader.axes, len(shader.stages), bool(shader.pipelines))

        def record(row: Row) -> bytes:
            blobs = [self._indices[blob] for each in shader.permutations[row] for blob in (each.module, each.header)]
            if shader.pipelines:
                blobs.append(self._indices.get(shader.pipelines.get(row, b""), fmt.NO_BLOB))
            return layout.record.pack(layout.key(row), *blobs)

        table = self._append(map(record, sorted(shader.permutations)))
        fields = [shader.name, shader.stages, shader.axes, table, len(shader.permutations)]
        later = [bool(shader.pipelines), shader.specialized] if shader.specialized else [True] * bool(shader.pipelines)
        description = msgpack.encode([*fields, *later])
        return fmt.DIRECTORY_ENTRY.pack(self._append([description]), len(description))

    def finish(self, directory: list[bytes], version: int, flags: int) -> bytearray:
        offsets = [self._append(table) for table in (directory, self._blobs, self._blocks)]
        self._data += digest(memoryview(self._data)[fmt.PREAMBLE.size + fmt.SEAL_SIZE :])
        counts = len(self._blobs), len(self._blocks)
        preamble = fmt.PREAMBLE.pack(fmt.MAGIC, version, len(directory), len(self._data), *offsets, *counts, flags)
        self._data[: fmt.PREAMBLE.size + fmt.SEAL_SIZE] = preamble + fmt.seal(preamble, 0)
        return self._data

    def _append(self, records: Iterable[bytes]) -> int:
        start = len(self._data)
        for record in records:
            self._data += record + fmt.seal(record, len(self._data))
        return start

    def _groups(self, digests: Iterable[bytes], target: int) -> Iterator[dict[bytes, bytes]]:
        group: dict[bytes, bytes] = {}
        size = 0
        for name in digests:
            blob = self._load(name)
            if group and (self._compression != "max" or size + len(blob) > target):
                yield group
                group, size = {}, 0
            group[name], size = blob, size + len(blob)
        if group:
            yield group

    def _encodings(self, blobs: Sequence[bytes], are_modules: bool) -> Iterator[tuple[Codec, bytes, Sequence[bytes]]]:
        """From the best down: the codec, what its blobs share, and each blob's own part."""
        if self._compression == "max" and are_modules:
            yield Codec.COMPACT_SPIRV, *compact.encode(blobs)
        if self._compression != "none":
            yield Codec.ZSTD, b"", blobs
        yield Codec.STORED, b"", blobs
