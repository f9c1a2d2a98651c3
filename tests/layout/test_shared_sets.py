"""Sets that every pipeline has whole."""

import pytest

import cooker
from support.gpu import FULL_SCREEN, Texels, floats, unpack
from support.project import bundles_in, place
from support.tools import need_plugin
from support.watching import Engine, watching

FRAME = """\
#pragma once
cbuffer Frame : register(b0) { float4 Sun; float Time; };
Texture2D<float> Shadow : register(t3);
SamplerState Linear : register(s0);
RWStructuredBuffer<float> Log : register(u0);
"""
PASSES = """\
#include "frame.hlsli"
struct Draw { float gain; };
[[vk::push_constant]] ConstantBuffer<Draw> Push;
StructuredBuffer<float> Own : register(t0, space1);
[numthreads(1, 1, 1)] void First() { Log[0] = Time; }
[numthreads(1, 1, 1)] void Second() { Log[1] = Log[0] * Push.gain + Shadow.Load(0) + Own[0]; }
float4 VS(float4 p : POSITION) : SV_Position { return p * Sun; }
float4 PS() : SV_Target { return Shadow.Sample(Linear, 0); }
"""


@pytest.fixture
def shared(project):
    project.settings["shared_sets"] = {0: "src/frame.hlsli"}
    project.write("frame.hlsli", FRAME)
    project.write("main.hlsl", PASSES)
    stages = {"main": {"compute": "First"}, "second": {"compute": "Second"}, "draw": {"vertex": "VS", "pixel": "PS"}}
    project.manifest(**{name: {"source": "main.hlsl", "stages": each} for name, each in stages.items()})
    return project


def pipelines(project):
    return {name: shader.permutation().pipeline for name, shader in cooker.Bundle(project.bundle).items()}


@pytest.mark.parametrize("layout", ["per_stage", "per_space"])
def test_two_pipelines_after_one_bind(shared, gpu, any_compiler, layout):
    assert shared.cook(layout=layout, dynamic_uniform_buffers=layout == "per_space").diagnostics == []
    first, *others = pipelines(shared).values()
    assert [each.binding for each in first.layout if each.set == 0] == [0, 131, 256, 384]
    assert all((each.set_digests[0], each.push_range) == (first.set_digests[0], first.push_range) for each in others)
    bind = {"b0": floats(0, 0, 0, 0, 5, 0, 0, 0), "t3": Texels(floats(100), 1, 1, "R32_SFLOAT"), "u0": bytes(8)}
    after = gpu.dispatch(shared.bundle, bind | {"Push": floats(3), "Own": floats(0.5)}, then="second")
    assert unpack("f", after["u0"]) == [5, 115.5]
    assert gpu.check(shared.bundle)[-1] == "3 pipelines, 0 errors, 0 skipped"


def test_inspect_has_the_bindings_that_no_stage_uses(shared):
    shared.cook()
    [permutation] = shared.json("inspect", "out", "main")["permutations"]
    assert [each["descriptor_type"] for each in permutation["layout"]] == [
        *("uniform_buffer", "sampled_image", "sampler", "storage_buffer")
    ]
    assert {"vertex", "pixel", "compute"} < set(permutation["layout"][1]["stages"])
    assert "Shadow, t3" in shared.cli("inspect", "out", "main").stdout


def test_inspect_has_the_layout_of_a_plain_shader_too(project):
    project.add(
        "cbuffer C { float4 c; }; float4 VS() : SV_Position { return c; } float4 PS() : SV_Target { return c; }"
    )
    project.cook(layout="per_space")
    [permutation] = project.json("inspect", "out", "main")["permutations"]
    binding = {"set": 0, "binding": 0, "descriptor_type": "uniform_buffer", "count": 1, "stages": ["vertex", "pixel"]}
    assert permutation["layout"] == [binding]
    assert project.bundle.read_bytes()[8] == 1  # so an engine with the first reader opens it


def test_the_stages_own_sets_step_aside(shared):
    shared.write("main.hlsl", PASSES.replace("Shadow.Sample(Linear, 0)", "Own[0]").replace("p * Sun", "p * Own[1]"))
    shared.cook(shared_sets={1: "src/frame.hlsli"})
    assert {each.set: each.stages for each in pipelines(shared)["draw"].layout if not each.name} == {
        0: ("vertex",),
        2: ("pixel",),
    }


