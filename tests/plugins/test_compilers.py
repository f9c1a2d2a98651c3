"""DXC, Slang, ready-made SPIR-V, and someone else's plugins."""

from pathlib import Path

import pytest
from msgspec.structs import replace

import cooker
from support.gpu import FULL_SCREEN, floats, unpack
from support.plugin import install_plugin
from support.project import REPOSITORY, by_name, place
from support.tools import need, need_plugin, run

MESH = """
    struct Load { float tint; };
    struct Corner { float4 p : SV_Position; float a : A; };
    struct Face { float b : B; };
    cbuffer Task : register(b0) { float Tint; };
    cbuffer Mesh : register(b1) { float Extra; };
    groupshared Load load;
    [numthreads(1, 1, 1)] void AS() { load.tint = Tint; DispatchMesh(1, 1, 1, load); }
    [outputtopology("triangle")] [numthreads(3, 1, 1)]
    void MS(uint at : SV_GroupIndex, in payload Load given, out vertices Corner corners[3], out indices uint3 faces[1],
            out primitives Face extras[1])
    {
        SetMeshOutputCounts(3, 1);
        corners[at].p = float4(at * 4.0 - 4.0, at == 1 ? 8.0 : 0.0, 0, 1);
        corners[at].a = given.tint;
        faces[0] = uint3(0, 1, 2);
        extras[0].b = Extra;
    }
    float4 PS(nointerpolation float b : B, float a : A) : SV_Target { return float4(a, b, 0, 0); }
"""
RAYS = """
    struct [raypayload] Hit { float4 colour : read(caller) : write(caller, closesthit, miss); };
    struct Where { float2 uv; };
    struct Call { float value; };
    RaytracingAccelerationStructure Scene : register(t0);
    RWTexture2D<float4> Picture : register(u0);
    cbuffer Sky : register(b0) { float4 SkyColour; };
    [shader("raygeneration")] void Start()
    {
        RayDesc ray = {float3(0, 0, 0), 0, float3(0, 0, 1), 9};
        Hit hit = {float4(0, 0, 0, 0)};
        TraceRay(Scene, 0, 255, 0, 1, 0, ray, hit);
        Call call = {1};
        CallShader(0, call);
        Picture[DispatchRaysIndex().xy] = hit.colour * call.value;
    }
    [shader("miss")] void Miss(inout Hit hit) { hit.colour = SkyColour; }
    [shader("closesthit")] void Closest(inout Hit hit, Where where) { hit.colour = where.uv.xyxy; }
    [shader("anyhit")] void Any(inout Hit hit, Where where) { if (where.uv.x < 0) IgnoreHit(); }
    [shader("intersection")] void Intersect() { Where where = {float2(1, 2)}; ReportHit(1, 0, where); }
    [shader("callable")] void Callee(inout Call call) { call.value *= 2; }
"""
RAY_STAGES = {"raygen": "Start", "miss": "Miss", "closesthit": "Closest", "anyhit": "Any"}
RAY_STAGES |= {"intersection": "Intersect", "callable": "Callee"}
HLSL_2021 = """
    enum Mode { Off, Twice = 2 };
    using Row = float4;
    template <typename T> T Scale(T value) { return value * (int)Twice; }
    template <typename T> T Unused(T value) { return value; }
    struct Pair { Row a; bool on; };
    ConstantBuffer<Pair> Data : register(b0);
    RWByteAddressBuffer Out[2] : register(u0);
    [numthreads(1, 1, 1)] void CS() { Out[1].Store4(0, asuint(select(Data.a > 1, Scale(Data.a), 0))); }
"""


@pytest.fixture(params=["dxc", "slang"])
def modern(request, project):
    need_plugin(request.param)
    project.settings |= {"compiler": request.param, "vulkan": "1.2", "limits": {"maxBoundDescriptorSets": 8}}
    return request.param


def test_the_samples_keep_their_layout(project, modern, modern_gpu, samples):
    config = project.redirect(cooker.load_config(REPOSITORY / "configs/development.yaml"))
    result = project.run(replace(config, compiler=modern, keep_going=True))
    refused = {"dxc": {"mobile"}, "slang": {"mobile", "traced_shadow"}}[modern]  # as docs/plugins.md says
    assert {Path(each.file).stem for each in result.diagnostics if each.severity == "error"} == refused
    changes = cooker.diff(cooker.Library(samples), cooker.Library(project.out))
    assert {each.kind for each in changes if each.shader not in refused} == {"code"}
    assert modern_gpu.check(*result.bundles)[-1] == f"{268 - 2 * len(refused)} pipelines, 0 errors, 0 skipped"


