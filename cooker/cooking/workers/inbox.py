"""Gathers the messages of all workers for the thread that cooks. A message is its size and then a pickle."""

import os
import pickle
import queue
import selectors
import sys
import threading
from contextlib import suppress
from typing import IO, Any, Generic, TypeVar

Sender = TypeVar("Sender")

GONE = object()
"""This marker is a sender's last message. It means that the sender's pipe has closed."""
UNFINISHED = object()
"""This marker means that only a part of a message has come so far."""

_HEAD = 8  # the number of bytes that give a message's size
_MOST_AT_ONCE = 1 << 16  # a larger buffer would come fresh from the system for each read


def framed(message: object) -> bytes:
    data = pickle.dumps(message)
    return len(data).to_bytes(_HEAD, "little") + data


class Inbox(Generic[Sender]):
    def __init__(self, uses_threads: bool = sys.platform == "win32") -> None:
        self._pipes = _ThreadedPipes[Sender]() if uses_threads else _PolledPipes[Sender]()
        self._unread: dict[Sender, bytearray] = {}

    def watch(self, sender: Sender, stream: IO[bytes]) -> None:
        """Starts to read a sender's messages from the stream. The inbox closes the stream when it is done with it."""
        self._unread[sender] = bytearray()
        self._pipes.watch(sender, stream)

    def receive(self, timeout: float) -> list[tuple[Sender, Any]]:
        """Returns all the messages that have come. It waits only if nothing has."""
        messages: list[tuple[Sender, Any]] = []
        while pieces := self._pipes.read(timeout):
            for sender, data in pieces:
                if data:
                    self._unread[sender] += data
                    messages += ((sender, each) for each in _take_messages(self._unread[sender]) or [UNFINISHED])
                else:
                    del self._unread[sender]
                    messages.append((sender, GONE))
            timeout = 0
        return messages

    def clear(self) -> None:
        """Forgets all senders. Call it once they have been told to end."""
        self._pipes.clear()
        self._unread.clear()


def _take_messages(unread: bytearray) -> list[Any]:
    messages = []
    while len(unread) >= (end := _HEAD + int.from_bytes(unread[:_HEAD], "little")):
        messages.append(pickle.loads(unread[_HEAD:end]))
        del unread[:end]
    return messages


class _PolledPipes(Generic[Sender]):
    """Reads all pipes on the calling thread.

    Reader threads would compete with it for the interpreter, which keeps many workers waiting.
    """

    def __init__(self) -> None:
        self._selector = selectors.DefaultSelector()

    def watch(self, sender: Sender, stream: IO[bytes]) -> None:
        self._selector.register(stream, selectors.EVENT_READ, (sender, stream))

    def read(self, timeout: float) -> list[tuple[Sender, bytes]]:
        """Returns some bytes from each pipe that has any, and no bytes from one that has closed."""
        pieces = []
        for key, _ in self._selector.select(timeout):
            sender, stream = key.data
            pieces.append((sender, data := os.read(key.fd, _MOST_AT_ONCE)))
            if not data:
                self._close(stream)
        return pieces

    def clear(self) -> None:
        for key in list(self._selector.get_map().values()):
            self._close(key.data[1])

    def _close(self, stream: IO[bytes]) -> None:
        self._selector.unregister(stream)
        stream.close()


class _ThreadedPipes(Generic[Sender]):
    """Reads each pipe on a thread of its own, since Windows cannot wait for several pipes at once."""

    def __init__(self) -> None:
        self._pieces: queue.SimpleQueue[tuple[Sender, bytes]] = queue.SimpleQueue()

    def watch(self, sender: Sender, stream: IO[bytes]) -> None:
        threading.Thread(target=_pass_on, args=[sender, stream, self._pieces], daemon=True).start()

    def read(self, timeout: float) -> list[tuple[Sender, bytes]]:
        with suppress(queue.Empty):
            return [self._pieces.get(timeout=timeout)]
        return []

    def clear(self) -> None:
        """Drops what has been read. Each thread ends with its sender, and until then writes to the old queue."""
        self._pieces = queue.SimpleQueue()


def _pass_on(sender: Sender, stream: IO[bytes], pieces: "queue.SimpleQueue[tuple[Sender, bytes]]") -> None:
    with stream, suppress(OSError):
        while data := os.read(stream.fileno(), _MOST_AT_ONCE):
            pieces.put((sender, data))
    pieces.put((sender, b""))
