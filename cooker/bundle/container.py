"""A bundle's file: sealed records and blobs, read from a mapping."""

import io
import mmap
import os
import struct
from pathlib import Path
from typing import Any

import zstandard
from msgspec import Struct

from cooker.base.digests import DIGEST_SIZE, digest
from cooker.base.errors import BundleError
from cooker.bundle import compact
from cooker.bundle import format as fmt
from cooker.bundle.format import Codec


class Blob(Struct, frozen=True):
    block: int
    offset: int
    length: int
    size: int
    digest: bytes


class Container:
    def __init__(self, path: Path, holds_file: bool, data: bytes | None = None) -> None:
        """With `data`, the path only names it."""
        self.path = path
        try:
            with open(path, "rb") if data is None else io.BytesIO(data) as file:
                self._check_start(file.read(fmt.PREAMBLE.size + fmt.SEAL_SIZE))
                self._data = _mapped(file) if holds_file else _copied(file)
        except OSError as error:
            raise BundleError(f"cannot read the bundle: {error.strerror}", path) from error
        self.size = len(self._data)
        fields = self.record(fmt.PREAMBLE, 0, 0, 1)
        self.shader_count, size, self.directory = fields[2:5]
        self._blobs, self._blocks, self.blob_count, self._block_count, self.flags = fields[5:]
        if self.size != size:
            state = "truncated" if self.size < size else "damaged"
            raise BundleError(f"the bundle is {state}: it has {self.size} bytes, not {size}", path)
        self._last_block: tuple[int, int, bytes] = (-1, Codec.STORED, b"")

    @property
    def is_incomplete(self) -> bool:
        return bool(self.flags & fmt.INCOMPLETE)

    def close(self) -> None:
        self._data.close()

    def whole(self) -> bytes:
        return self._data[:]

    def damaged(self, how: str) -> BundleError:
        return BundleError(f"the bundle is damaged: {how}", self.path)

    def sealed(self, offset: int, size: int) -> bytes:
        if offset < 0 or offset + size + fmt.SEAL_SIZE > self.size:
            raise self.damaged("a record lies outside the file")
        data = self._data[offset : offset + size]
        if fmt.seal(data, offset) != self._data[offset + size : offset + size + fmt.SEAL_SIZE]:
            raise self.damaged(f"the checksum fails at offset {offset}")
        return data

    def record(self, layout: struct.Struct, table: int, index: int, count: int) -> tuple[Any, ...]:
        if index >= count:
            raise self.damaged("an index is out of range")
        return layout.unpack(self.sealed(table + index * (layout.size + fmt.SEAL_SIZE), layout.size))

    def blob(self, index: int) -> Blob:
        return Blob(*self.record(fmt.BLOB, self._blobs, index, self.blob_count))

    def read(self, blob: Blob) -> bytes:
        codec, block = self._block(blob.block)
        data = block[blob.offset : blob.offset + blob.length]
        try:
            data = compact.decode(block, data, blob.size) if codec == Codec.COMPACT_SPIRV else data
        except ValueError as error:
            raise self.damaged("a module does not decode") from error
        if len(data) != blob.size or digest(data) != blob.digest:
            raise self.damaged("a blob does not match its digest")
        return data

    def stored_share(self, blob: Blob) -> float:
        """The blob's part of its block's bytes in the file."""
        _, stored, size, _ = self.record(fmt.BLOCK, self._blocks, blob.block, self._block_count)
        return float(stored * blob.length / max(size, 1))

    def check_every_byte(self) -> None:
        with memoryview(self._data) as view, view[fmt.PREAMBLE.size + fmt.SEAL_SIZE : -DIGEST_SIZE] as covered:
            whole = digest(covered)
        if whole != self._data[-DIGEST_SIZE:]:
            raise self.damaged("the checksum of the whole file fails")

    def _check_start(self, start: bytes) -> None:
        if not fmt.MAGIC.startswith(start[: len(fmt.MAGIC)]):
            raise BundleError("this is not a bundle, or its start is damaged", self.path)
        if len(start) < fmt.PREAMBLE.size + fmt.SEAL_SIZE:
            raise BundleError(f"the bundle is truncated: it has only {len(start)} bytes", self.path)
        if (version := fmt.PREAMBLE.unpack_from(start)[1]) > fmt.VERSION:
            message = f"the bundle has format version {version}, newer than this cooker's {fmt.VERSION}: upgrade"
            raise BundleError(message, self.path)

    def _block(self, index: int) -> tuple[int, bytes]:
        last = self._last_block
        if last[0] != index:
            offset, stored, size, codec = self.record(fmt.BLOCK, self._blocks, index, self._block_count)
            data = self.sealed(offset, stored)
            if codec > max(Codec) or size > min(fmt.MAX_BLOCK_SIZE, fmt.MAX_EXPANSION * stored):
                raise self.damaged("a block's codec or size is impossible")
            try:
                data = data if codec == Codec.STORED else zstandard.ZstdDecompressor().stream_reader(data).read(size)
            except zstandard.ZstdError as error:
                raise self.damaged("a block does not decompress") from error
            last = self._last_block = index, codec, data
        return last[1:]


def _mapped(file: io.BufferedIOBase) -> mmap.mmap:
    return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _copied(file: io.BufferedIOBase) -> mmap.mmap:
    """A mapping of a file holds a handle, of which a process may have as few as 256. This holds none."""
    data = mmap.mmap(-1, file.seek(0, os.SEEK_END))
    file.seek(0)
    file.readinto(data)
    return data
