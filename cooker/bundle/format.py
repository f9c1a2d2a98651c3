"""The records of a bundle.

Two needs shape them. A lookup in a mapped file must touch only what it uses, so every table has records of one size
and can be searched in place. And damage must never pass for another shader, so each record and each block carries
its own checksum: one over the whole file would have to be read in full at every start.
"""

import struct
import zlib
from collections.abc import Sequence
from enum import IntEnum

from msgspec import Struct

from cooker.base.digests import DIGEST_SIZE
from cooker.model.axes import Axis, Row
from cooker.model.constants import SpecializedAxis

MAGIC = b"COOKER\r\n"  # a transfer that converts line ends spoils it
VERSION = 3  # a bundle is written in the lowest version that can hold it, so that older readers open it too
NO_BLOB = 0xFFFFFFFF
INCOMPLETE = 1  # this is a bit of the preamble's flags

SEAL_SIZE = 4
# magic, version, shader count, file size, offsets of the directory, blobs and blocks, blob count, block count, flags
PREAMBLE = struct.Struct("<8sIIQQQQIII")
# From version 3 on, this follows the preamble: the offset and length of the table of layers, then of use pages
EXTENSION = struct.Struct("<QIQI")
# the last bytes of a pack that a patch lies on
LAYER = struct.Struct(f"<{DIGEST_SIZE}s")
# the blob that holds a page of uses
USE_PAGE = struct.Struct("<I")
# a shader's description: offset, size
DIRECTORY_ENTRY = struct.Struct("<QI")
# block, offset and length in the decompressed block, size, digest
BLOB = struct.Struct(f"<IIII{DIGEST_SIZE}s")
# offset, stored size, decompressed size, and the codec with the dictionary's block, counted from 1, above it
BLOCK = struct.Struct("<QIII")
CODEC_BITS = 8
PREAMBLE_END = PREAMBLE.size + SEAL_SIZE

# These limits let a reader refuse a large allocation that the file's size does not justify.
MAX_BLOCK_SIZE = 64 << 20
MAX_EXPANSION = 1024
MAX_HEADER_SIZE = 4 << 20


class Codec(IntEnum):
    STORED = 0
    ZSTD = 1
    COMPACT_SPIRV = 2


class Description(Struct, frozen=True, array_like=True):
    name: str
    stages: tuple[str, ...]
    """The labels of the stages. A patch gives no stages to a shader that it removes."""
    axes: tuple[Axis, ...]
    table: int
    """The offset of the shader's permutations, which are sorted by key."""
    count: int
    has_pipelines: bool = False
    specialized: tuple[SpecializedAxis, ...] = ()


class StoredUse(Struct, frozen=True, array_like=True):
    """A use names its permutation in words, so that it still holds when a later pack renumbers the permutations."""

    shader: str
    defines: tuple[tuple[str, str], ...]
    key: bytes


class UsePage(Struct, frozen=True, array_like=True):
    uses: list[StoredUse]


def seal(data: bytes | memoryview, offset: int) -> bytes:
    """Returns the checksum that follows data.

    It starts from the data's offset, so that a record in the wrong place fails.
    """
    return zlib.crc32(data, offset & 0xFFFFFFFF).to_bytes(SEAL_SIZE, "little")


class PermutationRecords:
    """The layout of one shader's permutation records.

    A record has a key, then a module and a header for each stage, and perhaps a pipeline. The key has the row as bit
    fields.
    """

    def __init__(self, axes: Sequence[Axis], stage_count: int, has_pipelines: bool) -> None:
        self._widths = [(len(axis.values) - 1).bit_length() for axis in axes]
        self.key_size = (sum(self._widths) + 7) // 8
        self.record = struct.Struct(f"<{self.key_size}s{2 * stage_count + has_pipelines}I")

    def key(self, row: Row) -> bytes:
        key = 0
        for index, width in zip(row, self._widths, strict=True):
            key = key << width | index
        return key.to_bytes(self.key_size, "big")

    def row(self, key: bytes) -> Row:
        value, row = int.from_bytes(key, "big"), []
        for width in reversed(self._widths):
            value, index = divmod(value, 1 << width)
            row.append(index)
        return tuple(reversed(row))