def test_a_mesh_pipeline_draws(project, modern, modern_gpu):
    stages = project.stages(MESH)
    assert [each.header.descriptors[0].set for each in list(stages.values())[:2]] == [2, 0]
    assert modern_gpu.check(project.bundle)[-1] == "1 pipelines, 0 errors, 0 skipped"
    [picture] = modern_gpu.draw(project.bundle, {}, {"b0": floats(3, 0, 0, 0), "b1": floats(5, 0, 0, 0)}, count=3)
    assert [part for row in picture for part in row[1][:2]] == pytest.approx([3, 5, 3, 5, 0, 0, 0, 0])


def test_ray_tracing_pipelines(project, modern, modern_gpu):
    project.write("main.hlsl", RAYS)
    hit_group = {stage: RAY_STAGES[stage] for stage in ("closesthit", "anyhit")}
    project.manifest(
        main={"source": "main.hlsl", "stages": RAY_STAGES}, hits={"source": "main.hlsl", "stages": hit_group}
    )
    stages = project.stages()
    scene = stages["raygen"].header.descriptors[0]
    assert (scene.descriptor_type, scene.register, scene.set) == ("acceleration_structure_khr", "t0", 0)
    assert stages["miss"].header.descriptors[0].set == 1
    assert modern_gpu.check(project.bundle)[-1] == "2 pipelines, 0 errors, 0 skipped"


def test_hlsl_2021(project, modern, gpu):
    source = HLSL_2021 if modern == "dxc" else HLSL_2021.replace("(int)Twice", "2")
    if modern == "slang":  # it has generics in place of templates, and typedef in place of using
        source = source.replace("using Row = float4", "typedef float4 Row").replace(
            "template <typename T> T Unused", "// "
        )
        source = source.replace("template <typename T> T Scale(T value)", "Row Scale(Row value)")
    header = project.header(source)
    assert by_name(header.descriptors[0].members)["on"].type == "bool"
    after = gpu.dispatch(project.bundle, {"b0": floats(1, 2, 3, 4, 0, 0, 0, 0), "u0": bytes(16), "u1": bytes(16)})
    assert unpack("f", after["u1"]) == [0, 4, 6, 8]


def test_glslang_says_when_another_compiler_would_do(project):
    source = """
        [[vk::ext_instruction(127)]] float Negated(float x);
        float4 PS(float x : X) : SV_Target { return Negated(x); }"""
    assert "compiler: dxc" in project.error(source).message
    need_plugin("dxc")
    assert "OpFNegate" in project.stages(compiler="dxc")["pixel"].disassemble()


def test_wave_size(project, modern, modern_gpu):
    source = "RWBuffer<uint> B; [WaveSize(SIZE)] [numthreads(128, 1, 1)] void CS() { B[0] = WaveActiveSum(1); }"
    project.add(source, permutations={"SIZE": [8, 128]})
    assert project.header().wave_size == 8
    assert "the device lacks requiredSubgroupSize" in modern_gpu.check(project.bundle)[-2]


def test_errors_have_the_same_form(project, modern):
    project.add_small().write("tint.hlsli", "\n\nfloat4 Tint() { return oops; }")
    error = project.error()
    assert (place(error), error.conditions) == (("tint.hlsli", 3), ("main (PS) in all 6 permutations",))
    assert "oops" in error.message


def test_dxc_follows_an_include_that_a_macro_names(project):
    need_plugin("dxc")
    project.write("lib/size.hlsli", '#include "inner.hlsli"')
    project.write("lib/inner.hlsli", "#define N 3")
    source = '#define FILE "lib/size.hlsli"\n#include FILE\n[numthreads(N, 1, 1)] void CS() {}'
    assert project.header(source, compiler="dxc").workgroup_size == (3, 1, 1)
    project.write("lib/inner.hlsli", "#define N 4")
    assert project.header(compiler="dxc").workgroup_size == (4, 1, 1)


