"""Prints types and constants, and records the declarations that they need."""

import math
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import islice

from cooker.glslang.printer import names
from cooker.glslang.printer.needs import Needs
from cooker.glslang.tables import is_long_table
from cooker.hlsl.memory import remembered
from cooker.lowered.expressions import Binary, Constant, Convert, Expression, Number, Specialization
from cooker.lowered.types import Array, Matrix, Scalar, Struct, Type, Vector, innermost, parts
from cooker.spirv.enums import Op

_NUMERIC = (Vector, Matrix)
# A table with more scalars than this is not declared `const`.
_SMALL_TABLE = 64

# For each kind and width, this gives the scalar's name, the prefix of its vectors and matrices, and the suffix of its
# literals.
_SCALARS = {
    ("bool", 32): ("bool", "b", ""),
    ("int", 16): ("int16_t", "i16", "s"),
    ("int", 32): ("int", "i", ""),
    ("int", 64): ("int64_t", "i64", "l"),
    ("uint", 16): ("uint16_t", "u16", "us"),
    ("uint", 32): ("uint", "u", "u"),
    ("uint", 64): ("uint64_t", "u64", "ul"),
    ("float", 16): ("float16_t", "f16", "hf"),
    ("float", 32): ("float", "", ""),
    ("float", 64): ("double", "d", "lf"),
}


class TypePrinter:
    def __init__(self) -> None:
        self.needs = Needs()

    def type(self, type: Type) -> str:
        """Returns a type as a constructor spells it, without a precision."""
        if isinstance(type, _NUMERIC):
            if type.scalar.bits != 32 and type.scalar is not Scalar.DOUBLE:
                self.needs.has_sized_types = True
            return _numeric(type)
        if isinstance(type, Struct):
            if (name := names.of_global(type.path, type.name)) not in self.needs.declarations:
                self.needs.add(_of_struct(type))
            return name
        lengths = ""
        while isinstance(type, Array):
            lengths += f"[{self._length(type)}]"
            type = type.element
        return self.type(type) + lengths if lengths else "void"

    def qualified(self, type: Type) -> str:
        """Returns a type as a declaration spells it."""
        return precision(type) + self.type(type)

    def members(self, struct: Struct) -> str:
        fields = enumerate(struct.fields)
        return "".join([f"{self.qualified(each.type)} {names.of_member(at, each.name)}; " for at, each in fields])

    def constant(self, constant: Constant) -> str:
        if isinstance(constant.type, Vector) and constant.type.size == 1 and constant.type.scalar.bits == 32:
            return _number(constant.type.scalar, constant.values[0])  # this is the most common kind of constant
        if not isinstance(constant.type, Array | Struct) or not _can_be_constant(constant.type):
            return self.literal(constant.type, iter(constant.values))
        name, needs = _of_table(constant)
        self.needs.add(needs)
        return name

    def literal(self, type: Type, values: Iterator[Number]) -> str:
        if isinstance(type, Vector | Matrix):
            name, numbers = self.type(type), [_number(type.scalar, value) for value in islice(values, type.size)]
            numbers = numbers[:1] if isinstance(type, Vector) and len(set(numbers)) == 1 else numbers
            return numbers[0] if type.size == 1 else f"{name}({', '.join(numbers)})"
        if not type.size:
            return self.undefined(type)
        arguments = ", ".join([self.literal(part, values) for part in parts(type)])
        if _is_misfolded(type):
            [element] = map(self.qualified, parts(type))
            arguments = f"{self.named('same', f'{element} {{name}}({element} value) {{ return value; }}')}({arguments})"
        return f"{self.type(type)}({arguments})"

    def undefined(self, type: Type) -> str:
        """Prints an undefined value, for a type that is empty or a value that does not matter."""
        spelled = self.qualified(type)
        return f"{self.named('undefined', f'{spelled} {{name}}() {{ {spelled} value; return value; }}')}()"

    def specialization(self, constant: Specialization) -> str:
        self.needs.specializations[name := names.of_global(constant.path, constant.name)] = constant
        self.type(constant.type)
        return name

    def named(self, what: str, declaration: str) -> str:
        """Adds a declaration, and returns its name, which is a digest of its text.

        The name replaces `{name}` in the text.
        """
        name = names.of_text(what, declaration)
        self.needs.declarations[name] = declaration.replace("{name}", name)
        return name

    def _length(self, array: Array) -> str:
        if not array.sized_by:
            return str(array.length or "")
        if isinstance(array.sized_by, Specialization):
            return self.specialization(array.sized_by)
        # GLSL takes two such arrays for one type only where a single name gives their length.
        return self.named("length", f"const {self.type(array.sized_by.type)} {{name}} = {self._size(array.sized_by)};")

    def _size(self, size: Expression) -> str:
        if isinstance(size, Specialization):
            return self.specialization(size)
        if isinstance(size, Binary):
            return f"({self._size(size.left)} {size.operator.value} {self._size(size.right)})"
        if isinstance(size, Convert):
            return f"{self.type(size.type)}({self._size(size.operand)})"
        assert isinstance(size, Constant)
        return self.constant(size)


