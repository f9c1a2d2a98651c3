"""Gives repairs access to a module's functions. The functions are parsed only when a repair first looks at them."""

import struct
from functools import cached_property

from cooker.spirv.accesses import splice
from cooker.spirv.enums import Op
from cooker.spirv.module import Instruction, Module
from cooker.spirv.types import number


class Code:
    def __init__(self, module: Module) -> None:
        self.module = module
        self._inserted: dict[int, list[Instruction]] = {}

    @cached_property
    def results(self) -> dict[int, Instruction]:
        """The instructions that have a result type, by the id of their result.

        They are recognized by their first operand, since no other instruction starts with the id of a type.
        """
        everything = (*self.module.globals, *self.module.body)
        types = {each.operands[0] for each in self.module.globals if Op.TypeVoid <= each.op <= Op.TypePointer}
        typed = (each for each in everything if len(each.operands) > 1 and each.operands[0] in types)
        return {each.operands[1]: each for each in typed if not Op.TypeVoid <= each.op <= Op.TypeFunction}

    def all(self, *ops: int) -> list[Instruction]:
        """Returns the instructions in the module's functions that have one of these opcodes."""
        return self.module.in_body(*ops)

    def type_of(self, result: int) -> int:
        return (self.module[result] if result in self.module else self.results[result]).operands[0]

    def pointee(self, pointer: int) -> int:
        return self.module[self.type_of(pointer)].operands[2]

    def constant(self, type_id: int, value: float) -> int:
        """Returns the id of a scalar constant, or of a vector constant that has `value` in every component.

        A scalar may have at most 64 bits. A float must have 32 bits, unless the value is 0.
        """
        module, numeric = self.module, number(self.module, type_id)
        assert numeric
        if not value:
            return module.intern(Op.ConstantNull, type_id)
        if numeric.columns > 1:
            part = self.constant(module[type_id].operands[1], value)
            return module.intern(Op.ConstantComposite, type_id, *[part] * numeric.columns)
        bits = struct.unpack("<I", struct.pack("<f", value))[0] if numeric.kind == "float" else int(value)
        return module.intern(Op.Constant, type_id, bits, *[0] * (numeric.width > 4))

    def before(self, user: Instruction, op: Op, type_id: int, *operands: int) -> int:
        """Adds an instruction in front of `user`, and returns the id of its result. `commit` puts it into the body."""
        added = Instruction(op, [type_id, result := self.module.new_id(), *operands])
        self._inserted.setdefault(id(user), []).append(added)
        self.results[result] = added
        return result

    def commit(self) -> None:
        splice(self.module, self._inserted, {})
        self._inserted = {}
