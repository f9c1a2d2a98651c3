"""Ray queries and the ray-tracing stages of the default compiler, on the driver and beside DXC."""

import pytest
from msgspec.structs import astuple

from support.gpu import Texels, floats, unpack
from support.project import place
from support.tools import need_plugin

VULKAN = {"vulkan": "1.3", "layout": "per_space", "hlsl_version": 2021}
HEAD = """
RaytracingAccelerationStructure Scene : register(t0);
RWStructuredBuffer<float> Out : register(u0);
RayDesc Along(float x) { RayDesc ray = {float3(x, 0.5, 0), 0.25, float3(0, 0, 1), 99}; return ray; }
"""


def triangle(z):
    return floats(0, 0, z, 2, 0, z, 0, 2, z)


# The instance has the id 7, and is moved by 10 along z.
TRIANGLES = Texels(triangle(3) + triangle(1), 7, 10, "non-opaque")
BOXES = Texels(floats(0, 0, 1, 2, 2, 5), 7, 10, "boxes")


@pytest.fixture(params=["glslang", "dxc"])
def compiler(request, project):
    need_plugin(request.param)
    project.settings |= VULKAN | {"compiler": request.param}
    return request.param


def values(project, gpu, scene, count):
    return unpack("f", gpu.dispatch(project.bundle, {"t0": scene, "u0": bytes(4 * count)})["u0"])


def stores(*expressions):
    return "".join(f"Out[{at}] = {each};\n" for at, each in enumerate(expressions))


def test_what_a_query_tells_of_its_hit(project, modern_gpu, compiler):
    read = {
        "q.CommittedStatus() == COMMITTED_TRIANGLE_HIT": 1,
        "q.CommittedRayT()": 11,
        "q.CommittedGeometryIndex()": 1,
        "q.CommittedInstanceID()": 7,
        "q.CommittedInstanceIndex() + q.CommittedPrimitiveIndex()": 0,
        "q.CommittedTriangleBarycentrics().x": 0.5,
        "q.CommittedTriangleBarycentrics().y": 0.25,
        "q.CommittedObjectRayOrigin().z": -10,
        "q.CommittedObjectToWorld3x4()[2][3]": 10,
        "q.CommittedWorldToObject4x3()[3][2]": -10,
        "q.RayTMin()": 0.25,
        "q.WorldRayOrigin().x + q.WorldRayDirection().z": 2,
        "q.RayFlags()": 0x81,
    }
    project.stages(
        HEAD
        + f"""[numthreads(1, 1, 1)] void CS() {{
            RayQuery<RAY_FLAG_FORCE_OPAQUE> q;
            q.TraceRayInline(Scene, 0, 0xFF, Along(1));
            q.Proceed();
            {stores(*read)} }}""".replace("q.RayFlags()", "q.RayFlags() | 0x80")
    )
    assert values(project, modern_gpu, TRIANGLES, len(read)) == list(read.values())


def test_queries_in_functions_structs_and_arrays(project, modern_gpu):
    source = """
        typedef RayQuery<RAY_FLAG_NONE> Query;
        template<typename Q> void Start(out Q q, float x) { q.TraceRayInline(Scene, 0, 0xFF, Along(x)); }
        float Finish(Query q, uint wanted)
        {
            while (q.Proceed())
                if (q.CandidateType() == CANDIDATE_NON_OPAQUE_TRIANGLE && q.CandidateGeometryIndex() == wanted)
                    q.CommitNonOpaqueTriangleHit();
            return q.CommittedStatus() == COMMITTED_NOTHING ? -1 : q.CommittedRayT();
        }
        struct Tracer
        { uint wanted; Query query; float Run(float x) { Start(query, x); return Finish(query, wanted); } };
        static Query Kept;
        [numthreads(1, 1, 1)] void CS(uint zero : SV_GroupIndex)
        {
            Query both[2];
            Tracer tracer = (Tracer)0;
            Start(both[zero], 1);
            Start(both[zero + 1], 5);
            Start(Kept, 1);
            tracer.wanted = 1;
            Out[0] = tracer.Run(1);
            Out[1] = Finish(both[0], 0);
            Out[2] = Finish(both[1], 0);
            Out[3] = Finish(Kept, 1);
            Out[4] = both[zero].CommittedRayT();
        }"""
    header = project.header(HEAD + source, **VULKAN)
    assert values(project, modern_gpu, TRIANGLES, 5) == [11, 13, -1, 11, 13]
    assert {"rayQuery", "accelerationStructure"} <= set(header.requires)
    assert not [each for each in header.requires if "rayTra" in each]


