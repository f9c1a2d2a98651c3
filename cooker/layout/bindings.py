"""Makes one binding from the descriptors that share its set and number."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from cooker.model.options import HEAP_NAMES, HEAP_TYPES, BindingFlag, Options, Slot
from cooker.model.pipeline import DESCRIPTOR_TYPES, Binding
from cooker.model.stages import IN_PIPELINE_ORDER, in_order


def binding_for(slot: Slot, types: Iterable[str], counts: Sequence[int], stages: Iterable[str]) -> Binding:
    """Returns a binding that can hold all the descriptors. It has the largest count, and is mutable if types differ."""
    distinct = tuple(sorted(set(types), key=DESCRIPTOR_TYPES.__getitem__))
    return Binding(
        set=slot.set,
        binding=slot.binding,
        descriptor_type=distinct[0] if len(distinct) == 1 else "mutable_ext",
        count=0 if 0 in counts else max(counts),
        stages=in_order(set(stages)),
        mutable_types=distinct if len(distinct) > 1 else (),
    )


def types_of(binding: Binding) -> tuple[str, ...]:
    return binding.mutable_types or (binding.descriptor_type,)


def bindless_flags(options: Options) -> tuple[BindingFlag, ...]:
    """Returns the binding flags for an unbounded array in a shared set, a heap or a descriptor table."""
    return ("partially_bound", "variable_count") if options.bindless is None else options.bindless


def heap_bindings(options: Options) -> Iterator[Binding]:
    for key, name in HEAP_NAMES.items():
        if heap := getattr(options.heaps, key):
            usual = HEAP_TYPES if key == "resources" else ("sampler",)
            binding = binding_for(Slot(heap.set, heap.binding), heap.types or usual, [heap.count], IN_PIPELINE_ORDER)
            yield replace(binding, name=name, flags=bindless_flags(options))
