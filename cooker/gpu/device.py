"""A Vulkan device with only the features that a pipeline requires, since others, such as robustness, add code."""

import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from ctypes import CFUNCTYPE, addressof, byref, c_float, c_int32, c_uint32, c_void_p
from typing import Any

from cooker.gpu import registry as vk
from cooker.gpu.driver import PhysicalDevice, Unmeasurable, checked
from cooker.gpu.structure import Handle, Structure

# These needs are properties rather than features, so there is nothing to enable. AMD, Intel and NVIDIA have them.
_PROPERTY = re.compile(r"VK_SUBGROUP_FEATURE_\w+|shader(Denorm|SignedZero|RoundingMode)\w+")


class Device:
    def __init__(self, physical: PhysicalDevice, needs: Iterable[str]) -> None:
        self.physical = physical
        self._extensions: set[str] = set()
        self._features: dict[int, _Features] = {}
        self._garbage = ExitStack()
        for need in ("pipelineExecutableInfo", *needs):
            ways = (need, *(other for name, other in vk.SUBSTITUTES if name == need))
            if not (_PROPERTY.fullmatch(need) or any(map(self._enable, ways))):
                raise Unmeasurable(f"the driver lacks {'Vulkan ' if need[0].isdigit() else ''}{need}")
        self._enable_extension("VK_KHR_portability_subset")  # Vulkan demands this of a device that has it
        chain = None
        for each in self._features.values():
            chain = each.in_front_of(chain)
        queue = vk.DeviceQueueCreateInfo(pQueuePriorities=[c_float(1)])
        info = vk.DeviceCreateInfo(
            pNext=chain, pQueueCreateInfos=[queue], ppEnabledExtensionNames=sorted(self._extensions)
        )
        self.handle = Handle()
        checked(physical.loader.vkCreateDevice, physical.handle, byref(info), None, byref(self.handle))

    def function(self, name: str) -> Any:
        find = self.physical.loader.vkGetDeviceProcAddr
        find.restype = c_void_p
        function: Any = CFUNCTYPE(c_int32)(find(self.handle, name.encode()))
        function.argtypes, function.__name__ = None, name
        return function

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Destroys, at the end of the `with` block, the objects that were created in it."""
        with self._garbage:
            yield

    def create(self, kind: str, info: Structure) -> Handle:
        return self._create(f"vkCreate{kind}", kind, byref(info))

    def create_pipeline(self, call: str, info: Structure) -> Handle:
        """Creates a pipeline without a pipeline cache and, for ray tracing, without a deferred operation."""
        unused = [Handle()] * (2 if "RayTracing" in call else 1)
        return self._create(call, "Pipeline", *unused, 1, byref(info))

    def _create(self, call: str, kind: str, *arguments: object) -> Handle:
        checked(self.function(call), self.handle, *arguments, None, byref(made := Handle()))
        self._garbage.callback(self.function(f"vkDestroy{kind}"), self.handle, made, None)
        return made

    def _enable(self, way: str) -> bool:
        if way in vk.FEATURES:
            return self._enable_feature(way)
        if way == "VK_EXT_shader_viewport_index_layer" and self.physical.version >= "1.2":
            return self._enable_feature("shaderOutputLayer") and self._enable_feature("shaderOutputViewportIndex")
        return self._enable_extension(way) or (way[0].isdigit() and way <= self.physical.version)

    def _enable_feature(self, name: str) -> bool:
        """Enables the feature in the first of its structures that the device has.

        A Vulkan version's structure comes first, since it must not be chained with those of the extensions it took in.
        """
        for structure, at, count, provider in vk.FEATURES[name]:
            if self._enable(provider):
                if not _Features(structure, count).of(self.physical)[at]:
                    return False
                self._features.setdefault(structure, _Features(structure, count)).booleans[at] = True
                return True
        return False

    def _enable_extension(self, name: str) -> bool:
        if name in self.physical.extensions - self._extensions:
            self._extensions.add(name)
            for needed in (needed for each, needed in vk.DEPENDENCIES if each == name):
                self._enable_extension(needed)
        return name in self._extensions


class _Features:
    """Any of Vulkan's structures of features. Each consists of an sType, a pNext and booleans."""

    def __init__(self, structure: int, count: int) -> None:
        self._words = (c_uint32 * (5 + count))(structure)
        self._head = vk.BaseOutStructure.from_buffer(self._words)
        self.booleans = (c_uint32 * count).from_buffer(self._words, 16)

    def in_front_of(self, chain: Structure | None) -> Structure:
        self._head.pNext = addressof(chain) if chain else None
        return self._head

    def of(self, physical: PhysicalDevice) -> list[int]:
        is_first = self._head.sType == vk.PhysicalDeviceFeatures2.TYPE
        asked = self._head if is_first else vk.PhysicalDeviceFeatures2(pNext=self._head)
        physical.loader.vkGetPhysicalDeviceFeatures2(physical.handle, byref(asked))
        return list(self.booleans)