def test_an_edit_to_a_file_that_no_shader_includes(project):
    project.add_small().write("frame.hlsli", "Texture2D A : register(t9);")
    project.settings["shared_sets"] = {0: "src/frame.hlsli"}
    project.cook()
    old = project.root / "old.bundle"
    old.write_bytes(project.bundle.read_bytes())
    project.edit("frame.hlsli", "t9", "t8")
    assert project.cook().compiled == 0
    assert bundles_in(project.out) == project.cook_afresh()[0]
    change, *_ = cooker.diff(cooker.Bundle(old), cooker.Bundle(project.bundle))
    assert (change.kind, change.details) == ("layout", ("set 0, binding 137 removed", "set 0, binding 136 added"))


def test_a_shader_that_is_restored_from_its_record_keeps_its_layout(shared):
    shared.write("other.hlsl", "void PS() {}")
    shared.manifest("other.yaml", other={"source": "other.hlsl", "stages": {"pixel": "PS"}})
    shared.settings["pack"] = "main"
    shared.cook()
    shared.write("other.hlsl", "void PS() { discard; }")
    shared.cook()
    assert bundles_in(shared.out) == shared.cook_afresh()[0]


@pytest.mark.parametrize(
    ("declaration", "line", "how"),
    [
        (
            "cbuffer Frame : register(b0) { float4 Sun; int Time; }",
            2,
            "'int Time', but the shared one has 'float Time'",
        ),
        ("cbuffer Frame : register(b0) { float4 Sun; float Time, More; }", 2, "the shared one has no member 'More'"),
        ("cbuffer Frame : register(b1) { float4 Sun; float Time; }", 2, "this one has b1, but the shared one has b0"),
        ("cbuffer Other : register(b0) { float Time; }", 2, "'float Time', but the shared one has 'float4 Sun'"),
        (
            "Texture3D<float> Shadow : register(t3);\n#define Time Shadow.Load(0)",
            3,
            "Texture3D<float>, but the shared one has Texture2D",
        ),
        ("Texture2D<float> Shadow[2] : register(t3);\n#define Time Shadow[1].Load(0)", 3, "Texture2D<float>[2], but"),
    ],
)
def test_two_declarations_that_disagree_are_both_named(shared, declaration, line, how):
    error = shared.error(f"\n{declaration}\nfloat4 PS() : SV_Target {{ return Time; }}")
    assert place(error) == ("main.hlsl", 2)
    assert f"at frame.hlsli:{line}: " in error.message
    assert how in error.message


def test_a_shader_may_declare_less_of_a_shared_cbuffer(shared):
    header = shared.header("cbuffer Frame : register(b0) { float4 Sun; }; float4 PS() : SV_Target { return Sun; }")
    assert (header.descriptors[0].set, header.descriptors[0].binding) == (0, 0)


@pytest.mark.parametrize("texture", ["t7", "t3, space0"])
def test_nothing_else_lands_in_a_shared_set(shared, texture):
    shared.write("frame.hlsli", FRAME.replace("t3", "t3, space5"))
    source = f"Texture2D Mine : register({texture}); float4 PS() : SV_Target {{ return Mine.Load(0); }}"
    assert "move it to another space" in shared.error(source, layout="per_space").message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("float Loose;", "loose globals"),
        ("[[vk::binding(1, 2)]] Texture2D A;", "in set 2, but its file fills set 0"),
        ("Texture2D A : register(t0), B : register(t0, space1);", "both land on"),
        ("Texture2D A[MISSING];", "length"),
        ("Texture2D A : : register(t0);", "syntax error"),
        ("#error no", "no"),
    ],
)
def test_a_fault_in_the_shared_file_is_at_its_line(shared, text, message):
    shared.write("frame.hlsli", f"\n\n{text}")
    error = shared.error()
    assert (place(error), message in error.message) == (("frame.hlsli", 3), True)
    shared.write("frame.hlsli", FRAME)
    shared.cook()


def test_a_missing_file_is_named(shared):
    assert "nowhere.hlsli" in shared.error(shared_sets={0: "nowhere.hlsli"}).message


