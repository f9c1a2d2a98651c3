"""Has a driver compile cooked permutations: in workers, once for each distinct pipeline, and through the cache."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from threading import Event
from typing import Self

from msgspec import msgpack

from cooker.base import toolchain
from cooker.base.errors import CookerError, PluginError
from cooker.base.hashing import key_of
from cooker.bundle.reader import Permutation
from cooker.cooking.result import Progress
from cooker.cooking.store.cache import Cache
from cooker.cooking.workers.job import Crash
from cooker.cooking.workers.pool import Pool
from cooker.cooking.workspace import Workspace
from cooker.gpu import targets
from cooker.gpu.cost import GpuCost
from cooker.gpu.jobs import CostJob, IdentifyJob, Identity, MachineCodeJob
from cooker.gpu.source import PipelineSource
from cooker.project.config import Config, checked

Costs = dict[str, GpuCost]
"""The cost of each stage of one permutation."""

_WINDOW = 256  # this many pipelines are in flight at once
_MAX_CRASHES = 16  # measuring ends after this many crashes in a row, since each costs the start of two workers


class Gpu:
    """A GPU to measure permutations on: an AMD family such as `navi21`, or `device`. Close it to end its workers."""

    def __init__(self, target: str, config: Config | None = None, *, progress: Progress | None = None) -> None:
        """Only the config's cache, `jobs` and `timeout` are used. `progress` counts pipelines."""
        self._config, self._progress = checked(config or Config(cache=None)), progress
        self._cancel = Event()
        self._cache: Cache | None = None
        self._target, self._pool, self._identity = self._connect(target)
        self.description = self._identity.description
        """Names the target and its driver."""
        self.compiled = 0
        """The number of pipelines that the driver has been given so far."""
        self._keys: dict[object, bytes] = {}
        self._known: dict[bytes, Costs] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._pool.close()

    def measure(self, permutations: Iterable[Permutation]) -> list[Costs]:
        """Returns the costs of the permutations, in their order.

        Permutations with the same pipeline share their result. One that fails has an `error` in each stage.
        """
        keys: list[bytes] = []
        new: dict[bytes, Permutation] = {}
        for each in permutations:
            keys.append(key := self._key(each))
            if key not in self._known:
                new.setdefault(key, each)
        if new:
            own = Cache(self._config.cache, self._config.cache_limit)
            with closing(own):
                cache = self._cache or own
                self._compile(dict(self._not_cached(new, cache)), cache)
        return [self._known[key] for key in keys]

    def machine_code(self, permutation: Permutation) -> dict[str, str]:
        """Returns the machine code of each stage. The result is empty if the driver shows none."""
        [(_, result)] = self._pool.run([MachineCodeJob(self._target, _source(permutation))], self._cancel)
        if isinstance(result, Crash):
            raise CookerError(f"no machine code for {self.description}: {result.message}")
        return result

    def _connect(self, target: str) -> tuple[str, Pool, Identity]:
        for name in targets.names_of(target):
            pool = Pool(self._config.jobs, self._config.timeout)
            [(_, identity)] = pool.run([IdentifyJob(name)], self._cancel)
            if isinstance(identity, Identity):
                return name, pool, identity
            pool.close()
            if isinstance(identity, str):
                raise PluginError(identity)
            if name == targets.DEVICE:
                raise PluginError(f"the Vulkan driver does not start: {identity.message}")
        raise targets.unknown(target)  # RADV aborts on a family that it does not know

    def _key(self, permutation: Permutation) -> bytes:
        constants = _constants(permutation)
        place = permutation._shader._stack, permutation._blobs, permutation._pipeline, constants
        if place not in self._keys:
            stages = [(label, each._digests) for label, each in permutation.stages.items()]
            self._keys[place] = key_of(
                toolchain.of_cooker(), self._identity.key, stages, permutation.pipeline, constants
            )
        return self._keys[place]

    def _not_cached(self, wanted: dict[bytes, Permutation], cache: Cache) -> Iterator[tuple[bytes, Permutation]]:
        for key, permutation in wanted.items():
            if (stored := cache.get(key)) is None:
                yield key, permutation
            else:
                self._known[key] = msgpack.decode(stored, type=Costs)

    def _compile(self, wanted: dict[bytes, Permutation], cache: Cache) -> None:
        waiting, before, crashes = iter(wanted), self.compiled, 0
        while window := list(islice(waiting, _WINDOW)):
            jobs = [CostJob(self._target, _source(wanted[key])) for key in window]
            for at, result in self._pool.run(jobs, self._cancel):
                crashes = crashes + 1 if isinstance(result, Crash) and result.is_fatal else 0
                if isinstance(result, Crash):
                    if crashes == _MAX_CRASHES:
                        advice = "try another family or driver"
                        raise CookerError(f"{self.description}, {crashes} times in a row: {result.message}: {advice}")
                    result = dict.fromkeys(jobs[at].source.headers, GpuCost(error=result.message))
                else:
                    cache.put(window[at], msgpack.encode(result))
                self._known[window[at]] = result
                self.compiled += 1
                if self._progress:
                    self._progress(self.compiled - before, len(wanted))


def gpu_of_a_cook(target: str, workspace: Workspace) -> Gpu:
    """Returns a Gpu that stops when the cook is cancelled.

    It shares the cook's cache, which a dry run leaves as it is.
    """
    gpu = Gpu(target, workspace.config, progress=workspace.progress)
    gpu._cache, gpu._cancel = workspace.cache, workspace.workers.cancel
    return gpu


def _constants(permutation: Permutation) -> tuple[tuple[int, int], ...]:
    """Returns the id and bits of each constant that the permutation's code reads. The others make no new pipeline."""
    return tuple((each.id, each.bits) for each in permutation._words if each.id in permutation._constant_ids)


def _source(permutation: Permutation) -> PipelineSource:
    stages = permutation.stages
    modules = {name: each.spirv for name, each in stages.items()}
    headers = {name: each.header for name, each in stages.items()}
    return PipelineSource(modules, headers, permutation.pipeline, _constants(permutation))
