"""All that a driver is given of a permutation."""

from msgspec import Struct

from cooker.model.header import Header
from cooker.model.pipeline import Pipeline


class PipelineSource(Struct, frozen=True):
    modules: dict[str, bytes]
    headers: dict[str, Header]
    """Like the modules, by the stages' labels."""
    pipeline: Pipeline
    constants: tuple[tuple[int, int], ...]
    """The id and the bits of each specialized axis."""

    @property
    def needs(self) -> frozenset[str]:
        of_stages = (need for each in self.headers.values() for need in (each.vulkan, *each.requires))
        return frozenset((*of_stages, *self.pipeline.requires))
