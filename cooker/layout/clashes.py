"""Checks that the stages of a pipeline agree on their bindings and push constants."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from cooker.base.notes import Note
from cooker.model.header import Descriptor, Header, Member


def clashes(headers: Mapping[str, Header]) -> Iterator[tuple[str, Note]]:
    """Yields an error for each disagreement between stages, paired with the stage to report it in."""
    owners: dict[tuple[int, int], list[tuple[str, Descriptor]]] = {}
    for stage, header in headers.items():
        for mine in header.descriptors:
            earlier = owners.setdefault((mine.set, mine.binding), [])
            for earlier_stage, theirs in [each for each in earlier if each[0] != stage and not _agree(mine, each[1])][
                :1
            ]:
                what = "is declared differently" if mine.name == theirs.name else f"is '{theirs.name}'"
                message = f"set {mine.set}, binding {mine.binding} is '{mine.name}' in the {stage} stage, but {what}"
                yield stage, Note("error", f"{message} in the {earlier_stage} stage", subject=mine.name)
            earlier.append((stage, mine))
    pushed = [(stage, header.push_constants) for stage, header in headers.items() if header.push_constants]
    for index, (stage, block) in enumerate(pushed):
        for earlier_stage, before in pushed[:index]:
            if any(_collide(mine, theirs) for mine in block.members for theirs in before.members):
                message = f"the push constants '{block.name}' overlap different ones of the {earlier_stage} stage"
                yield stage, Note("error", f"{message}: all stages of a pipeline share these bytes", subject=block.name)


def for_layout(header: Header) -> Header:
    """Returns the header with all members of its descriptors marked unused. Many headers differ in nothing else."""
    descriptors = (replace(each, members=tuple(map(_unused, each.members))) for each in header.descriptors)
    return replace(header, descriptors=tuple(descriptors))


def _agree(first: Descriptor, second: Descriptor) -> bool:
    if first.name != second.name and 1 not in (first.count, second.count):  # the two arrays may alias each other
        starts_alike = bool(first.register) and (first.register, first.space) == (second.register, second.space)
        return (first.pinned and second.pinned) or starts_alike
    if first.sampler == second.name or second.sampler == first.name:
        return True
    # Direct3D binds by register and space, so the names need not agree.
    if first.register and (first.register, first.space) == (second.register, second.space):
        first, second = (_without_names(each) for each in (first, second))
    if first.kind == second.kind == "cbuffer":  # one stage may declare only the first members
        shorter = min(len(first.members), len(second.members))
        first, second = (replace(each, size=None, members=each.members[:shorter]) for each in (first, second))
    return _without_use(first) == _without_use(second)


def _collide(first: Member, second: Member) -> bool:
    mine, theirs = _bits(first), _bits(second)
    overlap = mine.start < theirs.stop and theirs.start < mine.stop
    return overlap and first.used and second.used and _unused(first) != _unused(second)


def _bits(member: Member) -> range:
    start = 8 * member.offset + (member.bit_offset or 0)
    return range(start, start + (member.bit_width or 8 * member.size))


def _without_names(descriptor: Descriptor) -> Descriptor:
    def unnamed(member: Member) -> Member:
        return replace(member, name="", struct=None, members=tuple(map(unnamed, member.members)))

    sampler = descriptor.sampler and descriptor.sampler_register
    return replace(descriptor, name="", struct=None, sampler=sampler, members=tuple(map(unnamed, descriptor.members)))


def _unused(member: Member) -> Member:
    return replace(member, used=False, members=tuple(map(_unused, member.members)))


def _without_use(descriptor: Descriptor) -> Descriptor:
    """Returns only the parts that the stages must agree on. The format may follow from one stage's atomics."""
    return replace(descriptor, format=None, members=tuple(map(_unused, descriptor.members)))
