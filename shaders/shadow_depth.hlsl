// Draws a mesh into the sun's shadow map.
#include "include/frame.hlsli"
#include "include/material.hlsli"
#include "include/mesh.hlsli"

struct Varyings
{
    float4 clip : SV_Position;
    float2 uv : TEXCOORD;
};

Varyings VSMain(float3 position : POSITION, float2 uv : TEXCOORD, Skin skin)
{
    Varyings result;
    result.clip = mul(mul(float4(position, 1.0), ObjectToWorld(skin)), SunViewProjection);
    result.clip.z = max(result.clip.z, 0.0);  // what lies before the near plane still casts a shadow
    result.uv = uv;
    return result;
}

void PSMain(Varyings pixel)
{
#if ALPHA_TEST
    clip(BaseColor.a * AlbedoMap.Sample(MaterialSampler, pixel.uv).a - AlphaCutoff);
#endif
}
