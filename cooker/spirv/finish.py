"""Turns an optimized module into the one that a bundle stores, and makes its header."""

from msgspec import Struct
from msgspec.structs import replace

from cooker.base.notes import Note, ShaderFault
from cooker.layout.scheme import Scheme
from cooker.model.facts import Facts
from cooker.model.header import Header
from cooker.model.options import Options
from cooker.model.remap import Remapper
from cooker.model.vertex import Vertex
from cooker.spirv import blocks, capabilities, debug, debug_info, features, meaning, tools
from cooker.spirv.accesses import drop_unused_types, find_accesses
from cooker.spirv.descriptors import ResourceLayout
from cooker.spirv.discards import replace_demotions
from cooker.spirv.enums import Capability, Decoration
from cooker.spirv.explain import refuse_known_causes, refuse_undefined_derivatives, refuse_unset_resources
from cooker.spirv.flip import flip_y
from cooker.spirv.linking import Links
from cooker.spirv.module import Module
from cooker.spirv.reflect import reflect
from cooker.spirv.stage_rules import apply_stage_rules, give_points_a_size
from cooker.spirv.stream_output import capture_outputs
from cooker.spirv.thread_quads import group_into_quads
from cooker.spirv.varyings import ports
from cooker.spirv.vertex import lay_out_vertex


class Surroundings(Struct, frozen=True):
    """Everything that the pipeline, the manifest and the config decide for one stage."""

    links: Links
    scheme: Scheme
    stream_output: tuple[tuple[str, ...], ...]
    options: Options
    """The stage's options. Their `invert_y` is true only if this stage is the one that flips y."""
    feeds_rasterizer: bool


def finish(
    spirv: bytes, stage: str, facts: Facts, around: Surroundings, remapper: Remapper
) -> tuple[bytes, Header, list[Note]]:
    module, links, options = Module(spirv), around.links, around.options
    if facts.from_source:
        group_into_quads(module, facts.needs_quads)
    refuse_undefined_derivatives(module, stage)
    if facts.from_source:
        refuse_unset_resources(module)
        _give_direct3d_results(module, stage, facts, options)
    accesses = find_accesses(module)
    if facts.from_source:
        capabilities.mark_non_uniform(module, accesses, facts.non_uniform)
    resources = ResourceLayout(module, accesses, stage, facts, options, remapper, around.scheme)
    _relocate(module, stage, links.locations)
    _mark_per_primitive(module, stage, links.per_primitive)
    vertex = lay_out_vertex(module, facts, remapper) if stage == "vertex" else Vertex()
    captured = capture_outputs(module, stage, around.stream_output, facts.transposed) if around.stream_output else ()
    if options.invert_y:
        flip_y(module, find_accesses(module) if captured else accesses)
    header = reflect(module, stage, resources, facts, options)
    header = replace(header, vertex_attributes=vertex.attributes, vertex_stride=vertex.stride)

    if facts.from_source and stage == "vertex" and around.feeds_rasterizer:
        give_points_a_size(module)  # the header lists only the built-ins of the source
    drop_unused_types(module)
    debug.remove_reflection(module)
    if debug_info.find_set(module):
        debug_info.settle(module)
    if options.strip:
        debug.strip(module)
    spirv = module.to_bytes()
    try:
        requires = {tools.validate(spirv, options.vulkan_minor)}
    except ShaderFault:
        refuse_known_causes(module, stage)
        raise
    if blocks.has_tight_strides(module):
        requires = {"scalarBlockLayout"}
    requires |= features.required_features(module, stage, header.descriptors, options.vulkan)
    if header.wave_size:
        requires.add("subgroupSizeControl")
    if links.reads_less_than_written:
        requires.add("maintenance4")
    return (
        spirv,
        replace(header, stream_output=captured, requires=tuple(sorted(filter(None, requires)))),
        resources.notes,
    )


def _give_direct3d_results(module: Module, stage: str, facts: Facts, options: Options) -> None:
    if stage == "pixel" and options.vulkan_minor < 3:
        replace_demotions(module)
    apply_stage_rules(module, stage, facts)
    meaning.define_float_arithmetic(module)
    meaning.write_whole_texels(module, options.arithmetic)
    if options.arithmetic == "d3d":
        meaning.guard_constant_divisions(module)
    meaning.replace_negative_indices(module)
    capabilities.declare_primitive_culling(module)


def _relocate(module: Module, stage: str, locations: dict[str, int]) -> None:
    if not locations:
        return
    for variable, port in (ports(module, stage, output=False) | ports(module, stage, output=True)).items():
        module.decorated(variable)[Decoration.Location] = [locations.get(port.subject, port.location)]


def _mark_per_primitive(module: Module, stage: str, subjects: list[str]) -> None:
    if not subjects:
        return
    for variable, port in ports(module, stage, output=False).items():
        if port.subject in subjects:
            module.decorated(variable)[Decoration.PerPrimitiveEXT] = []
            module.require(Capability.MeshShadingEXT, "SPV_EXT_mesh_shader")
