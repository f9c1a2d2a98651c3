"""Lays out the descriptor sets that all pipelines share. The resources of one HLSL file fill each set."""

from collections.abc import Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from cooker.base.notes import ShaderFault
from cooker.layout import claims
from cooker.layout.bindings import binding_for, bindless_flags, heap_bindings
from cooker.layout.claims import Claim, Place, spell_register
from cooker.model.facts import COUNTER_SUFFIX, GLOBALS, MemberFacts, ResourceFacts
from cooker.model.options import Options, Slot
from cooker.model.pipeline import Binding
from cooker.model.remap import Remapper, TableRemapper
from cooker.model.stages import IN_PIPELINE_ORDER


class SharedResource(Struct, frozen=True):
    facts: ResourceFacts
    slot: Slot
    counter: Slot | None
    origin: str
    """The name of the file that declares the resource, and the line."""


class Unlike(Struct, frozen=True):
    """Records which of a shader's own settings would lay out a buffer differently than the config's settings do."""

    packing: bool = False
    halves: bool = False

    def effect_on(self, contents: MemberFacts) -> str | None:
        if self.packing and contents.members:
            return "this shader has another 'packing' or 'row_major' than the config"
        if self.halves and contents.type.startswith(("half", "min1")):
            return f"{contents.type} has another size in this shader than with the config's compiler"
        return next(filter(None, map(self.effect_on, contents.members.values())), None)


class SharedSets(Struct, frozen=True):
    files: dict[int, str] = {}
    """The name of the file that fills each set, by the set's number."""
    resources: dict[str, SharedResource] = {}
    bindings: tuple[Binding, ...] = ()
    unlike: Unlike = Unlike()

    def place_of(self, claim: Claim) -> Place | None:
        """Returns the claim's place if it has the name or the register of a shared resource, and otherwise None."""
        name, facts = claim.counter_of or claim.name, claim.facts
        if name not in self.resources and facts.register:
            holders = (key for key, each in self.resources.items() if _register(each.facts) == _register(facts))
            name = next(holders, name)
        if not (shared := self.resources.get(name)):
            return None
        if claim.counter_of:
            return Place(shared.counter, pinned=True) if shared.counter else None
        if how := _difference(facts, shared.facts) or self.unlike.effect_on(facts.contents):
            message = f"'{claim.name}' differs from the shared '{name}' at {shared.origin}: {how}"
            raise ShaderFault(message, subject=claim.name)
        [binding] = (each for each in self.bindings if Slot(each.set, each.binding) == shared.slot)
        return Place(shared.slot, pinned=True, is_dynamic=binding.descriptor_type.endswith("dynamic"))


def with_set(
    shared: SharedSets,
    number: int,
    file: str,
    declared: Mapping[str, ResourceFacts],
    origins: Mapping[str, str],
    options: Options,
) -> SharedSets:
    """Returns `shared` with one more set. A resource that an earlier set has through an include stays in that set."""
    if GLOBALS in declared:
        raise ShaderFault("a shared set's file cannot have loose globals: move this to a cbuffer", subject=GLOBALS)
    for name in declared.keys() & shared.resources.keys():
        if origins[name] != shared.resources[name].origin:
            raise ShaderFault(f"'{name}' is shared already, from {shared.resources[name].origin}", subject=name)
    own = {name: facts for name, facts in declared.items() if name not in shared.resources}
    slots = dict(_slots(number, own, options))
    pairs = claims.pair_up({name: own[name] for name in own if name in slots}, slots)
    slots |= {sampler: slots[texture] for texture, sampler in pairs.items()}
    partners = claims.partners(pairs)

    set_claims = [each for name, facts in own.items() for each in _with_counter(name, facts) if each.name in slots]
    places = {
        each.name: Place(slots[each.name], bool(each.facts.binding), partners.get(each.name)) for each in set_claims
    }
    claims.check_registers(set_claims)
    claims.check_slots(set_claims, places)
    heaps = {Slot(each.set, each.binding): each.name for each in heap_bindings(options)}
    for name, slot in slots.items():
        if slot in heaps:
            raise ShaderFault(f"'{name}' lands on the binding of {heaps[slot]}: move one of them", subject=name)
    resources = {
        name: SharedResource(facts, slots[name], slots.get(name + COUNTER_SUFFIX), origins[name])
        for name, facts in own.items()
        if name in slots
    }
    bindings = _bindings(set_claims, places, options)
    return SharedSets(
        shared.files | {number: file}, shared.resources | resources, (*shared.bindings, *bindings), shared.unlike
    )


