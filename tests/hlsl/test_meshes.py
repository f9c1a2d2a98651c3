"""Mesh and amplification stages of the default compiler, drawn on the driver."""

import pytest

from support.project import place

VULKAN = {"vulkan": "1.3", "hlsl_version": 2021}
CORNER = "float4 Corner(uint i) { return float4(i == 2 ? 3 : -1, i == 1 ? 3 : -1, 0, 1); }\n"


def picture(project, gpu, source, size=1, **settings):
    stages = project.stages(CORNER + source, **VULKAN | settings)
    return stages, gpu.draw(project.bundle, {}, size=size, count=1)[0]


@pytest.mark.parametrize("optimize", ["performance", "none"])
def test_threads_write_any_part_of_any_element(project, modern_gpu, optimize):
    source = """
        struct Inner { float values[3] : VALUE; bool on : ON; };
        struct Vertex { float4 position : SV_Position; Inner inner; float2x2 frame : FRAME; half2 small : SMALL; };
        struct Primitive { uint id : SV_PrimitiveID; bool culled : SV_CullPrimitive; int2 tag : TAG; };
        void Place(out Vertex vertex, uint i) { vertex = (Vertex)0; vertex.position = Corner(i); }
        void Finish(out vertices Vertex all[3], uint i) { all[i].inner.on = true; }
        [numthreads(3, 1, 1)] [outputtopology("triangle")]
        void MS(uint i : SV_GroupIndex, out vertices Vertex v[3], out indices uint3 t[2], out primitives Primitive p[2])
        {
            SetMeshOutputCounts(3, 2);
            Place(v[i], i);
            GroupMemoryBarrierWithGroupSync();
            for (uint k = 0; k < 3; k++) v[k].inner.values[i] = i + 1;
            v[(i + 1) % 3].frame._m01 = 5;
            v[i].frame[1] = float2(6, 7);
            v[i].small.y = 0.5;
            Finish(v, i);
            if (i < 2) { t[i] = uint3(0, 1, 2); Primitive made = {20 + i, false, int2(0, -9)}; p[i] = made; }
            if (i == 1) p[i].culled = true;  // a value that is not constant crashes lavapipe
        }
        float4 PS(Vertex v, uint id : SV_PrimitiveID, int2 tag : TAG) : SV_Target
        {
            float3 values = {v.inner.values};
            return round(float4(dot(values, float3(100, 10, 1)), dot((float4)v.frame, float4(1000, 100, 10, 1)),
                                v.inner.on + v.small.y * 20, id * 100.0 + tag.y));
        }"""
    stages, pixels = picture(project, modern_gpu, source, optimize=optimize, native_16bit=True)
    assert pixels == [[(123, 567, 11, 1991)]]
    assert "meshShader" in stages["mesh"].header.requires
    assert (stages["mesh"].header.workgroup_size, stages["mesh"].header.output_vertices) == ((3, 1, 1), 3)


def test_y_is_flipped_and_distances_clip(project, modern_gpu):
    source = """
        struct Vertex { float4 position : SV_Position; float2 clip : SV_ClipDistance; };
        [numthreads(3, 1, 1)] [outputtopology("triangle")]
        void MS(uint i : SV_GroupIndex, out vertices Vertex v[3], out indices uint3 t[1])
        {
            SetMeshOutputCounts(3, 1);
            for (uint k = 0; k < 4; k++) v[i].position[k] = Corner(i)[k];
            v[i].clip = Corner(i).xy;
            t[0] = uint3(0, 1, 2);
        }
        float4 PS() : SV_Target { return 1; }"""
    _, pixels = picture(project, modern_gpu, source, size=2)
    assert [[each[0] for each in row] for row in pixels] == [[0, 1], [0, 0]]


