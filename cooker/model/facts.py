"""Holds what a source says about a stage and SPIR-V does not carry, or does not carry reliably.

A compiler returns these facts beside its module, and the cooker uses them to lay the module out.
"""

import string
from typing import Literal

from msgspec import Struct

from cooker.model.header import PushConstants
from cooker.model.options import Slot

GLOBALS = "$Globals"
COUNTER_SUFFIX = "@count"
ROOT_SIGNATURE = "[RootSignature]"  # the subject of a note about the root signature

ORDERED = "RasterizerOrdered"  # the type name of a rasterizer-ordered view starts with this
_INDEX_DIGITS = 9


class Register(Struct, frozen=True):
    kind: str
    """The register's letter, which is b, t, s or u."""
    slot: int

    def __str__(self) -> str:
        return f"{self.kind}{self.slot}"


class BitField(Struct, frozen=True):
    name: str
    kind: str
    """The field's scalar type, which is int, uint or bool."""
    offset: int
    width: int


class MemberFacts(Struct, frozen=True, omit_defaults=True):
    """What the source says about one member of a buffer, or about the buffer's contents as a whole."""

    is_bool: bool = False
    row_major: bool = False
    packoffset: int | None = None
    struct: str | None = None
    members: dict[str, "MemberFacts"] = {}
    is_minimum: bool | None = None
    """Whether the member has a minimum-precision type such as `min16float`. It is None for a member of a struct and for
    an array, where the precision does not affect packing."""
    bit_fields: tuple[BitField, ...] = ()
    """All the bit fields that are stored in this member's word."""
    type: str = ""
    """The member's type, as HLSL spells it."""
    leads: bool = False
    """Whether the members that are declared after this one continue from its offset, as they do after a `vk::offset`.
    Otherwise they are placed after all members that have an explicit offset."""
    is_float: bool = False
    """Whether the source declares a float. The module may hold it as a uint, so that atomic operations work on its
    bits."""
    odd_matrix: tuple[int, int] | None = None
    """The rows and columns of the member, if it is a matrix that SPIR-V has no type for. The module holds it as
    vectors."""
    is_in_struct: bool = False
    """Whether that odd matrix is in a struct. DXIL places it by other rules there than directly in a cbuffer."""


class ResourceFacts(Struct, frozen=True, omit_defaults=True):
    """What the source says about one resource, such as a cbuffer, a texture or a sampler."""

    kind: str
    """The resource's kind, as a header spells it. A texture is just "texture", since the SPIR-V has its dimension."""
    register_kind: str
    register: Register | None = None
    space: int = 0
    count: int = 1
    binding: Slot | None = None
    push_constant: bool = False
    image_format: str | None = None
    contents: MemberFacts = MemberFacts()
    """The members of a cbuffer, or one element of a structured buffer."""
    type: str = ""
    """The resource's type as HLSL spells it, without any array brackets."""
    descriptor_type: str = ""
    combined: bool = False
    """Whether the resource has the attribute `vk::combinedImageSampler`."""
    counter_binding: int | None = None
    heap: Literal["resources", "samplers"] | None = None
    """The descriptor heap that this array stands for, or None for an ordinary resource."""
    is_record: bool = False
    """Whether the resource is the shader record of a ray-tracing stage."""
    coherent: bool = False
    declared_after: int = 0
    """The number of resources that are declared before the first member of `$Globals`. Only `$Globals` sets it."""


class DeclaredInput(Struct, frozen=True, array_like=True):
    """One location of the vertex that a vertex stage declares."""

    semantic: str
    kind: str
    """The scalar type of the components, which is float, int, uint or bool."""
    width: int
    """The size in bytes of one component in the vertex buffer."""
    columns: int
    variable: int
    """A number for the input's variable in the module. The rows of one variable share it, and get adjacent
    locations."""
    location: int | None
    """The location that the source gives, if any. Only that of a variable's first row counts."""


class Facts(Struct, frozen=True, omit_defaults=True):
    """What the source says about one stage as a whole."""

    resources: dict[str, ResourceFacts] = {}
    """The declared resources by name, in the order of their declarations."""
    pinned: tuple[str, ...] = ()
    """The varyings whose location the source gives. Each is spelt as `varying_subject` returns it."""
    patch_control_points: int | None = None
    """The size of the InputPatch or OutputPatch that the stage takes."""
    wave_size: int | None = None
    from_source: bool = True
    """Whether the module was compiled from source. Ready-made SPIR-V keeps its buffer offsets and image formats."""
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
    """Whether a pixel stage declares its `SV_Position` with the `sample` modifier."""
    max_tess_factor: float | None = None
    addressed: tuple[PushConstants, ...] | None = None
    """The structs that the code reaches through buffer addresses. If it is None, they are read from the module."""
    incoming_size: int = 0
    """The size in bytes of the payload or callable data that a ray-tracing stage receives, used or not."""
    needs_quads: bool = False
    """Whether the quad operations of a compute stage work on squares of threads, as from Shader Model 6.6 on."""
    vertex: tuple[DeclaredInput, ...] = ()
    """All attributes that a vertex stage declares, in order, whether it reads them or not. If this is empty, the cooker
    takes the module's inputs instead."""


def varying_subject(semantic: str, output: bool, patch: bool) -> str:
    """Returns the key by which notes and `Compiled.places` refer to a varying, such as `input TEXCOORD0`."""
    return f"{'patch ' if patch else ''}{'output' if output else 'input'} {semantic}"


def split_semantic(semantic: str) -> tuple[str, int]:
    """Splits a semantic such as `TexCoord3` into its name in upper case and its index, which is 0 by default."""
    name = semantic[: max(len(semantic.rstrip(string.digits)), len(semantic) - _INDEX_DIGITS)]
    return name.upper(), int(semantic[len(name) :] or 0)
