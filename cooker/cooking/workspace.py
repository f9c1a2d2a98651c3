"""What the steps of one cook work with. A cook with nothing to do opens, and loads, only the local cache."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from cooker.base.errors import Diagnostic
from cooker.cooking.result import Progress
from cooker.cooking.store.cache import Cache
from cooker.cooking.workers.workers import Workers
from cooker.project.config import Config

if TYPE_CHECKING:
    from cooker.cooking.store.results import Results
    from cooker.cooking.store.spool import Spool


class Workspace:
    def __init__(
        self, config: Config, workers: Workers, dry_run: bool = False, progress: Progress | None = None
    ) -> None:
        self.config, self.workers, self.dry_run, self.progress = config, workers, dry_run, progress
        self.runs: Counter[str] = Counter()
        """How many jobs have run, by the name of their class."""
        self.seconds: dict[str, float] = defaultdict(float)
        """The seconds spent so far in each phase."""
        self._warnings: list[Diagnostic] = []
        self._opened = ExitStack()
        self.cache = self._opened.enter_context(closing(Cache(config.cache, config.cache_limit, read_only=dry_run)))

    @cached_property
    def results(self) -> "Results":
        from cooker.cooking.store.results import Results

        results = Results(self.cache, self.config.shared_cache, self.config.shared_cache_read_only)

        @self._opened.callback
        def upload() -> None:
            if self.config.shared_cache:
                with self.timed("upload"):
                    self._warnings += results.close()

        return results

    @cached_property
    def spool(self) -> "Spool":
        from cooker.cooking.store.spool import Spool

        return self._opened.enter_context(closing(Spool()))

    @contextmanager
    def timed(self, phase: str) -> Iterator[None]:
        start = time.perf_counter()
        try:
            yield
        finally:
            self.seconds[phase] += time.perf_counter() - start

    def finish(self) -> list[Diagnostic]:
        """Closes the workspace. Returns the warnings about the caches and the cluster, which never fail a cook."""
        self.close()
        return [*self._warnings, *self.cache.warnings, *(self.workers.warnings if self.runs else ())]

    def close(self) -> None:
        self._opened.close()
