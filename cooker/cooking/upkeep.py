"""Tends the local cache."""

from contextlib import closing

from cooker.base.errors import ProjectError
from cooker.cooking.store.cache import Cache, CacheStats
from cooker.project.config import Config, checked, parse_size


def cache_stats(config: Config) -> CacheStats:
    config = checked(config)
    with closing(Cache(config.cache, config.cache_limit, read_only=True)) as cache:
        return cache.stats()


def prune_cache(config: Config, limit: int | str) -> None:
    """Evicts what was used longest ago, until at most `limit` is left: a number of bytes, or text such as `500 MB`."""
    config, size = checked(config), parse_size(limit) if isinstance(limit, str) else limit
    if size is None:
        raise ProjectError(f"the limit must be a size, such as 110000 or 500MB, not '{limit}'")
    with closing(Cache(config.cache, config.cache_limit)) as cache:
        cache.prune(size)
