"""Mesa's AMD compiler, and a shader whose need of registers is known."""

from functools import cache

import pytest

import cooker

FAMILY = "navi21"  # it has 256 VGPRs for a lane

# All the values are alive around the loop, so each takes a register. WIDE and DEEP matter only together.
HUNGRY = """
#define HELD (4 + 96 * WIDE * DEEP + 300 * HUGE)
RWStructuredBuffer<float> Data : register(u0);
cbuffer Work : register(b0) { uint Rounds; };
[numthreads(64, 1, 1)] void CS(uint id : SV_DispatchThreadID)
{
    float held[HELD];
    [unroll] for (uint i = 0; i < HELD; i++) held[i] = Data[id * HELD + i];
    [loop] for (uint round = 0; round < Rounds; round++)
    {
        [unroll] for (uint j = 0; j < HELD; j++) held[j] = held[j] * held[(j + 1) % HELD] + 1;
    }
    [unroll] for (uint k = 0; k < HELD; k++) Data[id * HELD + k] = held[k];
}
"""
# A long local array goes to scratch memory, and a long shared one leaves room for few waves.
INDEXED = """
RWStructuredBuffer<float4> Data : register(u0);
groupshared float Tile[SHARED];
[numthreads(64, 1, 1)] void CS(uint id : SV_GroupIndex)
{
    float4 local[LOCAL];
    [loop] for (uint i = 0; i < (uint)Data[0].x; i++) local[i] = Data[i];
    Tile[id] = Data[id].z;
    GroupMemoryBarrierWithGroupSync();
    Data[id] = local[(uint)Data[id].y] + Tile[(uint)Data[id].w];
}
"""


def add_hungry(project, *axes):
    """The other axes are 0."""
    fixed = {name: 0 for name in ("WIDE", "DEEP", "HUGE") if name not in axes}
    project.add(HUNGRY, defines=fixed, permutations={name: [0, 1] for name in axes})
    return project


def need_radv():
    if lack := _lack():
        pytest.skip(lack)


@cache
def _lack():
    try:
        cooker.Gpu(FAMILY).close()
    except cooker.PluginError as error:
        return error.diagnostic.message
    return None
