"""Runs jobs, but only those whose result is not known: equal jobs run once, and cached ones not at all."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from threading import Event
from typing import Protocol, TypeVar

import zstandard
from msgspec import DecodeError, msgpack

from cooker.build.cache import Cache
from cooker.build.executor import Batch, Crash, Executor, Job

Result = TypeVar("Result")

_MAX_ENTRY = 256 << 20
_BATCHES, _MAX_BATCH = 64, 16


class SharedCache(Protocol):
    destination: str | None
    """Where results go, unless it is read-only."""

    def get_many(self, keys: Sequence[bytes]) -> dict[bytes, bytes]: ...
    def offer(self, key: bytes, value: bytes, is_new: bool) -> None: ...


class Runner:
    def __init__(
        self, local: Executor, remote: Executor, cache: Cache, shared: SharedCache | None, cancel: Event
    ) -> None:
        self.runs: Counter[str] = Counter()
        """By the job's class."""
        self.seconds: dict[str, float] = defaultdict(float)
        self.shares_with = shared.destination if shared else None
        self.on_progress: Callable[[float], None] = lambda fraction: None
        self._local, self._remote, self._cache, self._shared, self._cancel = local, remote, cache, shared, cancel
        self._zstd = zstandard.ZstdCompressor(level=1)
        self._unzstd = zstandard.ZstdDecompressor()

    @contextmanager
    def timed(self, phase: str) -> Iterator[None]:
        start = time.perf_counter()
        try:
            yield
        finally:
            self.seconds[phase] += time.perf_counter() - start

    def run_here(self, jobs: Sequence[Job[Result]]) -> list[Result | Crash]:
        """On this machine and past the cache, for jobs that read files. They are short, so they travel in batches."""
        size = min(len(jobs) // _BATCHES + 1, _MAX_BATCH)
        batches = [Batch(jobs[start : start + size]) for start in range(0, len(jobs), size)]
        results: dict[int, Result | Crash] = {}
        for index, result in self._execute(self._local, batches if size > 1 else []):
            results.update(() if isinstance(result, Crash) else enumerate(result, index * size))
        alone = [index for index in range(len(jobs)) if index not in results]  # so that a crash costs one job
        results |= {alone[at]: result for at, result in self._execute(self._local, [jobs[index] for index in alone])}
        return [results[index] for index in range(len(jobs))]

    def run_cached(self, jobs: Mapping[bytes, Job[Result]], result_type: type[Result]) -> dict[bytes, Result | Crash]:
        results: dict[bytes, Result | Crash] = {**self.look_up(list(jobs), result_type)}
        missing = [key for key in jobs if key not in results]
        for index, result in self._execute(self._remote, [jobs[key] for key in missing]):
            results[missing[index]] = result
            if not isinstance(result, Crash):
                self.store(missing[index], result, share=True)
        return results

    def look_up(self, keys: Sequence[bytes], result_type: type[Result], share: bool = True) -> dict[bytes, Result]:
        found = {}
        for key in keys:
            if (entry := self._cache.get(key)) and (value := self._decode(entry, result_type)):
                found[key] = value
                if self._shared and share:
                    self._shared.offer(key, entry, is_new=False)
        if self._shared and share:
            for key, entry in self._shared.get_many([key for key in keys if key not in found]).items():
                if value := self._decode(entry, result_type):
                    found[key] = value
                    self._cache.put(key, entry)
        return found

    def store(self, key: bytes, value: object, share: bool) -> None:
        entry = self._zstd.compress(msgpack.encode(value))
        self._cache.put(key, entry)
        if self._shared and share:
            self._shared.offer(key, entry, is_new=True)

    def _execute(self, executor: Executor, jobs: Sequence[Job[Result]]) -> Iterator[tuple[int, Result | Crash]]:
        for done, (index, result) in enumerate(executor.run(jobs, self._cancel), 1):
            self.runs[type(jobs[index]).__name__] += 1
            self.on_progress(done / len(jobs))
            yield index, result

    def _decode(self, entry: bytes | None, result_type: type[Result]) -> Result | None:
        try:
            if entry and 0 <= zstandard.frame_content_size(entry) <= _MAX_ENTRY:
                return msgpack.decode(self._unzstd.decompress(entry), type=result_type)
        except (DecodeError, zstandard.ZstdError, RecursionError):
            pass
        return None
