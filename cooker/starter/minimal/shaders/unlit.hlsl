cbuffer Object : register(b0)
{
    float4x4 ObjectToClip;
    float4 Tint;
};

Texture2D Albedo : register(t0);
SamplerState AlbedoSampler : register(s0);

struct Varyings
{
    float4 clip : SV_Position;
    float2 uv : TEXCOORD;
};

Varyings VSMain(float3 position : POSITION, float2 uv : TEXCOORD)
{
    Varyings result;
    result.clip = mul(ObjectToClip, float4(position, 1.0));
    result.uv = uv;
    return result;
}

float4 PSMain(Varyings pixel) : SV_Target
{
#if TEXTURED
    return Tint * Albedo.Sample(AlbedoSampler, pixel.uv);
#else
    return Tint;
#endif
}
