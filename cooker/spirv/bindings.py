"""Gives each resource its descriptor set and binding."""

from collections.abc import Iterator, Sequence
from itertools import count, pairwise

from cooker.base.notes import ShaderFault
from cooker.model.facts import Facts, Register, ResourceFacts
from cooker.model.options import Options, Slot
from cooker.model.remap import Remapper
from cooker.model.stages import DESCRIPTOR_SET
from cooker.spirv.resources import Resource

_CLASS_ORDER = "btsu"
_UNBOUNDED = 1 << 32


def check_registers(resources: Sequence[Resource]) -> None:
    """No two may share a register, and an array takes one for each element."""
    holders = [(each.facts.register, each) for each in resources if each.facts.register and not each.counter_of]
    holders.sort(key=lambda holder: (holder[0].kind, holder[1].facts.space, holder[0].slot))
    for (start, first), (register, second) in pairwise(holders):
        same_range = (start.kind, first.facts.space) == (register.kind, second.facts.space)
        if same_range and register.slot < start.slot + (first.count or _UNBOUNDED):
            place = f"{register}, space{second.facts.space}" if second.facts.space else register
            raise ShaderFault(f"'{first.name}' and '{second.name}' both use register {place}", subject=second.name)


def assign_slots(
    resources: Sequence[Resource], stage: str, facts: Facts, options: Options, remapper: Remapper
) -> dict[str, Slot]:
    slots = {}
    for resource in resources:
        if slot := remapper.slot(stage, resource.name, resource.register, resource.facts.space):
            slots[resource.name] = slot
    rest = [resource for resource in resources if resource.name not in slots]
    if options.layout == "per_stage":
        taken = set(slots.values())
        free = (slot for binding in count() if (slot := Slot(DESCRIPTOR_SET[stage], binding)) not in taken)
        slots |= zip((resource.name for resource in sorted(rest, key=_stable_order)), free, strict=False)
    else:
        registers = dict(_registers_with_implied(facts))
        slots |= {resource.name: _by_space(resource, registers, options) for resource in rest}

    owners: dict[Slot, str] = {}
    for name, slot in slots.items():
        if (owner := owners.setdefault(slot, name)) != name:
            message = f"'{owner}' and '{name}' both land on set {slot.set}, binding {slot.binding}"
            raise ShaderFault(f"{message}: change a register, 'shifts' or 'remap'", subject=name)
    return slots


def _stable_order(resource: Resource) -> tuple[int, int, bool, int]:
    facts = resource.facts
    return (
        _CLASS_ORDER.index(facts.register_kind),
        facts.space,
        not facts.register,
        facts.register.slot if facts.register else 0,
    )


def _by_space(resource: Resource, registers: dict[str, Register], options: Options) -> Slot:
    if resource.facts.binding:
        return resource.facts.binding
    register = registers[resource.counter_of or resource.name]
    shift: int = getattr(options.shifts, "counter" if resource.counter_of else register.kind)
    return Slot(resource.facts.space, register.slot + shift)


def _registers_with_implied(facts: Facts) -> Iterator[tuple[str, Register]]:
    """A resource without a register takes the first that no declared resource has, used or not, so it stays put."""
    taken: dict[tuple[str, int], list[range]] = {}

    def take(name: str, resource: ResourceFacts, register: Register) -> tuple[str, Register]:
        slots = range(register.slot, register.slot + max(resource.count, 1))
        taken.setdefault((register.kind, resource.space), []).append(slots)
        return name, register

    yield from (take(name, each, each.register) for name, each in facts.resources.items() if each.register)
    for name, resource in facts.resources.items():
        if not resource.register and not resource.push_constant:
            slot = 0
            for used in sorted(taken.get((resource.register_kind, resource.space), []), key=lambda used: used.start):
                if used.start < slot + max(resource.count, 1):
                    slot = max(slot, used.stop)
            yield take(name, resource, Register(resource.register_kind, slot))
