"""Our reflection against an independent one."""

import json

import cooker
from support.tools import need, run

THEIR_KINDS = {
    "ubos": "uniform_buffer",
    "ssbos": "storage_buffer",
    "separate_images": "sampled_image",
    "separate_samplers": "sampler",
    "images": "storage_image",
    "acceleration_structures": "acceleration_structure_khr",
}
THEIR_FORMATS = {"float": "R32_SFLOAT", "vec2": "R32G32_SFLOAT", "vec3": "R32G32B32_SFLOAT"}
THEIR_FORMATS |= {"vec4": "R32G32B32A32_SFLOAT", "uvec4": "R32G32B32A32_UINT"}


def their_members(types, name):
    return [
        (each["offset"], each.get("array_stride"), each.get("matrix_stride"), each.get("row_major", False))
        + ((their_members(types, each["type"]),) if each["type"] in types else ([],))
        for each in types[name]["members"]
    ]


def our_members(members):
    return [(m.offset, m.array_stride, m.matrix_stride, m.row_major is False, our_members(m.members)) for m in members]


def test_spirv_cross_agrees_on_every_module_of_the_samples(samples, tmp_path):
    need("spirv-cross")
    rows = (row for shader in cooker.Bundle(samples).values() for row in shader)
    stages = {stage.module: stage for row in rows for stage in row.stages.values()}
    assert len(stages) > 60
    for stage in stages.values():
        (tmp_path / "module.spv").write_bytes(stage.spirv)
        theirs, ours = json.loads(run("spirv-cross", tmp_path / "module.spv", "--reflect").stdout), stage.header
        listed = {
            (each["set"], each["binding"], kind): each
            for key, kind in THEIR_KINDS.items()
            for each in theirs.get(key, ())
        }
        assert listed.keys() == {(each.set, each.binding, each.descriptor_type) for each in ours.descriptors}
        for descriptor in (each for each in ours.descriptors if each.members):
            found = listed[descriptor.set, descriptor.binding, descriptor.descriptor_type]
            members = their_members(theirs["types"], found["type"])
            if not descriptor.stride:
                assert members == our_members(descriptor.members)
            else:
                assert members[0][1] == descriptor.stride
                assert members[0][-1] == (our_members(descriptor.members) if descriptor.struct else [])
        for side in ("inputs", "outputs"):
            found = sorted((each["location"], THEIR_FORMATS[each["type"]]) for each in theirs.get(side, ()))
            assert found == [(each.location, each.format) for each in getattr(ours, side)]
        [entry] = theirs["entryPoints"]
        assert entry["name"] == ours.entry_point
        if entry["mode"] == "comp":  # it gives no size for mesh and amplification stages
            assert tuple(entry["workgroup_size"]) == ours.workgroup_size
        assert bool(theirs.get("push_constants")) == bool(ours.push_constants)
