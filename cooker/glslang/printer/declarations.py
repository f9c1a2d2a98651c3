"""Types, constants and globals. To print a use of one is to note that its declaration is needed."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice

from cooker.base.digests import digest
from cooker.base.notes import ShaderFault
from cooker.glslang.printer import names
from cooker.glslang.tables import is_long_table
from cooker.hlsl.check import beyond
from cooker.hlsl.check.type_names import MAX_LENGTH
from cooker.hlsl.lower.arithmetic import is_wide_integer
from cooker.hlsl.lower.subset import plain, plain_object
from cooker.hlsl.memory import remembered
from cooker.hlsl.parse.syntax import INTERPOLATION, PRIMITIVES
from cooker.hlsl.tree import nodes, types
from cooker.hlsl.tree.nodes import Constant, Expression, Number
from cooker.hlsl.tree.symbols import Block, Typed, Variable
from cooker.hlsl.tree.types import Array, Numeric, Object, Scalar, Struct, Type

UNBOUNDED = MAX_LENGTH + 1  # glslang would size `pool[]` by the largest constant index that it sees

Needs = dict[str, str]
"""Declarations by their names, each after those that it needs."""

_SMALL_TABLE = 64
_OF_VARYINGS = (*sorted(INTERPOLATION), *PRIMITIVES)


class DeclarationPrinter:
    def __init__(self) -> None:
        self.needs: Needs = {}
        self.tables: dict[str, Constant] = {}
        """Those that are declared without their values, by name."""
        self.at = 0

    def type(self, type: Type) -> str:
        """An array gets a typedef."""
        if isinstance(type, Numeric):
            if not is_wide_integer(type):
                return type.name
            if type.shape:
                raise beyond.refuse(f"{type}, and all vectors of 64-bit integers", self.at)
            return "uint64_t"  # the only one that glslang has. The instructions tell signed from unsigned
        if isinstance(type, Struct):
            self.needs |= _of_struct(type)
            return names.of_global(type.path, type.name)
        if isinstance(type, Array):
            return self.named("array", f"typedef {self.declarator(type, '{name}')};")
        if isinstance(type, Object) and type.keyword in types.STREAMS:
            return f"{type.keyword}<{names.of_wrapper(names.OUTPUT)}>"
        if isinstance(type, Object) and type.element:
            return f"{type.keyword}<{self.type(type.element)}{f', {type.count}' if type.count else ''}>"
        return type.name

    def declarator(self, type: Type, name: str) -> str:
        while isinstance(type, Array):
            name += f"[{self._size(type.sized_by) if type.sized_by else type.length or UNBOUNDED}]"
            type = type.element
        return f"{self.type(type)} {name}"

    def declaration(self, variable: Typed, type: Type, name: str) -> str:
        modifiers, placement = variable.modifiers, variable.placement
        text = ("precise " if "precise" in modifiers else "") + self.declarator(type, name)
        if names.VARYING not in modifiers:
            return text
        text = " ".join([*(each for each in _OF_VARYINGS if each in modifiers), text])
        text = f'[[vk::builtin("{placement.builtin}")]] {text}' if placement.builtin else text
        return f"{text} : {placement.semantic}" if placement.semantic else text

    def constant(self, found: Constant) -> str:
        if isinstance(found.type, Numeric):
            return self.initializer(found.type, iter(found.values))
        self.needs |= (needs := _of_table(found))
        if is_long_table(found):
            self.tables[next(reversed(needs))] = found
        return next(reversed(needs))

    def initializer(self, type: Type, values: Iterator[Number]) -> str:
        if not isinstance(type, Numeric):
            return f"{{{', '.join([self.initializer(part, values) for part in type.parts()])}}}"
        listed = ", ".join([_number(type.scalar, value) for value in islice(values, type.size)])
        return f"{self.type(type)}({listed})" if type.shape else listed

    def global_variable(self, variable: Variable) -> str:
        if variable.storage != "uniform":
            self.needs |= _of_variable(variable)
        elif variable.block:
            self.needs |= _of_block(variable.block)
        return _name_of(variable)

    def block(self, keyword: str, name: str, members: Iterable[Variable]) -> Needs:
        listed = "".join(f"{self.declarator(plain(each.type), _name_of(each))}; " for each in members)
        return self.needs | {name: f"{keyword} {name} {{ {listed}}};"}

    def named(self, what: str, declaration: str) -> str:
        """Declares something under a name that its text decides, and that stands for `{name}` in it."""
        name = f"g{digest(declaration.encode())[:8].hex()}_{what}"
        self.needs[name] = declaration.replace("{name}", name)
        return name

    def _size(self, size: Expression) -> str:
        """Arithmetic on specialization constants."""
        if isinstance(size, nodes.Reference):
            return self.global_variable(size.variable)
        if isinstance(size, nodes.Binary):
            return f"({self._size(size.left)} {size.operator} {self._size(size.right)})"
        if isinstance(size, nodes.Convert):
            return f"{self.type(plain(size.type))}({self._size(size.operand)})"
        assert isinstance(size, Constant)
        return self.constant(size)


def _number(scalar: Scalar, value: Number) -> str:
    if scalar.kind == "float":
        text = "1.#INF" if math.isinf(value) else repr(abs(value))
        text += "L" if scalar.bits == 64 and not math.isinf(value) else ""
        text = f"double({text})" if scalar.bits == 64 and math.isinf(value) else text
        return f"(-{text})" if math.copysign(1, value) < 0 else text
    if scalar.kind == "bool":
        return "true" if value else "false"
    return f"{value}u" if scalar.kind == "uint" else f"({value})" if value < 0 else str(value)


def _name_of(variable: Variable) -> str:
    is_reflected_in_full = variable.storage in ("resource", "uniform", "specialization") and not variable.block
    return names.of_global(variable.path, variable.full_name if is_reflected_in_full else variable.name)


@remembered
def _of_struct(struct: Struct) -> Needs:
    printer, name = DeclarationPrinter(), names.of_global(struct.path, struct.name)
    members = [printer.declaration(each, each.type, names.of_member(each.word, each.name)) for each in struct.words]
    return printer.needs | {name: f"struct {name} {{ {''.join(f'{each}; ' for each in members)}}};"}


@lru_cache(maxsize=64)
def _of_table(table: Constant) -> Needs:
    printer = DeclarationPrinter()
    if is_long_table(table):
        contents = digest(repr(table.values).encode()).hex()
        printer.named("table", f"static {printer.declarator(table.type, '{name}')}; /* {contents} */")
        return printer.needs
    value = printer.initializer(table.type, iter(table.values))
    storage = "static const" if table.type.size <= _SMALL_TABLE else "static"  # glslang copies a const one at each use
    printer.named("table", f"{storage} {printer.declarator(table.type, '{name}')} = {value};")
    return printer.needs


@remembered
def _of_block(block: Block) -> Needs:
    return DeclarationPrinter().block(block.keyword, names.of_global(block.path, block.name), block.members)


@lru_cache(maxsize=64)
def of_loose_globals(name: str, members: Sequence[Variable]) -> Needs:
    return DeclarationPrinter().block("cbuffer", names.of_global((name,), name), members)


@remembered
def _of_variable(variable: Variable) -> Needs:
    printer, name, placement = DeclarationPrinter(), _name_of(variable), variable.placement
    element = types.innermost(variable.type)
    if variable.storage == "specialization":
        assert isinstance(variable.value, Constant)
        value = printer.initializer(plain(element), iter(variable.value.values))
        text = (
            f"[[vk::constant_id({placement.constant_id})]] const {printer.declarator(plain(element), name)} = {value}"
        )
    elif variable.storage != "resource":
        text = f"{variable.storage} {printer.declaration(variable, plain(variable.type), name)}"
    else:
        assert isinstance(element, Object)
        if isinstance(variable.type, Array) and isinstance(variable.type.element, Array):
            message = f"'{variable.name}' is an array of arrays, which Vulkan has no descriptor for"
            raise ShaderFault(message, variable.at)
        # glslang crashes on an array of buffers. It gets one buffer, which becomes the array in the SPIR-V.
        type = plain_object(element)
        if type.kind in ("cbuffer", "tbuffer") and isinstance(type.element, Struct):
            own = Struct(type.element.name, (*variable.path, "block"), ())  # glslang makes its members read-only
            own.words = type.element.words
            type = Object(type.keyword, own)
        text = printer.declarator(type if element.is_buffer else types.with_innermost(variable.type, type), name)
        text = f"globallycoherent {text}" if "globallycoherent" in variable.modifiers else text
        if element.keyword.startswith("SubpassInput"):
            if placement.input_attachment_index is None:
                raise ShaderFault(f"'{variable.name}' needs [[vk::input_attachment_index(...)]]", variable.at)
            text = f"[[vk::input_attachment_index({placement.input_attachment_index})]] {text}"
    return printer.needs | {name: f"{text};"}
