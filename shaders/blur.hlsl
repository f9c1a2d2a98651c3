// One pass of a separable tent blur. A group loads its row of pixels once, into shared memory.

#define GROUP 64

Texture2D<float4> Source : register(t0);
RWTexture2D<float4> Target : register(u0);

groupshared float4 Row[GROUP + 2 * RADIUS];

// Between the image's axes and (along, across).
int2 Turn(int2 position)
{
#ifdef VERTICAL
    return position.yx;
#else
    return position;
#endif
}

[numthreads(GROUP, 1, 1)]
void CSMain(uint2 group : SV_GroupID, uint lane : SV_GroupIndex)
{
    uint width, height;
    Source.GetDimensions(width, height);
    int2 last = Turn(int2(width, height)) - 1;
    int2 start = int2(group.x * GROUP, group.y);

    for (int slot = lane; slot < GROUP + 2 * RADIUS; slot += GROUP)
        Row[slot] = Source[Turn(clamp(start + int2(slot - RADIUS, 0), int2(0, 0), last))];
    GroupMemoryBarrierWithGroupSync();

    float4 sum = 0.0;
    [unroll] for (int tap = -RADIUS; tap <= RADIUS; tap++)
        sum += Row[int(lane) + RADIUS + tap] * (RADIUS + 1 - abs(tap));

    int2 position = start + int2(lane, 0);
    if (all(position <= last))
        Target[Turn(position)] = sum / ((RADIUS + 1) * (RADIUS + 1));
}
