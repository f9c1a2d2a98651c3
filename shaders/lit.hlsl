// The forward-lit material: a sun, point lights and a hemisphere of ambient light.
#include "include/frame.hlsli"
#include "include/lighting.hlsli"
#include "include/material.hlsli"
#include "include/mesh.hlsli"
#include "include/shadow.hlsli"

struct Vertex
{
    float3 position : POSITION;
    float3 normal : NORMAL;
    float4 tangent : TANGENT;  // w is the bitangent's sign
    float2 uv : TEXCOORD;
    Skin skin;
};

struct Varyings
{
    float4 clip : SV_Position;
    float3 position : POSITION;
    float3 normal : NORMAL;
    float2 uv : TEXCOORD;
#if NORMAL_MAP
    float4 tangent : TANGENT;
#endif
};

Varyings VSMain(Vertex vertex)
{
    float4x4 toWorld = ObjectToWorld(vertex.skin);
    Varyings result;
    result.position = mul(float4(vertex.position, 1.0), toWorld).xyz;
    result.clip = mul(float4(result.position, 1.0), ViewProjection);
    result.normal = mul(vertex.normal, (float3x3)toWorld);
    result.uv = vertex.uv;
#if NORMAL_MAP
    result.tangent = float4(mul(vertex.tangent.xyz, (float3x3)toWorld), vertex.tangent.w);
#endif
    return result;
}

float3 ShadingNormal(Varyings pixel)
{
    float3 normal = normalize(pixel.normal);
#if NORMAL_MAP
    float3 tangent = normalize(pixel.tangent.xyz);
    float3 bump = NormalMap.Sample(MaterialSampler, pixel.uv).xyz * 2.0 - 1.0;
    normal = normalize(bump.x * tangent + bump.y * pixel.tangent.w * cross(normal, tangent) + bump.z * normal);
#endif
    return normal;
}

float4 PSMain(Varyings pixel) : SV_Target
{
    float4 albedo = BaseColor;
#if ALBEDO_MAP
    albedo *= AlbedoMap.Sample(MaterialSampler, pixel.uv);
#endif

    Surface surface;
    surface.normal = ShadingNormal(pixel);
    surface.toEye = normalize(Eye - pixel.position);
    surface.diffuse = albedo.rgb * (1.0 - Metallic);
    surface.specular = lerp(0.04, albedo.rgb, Metallic);
    surface.roughness = Roughness;

#if ALPHA_TEST
    clip(albedo.a - AlphaCutoff);  // after the last Sample, whose derivatives need all four pixels of a quad
#endif

    float3 color = albedo.rgb * lerp(GroundColor, SkyColor, surface.normal.y * 0.5 + 0.5);
    color += Reflected(surface, ToSun, SunColor * Sunlight(pixel.position));
    for (uint index = 0; index < min(LightCount, MAX_LIGHTS); index++)
    {
        float3 toLight = Lights[index].position - pixel.position;
        float falloff = Falloff(dot(toLight, toLight), Lights[index].range);
        color += Reflected(surface, normalize(toLight), Lights[index].color * falloff);
    }
    if (EMISSIVE)
        color += Emission;
#if FOG
    color = lerp(SkyColor, color, exp(-FogDensity * distance(Eye, pixel.position)));
#endif
    return float4(color, albedo.a);
}
