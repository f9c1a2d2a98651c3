"""Defines a claim, which is a resource that needs a place, and the rules that hold in every layout."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from msgspec import Struct

from cooker.base.notes import ShaderFault
from cooker.model.facts import Register, ResourceFacts
from cooker.model.options import Shifts, Slot
from cooker.model.remap import Remapper

UNBOUNDED = 1 << 32


class Claim(Struct, kw_only=True):
    name: str
    descriptor_type: str
    count: int
    facts: ResourceFacts
    """What the source says about the resource. A hidden counter has its buffer's register, but a kind of its own."""
    counter_of: str | None = None

    @property
    def register(self) -> str | None:
        return str(self.facts.register) if self.facts.register and not self.counter_of else None


class Place(Struct, frozen=True):
    slot: Slot | None
    """The resource's set and binding, or None if it lies in the push constants."""
    pinned: bool = False
    """Whether the user chose exactly this binding."""
    partner: str | None = None
    """The name of the other half of a combined image sampler."""
    is_dynamic: bool | None = None
    """Whether a cbuffer is a dynamic uniform buffer. If it is None, the options decide."""
    immutable: bool = False
    register: Register | None = None
    """The register that a root signature knows the resource by. An engine needs it where the source gives none."""
    root_constants: range | None = None
    """The bytes of the push constants that the resource takes, if it is a block of root constants."""


def claim_of(name: str, facts: ResourceFacts) -> Claim:
    """Returns the claim of a declared resource, whether the stage uses it or not."""
    return Claim(name=name, descriptor_type=facts.descriptor_type, count=facts.count, facts=facts)


def is_pushed(claim: Claim, remapper: Remapper, stage: str) -> bool:
    facts = claim.facts
    is_remapped = facts.kind == "cbuffer" and remapper.is_push_constant(stage, claim.name, claim.register, facts.space)
    return facts.push_constant or is_remapped


def always_has_counter(facts: ResourceFacts) -> bool:
    return facts.type.startswith(("Append", "Consume"))


def partners(pairs: Mapping[str, str]) -> dict[str, str]:
    """Returns a map from each half of a combined image sampler to its other half."""
    return {**pairs, **{sampler: texture for texture, sampler in pairs.items()}}


def spell_register(register: Register | str | None, space: int) -> str:
    return f"{register}, space{space}" if space else f"{register}"


def check_registers(claims: Sequence[Claim]) -> None:
    """Raises ShaderFault if two resources share a register. An array takes one register for each element."""
    holders = [(each.facts.register, each) for each in claims if each.facts.register and not each.counter_of]
    holders.sort(key=lambda holder: (holder[0].kind, holder[1].facts.space, holder[0].slot))
    for (start, first), (register, second) in pairwise(holders):
        same_range = (start.kind, first.facts.space) == (register.kind, second.facts.space)
        if same_range and register.slot < start.slot + (first.count or UNBOUNDED) and not _lie_over(first, second):
            place = spell_register(register, second.facts.space)
            raise ShaderFault(f"'{first.name}' and '{second.name}' both use register {place}", subject=second.name)


def check_slots(claims: Sequence[Claim], places: Mapping[str, Place]) -> None:
    """Raises ShaderFault if two resources share a binding. Only aliased arrays, or a texture and its sampler, may."""
    owners: dict[tuple[Slot, bool], Claim] = {}
    for claim in claims:
        place = places[claim.name]
        if not place.slot:
            continue
        if place.slot.binding >= UNBOUNDED:
            message = f"'{claim.name}' lands on binding {place.slot.binding}, which has more than 32 bits"
            raise ShaderFault(f"{message}: change its register, 'shifts' or 'remap'", subject=claim.name)
        owner = owners.setdefault((place.slot, bool(place.partner) and claim.descriptor_type == "sampler"), claim)
        are_pinned_arrays = place.pinned and places[owner.name].pinned and 1 not in (owner.count, claim.count)
        if owner is not claim and not are_pinned_arrays and not _lie_over(owner, claim):
            message = (
                f"'{owner.name}' and '{claim.name}' both land on set {place.slot.set}, binding {place.slot.binding}"
            )
            alias = "" if 1 in (owner.count, claim.count) else ", or give both arrays the same vk::binding"
            raise ShaderFault(f"{message}: change a register, 'shifts' or 'remap'{alias}", subject=claim.name)


def _lie_over(first: Claim, second: Claim) -> bool:
    """Returns whether two arrays alias each other: they start at one register, and differ in type or are unbounded."""
    a, b = first.facts, second.facts
    starts_alike = bool(a.register) and (a.register, a.space) == (b.register, b.space)
    return (
        starts_alike and 1 not in (first.count, second.count) and (a.type != b.type or first.count == second.count == 0)
    )


def pair_up(declared: Mapping[str, ResourceFacts], slots: Mapping[str, Slot]) -> dict[str, str]:
    """Returns the sampler that each texture is combined with. `slots` has the bindings that are known so far."""

    def meeting_points(name: str, facts: ResourceFacts) -> Iterator[object]:
        if name in slots:
            yield slots[name]
        if facts.combined:
            yield "by attribute", facts.binding or (facts.register and facts.register.slot, facts.space)

    def of_type(wanted: str) -> Iterator[tuple[str, object]]:
        matching = (item for item in declared.items() if item[1].descriptor_type == wanted)
        return ((name, point) for name, facts in matching for point in meeting_points(name, facts))

    samplers = {point: name for name, point in of_type("sampler")}
    pairs = {name: samplers[point] for name, point in of_type("sampled_image") if point in samplers}
    for texture, sampler in pairs.items():
        # A single sampler is that of the texture array's first element.
        if declared[sampler].count not in (1, declared[texture].count):
            message = (
                f"'{texture}' and '{sampler}' make one combined image sampler, so their arrays need the same length"
            )
            raise ShaderFault(message, subject=texture)
    for name, facts in declared.items():
        if facts.combined and facts.type and name not in (*pairs, *pairs.values()):
            remedy = "give a texture and a sampler this attribute, and the same binding or register number"
            message = f"'{name}' has vk::combinedImageSampler, but no partner: {remedy}"
            raise ShaderFault(message, subject=name)
    return pairs


def shifted(register: Register, space: int, shifts: Shifts, is_counter: bool = False) -> int:
    if shifts.spaces is not None and space >= shifts.spaces and not is_counter:
        return register.slot
    shift: int = getattr(shifts, "counter" if is_counter else register.kind)
    return register.slot + shift


def with_implied_registers(resources: Mapping[str, ResourceFacts]) -> Iterator[tuple[str, Register]]:
    """Yields each resource with its register. One that has none in the source takes the first that is free."""
    taken: dict[tuple[str, int], list[range]] = {}

    def take(name: str, resource: ResourceFacts, register: Register) -> tuple[str, Register]:
        slots = range(register.slot, register.slot + max(resource.count, 1))
        taken.setdefault((register.kind, resource.space), []).append(slots)
        return name, register

    yield from (take(name, each, each.register) for name, each in resources.items() if each.register)
    for name, resource in resources.items():
        if not (resource.register or resource.push_constant or resource.heap or resource.is_record):
            slot = 0
            for used in sorted(taken.get((resource.register_kind, resource.space), []), key=lambda used: used.start):
                if used.start < slot + max(resource.count, 1):
                    slot = max(slot, used.stop)
            yield take(name, resource, Register(resource.register_kind, slot))
