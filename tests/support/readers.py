"""Holds what cooker-dump prints against the Python reader, field by field."""

import json
from array import array

import cooker
from cooker.model import pipeline as pipelines
from support.tools import run

TYPES = "- struct bool half float double int8_t uint8_t int16_t uint16_t int uint int64_t uint64_t".split()  # noqa: SIM905
KINDS = (
    *("cbuffer", "tbuffer", "structured_buffer", "byte_address_buffer", "storage_block", "counter", "texel_buffer"),
    *("texture_1d", "texture_2d", "texture_3d", "texture_cube", "subpass_input", "sampler", "comparison_sampler"),
    "acceleration_structure",
)
CORE_TYPES = (  # in the order of VkDescriptorType
    *("sampler", "combined_image_sampler", "sampled_image", "storage_image", "uniform_texel_buffer"),
    *("storage_texel_buffer", "uniform_buffer", "storage_buffer", "uniform_buffer_dynamic", "", "input_attachment"),
)
DESCRIPTOR_TYPES = {name: at for at, name in enumerate(CORE_TYPES)}
DESCRIPTOR_TYPES |= {"acceleration_structure_khr": 1000150000, "mutable_ext": 1000351000}
STAGES = (  # in the order of VkShaderStageFlagBits
    *("vertex", "hull", "domain", "geometry", "pixel", "compute", "amplification", "mesh"),
    *("raygen", "anyhit", "closesthit", "miss", "intersection", "callable"),
)
PRIMITIVES = (None, "point", "line", "lineadj", "triangle", "triangleadj")


def tidy(value):
    """Drops the entries that spare dump.c the counting of commas."""
    if isinstance(value, list):
        return [tidy(each) for each in value[:-1]]
    return {key: tidy(each) for key, each in value.items() if key} if isinstance(value, dict) else value


def dump(runtime, *arguments):
    return [tidy(json.loads(line)) for line in run(runtime / "cooker-dump", *arguments).stdout.splitlines()]


def as_c(record, **special):
    """Every field of the Python record: those not named in `special` are copied, with 0 for an absent number."""
    fields = {}
    for name in record.__struct_fields__:
        value = getattr(record, name)
        if name in special:
            fields |= special[name](value)
        else:
            is_text = name in ("format", "counter_of", "sampler", "name")
            fields[name] = list(value) if isinstance(value, tuple) else value if is_text else value or 0
    return fields


def listed(key, convert):
    return lambda records: {key: [convert(each) for each in records]}


def member(record):
    return as_c(
        record,
        name=lambda name: {"name": name},
        type=lambda name: {"type": TYPES.index(name)},
        struct=lambda name: {"struct_name": name},
        members=listed("members", member),
    )


def register(field, prefix=""):
    def parts(text):
        return {f"{field}.kind": ord(text[0]) if text else 0, f"{field}.slot": int(text[1:]) if text else 0}

    return {f"{prefix}register": parts, f"{prefix}space": lambda space: {f"{field}.space": space}}


def descriptor(record):
    return as_c(
        record,
        descriptor_type=lambda name: {"type": DESCRIPTOR_TYPES[name]},
        **register("hlsl"),
        **register("sampler_hlsl", "sampler_"),
        kind=lambda name: {"kind": KINDS.index(name)},
        sampled_type=lambda name: {"sampled_type": TYPES.index(name or "-")},
        struct=lambda name: {"struct_name": name},
        members=listed("members", member),
    )


def constant(record):
    return as_c(
        record,
        type=lambda name: {"type": TYPES.index(name)},
        default=lambda value: (
            {"integer": 0, "real": value} if isinstance(value, float) else {"integer": value, "real": 0}
        ),
    )


def nested(prefix, fields):
    return {f"{prefix}.{name}": value for name, value in fields.items()}


def block_of(name, block):
    fields = as_c(block, members=listed("members", member)) if block else {"name": None, "size": 0, "members": []}
    return nested(name, fields)


