"""Keeps connected engines up to date."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from cooker.analysis.layouts import layout_differences
from cooker.base.digests import DIGEST_SIZE
from cooker.base.errors import CookerError
from cooker.base.files import Fingerprints
from cooker.cooking.workers.workers import Workers
from cooker.project.config import Config
from cooker.watcher.events import WatchEvent
from cooker.watcher.recorder import Recorder
from cooker.watcher.server import Server, Use
from cooker.watcher.versions import Version, Wish, cook_versions

Kind = Literal["code", "layout", "error"]


class Reloader:
    def __init__(self, host: str, port: int, record: Path | None, on_use: Callable[[Use], None]) -> None:
        self._recorder = record and Recorder(record)
        self._versions: dict[Wish, Version] = {}
        self.server = Server(host, port, on_use)

    @property
    def probes(self) -> Fingerprints:
        return {probe: digest for version in self._versions.values() for probe, digest in version.probes.items()}

    def refresh(self, config: Config, workers: Workers) -> None:
        wishes = self._wishes()
        self._versions = cook_versions(wishes, self._versions, config, workers) if wishes else {}

    def fail(self, error: CookerError) -> None:
        self._versions = dict.fromkeys(self._wishes(), Version(str(error)))

    def send(self, errors: bool) -> list[WatchEvent]:
        """Sends either the updates or the errors, to each engine that lacks them."""
        sent = []
        for engine, number, use in self.server.uses():
            version = self._versions.get((use.shader, use.choices))
            if version and bool(version.error) == errors and (kind := _catch_up(use, version)):
                self.server.send(engine, kind, number, version.error or version.bundle)
                sent.append(WatchEvent("reloaded", shader=use.shader, defines=version.defines, kind=kind))
        return sent

    def record(self) -> None:
        if self._recorder:
            known = ((shader, version.defines) for (shader, _), version in self._versions.items())
            self._recorder.add((shader, defines) for shader, defines in known if defines is not None)

    def _wishes(self) -> list[Wish]:
        return list(dict.fromkeys((use.shader, use.choices) for _, _, use in self.server.uses()))


def _catch_up(use: Use, version: Version) -> Kind | None:
    """Returns the kind of message that the engine must get, if any, and records in `use` that it has been sent."""
    held, headers, error = use.held, use.headers, use.error
    use.error = version.error
    if version.error:
        return None if error == version.error else "error"
    use.held, use.headers = version.digests, version.headers
    if held == version.digests and not error:
        return None
    if headers is None:
        return "code" if _header_digests(held) == _header_digests(version.digests) else "layout"
    pipelines = [_header_digests(each)[len(headers) :] for each in (held, version.digests)]
    is_alike = pipelines[0] == pipelines[1] and not layout_differences(headers, version.headers)
    return "code" if is_alike else "layout"


def _header_digests(digests: bytes) -> list[bytes]:
    return [digests[at : at + DIGEST_SIZE] for at in range(DIGEST_SIZE, len(digests), 2 * DIGEST_SIZE)]