def test_counters_and_a_second_set_that_includes_the_first(shared, gpu):
    shared.write(
        "pass.hlsli",
        """#include "frame.hlsli"
        AppendStructuredBuffer<uint> Found : register(u1);
        [[vk::counter_binding(9)]] RWStructuredBuffer<uint> Heap : register(u2);""",
    )
    shared.add('#include "pass.hlsli"\n[numthreads(1, 1, 1)] void CS() { Found.Append(Heap.IncrementCounter()); }')
    shared.cook(
        shared_sets={0: "src/frame.hlsli", 1: "src/pass.hlsli"}, limits={"maxPerStageDescriptorStorageBuffers": 9}
    )
    names = [(each.binding, each.name) for each in pipelines(shared)["main"].layout if each.set == 1]
    assert names == [(9, "Heap@count"), (385, "Found"), (386, "Heap"), (513, "Found@count")]
    bind = {"u1": bytes(4), "u2": bytes(4), "Found@count": bytes(4), "Heap@count": b"\7\0\0\0"}
    assert unpack("I", gpu.dispatch(shared.bundle, bind)["u1"]) == [7]


def test_push_constants_past_the_common_range(shared):
    source = "struct D { float4 v[9]; }; [[vk::push_constant]] D P; float4 PS() : SV_Target { return P.v[8]; }"
    assert "raise maxPushConstantsSize" in shared.error(source).message
    shared.cook(limits={"maxPushConstantsSize": 256})
    assert pipelines(shared)["main"].push_range.size == 256


def test_a_cbuffer_that_one_stage_declares_shorter_is_one_descriptor(project, gpu, any_compiler):
    project.write(
        "v.hlsl",
        "cbuffer C : register(b0) { float4 a; }; float4 VS(float4 p : POSITION) : SV_Position { return p * a; }",
    )
    project.write("p.hlsl", "cbuffer C : register(b0) { float4 a, b; }; float4 PS() : SV_Target { return b; }")
    stages = {"vertex": {"source": "v.hlsl", "entry": "VS"}, "pixel": {"source": "p.hlsl", "entry": "PS"}}
    project.manifest(main={"stages": stages})
    project.cook(layout="per_space")
    [binding] = pipelines(project)["main"].layout
    assert (binding.stages, binding.size) == (("vertex", "pixel"), 32)
    assert gpu.draw(project.bundle, {"POSITION0": FULL_SCREEN}, {"b0": floats(1, 1, 1, 1, 5, 6, 7, 8)})[0][0][0] == (
        5,
        6,
        7,
        8,
    )
    project.edit("v.hlsl", "float4 a", "int4 a")
    assert "declared differently" in project.error(layout="per_space").message


def test_an_engine_hears_of_a_new_shared_resource(shared):
    with watching(shared, "--listen", "0") as watcher, Engine(watcher.event("listening")["port"]) as engine:
        engine.say("use", 1, "main", {}, b"")
        assert engine.hear()[0] == "layout"
        shared.edit("main.hlsl", "Log[0] = Time", "Log[0] = -Time")
        assert engine.hear()[0] == "code"
        shared.write("frame.hlsli", FRAME + "Texture2D More : register(t9);")
        assert engine.hear()[0] == "layout"


@pytest.mark.parametrize(
    ("own", "message"),
    [
        ({"limits": {"maxPushConstantsSize": 256}}, "in the config"),
        ({"packing": "vulkan"}, "another 'packing'"),
        ({"compiler": "dxc-16bit"}, "half has another size"),
        ({"compiler": "dxc", "compiler_args": "-DEXTRA"}, None),
    ],
)
def test_a_shaders_own_settings_cannot_change_a_shared_set(project, own, message):
    need_plugin(own.get("compiler", "glslang"))
    project.settings["shared_sets"] = {0: "src/frame.hlsli"}
    project.write("frame.hlsli", "cbuffer Frame { half a, b; };\n#ifdef EXTRA\nTexture2D Extra;\n#endif")
    project.add('#include "frame.hlsli"\nfloat4 PS() : SV_Target { return b; }', **own)
    if message:
        assert message in project.error().message
    else:
        project.cook()
        assert [each.name for each in pipelines(project)["main"].layout] == ["Frame"]


def test_a_heap_keeps_its_binding_and_its_set(shared):
    assert "binding of ResourceDescriptorHeap" in shared.error(heaps={"resources": {"set": 0, "binding": 0}}).message
    [warning] = shared.cook(layout="per_space", heaps={"samplers": {"set": 1, "binding": 0}}).diagnostics
    assert "'Own' lands on set 1, binding 128, beside a heap" in warning.message
