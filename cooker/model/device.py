"""A device that a project must run on."""

import os
import re
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from cooker.base.hashing import key_of


class Device(Struct, frozen=True, eq=False, dict=True):
    """All that one profile guarantees, with what the Vulkan specification adds to it."""

    name: str
    """How messages name it: the profile and its file, or the file alone if it has the profile's name."""
    vulkan: str
    offers: frozenset[str]
    """The names of its extensions, features and properties, and the phrases of `cooker.devices.phrases`."""
    limits: dict[str, float]

    @cached_property
    def key(self) -> bytes:
        """Returns a digest of all that a verdict depends on."""
        return key_of(self.vulkan, sorted(self.offers), sorted(self.limits.items()))


def split_profile(entry: Path) -> tuple[Path, str | None]:
    """Splits an entry of `devices`, such as `roadmap.json#VP_KHR_roadmap_2024`, into its file and its profile."""
    match = re.fullmatch(r"(.*?\.json)#(.*)", str(entry), re.IGNORECASE | re.DOTALL)
    file, name = (match[1], match[2].replace(os.sep, "/")) if match else (str(entry), None)
    return Path(os.path.abspath(file)), name
