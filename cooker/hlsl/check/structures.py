"""Checks the definitions of structs and enums."""

from abc import abstractmethod

from cooker.base.notes import ShaderFault
from cooker.hlsl.check.expressions import ExpressionChecker
from cooker.hlsl.check.placements import read_placement
from cooker.hlsl.check.scope import Scope
from cooker.hlsl.check.templates import Template
from cooker.hlsl.check.type_names import MAX_DEPTH, Modified
from cooker.hlsl.parse import syntax
from cooker.hlsl.tree import build, types
from cooker.hlsl.tree.symbols import Alias, Brought, Field, Function, Symbol, Variable
from cooker.hlsl.tree.types import INT, Array, Numeric, Object, Scalar, Struct, Type

_ENUM_VALUES = range(-(2**63), 2**64)


class StructureChecker(ExpressionChecker):
    unnamed = ""
    """What tells a struct without a name from all others: the first name that is declared with it."""

    @abstractmethod
    def declaration(self, statement: syntax.Statement, owner: Struct | None = None) -> None: ...

    @abstractmethod
    def add(self, symbol: Symbol) -> None: ...

    def path_of(self, name: str) -> syntax.Path:
        return (*self.scope.path, name)

    def declared_type(self, base: Modified, declarator: syntax.Declarator, is_parameter: bool = False) -> Modified:
        type, modifiers = self.with_dimensions(base[0], declarator.dimensions), base[1]
        element = types.innermost(type)
        is_open = isinstance(element, Struct) and not element.is_complete
        if is_parameter and isinstance(type, Struct) and not declarator.initializer:
            is_open &= type.path != self.scope.path[: len(type.path)]  # a method may take its own struct
        if self.is_strict and (element is types.VOID or is_open):
            raise ShaderFault(f"the type of '{declarator.name}', {element}, is not complete here", declarator.at)
        if self.is_strict and isinstance(element, Struct) and element.is_interface:
            message = f"'{declarator.name}' is an interface, and Vulkan has no dynamic linkage: use its class"
            raise ShaderFault(message, declarator.at)
        return type, modifiers | {"row_major"} if self.is_row_major(modifiers) else modifiers

    def define(self, definition: syntax.Structure | syntax.Enumeration) -> Type:
        if isinstance(definition, syntax.Enumeration):
            return self._enumeration(definition)
        name = definition.name
        if definition.members is None and (known := self.scope.find((name,), Alias)):
            assert isinstance(known[-1], Alias)
            return known[-1].type
        struct = Struct(name or "struct", self.path_of(name or f"struct of {self.unnamed}"), self.scope.namespace)
        struct.is_named, struct.is_interface = bool(name), definition.keyword == "interface"
        if name:
            self.add(Alias(name=name, at=definition.at, namespace=self.scope.namespace, type=struct))
        self.fill(struct, definition)
        return struct

    def fill(self, struct: Struct, definition: syntax.Structure) -> None:
        if definition.members is not None:
            self._inherit(struct, definition)
            outer, self.scope = self.scope, self.scope.inner(struct.symbols, struct.path)
            for member in definition.members:
                self.declaration(member, struct)
            self._hide_dependent_base(struct, definition, outer)
            self.scope, struct.is_complete = outer, True

    def _hide_dependent_base(self, struct: Struct, definition: syntax.Structure, outer: Scope) -> None:
        """Hides from a struct's methods the members of a base that depends on a template's argument.

        As in C++, a plain name in a method then means a global of that name, if there is one.
        """
        named = {word for base in definition.bases for word in (*base.path, *base.words)}
        if struct.base and not named.isdisjoint(outer.template_arguments()):
            inherited = struct.base.symbols.items()
            hidden = {name for name, each in inherited if struct.symbols[name] is each and outer.find((name,))}
            self.scope.symbols = {name: each for name, each in struct.symbols.items() if name not in hidden}

    def _inherit(self, struct: Struct, definition: syntax.Structure) -> None:
        for name in definition.bases:
            base = self.resolve(name)[0]
            if isinstance(base, Struct) and base.is_complete and not base.is_interface and not struct.base:
                struct.base, struct.size, struct.has_bit_fields = base, base.size, base.has_bit_fields
                struct.fields, struct.words, struct.holds_objects = [*base.fields], [*base.words], base.holds_objects
                struct.depth, struct.holds_queries = base.depth, base.holds_queries
                struct.symbols.update(base.symbols)
            elif self.is_strict and not (isinstance(base, Struct) and base.is_interface):
                raise ShaderFault(
                    f"{struct} cannot inherit from {base}: it can have one base, a complete struct", name.at
                )

    def add_field(self, struct: Struct, base: Modified, declarator: syntax.Declarator) -> None:
        type, modifiers = self.declared_type(base, declarator)
        if self.is_strict and declarator.initializer:
            raise ShaderFault(f"the member '{declarator.name}' cannot have an initial value", declarator.at)
        if self.is_strict and isinstance(type, Array) and not type.length:
            raise ShaderFault(f"the array '{declarator.name}' needs a length", declarator.at)
        if types.innermost(type) is struct:
            type = types.Unknown(struct.name)
        placement, name = read_placement(self, declarator), declarator.name
        field = Field(name=name, at=declarator.at, type=as_value(type), modifiers=modifiers, placement=placement)
        field.declared_type = type
        field.path, field.index, field.word = self.path_of(name), len(struct.fields), len(struct.words)
        if declarator.bits:
            self._pack(struct, field, declarator.bits)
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
            self.add(field)

    def _pack(self, struct: Struct, field: Field, bits: syntax.Expression) -> None:
        """Places a bit field. It follows the one before it if their word has room, and else starts a new word."""
        type = field.type
        if not isinstance(type, Numeric) or type.shape or type.scalar.kind == "float":
            raise ShaderFault(f"a bit field must be an integer, not {type}", field.at)
        width = self.integer(bits, "a bit field's width", range(bool(field.name), type.scalar.bits + 1))
        own = struct.fields[len(struct.base.fields) if struct.base else 0 :]
        before = own[-1] if own else None
        field.bits = range(width)
        room = before.type.scalar.bits if before and isinstance(before.type, Numeric) else 0
        if before and before.bits and width and type.scalar.bits == room >= before.bits.stop + width:
            field.word, field.bits = before.word, range(before.bits.stop, before.bits.stop + width)

    def _enumeration(self, enumeration: syntax.Enumeration) -> Type:
        base = self.resolve(enumeration.base)[0] if enumeration.base else INT.one
        if not isinstance(base, Numeric) or base.shape or not base.scalar.is_integer:
            raise ShaderFault(f"an enum is made of integers, not of {base}", enumeration.at)
        scalar = Scalar(enumeration.name or "enum", base.scalar.kind, base.scalar.bits, base.scalar.underlying)
        scalar.path = self.path_of(enumeration.name or (enumeration.values[0].name if enumeration.values else ""))
        if enumeration.name:
            self.add(Alias(name=enumeration.name, at=enumeration.at, namespace=self.scope.namespace, type=scalar.one))
        outer, number = self.scope, 0
        for each in enumeration.values:
            self.scope = outer.inner(scalar.symbols)
            number = self.integer(each.initializer, "an enum's value", _ENUM_VALUES) if each.initializer else number
            value = Variable(name=each.name, at=each.at, type=scalar.one, value=build.constant(scalar.one, number))
            value.namespace, value.path, number = outer.namespace, self.path_of(each.name), number + 1
            scalar.symbols[each.name], self.scope = (value,), outer
            if not enumeration.is_scoped:
                self.add(value)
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


def conflicts(old: Symbol, new: Symbol) -> bool:
    """Whether two symbols of one name cannot share a scope."""
    if isinstance(old, Alias) and isinstance(new, Alias):
        return old.type != new.type and not (isinstance(old.type, Struct) and not old.type.is_complete)
    if isinstance(old, Alias | Brought) or isinstance(new, Alias | Brought):
        return False
    return not (isinstance(old, Function | Template) and isinstance(new, Function | Template))
