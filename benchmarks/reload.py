"""From a save to the engine's new permutation, against one glslc run; and the watcher at rest. Linux only."""

import argparse
import itertools
import json
import socket
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from msgspec import msgpack

import cooker
from benchmarks import peers
from benchmarks.harness import COOKER, add_axis, copy_of, largest_shader, seconds, show

SAVES, EDITS = 9, 1000
_serial = itertools.count(1)


class Rig:
    """A watcher, and an engine that uses the largest shader's last permutation."""

    def __init__(
        self, watcher: "subprocess.Popen[bytes]", connection: socket.socket, header: Path, literal: str
    ) -> None:
        self._watcher, self._connection, self._stream = watcher, connection, connection.makefile("rb")
        self._header, self._text, self._literal = header, header.read_text(), literal

    def send(self, *message: object) -> None:
        data = msgpack.encode(message)
        self._connection.sendall(len(data).to_bytes(4, "little") + data)

    def receive(self) -> None:
        verb, _, payload = msgpack.decode(self._stream.read(int.from_bytes(self._stream.read(4), "little")))
        assert verb != "error", payload

    def save(self) -> float:
        """Saves the header with a number that no cache has seen. Returns the time until the engine has the result."""
        start = time.perf_counter()
        number = float(self._literal) * (1 + next(_serial) / 1e4)
        self._header.write_text(self._text.replace(self._literal, f"{number:.9f}"))
        self.receive()
        return time.perf_counter() - start

    def processes(self) -> list[Path]:
        """Returns the folders of the watcher and of all its descendants."""
        folders = [Path(f"/proc/{self._watcher.pid}")]
        for folder in folders:
            lists = folder.glob("task/*/children")
            folders += [Path("/proc", pid) for each in lists for pid in each.read_text().split()]
        return folders

    def megabytes(self) -> float:
        """Returns the memory of all those processes. A page that forked workers share counts once."""
        sizes = ((each / "smaps_rollup").read_text().partition("Pss:")[2].split()[0] for each in self.processes())
        return sum(map(int, sizes)) * 1024 / 1e6

    def cpu_seconds(self) -> float:
        threads = (stat for each in self.processes() for stat in each.glob("task/*/stat"))
        ticks = sum(int(field) for stat in threads for field in stat.read_text().rpartition(") ")[2].split()[11:13])
        return ticks / 100  # /proc counts in hundredths of a second


def events(log: Path, kind: str) -> list[dict[str, int]]:
    return [event for line in log.read_text().split("\n")[:-1] if (event := json.loads(line))["event"] == kind]


def wait_for_pass(count: int) -> None:
    while len(events(Path("log"), "cooked")) < count:
        time.sleep(0.05)
    time.sleep(0.3)


@contextmanager
def rig(header: Path, literal: str) -> Iterator[Rig]:
    shader, original = largest_shader(), header.read_text()
    command = [COOKER, "watch", "--json", "--listen", "0"]
    with open("log", "wb") as log, subprocess.Popen(command, stdout=log, stderr=subprocess.DEVNULL) as watcher:
        try:
            wait_for_pass(1)
            with socket.create_connection(("127.0.0.1", events(Path("log"), "listening")[0]["port"]), 60) as connection:
                running = Rig(watcher, connection, header, literal)
                running.send("hello", 1)
                running.send("use", 1, shader.name, {axis.name: axis.values[-1] for axis in shader.permutations.axes})
                running.receive()
                yield running
        finally:
            watcher.terminate()
            header.write_text(original)


def latency(running: Rig, glslc: Callable[[], object]) -> str:
    """Times saves and glslc in turns, so that a busy machine slows both alike."""
    turns = []
    for done in range(SAVES):
        wait_for_pass(done + 1)
        theirs = seconds(glslc, 3)
        turns.append((running.save(), theirs))
    return against_glslc(*(statistics.median(times) for times in zip(*turns, strict=True)))


def against_glslc(spent: float, glslc: float) -> str:
    return f"{spent / glslc:.2f}x one glslc -O run ({spent * 1000:.0f} and {glslc * 1000:.0f} ms)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", type=Path, help="a folder of manifests and sources")
    parser.add_argument("header", help="in it: one that every pixel shader depends on")
    parser.add_argument("literal", help="a number in that header's live code, such as 0.5")
    options = parser.parse_args()
    with copy_of(options.workload.absolute()):
        header, shader = Path("src", options.header), largest_shader()
        stages = [each for each in peers.compiles(cooker.load_config("cooker.yaml")) if each.shader == shader.name]
        pixel = partial(peers.Glslc().run, stages[-1])
        with rig(header, options.literal) as running:
            show("from the save to the engine", latency(running, pixel))
            wait_for_pass(SAVES + 1)
            glslc, _ = seconds(pixel, 21), running.save()
            busy = statistics.median(_interrupting(running, SAVES, 0.3))
            show("  in the middle of a pass", against_glslc(busy, glslc))
            for edits in (EDITS // 4, EDITS * 3 // 4):
                list(_interrupting(running, edits, 0.01))
                wait_for_pass(len(events(Path("log"), "cooked")) + 1)
                show(f"memory after {edits} more edits", f"{running.megabytes():.0f} MB with the workers")
            time.sleep(5)
            before = running.cpu_seconds()
            time.sleep(20)
            show("20 idle seconds", f"{running.cpu_seconds() - before:.2f} CPU seconds")
        add_axis(shader, "TENFOLD", 10)
        with rig(header, options.literal) as running:
            show("with ten times the permutations", latency(running, pixel))


def _interrupting(running: Rig, count: int, pause: float) -> Iterator[float]:
    for _ in range(count):
        time.sleep(pause)
        yield running.save()


if __name__ == "__main__":
    main()