@pytest.mark.parametrize("optimize", ["performance", "none"])
def test_a_function_returns_a_new_query_at_each_call_and_a_copy_is_a_reference(project, modern_gpu, optimize):
    source = """
        typedef RayQuery<RAY_FLAG_FORCE_OPAQUE> Query;
        template<typename Q> Q Started(float x) { Q q; q.TraceRayInline(Scene, 0, 0xFF, Along(x)); return q; }
        Query Finished(float x) { Query q = Started<Query>(x); q.Proceed(); return q; }
        void Into(out Query q, float x) { q = Finished(x); }
        float Distance(Query q) { return q.CommittedStatus() == COMMITTED_NOTHING ? -1 : q.CommittedRayT(); }
        [numthreads(1, 1, 1)] void CS(uint zero : SV_GroupIndex)
        {
            Query hit = Finished(1), miss = Finished(5), one, other;
            Into(one, 1);
            Into(other, 5);
            Query waiting = Started<Query>(1), same = waiting, chosen = miss;
            same.Proceed();
            if (zero == 0) chosen = hit;
            float all[6] = {Distance(hit), Distance(miss), Distance(one), Distance(other), Distance(waiting),
                            Distance(chosen)};
            for (uint i = 0; i < 6; i++) Out[i] = all[i];
        }"""
    project.stages(HEAD + source, optimize=optimize, **VULKAN)
    assert values(project, modern_gpu, TRIANGLES, 6) == [11, -1, 11, -1, 11, 11]


def test_subobjects_are_skipped(project):
    source = """
        float Loose;
        TriangleHitGroup Group = {"", "Shade"};
        RaytracingPipelineConfig1 Config = {1, RAYTRACING_PIPELINE_FLAG_NONE};
        [shader("raygeneration")] void Generate() { Out[0] = Loose; }"""
    project.add(HEAD + source, stages={"raygen": "Generate"})
    assert [each.name for each in project.header(**VULKAN).descriptors[0].members] == ["Loose"]


def test_a_query_finds_a_box_in_an_array_of_scenes(project, modern_gpu):
    source = """
        RaytracingAccelerationStructure Scenes[] : register(t0, space1);
        [numthreads(1, 1, 1)] void CS(uint zero : SV_GroupIndex)
        {
            RayQuery<RAY_FLAG_SKIP_TRIANGLES> q;
            q.TraceRayInline(Scenes[zero + 1], 0, 0xFF, Along(1));
            while (q.Proceed())
            { Out[0] = q.CandidateProceduralPrimitiveNonOpaque(); q.CommitProceduralPrimitiveHit(12); }
            Out[1] = q.CommittedStatus() == COMMITTED_PROCEDURAL_PRIMITIVE_HIT ? q.CommittedRayT() : 0;
        }"""
    project.stages(HEAD + source, **VULKAN)
    assert unpack("f", modern_gpu.dispatch(project.bundle, {"Scenes": BOXES, "u0": bytes(8)})["u0"]) == [1, 12]


def pipeline(project, source, hit):
    project.write("main.hlsl", HEAD + source)
    stages = {"raygen": "Generate", "miss": ["Miss"]}
    project.manifest(main={"source": "main.hlsl", "stages": stages, "hit_groups": {"only": hit}})
    return project.stages()


GENERATE = """
struct [raypayload] Payload
{ float values[8] : read(caller, anyhit, closesthit, miss) : write(caller, anyhit, closesthit, miss); };
[shader("raygeneration")] void Generate()
{
    Payload payload = (Payload)0;
    TraceRay(Scene, RAY_FLAG_CULL_OPAQUE, 0xFF, 0, 0, 0, Along(DispatchRaysDimensions().x), payload);
    for (uint i = 0; i < 8; i++) Out[i] = payload.values[i];
}
[shader("miss")] void Miss(inout Payload payload) { payload.values[7] = RayTCurrent(); }
"""


def test_what_a_hit_stage_is_told(project, modern_gpu, compiler):
    source = """
        [shader("closesthit")] void Shade(inout Payload payload, BuiltInTriangleIntersectionAttributes hit)
        {
            Payload all = {RayTCurrent(), RayTMin(), GeometryIndex(), InstanceID() + InstanceIndex() + PrimitiveIndex(),
                           ObjectToWorld3x4()[2][3] - WorldToObject4x3()[3][2],
                           ObjectRayOrigin().z + WorldRayOrigin().x,
                           hit.barycentrics.x, RayFlags() + (HitKind() >= HIT_KIND_TRIANGLE_FRONT_FACE)};
            payload = all;
        }"""
    pipeline(project, GENERATE + source, {"closesthit": "Shade"})
    assert values(project, modern_gpu, TRIANGLES, 8) == [11, 0.25, 1, 7, 20, -9, 0.5, 0x41]


