"""Runs the cooker's own passes on a shader, without SPIRV-Tools' optimizer."""

from cooker import _native
from cooker.hlsl import chunks
from cooker.model.compiler import Unit
from cooker.spirv import enums
from cooker.spirv.enums import Decoration
from cooker.spirv.module import Module
from cooker_glslang import Glslang

BUFFERS = "cbuffer C { float4 A; }; RWStructuredBuffer<float> Out; Texture2D T; SamplerState S;"


def compiled(source, stage="pixel", lines=False):
    entry = "PS" if stage == "pixel" else "CS"
    return Glslang().compile(Unit("\n".join(chunks.tokenize(source)[0]), stage, entry, False, 1, "d3d", lines)).spirv


def flatten(spirv):
    return _native.flatten(spirv, True, False)


def flattened(body, declarations=""):
    flat, _ = flatten(compiled(f"{BUFFERS} {declarations} float4 PS(float4 v : COLOR) : SV_Target {{ {body} }}"))
    assert is_valid(flat)
    return Module(flat)


def is_valid(spirv):
    """But for the bindings, which it has yet to get."""
    module = Module(spirv)
    for variable in module.variables(enums.StorageClass.UniformConstant, enums.StorageClass.Uniform, 12):
        module.decorated(variable).update({Decoration.DescriptorSet: [0], Decoration.Binding: [variable]})
    assert _native.validate(module.to_bytes(), 1, True, True) == ""
    return True
