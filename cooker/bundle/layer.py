"""One bundle file: its sealed records, descriptions and blobs, read from a mapping."""

import io
import mmap
import os
import struct
from collections import Counter
from pathlib import Path
from typing import Any

import zstandard
from msgspec import DecodeError, Struct, msgpack

from cooker.base.digests import DIGEST_SIZE, digest
from cooker.base.errors import BundleError
from cooker.bundle import compact
from cooker.bundle import format as fmt
from cooker.bundle.format import Codec

_MAX_KEPT = 64 << 20  # bytes of decoded blocks


class Blob(Struct, frozen=True):
    layer: "Layer"
    block: int
    offset: int
    length: int
    size: int
    digest: bytes


class Layer:
    def __init__(self, path: Path, holds_file: bool = False, data: bytes | None = None) -> None:
        """With `data`, the path only names the bundle in errors."""
        self.path = path
        try:
            with open(path, "rb") if data is None else io.BytesIO(data) as file:
                self._check_start(file.read(fmt.PREAMBLE_END))
                self._data = _mapped(file) if holds_file else _copied(file)
        except OSError as error:
            raise BundleError(f"cannot read the bundle: {error.strerror}", path) from error
        self.size = len(self._data)
        self._kept: dict[int, tuple[int, bytes]] = {}
        self._kept_size = 0
        self._served = Counter[int]()

        _, version, *fields = self.record(fmt.PREAMBLE, 0, 0, 1)
        self.shader_count, size, self._directory, self._blobs, self._blocks = fields[:5]
        self.blob_count, self._block_count, flags = fields[5:]
        if self.size != size:
            state = "truncated" if self.size < size else "damaged"
            raise BundleError(f"the bundle is {state}: it has {self.size} bytes, not {size}", path)
        self.is_incomplete = bool(flags & fmt.INCOMPLETE)
        extension = self.record(fmt.EXTENSION, fmt.PREAMBLE_END, 0, 1) if version >= 3 else (0, 0, 0, 0)
        self._use_pages = extension[2:]
        self.beneath: list[bytes] = self._column(fmt.LAYER, *extension[:2])
        """The identities of the packs that this patch was made for, from the lowest up. A whole pack has none."""

    @property
    def identity(self) -> bytes:
        """The digest of the file, which is stored in its last bytes."""
        return self._data[-DIGEST_SIZE:]

    def close(self) -> None:
        self._data.close()
        self._kept.clear()

    def whole(self) -> bytes:
        return self._data[:]

    def damaged(self, how: str) -> BundleError:
        return BundleError(f"the bundle is damaged: {how}", self.path)

    def record(self, layout: struct.Struct, table: int, index: int, count: int) -> tuple[Any, ...]:
        if index >= count:
            raise self.damaged("an index is out of range")
        return layout.unpack(self._sealed(table + index * (layout.size + fmt.SEAL_SIZE), layout.size))

    def describe(self, index: int) -> fmt.Description:
        place = self.record(fmt.DIRECTORY_ENTRY, self._directory, index, self.shader_count)
        try:
            description = msgpack.decode(self._sealed(*place), type=fmt.Description)
        except (DecodeError, UnicodeError, RecursionError) as error:
            raise self.damaged(f"a shader's description does not decode: {error}") from error
        if not (
            0 <= description.count <= self.size
            and (description.stages or self.beneath)
            and all(axis.values and len(axis.ranks) in (0, len(axis.values)) for axis in description.axes)
            and all(each.fits(description.axes) for each in description.specialized)
        ):
            raise self.damaged("a shader's description is impossible")
        return description

    def use_pages(self) -> list[int]:
        return self._column(fmt.USE_PAGE, *self._use_pages)

    def blob(self, index: int) -> Blob:
        return Blob(self, *self.record(fmt.BLOB, self._blobs, index, self.blob_count))

    def read(self, blob: Blob) -> bytes:
        codec, block = self._block(blob.block)
        if blob.length < len(block):  # the block has other blobs, which may be read next
            self._keep(blob.block, codec, block)
        data = block[blob.offset : blob.offset + blob.length]
        try:
            data = compact.decode(block, data, blob.size) if codec == Codec.COMPACT_SPIRV else data
        except ValueError as error:
            raise self.damaged("a module does not decode") from error
        if len(data) != blob.size or digest(data) != blob.digest:
            raise self.damaged("a blob does not match its digest")
        return data

    def stored_share(self, blob: Blob) -> float:
        """Returns the blob's part of the bytes that its block, and that block's dictionary, take in the file."""
        _, stored, size, coding = self._block_record(blob.block)
        share = float(stored * blob.length / max(size, 1))
        if dictionary := coding >> fmt.CODEC_BITS:
            share += self._block_record(dictionary - 1)[1] * blob.length / self._size_served_by(dictionary)
        return share

    def check_every_byte(self) -> None:
        with memoryview(self._data) as view, view[fmt.PREAMBLE_END : -DIGEST_SIZE] as covered:
            whole = digest(covered)
        if whole != self.identity:
            raise self.damaged("the checksum of the whole file fails")

    def _check_start(self, start: bytes) -> None:
        if not fmt.MAGIC.startswith(start[: len(fmt.MAGIC)]):
            raise BundleError("this is not a bundle, or its start is damaged", self.path)
        if len(start) < fmt.PREAMBLE_END:
            raise BundleError(f"the bundle is truncated: it has only {len(start)} bytes", self.path)
        if (version := fmt.PREAMBLE.unpack_from(start)[1]) > fmt.VERSION:
            message = f"the bundle has format version {version}, newer than this cooker's {fmt.VERSION}: upgrade"
            raise BundleError(message, self.path)

    def _sealed(self, offset: int, size: int) -> bytes:
        if offset < 0 or offset + size + fmt.SEAL_SIZE > self.size:
            raise self.damaged("a record lies outside the file")
        data = self._data[offset : offset + size]
        if fmt.seal(data, offset) != self._data[offset + size : offset + size + fmt.SEAL_SIZE]:
            raise self.damaged(f"the checksum fails at offset {offset}")
        return data

    def _column(self, layout: struct.Struct, table: int, count: int) -> list[Any]:
        return [self.record(layout, table, index, count)[0] for index in range(count)]

    def _block_record(self, index: int) -> tuple[int, ...]:
        return self.record(fmt.BLOCK, self._blocks, index, self._block_count)

    def _size_served_by(self, dictionary: int) -> int:
        if not self._served:
            served = Counter[int]()
            for *_, size, coding in map(self._block_record, range(self._block_count)):
                served[coding >> fmt.CODEC_BITS] += size
            self._served = served
        return max(self._served[dictionary], 1)

    def _block(self, index: int, is_dictionary: bool = False) -> tuple[int, bytes]:
        if kept := self._kept.get(index):
            return kept
        offset, stored, size, coding = self._block_record(index)
        dictionary, codec = divmod(coding, 1 << fmt.CODEC_BITS)
        data = self._sealed(offset, stored)
        is_too_large = size > min(fmt.MAX_BLOCK_SIZE, fmt.MAX_EXPANSION * stored)
        if codec > max(Codec) or is_too_large or (is_dictionary and dictionary):
            raise self.damaged("a block's codec or size is impossible")
        if codec == Codec.STORED:
            return codec, data
        try:
            decompressor = zstandard.ZstdDecompressor(self._dictionary(dictionary - 1) if dictionary else None)
            return codec, decompressor.stream_reader(data).read(size)
        except zstandard.ZstdError as error:
            raise self.damaged("a block does not decompress") from error

    def _dictionary(self, index: int) -> zstandard.ZstdCompressionDict:
        codec, data = self._block(index, is_dictionary=True)
        self._keep(index, codec, data)
        return zstandard.ZstdCompressionDict(data)

    def _keep(self, index: int, codec: int, block: bytes) -> None:
        if index not in self._kept:
            if self._kept_size + len(block) > _MAX_KEPT:
                self._kept, self._kept_size = {}, 0
            self._kept[index] = codec, block
            self._kept_size += len(block)


def _mapped(file: io.BufferedIOBase) -> mmap.mmap:
    return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _copied(file: io.BufferedIOBase) -> mmap.mmap:
    """Returns a copy of the file in memory.

    It holds no handle, as a mapping of the file would, and a process may have as few as 256 handles.
    """
    data = mmap.mmap(-1, file.seek(0, os.SEEK_END))
    file.seek(0)
    file.readinto(data)
    return data
