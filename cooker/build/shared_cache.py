"""A team's cache behind the local one: a folder, HTTP or S3.

It is only ever a saving. So it has an allowance of waiting time, which each answer tops up. Once that is spent, or
after an error, the cook goes on without it, with one warning.
"""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import timedelta
from typing import Any, TypeVar
from urllib.parse import urlsplit

from cooker.build.cache import Cache, sign, verified
from cooker.errors import Diagnostic, PluginError, ProjectError
from cooker.hashing import key_of

Answer = TypeVar("Answer")

_PATIENCE = 3.0  # seconds
_EARNED_BY_A_TRANSFER, _EARNED_BY_A_MISS = 0.01, 0.002
_REQUESTS_AT_ONCE = 32
_MAX_ENTRY = 64 << 20
_MAX_UNSENT = 256 << 20


class SharedCache:
    def __init__(self, location: str, read_only: bool, local: Cache) -> None:
        try:
            import obstore
        except ImportError:
            raise PluginError("a shared cache needs an extra: pip install 'shader-cooker[shared-cache]'") from None
        self.destination = None if read_only else location
        self._local, self._faults = local, (obstore.exceptions.BaseError, OSError, ValueError)
        self._threads = ThreadPoolExecutor(_REQUESTS_AT_ONCE)
        self._uploads: dict[bytes, Future[object]] = {}
        self._unsent = 0
        self._allowance = _PATIENCE
        self._fault: str | None = None
        try:
            self._store = _open(location, read_only)
        except self._faults as error:
            self._give_up(error)

    def get_many(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        """Without the entries that are missing or damaged."""
        requests = {} if self._fault else {key: self._threads.submit(self._download, key) for key in keys}
        found = {key: value for key, value in self._answers(requests) if value}
        for key in found:
            self._local.put(self._receipt(key), b"")
        return found

    def offer(self, key: bytes, value: bytes, is_new: bool) -> None:
        """Uploads in the background. A receipt in the local cache saves sending an old result twice."""
        if self._fault or not self.destination or key in self._uploads:
            return
        if is_new or self._local.get(self._receipt(key)) is None:
            self._uploads[key] = self._threads.submit(
                self._store.put, _name(key), sign(key, value), use_multipart=False
            )
            self._unsent += len(value)
        if self._unsent > _MAX_UNSENT:
            self._finish_uploads()

    def close(self) -> list[Diagnostic]:
        self._finish_uploads()
        self._threads.shutdown(wait=False, cancel_futures=True)
        message = f"went on without the shared cache: {self._fault}"
        return [Diagnostic("warning", None, None, message)] if self._fault else []

    def _finish_uploads(self) -> None:
        for key, _ in self._answers(self._uploads):
            self._local.put(self._receipt(key), b"")
        self._uploads, self._unsent = {}, 0

    def _download(self, key: bytes) -> bytes | None:
        try:
            entry = self._store.get(_name(key))
        except FileNotFoundError:
            return None
        return verified(key, bytes(entry.bytes())) if entry.meta["size"] <= _MAX_ENTRY else None

    def _answers(self, requests: dict[bytes, Future[Answer]]) -> Iterator[tuple[bytes, Answer]]:
        for key, request in requests.items():
            if self._fault:
                return
            start = time.monotonic()
            try:
                answer = request.result(max(self._allowance, 0))
            except self._faults as error:
                self._give_up("it is too slow" if isinstance(error, TimeoutError) else error)
                return
            self._allowance += (_EARNED_BY_A_TRANSFER if answer else _EARNED_BY_A_MISS) - (time.monotonic() - start)
            yield key, answer

    def _give_up(self, why: object) -> None:
        self._fault = " ".join(str(why).partition("\n\n")[0].split())[:300]
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _receipt(self, key: bytes) -> bytes:
        return key_of("shared", os.fsencode(self.destination or ""), key)


def _name(key: bytes) -> str:
    return f"{key[:1].hex()}/{key[1:].hex()}"


def _open(location: str, read_only: bool) -> Any:
    from obstore import store

    scheme = urlsplit(location).scheme if "://" in location else None
    if not scheme:
        return store.LocalStore(os.path.abspath(location.replace("\\", "/")), mkdir=not read_only)
    if scheme not in ("http", "https", "s3"):
        raise ProjectError(f"a shared cache is a folder, or starts with http://, https:// or s3://, not {scheme}://")
    settings: dict[str, Any] = {
        "client_options": {"timeout": timedelta(seconds=_PATIENCE + 0.5), "allow_http": True},
        "retry_config": {"max_retries": 0},  # by default, each request to a dead server takes seconds
    }
    # Without credentials the client would ask a cloud's metadata address for some. That must be the user's choice.
    sources = ("AWS_ACCESS_KEY_ID", "AWS_WEB_IDENTITY", "AWS_CONTAINER_CREDENTIALS", "AWS_SKIP_SIGNATURE")
    if scheme == "s3" and not any(name.startswith(sources) for name in os.environ):
        settings["skip_signature"] = True
    from_url: Callable[..., Any] = store.from_url
    return from_url(location, **settings)
