"""What the typed front end does not read, by name, with what does."""

import re

from cooker.base.notes import ShaderFault

_BOTH, _DXC = "set 'compiler: dxc' or 'slang'", "set 'compiler: dxc'"
_REMEDIES = {
    r"(u?int|float)16_t[1-4x]*|as(u?int|float)16|dot2add": "set 'compiler: dxc-16bit'",
    r"template|operator|RayQuery|RayDesc|TraceRay|RaytracingAccelerationStructure|RAY_FLAG_\w+": _BOTH,
    r"RasterizerOrdered\w+|RWTexture2DMS\w*|FeedbackTexture\w+": _BOTH,
    r"Wave(Match|MultiPrefix\w+)|Quad(Any|All)|IsHelperLane|SampleCmp(Level|Bias|Grad)": _BOTH,
    r"SetMeshOutputCounts|DispatchMesh|Interlocked\w+(64|Float|FloatBitwise)": _BOTH,
    r"(un)?pack_\w+|u?int8_t4_packed|GatherRaw|Barrier|vk::\w+": _DXC,
    r"tex(1D|2D|3D|CUBE)(bias|grad|lod|proj)?": "it is Direct3D 9's: use a texture's Sample methods",
    r"texture(1D|2D|3D|CUBE)?|sampler_state|noise": "it is Direct3D 9's",
    r"GetRenderTargetSample(Count|Position)": "Vulkan has no such query: pass the value in a buffer",
    r"GatherCmp(Green|Blue|Alpha)": "Vulkan compares only the red channel",
    r"abort|errorf": "Vulkan has no such instruction",
}


def refuse(what: str, at: int, remedy: str = _BOTH) -> ShaderFault:
    return ShaderFault(f"the default compiler lacks {what}: {remedy}", at)


def refuse_by_name(name: str, at: int) -> None:
    """Does nothing if the name is not one of these."""
    for pattern, remedy in _REMEDIES.items():
        if re.fullmatch(pattern, name):
            raise refuse(f"'{name}'", at, remedy)
