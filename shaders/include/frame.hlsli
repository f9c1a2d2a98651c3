// What every pass of a frame shares. Vectors are rows: mul(position, matrix).
#pragma once

#ifndef MAX_LIGHTS
#define MAX_LIGHTS 4
#endif

struct PointLight
{
    float3 position;
    float range;
    float3 color;
};

cbuffer Frame : register(b0)
{
    row_major float4x4 ViewProjection;
    row_major float4x4 SunViewProjection;
    float3 Eye;
    float Time;
    float3 ToSun;
    float ShadowTexel;
    float3 SunColor;
    uint LightCount;
    float3 SkyColor;
    float FogDensity;
    float3 GroundColor;
    PointLight Lights[MAX_LIGHTS];
};
