// Draws the edges of triangles at an even width. FILLED keeps their faces.
#include "include/frame.hlsli"
#include "include/mesh.hlsli"

cbuffer Wire : register(b2)
{
    float4 WireColor;
    float4 FaceColor;
    float WireWidth;  // in pixels
};

struct Corner
{
    float4 clip : SV_Position;
};

struct Varyings
{
    float4 clip : SV_Position;
    noperspective float3 barycentric : BARYCENTRIC;
};

Corner VSMain(float3 position : POSITION, Skin skin)
{
    Corner corner;
    corner.clip = mul(mul(float4(position, 1.0), ObjectToWorld(skin)), ViewProjection);
    return corner;
}

[maxvertexcount(3)]
void GSMain(triangle Corner corners[3], inout TriangleStream<Varyings> stream)
{
    [unroll] for (int index = 0; index < 3; index++)
    {
        Varyings vertex;
        vertex.clip = corners[index].clip;
        vertex.barycentric = float3(index == 0, index == 1, index == 2);
        stream.Append(vertex);
    }
}

float4 PSMain(Varyings pixel) : SV_Target
{
    float3 pixelsToEdges = pixel.barycentric / fwidth(pixel.barycentric);
    float wire = saturate(WireWidth + 0.5 - min(pixelsToEdges.x, min(pixelsToEdges.y, pixelsToEdges.z)));
#if FILLED
    return lerp(FaceColor, WireColor, wire);
#else
    clip(wire - 0.5);
    return WireColor;
#endif
}
