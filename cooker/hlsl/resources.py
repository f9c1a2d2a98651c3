"""Reads what the core needs to know of a program's resources: their registers, attributes and members."""

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache

from msgspec import Struct as Record
from msgspec.structs import replace

from cooker.base.notes import ShaderFault
from cooker.hlsl.check.program import Program
from cooker.hlsl.memory import remembered
from cooker.hlsl.tree.symbols import Block, Field, Placement, Typed, Variable
from cooker.hlsl.tree.types import BOOL, UNKNOWN_LENGTH, Array, Numeric, Object, Struct, Type, innermost
from cooker.model.facts import GLOBALS, ORDERED, BitField, MemberFacts, ResourceFacts

MAX_MEMBERS = 100_000  # This is the limit for one buffer. A nested struct counts at each use.

_DESCRIPTOR_TYPES = {
    **dict.fromkeys(("sampler", "comparison_sampler"), "sampler"),
    **{"cbuffer": "uniform_buffer", "acceleration_structure": "acceleration_structure_khr"},
}


class Resources(Record, frozen=True):
    facts: dict[str, ResourceFacts]
    places: dict[str, int]
    """The position of each resource, and of each member of a cbuffer."""


def loose_globals(program: Program) -> tuple[Variable, ...]:
    return tuple(each for each in program.uniforms if isinstance(each, Variable) and each.storage == "uniform")


def read_resources(program: Program) -> Resources:
    resources = Resources({}, {})
    if loose := loose_globals(program):  # `$Globals` comes first, as it has first pick of the free registers.
        resources.facts[GLOBALS] = replace(_of_loose_globals(loose), declared_after=program.uniforms.index(loose[0]))
        resources.places.update({GLOBALS: loose[0].at} | {f"{GLOBALS}.{each.full_name}": each.at for each in loose})
    for uniform in program.uniforms:
        if isinstance(uniform, Variable) and uniform.storage == "uniform":
            continue
        name = uniform.name if isinstance(uniform, Block) else uniform.full_name
        if name in resources.facts:
            raise ShaderFault(f"two resources are named '{name}'", uniform.at)
        resources.facts[name], resources.places[name] = _facts(uniform), uniform.at
        if isinstance(uniform, Block):
            resources.places.update((f"{name}.{member.name}", member.at) for member in uniform.members)
    return resources


def add_heap_arrays(program: Program, resources: Resources) -> None:
    """Adds the arrays that stand for descriptor heaps in the functions that have been reached."""
    arrays = {array.path: (array, at) for at, array in reversed(program.heap_uses)}
    for array, at in reversed(arrays.values()):
        if (name := array.full_name) in resources.facts:
            raise ShaderFault(f"two resources are named '{name}'", at)
        resources.facts[name], resources.places[name] = replace(_facts(array), heap=array.heap), at


def resources_inside(name: str, type: Type, count: int = 1) -> Iterator[tuple[str, ResourceFacts]]:
    """Yields the resources among a struct's members by their paths, for a compiler that takes them out of it."""
    if not isinstance(struct := innermost(type), Struct):
        return
    for field in struct.fields:
        path, many = f"{name}.{field.name}", count * math.prod(_lengths(field.type))
        if isinstance(inner := innermost(field.type), Object):
            facts = _of_object(field, inner, many)
            yield path, replace(facts, descriptor_type=_descriptor_type(facts))
        elif inner.holds_objects:
            yield from resources_inside(path, inner, many)


@lru_cache(maxsize=64)
def _of_loose_globals(members: tuple[Variable, ...]) -> ResourceFacts:
    return ResourceFacts(
        "cbuffer", "b", contents=_Members().of_block(members, scoped=True), descriptor_type="uniform_buffer"
    )


@remembered
def _facts(uniform: Variable | Block) -> ResourceFacts:
    if isinstance(uniform, Block):
        facts = ResourceFacts(uniform.keyword, "b" if uniform.keyword == "cbuffer" else "t", type=uniform.keyword)
        return _placed(
            replace(facts, contents=_Members().of_block(uniform.members)), uniform.name, uniform.placement, uniform.at
        )
    type, lengths = innermost(uniform.type), list(_lengths(uniform.type))
    assert isinstance(type, Object)
    if UNKNOWN_LENGTH in lengths:
        raise ShaderFault(f"cannot work out the length of '{uniform.name}': use a plain constant", uniform.at)
    return _placed(_of_object(uniform, type, math.prod(lengths)), uniform.full_name, uniform.placement, uniform.at)


