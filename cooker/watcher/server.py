"""The hot-reload protocol's server side (docs/watch.md). It runs in a thread, so that no engine can stall a cook."""

import asyncio
import socket
import threading
from collections.abc import Callable
from contextlib import suppress

from msgspec import DecodeError, Struct, msgpack

from cooker.base.errors import ProjectError
from cooker.base.paths import as_unicode
from cooker.model.header import Header

PROTOCOL = 1
MAX_REQUEST = 64 << 10
MAX_USES = 1 << 16  # one engine may have this many uses
MAX_UNREAD = 128 << 20  # bytes that an engine may leave waiting
MAX_ENGINES = 64
_PREFIX = 4


class _Hello(Struct, tag="hello", array_like=True):
    version: int


class _Drop(Struct, tag="drop", array_like=True):
    id: int


class _Use(Struct, tag="use", array_like=True):
    id: int
    shader: str
    defines: dict[str, str | int | bool | None] = {}
    held: bytes = b""


_decode = msgpack.Decoder(_Hello | _Use | _Drop).decode


class Use(Struct, eq=False):
    """A permutation that an engine uses, and what it has of it."""

    shader: str
    choices: tuple[tuple[str, str | int | bool | None], ...]
    held: bytes
    """The digests of each stage's module and header."""
    headers: dict[str, Header] | None = None
    """The headers that the engine holds, if they are known."""
    error: str | None = None
    """The last error that the engine was sent, until an update follows."""


class Engine(Struct, eq=False):
    writer: asyncio.StreamWriter
    uses: dict[int, Use] = {}


class Server:
    def __init__(self, host: str, port: int, on_use: Callable[[Use], None]) -> None:
        """`on_use` is called from the server's thread."""
        try:
            listener = socket.create_server((host, port))
        except (OSError, OverflowError) as error:
            raise ProjectError(f"cannot listen on {host}:{port}: {error}") from error
        self.port: int = listener.getsockname()[1]
        self._on_use = on_use
        self._engines: set[Engine] = set()
        self._loop = asyncio.SelectorEventLoop()  # Windows' default one would take over the process's signals
        self._closing = asyncio.Event()
        self._thread = threading.Thread(target=self._run, args=[listener], daemon=True)
        self._thread.start()

    def uses(self) -> list[tuple[Engine, int, Use]]:
        return [(engine, *item) for engine in self._engines.copy() for item in engine.uses.copy().items()]

    def send(self, engine: Engine, verb: str, number: int, payload: bytes | str) -> None:
        self._loop.call_soon_threadsafe(_write, engine.writer, verb, number, payload)

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()

    def _run(self, listener: socket.socket) -> None:
        async def serve() -> None:
            server = await asyncio.start_server(self._converse, sock=listener)
            await self._closing.wait()
            server.close()

        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(serve())

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        engine = Engine(writer)
        with suppress(EOFError, OSError, DecodeError, UnicodeError, RecursionError, asyncio.CancelledError):
            writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if await _read(reader) != _Hello(PROTOCOL) or len(self._engines) >= MAX_ENGINES:
                _write(writer, "refused", PROTOCOL, f"this watcher serves {MAX_ENGINES} engines, with this protocol")
            else:
                self._engines.add(engine)
                while len(engine.uses) <= MAX_USES:
                    self._obey(engine, await _read(reader))
        self._engines.discard(engine)
        writer.transport.abort()

    def _obey(self, engine: Engine, request: object) -> None:
        if isinstance(request, _Use):
            use = engine.uses[request.id] = Use(request.shader, tuple(sorted(request.defines.items())), request.held)
            self._on_use(use)
        elif isinstance(request, _Drop):
            engine.uses.pop(request.id, None)


async def _read(reader: asyncio.StreamReader) -> object:
    size = int.from_bytes(await reader.readexactly(_PREFIX), "little")
    if size > MAX_REQUEST:
        raise DecodeError("the request is too long")
    return _decode(await reader.readexactly(size))


def _write(writer: asyncio.StreamWriter, verb: str, number: int, payload: bytes | str) -> None:
    if writer.transport.get_write_buffer_size() > MAX_UNREAD:
        writer.transport.abort()
    if not writer.is_closing():
        message = msgpack.encode((verb, number, as_unicode(payload) if isinstance(payload, str) else payload))
        writer.write(len(message).to_bytes(_PREFIX, "little") + message)
