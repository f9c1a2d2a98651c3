"""Lowers the declarations of statics, uniforms and resources."""

from functools import lru_cache
from typing import TypedDict

from msgspec.structs import replace

from cooker.base.notes import ShaderFault
from cooker.hlsl.lower.context import Wish
from cooker.hlsl.lower.storage import Storage
from cooker.hlsl.lower.types import field_of, texel_scalar
from cooker.hlsl.lower.values import part_of
from cooker.hlsl.memory import remembered
from cooker.hlsl.tree import types as hlsl
from cooker.hlsl.tree.symbols import Block, Shared, Variable
from cooker.lowered.expressions import Contents, Expression, Global, Space, Use
from cooker.lowered.resources import Access, Buffer, Image, RayQuery, Sampler, Scene
from cooker.lowered.types import UINT, Array, Field, Path, Scalar, Struct
from cooker.model.facts import COUNTER_SUFFIX, GLOBALS
from cooker.spirv.enums import Dim

_DIMENSIONS = {"Subpass": Dim.SubpassData, "Buffer": Dim.Buffer, "Cube": Dim.Cube}
_DIMENSIONS |= {"1D": Dim.Dim1D, "2D": Dim.Dim2D, "3D": Dim.Dim3D}


@remembered
def global_of(variable: Variable, wishes: frozenset[Wish] = frozenset()) -> Global:
    if isinstance(variable, Shared):
        space = variable.space
    elif Wish.TASK_PAYLOAD in wishes:
        space = Space.TASK_PAYLOAD
    else:
        space = Space.SHARED if variable.storage == "groupshared" else Space.PRIVATE
    type = Storage(is_buffer=False, in_words=Wish.IN_WORDS in wishes).type(variable.type)
    return Global(type, variable.name, variable.path, space, "precise" in variable.modifiers)


@remembered
def members_of(block: Block) -> dict[Variable, Expression]:
    """Returns each member of a cbuffer or a tbuffer as a part of its buffer."""
    access = Access.UNIFORM if block.keyword == "cbuffer" else Access.READ_ONLY
    fields = {each: field_of(each)._replace(type=Storage().of(each).type(each.type)) for each in block.members}
    return _members(block.name, block.path, Access.RECORD if block.placement.is_record else access, fields)


@lru_cache(maxsize=64)
def members_of_loose(members: tuple[Variable, ...]) -> dict[Variable, Expression]:
    fields = {each: Field(each.full_name, Storage().of(each).type(each.type)) for each in members}
    return _members(GLOBALS, (GLOBALS,), Access.UNIFORM, fields)


def _members(name: str, path: Path, access: Access, fields: dict[Variable, Field]) -> dict[Variable, Expression]:
    struct = Struct(name, path, list(fields.values()))
    contents = Contents(struct, Use(Buffer(name=name, path=path, contents=struct, access=access)))
    return {member: part_of(contents, index) for index, member in enumerate(fields)}


@remembered
def image_of(variable: Variable) -> Image:
    type = object_in(variable)
    assert type.element
    dimension = next(dim for word, dim in _DIMENSIONS.items() if word in type.keyword)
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
        has_sampler=type.has_sampler,
        attachment=attachment if dimension == Dim.SubpassData else None,
    )


@remembered
def sampler_of(variable: Variable) -> Sampler:
    return Sampler(**_identity(variable))


@remembered
def buffer_of(variable: Variable, in_words: bool = False) -> Buffer:
    type = object_in(variable)
    contents = Storage(in_words=in_words).of(variable).type(type.element) if type.element else UINT.one
    if type.is_buffer:
        contents = Struct(type.keyword, variable.path, [Field("@data", Array(contents, 0))])
    assert isinstance(contents, Struct)
    access = Access.UNIFORM if type.kind == "cbuffer" else Access.WRITABLE if type.is_writable else Access.READ_ONLY
    return Buffer(
        **_identity(variable), contents=contents, access=Access.RECORD if variable.placement.is_record else access
    )


@remembered
def view_of(variable: Variable, scalar: Scalar) -> Buffer:
    """Returns a byte address buffer with elements of another width. It has the same name, and so the same binding."""
    words = buffer_of(variable)
    if scalar is UINT:
        return words
    path = (*variable.path, scalar.name)
    return replace(words, path=path, contents=Struct(words.contents.name, path, [Field("@data", Array(scalar.one, 0))]))


@remembered
def scene_of(variable: Variable) -> Scene:
    return Scene(**_identity(variable))


@remembered
def query_of(variable: Variable) -> RayQuery:
    return RayQuery(**_identity(variable))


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
    """Returns the fields that all resources have. An array of arrays of resources is one long array in Vulkan."""
    count = variable.type.size if isinstance(variable.type, hlsl.Array) else None
    return _Identity(name=variable.full_name, path=variable.path, count=count)
