"""Where a shared cache lies: in a folder, or behind a URL.

urllib3 sends every request, and obstore only signs a cloud's URLs: its own client cannot read a chunked reply, and
without keys it asks a cloud's metadata address for some. No message here holds the URL, which may hold a password.
"""

import os
import re
import time
import uuid
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import Any, Literal, Protocol
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

from cooker.base.errors import PluginError, ProjectError
from cooker.base.replacing import Replacer

MAX_ENTRY = 64 << 20

_Locate = Callable[[Literal["GET", "PUT"], str], str]
"""A function that takes an HTTP method and an entry's name, and returns the URL to send the request to."""

_S3_HOST = re.compile(r".*(\.amazonaws\.com|\.r2\.cloudflarestorage\.com)")
_AZURE_HOST = re.compile(r".*\.(blob|dfs)\.(core\.windows\.net|fabric\.microsoft\.com)")
_S3_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_WEB_IDENTITY", "AWS_CONTAINER_CREDENTIALS")
_AZURE_KEYS = ("AZURE_STORAGE_ACCOUNT_KEY", "AZURE_STORAGE_ACCESS_KEY", "AZURE_CLIENT_SECRET", "AZURE_FEDERATED_TOKEN")
_WRONG_KEYS = re.compile(rb"InvalidAccessKeyId|SignatureDoesNotMatch|ExpiredToken|InvalidToken|AuthenticationFailed")
_LONGEST_TRANSFER = 30  # seconds


class Remote(Protocol):
    """The storage of a shared cache. Its methods raise OSError, and are called from many threads."""

    def get(self, name: str) -> bytes | None: ...
    def put(self, name: str, data: bytes) -> None: ...
    def close(self) -> None: ...


def open_remote(location: str, read_only: bool, patience: float, connections: int) -> Remote:
    if "://" not in location:
        if re.search(r"(?i)(^|[/\\])(https?|s3):", location):
            raise ProjectError("the shared cache's URL needs two slashes after its scheme")
        return _Folder(Path(os.path.abspath(location.replace("\\", "/"))), read_only)
    if (scheme := location.partition("://")[0].lower()) not in ("http", "https", "s3"):
        raise ProjectError(f"a shared cache is a folder, or starts with http://, https:// or s3://, not {scheme}://")
    try:
        return _Server(location, patience, connections)
    except ImportError:
        raise PluginError('a shared cache needs an extra: pip install "shader-cooker[shared-cache]"') from None


class _Folder:
    def __init__(self, root: Path, read_only: bool) -> None:
        self._root = root
        if not read_only:
            root.mkdir(parents=True, exist_ok=True)
        root.stat()

    def get(self, name: str) -> bytes | None:
        try:
            with open(self._root / name, "rb") as file:
                return file.read() if os.fstat(file.fileno()).st_size <= MAX_ENTRY else None
        except FileNotFoundError:
            return None

    def put(self, name: str, data: bytes) -> None:
        path = self._root / name
        path.parent.mkdir(exist_ok=True)  # the root is not made again, since it is missing when a mount is lost
        Replacer().write(path, data, path.with_name(f".{uuid.uuid4().hex}"))

    def close(self) -> None:
        pass


