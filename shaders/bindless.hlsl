// A material that binds nothing for a draw. Push constants say where its data lies in the descriptor heaps.
#include "include/frame.hlsli"
#include "include/lighting.hlsli"

struct Draw
{
    row_major float4x4 world;
    uint materials;  // in the resource heap
    uint material;   // in that buffer
};
[[vk::push_constant]] ConstantBuffer<Draw> Current;

struct Material
{
    float4 color;
    float roughness;
    float alphaCutoff;
    uint albedoMap;     // in the resource heap
    uint albedoFilter;  // in the sampler heap
};

struct Varyings
{
    float4 clip : SV_Position;
    float3 position : POSITION;
    float3 normal : NORMAL;
    float2 uv : TEXCOORD0;
};

Varyings VSMain(float3 position : POSITION, float3 normal : NORMAL, float2 uv : TEXCOORD0)
{
    float4 world = mul(float4(position, 1.0), Current.world);
    Varyings result;
    result.clip = mul(world, ViewProjection);
    result.position = world.xyz;
    result.normal = mul(normal, (float3x3)Current.world);
    result.uv = uv;
    return result;
}

float4 PSMain(Varyings pixel) : SV_Target
{
    StructuredBuffer<Material> materials = ResourceDescriptorHeap[Current.materials];
    Material material = materials[Current.material];
    Texture2D albedoMap = ResourceDescriptorHeap[material.albedoMap];
    SamplerState albedoFilter = SamplerDescriptorHeap[material.albedoFilter];
    float4 albedo = material.color * albedoMap.Sample(albedoFilter, pixel.uv);
#if ALPHA_TEST
    clip(albedo.a - material.alphaCutoff);
#endif

    Surface surface;
    surface.normal = normalize(pixel.normal);
    surface.toEye = normalize(Eye - pixel.position);
    surface.diffuse = albedo.rgb;
    surface.specular = 0.04;
    surface.roughness = material.roughness;
    return float4(albedo.rgb * SkyColor + Reflected(surface, ToSun, SunColor), albedo.a);
}
