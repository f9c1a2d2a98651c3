"""A team's cache behind the local one: a folder, HTTP or S3.

It is only ever a saving. So it has an allowance of waiting time, which each answer tops up. Once that is spent, or
after an error, the cook goes on without it, with one warning.
"""

import os
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from cooker.base.errors import Diagnostic
from cooker.base.hashing import key_of
from cooker.cooking.store.cache import Cache, sign, verified
from cooker.cooking.store.remote import Remote, open_remote

Answer = TypeVar("Answer")

_PATIENCE = 3.0  # seconds
_EARNED_BY_A_TRANSFER, _EARNED_BY_A_MISS = 0.01, 0.002
_REQUESTS_AT_ONCE = 32
_MAX_UNSENT = 256 << 20


class SharedCache:
    def __init__(self, location: str, read_only: bool, local: Cache) -> None:
        self.destination = None if read_only else location
        self._local = local
        self._threads = ThreadPoolExecutor(_REQUESTS_AT_ONCE)
        self._uploads: dict[bytes, Future[bool]] = {}
        self._unsent = 0
        self._allowance = _PATIENCE
        self._fault: str | None = None
        self._remote: Remote | None = None
        try:
            self._remote = open_remote(location, read_only, _PATIENCE + 0.5, _REQUESTS_AT_ONCE)
        except OSError as error:
            self._give_up(error)

    def get_many(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        """Downloads the entries with these keys. Those that are missing or damaged are left out."""
        requests = {} if self._fault else {key: self._threads.submit(self._download, key) for key in keys}
        entries = {key: value for key, value in self._answers(requests) if value}
        for key in entries:
            self._local.put(self._receipt(key), b"")
        return entries

    def offer(self, key: bytes, value: bytes, is_new: bool) -> None:
        """Uploads an entry in the background. A receipt in the local cache saves sending an old result twice."""
        if self._fault or not self.destination or key in self._uploads:
            return
        if is_new or self._local.get(self._receipt(key)) is None:
            self._uploads[key] = self._threads.submit(self._upload, key, value)
            self._unsent += len(value)
        if self._unsent > _MAX_UNSENT:
            self._finish_uploads()

    def close(self) -> list[Diagnostic]:
        self._finish_uploads()
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self._remote:
            self._remote.close()
        message = f"went on without the shared cache: {self._fault}"
        return [Diagnostic("warning", None, None, message)] if self._fault else []

    def _finish_uploads(self) -> None:
        for key, _ in self._answers(self._uploads):
            self._local.put(self._receipt(key), b"")
        self._uploads, self._unsent = {}, 0

    def _download(self, key: bytes) -> bytes | None:
        return verified(key, self._remote.get(_name(key))) if self._remote else None

    def _upload(self, key: bytes, value: bytes) -> bool:
        assert self._remote
        self._remote.put(_name(key), sign(key, value))
        return True

    def _answers(self, requests: dict[bytes, Future[Answer]]) -> Iterator[tuple[bytes, Answer]]:
        for key, request in requests.items():
            if self._fault:
                return
            start = time.monotonic()
            try:
                answer = request.result(max(self._allowance, 0))
            except OSError as error:
                self._give_up("it is too slow" if isinstance(error, TimeoutError) else error)
                return
            self._allowance += (_EARNED_BY_A_TRANSFER if answer else _EARNED_BY_A_MISS) - (time.monotonic() - start)
            yield key, answer

    def _give_up(self, why: object) -> None:
        self._fault = str(why)
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _receipt(self, key: bytes) -> bytes:
        return key_of("shared", os.fsencode(self.destination or ""), key)


def _name(key: bytes) -> str:
    return f"{key[:1].hex()}/{key[1:].hex()}"
