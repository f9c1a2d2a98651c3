"""Groups blobs into compressed blocks.

A lookup decodes whole blocks, so they must be small, but then each has to spell out again what all permutations have
in common. A dictionary that zstd trains on a family of blocks holds that part once. Storing each block as its
difference from another gains less when a load may decode only two, and a chain of differences makes a load slow.
"""

import struct
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING

import zstandard
from msgspec import Struct

from cooker.bundle import compact
from cooker.bundle import format as fmt
from cooker.bundle.format import Codec
from cooker.model.options import Compression

if TYPE_CHECKING:
    from concurrent.futures import Executor

# Blocks and dictionaries stay below the 94 KB of zstd's own context, which is the largest allocation of a typical load.
_BLOCK_SIZE = 48 << 10
_DICTIONARY_SIZE = 64 << 10
_FAMILY_SIZE = 4 << 20  # this many bytes of blobs share a dictionary
_WORTH_A_THREAD = 2 << 20  # bytes for the fast compression
_SEGMENT, _MATCH = 1024, 8  # the lengths of the pieces that training picks, and of the matches that it counts
_LEVELS = {"fast": 3, "max": 19}
_SKIPPABLE_FRAME = struct.Struct("<II")
_SKIPPABLE_MAGIC = 0x184D2A50


class Block(Struct, frozen=True):
    codec: Codec
    stored: bytes
    size: int
    """The block's size after decompression."""
    places: list[tuple[int, int]] = []
    """The offset and length of each of its blobs."""


class Family(Struct, frozen=True):
    blobs: Sequence[bytes]
    blocks: list[Block]
    dictionary: Block | None = None

    @property
    def stored_size(self) -> int:
        return sum(len(each.stored) for each in (self.dictionary, *self.blocks) if each)


def compress(blobs: Iterable[bytes], are_modules: bool, compression: Compression, threads: int = 1) -> Iterator[Family]:
    """Yields the blobs in their order, compressed in families.

    Only `max` puts several blobs in one family. The number of threads changes no byte.
    """
    if compression == "max":
        yield from _families(in_groups(blobs, _FAMILY_SIZE), are_modules, threads)
    elif compression == "fast":
        yield from _each_alone(in_groups(blobs, _WORTH_A_THREAD), threads)
    else:
        yield from (Family([blob], [Block(Codec.STORED, blob, len(blob), [(0, len(blob))])]) for blob in blobs)


def in_groups(parts: Iterable[bytes], limit: int) -> Iterator[list[bytes]]:
    """Yields runs of parts that have at most `limit` bytes together, unless one part is larger."""
    group: list[bytes] = []
    size = 0
    for part in parts:
        if group and size + len(part) > limit:
            yield group
            group, size = [], 0
        group.append(part)
        size += len(part)
    if group:
        yield group


def _each_alone(groups: Iterator[list[bytes]], threads: int) -> Iterator[Family]:
    """Compresses each blob by itself. A group is one thread's share of the work."""

    def compress_group(group: list[bytes]) -> list[Family]:
        zstd = zstandard.ZstdCompressor(level=_LEVELS["fast"])
        return [Family([blob], [_block(zstd, Codec.ZSTD, b"", [blob])]) for blob in group]

    while some := list(islice(groups, threads)):
        if len(some) == 1:
            yield from compress_group(some[0])
            continue
        from concurrent.futures import ThreadPoolExecutor  # it is slow to load, and most bundles do not need it

        with ThreadPoolExecutor(threads) as pool:
            yield from chain.from_iterable(pool.map(compress_group, some))


def _families(groups: Iterator[list[bytes]], are_modules: bool, threads: int) -> Iterator[Family]:
    """Compresses each group as a family.

    zstd runs on `threads` threads. As many more threads each lead one family through its steps, and mostly wait.
    """
    from concurrent.futures import ThreadPoolExecutor  # it is slow to load

    with ThreadPoolExecutor(threads) as for_zstd, ThreadPoolExecutor(threads) as leaders:
        while some := list(islice(groups, threads)):
            yield from leaders.map(lambda group: _family(group, are_modules, for_zstd), some)


def _family(blobs: Sequence[bytes], are_modules: bool, threads: "Executor") -> Family:
    codec = Codec.COMPACT_SPIRV if are_modules else Codec.ZSTD
    shared, parts = compact.encode(blobs) if are_modules else (b"", list(blobs))
    groups = list(in_groups(parts, _BLOCK_SIZE))
    training = threads.submit(_train, parts) if len(groups) > 1 else None
    plain = Family(blobs, list(threads.map(lambda group: _block(_strongest(), codec, shared, group), groups)))
    if not training or not (trained := training.result()):
        return plain

    dictionary = trained + shared  # a dictionary ends with plain content, which may grow
    stored = threads.submit(_block, _strongest(), Codec.ZSTD, dictionary, [])
    blocks = list(threads.map(lambda group: _block(_strongest(dictionary), codec, shared, group), groups))
    return min(plain, Family(blobs, blocks, stored.result()), key=lambda family: family.stored_size)


def _strongest(dictionary: bytes | None = None) -> zstandard.ZstdCompressor:
    """Returns a new compressor of the highest level, since threads cannot share one."""
    if not dictionary:
        return zstandard.ZstdCompressor(_LEVELS["max"])
    return zstandard.ZstdCompressor(_LEVELS["max"], zstandard.ZstdCompressionDict(dictionary), write_dict_id=False)


def _train(parts: list[bytes]) -> bytes | None:
    try:
        trained = zstandard.train_dictionary(_DICTIONARY_SIZE, list(parts), k=_SEGMENT, d=_MATCH, level=_LEVELS["max"])
    except zstandard.ZstdError:  # there are too few parts to learn from
        return None
    return trained.as_bytes()


def _block(zstd: zstandard.ZstdCompressor, codec: Codec, shared: bytes, parts: Sequence[bytes]) -> Block:
    places, size = [], len(shared)
    for part in parts:
        places.append((size, len(part)))
        size += len(part)
    stored = zstd.compress(b"".join([shared, *parts]))
    # Readers refuse a block that grows beyond belief, so one that compresses too well is padded.
    if (lacking := -(-size // fmt.MAX_EXPANSION) - len(stored)) > 0:
        stored += _SKIPPABLE_FRAME.pack(_SKIPPABLE_MAGIC, lacking) + bytes(lacking)
    return Block(codec, stored, size, places)
