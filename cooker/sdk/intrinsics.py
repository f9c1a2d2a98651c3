"""Holds HLSL for intrinsics that several compilers get wrong. Each text is one line, and is valid in Slang too."""

MSAD4 = (
    "uint4 cooker_msad4(uint reference, uint2 source, uint4 sums) { "
    "uint4 windows = uint4(source.x, (source.xxx >> uint3(8, 16, 24)) | (source.yyy << uint3(24, 16, 8))); "
    "[unroll] for (uint at = 0; at < 32; at += 8) { "
    "uint wanted = (reference >> at) & 255u; uint4 given = (windows >> at) & 255u; "
    "sums += (max(given, wanted.xxxx) - min(given, wanted.xxxx)) * min(wanted, 1u); } "
    "return sums; }"
)
"""The HLSL function `cooker_msad4`, which replaces `msad4`. As in Direct3D, it skips each reference byte that is 0."""
