"""Who runs the jobs: the local pool, and a cluster if the config names one."""

from cooker.build.executor import Executor
from cooker.build.pool import Pool
from cooker.project.config import Config

_EARLY_WORKERS = 4  # started before the amount of work is known; the others start when it is


class Workforce:
    def __init__(self, config: Config, low_priority: bool) -> None:
        self._settings = _settings(config)
        self.local = Pool(config.jobs, config.timeout, low_priority)
        self.remote: Executor = self.local
        if config.cluster:
            from cooker.build.cluster import Cluster

            self.remote = Cluster(config.cluster, config.timeout)
        self.local.start(_EARLY_WORKERS)

    def suits(self, config: Config) -> bool:
        return self._settings == _settings(config)

    def close(self) -> None:
        self.local.close()
        self.remote.close()


def _settings(config: Config) -> object:
    return config.jobs, config.timeout, config.cluster
