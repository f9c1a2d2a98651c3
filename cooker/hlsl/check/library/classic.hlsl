namespace cooker_library
{

float4 lit(float n_dot_l, float n_dot_h, float power)
{
    return float4(1, max(n_dot_l, 0), n_dot_l < 0 || n_dot_h < 0 ? 0 : pow(n_dot_h, power), 1);
}

int4 D3DCOLORtoUBYTE4(float4 color) { return color.zyxw * 255.001953f; }

uint4 Bytes(uint word) { return word.xxxx >> uint4(0, 8, 16, 24) & 255; }
int4 SignedBytes(int word) { return word.xxxx << int4(24, 16, 8, 0) >> 24; }

// A byte of the reference that is 0 does not count.
uint MaskedDifferences(uint4 reference, uint word)
{
    uint4 source = Bytes(word);
    return dot(select(reference != 0, max(reference, source) - min(reference, source), 0), 1u);
}

uint4 msad4(uint reference, uint2 source, uint4 sums)
{
    uint4 bytes = Bytes(reference);
    uint3 shifted = source.xxx >> uint3(8, 16, 24) | source.yyy << uint3(24, 16, 8);
    return sums + uint4(MaskedDifferences(bytes, source.x), MaskedDifferences(bytes, shifted.x),
                        MaskedDifferences(bytes, shifted.y), MaskedDifferences(bytes, shifted.z));
}

uint dot4add_u8packed(uint a, uint b, uint sum) { return sum + dot(Bytes(a), Bytes(b)); }
int dot4add_i8packed(uint a, uint b, int sum) { return sum + dot(SignedBytes(a), SignedBytes(b)); }

uint2 AddUint64(uint2 a, uint2 b) { return a + b + uint2(0, a.x + b.x < a.x); }
uint4 AddUint64(uint4 a, uint4 b) { return uint4(AddUint64(a.xy, b.xy), AddUint64(a.zw, b.zw)); }

// The standard patterns of Direct3D and Vulkan, in sixteenths of a pixel. That of n samples starts at index n.
static const float2 SamplePositions[32] = {
    0, 0,
    0, 0,
    4, 4, -4, -4,
    -2, -6, 6, -2, -6, 2, 2, 6,
    1, -3, -1, 3, 5, 1, -3, -5, -5, 5, -7, -1, 3, 7, 7, -7,
    1, 1, -1, -3, -3, 2, 4, -1, -5, -2, 2, 5, 5, 3, 3, -5, -2, 6, 0, -7, -4, -6, -6, 4, -8, 0, 7, -4, 6, 7, -7, -8,
};

float2 GetSamplePosition(uint count, uint index)
{
    return SamplePositions[index < count && count <= 16 ? count + index : 0] / 16;
}

// Tessellation factors. The entry point sets `partitioning` from its attribute.
enum Partitioning { Integer, Pow2, FractionalOdd, FractionalEven };
static uint partitioning;

float4 Clamped(float4 factors)
{
    return clamp(factors, partitioning == FractionalEven ? 2 : 1, partitioning == FractionalOdd ? 63 : 64);
}

float4 Rounded(float4 factors)
{
    float4 power = asfloat(asuint(factors) + 0x7FFFFF & 0x7F800000);
    return partitioning == Integer ? ceil(factors) : partitioning == Pow2 ? power : factors;
}

// `inside` is what the edges give. With odd fractions, one that scales to less than 3 gives way to `fallback`.
void Process(float4 edges, float2 inside, float2 fallback, float2 scale, bool has_axes,
             out float4 rounded_edges, out float2 rounded, out float2 unrounded)
{
    rounded_edges = Rounded(Clamped(edges));
    unrounded = Clamped((inside * saturate(scale)).xyxy).xy;
    if (partitioning == FractionalOdd)
    {
        unrounded = select(unrounded < 3, min(Clamped(fallback.xyxy).xy, 3), unrounded);
        if (has_axes)
            unrounded = select(unrounded < 3, min(max(unrounded.x, unrounded.y), 3), unrounded);
    }
    rounded = Rounded(unrounded.xyxy).xy;
}

float2 PairMean(float4 edges) { return (max(edges.xz, 1) + max(edges.yw, 1)) / 2; }
float2 PairMin(float4 edges) { return max(min(edges.xz, edges.yw), 1); }
float2 PairMax(float4 edges) { return max(max(edges.xz, edges.yw), 1); }
float QuadMean(float4 edges) { return dot(max(edges, 1), 0.25); }
float QuadMin(float4 edges) { return min(PairMin(edges).x, PairMin(edges).y); }
float QuadMax(float4 edges) { return max(PairMax(edges).x, PairMax(edges).y); }
float TriMean(float3 edges) { return dot(max(edges, 1), 1) / 3; }

void Process2DQuadTessFactorsAvg(float4 e, float2 scale, out float4 edges, out float2 rounded, out float2 unrounded)
{ Process(e, PairMean(e), PairMean(e), scale, true, edges, rounded, unrounded); }
void Process2DQuadTessFactorsMin(float4 e, float2 scale, out float4 edges, out float2 rounded, out float2 unrounded)
{ Process(e, PairMin(e), PairMean(e), scale, true, edges, rounded, unrounded); }
void Process2DQuadTessFactorsMax(float4 e, float2 scale, out float4 edges, out float2 rounded, out float2 unrounded)
{ Process(e, PairMax(e), PairMax(e), scale, true, edges, rounded, unrounded); }

void ProcessQuadTessFactorsAvg(float4 e, float scale, out float4 edges, out float2 rounded, out float2 unrounded)
{ Process(e, QuadMean(e), QuadMean(e), scale, false, edges, rounded, unrounded); }
void ProcessQuadTessFactorsMin(float4 e, float scale, out float4 edges, out float2 rounded, out float2 unrounded)
{ Process(e, QuadMin(e), QuadMean(e), scale, false, edges, rounded, unrounded); }
void ProcessQuadTessFactorsMax(float4 e, float scale, out float4 edges, out float2 rounded, out float2 unrounded)
{ Process(e, QuadMax(e), QuadMax(e), scale, false, edges, rounded, unrounded); }

void ProcessTriTessFactorsAvg(float3 e, float scale, out float3 edges, out float rounded, out float unrounded)
{ Process(e.xyzz, TriMean(e), TriMean(e), scale, false, edges, rounded, unrounded); }
void ProcessTriTessFactorsMin(float3 e, float scale, out float3 edges, out float rounded, out float unrounded)
{ Process(e.xyzz, QuadMin(e.xyzz), TriMean(e), scale, false, edges, rounded, unrounded); }
void ProcessTriTessFactorsMax(float3 e, float scale, out float3 edges, out float rounded, out float unrounded)
{ Process(e.xyzz, QuadMax(e.xyzz), QuadMax(e.xyzz), scale, false, edges, rounded, unrounded); }

void ProcessIsolineTessFactors(float detail, float density, out float rounded_detail, out float rounded_density)
{
    float4 rounded = Rounded(Clamped(float2(detail, density).xyxy));
    rounded_detail = rounded.x;
    rounded_density = rounded.y;
}

}
