"""Finds the resources that a module uses, with their variables and what the source says about them."""

import math

from msgspec import Struct
from msgspec.structs import replace

from cooker.base.notes import ShaderFault
from cooker.layout.claims import Claim
from cooker.model.facts import COUNTER_SUFFIX, Facts, ResourceFacts
from cooker.model.options import Slot
from cooker.spirv.enums import Decoration, Dim, Op, StorageClass
from cooker.spirv.module import Module
from cooker.spirv.types import array_length, without_arrays

STORAGE_IMAGE = 2  # the `Sampled` operand of an image that is used without a sampler

_STORAGE = (StorageClass.UniformConstant, StorageClass.Uniform, StorageClass.StorageBuffer, StorageClass.PushConstant)
_DIMENSIONS: dict[int, str] = {
    Dim.Dim1D: "texture_1d",
    Dim.Dim2D: "texture_2d",
    Dim.Dim3D: "texture_3d",
    Dim.Cube: "texture_cube",
    Dim.Buffer: "texel_buffer",
    Dim.SubpassData: "subpass_input",
}


class Image(Struct, frozen=True):
    """The operands of OpTypeImage."""

    sampled_type: int
    dim: int
    depth: int
    arrayed: int
    multisampled: int
    sampled: int
    format: int


class Resource(Claim, kw_only=True):
    variables: list[int]
    """The resource's variables in the module. There are several if a texture is both sampled and compared, or if a
    buffer is accessed with several widths."""


def element_type(module: Module, variable: int) -> int:
    return without_arrays(module, module.pointee(variable))[0]


def image_of(module: Module, variable: int) -> Image | None:
    definition = module[element_type(module, variable)]
    if definition.op == Op.TypeSampledImage:
        definition = module[definition.operands[1]]
    return Image(*definition.operands[1:8]) if definition.op == Op.TypeImage else None


def kind_of(module: Module, resource: Resource) -> str:
    image = image_of(module, resource.variables[0])
    return _DIMENSIONS.get(image.dim, "texture_2d") if image else resource.facts.kind


def find_resources(module: Module, facts: Facts) -> list[Resource]:
    """Returns the resources in the order of declaration. The optimizer has already removed the unused ones."""
    resources: dict[object, Resource] = {}
    for variable in module.variables(*_STORAGE):
        element, arrays = without_arrays(module, module.pointee(variable))
        name = module.name(variable) or module.name(element)
        descriptor_type = _descriptor_type(module, variable)
        count = math.prod(array_length(module, array) for array in arrays)
        if len(arrays) > 1:
            raise ShaderFault(f"'{name}' is an array of arrays, which Vulkan has no descriptor for", subject=name)
        if not facts.from_source:
            known = _facts_from_module(module, variable, descriptor_type)
            name = name or (f"set{known.binding.set}_binding{known.binding.binding}" if known.binding else "constants")
            known = replace(known, count=count, descriptor_type=descriptor_type, combined=True)
            name += f"_{descriptor_type}" if any(each.name == name for each in resources.values()) else ""
            resource = Resource(name=name, variables=[], descriptor_type=descriptor_type, count=count, facts=known)
            resource = resources.setdefault((known.binding, descriptor_type), resource)
        else:
            name = _with_namespace(name, facts)
            owner = name.removesuffix(COUNTER_SUFFIX)
            if not (declared := facts.resources.get(owner)):
                message = f"cannot find the declaration of the resource '{owner}', so its register is unknown"
                raise ShaderFault(f"{message}: make it a global with one of HLSL's types, such as Texture2D")
            resource = Resource(name=name, variables=[], descriptor_type=descriptor_type, count=count, facts=declared)
            if owner != name:
                resource.counter_of = owner
                resource.facts = ResourceFacts("counter", "u", declared.register, declared.space, heap=declared.heap)
            resource = resources.setdefault(name, resource)
        resource.variables.append(variable)
    order = {name: index for index, name in enumerate(facts.resources)}
    return sorted(
        resources.values(), key=lambda each: (order.get(each.counter_of or each.name, 0), bool(each.counter_of))
    )


def _with_namespace(name: str, facts: Facts) -> str:
    """Returns a resource's name with its namespace, which DXC and Slang leave out."""
    if (owner := name.removesuffix(COUNTER_SUFFIX)) in facts.resources:
        return name
    matches = [each for each in facts.resources if each.rpartition("::")[2] == owner]
    return matches[0] + name[len(owner) :] if len(matches) == 1 else name


def _descriptor_type(module: Module, variable: int) -> str:
    element = element_type(module, variable)
    op = module[element].op
    if op == Op.TypeStruct:
        storage = module[variable].operands[2] == StorageClass.StorageBuffer
        return "storage_buffer" if storage or Decoration.BufferBlock in module.decorated(element) else "uniform_buffer"
    if op == Op.TypeSampler:
        return "sampler"
    if op == Op.TypeAccelerationStructureKHR:
        return "acceleration_structure_khr"
    if not (image := image_of(module, variable)):
        raise ShaderFault(f"Vulkan has no descriptor for '{module.name(variable)}'", subject=module.name(variable))
    if image.dim == Dim.SubpassData:
        return "input_attachment"
    if image.dim == Dim.Buffer:
        return "storage_texel_buffer" if image.sampled == STORAGE_IMAGE else "uniform_texel_buffer"
    if op == Op.TypeSampledImage:
        return "combined_image_sampler"
    return "storage_image" if image.sampled == STORAGE_IMAGE else "sampled_image"


def is_writable(module: Module, variable: int, descriptor_type: str) -> bool:
    if not descriptor_type.startswith("storage") or Decoration.NonWritable in module.decorated(variable):
        return False
    element = element_type(module, variable)
    members = range(len(module[element].operands) - 1)
    is_block = descriptor_type == "storage_buffer"
    return not is_block or any(Decoration.NonWritable not in module.decorated(element, at) for at in members)


def _facts_from_module(module: Module, variable: int, descriptor_type: str) -> ResourceFacts:
    kind, register_kind = {
        "uniform_buffer": ("cbuffer", "b"),
        "storage_buffer": ("storage_block", "t"),
        "sampler": ("sampler", "s"),
        "acceleration_structure_khr": ("acceleration_structure", "t"),
    }.get(descriptor_type, ("texture", "t"))
    parts = module[element_type(module, variable)].operands[1:]
    if kind == "storage_block" and len(parts) == 1 and module[parts[0]].op == Op.TypeRuntimeArray:
        kind = "structured_buffer"
    if module[variable].operands[2] == StorageClass.PushConstant:
        return ResourceFacts(kind, register_kind, push_constant=True)
    slot = Slot(*(module.decoration(variable, each) or 0 for each in (Decoration.DescriptorSet, Decoration.Binding)))
    return ResourceFacts(kind, "u" if is_writable(module, variable, descriptor_type) else register_kind, binding=slot)
