// How much of the sun each pixel sees. One ray gives a hard shadow, and more RAYS spread over the sun's disc.
#include "include/frame.hlsli"

RaytracingAccelerationStructure Scene : register(t0);
Texture2D<float3> Positions : register(t1);  // in world space
RWTexture2D<float> Sunlight : register(u0);

static const float SunRadius = 0.01;  // in radians
static const float GoldenAngle = 2.39996323;

template<uint Flags>
bool IsBlocked(float3 from, float3 direction)
{
    RayDesc ray = {from, 0.01, direction, 10000.0};
    RayQuery<Flags | RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH> query;
    query.TraceRayInline(Scene, RAY_FLAG_NONE, 0xFF, ray);
    query.Proceed();
    return query.CommittedStatus() != COMMITTED_NOTHING;
}

[numthreads(8, 8, 1)]
void CSMain(uint2 pixel : SV_DispatchThreadID)
{
    uint2 size;
    Sunlight.GetDimensions(size.x, size.y);
    if (any(pixel >= size))
        return;

    float3 across = normalize(cross(ToSun, abs(ToSun.y) < 0.9 ? float3(0, 1, 0) : float3(1, 0, 0)));
    float3 up = cross(ToSun, across);
    float lit = 0.0;
    for (uint ray = 0; ray < RAYS; ray++)
    {
        float radius = SunRadius * sqrt(float(ray) / RAYS);
        float3 direction = ToSun + radius * (across * cos(ray * GoldenAngle) + up * sin(ray * GoldenAngle));
        lit += !IsBlocked<RAY_FLAG_FORCE_OPAQUE | RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES>(Positions[pixel], direction);
    }
    Sunlight[pixel] = lit / RAYS;
}