def test_the_directions_and_the_other_forms_of_the_transforms(project, modern_gpu):
    project.settings |= VULKAN
    source = """
        [shader("closesthit")] void Shade(inout Payload payload, BuiltInTriangleIntersectionAttributes hit)
        {
            Payload all = {ObjectToWorld()[2][3], WorldToObject()[2][3], WorldToObject3x4()[2][3],
                           ObjectToWorld4x3()[3][2], ObjectRayDirection().yz, WorldRayDirection().z,
                           DispatchRaysIndex().x + DispatchRaysDimensions().y};
            payload = all;
        }"""
    pipeline(project, GENERATE + source, {"closesthit": "Shade"})
    assert values(project, modern_gpu, TRIANGLES, 8) == [10, -10, -10, 10, 0, 1, 1, 1]


@pytest.mark.parametrize(("ending", "missed"), [("IgnoreHit()", 99), ("AcceptHitAndEndSearch()", 0)])
@pytest.mark.parametrize("optimize", ["performance", "none"])
def test_a_payload_keeps_what_was_written_before_a_callee_ended_the_stage(
    project, modern_gpu, ending, missed, optimize
):
    source = f"""
        float Note(inout Payload payload) {{ payload.values[0] = 5; if (RayTMin() > 0) {ending}; return 6; }}
        [shader("anyhit")] void Test(inout Payload payload, BuiltInTriangleIntersectionAttributes hit)
        {{ payload.values[1] = 4; payload.values[2] = Note(payload); }}"""
    project.settings |= VULKAN | {"optimize": optimize}
    pipeline(project, GENERATE + source, {"anyhit": "Test"})
    assert values(project, modern_gpu, TRIANGLES, 8) == [5, 4, 0, 0, 0, 0, 0, missed]


def test_an_intersection_stage_sees_the_ray_get_shorter(project, modern_gpu):
    source = """
        struct Found { float before; bool again; };
        [shader("intersection")] void Meet()
        {
            Found found = {RayTCurrent(), false};
            found.again = ReportHit(14, 1, found);
            found.before = found.before * 100 + RayTCurrent();
            ReportHit(12, 3, found);
        }
        [shader("closesthit")] void Shade(inout Payload payload, Found found)
        { Payload all = {RayTCurrent(), HitKind(), found.before, found.again, 0, 0, 0, 0}; payload = all; }"""
    project.settings |= VULKAN
    stages = pipeline(project, GENERATE + source, {"intersection": "Meet", "closesthit": "Shade"})
    assert values(project, modern_gpu, BOXES, 8)[:4] == [12, 3, 9914, 1]
    assert {each.header.attribute_size for label, each in stages.items() if label.startswith(("inter", "closest"))} == {
        8
    }


def test_sizes_and_bindings_are_those_of_dxc(project):
    need_plugin("dxc")
    source = """
        struct Material { float shine; float3 colour; };
        [[vk::shader_record_ext]] ConstantBuffer<Material> Record;
        [shader("closesthit")] void Shade(inout Payload payload, BuiltInTriangleIntersectionAttributes hit)
        { payload.values[0] = Record.colour.y * hit.barycentrics.x; }
        [shader("anyhit")] void Idle(inout Payload payload, BuiltInTriangleIntersectionAttributes hit) {}"""
    headers = []
    for compiler in ("glslang", "dxc"):
        project.settings |= VULKAN | {"compiler": compiler}
        stages = pipeline(project, GENERATE + source, {"closesthit": "Shade", "anyhit": "Idle"})
        headers.append({label: astuple(each.header) for label, each in stages.items()})
    assert headers[0] == headers[1]


@pytest.mark.parametrize(
    ("stage", "source", "message"),
    [
        ("compute", "[numthreads(1, 1, 1)] void E() { Out[0] = RayTMin(); }", "a compute stage has no RayTMin"),
        ("raygen", "void E() { IgnoreHit(); }", "a raygen stage has no IgnoreHit, which is for anyhit"),
        ("miss", "void E(float x) {}", "write a miss entry point as 'void E(inout Payload payload)'"),
        ("raygen", '[shader("miss")] void E() {}', "is marked as a miss shader"),
        ("raygen", "void E() { float x; TraceRay(Scene, 0, 1, 0, 0, 0, Along(0), x); }", "cannot call TraceRay"),
        ("compute", '[shader("node")] [numthreads(1, 1, 1)] void E() {}', "Vulkan has no work graphs"),
    ],
)
def test_errors(project, stage, source, message):
    project.add(HEAD + source, stages={stage: "E"})
    error = project.error(**VULKAN)
    assert message in error.message
    assert place(error) == ("main.hlsl", 5)


def test_a_source_may_have_its_own_ray_types_and_constants(project):
    source = """
        struct RayDesc { float length; };
        static const float RAY_FLAG_NONE = 0.5;
        float TraceRay(RayDesc ray) { return ray.length; }
        float4 PS() : SV_Target { RayDesc ray = {RAY_FLAG_NONE}; return TraceRay(ray); }"""
    assert "0.5" in project.stages(source)["pixel"].disassemble()