def precision(type: Type) -> str:
    """Returns the precision qualifier of a type.

    It must be printed before a `spirv_storage_class`, because glslang forgets that at any later qualifier.
    """
    type = innermost(type) if isinstance(type, Array) else type
    return "mediump " if isinstance(type, _NUMERIC) and type.scalar.is_relaxed else ""


@cache
def _numeric(type: Vector | Matrix) -> str:
    name, prefix, _ = _SCALARS[type.scalar.kind, type.scalar.bits]
    if isinstance(type, Matrix):
        return f"{prefix}mat{type.rows}x{type.row.size}"
    return name if type.size == 1 else f"{prefix}vec{type.size}"


def _number(scalar: Scalar, value: Number) -> str:
    if scalar.kind == "bool":
        return "true" if value else "false"
    suffix = _SCALARS[scalar.kind, scalar.bits][2]
    if not scalar.is_float:
        text = f"{int(value)}{suffix}"
    elif math.isinf(value):
        return f"({math.copysign(1, value)}{suffix} / 0.0{suffix})"
    else:
        text = f"{float(value)!r}{suffix}"
    return f"({text})" if text[0] == "-" else text


def _is_misfolded(type: Type) -> bool:
    """Whether the type is an array whose one element is an array of matrices.

    glslang mistakes a constant of such a type for a matrix that is constructed from another matrix.
    """
    is_single = isinstance(type, Array) and type.length == 1 and isinstance(type.element, Array)
    return is_single and isinstance(innermost(type), Matrix)


def _can_be_constant(type: Type) -> bool:
    if isinstance(type, Array):
        return not _is_misfolded(type) and _can_be_constant(type.element)
    return not isinstance(type, Struct) or (bool(type.fields) and all(map(_can_be_constant, parts(type))))


@remembered
def _of_struct(struct: Struct) -> Needs:
    printer, name = TypePrinter(), names.of_global(struct.path, struct.name)
    members = printer.members(struct)
    empty = f"#define {name} spirv_type(id = {Op.TypeStruct:d})"  # GLSL has no struct without members
    printer.needs.declarations[name] = f"struct {name} {{ {members}}};" if members else empty
    return printer.needs


@lru_cache(maxsize=64)
def _of_table(table: Constant) -> tuple[str, Needs]:
    printer = TypePrinter()
    type = printer.qualified(table.type)
    if is_long_table(table):
        name = names.of_text("table", f"{type} {table.values}")
        printer.needs.declarations[name], printer.needs.tables[name] = f"{type} {name};", table
        return name, printer.needs
    storage = "const " if table.type.size <= _SMALL_TABLE else ""  # glslang copies a const table at each use
    value = printer.literal(table.type, iter(table.values))
    return printer.named("table", f"{storage}{type} {{name}} = {value};"), printer.needs
