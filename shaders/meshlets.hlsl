// Draws a mesh in small pieces. With CULL, the amplification stage drops the pieces that face away from the eye.
#include "include/frame.hlsli"

static const uint GroupSize = 32;
static const uint MaxVertices = 64;
static const uint MaxTriangles = 64;

struct Meshlet
{
    uint firstVertex;
    uint vertexCount;
    uint firstTriangle;
    uint triangleCount;
    float3 apex;   // Seen from inside the cone behind this point, every triangle faces away.
    float cutoff;  // The cosine of half that cone's angle.
    float3 axis;   // The mean of the normals.
};

struct Vertex
{
    float3 position;
    float3 normal;
};

cbuffer Mesh : register(b1) { uint MeshletCount; };
StructuredBuffer<Meshlet> Meshlets : register(t0);
StructuredBuffer<Vertex> Vertices : register(t1);
StructuredBuffer<uint> Triangles : register(t2);  // Each has three indices, of one byte each.

struct Survivors
{
    uint meshlets[GroupSize];
};

groupshared Survivors Kept;
groupshared uint KeptCount;

bool FacesAway(Meshlet meshlet)
{
    return CULL && dot(normalize(meshlet.apex - Eye), meshlet.axis) > meshlet.cutoff;
}

[numthreads(GroupSize, 1, 1)]
void ASMain(uint index : SV_DispatchThreadID, uint thread : SV_GroupIndex)
{
    if (thread == 0)
        KeptCount = 0;
    GroupMemoryBarrierWithGroupSync();
    if (index < MeshletCount && !FacesAway(Meshlets[index]))
    {
        uint slot;
        InterlockedAdd(KeptCount, 1, slot);
        Kept.meshlets[slot] = index;
    }
    GroupMemoryBarrierWithGroupSync();
    DispatchMesh(KeptCount, 1, 1, Kept);
}

struct Varyings
{
    float4 clip : SV_Position;
    float3 normal : NORMAL;
};

[numthreads(MaxVertices, 1, 1)]
[outputtopology("triangle")]
void MSMain(uint group : SV_GroupID, uint thread : SV_GroupIndex, in payload Survivors survivors,
            out vertices Varyings corners[MaxVertices], out indices uint3 triangles[MaxTriangles])
{
    Meshlet meshlet = Meshlets[survivors.meshlets[group]];
    SetMeshOutputCounts(meshlet.vertexCount, meshlet.triangleCount);
    if (thread < meshlet.vertexCount)
    {
        Vertex vertex = Vertices[meshlet.firstVertex + thread];
        corners[thread].clip = mul(float4(vertex.position, 1.0), ViewProjection);
        corners[thread].normal = vertex.normal;
    }
    if (thread < meshlet.triangleCount)
        triangles[thread] = Triangles[meshlet.firstTriangle + thread] >> uint3(0, 8, 16) & 0xFF;
}

float4 PSMain(Varyings pixel) : SV_Target
{
    return float4(SkyColor + SunColor * saturate(dot(normalize(pixel.normal), ToSun)), 1.0);
}
