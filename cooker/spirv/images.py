"""Chooses the formats of storage images and texel buffers."""

import re

from msgspec.structs import astuple, replace

from cooker.base.notes import ShaderFault
from cooker.spirv.accesses import Accesses, retype
from cooker.spirv.enums import Capability, ImageFormat, Op
from cooker.spirv.module import Module
from cooker.spirv.resources import Image, Resource, image_of
from cooker.spirv.types import number

_BY_ATTRIBUTE = {each.name.lower(): each for each in ImageFormat} | {"r11g11b10f": ImageFormat.R11fG11fB10f}
_FOR_ATOMICS = {"uint": "r32ui", "int": "r32i", "float": "r32f", "uint64_t": "r64ui", "int64_t": "r64i"}
_ON_EVERY_DEVICE = re.compile(r"Unknown|R32(f|u?i)|R64u?i|Rgba(32|16)(f|u?i)|Rgba8(Snorm|u?i)?")
_ABOUT_FORMATS = (
    Capability.StorageImageExtendedFormats,
    Capability.StorageImageReadWithoutFormat,
    Capability.StorageImageWriteWithoutFormat,
)
_NUMERIC_FORMATS = {"f": "SFLOAT", "": "UNORM", "Snorm": "SNORM", "i": "SINT", "ui": "UINT"}
_PACKED: dict[int, str] = {
    ImageFormat.R11fG11fB10f: "B10G11R11_UFLOAT_PACK32",
    ImageFormat.Rgb10A2: "A2B10G10R10_UNORM_PACK32",
    ImageFormat.Rgb10a2ui: "A2B10G10R10_UINT_PACK32",
}


def vk_format(image_format: int) -> str | None:
    match = re.fullmatch(r"(R|Rg|Rgba)(\d+)(f|Snorm|u?i|)", ImageFormat(image_format).name)
    if not match:
        return _PACKED.get(image_format)
    return "".join(f"{channel}{match[2]}" for channel in match[1].upper()) + f"_{_NUMERIC_FORMATS[match[3]]}"


def set_storage_formats(module: Module, resources: list[Resource], accesses: Accesses) -> None:
    """Sets each format to unknown, unless `vk::image_format` gives it or an atomic operation needs it.

    Direct3D takes the format of a UAV or a typed buffer from its view, while compilers guess one from the element type.
    """
    module.capabilities = [each for each in module.capabilities if each not in _ABOUT_FORMATS]
    for resource in resources:
        variable = resource.variables[0]
        image = image_of(module, variable)
        if not image or not resource.descriptor_type.startswith(("storage", "uniform_texel")):
            continue
        uses = accesses[variable]
        atomic = any(use.instruction.op == Op.ImageTexelPointer for use in uses)
        chosen = _choose_format(module, resource, image, atomic)
        retype(module, variable, uses, module.intern(Op.TypeImage, *astuple(replace(image, format=chosen))))
        if not _ON_EVERY_DEVICE.fullmatch(chosen.name):
            module.require(Capability.StorageImageExtendedFormats)
        if chosen == ImageFormat.Unknown:
            _require_formatless_access(module, {u.instruction.operands[1] for u in uses if u.instruction.op == Op.Load})


def _choose_format(module: Module, resource: Resource, image: Image, atomic: bool) -> ImageFormat:
    component = number(module, image.sampled_type)
    assert component
    is_wide = component.base in ("uint64_t", "int64_t")  # each of these types has only one format
    name = resource.facts.image_format or (_FOR_ATOMICS[component.base] if atomic or is_wide else "unknown")
    if name not in _BY_ATTRIBUTE:
        raise ShaderFault(f"'{name}' is not a valid vk::image_format", subject=resource.name)
    kind = "uint" if name.endswith("ui") else "int" if name.endswith("i") else "float"
    if name != "unknown" and kind != component.kind:
        message = f"'{resource.name}' holds {component.base}, but its format {name} holds {kind}: change one of them"
        raise ShaderFault(message, subject=resource.name)
    return _BY_ATTRIBUTE[name]


def _require_formatless_access(module: Module, images: set[int]) -> None:
    for each in module.in_body(Op.CopyObject, Op.ImageRead, Op.ImageSparseRead, Op.ImageWrite):
        if each.op == Op.CopyObject and each.operands[2] in images:
            images.add(each.operands[1])
        elif each.op in (Op.ImageRead, Op.ImageSparseRead) and each.operands[2] in images:
            module.require(Capability.StorageImageReadWithoutFormat)
        elif each.op == Op.ImageWrite and each.operands[0] in images:
            module.require(Capability.StorageImageWriteWithoutFormat)
