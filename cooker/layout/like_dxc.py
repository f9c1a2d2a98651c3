"""Implements `auto_bindings: dxc`, which binds counters, `$Globals` and resources without a register like DXC."""

from collections.abc import Collection, Mapping
from itertools import count

from cooker.layout.claims import always_has_counter, shifted
from cooker.model.facts import COUNTER_SUFFIX, GLOBALS, ResourceFacts
from cooker.model.options import Shifts, Slot


def slots_like_dxc(declared: Mapping[str, ResourceFacts], counted: Collection[str], shifts: Shifts) -> dict[str, Slot]:
    """Returns the slot that DXC would give each resource and hidden counter.

    One without a register or a binding takes the lowest free binding of its set, whether the stage uses it or not.
    `counted` names the buffers whose counters are used.
    """
    order = [name for name, each in declared.items() if name != GLOBALS and not (each.push_constant or each.is_record)]
    if GLOBALS in declared:
        before = list(declared)[1 : 1 + declared[GLOBALS].declared_after]
        order.insert(len(set(order).intersection(before)), GLOBALS)
    slots: dict[str, Slot] = {}
    waiting: list[tuple[str, int]] = []
    late: list[tuple[str, int]] = []  # DXC makes these counters where it first meets a use
    for name, facts in ((name, declared[name]) for name in order if not declared[name].heap):
        number = facts.binding.set if facts.binding else facts.space
        if facts.binding:
            slots[name] = facts.binding
        elif facts.register:
            slots[name] = Slot(number, shifted(facts.register, facts.space, shifts))
        else:
            waiting.append((name, number))
        if facts.counter_binding is not None:
            slots[name + COUNTER_SUFFIX] = Slot(number, facts.counter_binding)
        elif always_has_counter(facts):
            waiting.append((name + COUNTER_SUFFIX, number))
        elif name in counted:
            late.append((name + COUNTER_SUFFIX, number))
    taken = set(slots.values())
    bindings = {number: count() for _, number in (*waiting, *late)}
    for name, number in (*waiting, *late):
        slots[name] = next(slot for binding in bindings[number] if (slot := Slot(number, binding)) not in taken)
    return slots


def unsure_counters(declared: Mapping[str, ResourceFacts], counted: Collection[str]) -> list[str]:
    """Returns the buffers whose counters DXC may bind differently than `slots_like_dxc` does.

    If several buffers may get a counter, DXC's bindings depend on the order in which it emits the code.
    """
    late = [name for name, each in declared.items() if each.type.startswith("RWStr") and each.counter_binding is None]
    return [name for name in late if name in counted and len(late) > 1]
