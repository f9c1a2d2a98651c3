"""Defines a stage's header, which is all that a runtime must know of a module. docs/headers.md has each field."""

from msgspec import Struct


class Record(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """The base of the header's types. A field is left out of msgpack and JSON while it has its default value."""


class Member(Record, frozen=True, kw_only=True):
    name: str
    type: str
    rows: int = 1
    columns: int = 1
    offset: int
    size: int
    used: bool
    array: tuple[int, ...] = ()
    array_stride: int | None = None
    row_major: bool | None = None
    matrix_stride: int | None = None
    struct: str | None = None
    members: tuple["Member", ...] = ()
    bit_offset: int | None = None
    bit_width: int | None = None


class Descriptor(Record, frozen=True, kw_only=True):
    name: str
    set: int
    binding: int
    count: int
    descriptor_type: str
    register: str | None
    space: int
    kind: str
    writable: bool = False
    arrayed: bool = False
    multisampled: bool = False
    sampled_type: str | None = None
    format: str | None = None
    input_attachment_index: int | None = None
    counter_of: str | None = None
    size: int | None = None
    stride: int | None = None
    struct: str | None = None
    members: tuple[Member, ...] = ()
    sampler: str | None = None
    sampler_register: str | None = None
    sampler_space: int = 0
    compares: bool = False
    immutable: bool = False
    pinned: bool = False


class PushConstants(Record, frozen=True, kw_only=True):
    name: str
    size: int
    members: tuple[Member, ...]


class SpecializationConstant(Record, frozen=True, kw_only=True):
    name: str
    id: int
    type: str
    size: int
    default: bool | int | float


class Varying(Record, frozen=True, kw_only=True):
    """One location of a stage's inputs or outputs."""

    semantic: str
    location: int
    format: str
    patch: bool = False
    index: int = 0
    stream: int = 0


class VertexAttribute(Record, frozen=True, kw_only=True):
    """One location of the vertex that a vertex stage declares."""

    semantic: str
    location: int
    format: str
    offset: int
    used: bool


class Capture(Record, frozen=True, kw_only=True):
    """An output that is written to a transform feedback buffer."""

    semantic: str
    offset: int
    format: str


class CaptureBuffer(Record, frozen=True, kw_only=True):
    buffer: int
    stream: int
    stride: int
    captures: tuple[Capture, ...]


class DescriptorCounts(Record, frozen=True, kw_only=True):
    """The number of image infos, buffer infos and texel buffer views that it takes to write all descriptors."""

    images: int
    buffers: int
    texel_buffers: int


class SlotMasks(Record, frozen=True, kw_only=True):
    """The registers of space 0 that a stage uses, as bit masks. Each pair covers slots 0 to 63, and then 64 to 127."""

    b: tuple[int, int]
    t: tuple[int, int]
    s: tuple[int, int]
    u: tuple[int, int]


class Header(Record, frozen=True, kw_only=True):
    entry_point: str
    vulkan: str
    requires: tuple[str, ...]
    descriptors: tuple[Descriptor, ...]
    descriptor_counts: DescriptorCounts
    slot_masks: SlotMasks
    push_constants: PushConstants | None
    specialization_constants: tuple[SpecializationConstant, ...]
    inputs: tuple[Varying, ...]
    outputs: tuple[Varying, ...]
    builtin_inputs: tuple[str, ...]
    builtin_outputs: tuple[str, ...]
    workgroup_size: tuple[int, int, int] | None
    patch_control_points: int | None
    input_primitive: str | None
    wave_size: int | None
    y_flipped: bool
    shared_memory: int = 0
    output_vertices: int | None = None
    stream_output: tuple[CaptureBuffer, ...] = ()
    shader_record: PushConstants | None = None
    payload_size: int = 0
    attribute_size: int = 0
    callable_data_size: int = 0
    addressed_structs: tuple[PushConstants, ...] = ()
    output_primitives: int = 0
    vertex_attributes: tuple[VertexAttribute, ...] = ()
    vertex_stride: int = 0
