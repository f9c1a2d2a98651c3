// A material for phones. Colours and directions are halves, which have 16 bits here. Positions keep their 32.
#include "include/frame.hlsli"

cbuffer Paint : register(b1)
{
    half4 Tint;
    half Gloss;
};

Texture2D<half4> AlbedoMap : register(t0);
SamplerState AlbedoSampler : register(s0);

struct Varyings
{
    float4 clip : SV_Position;
    float3 toEye : TO_EYE;
    float2 uv : TEXCOORD0;
    half3 normal : NORMAL;
};

template<typename T>
T Square(T value)
{
    return value * value;
}

Varyings VSMain(float3 position : POSITION, half3 normal : NORMAL, float2 uv : TEXCOORD0)
{
    Varyings result = {mul(float4(position, 1.0), ViewProjection), Eye - position, uv, normal};
    return result;
}

half4 PSMain(Varyings pixel) : SV_Target
{
    half4 albedo = Tint * AlbedoMap.Sample(AlbedoSampler, pixel.uv);
    half3 normal = normalize(pixel.normal);
    half3 halfway = (half3)normalize(ToSun + normalize(pixel.toEye));
    half diffuse = saturate(dot(normal, (half3)ToSun));
    half highlight = Gloss * Square(Square(Square(saturate(dot(normal, halfway)))));
    half3 color = albedo.rgb * (half3)SkyColor + (albedo.rgb + highlight) * diffuse * (half3)SunColor;
#if FOG
    color = lerp((half3)SkyColor, color, (half)exp(-FogDensity * length(pixel.toEye)));
#endif
    return half4(color, albedo.a);
}
