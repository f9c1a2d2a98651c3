// From scene light to display colour, on one triangle that covers the screen.

struct Grading
{
    float exposure;
    float vignette;
};

[[vk::push_constant]] ConstantBuffer<Grading> Grade;
Texture2D<float4> Scene : register(t0);

void VSMain(uint vertex : SV_VertexID, out float2 uv : TEXCOORD, out float4 clip : SV_Position)
{
    uv = float2(vertex & 1, vertex >> 1) * 2.0;
    clip = float4(uv * float2(2.0, -2.0) + float2(-1.0, 1.0), 0.0, 1.0);
}

float4 PSMain(float2 uv : TEXCOORD, float4 pixel : SV_Position) : SV_Target
{
    float3 light = Scene.Load(int3(pixel.xy, 0)).rgb * Grade.exposure;
#if VIGNETTE
    light *= saturate(1.0 - Grade.vignette * dot(uv - 0.5, uv - 0.5));
#endif
#if CURVE == REINHARD
    return float4(light / (1.0 + light), 1.0);
#elif CURVE == EXPONENTIAL
    return float4(1.0 - exp(-light), 1.0);
#endif
}
