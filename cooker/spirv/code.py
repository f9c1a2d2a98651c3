"""A module's functions, open for repairs. They are parsed only once a repair looks at them."""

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
        """Each instruction that has a type, by its result. No other instruction starts with a type's id."""
        everything = (*self.module.globals, *self.module.body)
        types = {each.operands[0] for each in self.module.globals if Op.TypeVoid <= each.op <= Op.TypePointer}
        typed = (each for each in everything if len(each.operands) > 1 and each.operands[0] in types)
        return {each.operands[1]: each for each in typed if not Op.TypeVoid <= each.op <= Op.TypeFunction}

    def all(self, *ops: int) -> list[Instruction]:
        return self.module.in_body(*ops)

    def type_of(self, result: int) -> int:
        return (self.module[result] if result in self.module else self.results[result]).operands[0]

    def pointee(self, pointer: int) -> int:
        return self.module[self.type_of(pointer)].operands[2]

    def constant(self, type_id: int, value: float) -> int:
        """Of a vector, or a scalar of at most 64 bits. A float must have 32 bits, unless it is 0."""
        module, found = self.module, number(self.module, type_id)
        assert found
        if not value:
            return module.intern(Op.ConstantNull, type_id)
        if found.columns > 1:
            part = self.constant(module[type_id].operands[1], value)
            return module.intern(Op.ConstantComposite, type_id, *[part] * found.columns)
        bits = struct.unpack("<I", struct.pack("<f", value))[0] if found.kind == "float" else int(value)
        return module.intern(Op.Constant, type_id, bits, *[0] * (found.width > 4))

    def before(self, user: Instruction, op: Op, type_id: int, *operands: int) -> int:
        """Adds an instruction in front of another, once `commit` is called. Returns its result."""
        added = Instruction(op, [type_id, result := self.module.new_id(), *operands])
        self._inserted.setdefault(id(user), []).append(added)
        self.results[result] = added
        return result

    def commit(self) -> None:
        splice(self.module, self._inserted, {})
        self._inserted = {}
