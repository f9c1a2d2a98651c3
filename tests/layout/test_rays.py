"""Ray-tracing pipelines with several stages of a kind."""

import pytest

import cooker
from support.gpu import floats, unpack
from support.project import place
from support.rays import GROUPS, RAYS
from support.tools import need_plugin

# The rays go along z through x = 0, 1, 2 and 3.
TRIANGLES = floats(*((x - 0.4, -1, 1, x + 0.4, -1, 1, x, 1, 1) for x in (0, 1)))
SIGNATURE = "SRV(t0), UAV(u0), CBV(b0), CBV(b1)"


@pytest.fixture(params=["dxc", "slang"])
def rays(request, project):
    need_plugin(request.param)
    project.settings |= {"compiler": request.param, "vulkan": "1.2"}
    project.add(RAYS, **GROUPS)
    return project


@pytest.mark.parametrize("layout", ["per_stage", "per_space", "root_signature"])
def test_rays_reach_two_hit_groups_and_two_miss_shaders(rays, modern_gpu, layout):
    assert rays.cook(layout=layout, root_signature=SIGNATURE).diagnostics == []
    bind = {"t0": TRIANGLES, "u0": bytes(16), "b0": floats(30, 0, 0, 0), "b1": floats(40, 0, 0, 0)}
    bind |= {"record:opaque": floats(0, 0, 0, 1, 0), "record:foliage": floats(0, 0, 0, 2, 0)}
    after = modern_gpu.dispatch(rays.bundle, bind, groups=(4, 1, 1))
    assert unpack("f", after["u0"]) == [2 * 1, 2 * (2 + 100), 2 * 30, 2 * 40]
    assert modern_gpu.check(rays.bundle)[-1] == "1 pipelines, 0 errors, 0 skipped"


def test_reflection(rays):
    stages = rays.stages()
    assert list(stages) == ["raygen", "miss:Sky", "miss:Shadow", "closesthit", "anyhit", "callable"]
    assert stages["raygen"].header.requires == ("accelerationStructure", "rayTracingPipeline")
    sizes = [
        (each.header.payload_size, each.header.attribute_size, each.header.callable_data_size)
        for each in stages.values()
    ]
    assert sizes == [(12, 0, 4), (12, 0, 0), (12, 0, 0), (12, 8, 0), (12, 0, 0), (0, 0, 4)]
    record = stages["closesthit"].header.shader_record
    assert (record.name, record.size, [each.offset for each in record.members]) == ("Record", 20, [0, 8])
    pipeline = cooker.Bundle(rays.bundle)["main"].permutation().pipeline
    assert [(each.name, each.stages, each.record_size) for each in pipeline.groups] == [
        *(("Generate", [0], 0), ("Sky", [1], 0), ("Shadow", [2], 0)),
        *(("opaque", [3], 20), ("foliage", [3, 4], 20), ("nothing", [], 0), ("Twice", [5], 0)),
    ]
    assert {each.set for each in pipeline.layout} == {0}
    assert "closesthit anyhit" in rays.cli("inspect", "out", "main").stdout
    assert "Sky" in rays.cli("preprocess", "main", "--stage", "miss:Sky").stdout
    assert "main_Record" in cooker.host_header(cooker.Bundle(rays.bundle))


def test_one_stage_of_each_kind_keeps_its_sets(rays, modern_gpu):
    rays.add(
        RAYS, stages={"raygen": "Generate", "miss": "Sky", "closesthit": "Shade", "anyhit": "Cut", "callable": "Twice"}
    )
    assert rays.stages()["miss"].header.descriptors[0].set == 1
    bind = {"t0": TRIANGLES[:36], "u0": bytes(4), "b0": floats(30, 0, 0, 0), "record:hit": floats(0, 0, 0, 1, 0)}
    assert unpack("f", modern_gpu.dispatch(rays.bundle, bind)["u0"]) == [202]


def test_one_entry_point_with_other_defines(rays):
    misses = [{"entry": "Sky", "defines": {"sky": f"sky{at}"}} for at in range(63)]
    rays.add(
        RAYS.replace("cbuffer Day : register(b0) { float sky; };", "static float sky;"), stages={"miss": misses[:2]}
    )
    assert list(rays.stages()) == ["miss:Sky", "miss:Sky:2"]
    rays.add(RAYS, stages={"raygen": "Generate", "miss": [*misses, "Shadow"]})
    assert "from 1 to 64 stages, not 65" in rays.error().message


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("stages: {closesthit: [A, B]}", "use 'hit_groups'"),
        ("stages: {closesthit: A}, hit_groups: {a: {}}", "belongs in one of them"),
        ("stages: {pixel: A}, hit_groups: {a: {}}", "cannot be in one pipeline"),
        ("hit_groups: {a: {closest_hit: A}}", "did you mean 'closesthit'"),
        ("stages: {miss: []}", "not 0"),
    ],
)
def test_slips_in_the_manifest(project, keys, message):
    project.write("main.yaml", f"shaders:\n  main: {{source: a.hlsl, {keys}}}")
    error = project.error()
    assert (place(error), message in error.message) == (("main.yaml", 2), True)
