"""Builds the layout of a whole pipeline from the headers of its stages."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from cooker.base.notes import Note
from cooker.layout.bindings import binding_for, heap_bindings, types_of
from cooker.layout.clashes import clashes
from cooker.layout.device_limits import past_limits
from cooker.layout.requirements import required_by
from cooker.layout.scheme import Scheme
from cooker.model.header import Descriptor, Header
from cooker.model.limits import GUARANTEED
from cooker.model.options import Options, Slot
from cooker.model.pipeline import Binding, Group, Pipeline, PushRange, implied_pipeline, with_records
from cooker.model.stages import IN_PIPELINE_ORDER, kind_of

_Notes = list[tuple[str, Note]]
_Users = dict[Slot, list[tuple[str, Descriptor]]]


def assemble(
    headers: Mapping[str, Header],
    scheme: Scheme,
    groups: tuple[Group, ...],
    options: Options,
    limits: Mapping[str, int],
    has_devices: bool,
) -> tuple[Pipeline, _Notes]:
    """Returns the pipeline, and its errors and warnings. Each note is paired with the stage to report it in."""
    users: _Users = {}
    for stage, header in headers.items():
        for each in header.descriptors:
            users.setdefault(Slot(each.set, each.binding), []).append((stage, each))
    pipeline, notes = implied_pipeline(headers), _Notes()
    bindings = {slot: _of_users(slot, sharers, options) for slot, sharers in users.items()}

    if options.layout == "root_signature":  # with a root signature, stages may declare one register differently
        root, kinds = scheme.root_layout(options), set(map(kind_of, headers))
        comparing = {
            slot for slot, sharers in users.items() if any(each.kind == "comparison_sampler" for _, each in sharers)
        }
        of_root = {Slot(each.set, each.binding): each for each in root.bindings(bindings, kinds, comparing)}
        bindings = {slot: each for slot, each in (bindings | of_root).items() if each.stages}
        notes += _hidden_samplers(users, of_root.values(), scheme)
        pipeline = replace(pipeline, push_range=root.push_range(kinds), root_parameters=tuple(root.parameters(kinds)))
    else:
        notes += clashes({stage: _without_shared(header, scheme) for stage, header in headers.items()})

    if scheme.taken_sets(options):
        fixed = {Slot(each.set, each.binding): each for each in (*scheme.shared.bindings, *heap_bindings(options))}
        notes += _misfits(users, fixed, scheme)
        bindings |= fixed
        size = limits.get("maxPushConstantsSize", GUARANTEED["maxPushConstantsSize"])
        if pipeline.push_range and pipeline.push_range.size > size:
            needs, remedy = pipeline.push_range.size, "raise maxPushConstantsSize in the config's 'limits'"
            message = f"pipelines that share sets all have {size} bytes of push constants, and this needs {needs}"
            notes.append(_at_first(headers, f"{message}: {remedy}"))
        pipeline = replace(pipeline, push_range=PushRange(size=size, stages=IN_PIPELINE_ORDER))

    layout = _in_order(bindings)
    notes += (_at_first(headers, message) for message in _impossible(layout))
    groups = with_records(groups, headers) or pipeline.groups
    requires = required_by(layout, headers.values(), options.vulkan)
    pipeline = replace(pipeline, layout=layout, groups=groups, requires=requires)
    return pipeline, [*notes, *past_limits(headers, pipeline, limits, has_devices)]


def _of_users(slot: Slot, users: list[tuple[str, Descriptor]], options: Options) -> Binding:
    stages, descriptors = zip(*users, strict=True)
    types, counts = [each.descriptor_type for each in descriptors], [each.count for each in descriptors]
    binding = binding_for(slot, types, counts, map(kind_of, stages))
    sizes = {each.size for each in descriptors if each.kind == "cbuffer" and each.size}
    is_bindless = not binding.count and options.layout != "root_signature"
    flags = options.bindless if is_bindless and options.bindless else ()
    return replace(binding, size=max(sizes) if len(sizes) > 1 else None, flags=flags)


def _without_shared(header: Header, scheme: Scheme) -> Header:
    """Returns the header without the descriptors of shared sets, which were already checked against their files."""
    return replace(
        header, descriptors=tuple(each for each in header.descriptors if each.set not in scheme.shared.files)
    )


def _misfits(users: _Users, fixed: Mapping[Slot, Binding], scheme: Scheme) -> Iterator[tuple[str, Note]]:
    shared = scheme.shared
    for slot, sharers in users.items():
        for stage, descriptor in sharers:
            binding, file = fixed.get(slot), shared.files.get(slot.set)
            name, lands = (
                descriptor.counter_of or descriptor.name,
                f"'{descriptor.name}' lands on set {slot.set}, binding {slot.binding}",
            )
            if not binding and not file:
                if any(other.set == slot.set for other in fixed):
                    message = (
                        f"{lands}, beside a heap. So other pipelines cannot share that set: move it to another space"
                    )
                    yield stage, Note("warning", message, subject=name)
            elif not binding or not (descriptor.pinned or _is_shared(descriptor, slot, scheme)):
                held = f"which belongs to '{binding.name}'" if binding else f"but only {file} fills that set"
                remedy = (
                    "give its buffer a vk::counter_binding there"
                    if descriptor.counter_of
                    else "move it to another space"
                )
                yield stage, Note("error", f"{lands}, {held}: {remedy}", subject=name)
            elif descriptor.descriptor_type not in types_of(binding) or 0 < binding.count < descriptor.count:
                holds = f"{binding.count or 'any number'} of {', '.join(types_of(binding))}"
                message = f"{lands} as {descriptor.descriptor_type}, but '{binding.name}' there holds {holds}"
                message += "" if slot.set in shared.files else ": see the heap's 'types' and 'count'"
                yield stage, Note("error", message, subject=name)


def _hidden_samplers(users: _Users, root: Iterable[Binding], scheme: Scheme) -> Iterator[tuple[str, Note]]:
    static = {(each.register, each.space) for each in root if each.sampler}
    for stage, each in (user for slot, sharers in users.items() if slot.set in scheme.shared.files for user in sharers):
        if (each.register, each.space) in static:
            message = f"'{each.name}' is the shared set's {each.register}, not the root signature's static sampler"
            yield stage, Note("warning", message, subject=each.name)


def _is_shared(descriptor: Descriptor, slot: Slot, scheme: Scheme) -> bool:
    for name, each in scheme.shared.resources.items():
        has_register = (str(each.facts.register), each.facts.space) == (descriptor.register, descriptor.space)
        if slot in (each.slot, each.counter) and (name in (descriptor.name, descriptor.counter_of) or has_register):
            return True
    return False


def _in_order(bindings: Mapping[Slot, Binding]) -> tuple[Binding, ...]:
    """Sorts the bindings, and removes `variable_count` from all but the last of each set, as Vulkan requires."""
    last = {slot.set: slot for slot in sorted(bindings)}
    return tuple(
        replace(each, flags=tuple(flag for flag in each.flags if flag != "variable_count" or slot == last[slot.set]))
        for slot, each in sorted(bindings.items())
    )


def _impossible(layout: tuple[Binding, ...]) -> Iterator[str]:
    updated_late = {each.set for each in layout if "update_after_bind" in each.flags}
    for each in layout:
        is_special = each.mutable_types or each.flags or each.set in updated_late
        if is_special and "uniform_buffer_dynamic" in types_of(each):
            message = f"set {each.set}, binding {each.binding} cannot be dynamic beside bindless descriptors"
            yield f"{message}: turn off 'dynamic_uniform_buffers', or move it"


def _at_first(headers: Mapping[str, Header], message: str) -> tuple[str, Note]:
    return next(iter(headers)), Note("error", message)
