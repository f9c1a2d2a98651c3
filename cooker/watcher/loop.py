"""The watcher: wait, reload the engines, cook, and again. `Watcher._round` is the place to start reading."""

import gc
import os
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Self

from msgspec.structs import asdict, replace

from cooker.build.builder import Builder, read_project
from cooker.build.executor import Cancelled
from cooker.build.result import CookResult, Progress
from cooker.errors import CookerError, PluginError, ProjectError
from cooker.files import Fingerprints, SourceFiles, absolute
from cooker.hashing import digest_of_file
from cooker.project.config import Config, checked, load_config
from cooker.project.discovery import fixed_part, searched_folders
from cooker.watcher.events import WatchEvent
from cooker.watcher.monitor import Monitor

if TYPE_CHECKING:
    from cooker.watcher.reload import Reloader
    from cooker.watcher.server import Use

LOOPBACK = "127.0.0.1"
_QUIET_BEFORE_RELOAD = 0.005  # seconds without events
_QUIET_BEFORE_PASS = 0.05


def watch(
    config: Config | Callable[[], Config],
    *,
    poll: float | None = None,
    listen: int | tuple[str, int] | None = None,
    record: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
) -> "Watcher":
    """Cooks now and after every change, for as long as you iterate over the result.

    A Config follows its file, but for the fields that you replaced. `poll` is in seconds, in place of file events.
    `listen` is a port on loopback, or a host and a port, for hot reload. `record` gets the permutations in use.
    """
    if record and listen is None:
        raise ProjectError("to record what engines use, listen for them too (--listen)")
    address = (LOOPBACK, listen) if isinstance(listen, int) else listen
    load = _following_its_file(checked(config)) if isinstance(config, Config) else config
    return Watcher(load, poll, address, Path(record) if record else None, progress)


class Watcher:
    """An iterator of WatchEvents. Use it in a `with`, so that its workers end when you leave the loop."""

    def __init__(
        self,
        load: Callable[[], Config],
        poll: float | None,
        address: tuple[str, int] | None,
        record: Path | None,
        progress: Progress | None,
    ) -> None:
        self._load, self._progress = load, progress
        self._builder = Builder(low_priority=True)
        self._stopped = Event()
        self._monitor = Monitor(poll, self._builder.cancel.set)
        self._reloader: Reloader | None = None
        self._config = Config()
        self._result = CookResult()
        self._seen: object = None
        """The project as the last pass saw it, or None while one is due."""
        self._probes: Fingerprints = {}
        self._bundles: list[bytes | None] = []
        self._gave_way = False
        self._events = self._run(address, record)

    def __iter__(self) -> Iterator[WatchEvent]:
        return self

    def __next__(self) -> WatchEvent:
        return next(self._events)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._events.close()
        self._monitor.close()

    def stop(self) -> None:
        """Ends the iteration. Any thread may call it."""
        self._stopped.set()
        self._builder.cancel.set()
        self._monitor.wake()

    def _run(self, address: tuple[str, int] | None, record: Path | None) -> Generator[WatchEvent, None, None]:
        with ExitStack() as stack:
            stack.callback(self._monitor.close)
            stack.callback(self._builder.close)
            if address:
                from cooker.watcher.reload import Reloader

                self._reloader = Reloader(*address, record, self._on_use)
                stack.callback(self._reloader.server.close)
                yield WatchEvent("listening", port=self._reloader.server.port)
            while not self._stopped.is_set():
                with suppress(Cancelled):
                    yield from self._round()

    def _round(self) -> Iterator[WatchEvent]:
        self._monitor.settle(_QUIET_BEFORE_RELOAD, self._stopped)
        self._builder.cancel.clear()
        yield from self._reload()
        self._monitor.settle(_QUIET_BEFORE_PASS, self._stopped)
        self._check_cancel()
        yield from self._reloader.send(errors=True) if self._reloader else ()  # not for a half-written file

        # Watching starts before looking, so that no change can fall between the two.
        self._follow()
        while self._monitor.notices:
            yield WatchEvent("notice", message=self._monitor.notices.pop())
        retry = self._monitor.take_events() and not self._result.ok
        project, files = self._read_project(), SourceFiles()
        lost_a_bundle = self._bundles != self._read_bundles()
        if not (retry or lost_a_bundle or project != self._seen or files.first_changed(self._probes)):
            self._monitor.wait()
            return
        self._seen, self._probes = None, {probe: files.fingerprint(probe) for probe in self._probes}
        gc.collect()  # a pass leaves few objects in cycles, but large ones, which the collector would let pile up
        yield WatchEvent("cooking")
        self._result = self._cook()
        self._seen, self._bundles, self._gave_way = project, self._read_bundles(), False
        self._follow()
        yield WatchEvent("cooked", self._result)

    def _reload(self) -> Iterator[WatchEvent]:
        """Cooks and sends what engines use."""
        try:
            self._config = self._load()
            workforce = self._builder.workforce(self._config)
            if self._seen:
                workforce.warm_up(self._config.compiler, self._builder.cancel)
            if self._reloader:
                self._reloader.refresh(self._config, workforce.local, self._builder.cancel)
        except CookerError as error:  # the pass reports it
            if self._reloader:
                self._reloader.fail(error)
        if self._reloader:
            yield from self._reloader.send(errors=False)
            try:
                self._reloader.record()
            except CookerError as error:
                yield WatchEvent("notice", message=str(error))

    def _cook(self) -> CookResult:
        try:
            result = self._builder.cook(self._load(), progress=self._progress)
        except CookerError as error:
            self._check_cancel()
            inputs = self._result.inputs | ({Path(error.diagnostic.file)} if error.diagnostic.file else set())
            at_fault = isinstance(error, ProjectError | PluginError)
            return CookResult(diagnostics=[error.diagnostic], project_at_fault=at_fault, inputs=inputs)
        self._probes = self._builder.probes
        return result

    def _read_project(self) -> object:
        try:
            return (config := self._load()), read_project(config)
        except CookerError as error:
            return error.diagnostic

    def _read_bundles(self) -> list[bytes | None]:
        return list(map(digest_of_file, self._result.bundles))

    def _follow(self) -> None:
        config, probes = self._config, self._probes | (self._reloader.probes if self._reloader else {})
        files = {Path(absolute(probe.name, probe.folder)) for probe in probes} | self._result.inputs
        for wanted in (Path(os.path.abspath(wanted)) for wanted in config.manifests):
            files.add(fixed_part(wanted))
        files.update(filter(None, (config.file, *(config.used or ()))))
        self._monitor.follow(files, searched_folders(config), self._result.bundles)

    def _check_cancel(self) -> None:
        if self._builder.cancel.is_set() or self._stopped.is_set():
            raise Cancelled

    def _on_use(self, use: "Use") -> None:
        """An engine that has nothing to draw with need not wait for a pass. But each pass gives way only once."""
        if not use.held and not self._gave_way and self._seen is None:
            self._gave_way = True
            self._builder.cancel.set()
        self._monitor.wake()


def _following_its_file(config: Config) -> Callable[[], Config]:
    if not (file := config.file):
        return lambda: config
    original = load_config(file)
    options = _replaced(asdict(config.options), asdict(original.options))
    settings = _replaced(asdict(replace(config, options=original.options)), asdict(original))

    def load() -> Config:
        current = load_config(file)
        return replace(current, **settings, options=replace(current.options, **options))

    return load


def _replaced(fields: dict[str, object], original: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value != original[name]}
