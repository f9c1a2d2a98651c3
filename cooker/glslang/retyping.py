"""Gives resources the types that GLSL cannot declare in every stage and version."""

from cooker.lowered.resources import Image, Resource, Scene
from cooker.spirv.accesses import find_accesses, retype
from cooker.spirv.enums import Decoration, Op, StorageClass
from cooker.spirv.module import Module
from cooker.spirv.resources import element_type


def give_true_type(module: Module, variable: int, resource: Resource) -> None:
    printed, uses = element_type(module, variable), find_accesses(module)[variable]
    if isinstance(resource, Scene):  # an acceleration structure was printed as a sampler
        retype(module, variable, uses, module.intern(Op.TypeAccelerationStructureKHR))
    elif isinstance(resource, Image):  # a texture of 64-bit integers was printed with 32 bits
        _, narrow, *rest = module[printed].operands
        wide = module.intern(Op.TypeInt, 64, module[narrow].operands[2])
        retype(module, variable, uses, module.intern(Op.TypeImage, wide, *rest))
    else:  # a shader record was printed as a storage buffer
        retype(module, variable, uses, printed, StorageClass.ShaderRecordBufferKHR)
        for kind in (Decoration.DescriptorSet, Decoration.Binding):
            module.decorated(variable).pop(kind, None)
