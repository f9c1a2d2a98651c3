"""The results of jobs, by key: in the local cache, and in the team's behind it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeVar

import zstandard
from msgspec import DecodeError, msgpack

from cooker.base.errors import Diagnostic
from cooker.cooking.store.cache import Cache

if TYPE_CHECKING:
    from cooker.cooking.store.shared_cache import SharedCache

Result = TypeVar("Result")

_MAX_ENTRY = 256 << 20


class Results:
    def __init__(self, cache: Cache, shared_cache: str | None, read_only: bool) -> None:
        self.shared_with = None if read_only else shared_cache
        self._cache = cache
        self._shared: SharedCache | None = None
        self._zstd, self._unzstd = zstandard.ZstdCompressor(level=1), zstandard.ZstdDecompressor()
        if shared_cache:
            from cooker.cooking.store.shared_cache import SharedCache as Opened

            self._shared = Opened(shared_cache, read_only, cache)

    def get_many(self, keys: Sequence[bytes], result_type: type[Result]) -> dict[bytes, Result]:
        results = {}
        for key in keys:
            if (entry := self._cache.get(key)) and (value := self._decode(entry, result_type)):
                results[key] = value
                if self._shared:
                    self._shared.offer(key, entry, is_new=False)
        if self._shared:
            for key, entry in self._shared.get_many([key for key in keys if key not in results]).items():
                if value := self._decode(entry, result_type):
                    results[key] = value
                    self._cache.put(key, entry)
        return results

    def put(self, key: bytes, value: object) -> None:
        entry = self.put_local(key, value)
        if self._shared:
            self._shared.offer(key, entry, is_new=True)

    def get_local(self, key: bytes, result_type: type[Result]) -> Result | None:
        return self._decode(self._cache.get(key), result_type)

    def put_local(self, key: bytes, value: object) -> bytes:
        """Stores a value in the local cache only. Returns the compressed entry."""
        self._cache.put(key, entry := self._zstd.compress(msgpack.encode(value)))
        return entry

    def close(self) -> list[Diagnostic]:
        """Waits for the uploads. Returns the warnings about the shared cache."""
        return self._shared.close() if self._shared else []

    def _decode(self, entry: bytes | None, result_type: type[Result]) -> Result | None:
        try:
            if entry and 0 <= zstandard.frame_content_size(entry) <= _MAX_ENTRY:
                return msgpack.decode(self._unzstd.decompress(entry), type=result_type)
        except (DecodeError, zstandard.ZstdError, RecursionError):
            pass
        return None
