"""Describes a device that a project must run on."""

import os
import re
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from cooker.base.hashing import key_of


class Device(Struct, frozen=True, eq=False, dict=True):
    """Everything that one Vulkan profile guarantees, including what the Vulkan specification adds to it."""

    name: str
    """The device's name in messages. It names the profile and its file, or only the file if both have the same name."""
    vulkan: str
    offers: frozenset[str]
    """The names of its extensions, features and properties, and the phrases of `cooker.devices.phrases`."""
    limits: dict[str, float]

    @cached_property
    def key(self) -> bytes:
        """Returns a digest of everything that decides whether a pipeline can run on this device."""
        return key_of(self.vulkan, sorted(self.offers), sorted(self.limits.items()))


def split_profile(entry: Path) -> tuple[Path, str | None]:
    """Splits an entry of `devices`, such as `roadmap.json#VP_KHR_roadmap_2024`, into its file and its profile."""
    match = re.fullmatch(r"(.*?\.json)#(.*)", str(entry), re.IGNORECASE | re.DOTALL)
    file, name = (match[1], match[2].replace(os.sep, "/")) if match else (str(entry), None)
    return Path(os.path.abspath(file)), name
