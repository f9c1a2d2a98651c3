"""Turns cooked shaders into the bytes of a bundle. The same shaders always give the same bytes."""

from collections.abc import Callable, Iterable, Sequence

from msgspec import Raw, msgpack

from cooker.base.digests import digest
from cooker.bundle import format as fmt
from cooker.bundle.blocks import Block, Family, compress, in_groups
from cooker.bundle.contents import Product, RowUse, ShaderTable
from cooker.bundle.patch import differences
from cooker.bundle.stack import Stack
from cooker.model.axes import Row, defines_of
from cooker.model.options import Compression

_USES_PER_PAGE, _MAX_PAGE_SIZE = 128, 32 << 10


def write_bundle(
    shaders: Iterable[ShaderTable],
    load: Callable[[bytes], bytes],
    compression: Compression,
    incomplete: bool = False,
    uses: Sequence[RowUse] = (),
    base: Stack | None = None,
    threads: int = 1,
) -> bytearray:
    """Returns the bytes of a bundle.

    `load` returns the blob that has a digest. With a `base`, the result is a patch that holds only what differs.
    """
    tables = {shader.name: shader for shader in shaders}
    inherited = [base.blob(index).digest for index in range(base.blob_count)] if base else []
    written = differences(list(tables.values()), base, inherited) if base else tables.values()
    ordered = sorted(written, key=lambda shader: shader.name.encode())

    # What a loading screen reads comes first, in its order. The rest goes stage by stage, so that neighbours are alike.
    products = [product for use in uses for product in tables[use.shader].permutations[use.row]]
    products += (product for shader in ordered for product in _by_stage(shader))
    pipelines = [tables[use.shader].pipelines[use.row] for use in uses if use.row in tables[use.shader].pipelines]
    pipelines += (name for shader in ordered for _, name in sorted(shader.pipelines.items()))
    pages = [(digest(page), page) for page in _use_pages(uses, tables)]

    writer = _Writer(compression, inherited, threads)
    writer.add_blobs((product.module for product in products), load, are_modules=True)
    writer.add_blobs((product.header for product in products), load)
    writer.add_blobs(pipelines, load)
    writer.add_blobs(dict(pages), dict(pages).__getitem__)

    if base or pages or writer.has_dictionaries:
        version = 3
    else:
        version = 2 if pipelines or any(shader.specialized for shader in ordered) else 1
    beneath = [layer.identity for layer in base.layers] if base else []
    flags = fmt.INCOMPLETE if incomplete else 0
    return writer.finish(ordered, version, flags, beneath, [name for name, _ in pages])


def _by_stage(shader: ShaderTable) -> list[Product]:
    rows = [products for _, products in sorted(shader.permutations.items()) if products]
    return [products[stage] for stage in range(len(shader.stages)) for products in rows]


def _use_pages(uses: Sequence[RowUse], tables: dict[str, ShaderTable]) -> list[bytes]:
    """Encodes the uses in pages.

    A use's own hash decides whether it ends a page, so a new use changes one page, and a patch keeps the others.
    """
    named = (
        fmt.StoredUse(use.shader, tuple(defines_of(tables[use.shader].axes, use.row).items()), use.key) for use in uses
    )
    runs: list[list[bytes]] = [[]]
    for encoded in map(msgpack.encode, named):
        runs[-1].append(encoded)
        if digest(encoded)[0] % _USES_PER_PAGE == 0:
            runs.append([])
    return [msgpack.encode([list(map(Raw, page))]) for run in runs for page in in_groups(run, _MAX_PAGE_SIZE)]


