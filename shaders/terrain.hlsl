// A height field, tessellated in square patches. ADAPTIVE spends fewer triangles far from the eye.
#include "include/frame.hlsli"

cbuffer Terrain : register(b1)
{
    float2 Extent;
    float Height;
    float Detail;
    float3 LowColor;
    float3 HighColor;
};

Texture2D<float> HeightMap : register(t0);
SamplerState HeightSampler : register(s0);

struct Corner
{
    float2 ground : POSITION;
};

struct Factors
{
    float edges[4] : SV_TessFactor;
    float inside[2] : SV_InsideTessFactor;
};

struct Varyings
{
    float4 clip : SV_Position;
    float altitude : ALTITUDE;
};

Corner VSMain(float2 uv : POSITION)
{
    Corner corner;
    corner.ground = uv * Extent;
    return corner;
}

// It depends on the edge alone, so that neighbouring patches agree and leave no cracks.
float EdgeFactor(float2 from, float2 to)
{
#if ADAPTIVE
    float2 middle = (from + to) * 0.5;
    return clamp(Detail * distance(from, to) / distance(float3(middle.x, 0.0, middle.y), Eye), 1.0, 64.0);
#else
    return Detail;
#endif
}

// The corners are (0, 0), (1, 0), (0, 1) and (1, 1) of the patch.
Factors PatchFactors(InputPatch<Corner, 4> corners)
{
    Factors factors;
    factors.edges[0] = EdgeFactor(corners[0].ground, corners[2].ground);
    factors.edges[1] = EdgeFactor(corners[0].ground, corners[1].ground);
    factors.edges[2] = EdgeFactor(corners[1].ground, corners[3].ground);
    factors.edges[3] = EdgeFactor(corners[2].ground, corners[3].ground);
    factors.inside[0] = max(factors.edges[1], factors.edges[3]);
    factors.inside[1] = max(factors.edges[0], factors.edges[2]);
    return factors;
}

[domain("quad")]
[partitioning("fractional_even")]
[outputtopology("triangle_cw")]
[outputcontrolpoints(4)]
[patchconstantfunc("PatchFactors")]
Corner HSMain(InputPatch<Corner, 4> corners, uint index : SV_OutputControlPointID)
{
    return corners[index];
}

[domain("quad")]
Varyings DSMain(Factors factors, float2 at : SV_DomainLocation, const OutputPatch<Corner, 4> corners)
{
    float2 near = lerp(corners[0].ground, corners[1].ground, at.x);
    float2 far = lerp(corners[2].ground, corners[3].ground, at.x);
    float2 ground = lerp(near, far, at.y);

    Varyings result;
    result.altitude = HeightMap.SampleLevel(HeightSampler, ground / Extent, 0.0);
    result.clip = mul(float4(ground.x, result.altitude * Height, ground.y, 1.0), ViewProjection);
    return result;
}

float4 PSMain(Varyings pixel) : SV_Target
{
    return float4(lerp(LowColor, HighColor, pixel.altitude), 1.0);
}
