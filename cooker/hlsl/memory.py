"""Bounds what a worker remembers of the declarations that it has seen.

One function can be a thousand times the size of another. So the bound is on the tokens that were checked.
"""

import gc
from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar, cast

MAX_TOKENS = 400_000  # This many tokens take about 100 MB.

_MAX_ENTRIES = 8192  # This is the limit for each table.
# This much text that is only kept takes about as much room as one token that is checked.
_CHARACTERS_FOR_A_TOKEN = 100

Function = TypeVar("Function", bound=Callable[..., object])

_ways_to_forget: list[Callable[[], None]] = []
_tokens = 0


def remembered(function: Function) -> Function:
    cached = lru_cache(maxsize=_MAX_ENTRIES)(function)
    _ways_to_forget.append(cached.cache_clear)
    return cast(Function, cached)


def count_tokens(count: int) -> None:
    global _tokens
    _tokens += count


def count_text(text: str) -> None:
    count_tokens(len(text) // _CHARACTERS_FOR_A_TOKEN)


def forget_if_full() -> None:
    """Empties all tables if they hold too much. Call this only between two stages."""
    global _tokens
    if _tokens > MAX_TOKENS:
        _tokens = 0
        for forget in _ways_to_forget:
            forget()
        gc.collect()
