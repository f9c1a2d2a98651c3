"""What only shows in the headers of a whole pipeline: clashes between stages, and Vulkan's limits."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from cooker.base.notes import Note
from cooker.model.header import Descriptor, Header, Member
from cooker.spirv.device_limits import past_limits


def check_pipeline(headers: Mapping[str, Header], limits: Mapping[str, int]) -> Iterator[tuple[str, Note]]:
    """Each note after the stage that it is reported in."""
    yield from _clashes(headers)
    yield from past_limits(headers, limits)


def _clashes(headers: Mapping[str, Header]) -> Iterator[tuple[str, Note]]:
    owners: dict[tuple[int, int], tuple[str, Descriptor]] = {}
    for stage, header in headers.items():
        for mine in header.descriptors:
            other, theirs = owners.setdefault((mine.set, mine.binding), (stage, mine))
            if mine is not theirs and _without_use(mine) != _without_use(theirs):
                what = "is declared differently" if mine.name == theirs.name else f"is '{theirs.name}'"
                message = f"set {mine.set}, binding {mine.binding} is '{mine.name}' in the {stage} stage, but {what}"
                yield stage, Note("error", f"{message} in the {other} stage", subject=mine.name)
    pushed = [(stage, header.push_constants) for stage, header in headers.items() if header.push_constants]
    for index, (stage, block) in enumerate(pushed):
        for other, earlier in pushed[:index]:
            if any(_collide(mine, theirs) for mine in block.members for theirs in earlier.members):
                message = f"the push constants '{block.name}' overlap different ones of the {other} stage"
                yield stage, Note("error", f"{message}: all stages of a pipeline share these bytes", subject=block.name)


def _collide(first: Member, second: Member) -> bool:
    overlap = first.offset < second.offset + second.size and second.offset < first.offset + first.size
    return overlap and first.used and second.used and _unused(first) != _unused(second)


def _unused(member: Member) -> Member:
    return replace(member, used=False, members=tuple(map(_unused, member.members)))


def _without_use(descriptor: Descriptor) -> Descriptor:
    """The parts that the stages must agree on. A format may follow from one stage's atomics."""
    return replace(descriptor, format=None, members=tuple(map(_unused, descriptor.members)))
