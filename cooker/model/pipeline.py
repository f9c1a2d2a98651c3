"""Describes what belongs to a whole pipeline and not to one of its stages. docs/headers.md has each field."""

import struct
from collections.abc import Iterator, Mapping
from typing import Literal, get_args

from msgspec.structs import replace

from cooker.model.header import Header, Record
from cooker.model.options import BindingFlag
from cooker.model.stages import BITS, in_order, kind_of

GroupKind = Literal["raygen", "miss", "hit", "callable"]
HIT_STAGES = ("closesthit", "anyhit", "intersection")

# These tables hold Vulkan's enum values, from which a set's digest is computed. In a tuple, the index of a name is its
# value.
DESCRIPTOR_TYPES = {
    **{"sampler": 0, "combined_image_sampler": 1, "sampled_image": 2, "storage_image": 3, "uniform_texel_buffer": 4},
    **{"storage_texel_buffer": 5, "uniform_buffer": 6, "storage_buffer": 7, "uniform_buffer_dynamic": 8},
    **{"input_attachment": 10, "acceleration_structure_khr": 1000150000, "mutable_ext": 1000351000},
}
FLAGS = {"update_after_bind": 1, "partially_bound": 4, "variable_count": 8}
FILTERS = ("nearest", "linear")
ADDRESS_MODES = ("repeat", "mirrored_repeat", "clamp_to_edge", "clamp_to_border", "mirror_clamp_to_edge")
COMPARE_OPS = ("never", "less", "equal", "less_or_equal", "greater", "not_equal", "greater_or_equal", "always")
BORDER_COLORS = tuple(
    f"{kind}_{color}" for color in ("transparent_black", "opaque_black", "opaque_white") for kind in ("float", "int")
)
REDUCTIONS = ("weighted_average", "min", "max")


class StaticSampler(Record, frozen=True, kw_only=True):
    mag_filter: str
    min_filter: str
    mipmap_mode: str
    address_modes: tuple[str, str, str]
    mip_lod_bias: float
    max_anisotropy: float
    compares: bool
    compare_op: str
    min_lod: float
    max_lod: float
    border_color: str
    reduction: str


class Binding(Record, frozen=True, kw_only=True):
    set: int
    binding: int
    descriptor_type: str
    count: int
    stages: tuple[str, ...]
    flags: tuple[BindingFlag, ...] = ()
    mutable_types: tuple[str, ...] = ()
    sampler: StaticSampler | None = None
    name: str | None = None
    register: str | None = None
    space: int = 0
    size: int | None = None
    root_parameter: int | None = None


class PushRange(Record, frozen=True, kw_only=True):
    size: int
    stages: tuple[str, ...]


class RootParameter(Record, frozen=True, kw_only=True):
    kind: Literal["constants", "descriptor", "table"]
    stages: tuple[str, ...]
    set: int | None = None
    binding: int | None = None
    offset: int | None = None
    size: int | None = None
    register: str | None = None
    space: int = 0


class Group(Record, frozen=True, kw_only=True):
    """A shader group of a ray-tracing pipeline.

    It refers to each of its stages by the stage's index in the pipeline.
    """

    name: str
    kind: GroupKind
    general: int | None = None
    closesthit: int | None = None
    anyhit: int | None = None
    intersection: int | None = None
    record_size: int = 0

    @property
    def stages(self) -> list[int]:
        return [each for each in (self.general, self.closesthit, self.anyhit, self.intersection) if each is not None]


class Pipeline(Record, frozen=True, kw_only=True):
    layout: tuple[Binding, ...]
    push_range: PushRange | None
    root_parameters: tuple[RootParameter, ...] = ()
    groups: tuple[Group, ...] = ()
    requires: tuple[str, ...] = ()

    @property
    def set_digests(self) -> list[str]:
        """A digest for each set, from set 0 to the last.

        Sets with equal digests have the same VkDescriptorSetLayout.
        """
        words: list[list[int]] = [[] for _ in range(self.layout[-1].set + 1 if self.layout else 0)]
        for each in self.layout:
            words[each.set] += _words_of(each)
        return [f"{_fnv_1a(each):016x}" for each in words]


def implied_pipeline(headers: Mapping[str, Header]) -> Pipeline:
    """Returns the pipeline that follows from the headers of its stages alone.

    A bundle stores a pipeline only if it differs from this one, so the C reader derives it by the same rules.
    """
    bindings: dict[tuple[int, int], tuple[str, int, set[str]]] = {}
    for label, header in headers.items():
        for each in header.descriptors:
            bindings.setdefault((each.set, each.binding), (each.descriptor_type, each.count, set()))[2].add(
                kind_of(label)
            )
    layout = tuple(
        Binding(set=slot[0], binding=slot[1], descriptor_type=type, count=count, stages=in_order(stages))
        for slot, (type, count, stages) in sorted(bindings.items())
    )
    pushed = [(kind_of(label), each.push_constants.size) for label, each in headers.items() if each.push_constants]
    size, stages = max((size for _, size in pushed), default=0), {stage for stage, _ in pushed}
    push_range = PushRange(size=size, stages=in_order(stages)) if size else None
    return Pipeline(layout=layout, push_range=push_range, groups=with_records(_implied_groups(headers), headers))


def with_records(groups: tuple[Group, ...], headers: Mapping[str, Header]) -> tuple[Group, ...]:
    sizes = [header.shader_record.size if header.shader_record else 0 for header in headers.values()]
    return tuple(replace(each, record_size=max((sizes[at] for at in each.stages), default=0)) for each in groups)


def _implied_groups(headers: Mapping[str, Header]) -> tuple[Group, ...]:
    """Returns one group for all hit stages together, and one for each other ray-tracing stage."""
    places = {kind_of(label): (at, header.entry_point) for at, (label, header) in enumerate(headers.items())}
    hits = {stage: places[stage][0] for stage in HIT_STAGES if stage in places}
    groups = []
    for kind in get_args(GroupKind):
        if kind in places:
            groups.append(Group(name=places[kind][1], kind=kind, general=places[kind][0]))
        elif kind == "hit" and hits:
            groups.append(Group(name="hit", kind=kind, **hits))
    return tuple(groups)


def _words_of(binding: Binding) -> Iterator[int]:
    yield from (binding.binding, DESCRIPTOR_TYPES[binding.descriptor_type], binding.count)
    yield from (sum(BITS[stage] for stage in binding.stages), sum(FLAGS[flag] for flag in binding.flags))
    yield from (len(binding.mutable_types), *(DESCRIPTOR_TYPES[each] for each in binding.mutable_types))
    yield bool(binding.sampler)
    if sampler := binding.sampler:
        yield from map(FILTERS.index, (sampler.mag_filter, sampler.min_filter, sampler.mipmap_mode))
        yield from map(ADDRESS_MODES.index, sampler.address_modes)
        yield from (sampler.compares, COMPARE_OPS.index(sampler.compare_op))
        yield from (BORDER_COLORS.index(sampler.border_color), REDUCTIONS.index(sampler.reduction))
        reals = sampler.mip_lod_bias, sampler.max_anisotropy, sampler.min_lod, sampler.max_lod
        yield from struct.unpack("<4I", struct.pack("<4f", *reals))


def _fnv_1a(words: list[int]) -> int:
    value = 0xCBF29CE484222325
    for byte in struct.pack(f"<{len(words)}I", *words):
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return value
