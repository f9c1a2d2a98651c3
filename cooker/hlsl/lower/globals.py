"""Lowers the declarations of statics, uniforms and resources."""

from functools import lru_cache
from typing import TypedDict

from cooker.base.notes import ShaderFault
from cooker.hlsl.lower.types import field_of, lowered, struct_of, texel_scalar
from cooker.hlsl.lower.values import part_of
from cooker.hlsl.memory import remembered
from cooker.hlsl.tree import types as hlsl
from cooker.hlsl.tree.symbols import Block, Variable
from cooker.lowered.expressions import Contents, Expression, Global, Space, Use
from cooker.lowered.resources import Access, Buffer, Image, Sampler
from cooker.lowered.types import UINT, Array, Field, Path, Struct
from cooker.model.facts import COUNTER_SUFFIX, GLOBALS
from cooker.spirv.enums import Dim

_DIMENSIONS = {"Subpass": Dim.SubpassData, "Buffer": Dim.Buffer, "Cube": Dim.Cube}
_DIMENSIONS |= {"1D": Dim.Dim1D, "2D": Dim.Dim2D, "3D": Dim.Dim3D}


@remembered
def global_of(variable: Variable) -> Global:
    space = Space.SHARED if variable.storage == "groupshared" else Space.PRIVATE
    return Global(lowered(variable.type), variable.name, variable.path, space, "precise" in variable.modifiers)


@remembered
def members_of(block: Block) -> dict[Variable, Expression]:
    """Returns each member of a cbuffer or a tbuffer as a part of its buffer."""
    access = Access.UNIFORM if block.keyword == "cbuffer" else Access.READ_ONLY
    return _members(block.name, block.path, access, {each: field_of(each) for each in block.members})


@lru_cache(maxsize=64)
def members_of_loose(members: tuple[Variable, ...]) -> dict[Variable, Expression]:
    fields = {each: Field(each.full_name, lowered(each.type)) for each in members}
    return _members(GLOBALS, (GLOBALS,), Access.UNIFORM, fields)


def _members(name: str, path: Path, access: Access, fields: dict[Variable, Field]) -> dict[Variable, Expression]:
    struct = Struct(name, path, list(fields.values()))
    contents = Contents(struct, Use(Buffer(name=name, path=path, contents=struct, access=access)))
    return {member: part_of(contents, index) for index, member in enumerate(fields)}


@remembered
def image_of(variable: Variable) -> Image:
    type = object_in(variable)
    assert type.element
    dimension = next(found for word, found in _DIMENSIONS.items() if word in type.keyword)
    attachment = variable.placement.input_attachment_index
    if dimension == Dim.SubpassData and attachment is None:
        raise ShaderFault(f"'{variable.name}' needs [[vk::input_attachment_index(...)]]", variable.at)
    return Image(
        **_identity(variable),
        scalar=texel_scalar(type.element),
        dimension=dimension,
        is_arrayed="Array" in type.keyword,
        is_multisampled="MS" in type.keyword,
        is_storage=type.is_writable,
        attachment=attachment if dimension == Dim.SubpassData else None,
    )


@remembered
def sampler_of(variable: Variable) -> Sampler:
    return Sampler(**_identity(variable))


@remembered
def buffer_of(variable: Variable) -> Buffer:
    type = object_in(variable)
    if type.is_buffer:
        elements = Array(lowered(type.element) if type.element else UINT.one, 0)
        contents = Struct(type.keyword, variable.path, [Field("@data", elements)])
    else:
        assert isinstance(type.element, hlsl.Struct)
        contents = struct_of(type.element)
    access = Access.UNIFORM if type.kind == "cbuffer" else Access.WRITABLE if type.is_writable else Access.READ_ONLY
    return Buffer(**_identity(variable), contents=contents, access=access)


@remembered
def counter_of(variable: Variable) -> Buffer:
    """Returns the buffer that holds the counter of a structured buffer."""
    name, path = variable.full_name + COUNTER_SUFFIX, (*variable.path, COUNTER_SUFFIX)
    contents = Struct(name, path, [Field(COUNTER_SUFFIX, UINT.one)])
    return Buffer(name=name, path=path, count=buffer_of(variable).count, contents=contents, access=Access.WRITABLE)


def object_in(variable: Variable) -> hlsl.Object:
    type = hlsl.innermost(variable.type)
    assert isinstance(type, hlsl.Object)
    return type


class _Identity(TypedDict):
    name: str
    path: Path
    count: int | None


def _identity(variable: Variable) -> _Identity:
    type = variable.type
    if isinstance(type, hlsl.Array) and isinstance(type.element, hlsl.Array):
        raise ShaderFault(f"'{variable.name}' is an array of arrays, which Vulkan has no descriptor for", variable.at)
    count = type.length if isinstance(type, hlsl.Array) else None
    return _Identity(name=variable.full_name, path=variable.path, count=count)
