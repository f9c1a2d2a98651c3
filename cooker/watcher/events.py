"""What the watcher tells its caller."""

from typing import Literal

from msgspec import Struct

from cooker.cooking.result import CookResult


class WatchEvent(Struct, frozen=True):
    """One event of the watcher. Later versions may add kinds of event, so ignore those that you do not know."""

    event: Literal["cooking", "cooked", "listening", "reloaded", "notice"]
    result: CookResult | None = None
    """The result of the pass, in a `cooked` event. Such an event ends each pass that was not cancelled."""
    port: int | None = None
    """The port that engines can connect to, in a `listening` event."""
    shader: str | None = None
    """The shader's name, in a `reloaded` event. That event also has `defines` and `kind`."""
    defines: dict[str, str] | None = None
    kind: Literal["code", "layout", "error"] | None = None
    message: str | None = None
    """The text of a `notice` event."""
