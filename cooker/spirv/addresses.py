"""Describes the structs that a module reaches through buffer addresses."""

import re

from cooker.model.header import PushConstants
from cooker.spirv import blocks
from cooker.spirv.enums import Op, StorageClass
from cooker.spirv.module import Module
from cooker.spirv.packing import Field, round_up

_SLANGS_SUFFIX = re.compile(r"_(natural|std140|std430|scalar|c)$")


def describe_struct(name: str, struct: Field, size: int) -> PushConstants:
    """Describes a struct with all members marked as used, since the code may compute the address of any of them."""
    return PushConstants(name=name, size=size, members=blocks.describe_members(struct, [()]))


def addressed_structs(module: Module) -> tuple[PushConstants, ...]:
    """Returns the structs behind buffer addresses, as another compiler has laid them out in the module's types."""
    pointers = (each.operands for each in module.in_globals(Op.TypePointer))
    pointees = {pointee for _, storage, pointee in pointers if storage == StorageClass.PhysicalStorageBuffer}
    structs = {}
    for type_id in sorted(each for each in pointees if module[each].op == Op.TypeStruct and module.name(each)):
        name, field = _SLANGS_SUFFIX.sub("", module.name(type_id)), blocks.read_field(module, type_id, None)
        structs[name] = describe_struct(name, field, round_up(field.size, _widest(field)))
    return tuple(structs[name] for name in sorted(structs))


def _widest(field: Field) -> int:
    parts = [field.element] if field.element else field.members
    return field.number.width if field.number else max(map(_widest, parts), default=1)
