"""The images, samplers and buffers of the lowered form. Their bindings and offsets are set later, in the SPIR-V."""

from enum import Enum, auto

from msgspec import Struct as Record

from cooker.lowered.types import Path, Scalar, Struct
from cooker.spirv.enums import Dim


class Resource(Record, eq=False, kw_only=True):
    name: str
    """The name that the stage's header shows."""
    path: Path
    count: int | None = None
    """The length of an array of resources. It is 0 for an unbounded array, and None for a single resource."""


class Image(Resource, kw_only=True):
    scalar: Scalar
    dimension: Dim
    is_arrayed: bool
    is_multisampled: bool
    is_storage: bool
    has_sampler: bool = False
    """Whether the image is a combined image sampler."""
    attachment: int | None = None
    """The index of a subpass input."""


class Sampler(Resource, kw_only=True):
    pass


class Scene(Resource, kw_only=True):
    """An acceleration structure."""


class RayQuery(Resource, kw_only=True):
    """A ray query. It is not a descriptor, but like one it cannot be copied. Each invocation has its own."""


class Access(Enum):
    UNIFORM = auto()
    READ_ONLY = auto()
    WRITABLE = auto()
    RECORD = auto()
    """The shader record of a ray-tracing stage."""


class Buffer(Resource, kw_only=True):
    contents: Struct
    """The struct in the buffer.

    For a structured or byte address buffer, its one member is an array without a length.
    """
    access: Access
