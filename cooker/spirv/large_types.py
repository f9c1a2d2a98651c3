"""Keeps SPIRV-Tools from splitting large arrays and structs into a variable for each part.

The time of its later passes grows with the square of the number of variables. The pass that splits has a limit, but the
limit counts only one level of a type, and `legalize-hlsl` turns it off. The pass does skip a type that has a decoration
which it does not know. So a large type is marked with one while the optimizer runs.
"""

from cooker.spirv.enums import Decoration, Op
from cooker.spirv.module import WHOLE, Module

_MAX_PIECES = 1024
_MARK = Decoration.GLSLPacked  # Vulkan forbids this decoration, so no module has it for another reason
_BUFFERS = {Decoration.Block, Decoration.BufferBlock}
_OPAQUE = (Op.TypeImage, Op.TypeSampler, Op.TypeSampledImage, Op.TypeAccelerationStructureKHR, Op.TypeRayQueryKHR)


def mark_large_types(spirv: bytes) -> bytes | None:
    """Returns the module with its large types marked, or None if no type needs the mark.

    Only the types of values that are loaded whole are marked, since only those are split into all their parts. A type
    that holds resources is never marked, because it must be split to be legal.
    """
    module = Module(spirv)
    pieces: dict[int, int] = {}
    large_within: dict[int, set[int]] = {}
    holding_resources: set[int] = set()
    for each in module.in_globals(*_OPAQUE, Op.TypeArray, Op.TypeStruct):
        type_id, *parts = each.operands
        is_buffer = not _BUFFERS.isdisjoint(module.decorations.get((type_id, WHOLE), ()))
        if each.op in _OPAQUE or is_buffer or not holding_resources.isdisjoint(parts):
            holding_resources.add(type_id)
            continue
        repeats = (module.integer(parts.pop()) or 1) if each.op == Op.TypeArray else 1
        pieces[type_id] = repeats * sum(pieces.get(part, 1) for part in parts)
        large_within[type_id] = {inner for part in parts for inner in large_within.get(part, ())}
        if pieces[type_id] > _MAX_PIECES:
            pieces[type_id] = 1
            large_within[type_id].add(type_id)
    if not any(large_within.values()):
        return None
    loaded = {each.operands[0] for each in module.in_body(Op.Load)}
    marked = sorted({inner for type_id in loaded for inner in large_within.get(type_id, ())})
    for type_id in marked:
        module.decorated(type_id)[_MARK] = []
    return module.to_bytes() if marked else None


def remove_marks(module: Module) -> None:
    module.undecorate(_MARK)
