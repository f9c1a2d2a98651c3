"""The parts of HLSL that the default compiler refuses by name, each with a remedy or a reason."""

import re

from cooker.base.notes import ShaderFault

_DXC = "set 'compiler: dxc'"
_OF_16_BITS = r"(u?int|float)16_t[1-4x]*|as(u?int|float)16|dot2add|unpack_[su]8[su]16"
_REMEDIES = {
    r"FeedbackTexture\w+|WriteSamplerFeedback\w*": "Vulkan has no sampler feedback",
    r"(RW)?(Dispatch|Group|Thread|Empty)?Node(Input|Output)\w*": "Vulkan has no work graphs",
    r"GatherRaw": "Vulkan has no such instruction: gather from a view of the texture that has an integer format",
    r"(dx::)?(HitObject|MaybeReorderThread)": "it is part of Shader Model 6.9",
    r"vk::\w+": _DXC,
    r"tex(1D|2D|3D|CUBE)(bias|grad|lod|proj)?": "it is Direct3D 9's: use a texture's Sample methods",
    r"texture(1D|2D|3D|CUBE)?|sampler_state|noise": "it is Direct3D 9's",
    r"GetRenderTargetSample(Count|Position)": "Vulkan has no such query: pass the value in a buffer",
    r"GatherCmp(Green|Blue|Alpha)": "Vulkan compares only the red channel",
    r"abort|errorf": "Vulkan has no such instruction",
}


def refuse(what: str, at: int, remedy: str = _DXC) -> ShaderFault:
    return ShaderFault(f"the default compiler lacks {what}: {remedy}", at)


def refuse_by_name(name: str, at: int) -> None:
    """Raises an error if the name belongs to a feature that the default compiler lacks, and else does nothing."""
    if re.fullmatch(_OF_16_BITS, name):
        raise ShaderFault(f"'{name}' needs 16-bit types: set 'native_16bit: true'", at)
    for pattern, remedy in _REMEDIES.items():
        if re.fullmatch(pattern, name):
            raise refuse(f"'{name}'", at, remedy)
