"""A running `cooker watch`, and an engine that talks to it."""

import json
import os
import queue
import socket
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

import msgpack

import cooker
from support.tools import COOKER, PATIENCE


class Lines:
    """A process whose lines of output can be waited for."""

    def __init__(self, process):
        self.process, self.pid, self._lines = process, process.pid, queue.SimpleQueue()
        self.seen = []
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        for line in self.process.stdout:
            self.seen.append(line)
            self._lines.put(line)

    def line(self):
        return self._lines.get(timeout=PATIENCE)

    def event(self, kind="cooked", **fields):
        """The next event of this kind with these fields."""
        while not ({"event": kind} | fields).items() <= (found := json.loads(self.line())).items():
            pass
        return found


@contextmanager
def started(*command, env=None, **options):
    with tempfile.TemporaryFile() as log:
        arguments, environment = list(map(str, command)), os.environ | (env or {})
        process = subprocess.Popen(
            arguments, env=environment, stdout=subprocess.PIPE, stderr=log, encoding="utf-8", **options
        )
        try:
            yield Lines(process)
        finally:
            process.kill()
            process.wait()
            log.seek(0)
            assert b"Traceback" not in (text := log.read()), text.decode()


def watching(project, *options, env=None):
    project.config()
    return started(*COOKER, "watch", "--json", *options, cwd=project.root, env=env)


class Engine(socket.socket):
    def __init__(self, port, hello=1):
        super().__init__()
        self.settimeout(PATIENCE)
        self.connect(("127.0.0.1", port))
        self._stream = self.makefile("rb")
        self.say("hello", hello)

    def __exit__(self, *_):
        self._stream.close()
        self.close()

    def say(self, *message):
        data = msgpack.packb(message)
        self.sendall(len(data).to_bytes(4, "little") + data)

    def hear(self):
        return msgpack.unpackb(self._stream.read(int.from_bytes(self._stream.read(4), "little")))


def stages_in(update, folder):
    path = Path(tempfile.mkdtemp(dir=folder), "update.bundle")
    path.write_bytes(update)
    [shader] = cooker.Bundle(path, in_memory=True).values()
    [permutation] = shader
    return permutation.stages