class _Server:
    def __init__(self, location: str, patience: float, connections: int) -> None:
        import urllib3

        try:
            url = urlsplit(location)
            host, _ = url.hostname or "", url.port
        except ValueError:
            raise OSError("its URL is malformed: in a password, write / as %2F, ? as %3F and # as %23") from None
        self._headers = {"x-ms-blob-type": "BlockBlob"} if _AZURE_HOST.fullmatch(host) else {}
        if url.username is not None:
            self._headers |= urllib3.make_headers(basic_auth=unquote(f"{url.username}:{url.password or ''}"))
        self._locate = _locator(url._replace(netloc=url.netloc.rpartition("@")[2]).geturl(), host)
        # A read is tried again, since a connection may be stale.
        retries = urllib3.Retry(total=None, connect=0, read=1, other=0, redirect=5, status=0)
        self._settings: dict[str, Any] = {"maxsize": connections, "timeout": patience, "retries": retries}
        self._client: urllib3.PoolManager | None = None
        self._is_closed = False

    def get(self, name: str) -> bytes | None:
        status, body = self._request("GET", name, None)
        # S3 hides from a caller who may not list its bucket whether an entry exists.
        if status in (404, 410) or (status == 403 and not _WRONG_KEYS.search(body or b"")):
            return None
        return _accepted("GET", status, body)

    def put(self, name: str, data: bytes) -> None:
        status, body = self._request("PUT", name, data)
        if status in (404, 409):  # a WebDAV server wants the folders made first
            self._make_folders(self._locate("PUT", name))
            status, body = self._request("PUT", name, data)
        _accepted("PUT", status, body)

    def close(self) -> None:
        self._is_closed = True

    def _make_folders(self, url: str) -> None:
        parts = urlsplit(url)
        folders = parts.path.split("/")[:-1]
        for depth in range(2, len(folders) + 1):
            self._send("MKCOL", parts._replace(path="/".join(folders[:depth]) + "/").geturl(), None)

    def _request(self, method: Literal["GET", "PUT"], name: str, data: bytes | None) -> tuple[int, bytes | None]:
        return self._send(method, self._locate(method, name), data)

    def _send(self, method: str, url: str, data: bytes | None) -> tuple[int, bytes | None]:
        """Sends a request. Returns the status and the body, or None in place of a body that is too large."""
        from urllib3.exceptions import HTTPError

        deadline, body = time.monotonic() + _LONGEST_TRANSFER, bytearray()
        try:
            with self._client_for(url).request(
                method, url, data, headers=self._headers, preload_content=False
            ) as reply:
                while len(body) <= MAX_ENTRY and (piece := reply.read1(1 << 20)):
                    body += piece
                    if self._is_closed or time.monotonic() > deadline:
                        raise TimeoutError
                return reply.status, bytes(body) if len(body) <= MAX_ENTRY else None
        except HTTPError as error:
            cause = getattr(error, "reason", None) or error  # the error itself would quote the URL
            raise OSError(f"no answer from {urlsplit(url).hostname} ({type(cause).__name__})") from None

    def _client_for(self, url: str) -> Any:
        import urllib3

        if not self._client:
            parts = urlsplit(url)
            proxy = not proxy_bypass(parts.netloc) and getproxies().get(parts.scheme)
            self._client = (
                urllib3.ProxyManager(proxy, **self._settings) if proxy else urllib3.PoolManager(**self._settings)
            )
        return self._client


def _accepted(method: str, status: int, body: bytes | None) -> bytes | None:
    if not 200 <= status < 300:
        why = _WRONG_KEYS.search(body or b"")
        raise OSError(f"it answered a {method} with status {status}" + (f" ({why[0].decode()})" if why else ""))
    return body


def _locator(location: str, host: str) -> _Locate:
    url, is_bucket = urlsplit(location), location.lower().startswith("s3:")
    skips_signature = os.environ.get("AWS_SKIP_SIGNATURE", "").lower()
    signs_for_s3 = skips_signature in ("false", "0") or (_any_is_set(_S3_KEYS) and not skips_signature)
    if (is_bucket or _S3_HOST.fullmatch(host)) and signs_for_s3:
        return _signer(location)
    if _AZURE_HOST.fullmatch(host) and _any_is_set(_AZURE_KEYS):
        return _signer(location)
    if is_bucket:  # obstore still knows its endpoint and region
        sign = _signer(location, access_key_id="none", secret_access_key="none")
        return lambda method, name: sign(method, name).partition("?")[0]
    token = os.environ.get("AZURE_STORAGE_SAS_TOKEN", "").lstrip("?") if _AZURE_HOST.fullmatch(host) else ""
    return lambda method, name: url._replace(path=f"{url.path.rstrip('/')}/{name}", query=url.query or token).geturl()


def _signer(location: str, **keys: str) -> _Locate:
    import obstore

    def locate(method: Literal["GET", "PUT"], name: str) -> str:
        try:
            return str(obstore.sign(store, method, name, timedelta(hours=1)))
        except (obstore.exceptions.BaseError, ValueError) as error:
            raise OSError(f"cannot sign a request: {str(error).partition(chr(10))[0]}") from None

    from_url: Callable[..., Any] = obstore.store.from_url
    try:
        store = from_url(location, client_options={"allow_http": True}, retry_config={"max_retries": 0}, **keys)
    except (obstore.exceptions.BaseError, ValueError):
        raise OSError("its URL or its AWS_ or AZURE_ variables name no bucket") from None
    return locate


def _any_is_set(prefixes: tuple[str, ...]) -> bool:
    return any(name.startswith(prefixes) and value for name, value in os.environ.items())
