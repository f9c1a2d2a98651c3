// This material paints a ball on a square. ball.yaml gives the values of STRIPES and LIGHTING.

cbuffer Material : register(b0)
{
    float3 BaseColor;
    float3 StripeColor;
    float3 ToLight;
};

struct Varyings
{
    float4 clip : SV_Position;
    float2 place : PLACE;  // This runs from -1 to 1 across the ball, and y points up.
};

Varyings VSMain(float2 corner : POSITION)
{
    Varyings result;
    result.clip = float4(corner * 0.9, 0, 1);
    result.place = corner;
    return result;
}

float4 PSMain(Varyings pixel) : SV_Target
{
    float heightSquared = 1 - dot(pixel.place, pixel.place);
    clip(heightSquared);  // Drop the corners of the square.
    float3 normal = float3(pixel.place, sqrt(heightSquared));

    float3 color = BaseColor;
#if STRIPES
    if (frac(normal.y * 2) < 0.5)
        color = StripeColor;
#endif
#if LIGHTING >= MATTE
    color *= 0.1 + 0.9 * saturate(dot(normal, ToLight));
#endif
#if LIGHTING == GLOSSY
    float3 halfway = normalize(ToLight + float3(0, 0, 1));
    color += pow(saturate(dot(normal, halfway)), 60);
#endif
    return float4(color, 1);
}
