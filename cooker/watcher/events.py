"""What the watcher tells its caller."""

from typing import Literal

from msgspec import Struct

from cooker.cooking.result import CookResult


class WatchEvent(Struct, frozen=True):
    """More kinds may come: ignore those that you do not know."""

    event: Literal["cooking", "cooked", "listening", "reloaded", "notice"]
    result: CookResult | None = None
    """Of `cooked`, which ends each pass that was not cancelled."""
    port: int | None = None
    """Of `listening`."""
    shader: str | None = None
    """Of `reloaded`, as are the next two."""
    defines: dict[str, str] | None = None
    kind: Literal["code", "layout", "error"] | None = None
    message: str | None = None
    """Of `notice`."""
