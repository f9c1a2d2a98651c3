"""The public functions that cook, and those that tend the cache."""

from contextlib import closing

from cooker.build.builder import Builder
from cooker.build.cache import Cache, CacheStats
from cooker.build.result import CookResult, Progress
from cooker.project.config import Config


def cook(config: Config, *, dry_run: bool = False, progress: Progress | None = None) -> CookResult:
    """Brings the config's bundles up to date. A faulty shader or manifest is reported in the result, not raised."""
    with closing(Builder()) as builder:
        return builder.cook(config, dry_run, progress)


def cache_stats(config: Config) -> CacheStats:
    with closing(Cache(config.cache, config.cache_limit, read_only=True)) as cache:
        return cache.stats()


def prune_cache(config: Config, limit: int) -> None:
    """Evicts what was used longest ago, until at most `limit` bytes are left."""
    with closing(Cache(config.cache, config.cache_limit)) as cache:
        cache.prune(limit)