class _Writer:
    """Builds one bundle file.

    It compresses first and lays out the file afterwards, since the version decides where the blocks start.
    """

    def __init__(self, compression: Compression, inherited: Sequence[bytes], threads: int) -> None:
        self._compression, self._threads, self._first_blob = compression, threads, len(inherited)
        self._indices = {name: index for index, name in enumerate(inherited)}
        self._blocks: list[tuple[Block, int]] = []  # each with its dictionary's block, counted from 1
        self._blobs: list[bytes] = []
        self._data = bytearray(fmt.PREAMBLE_END)

    @property
    def has_dictionaries(self) -> bool:
        return any(dictionary for _, dictionary in self._blocks)

    def add_blobs(self, digests: Iterable[bytes], load: Callable[[bytes], bytes], are_modules: bool = False) -> None:
        new = [name for name in dict.fromkeys(digests) if name not in self._indices]
        names = iter(new)
        for family in compress(map(load, new), are_modules, self._compression, self._threads):
            self._add_family(family, [next(names) for _ in family.blobs])

    def finish(
        self, shaders: Sequence[ShaderTable], version: int, flags: int, beneath: list[bytes], pages: list[bytes]
    ) -> bytearray:
        if version >= 3:
            self._data += bytes(fmt.EXTENSION.size + fmt.SEAL_SIZE)
        blocks = [self._append_block(*each) for each in self._blocks]
        directory = [self._append_shader(shader) for shader in shaders]
        if version >= 3:
            page_records = [fmt.USE_PAGE.pack(self._indices[name]) for name in pages]
            fields = self._append(beneath), len(beneath), self._append(page_records), len(pages)
            self._fill_in(fmt.PREAMBLE_END, fmt.EXTENSION.pack(*fields))
        offsets = [self._append(table) for table in (directory, self._blobs, blocks)]
        self._data += digest(memoryview(self._data)[fmt.PREAMBLE_END :])
        counts = len(self._blobs), len(blocks)
        self._fill_in(0, fmt.PREAMBLE.pack(fmt.MAGIC, version, len(shaders), len(self._data), *offsets, *counts, flags))
        return self._data

    def _add_family(self, family: Family, names: list[bytes]) -> None:
        if family.dictionary:
            self._blocks.append((family.dictionary, 0))
        dictionary = len(self._blocks) if family.dictionary else 0
        places = [(len(self._blocks) + at, *place) for at, block in enumerate(family.blocks) for place in block.places]
        for name, blob, place in zip(names, family.blobs, places, strict=True):
            self._indices[name] = self._first_blob + len(self._blobs)
            self._blobs.append(fmt.BLOB.pack(*place, len(blob), name))
        self._blocks += ((block, dictionary) for block in family.blocks)

    def _append_block(self, block: Block, dictionary: int) -> bytes:
        self._data += bytes(-len(self._data) % 4)  # a stored module can be handed to Vulkan where it lies
        coding = dictionary << fmt.CODEC_BITS | block.codec
        return fmt.BLOCK.pack(self._append([block.stored]), len(block.stored), block.size, coding)

    def _append_shader(self, shader: ShaderTable) -> bytes:
        layout = fmt.PermutationRecords(shader.axes, len(shader.stages), bool(shader.pipelines))

        def record(row: Row) -> bytes:
            blobs = [self._indices[blob] for each in shader.permutations[row] for blob in (each.module, each.header)]
            blobs = blobs or [fmt.NO_BLOB] * 2 * len(shader.stages)
            if shader.pipelines:
                blobs.append(self._indices.get(shader.pipelines.get(row, b""), fmt.NO_BLOB))
            return layout.record.pack(layout.key(row), *blobs)

        table = self._append(map(record, sorted(shader.permutations)))
        axes = [axis if axis.ranks else (axis.name, axis.values) for axis in shader.axes]
        fields = [shader.name, shader.stages, axes, table, len(shader.permutations)]
        if shader.pipelines or shader.specialized:
            fields.append(bool(shader.pipelines))
        if shader.specialized:
            fields.append(shader.specialized)
        description = msgpack.encode(fields)
        return fmt.DIRECTORY_ENTRY.pack(self._append([description]), len(description))

    def _append(self, records: Iterable[bytes]) -> int:
        start = len(self._data)
        for record in records:
            self._data += record + fmt.seal(record, len(self._data))
        return start

    def _fill_in(self, offset: int, record: bytes) -> None:
        self._data[offset : offset + len(record) + fmt.SEAL_SIZE] = record + fmt.seal(record, offset)
