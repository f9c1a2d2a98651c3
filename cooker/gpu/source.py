"""Everything that a driver needs to compile a permutation."""

from msgspec import Struct

from cooker.model.header import Header
from cooker.model.pipeline import Pipeline


class PipelineSource(Struct, frozen=True):
    modules: dict[str, bytes]
    headers: dict[str, Header]
    """The headers and the modules are both keyed by the stages' labels."""
    pipeline: Pipeline
    constants: tuple[tuple[int, int], ...]
    """For each specialized axis, the constant's id and the bits of its value."""

    @property
    def needs(self) -> frozenset[str]:
        of_stages = (need for each in self.headers.values() for need in (each.vulkan, *each.requires))
        return frozenset((*of_stages, *self.pipeline.requires))
