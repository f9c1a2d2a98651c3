"""What a source says and SPIR-V does not carry, or not reliably. The core lays a module out by these."""

import string
from typing import Literal

from msgspec import Struct

from cooker.model.header import PushConstants
from cooker.model.options import Slot

GLOBALS = "$Globals"
COUNTER_SUFFIX = "@count"
ROOT_SIGNATURE = "[RootSignature]"  # as a subject

ORDERED = "RasterizerOrdered"  # what the type of such a view starts with
_INDEX_DIGITS = 9


class Register(Struct, frozen=True):
    kind: str
    """b, t, s or u."""
    slot: int

    def __str__(self) -> str:
        return f"{self.kind}{self.slot}"


class BitField(Struct, frozen=True):
    name: str
    kind: str
    """int, uint or bool."""
    offset: int
    width: int


class MemberFacts(Struct, frozen=True, omit_defaults=True):
    is_bool: bool = False
    row_major: bool = False
    packoffset: int | None = None
    struct: str | None = None
    members: dict[str, "MemberFacts"] = {}
    is_minimum: bool | None = None
    """Whether it has a type such as `min16float`. None where that does not count: in a struct, and for an array."""
    bit_fields: tuple[BitField, ...] = ()
    """All that share this member's word."""
    type: str = ""
    """As HLSL spells it."""
    leads: bool = False
    """Whether the members after it follow its offset, as they do a `vk::offset`. Else they follow all offsets."""
    is_float: bool = False
    """The module may still hold it as a uint, so that atomic operations can work on its bits."""
    odd_matrix: tuple[int, int] | None = None
    """The rows and columns of a matrix that SPIR-V has no type for. The module holds it as vectors."""
    is_in_struct: bool = False
    """Whether such a matrix is a struct's member. DXIL places it by other rules there than directly in a cbuffer."""


class ResourceFacts(Struct, frozen=True, omit_defaults=True):
    kind: str
    """As in a header. A texture's dimension is left to the SPIR-V."""
    register_kind: str
    register: Register | None = None
    space: int = 0
    count: int = 1
    binding: Slot | None = None
    push_constant: bool = False
    image_format: str | None = None
    contents: MemberFacts = MemberFacts()
    """Of the cbuffer, or of one element."""
    type: str = ""
    """As HLSL spells it, without its array."""
    descriptor_type: str = ""
    combined: bool = False
    """Whether it has `vk::combinedImageSampler`."""
    counter_binding: int | None = None
    heap: Literal["resources", "samplers"] | None = None
    """Of an array that stands for a descriptor heap."""
    is_record: bool = False
    """Whether it is a ray-tracing shader's record."""
    coherent: bool = False
    declared_after: int = 0
    """Of `$Globals`: how many resources stand before its first member."""


class DeclaredInput(Struct, frozen=True, array_like=True):
    """One location of the vertex that a vertex stage declares."""

    semantic: str
    kind: str
    """float, int, uint or bool."""
    width: int
    """The bytes of one component in the vertex buffer."""
    columns: int
    variable: int
    """Inputs with the same number are the rows of one variable in the module, so their locations follow each other."""
    location: int | None
    """The first row of a variable has the location that the source gives, if any."""


class Facts(Struct, frozen=True, omit_defaults=True):
    resources: dict[str, ResourceFacts] = {}
    """By name, in the order of declaration."""
    pinned: tuple[str, ...] = ()
    """The varyings whose location the source gives, each as a `varying_subject`."""
    patch_control_points: int | None = None
    """The size of the InputPatch or OutputPatch that the stage takes."""
    wave_size: int | None = None
    from_source: bool = True
    """False for ready-made SPIR-V, whose buffer offsets and image formats stay as they are."""
    non_uniform: bool = False
    """Whether each computed index into an array of descriptors is to count as `NonUniformResourceIndex`."""
    root_signature: str | None = None
    transposed: tuple[str, ...] = ()
    """The semantics of outputs that hold a row of a matrix, where Direct3D has a column."""
    is_all_precise: bool = False
    """Whether all arithmetic is to count as `precise`, because the compiler does not say which part is."""
    shades_samples: bool = False
    """Whether a pixel stage declares `SV_SampleIndex` or a `sample` input, used or not."""
    has_sample_position: bool = False
    """Whether its `SV_Position` is such an input."""
    max_tess_factor: float | None = None
    addressed: tuple[PushConstants, ...] | None = None
    """The structs that the code reaches through buffer addresses. None leaves it to the module's types to tell."""
    incoming_size: int = 0
    """The bytes of the payload or the callable data that a ray-tracing stage is given, used or not."""
    needs_quads: bool = False
    """Whether the quad operations of a compute stage work on squares of threads, as from Shader Model 6.6 on."""
    vertex: tuple[DeclaredInput, ...] = ()
    """All attributes of a vertex stage in the order of declaration, read or not. If empty, the module's inputs tell."""


def varying_subject(semantic: str, output: bool, patch: bool) -> str:
    return f"{'patch ' if patch else ''}{'output' if output else 'input'} {semantic}"


def split_semantic(semantic: str) -> tuple[str, int]:
    """Its name in upper case, and its index."""
    name = semantic[: max(len(semantic.rstrip(string.digits)), len(semantic) - _INDEX_DIGITS)]
    return name.upper(), int(semantic[len(name) :] or 0)
