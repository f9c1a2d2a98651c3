"""From the descriptors that meet on a binding to that binding."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from cooker.model.options import HEAP_NAMES, HEAP_TYPES, BindingFlag, Options, Slot
from cooker.model.pipeline import DESCRIPTOR_TYPES, Binding
from cooker.model.stages import IN_PIPELINE_ORDER, in_order


def binding_for(slot: Slot, types: Iterable[str], counts: Sequence[int], stages: Iterable[str]) -> Binding:
    """With several types it is mutable, and it has the longest of the counts."""
    listed = tuple(sorted(set(types), key=DESCRIPTOR_TYPES.__getitem__))
    return Binding(
        set=slot.set,
        binding=slot.binding,
        descriptor_type=listed[0] if len(listed) == 1 else "mutable_ext",
        count=0 if 0 in counts else max(counts),
        stages=in_order(set(stages)),
        mutable_types=listed if len(listed) > 1 else (),
    )


def types_of(binding: Binding) -> tuple[str, ...]:
    return binding.mutable_types or (binding.descriptor_type,)


def bindless_flags(options: Options) -> tuple[BindingFlag, ...]:
    """For an unbounded array in a shared set, a heap or a table."""
    return ("partially_bound", "variable_count") if options.bindless is None else options.bindless


def heap_bindings(options: Options) -> Iterator[Binding]:
    for key, name in HEAP_NAMES.items():
        if heap := getattr(options.heaps, key):
            usual = HEAP_TYPES if key == "resources" else ("sampler",)
            binding = binding_for(Slot(heap.set, heap.binding), heap.types or usual, [heap.count], IN_PIPELINE_ORDER)
            yield replace(binding, name=name, flags=bindless_flags(options))
