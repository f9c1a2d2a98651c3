"""Who runs the jobs: the local pool, and a cluster if the config names one."""

from threading import Event
from typing import TYPE_CHECKING

from msgspec import Struct

from cooker import plugins
from cooker.build.executor import Executor
from cooker.build.pool import Pool
from cooker.compiler import Unit
from cooker.errors import Diagnostic
from cooker.project.config import Config

if TYPE_CHECKING:
    from cooker.build.cluster import Cluster

_EARLY_WORKERS = 4  # started before the amount of work is known; the others start when it is
_SMALLEST_SHADER = "float4 main ( ) : SV_Target { return 0 ; }"


class _WarmUp(Struct, frozen=True):
    """A compiler's first run takes many times as long as a later one."""

    compiler: plugins.Plugin

    def run(self) -> None:
        compiler = self.compiler.load()
        compiler.preprocess("", "pixel", 1, lambda *include: None)
        compiler.compile(Unit(_SMALLEST_SHADER.replace(" ", "\n"), "pixel", "main", False, 1, "d3d", False))


class Workforce:
    def __init__(self, config: Config, low_priority: bool) -> None:
        self._settings = _settings(config)
        self._cluster: Cluster | None = None
        self._is_warm = False
        if config.cluster:
            from cooker.build import cluster

            self._cluster = cluster.Cluster(config.cluster, config.timeout)
        self.local = Pool(config.jobs, config.timeout, low_priority)
        self.remote: Executor = self._cluster or self.local
        self.local.start(_EARLY_WORKERS)

    @property
    def warnings(self) -> list[Diagnostic]:
        return self._cluster.warnings if self._cluster else []

    def suits(self, config: Config) -> bool:
        return self._settings == _settings(config)

    def warm_up(self, compiler: str, cancel: Event) -> None:
        if not self._is_warm:
            self._is_warm = True
            list(self.local.run([_WarmUp(plugins.find("compilers", compiler))] * _EARLY_WORKERS, cancel))

    def close(self) -> None:
        self.local.close()
        self.remote.close()


def _settings(config: Config) -> object:
    return config.jobs, config.timeout, config.cluster