def _slots(number: int, own: Mapping[str, ResourceFacts], options: Options) -> Iterator[tuple[str, Slot]]:
    """Yields the slot of each resource and counter.

    It skips those that are no descriptors, or that `remap` moves away.
    """
    remapper = TableRemapper(options.remap, Remapper())
    for name, register in claims.with_implied_registers(own):
        facts, claim = own[name], claims.claim_of(name, own[name])
        slot = remapper.slot("", name, claim.register, facts.space)
        if claims.is_pushed(claim, remapper, "") or facts.is_record or (slot and slot.set != number):
            continue
        if not slot and facts.binding and facts.binding.set != number:
            message = f"'{name}' has a vk::binding in set {facts.binding.set}, but its file fills set {number}"
            raise ShaderFault(message, subject=name)
        yield name, slot or facts.binding or Slot(number, claims.shifted(register, facts.space, options.shifts))
        if facts.counter_binding is not None:
            yield name + COUNTER_SUFFIX, Slot(number, facts.counter_binding)
        elif claims.always_has_counter(facts):
            yield (
                name + COUNTER_SUFFIX,
                Slot(number, claims.shifted(register, facts.space, options.shifts, is_counter=True)),
            )


def _with_counter(name: str, facts: ResourceFacts) -> Iterator[Claim]:
    yield (claim := claims.claim_of(name, facts))
    yield replace(claim, name=name + COUNTER_SUFFIX, counter_of=name)


def _bindings(set_claims: list[Claim], places: Mapping[str, Place], options: Options) -> Iterator[Binding]:
    by_slot: dict[Slot, list[Claim]] = {}
    for claim in sorted(set_claims, key=lambda each: each.descriptor_type == "sampler"):
        if slot := places[claim.name].slot:
            by_slot.setdefault(slot, []).append(claim)
    for slot, (first, *others) in by_slot.items():
        types = {
            "combined_image_sampler" if places[each.name].partner else each.descriptor_type for each in (first, *others)
        }
        if types == {"uniform_buffer"} and options.dynamic_uniform_buffers and first.count:
            types = {"uniform_buffer_dynamic"}
        stages = ("pixel",) if "input_attachment" in types else IN_PIPELINE_ORDER
        binding = binding_for(slot, types, [each.count for each in (first, *others)], stages)
        flags = () if binding.count else bindless_flags(options)
        yield replace(binding, name=first.name, register=first.register, space=first.facts.space, flags=flags)


def _register(facts: ResourceFacts) -> str:
    return spell_register(facts.register, facts.space) if facts.register else "no register"


def _difference(mine: ResourceFacts, shared: ResourceFacts) -> str | None:
    def spelt(facts: ResourceFacts) -> str:
        type = facts.kind if facts.kind in ("cbuffer", "tbuffer") else facts.type
        return type + ("" if facts.count == 1 else f"[{facts.count or ''}]")

    # Ready-made SPIR-V has no HLSL type to compare. Its descriptor is checked with the whole pipeline.
    if not mine.type:
        return None
    for ours, theirs in ((_register(mine), _register(shared)), (spelt(mine), spelt(shared))):
        if ours != theirs:
            return f"this one has {ours}, but the shared one has {theirs}"
    if mine.binding != shared.binding:
        return "their vk::binding is not the same"
    return _first_other_member(mine.contents, shared.contents, may_be_shorter=mine.kind == "cbuffer")


def _first_other_member(mine: MemberFacts, shared: MemberFacts, may_be_shorter: bool) -> str | None:
    theirs = list(shared.members.items())
    for at, (name, member) in enumerate(mine.members.items()):
        if at == len(theirs):
            return f"the shared one has no member '{name}'"
        if (name, member) != theirs[at]:
            if (name, member.type) == (theirs[at][0], theirs[at][1].type):
                return f"their member '{name}' is laid out differently, by row_major, packoffset or its own members"
            expected = f"{theirs[at][1].type} {theirs[at][0]}"
            return f"this one has the member '{member.type} {name}', but the shared one has '{expected}'"
    if len(mine.members) < len(theirs) and not may_be_shorter:
        return f"this one has no member '{theirs[len(mine.members)][0]}'"
    return None
