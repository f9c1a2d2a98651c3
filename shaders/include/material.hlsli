// A metallic-roughness material.
#pragma once

cbuffer Material : register(b2)
{
    float4 BaseColor;
    float3 Emission;
    float Roughness;
    float Metallic;
    float AlphaCutoff;
};

Texture2D AlbedoMap : register(t0);
Texture2D NormalMap : register(t1);
SamplerState MaterialSampler : register(s0);
