// From a mesh's vertices to world space. SKINNED blends up to four bones.
#pragma once

cbuffer Object : register(b1)
{
    row_major float4x4 World;
    uint FirstBone;
};

struct Skin
{
    uint4 bones : BLENDINDICES;
    float4 weights : BLENDWEIGHT;
};

StructuredBuffer<float4x4> Bones : register(t8);

// Without shear or uneven scale, so it also serves for normals.
float4x4 ObjectToWorld(Skin skin)
{
#if SKINNED
    float4x4 blended = Bones[FirstBone + skin.bones.x] * skin.weights.x
                     + Bones[FirstBone + skin.bones.y] * skin.weights.y
                     + Bones[FirstBone + skin.bones.z] * skin.weights.z
                     + Bones[FirstBone + skin.bones.w] * skin.weights.w;
    return mul(blended, World);
#else
    return World;
#endif
}
