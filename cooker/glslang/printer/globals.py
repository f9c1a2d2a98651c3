"""Declares statics, resources, inputs and outputs. Bindings, offsets and formats are set later, in the SPIR-V."""

from cooker.glslang.printer import names
from cooker.glslang.printer.needs import Needs
from cooker.glslang.printer.types import TypePrinter, precision
from cooker.hlsl.memory import remembered
from cooker.lowered.expressions import Global, Location, Port, Space
from cooker.lowered.resources import Access, Buffer, Image, RayQuery, Resource, Scene
from cooker.lowered.types import scalars_in
from cooker.model.stages import RAY_TRACING
from cooker.spirv.enums import BuiltIn, Capability, Decoration, Dim, Op, StorageClass

_DIMENSIONS = {Dim.Dim1D: "1D", Dim.Dim2D: "2D", Dim.Dim3D: "3D", Dim.Cube: "Cube", Dim.Buffer: "Buffer"}
_FORMATS = {"float": "f", "int": "i", "uint": "ui"}
# Vulkan wants these to be volatile in a ray-tracing stage.
_CHANGING = (BuiltIn.SubgroupSize, BuiltIn.SubgroupLocalInvocationId, BuiltIn.RayTmaxKHR)
_BLOCKS = {
    Access.UNIFORM: "layout(binding = 0, std140) uniform",
    Access.READ_ONLY: "layout(binding = 0, std430) readonly buffer",
    Access.WRITABLE: "layout(binding = 0, std430) buffer",
    Access.RECORD: "layout(binding = 0, std430) buffer",  # SPIR-V does not let a record be NonWritable
}
_SPACES = {
    Space.TASK_PAYLOAD: StorageClass.TaskPayloadWorkgroupEXT,
    Space.RAY_PAYLOAD: StorageClass.RayPayloadKHR,
    Space.INCOMING_RAY_PAYLOAD: StorageClass.IncomingRayPayloadKHR,
    Space.CALLABLE_DATA: StorageClass.CallableDataKHR,
    Space.INCOMING_CALLABLE_DATA: StorageClass.IncomingCallableDataKHR,
    Space.HIT_ATTRIBUTES: StorageClass.HitAttributeKHR,
}
_QUALIFIERS = {Space.PRIVATE: "", Space.SHARED: "shared "}
_QUALIFIERS |= {space: f"spirv_storage_class({storage:d}) " for space, storage in _SPACES.items()}
QUERY = f"spirv_type(id = {Op.TypeRayQueryKHR:d})"


def image_type(image: Image, with_sampler: bool = False) -> str:
    scalar, multisampled = image.scalar, "MS" if image.is_multisampled else ""
    prefix = "" if scalar.is_float else scalar.kind[0] + ("64" if scalar.bits == 64 and image.is_storage else "")
    if image.dimension == Dim.SubpassData:
        return f"{prefix}subpassInput{multisampled}"
    kind = "sampler" if with_sampler else "image" if image.is_storage else "texture"
    return f"{prefix}{kind}{_DIMENSIONS[image.dimension]}{multisampled}{'Array' if image.is_arrayed else ''}"


@remembered
def of_global(variable: Global) -> Needs:
    printer, name = TypePrinter(), names.of_global(variable.path, variable.name)
    text = f"{precision(variable.type)}{_QUALIFIERS[variable.space]}{printer.type(variable.type)} {name};"
    printer.needs.declarations[name] = text
    return printer.needs


@remembered
def of_resource(resource: Resource) -> Needs:
    printer, name = TypePrinter(), names.of_global(resource.path, resource.name)
    if isinstance(resource, Buffer):
        block = names.of_global((*resource.path, "block"), resource.contents.name)
        type = f"{_BLOCKS[resource.access]} {block} {{ {printer.members(resource.contents)}}}"
        printer.needs.retyped = {name: resource} if resource.access is Access.RECORD else {}
    elif isinstance(resource, Scene):
        type, printer.needs.retyped = "layout(binding = 0) uniform sampler", {name: resource}
    elif isinstance(resource, RayQuery):
        type, printer.needs.capabilities = QUERY, {Capability.RayQueryKHR}
    elif isinstance(resource, Image):
        scalar, layout = resource.scalar, "binding = 0"
        if resource.is_storage:
            layout += f", r{scalar.bits}{_FORMATS[scalar.kind]}"
        if resource.attachment is not None:
            layout += ", input_attachment_index = 0"
        qualifiers = f"layout({layout}) uniform {'mediump ' if scalar.is_relaxed else ''}"
        type = qualifiers + image_type(resource, resource.has_sampler)
        if scalar.bits == 64:
            printer.needs.has_sized_types, printer.needs.capabilities = True, {Capability.Int64ImageEXT}
            printer.needs.retyped = {} if resource.is_storage else {name: resource}
        printer.needs.has_relaxed_images = scalar.is_relaxed
        printer.needs.attachments = {} if resource.attachment is None else {name: resource.attachment}
    else:
        type = "layout(binding = 0) uniform sampler"
    length = "" if resource.count is None else f"[{resource.count or ''}]"
    printer.needs.declarations[name] = f"{type} {name}{length};"
    return printer.needs


def name_of_port(port: Port) -> str:
    direction = ("patch_" if Decoration.Patch in port.decorations else "") + ("out" if port.is_output else "in")
    if isinstance(port.binding, Location):
        return names.of_global(("", direction, port.binding.semantic), f"{direction}_{port.binding.semantic}")
    return f"{direction}_{port.binding.name}"


def port_declaration(printer: TypePrinter, port: Port, stage: str) -> str:
    """Declares an input or an output through SPIR-V decorations, even if it is a built-in.

    GLSL's own built-ins have other types, and exist in fewer stages and versions than those of SPIR-V.
    """
    decorations: list[tuple[int, ...]] = [(each,) for each in port.decorations]
    if isinstance(port.binding, Location):
        decorations.append((Decoration.Location, port.binding.number))
        if port.binding.blend_index:
            decorations.append((Decoration.Index, port.binding.blend_index))
    else:
        decorations.append((Decoration.BuiltIn, port.binding))
        if stage in RAY_TRACING and port.binding in _CHANGING:
            decorations.append((Decoration.Volatile,))
        if stage == "pixel" and not port.is_output and any(each.is_integer for each in scalars_in(port.type)):
            decorations.append((Decoration.Flat,))
    if port.stream is not None:
        decorations.append((Decoration.Stream, port.stream))
    text = "".join(f"spirv_decorate({', '.join(f'{word:d}' for word in each)}) " for each in decorations)
    storage = StorageClass.Output if port.is_output else StorageClass.Input
    qualifiers = f"{precision(port.type)}{text}spirv_storage_class({storage:d})"
    return f"{qualifiers} {printer.type(port.type)} {name_of_port(port)};"
