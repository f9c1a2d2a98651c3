"""The watcher: wait, reload the engines, cook, and again. `Watcher._round` is the place to start reading."""

import os
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Self

from msgspec.structs import asdict, replace

from cooker.base import plugins
from cooker.base.disk import Disk
from cooker.base.errors import CookerError, ProjectError
from cooker.base.paths import absolute, shown
from cooker.cooking.result import CookResult, Progress
from cooker.cooking.steps.jobs import WarmUpJob
from cooker.cooking.workers.job import Cancelled
from cooker.cooking.workers.workers import Workers
from cooker.project.config import Config, checked, load_config
from cooker.project.search import fixed_part, searched_folders
from cooker.watcher.events import WatchEvent
from cooker.watcher.monitor import Monitor
from cooker.watcher.passes import Passes

if TYPE_CHECKING:
    from cooker.watcher.reload import Reloader
    from cooker.watcher.server import Use

LOOPBACK = "127.0.0.1"
# Each step waits for this many seconds without events. A reload starts early, and an event can still cancel it.
_QUIET_BEFORE_WORK = 0.001
_QUIET_BEFORE_RELOAD = 0.005
_QUIET_BEFORE_PASS = 0.05
_FIRST_RETRY, _LAST_RETRY = 0.25, 4.0  # the seconds to wait after a failed write double from the first to the last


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
    return Watcher(lambda: checked(load()), poll, address, Path(record) if record else None, progress)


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
        self._load = load
        self._workers = Workers(low_priority=True)
        self._passes = Passes(load, self._workers, progress)
        self._stopped = Event()
        self._monitor = Monitor(poll, self._workers.cancel.set)
        self._reloader: Reloader | None = None
        self._config = Config()
        self._working_folder = os.getcwd()
        self._trouble: str | None = None
        """The last problem that was reported in a notice, among those that the next round may find solved."""
        self._retry_after = _FIRST_RETRY
        self._retry_at: float | None = None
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
        self._workers.cancel.set()
        self._monitor.wake()

    def _run(self, address: tuple[str, int] | None, record: Path | None) -> Generator[WatchEvent, None, None]:
        with ExitStack() as stack:
            stack.callback(self._monitor.close)
            stack.callback(self._workers.close)
            if address:
                from cooker.watcher.reload import Reloader

                self._reloader = Reloader(*address, record, self._on_use)
                stack.callback(self._reloader.server.close)
                yield WatchEvent("listening", port=self._reloader.server.port)
            while not self._stopped.is_set():
                try:
                    self._enter_working_folder()
                    with suppress(Cancelled):
                        yield from self._round()
                except OSError as error:  # a folder was removed while it was being read
                    yield from self._tell(f"waiting for {error.filename or 'the working folder'}: {error.strerror}")
                    self._wait(to_retry=True)

    def _round(self) -> Iterator[WatchEvent]:
        self._monitor.settle(_QUIET_BEFORE_WORK, self._stopped)
        self._workers.cancel.clear()
        yield from self._reload()
        self._monitor.settle(_QUIET_BEFORE_PASS, self._stopped)
        self._check_cancel()
        if self._reloader:  # errors wait until now, so that none is sent for a half-written file
            yield from self._reloader.send(errors=True)

        # Watching starts before looking, so that no change can fall between the two.
        self._follow()
        while self._monitor.notices:
            yield WatchEvent("notice", message=self._monitor.notices.pop())
        may_be_mended = self._monitor.take_events() and not self._passes.result.ok
        reason = self._passes.why_due() or ("sources" if may_be_mended else None)
        if reason == "rival":
            rival = f"another cook, with other settings, keeps rewriting {shown(self._config.out)}"
            advice = "The watcher leaves those bundles alone until the next change. Give each config its own 'out'"
            yield WatchEvent("notice", message=f"{rival}. {advice}")
        elif reason:
            yield WatchEvent("cooking")
            yield self._cooked(self._passes.run(reason))
        elif self._passes.must_retry:
            yield from self._retry()
        else:
            self._workers.finish_abandoned()
            self._wait(to_retry=bool(self._trouble))

    def _retry(self) -> Iterator[WatchEvent]:
        """Tries a failed pass again after a wait. It yields no event for as long as the pass fails in the same way."""
        before = self._passes.result
        if self._wait(to_retry=True) and (result := self._passes.run(None)).diagnostics != before.diagnostics:
            yield from (WatchEvent("cooking"), self._cooked(result))

    def _cooked(self, result: CookResult) -> WatchEvent:
        self._gave_way, self._retry_after = False, _FIRST_RETRY
        self._follow()
        return WatchEvent("cooked", result)

    def _reload(self) -> Iterator[WatchEvent]:
        """Cooks and sends what engines use."""
        try:
            self._config = self._load()
            self._workers.start(self._config)
            if not self._passes.is_unfinished:
                self._workers.run_once_in_each(WarmUpJob(plugins.find("compilers", self._config.compiler)))
            if self._reloader:
                self._reloader.refresh(self._config, self._workers)
        except CookerError as error:  # the pass reports it
            if self._reloader:
                self._reloader.fail(error)
        self._monitor.settle(_QUIET_BEFORE_RELOAD, self._stopped)
        self._check_cancel()
        try:
            if self._reloader:
                yield from self._reloader.send(errors=False)
                self._reloader.record()
            self._trouble = None
        except CookerError as error:
            yield from self._tell(str(error))

    def _follow(self) -> None:
        config, result = self._config, self._passes.result
        probes = self._passes.probes | (self._reloader.probes if self._reloader else {})
        files = {Path(absolute(probe.name, probe.folder)) for probe in probes} | result.inputs
        files.update(fixed_part(wanted, Disk()) for wanted in config.manifests)
        files.update(filter(None, (config.file, *config.extends, *(config.used or ()))))
        self._monitor.follow(files, searched_folders(config), result.bundles)

    def _wait(self, to_retry: bool) -> bool:
        """Waits for a change or, with `to_retry`, until it is time to retry. Returns whether that time came first."""
        self._retry_at = (self._retry_at or time.monotonic() + self._retry_after) if to_retry else None
        self._monitor.wait(self._retry_at)
        if is_time := self._retry_at is not None and time.monotonic() >= self._retry_at:
            self._retry_at, self._retry_after = None, min(2 * self._retry_after, _LAST_RETRY)
        return is_time

    def _tell(self, trouble: str) -> Iterator[WatchEvent]:
        if trouble != self._trouble:
            self._trouble = trouble
            yield WatchEvent("notice", message=trouble)

    def _enter_working_folder(self) -> None:
        """Enters the working folder again if it was deleted and made anew, as by a new checkout.

        This process would otherwise stay in the old one.
        """
        try:
            self._working_folder = os.getcwd()
        except FileNotFoundError:
            os.chdir(self._working_folder)
            self._workers.close()

    def _check_cancel(self) -> None:
        if self._workers.cancel.is_set() or self._stopped.is_set():
            raise Cancelled

    def _on_use(self, use: "Use") -> None:
        """Wakes the watcher for an engine's new use.

        If the engine has nothing to draw with, this cancels the running pass. But each pass gives way only once.
        """
        if not use.held and not self._gave_way and self._passes.is_unfinished:
            self._gave_way = True
            self._workers.cancel.set()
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
