"""cooker-vkcheck fails what is wrong, and skips only what the device lacks."""

import pytest
from msgspec.structs import replace

from support.forged import with_header


def with_pixel_header(project, change):
    project.add("""
        cbuffer C { float4 tint; };
        float4 VS(float4 p : POSITION) : SV_Position { return p; }
        float4 PS() : SV_Target { return tint; }
    """)
    return with_header(project, change)


@pytest.mark.parametrize("wrong", [{"binding": 1}, {"set": 0}, {"descriptor_type": "storage_buffer"}], ids=str)
def test_a_header_that_lies_is_an_error(project, gpu, wrong):
    bundle = with_pixel_header(project, lambda old: replace(old, descriptors=(replace(old.descriptors[0], **wrong),)))
    assert gpu.check(bundle, ok=1)[-1] == "1 pipelines, 1 errors, 0 skipped"


@pytest.mark.parametrize(
    ("change", "lack"),
    [
        (lambda old: replace(old, requires=("VK_EXT_of_tomorrow",)), "VK_EXT_of_tomorrow"),
        (lambda old: replace(old, vulkan="1.9"), "Vulkan 1.9"),
        (lambda old: replace(old, descriptors=(replace(old.descriptors[0], set=900),)), "maxBoundDescriptorSets"),
    ],
)
def test_what_the_device_lacks_is_skipped_by_name(project, gpu, change, lack):
    lines = gpu.check(with_pixel_header(project, change))
    assert lines[-2:] == [f"skipped: main: the device lacks {lack}", "0 pipelines, 0 errors, 1 skipped"]


def test_a_damaged_bundle_is_an_error(project, gpu):
    project.add_small().cook()
    data = project.bundle.read_bytes()
    project.bundle.write_bytes(data[:99] + b"??" + data[101:])
    assert "damaged" in gpu.check(project.bundle, ok=1)[-2]


def test_unusual_pipelines(project, gpu):
    project.write(
        "main.hlsl",
        """
        struct V { float4 p : SV_Position; };
        V VS(float4 p : POSITION, int2 i : INTS) { V v; v.p = p * i.x; return v; }
        [maxvertexcount(1)] void Points(point V v[1], inout PointStream<V> s) { s.Append(v[0]); }
        [maxvertexcount(2)] void Lines(lineadj V v[4], inout LineStream<V> s) { s.Append(v[0]); s.Append(v[3]); }
        [[vk::input_attachment_index(1)]] SubpassInput<float4> Before;
        uint2 Deferred(uint sample : SV_SampleIndex, out float depth : SV_Depth) : SV_Target3
        { depth = 0; return Before.SubpassLoad().xy + sample; }
        """,
    )
    shaders = {
        "depth only": {"vertex": "VS"},
        "points": {"geometry": "Points"},
        "lines": {"vertex": "VS", "geometry": "Lines"},
        "deferred": {"vertex": "VS", "pixel": "Deferred"},
    }
    project.manifest(**{name: {"source": "main.hlsl", "stages": stages} for name, stages in shaders.items()})
    for vulkan in ("1.0", "1.1", "1.2", "1.3"):
        project.cook(vulkan=vulkan)
        assert gpu.check(project.bundle)[-1] == "4 pipelines, 0 errors, 0 skipped"
