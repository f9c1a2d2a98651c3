"""Cooks after every save, and reloads a running engine. Ctrl-C stops it."""

import argparse
import signal
import sys
import time
from contextlib import closing, suppress

import cooker
from cooker import WatchEvent
from cooker.cli import arguments, streams
from cooker.cli.output import print_json, printable, say, spell
from cooker.cli.progress import ProgressDisplay
from cooker.cli.results import as_json, print_result

DEFAULT_PORT = 7340
POLL_SECONDS = 0.25


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_cook(parser)
    parser.add_argument(
        "--poll",
        action="store_true",
        help="look for changes four times a second, for a drive that sends no file events",
    )
    reload = parser.add_argument_group("hot reload")
    meaning = f"send new shaders to running engines; default: 127.0.0.1:{DEFAULT_PORT}; port 0 picks a free port"
    reload.add_argument("--listen", nargs="?", const=DEFAULT_PORT, type=_address, metavar="[HOST:]PORT", help=meaning)
    reload.add_argument(
        "--record", type=arguments.path, metavar="FILE", help="add the permutations that engines use to this used list"
    )


def run(options: argparse.Namespace) -> int:
    options.configs = arguments.config_files(options)  # fixed now, as the file is briefly gone when an editor saves
    *ignored_configs, file = options.configs or [None]
    if not (file.exists() if file else options.manifests):
        raise cooker.ProjectError("nothing to watch: name a manifest or a folder, or a config that exists", file)
    if ignored_configs:
        say(f"note: a watcher follows only one config, here {file}. Start a watcher for each: they can share a cache")
    for each in options.defines or ():
        arguments.define(each)
    for number in (signal.SIGINT, getattr(signal, "SIGBREAK", signal.SIGTERM)):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt), closing(_Display(options.msvc)) as display:
        watcher = cooker.watch(
            lambda: arguments.config_of(options),
            poll=POLL_SECONDS if options.poll else None,
            listen=options.listen,
            record=options.record,
            progress=display.show_progress,
        )
        with watcher:
            for event in watcher:
                display.show(event)
                if options.json:
                    print_json(_as_json(event))
                if streams.output_has_ended():
                    break
    return 0


def _address(text: str) -> int | tuple[str, int]:
    host, _, port = text.rpartition(":")
    if not port.isdecimal() or int(port) > 65535:
        raise argparse.ArgumentTypeError(f"'{port}' is not a port")
    return (host, int(port)) if host else int(port)


def _as_json(event: WatchEvent) -> dict[str, object]:
    fields = {name: value for name in event.__struct_fields__ if (value := getattr(event, name)) is not None}
    result = fields.pop("result", None)
    return fields | as_json(result) if result else fields


class _Display:
    """Prints each event as plain lines. On a terminal, a status line below them shows the watcher's state."""

    def __init__(self, msvc: bool) -> None:
        self._msvc = msvc
        self._progress = ProgressDisplay()
        self._started = 0.0
        self._state = self._port = ""
        self._status_width = 0

    def show_progress(self, done: float, total: int) -> None:
        self._erase()
        self._progress(done, total)

    def show(self, event: WatchEvent) -> None:
        self.close()
        if event.event == "cooking":
            self._started, self._state = time.perf_counter(), "cooking"
            say(f"started a cook at {time.strftime('%H:%M:%S')}")  # the task of `cooker editor` looks for this line
        elif event.result:
            print_result(event.result, time.perf_counter() - self._started, self._msvc)
            self._state = f"{'ok' if event.result.ok else 'FAILING'} at {time.strftime('%H:%M:%S')}"
        elif event.event == "listening":
            self._port = f", engines on port {event.port}"
            say(f"listening for engines on port {event.port}")
        else:
            permutation = f"{event.shader} {spell(event.defines or {})}".rstrip()
            say(printable(event.message or f"sent {permutation}: {event.kind}"))
        if sys.stderr.isatty():
            status = f"[watching: {self._state}{self._port}; Ctrl-C stops]"
            self._status_width = len(status)
            print(status, end="", file=sys.stderr, flush=True)

    def close(self) -> None:
        self._progress.close()
        self._erase()

    def _erase(self) -> None:
        if self._status_width:
            print(f"\r{' ' * self._status_width}\r", end="", file=sys.stderr, flush=True)
        self._status_width = 0
