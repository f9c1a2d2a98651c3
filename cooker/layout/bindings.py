"""From the descriptors that meet on a binding to that binding."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from cooker.model.options import BindingFlag, Options, Slot
from cooker.model.pipeline import DESCRIPTOR_TYPES, Binding
from cooker.model.stages import IN_PIPELINE_ORDER, in_order

# What every device with VK_EXT_mutable_descriptor_type allows on one binding.
_HEAP_TYPES = (
    *("sampled_image", "storage_image", "uniform_texel_buffer"),
    *("storage_texel_buffer", "uniform_buffer", "storage_buffer"),
)
HEAP_NAMES = {"resources": "ResourceDescriptorHeap", "samplers": "SamplerDescriptorHeap"}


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
    for key, usual in (("resources", _HEAP_TYPES), ("samplers", ("sampler",))):
        if heap := getattr(options.heaps, key):
            binding = binding_for(Slot(heap.set, heap.binding), heap.types or usual, [heap.count], IN_PIPELINE_ORDER)
            yield replace(binding, name=HEAP_NAMES[key], flags=bindless_flags(options))
