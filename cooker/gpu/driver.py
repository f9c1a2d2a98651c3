"""The Vulkan loader, an instance, and the physical device that answers for a target."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_uint32
from functools import cache
from typing import Any

from cooker.base.errors import CookerError
from cooker.gpu import registry as vk
from cooker.gpu import targets
from cooker.gpu.structure import Handle, Structure

STATISTICS = "VK_KHR_pipeline_executable_properties"

_LOADER = {"win32": "vulkan-1.dll", "darwin": "libvulkan.1.dylib"}.get(sys.platform, "libvulkan.so.1")
_NEWEST_MINOR = 4


class Unmeasurable(CookerError):
    """This driver cannot measure one pipeline. It may still measure others."""


def checked(function: Any, *arguments: object) -> None:
    if (result := function(*arguments)) < 0:
        raise Unmeasurable(f"{function.__name__} failed with VkResult {result}")


def listed(function: Any, kind: Any, *arguments: object) -> Any:
    """Returns the array that a Vulkan function lists. It asks first for the count, and then for the items."""
    checked(function, *arguments, byref(count := c_uint32()), None)
    items = (kind * count.value)(*(kind() for _ in range(count.value)))
    checked(function, *arguments, byref(count), items)
    return items


class PhysicalDevice:
    def __init__(self, loader: ctypes.CDLL, handle: Handle) -> None:
        self.loader, self.handle = loader, handle
        extensions = listed(loader.vkEnumerateDeviceExtensionProperties, vk.ExtensionProperties, handle, None)
        self.extensions: set[str] = {each.extensionName.decode() for each in extensions}
        self.properties = self._ask(None).properties
        driver, waves = vk.PhysicalDeviceDriverProperties(), vk.PhysicalDeviceSubgroupSizeControlProperties()
        for extension, more in (("VK_KHR_driver_properties", driver), ("VK_EXT_subgroup_size_control", waves)):
            if extension in self.extensions:
                self._ask(more)
        self.wave_sizes = range(waves.minSubgroupSize, waves.maxSubgroupSize + 1)
        self.name: str = self.properties.deviceName.decode(errors="replace")
        self.driver: str = driver.driverInfo.decode(errors="replace")
        self.version = f"1.{min(self.properties.apiVersion >> 12 & 0x3FF, _NEWEST_MINOR)}"

    def _ask(self, more: Structure | None) -> Structure:
        answer = vk.PhysicalDeviceProperties2(pNext=more)
        self.loader.vkGetPhysicalDeviceProperties2(self.handle, byref(answer))
        return answer


@cache
def open_driver(target: str) -> PhysicalDevice:
    """Returns the physical device for the target. If several would do, it prefers a discrete GPU."""
    targets.select(target)
    application = vk.ApplicationInfo(pApplicationName="shader-cooker", apiVersion=1 << 22 | _NEWEST_MINOR << 12)
    try:
        loader, info = ctypes.CDLL(_LOADER), vk.InstanceCreateInfo(pApplicationInfo=application)
        checked(loader.vkCreateInstance, byref(info), None, byref(instance := Handle()))
        with _in_silence():
            handles = listed(loader.vkEnumeratePhysicalDevices, Handle, instance)
        devices = [PhysicalDevice(loader, each) for each in handles]
    except (OSError, Unmeasurable):
        devices = []
    able = [each for each in devices if STATISTICS in each.extensions and targets.is_meant(target, each.name)]
    if not able:
        raise targets.missing(target, [each.name for each in devices])
    return max(able, key=lambda each: each.properties.deviceType == vk.PHYSICAL_DEVICE_TYPE_DISCRETE_GPU)


@contextmanager
def _in_silence() -> Iterator[None]:
    """Hides standard error.

    In each worker, RADV would complain that its null device has no PCI address, or of a family name that we only try.
    """
    with open(os.dup(2), "wb") as usual, open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(usual.fileno(), 2)
