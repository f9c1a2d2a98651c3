"""The digest of bytes. It loads nothing slow, so that a receipt can be checked at once."""

from blake3 import blake3

DIGEST_SIZE = 16


def digest(data: bytes | bytearray | memoryview) -> bytes:
    return blake3(data).digest(DIGEST_SIZE)
