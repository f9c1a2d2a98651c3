"""The digests of values and of files."""

from pathlib import Path

from blake3 import blake3
from msgspec import msgpack, to_builtins

from cooker.base.digests import DIGEST_SIZE, digest


def key_of(*values: object) -> bytes:
    """Returns a digest of plain values and structs."""
    try:
        return digest(msgpack.encode(values))
    except UnicodeEncodeError:  # a path that is not UTF-8
        return digest(ascii(to_builtins(values)).encode())


def digest_of_file(path: Path) -> bytes | None:
    hasher = blake3()
    try:
        with open(path, "rb") as file:
            while piece := file.read(1 << 20):
                hasher.update(piece)
    except OSError:
        return None
    return hasher.digest(DIGEST_SIZE)