def test_the_dialects_of_dxc(project):
    need_plugin("dxc")
    project.add("cbuffer C { half a, b; }; float4 PS(float4 v : V) : SV_Target { return v > 0 ? a : b; }")
    assert not project.attempt(compiler="dxc").ok
    assert project.header(compiler="dxc-2018").descriptors[0].members[1].offset == 4
    header = project.header("cbuffer C { half a, b; }; float4 PS() : SV_Target { return a * b; }", compiler="dxc-16bit")
    assert (header.descriptors[0].members[1].offset, "shaderFloat16" in header.requires) == (2, True)


def test_slang_may_not_read_files_behind_the_cookers_back(project):
    need_plugin("slang")
    assert "the module 'other.slang'" in project.error("import other;\nvoid PS() {}", compiler="slang").message


def test_ready_made_spirv_beside_hlsl(project, gpu):
    glsl = """#version 450
        layout(set = 3, binding = 9) uniform Look { float gain; vec3 tint; };
        layout(location = 5) in float given;
        layout(location = 0) out vec4 colour;
        void main() { colour = vec4(tint * gain, given); }
    """
    run(need("glslc"), project.write("look.frag", glsl), "-o", project.src / "look.spv")
    vertex = "float4 VS(float4 p : POSITION, [[vk::location(5)]] out float v) : SV_Position { v = 7; return p; }"
    project.add(vertex, stages={"vertex": "VS", "pixel": {"source": "look.spv", "entry": "main"}})
    [look] = project.header().descriptors
    assert (look.name, look.set, look.binding, look.members[1].offset) == ("Look", 1, 0, 16)
    picture = gpu.draw(project.bundle, {"POSITION0": FULL_SCREEN}, {"Look": floats(2, 0, 0, 0, 1, 2, 3, 0)})
    assert picture[0][0][0] == pytest.approx((2, 4, 6, 7))
    project.write("look.spv", (project.src / "look.spv").read_bytes()[:-8])
    assert "not valid SPIR-V" in project.error().message


def test_ready_made_spirv_with_pointers(project):
    glsl = """#version 450
        #extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer Node;
        layout(buffer_reference) buffer Node { Node next; uint value; };
        layout(push_constant) uniform Start { uint add; Node first; };
        void main() { first.value = add; }
    """
    run(need("glslc"), project.write("list.comp", glsl), "--target-env=vulkan1.2", "-o", project.src / "list.spv")
    project.manifest(main={"source": "list.spv", "stages": {"compute": "main"}})
    header = project.header(vulkan="1.2")
    assert [(each.type, each.offset) for each in header.push_constants.members] == [("uint", 0), ("uint64_t", 8)]
    assert "bufferDeviceAddress" in header.requires


OUTSIDE = """
from cooker.sdk import Exporter, Remapper, Slot, Translation

class Shifted(Remapper):
    def slot(self, stage, name, register, space):
        return Slot(2, 40 + int(register[1:]))

class Sizes(Exporter):
    languages = ("txt",)

    def translate(self, stage, options):
        return Translation(str(len(stage.spirv)), "main", ())
"""


def test_outside_plugins_are_found_by_entry_point(project, tmp_path):
    env = install_plugin(
        tmp_path / "site", OUTSIDE, remappers={"shifted": "Shifted"}, exporters={"sizes": "Sizes", "broken": "Absent"}
    )
    listed = {each["name"]: each for each in project.json("plugins", env=env | {"COOKER_DXC": "nowhere"})["plugins"]}
    assert (listed["shifted"]["kind"], listed["shifted"]["lacks"]) == ("remapper", None)
    assert "does not load" in listed["broken"]["lacks"]
    assert "COOKER_DXC" in listed["dxc"]["lacks"]

    project.add_small().settings["remap"] = {"plugin": "shifted"}
    project.cli("cook", env=env)
    stage = cooker.Bundle(project.bundle)["main"].permutation().stages["vertex"]
    assert (stage.header.descriptors[0].set, stage.header.descriptors[0].binding) == (2, 40)
    project.cli("export", "out", "-o", "sizes", "--exporter", "sizes", "--to", "txt", env=env)
    assert str(stage.size) in {path.read_text() for path in (project.root / "sizes").glob("*.txt")}
