"""Turns a root signature into a Vulkan layout. docs/layouts.md has the rule."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count

from msgspec import Struct
from msgspec.structs import replace

from cooker.base.notes import ShaderFault
from cooker.layout import claims
from cooker.layout.bindings import binding_for, bindless_flags
from cooker.layout.claims import UNBOUNDED, Claim, Place, spell_register
from cooker.layout.root_signature import Parameter, Range, RootSignature
from cooker.model import stages
from cooker.model.facts import Register
from cooker.model.options import Options, Slot
from cooker.model.pipeline import Binding, PushRange, RootParameter

_ALIGNMENT = 16  # root constants start at a multiple of this, so their members lie as they would in a cbuffer
# In a range of up to this many descriptors, each unused one is a binding of its own. In a longer range, they are joined
# into arrays.
_ONE_BY_ONE = 128
_IN_A_TABLE = {"b": "uniform_buffer", "t": "sampled_image", "u": "storage_image", "s": "sampler"}
_AT_THE_ROOT = _IN_A_TABLE | {"t": "storage_buffer", "u": "storage_buffer"}


class _Entry(Struct, frozen=True):
    """A root parameter or a static sampler, with the slot or the offset in the push constants at which it starts."""

    parameter: Parameter
    index: int | None
    slot: Slot | None
    offset: int


class RootLayout:
    def __init__(self, signature: RootSignature, taken_sets: Collection[int], options: Options) -> None:
        self._signature, self._options = signature, options
        self._entries: list[_Entry] = []
        self._push_size = 0
        everything = (*signature.parameters, *signature.samplers)
        sets = (number for number in count() if number not in taken_sets)
        root_set = next(sets) if any(each.kind == "descriptor" for each in everything) else 0
        for at, each in enumerate(everything):
            slot, offset = None, -(-self._push_size // _ALIGNMENT) * _ALIGNMENT
            if each.kind == "constants":
                self._push_size = offset + 4 * each.words
            else:
                slot = Slot(next(sets), 0) if each.kind == "table" else Slot(root_set, at)
            self._entries.append(_Entry(each, None if each.sampler else at, slot, offset))

    def places(self, wanted: Sequence[Claim], used: Sequence[Claim], stage: str) -> dict[str, Place]:
        """Returns the place of each `wanted` resource.

        As in Direct3D, only the resources that a stage uses count when the free registers are handed out.
        """
        facts = {each.name: replace(each.facts, push_constant=False) for each in used if not each.counter_of}
        registers = dict(claims.with_implied_registers(facts))
        places = {}
        for claim in wanted:
            register = registers.get(claim.counter_of or claim.name, claim.facts.register)
            if not register:
                raise ShaderFault(f"the counter of '{claim.counter_of}' needs a u register", subject=claim.counter_of)
            places[claim.name] = replace(self._place(claim, register, stage), register=register)
        return places

    def bindings(
        self, used: Mapping[Slot, Binding], kinds: Collection[str], comparing: Collection[Slot]
    ) -> Iterator[Binding]:
        """Yields all bindings of the root signature, whether a stage uses them or not.

        `used` has the bindings that the headers describe, `kinds` has the pipeline's kinds of stage, and `comparing`
        has the slots of its comparison samplers.
        """
        for entry in self._entries:
            if not entry.slot:
                continue
            parameter, seen_by = entry.parameter, self._stages(entry.parameter, kinds)
            entry_bindings = (
                _of_table(parameter, entry.slot.set, used) if parameter.kind == "table" else self._of_root(entry, used)
            )
            for binding in entry_bindings:
                sampler = parameter.sampler
                # Direct3D's drivers compare with a comparison sampler, whatever its filter says.
                if sampler and entry.slot in comparing:
                    sampler = replace(sampler, compares=True, reduction="weighted_average")
                flags = bindless_flags(self._options) if binding.flags or not binding.count else ()
                visible = ("pixel",) if binding.descriptor_type == "input_attachment" else seen_by
                yield replace(binding, stages=visible, root_parameter=entry.index, sampler=sampler, flags=flags)

    def parameters(self, kinds: Collection[str]) -> Iterator[RootParameter]:
        for entry in self._entries[: len(self._signature.parameters)]:
            parameter = entry.parameter
            described = RootParameter(kind=parameter.kind, stages=self._stages(parameter, kinds))
            if parameter.kind != "table":
                described = replace(described, register=str(parameter.ranges[0].first), space=parameter.ranges[0].space)
            if entry.slot:
                yield replace(
                    described, set=entry.slot.set, binding=None if parameter.kind == "table" else entry.slot.binding
                )
            else:
                yield replace(described, offset=entry.offset, size=4 * parameter.words)

    def push_range(self, kinds: Collection[str]) -> PushRange | None:
        seen_by = {stage for each in self.parameters(kinds) if each.kind == "constants" for stage in each.stages}
        return PushRange(size=self._push_size, stages=stages.in_order(seen_by)) if seen_by else None

    def _stages(self, parameter: Parameter, kinds: Collection[str]) -> tuple[str, ...]:
        """Returns the stages that can see a parameter.

        Vulkan has one flag for all stages. Any shorter list must not name a stage that the device may lack, so it has
        mesh and ray-tracing stages only if the pipeline does.
        """
        if not parameter.visibility and not self._signature.denied:
            return stages.IN_PIPELINE_ORDER
        families = (each for each in (stages.MESH[:2], stages.RAY_TRACING) if not set(each).isdisjoint(kinds))
        possible = {*stages.CLASSIC, *(stage for family in families for stage in family)}
        return stages.in_order([stage for stage in possible if self._sees(stage, parameter)])

    def _sees(self, stage: str, parameter: Parameter) -> bool:
        return parameter.visibility in (None, stage) and stage not in self._signature.denied

    def _place(self, claim: Claim, register: Register, stage: str) -> Place:
        entry, part = self._find(claim, register, stage)
        name, kind = claim.counter_of or claim.name, entry.parameter.kind
        at = part.offset + register.slot - part.first.slot
        if not entry.slot:
            return Place(None, root_constants=range(entry.offset, entry.offset + 4 * entry.parameter.words))
        if claim.facts.push_constant:
            raise ShaderFault(f"'{name}' has vk::push_constant, so {register} must be RootConstants", subject=name)
        if kind == "descriptor":
            if claim.counter_of or claim.facts.kind in ("texture", "counter"):
                what = "a buffer with a counter" if claim.counter_of else "a texture or a typed buffer"
                raise ShaderFault(f"'{name}' is {what}, so {register} must be in a DescriptorTable", subject=name)
            return Place(entry.slot, immutable=bool(entry.parameter.sampler))
        if claim.counter_of:
            at += max(self._options.shifts.counter, *(each.offset + each.count for each in entry.parameter.ranges))
        return Place(Slot(entry.slot.set, at), pinned=True, is_dynamic=False)

    def _find(self, claim: Claim, register: Register, stage: str) -> tuple[_Entry, Range]:
        name, space = claim.counter_of or claim.name, claim.facts.space
        holders = [
            (each, part) for each in self._entries for part in each.parameter.ranges if _has(part, register, space)
        ]
        visible = [holder for holder in holders if self._sees(stage, holder[0].parameter)]
        uses = f"'{name}' uses {spell_register(register, space)}"
        if len(visible) != 1:
            how = "has twice" if visible else f"hides from the {stage} stage" if holders else "lacks"
            raise ShaderFault(f"{uses}, which the root signature {how}", subject=name)
        last = Register(register.kind, register.slot + max(claim.count, 1) - 1)
        if not _has(visible[0][1], last, space):
            raise ShaderFault(f"{uses} up to {last}, past the end of its range in the root signature", subject=name)
        return visible[0]

    def _of_root(self, entry: _Entry, used: Mapping[Slot, Binding]) -> Iterator[Binding]:
        assert entry.slot
        [part] = entry.parameter.ranges
        type = _AT_THE_ROOT[part.first.kind]
        type += "_dynamic" if type == "uniform_buffer" and self._options.dynamic_uniform_buffers else ""
        binding = used.get(entry.slot) or binding_for(entry.slot, [type], [1], ())
        yield replace(binding, count=1, register=str(part.first), space=part.space)


def _has(part: Range, register: Register, space: int) -> bool:
    is_alike = (part.first.kind, part.space) == (register.kind, space)
    return is_alike and 0 <= register.slot - part.first.slot < (part.count or UNBOUNDED)


def _of_table(table: Parameter, number: int, used: Mapping[Slot, Binding]) -> Iterator[Binding]:
    """Yields the bindings of a descriptor table, which is the set `number`.

    An unbounded array in a bounded range ends where the range does. It gets a flag, by which the caller knows that it
    is bindless.
    """
    own = {slot.binding: each for slot, each in sorted(used.items()) if slot.set == number}
    bindings: dict[int, Binding] = {}
    for part in table.ranges:
        at, end = part.offset, part.offset + (part.count or UNBOUNDED)
        while at < end:
            if at in own:
                binding = own[at]
                if part.count and not binding.count:
                    binding = replace(binding, count=end - at, flags=("partially_bound",))
            else:
                following = min((each for each in own if at < each < end), default=end if part.count else at)
                length = 1 if 0 < part.count <= _ONE_BY_ONE else following - at
                binding = binding_for(Slot(number, at), [_IN_A_TABLE[part.first.kind]], [length], ())
            if at not in bindings or (binding.count or UNBOUNDED) > (bindings[at].count or UNBOUNDED):
                bindings[at] = _with_register(binding, part)
            at += binding.count or UNBOUNDED
    # What is left is a hidden counter, or a resource that starts inside another one's array.
    for at in own.keys() - bindings.keys():
        holders = [part for part in table.ranges if 0 <= at - part.offset < (part.count or UNBOUNDED)]
        bindings[at] = _with_register(own[at], holders[-1]) if holders else own[at]
    yield from bindings.values()


def _with_register(binding: Binding, part: Range) -> Binding:
    register = Register(part.first.kind, part.first.slot + binding.binding - part.offset)
    return replace(binding, register=str(register), space=part.space)
