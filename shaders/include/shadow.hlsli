// The sun's shadow. SHADOWS is NONE, HARD (one tap) or SOFT (3 by 3).
#pragma once

#include "frame.hlsli"

Texture2D<float> ShadowMap : register(t2);
SamplerComparisonState ShadowSampler : register(s1);

float Sunlight(float3 position)
{
#if SHADOWS == NONE
    return 1.0;
#else
    float3 inSun = mul(float4(position, 1.0), SunViewProjection).xyz;
    float2 uv = inSun.xy * float2(0.5, -0.5) + 0.5;
#if SHADOWS == HARD
    return ShadowMap.SampleCmpLevelZero(ShadowSampler, uv, inSun.z);
#else
    float lit = 0.0;
    [unroll] for (int tap = 0; tap < 9; tap++)
    {
        float2 offset = float2(tap % 3 - 1, tap / 3 - 1) * ShadowTexel;
        lit += ShadowMap.SampleCmpLevelZero(ShadowSampler, uv + offset, inSun.z);
    }
    return lit / 9.0;
#endif
#endif
}
