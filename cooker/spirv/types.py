"""Answers questions about a module's types."""

from functools import cache

from msgspec import Struct

from cooker.base.notes import ShaderFault
from cooker.spirv.enums import Op
from cooker.spirv.module import Module

ARRAYS = (Op.TypeArray, Op.TypeRuntimeArray)
_BASES = {"float": ("half", "float", "double"), "int": ("int16_t", "int", "int64_t")}


class Number(Struct, frozen=True):
    """A scalar, a vector or a matrix, with rows and columns as HLSL counts them."""

    kind: str
    """The scalar type of the components, which is float, int, uint or bool."""
    width: int
    """The size in bytes of one component."""
    columns: int = 1
    rows: int = 1

    @property
    def base(self) -> str:
        if self.kind == "bool" or self.width == 1:
            return self.kind if self.kind == "bool" else f"{self.kind}8_t"
        name = _BASES[self.kind.removeprefix("u")][self.width // 4]
        return f"u{name}" if self.kind == "uint" else name

    @property
    def vk_format(self) -> str:
        """The VkFormat of one row, without its prefix."""
        channels = "".join(f"{channel}{8 * self.width}" for channel in "RGBA"[: self.columns])
        return f"{channels}_{ {'float': 'SFLOAT', 'int': 'SINT'}.get(self.kind, 'UINT') }"


def number(module: Module, type_id: int) -> Number | None:
    """Describes a scalar, vector or matrix type. Returns None for any other type."""
    definition = module[type_id]
    op, operands = definition.op, definition.operands
    if op == Op.TypeFloat:
        return Number("float", operands[1] // 8)
    if op == Op.TypeInt:
        return Number("int" if operands[2] else "uint", operands[1] // 8)
    if op == Op.TypeBool:
        return Number("bool", 4)
    if op in (Op.TypeVector, Op.TypeMatrix) and (part := number(module, operands[1])):
        shape = (operands[2], 1) if op == Op.TypeVector else (part.columns, operands[2])
        return Number(part.kind, part.width, *shape)
    return None


def array_length(module: Module, type_id: int) -> int:
    """Returns the length of an array type, or 0 for a runtime array."""
    if module[type_id].op == Op.TypeRuntimeArray:
        return 0
    length = module.integer(module[type_id].operands[2])
    if length is None:
        raise ShaderFault("an array in the shader's interface has a specialization constant for its length")
    return length


def without_arrays(module: Module, type_id: int) -> tuple[int, list[int]]:
    """Returns the innermost element type, and the array types around it from the outside in."""
    arrays = []
    while module[type_id].op in ARRAYS:
        arrays.append(type_id)
        type_id = module[type_id].operands[1]
    return type_id, arrays


def part_types(module: Module, type_id: int) -> list[int]:
    """Returns the type of each member of a struct, each element of an array, or each row of a matrix."""
    op, operands = module[type_id].op, module[type_id].operands
    if op == Op.TypeStruct:
        return operands[1:]
    return [operands[1]] * (operands[2] if op == Op.TypeMatrix else array_length(module, type_id))


def type_at(module: Module, type_id: int, indices: tuple[int, ...]) -> int:
    """Returns the type that an access chain reaches from `type_id`. `indices` holds the ids of its indices."""
    for index in indices:
        member = module.integer(index) if module[type_id].op == Op.TypeStruct else 0
        type_id = module[type_id].operands[1 + (member or 0)]
    return type_id


def variable_sizes(module: Module, *storage: int) -> list[int]:
    """Returns the bytes of each variable in these storage classes, without the padding that a driver may add."""
    if not (variables := module.variables(*storage)):
        return []

    @cache
    def size(type_id: int) -> int:
        op, operands = module[type_id].op, module[type_id].operands
        if op == Op.TypeStruct:
            return sum(map(size, operands[1:]))
        if op == Op.TypeArray:
            length = module[operands[2]]
            return size(operands[1]) * (length.operands[2] if length.op in (Op.Constant, Op.SpecConstant) else 1)
        numeric = number(module, type_id)
        return numeric.width * numeric.rows * numeric.columns if numeric else 0

    return [size(module.pointee(variable)) for variable in variables]
