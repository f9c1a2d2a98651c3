"""Keeps long tables of numbers away from glslang, which compares each constant with all earlier ones.

glslang sees only a static without a value. This module gives that static its initializer in the SPIR-V.
"""

import struct
from collections.abc import Iterator, Mapping
from functools import cache

from cooker.lowered.expressions import Constant, Number
from cooker.lowered.types import Array, Vector
from cooker.spirv.enums import Op
from cooker.spirv.module import MAX_PARTS, Module
from cooker.spirv.types import part_types

# A table with more scalars than this is long.
_LONG = 1024


def is_long_table(table: Constant) -> bool:
    """Whether a constant is kept away from glslang.

    It must be a long table of 32-bit numbers, or of vectors of them.
    """
    type = table.type
    while isinstance(type, Array) and type.length <= MAX_PARTS:
        type = type.element
    if not isinstance(type, Vector):
        return False
    return table.type.size > _LONG and type.scalar.bits == 32 and type.scalar.kind != "bool"


def fill_tables(module: Module, tables: Mapping[int, Constant]) -> None:
    """Sets the initializer of each variable in `tables`, whose keys are the variables' ids."""

    @cache
    def scalar(type_id: int, word: int) -> int:
        return module.add(Op.Constant, type_id, word)

    def constant(type_id: int, values: Iterator[Number]) -> int:
        op, operands = module[type_id].op, module[type_id].operands
        if op == Op.TypeFloat:
            return scalar(type_id, int.from_bytes(struct.pack("<f", next(values)), "little"))
        if op == Op.TypeInt:
            return scalar(type_id, int(next(values)) % 2**32)
        parts = [operands[1]] * operands[2] if op == Op.TypeVector else part_types(module, type_id)
        return module.add(Op.ConstantComposite, type_id, *[constant(part, values) for part in parts])

    for variable, table in tables.items():
        module[variable].operands.append(constant(module.pointee(variable), iter(table.values)))
        module.move_last(variable)