def stage(kind, found):
    header = as_c(
        found.header,
        requires=lambda names: {"features": list(names)},
        descriptors=listed("descriptors", descriptor),
        descriptor_counts=lambda counts: nested("descriptor_counts", as_c(counts)),
        slot_masks=lambda masks: nested("slot_masks", as_c(masks)),
        push_constants=lambda block: block_of("push_constants", block),
        shader_record=lambda block: block_of("shader_record", block),
        addressed_structs=listed("addressed_structs", lambda each: as_c(each, members=listed("members", member))),
        stream_output=listed("stream_output", lambda each: as_c(each, captures=listed("captures", as_c))),
        specialization_constants=listed("specialization_constants", constant),
        inputs=listed("inputs", as_c),
        vertex_attributes=listed("vertex_attributes", as_c),
        outputs=listed("outputs", as_c),
        workgroup_size=lambda size: {"workgroup_size": list(size or (0, 0, 0))},
        input_primitive=lambda name: {"input_primitive": PRIMITIVES.index(name)},
    )
    code = {"spirv": array("I", found.spirv).tolist(), "module_digest": list(bytes.fromhex(found.module))}
    return {"kind": mask([kind.partition(":")[0]]), **code, **header}


def mask(stages):
    return sum(1 << STAGES.index(each) for each in stages)


def chosen(key, names):
    return lambda name: {key: names.index(name)}


def or_none(*keys):
    return {key: lambda index, key=key: {key: 2**32 - 1 if index is None else index} for key in keys}


def sampler(record):
    return as_c(
        record,
        **{key: chosen(key, ("nearest", "linear")) for key in ("mag_filter", "min_filter", "mipmap_mode")},
        address_modes=listed("address_modes", pipelines.ADDRESS_MODES.index),
        compare_op=chosen("compare_op", pipelines.COMPARE_OPS),
        border_color=chosen("border_color", pipelines.BORDER_COLORS),
        reduction=chosen("reduction", pipelines.REDUCTIONS),
    )


def binding(record):
    return as_c(
        record,
        descriptor_type=lambda name: {"type": DESCRIPTOR_TYPES[name]},
        stages=lambda stages: {"stages": mask(stages)},
        flags=lambda flags: {"flags": sum(pipelines.FLAGS[each] for each in flags)},
        mutable_types=listed("mutable_types", DESCRIPTOR_TYPES.get),
        sampler=lambda found: {"sampler": [sampler(found)] if found else []},
        **register("hlsl"),
        **or_none("root_parameter"),
    )


def root_parameter(record):
    kinds = chosen("kind", ("constants", "descriptor", "table"))
    return as_c(record, kind=kinds, stages=lambda stages: {"stages": mask(stages)}, **register("hlsl"))


def group(record):
    kinds = chosen("kind", ("raygen", "miss", "hit", "callable"))
    return as_c(record, kind=kinds, **or_none("general", "closesthit", "anyhit", "intersection"))


def pipeline(record):
    return {"set_digests": record.set_digests} | as_c(
        record,
        layout=listed("layout", binding),
        push_range=lambda found: {"size": found.size if found else 0, "stages": mask(found.stages if found else ())},
        root_parameters=listed("root_parameters", root_parameter),
        groups=listed("groups", group),
        requires=lambda names: {"features": list(names)},
    )


def bits(value):
    return array("I", array("f", [value]).tobytes())[0] if isinstance(value, float) else value % 2**32


def as_dumped(shader, row):
    return {
        "name": shader.name,
        "defines": [part for axis in shader.axes for part in (axis.name, row.defines.get(axis.name))],
        "stages": [stage(*each) for each in row.stages.items()],
        "constants": [[each.name, each.id, TYPES.index(each.type), bits(each.value)] for each in row.constants],
        "pipeline": pipeline(row.pipeline),
    }


def assert_readers_agree(runtime, *paths):
    """Several paths are a stack."""
    joined = "+".join(map(str, paths))
    with cooker.Bundle(paths) as bundle:
        rows = [(shader, row) for shader in bundle.values() for row in shader]
        for dumped, (shader, row) in zip(dump(runtime, joined), rows, strict=True):
            assert dumped == as_dumped(shader, row)
        uses = [(list(use.key), as_dumped(bundle[use.shader], use.permutation)) for use in bundle.uses]
        assert dump(runtime, joined, "--uses") == [line for use in uses for line in use]