def _of_object(owner: Typed, type: Object, count: int) -> ResourceFacts:
    is_coherent = "globallycoherent" in owner.modifiers or type.keyword.startswith(ORDERED)
    # Slang's WTexture2D needs these defaults.
    kind, register_kind = type.kind or "texture", type.register_kind or "u"
    facts = ResourceFacts(kind, register_kind, count=count, type=type.name, coherent=is_coherent)
    return (
        replace(facts, contents=_Members().contents(owner, type.element))
        if type.element and kind != "texture"
        else facts
    )


def _lengths(type: Type) -> Iterator[int]:
    while isinstance(type, Array):
        yield UNKNOWN_LENGTH if type.sized_by else type.length
        type = type.element


def _placed(facts: ResourceFacts, name: str, placement: Placement, at: int) -> ResourceFacts:
    registers = placement.registers
    if _descriptor_type(facts) == "combined_image_sampler" and [each.kind for each in registers] == ["s"]:
        facts = replace(facts, register_kind="s")  # Such a resource is a sampler as much as a texture.
    own = [register for register in registers if register.kind == facts.register_kind]
    if registers and not own:
        raise ShaderFault(f"'{name}' needs a {facts.register_kind} register, not {registers[0]}", at)
    if len({register.kind for register in registers}) < len(registers):
        raise ShaderFault(f"'{name}' has more than one register of a class: keep one", at)
    return replace(
        facts,
        register=own[0] if own else None,
        space=placement.space,
        binding=placement.binding,
        push_constant=placement.push_constant,
        image_format=placement.image_format,
        descriptor_type=_descriptor_type(facts),
        combined=placement.combined,
        counter_binding=placement.counter_binding,
        is_record=placement.is_record,
    )


def _descriptor_type(facts: ResourceFacts) -> str:
    keyword, is_written = facts.type.partition("<")[0], facts.register_kind == "u"
    if facts.kind != "texture":
        return _DESCRIPTOR_TYPES.get(facts.kind, "storage_buffer")
    if keyword.startswith("vk::Sampled"):
        return "combined_image_sampler"
    if keyword.endswith("Buffer"):
        return "storage_texel_buffer" if is_written else "uniform_texel_buffer"
    return "input_attachment" if keyword.startswith("Subpass") else "storage_image" if is_written else "sampled_image"


class _Members:
    def __init__(self) -> None:
        self._left = MAX_MEMBERS

    def of_block(self, members: Iterable[Variable], scoped: bool = False) -> MemberFacts:
        """Describes the members of a cbuffer or a tbuffer.

        Direct3D's layout keeps minimum precision apart only at this level, and not within a struct.
        """
        facts = {}
        for member in members:
            is_minimum: bool | None = isinstance(member.type, Numeric) and member.type.scalar.is_minimum
            is_minimum = None if isinstance(member.type, Array) else is_minimum
            facts[member.full_name if scoped else member.name] = replace(self._member(member), is_minimum=is_minimum)
        return MemberFacts(members=facts)

    def contents(self, variable: Typed, type: Type) -> MemberFacts:
        type = innermost(type)
        if isinstance(type, Struct):
            self._left -= len(type.fields)
            if self._left < 0:
                raise ShaderFault(
                    f"'{variable.name}' brings its buffer to more than {MAX_MEMBERS:,} members", variable.at
                )
            members = {field.stored_name: self._word(type, field) for field in type.words}
            return MemberFacts(struct=type.name if type.is_named else None, members=members)
        if not isinstance(type, Numeric):
            return MemberFacts()
        return MemberFacts(
            is_bool=type.scalar is BOOL,
            is_float=type.scalar.kind == "float",
            row_major="row_major" in variable.modifiers,
            odd_matrix=(type.rows, type.columns) if type.is_odd_matrix else None,
            is_in_struct=isinstance(variable, Field) and type.is_odd_matrix,
        )

    def _member(self, member: Typed) -> MemberFacts:
        facts, placement = self.contents(member, member.type), member.placement
        return replace(facts, packoffset=placement.offset, leads=placement.has_vk_offset, type=member.type.name)

    def _word(self, struct: Struct, first: Field) -> MemberFacts:
        if not first.bits:
            return self._member(first)
        return MemberFacts(bit_fields=bit_fields_in(struct, first))


def bit_fields_in(struct: Struct, word: Field) -> tuple[BitField, ...]:
    fields = (each for each in struct.fields if each.word == word.word and each.name)
    return tuple(
        BitField(each.name, each.type.scalar.kind, each.bits.start, len(each.bits))
        for each in fields
        if each.bits and isinstance(each.type, Numeric)
    )
