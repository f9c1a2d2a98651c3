"""The jobs that a worker runs on its driver. A worker keeps its driver loaded, so it serves only one target."""

from collections.abc import Callable
from functools import cache
from typing import TypeVar

from msgspec import Struct

from cooker.base.errors import PluginError
from cooker.base.hashing import key_of
from cooker.gpu import targets
from cooker.gpu.cost import GpuCost
from cooker.gpu.device import Device
from cooker.gpu.driver import open_driver
from cooker.gpu.executables import Executables
from cooker.gpu.pipeline import create_pipeline
from cooker.gpu.source import PipelineSource

_Answer = TypeVar("_Answer")


class Identity(Struct, frozen=True):
    description: str
    key: bytes
    """The key changes with the driver's build and settings."""


class IdentifyJob(Struct, frozen=True):
    target: str

    def run(self) -> Identity | str:
        """Returns the driver's identity, or a message that says why there is no driver."""
        try:
            device = open_driver(self.target)
        except PluginError as error:
            return error.diagnostic.message
        build = device.properties.driverVersion, bytes(device.properties.pipelineCacheUUID)
        name = device.name if self.target == targets.DEVICE else self.target
        return Identity(
            f"{name}, {device.driver}", key_of(device.name, device.driver, build, ascii(targets.settings()))
        )


class CostJob(Struct, frozen=True):
    target: str
    source: PipelineSource

    def run(self) -> dict[str, GpuCost]:
        return _ask(self.target, self.source, False, Executables.cost)


class MachineCodeJob(Struct, frozen=True):
    target: str
    source: PipelineSource

    def run(self) -> dict[str, str]:
        return _ask(self.target, self.source, True, Executables.machine_code)


def _ask(
    target: str, source: PipelineSource, keeps_code: bool, question: Callable[[Executables, str], _Answer]
) -> dict[str, _Answer]:
    device = _device(target, source.needs)
    with device.scope():
        programs = Executables(device, create_pipeline(device, source, keeps_code))
        return {label: question(programs, label) for label in source.headers}


@cache
def _device(target: str, needs: frozenset[str]) -> Device:
    return Device(open_driver(target), sorted(needs))