@pytest.mark.parametrize(
    ("declared", "body", "shared"),
    [
        ("groupshared Work work;", "if (!i) work.count = 0; GroupMemoryBarrierWithGroupSync(); Fill(i); Send();", 0),
        ("static Work work;", "work.count = 4; for (i = 0; i < 4; i++) work.items[i] = i + 1; Send();", 0),
    ],
    ids=["groupshared", "private"],
)
def test_a_payload_reaches_the_mesh_stage(project, modern_gpu, declared, body, shared):
    source = f"""
        struct Work {{ uint count; float items[4]; }};
        {declared}
        void Fill(uint i) {{ InterlockedAdd(work.count, 1); work.items[i] = i + 1; }}
        void Send() {{ DispatchMesh(work.count, 1, 1, work); }}
        [numthreads(4, 1, 1)] void AS(uint i : SV_GroupIndex) {{ {body} }}
        struct Vertex {{ float4 position : SV_Position; float2 value : VALUE; }};
        [numthreads(3, 1, 1)] [outputtopology("triangle")]
        void MS(uint i : SV_GroupIndex, uint group : SV_GroupID, in payload Work given, out vertices Vertex v[3],
                out indices uint3 t[1])
        {{
            SetMeshOutputCounts(3, group == 2);
            Vertex made = {{Corner(i), given.count, given.items[group]}};
            v[i] = made;
            if (group == 2) t[0] = uint3(0, 1, 2);
        }}
        float4 PS(Vertex v) : SV_Target {{ return round(v.value.xyxy); }}"""
    stages, pixels = picture(project, modern_gpu, source)
    assert pixels == [[(4, 3, 4, 3)]]
    assert "taskShader" in stages["amplification"].header.requires
    assert stages["amplification"].header.shared_memory == shared


@pytest.mark.parametrize(
    ("members", "indices", "body", "message"),
    [
        ("", "uint3", "v[0].position.x += 1;", "a mesh stage cannot read its outputs"),
        ("uint layer : SV_RenderTargetArrayIndex;", "uint3", "", "in its primitives"),
        ("", "uint2", "", "the indices of a triangle are a uint3"),
        ("", "uint3", "DispatchMesh(1, 1, 1, (V)0);", "a mesh stage has no DispatchMesh"),
    ],
)
def test_errors(project, members, indices, body, message):
    error = project.error(
        f'struct V {{ float4 position : SV_Position; {members} }}; [numthreads(1, 1, 1)] [outputtopology("triangle")] '
        f"void MS(out vertices V v[3], out indices {indices} t[1]) {{ SetMeshOutputCounts(3, 1); {body} }}",
        **VULKAN,
    )
    assert message in error.message
    assert place(error) == ("main.hlsl", 1)


def test_an_amplification_stage_must_dispatch(project):
    assert "must call DispatchMesh" in project.error("[numthreads(1, 1, 1)] void AS() {}", **VULKAN).message


PAYLOADS = """
struct Sent { uint items[%d]; };
struct Taken { uint items[4]; };
groupshared Sent sent;
[numthreads(1, 1, 1)] void AS() { DispatchMesh(1, 1, 1, sent); }
"""
TAKES = """
struct V { float4 position : SV_Position; };
[numthreads(1, 1, 1)] [outputtopology("triangle")]
void MS(in payload Taken taken, out vertices V v[3], out indices uint3 t[1])
{ SetMeshOutputCounts(3, 1); v[0].position = taken.items[1]; t[0] = 0; }
"""


def test_both_stages_must_agree_on_the_payload(project):
    assert (
        "sends a payload of 12 bytes, but the mesh stage takes 16"
        in project.error(PAYLOADS % 3 + TAKES, **VULKAN).message
    )


def test_a_payload_past_the_guaranteed_size_gets_a_warning(project):
    project.add(PAYLOADS % 4097)
    assert "maxTaskPayloadSize to be 16388" in project.cook(**VULKAN).diagnostics[0].message


def test_a_mesh_stage_that_takes_a_payload_can_be_cooked_alone(project, modern_gpu):
    assert project.header("struct Taken { uint items[4]; };" + TAKES, **VULKAN).payload_size == 16
    assert modern_gpu.check(project.bundle)[-1] == "1 pipelines, 0 errors, 0 skipped"


def mesh(body, primitives=1):
    return f"""
        struct V {{ float4 position : SV_Position; }};
        [numthreads(4, 1, 1)] [outputtopology("triangle")]
        void MS(uint i : SV_GroupIndex, out vertices V v[4], out indices uint3 t[{primitives}]) {{ {body} }}"""


def test_outputs_need_their_counts(project):
    assert "must call SetMeshOutputCounts" in project.error(mesh("t[0] = 0;"), **VULKAN).message


def test_more_primitives_than_guaranteed_get_a_warning(project):
    project.add(mesh("SetMeshOutputCounts(0, 0);", primitives=300))
    assert "maxMeshOutputPrimitives to be 300" in project.cook(**VULKAN).diagnostics[0].message


def test_derivatives_in_a_mesh_stage_need_a_property(project, modern_gpu):
    header = project.header(mesh("SetMeshOutputCounts(4, 0); v[i].position = ddx((float)i * i);"), **VULKAN)
    assert "meshAndTaskShaderDerivatives" in header.requires
    assert ", 0 errors, " in modern_gpu.check(project.bundle)[-1]
