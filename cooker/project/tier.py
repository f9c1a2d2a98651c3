"""What a config says about the permutations of its manifests."""

from typing import Self

from msgspec import Struct

from cooker.project.config import Config

_Axes = tuple[tuple[str, tuple[str, ...]], ...]


class Tier(Struct, frozen=True):
    """The settings that shape a manifest's permutations. Mappings are held as pairs, so that a Tier can be hashed."""

    defines: tuple[tuple[str, str], ...] = ()
    axes: _Axes = ()
    narrow: _Axes = ()
    orders: _Axes = ()

    @classmethod
    def of(cls, config: Config) -> Self:
        return cls(
            tuple(config.defines.items()),
            tuple(config.axes.items()),
            tuple(config.narrow.items()),
            tuple(config.orders.items()),
        )
