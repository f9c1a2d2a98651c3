"""Checks the definitions of structs and enums."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cooker.base.notes import ShaderFault
from cooker.hlsl.check import type_names
from cooker.hlsl.check.placements import read_placement
from cooker.hlsl.check.scope import Scope
from cooker.hlsl.check.type_names import MAX_DEPTH, Modified
from cooker.hlsl.parse import syntax
from cooker.hlsl.tree import build, types
from cooker.hlsl.tree.symbols import Alias, Field, Variable
from cooker.hlsl.tree.types import INT, Array, Numeric, Object, Scalar, Struct, Type

if TYPE_CHECKING:
    from cooker.hlsl.check.checker import Checker

_ENUM_VALUES = range(-(2**63), 2**64)


def declared_type(
    checker: Checker, base: Modified, declarator: syntax.Declarator, is_parameter: bool = False
) -> Modified:
    type, modifiers = type_names.with_dimensions(checker, base[0], declarator.dimensions), base[1]
    element = types.innermost(type)
    is_open = isinstance(element, Struct) and not element.is_complete
    if is_parameter and isinstance(type, Struct) and not declarator.initializer:
        is_open &= type.path != checker.scope.path[: len(type.path)]  # A method may take its own struct.
    if checker.is_strict and (element is types.VOID or is_open):
        raise ShaderFault(f"the type of '{declarator.name}', {element}, is not complete here", declarator.at)
    if checker.is_strict and isinstance(element, Struct) and element.is_interface:
        message = f"'{declarator.name}' is an interface, and Vulkan has no dynamic linkage: use its class"
        raise ShaderFault(message, declarator.at)
    return type, modifiers | {"row_major"} if checker.is_row_major(modifiers) else modifiers


def define(checker: Checker, definition: syntax.Structure | syntax.Enumeration) -> Type:
    if isinstance(definition, syntax.Enumeration):
        return _define_enumeration(checker, definition)
    name = definition.name
    if definition.members is None and (known := checker.scope.find((name,), Alias)):
        assert isinstance(known[-1], Alias)
        return known[-1].type
    struct = Struct(name or "struct", checker.path_of(name or f"struct of {checker.unnamed}"), checker.scope.namespace)
    struct.is_named, struct.is_interface = bool(name), definition.keyword == "interface"
    if name:
        checker.add(Alias(name=name, at=definition.at, namespace=checker.scope.namespace, type=struct))
    fill(checker, struct, definition)
    return struct


def fill(checker: Checker, struct: Struct, definition: syntax.Structure) -> None:
    if definition.members is not None:
        _inherit(checker, struct, definition)
        outer, checker.scope = checker.scope, checker.scope.inner(struct.symbols, struct.path)
        for member in definition.members:
            checker.declare_member(member, struct)
        _hide_dependent_base(checker, struct, definition, outer)
        checker.scope, struct.is_complete = outer, True


def _hide_dependent_base(checker: Checker, struct: Struct, definition: syntax.Structure, outer: Scope) -> None:
    """Hides from a struct's methods the members of a base that depends on a template's argument.

    As in C++, a plain name in a method then means a global of that name, if there is one.
    """
    named = {word for base in definition.bases for word in (*base.path, *base.words)}
    if struct.base and not named.isdisjoint(outer.template_arguments()):
        inherited = struct.base.symbols.items()
        hidden = {name for name, each in inherited if struct.symbols[name] is each and outer.find((name,))}
        checker.scope.symbols = {name: each for name, each in struct.symbols.items() if name not in hidden}


def _inherit(checker: Checker, struct: Struct, definition: syntax.Structure) -> None:
    for name in definition.bases:
        base = type_names.resolve(checker, name)[0]
        if isinstance(base, Struct) and base.is_complete and not base.is_interface and not struct.base:
            struct.base, struct.size, struct.has_bit_fields = base, base.size, base.has_bit_fields
            struct.fields, struct.words, struct.holds_objects = [*base.fields], [*base.words], base.holds_objects
            struct.depth, struct.holds_queries = base.depth, base.holds_queries
            struct.symbols.update(base.symbols)
        elif checker.is_strict and not (isinstance(base, Struct) and base.is_interface):
            raise ShaderFault(f"{struct} cannot inherit from {base}: it can have one base, a complete struct", name.at)


def add_field(checker: Checker, struct: Struct, base: Modified, declarator: syntax.Declarator) -> None:
    type, modifiers = declared_type(checker, base, declarator)
    if checker.is_strict and declarator.initializer:
        raise ShaderFault(f"the member '{declarator.name}' cannot have an initial value", declarator.at)
    if checker.is_strict and isinstance(type, Array) and not type.length:
        raise ShaderFault(f"the array '{declarator.name}' needs a length", declarator.at)
    if types.innermost(type) is struct:
        type = types.Unknown(struct.name)
    placement, name = read_placement(checker, declarator), declarator.name
    field = Field(name=name, at=declarator.at, type=as_value(type), modifiers=modifiers, placement=placement)
    field.declared_type = type
    field.path, field.index, field.word = checker.path_of(name), len(struct.fields), len(struct.words)
    if declarator.bits:
        _pack(checker, struct, field, declarator.bits)
    if field.word == len(struct.words) and field.bits != range(0):
        struct.words.append(field)
        struct.size += field.type.size
    struct.fields.append(field)
    struct.depth = max(struct.depth, field.type.depth + 1)
    if struct.depth > MAX_DEPTH:
        raise ShaderFault(f"structs and arrays are nested more than {MAX_DEPTH} deep", field.at)
    struct.holds_objects |= field.type.holds_objects
    struct.holds_queries |= field.type.holds_queries
    struct.has_bit_fields |= field.bits is not None or build.has_bit_fields(type)
    if name:
        checker.add(field)


def _pack(checker: Checker, struct: Struct, field: Field, bits: syntax.Expression) -> None:
    """Places a bit field. It follows the one before it if their word has room, and else starts a new word."""
    type = field.type
    if not isinstance(type, Numeric) or type.shape or type.scalar.kind == "float":
        raise ShaderFault(f"a bit field must be an integer, not {type}", field.at)
    width = type_names.integer(checker, bits, "a bit field's width", range(bool(field.name), type.scalar.bits + 1))
    own = struct.fields[len(struct.base.fields) if struct.base else 0 :]
    before = own[-1] if own else None
    field.bits = range(width)
    room = before.type.scalar.bits if before and isinstance(before.type, Numeric) else 0
    if before and before.bits and width and type.scalar.bits == room >= before.bits.stop + width:
        field.word, field.bits = before.word, range(before.bits.stop, before.bits.stop + width)


def _define_enumeration(checker: Checker, enumeration: syntax.Enumeration) -> Type:
    base = type_names.resolve(checker, enumeration.base)[0] if enumeration.base else INT.one
    if not isinstance(base, Numeric) or base.shape or not base.scalar.is_integer:
        raise ShaderFault(f"an enum's underlying type must be an integer, not {base}", enumeration.at)
    scalar = Scalar(enumeration.name or "enum", base.scalar.kind, base.scalar.bits, base.scalar.underlying)
    scalar.path = checker.path_of(enumeration.name or (enumeration.values[0].name if enumeration.values else ""))
    if enumeration.name:
        checker.add(Alias(name=enumeration.name, at=enumeration.at, namespace=checker.scope.namespace, type=scalar.one))
    outer, number = checker.scope, 0
    for enumerator in enumeration.values:
        checker.scope = outer.inner(scalar.symbols)
        number = (
            type_names.integer(checker, enumerator.initializer, "an enum's value", _ENUM_VALUES)
            if enumerator.initializer
            else number
        )
        value = Variable(
            name=enumerator.name, at=enumerator.at, type=scalar.one, value=build.constant(scalar.one, number)
        )
        value.namespace, value.path, number = outer.namespace, checker.path_of(enumerator.name), number + 1
        scalar.symbols[enumerator.name], checker.scope = (value,), outer
        if not enumeration.is_scoped:
            checker.add(value)
    return scalar.one


def as_value(type: Type) -> Type:
    """Returns the type that a member, a parameter or a local has when it is declared with this one.

    There a `ConstantBuffer<T>` is its `T`, and a patch is an array.
    """
    element = types.innermost(type)
    if isinstance(element, Object) and element.element:
        if element.kind in ("cbuffer", "tbuffer"):
            return types.with_innermost(type, element.element)
        if element.keyword in types.PATCHES:
            return types.with_innermost(type, Array(element.element, element.count))
    return type
