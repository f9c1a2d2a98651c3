"""Sets the options of each target language, and decides where its resources go."""

from collections import Counter
from collections.abc import Iterator

from cooker.sdk import Binding, Descriptor, ExportOptions, ShaderFault, StageToExport
from cooker_spirv_cross.library import Compiler, Option
from cooker_spirv_cross.prepare import Resource, shader_model

_GLSL_VERSION, _MSL_VERSION = 450, 20100


class _Slots:
    """Hands out the slots of each kind and space, from 0."""

    def __init__(self, unbounded: bool = False) -> None:
        self.taken: Counter[tuple[str, int]] = Counter()
        self._may_be_unbounded = unbounded
        self._closed: set[tuple[str, int]] = set()

    def take(self, resource: Resource, kind: str, space: int = 0, sampler: str | None = None) -> Binding:
        descriptor, slot = resource.descriptor, self.taken[kind, space]
        if (kind, space) in self._closed or not (descriptor.count or self._may_be_unbounded):
            rule = "that needs Shader Model 5.1 or later without --set-offset, and allows one per set and register kind"
            raise ShaderFault(f"'{descriptor.name}' is an unbounded array: {rule}")
        self.taken[kind, space] += descriptor.count
        if not descriptor.count:
            self._closed.add((kind, space))
        its_set, binding = (None, None) if resource.is_pushed else (descriptor.set, descriptor.binding)
        return Binding(descriptor.name, its_set, binding, kind, slot, descriptor.count, space, sampler)


def hlsl(
    compiler: Compiler, resources: list[Resource], stage: StageToExport, options: ExportOptions
) -> Iterator[Binding]:
    compiler.set(Option.HLSL_SHADER_MODEL, int(shader_model(options).replace(".", "")))
    compiler.set(Option.HLSL_POINT_SIZE_COMPAT, 1)
    compiler.set(Option.HLSL_FLATTEN_MATRIX_VERTEX_INPUT_SEMANTICS, 1)
    if stage.stage == "vertex":
        for varying in stage.header.inputs:
            compiler.name_attribute(varying.location, varying.semantic)
    flat, offset = options.shader_model == "5.0", options.set_offset
    slots = _Slots(unbounded=not flat and not offset)
    if flat and stage.stage == "pixel":  # in Shader Model 5.0, render targets take the first u registers
        slots.taken["u", 0] = max((each.location + 1 for each in stage.header.outputs), default=0)
    own_set = min((each.set for each in stage.header.descriptors), default=int(stage.stage == "pixel"))
    for resource in sorted(resources, key=lambda each: not each.descriptor.count):
        space = 0 if flat else own_set if resource.is_pushed else resource.descriptor.set
        bound = slots.take(_separate(resource), _register_class(resource.descriptor), space)
        if offset:
            if bound.slot + bound.count > offset:
                raise ShaderFault(f"set {space} needs more than {offset} {bound.kind} registers: raise the offset")
            bound = Binding(bound.name, bound.set, bound.binding, bound.kind, space * offset + bound.slot, bound.count)
        compiler.bind_hlsl(resource.key, bound.space, bound.slot)
        yield bound


def msl(
    compiler: Compiler, resources: list[Resource], stage: StageToExport, options: ExportOptions
) -> Iterator[Binding]:
    compiler.set(Option.MSL_VERSION, _MSL_VERSION)
    compiler.set(Option.MSL_TEXTURE_BUFFER_NATIVE, 1)
    slots = _Slots()
    for resource in resources:
        descriptor = resource.descriptor
        kind = "buffer" if _is_buffer(descriptor) else "sampler" if _register_class(descriptor) == "s" else "texture"
        bound = slots.take(_separate(resource), kind)
        compiler.bind_msl(resource.key, bound.slot)
        yield bound


def glsl(
    compiler: Compiler, resources: list[Resource], stage: StageToExport, options: ExportOptions
) -> Iterator[Binding]:
    """Yields the bindings for OpenGL, where a texture and its sampler are one object."""
    compiler.set(Option.GLSL_VERSION, _GLSL_VERSION)
    compiler.set(Option.GLSL_PUSH_CONSTANTS_AS_BUFFER, 1)
    slots, by_variable = _Slots(), {each.variable: each for each in resources}
    for resource in resources:
        kind = resource.descriptor.descriptor_type.removesuffix("_dynamic")
        if kind not in ("sampler", "sampled_image"):
            is_image = kind.startswith("storage")
            bound = slots.take(
                resource, kind if _is_buffer(resource.descriptor) else "image" if is_image else "texture"
            )
            compiler.bind_glsl(resource.variable, bound.slot)
            yield bound
    for variable, texture, sampler in compiler.combine_samplers():
        name = by_variable[sampler].descriptor.name if sampler in by_variable else None
        bound = slots.take(by_variable[texture], "texture", sampler=name)
        compiler.bind_glsl(variable, bound.slot)
        yield bound


BACKENDS = {"hlsl": hlsl, "msl": msl, "glsl": glsl}


def _is_buffer(descriptor: Descriptor) -> bool:
    return descriptor.descriptor_type.startswith(("uniform_buffer", "storage_buffer"))


def _register_class(descriptor: Descriptor) -> str:
    kind = descriptor.descriptor_type
    if descriptor.writable or kind in ("storage_image", "storage_texel_buffer"):
        return "u"
    return "b" if kind.startswith("uniform_buffer") else "s" if kind == "sampler" else "t"


def _separate(resource: Resource) -> Resource:
    if resource.descriptor.descriptor_type == "combined_image_sampler":
        raise ShaderFault(f"'{resource.descriptor.name}' is a texture and a sampler in one: declare them apart")
    return resource
