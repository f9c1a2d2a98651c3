"""A ray-tracing pipeline with every kind of group."""

RAYS = """
struct Payload { float value; float2 spare; };
struct Number { float value; };
struct Material { float2 spare; float3 look; };
RaytracingAccelerationStructure Scene : register(t0);
RWStructuredBuffer<float> Out : register(u0);
cbuffer Day : register(b0) { float sky; };
cbuffer Night : register(b1) { float dark; };
[[vk::shader_record_ext]] ConstantBuffer<Material> Record;

[shader("raygeneration")] void Generate()
{
    uint x = DispatchRaysIndex().x;
    RayDesc ray = {float3(x, 0, 0), 0, float3(0, 0, 1), 9};
    Payload payload = {0, float2(0, 0)};
    TraceRay(Scene, 0, 0xFF, 0, 1, x == 3 ? 1 : 0, ray, payload);
    Number number = {payload.value};
    CallShader(0, number);
    Out[x] = number.value;
}
[shader("miss")] void Sky(inout Payload payload) { payload.value = sky; }
[shader("miss")] void Shadow(inout Payload payload) { payload.value = dark; }
[shader("closesthit")] void Shade(inout Payload payload, BuiltInTriangleIntersectionAttributes hit)
{ payload.value += Record.look.y; payload.spare = hit.barycentrics; }
[shader("anyhit")] void Cut(inout Payload payload, BuiltInTriangleIntersectionAttributes hit) { payload.value = 100; }
[shader("callable")] void Twice(inout Number number) { number.value *= 2; }
"""
GROUPS = {
    "stages": {"raygen": "Generate", "miss": ["Sky", "Shadow"], "callable": ["Twice"]},
    "hit_groups": {
        "opaque": {"closesthit": "Shade"},
        "foliage": {"closesthit": "Shade", "anyhit": "Cut"},
        "nothing": {},
    },
}
