"""Finds the members of buffers that cause a need, by their types and offsets in a header."""

from collections.abc import Iterator, Sequence

from cooker.model.header import Header, Member

_REGISTER = 16
_WIDTHS = {"int8_t": 1, "uint8_t": 1, "half": 2, "int16_t": 2, "uint16_t": 2, "double": 8, "int64_t": 8, "uint64_t": 8}
# For each need, this gives the size in bytes of its scalars, and the kinds of buffer that can cause it.
_SMALL_SCALARS = {
    "storageBuffer16BitAccess": (2, ("storage",)),
    "uniformAndStorageBuffer16BitAccess": (2, ("uniform", "storage")),
    "storagePushConstant16": (2, ("push",)),
    "storageBuffer8BitAccess": (1, ("storage",)),
    "uniformAndStorageBuffer8BitAccess": (1, ("uniform", "storage")),
    "storagePushConstant8": (1, ("push",)),
}


def members_behind(need: str, header: Header) -> Iterator[str]:
    """Yields the buffer members that cause a need, as subjects for a note, such as `Material.tint`."""
    buffers = [(each.descriptor_type.partition("_")[0], each.name, each.members) for each in header.descriptors]
    if header.push_constants:
        buffers.append(("push", header.push_constants.name, header.push_constants.members))
    if need in _SMALL_SCALARS:
        width, kinds = _SMALL_SCALARS[need]
        for _, name, members in (each for kind in kinds for each in buffers if each[0] == kind):
            yield from (f"{name}.{each.name}" for each in members if _has_width(each, width))
    elif need in ("scalarBlockLayout", "VK_KHR_relaxed_block_layout"):
        is_relaxed = need == "scalarBlockLayout"  # a member that a relaxed layout allows cannot cause that need
        for kind, name, members in buffers:
            least = _REGISTER if kind == "uniform" else 1
            yield from (f"{name}.{each.name}" for each in _misaligned(members, least, is_relaxed))
        for each in header.descriptors:
            if each.stride and each.members and each.stride % max(_alignment(part, 1) for part in each.members):
                yield each.name


def _has_width(member: Member, width: int) -> bool:
    return _WIDTHS.get(member.type) == width or any(_has_width(each, width) for each in member.members)


def _misaligned(members: Sequence[Member], least: int, is_relaxed: bool) -> Iterator[Member]:
    """Yields the members whose offsets or strides break Vulkan's rules of alignment.

    `least` is the least alignment that arrays, structs and matrices have in this kind of buffer.
    """
    padded_end = 0
    for each in sorted(members, key=lambda each: each.offset):
        alignment = _alignment(each, least)
        if _is_aggregate(each):
            strides = (each.offset, each.array_stride or 0, each.matrix_stride or 0)
            is_wrong = any(stride % alignment for stride in strides) or any(
                _misaligned(each.members, least, is_relaxed)
            )
        elif is_relaxed:  # a vector must not straddle two registers
            is_wrong = each.offset % _REGISTER > max(_REGISTER - each.size, 0)
        else:
            is_wrong = each.offset % alignment > 0
        if is_wrong or each.offset < padded_end:
            yield each
        if _is_aggregate(each):
            end = each.offset + each.size
            padded_end = end + -end % alignment


def _is_aggregate(member: Member) -> bool:
    return bool(member.array or member.members or member.matrix_stride)


def _alignment(member: Member, least: int) -> int:
    if member.members:
        return max(least, *(_alignment(each, least) for each in member.members))
    length = member.rows if member.matrix_stride and not member.row_major else member.columns
    alignment = _WIDTHS.get(member.type, 4) * (4 if length == 3 else length)
    return max(alignment, least if _is_aggregate(member) else 1, 1)
