"""Which driver answers for a name such as `navi21`, and what to install if none does."""

import os
import re
import sys

from cooker.base.errors import PluginError, suggest

DEVICE = "device"
# A user may name other families too. This list only serves the suggestions in error messages.
FAMILIES = ("polaris10", "vega10", "renoir", "navi10", "navi21", "vangogh", "gfx1100", "navi31", "gfx1201")
_BY_NUMBER = {"gfx803": "polaris10", "gfx900": "vega10", "gfx1010": "navi10", "gfx1030": "navi21", "gfx1033": "vangogh"}
_RENAMED = {"gfx1100": "navi31", "gfx1101": "navi32", "gfx1102": "navi33"}  # renamed between Mesa 22.3 and 25.0

_INSTALL = (
    "install Mesa's RADV: mesa-vulkan-drivers on Debian, Ubuntu and Fedora, or vulkan-radeon on Arch. It needs no GPU"
    if sys.platform == "linux"
    else "Mesa's RADV runs on Linux only: install mesa-vulkan-drivers under WSL and run this there, or use 'device'"
)
_CHOOSING_DRIVERS = ("VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_LOADER_DRIVERS_SELECT", "VK_LOADER_DRIVERS_DISABLE")


def names_of(target: str) -> list[str]:
    """Returns the family's names to try in turn, since each version of Mesa knows only one of them."""
    if not re.fullmatch(r"\w{1,32}", name := target.lower(), re.ASCII):
        raise unknown(target)
    name = _BY_NUMBER.get(name, name)
    return [name, *(one if other == name else other for one, other in _RENAMED.items() if name in (one, other))]


def select(target: str) -> None:
    """Tells Mesa which family to compile for. Call it before this process loads Vulkan."""
    if target != DEVICE:
        # Mesa 26.2 has no null device any more. Its drm-shim, if the user preloads that, reads the second name.
        os.environ.update(RADV_FORCE_FAMILY=target, AMDGPU_GPU_ID=target, MESA_SHADER_CACHE_DISABLE="true")
        os.environ["RADV_PERFTEST"] = os.environ.get("RADV_PERFTEST", "") + ",rt"  # optional in Mesa 22.3


def settings() -> list[tuple[str, str]]:
    """Returns the environment variables that may change what a driver compiles."""
    return sorted(each for each in os.environ.items() if re.match(r"RADV_|ACO_|AMD_|NIR_|INTEL_|ANV_", each[0]))


def is_meant(target: str, device_name: str) -> bool:
    """Says whether the device is the target. A driver that ignores the family would offer the machine's own GPU."""
    return target == DEVICE or f"radv {target})" in device_name.lower()


def unknown(target: str) -> PluginError:
    advice = "a newer one can" if target.lower() in FAMILIES else suggest(target, [*FAMILIES, DEVICE])
    return PluginError(f"this Mesa cannot compile for a GPU family '{target}'; {advice}")


def missing(target: str, unfit_devices: list[str]) -> PluginError:
    """Returns the error for a target that no device can serve, which says what to install."""
    if target == DEVICE:
        message = (
            "no Vulkan device reports what its compiler makes (VK_KHR_pipeline_executable_properties): install your "
            "GPU's driver and the Vulkan loader, or name an AMD family such as navi21, which needs no GPU"
        )
    else:
        message = f"no Vulkan driver compiles for {target}: {_INSTALL}"
        if sys.platform == "linux":
            message += ". A Mesa as new as 26.2 also needs its libamdgpu_noop_drm_shim.so in LD_PRELOAD"
    message += f". Found only {', '.join(unfit_devices)}" if unfit_devices else ""
    limiting = [name for name in _CHOOSING_DRIVERS if os.environ.get(name)]
    return PluginError(message + (f". {limiting[0]} is set, and may hide a driver" if limiting else ""))
