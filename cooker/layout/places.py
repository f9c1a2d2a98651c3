"""Gives each resource of a stage its descriptor set and binding, or its place among the push constants."""

from collections.abc import Sequence
from itertools import count, islice

from msgspec.structs import replace

from cooker.base.notes import ShaderFault
from cooker.layout import claims
from cooker.layout.claims import Claim, Place
from cooker.layout.like_dxc import slots_like_dxc
from cooker.layout.scheme import Scheme, identity, order_in_a_set
from cooker.model.facts import Facts
from cooker.model.options import HEAP_NAMES, Options, Slot
from cooker.model.remap import Remapper
from cooker.model.stages import DESCRIPTOR_SET


def assign_places(
    used: Sequence[Claim], stage: str, facts: Facts, options: Options, remapper: Remapper, scheme: Scheme
) -> dict[str, Place]:
    placer = _Placer(used, stage, facts, options, remapper, scheme)
    return placer.by_root_signature() if options.layout == "root_signature" else placer.by_registers()


class _Placer:
    def __init__(
        self, used: Sequence[Claim], stage: str, facts: Facts, options: Options, remapper: Remapper, scheme: Scheme
    ) -> None:
        self._used, self._stage, self._options, self._remapper, self._scheme = used, stage, options, remapper, scheme
        self._declared = facts.resources if facts.from_source else {each.name: each.facts for each in used}
        # All declared resources get a register, used or not, so that a binding does not move between permutations.
        self._registers = dict(claims.with_implied_registers(self._declared)) if options.layout == "per_space" else {}
        counted = {each.counter_of for each in used if each.counter_of}
        is_like_dxc = options.auto_bindings == "dxc" and facts.from_source
        self._like_dxc = slots_like_dxc(self._declared, counted, options.shifts) if is_like_dxc else {}

    def by_root_signature(self) -> dict[str, Place]:
        places = {each.name: place for each in self._used if (place := self._exception(each))}
        rest = [each for each in self._used if each.name not in places]
        if rest and self._scheme.root_signature is None:
            message = "no stage has a [RootSignature]: add one, or set 'root_signature' or another 'layout'"
            raise ShaderFault(message, subject=rest[0].name)
        claims.check_registers(rest)
        shared = {name: facts for name, facts in self._declared.items() if name in self._scheme.shared.resources}
        slots = {name: self._scheme.shared.resources[name].slot for name in shared}
        places = _with_partners(places, claims.pair_up(shared, slots))
        own = self._scheme.root_layout(self._options).places(rest, self._used, self._stage)
        if places:  # the root signature's resources may overlap each other, but not the exceptions
            for claim in rest:
                claims.check_slots([claim, *(each for each in self._used if each.name in places)], places | own)
        return places | own

    def by_registers(self) -> dict[str, Place]:
        # A texture or a sampler that no stage uses is not combined with another just because their bindings meet.
        meant = {*(each.name for each in self._used), *self._scheme.handles, *self._scheme.shared.resources}
        halves = {
            name: each
            for name, each in self._declared.items()
            if each.descriptor_type.startswith("sample") and (name in meant or each.binding or each.combined)
        }
        everyone = {name: claims.claim_of(name, each) for name, each in halves.items() if not each.heap}
        everyone |= {each.name: each for each in self._used}
        places = {name: place for name, each in everyone.items() if (place := self._fixed(each))}
        pairs = claims.pair_up(halves, {name: place.slot for name, place in places.items() if place.slot})
        textures = {sampler: texture for texture, sampler in pairs.items()}
        places |= {sampler: places[texture] for sampler, texture in textures.items() if texture in places}

        places = {each.name: places[each.name] for each in self._used if each.name in places}
        places |= self._in_own_set([each for each in self._used if each.name not in places], places, textures)
        places = _with_partners(places, pairs)
        claims.check_registers([each for each in self._used if places[each.name].slot])
        claims.check_slots(self._used, places)
        return places

    def _fixed(self, claim: Claim) -> Place | None:
        """Returns the claim's place if that does not depend on what else the stage uses, and otherwise None."""
        facts = claim.facts
        if claims.is_pushed(claim, self._remapper, self._stage):
            return Place(None)
        if (place := self._exception(claim)) or self._options.layout != "per_space":
            return place
        if facts.binding:
            return Place(facts.binding, pinned=True)
        if claim.name in self._like_dxc:
            return Place(self._like_dxc[claim.name])
        register = self._registers[claim.counter_of or claim.name]
        return Place(
            Slot(facts.space, claims.shifted(register, facts.space, self._options.shifts, bool(claim.counter_of)))
        )

    def _exception(self, claim: Claim) -> Place | None:
        """Returns the place that a heap, a shared set or `remap` gives the claim. These override every layout."""
        # An array that Slang makes for its descriptor handles has a binding of its own where the config has no heap.
        if (key := claim.facts.heap) and (getattr(self._options.heaps, key) or not claim.facts.binding):
            if claim.counter_of:
                raise ShaderFault("a buffer from a heap has no counter in Vulkan", subject=claim.counter_of)
            if not (heap := getattr(self._options.heaps, key)):
                example = f"'heaps: {{{key}: {{set: 1, binding: 0}}}}'"
                message = f"the heap has no binding: say where {HEAP_NAMES[key]} lies, as in {example}"
                raise ShaderFault(message, subject=claim.name)
            return Place(Slot(heap.set, heap.binding), pinned=True, is_dynamic=False)
        if place := self._scheme.shared.place_of(claim):
            return place
        slot = self._remapper.slot(self._stage, claim.name, claim.register, claim.facts.space)
        return Place(slot, pinned=True) if slot else None

    def _in_own_set(self, rest: list[Claim], others: dict[str, Place], textures: dict[str, str]) -> dict[str, Place]:
        together, taken_sets = self._scheme.together, self._scheme.taken_sets(self._options)
        sets = (number for number in count() if number not in taken_sets)
        own = next(islice(sets, DESCRIPTOR_SET[self._stage] if together is None else 0, None))
        taken = {place.slot for place in others.values()}
        if together is not None:  # the other stages may use remapped slots that this one does not
            taken = {*self._options.remap.registers.values()}
        free = (slot for binding in count() if (slot := Slot(own, binding)) not in taken)
        slots = dict(zip(together or (), free, strict=False))
        places = {}
        for claim in sorted(rest, key=lambda each: order_in_a_set(each.facts)):
            name = textures.get(claim.name, claim.name)
            key = name if claim.counter_of else identity(name, self._declared[name])
            if key not in slots:
                slots[key] = next(free)
            places[claim.name] = Place(slots[key])
        return places


def _with_partners(places: dict[str, Place], pairs: dict[str, str]) -> dict[str, Place]:
    partners = claims.partners(pairs)
    return {name: replace(place, partner=partners.get(name)) for name, place in places.items()}
