"""The fixed state that a graphics pipeline is measured with. docs/gpu.md lists it."""

from collections.abc import Collection, Mapping, Sequence

from cooker.gpu import registry as vk
from cooker.gpu.device import Device
from cooker.gpu.stand_ins import COLOR, CONTROL_POINTS
from cooker.gpu.structure import Handle, Structure
from cooker.model.header import Descriptor, Header, Varying
from cooker.model.vertex import Vertex, vertex_of

_TARGETS = {"SFLOAT": "R16G16B16A16_SFLOAT", "SINT": "R32G32B32A32_SINT", "UINT": "R32G32B32A32_UINT"}
_TOPOLOGIES = {
    "point": vk.PRIMITIVE_TOPOLOGY_POINT_LIST,
    "line": vk.PRIMITIVE_TOPOLOGY_LINE_LIST,
    "lineadj": vk.PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY,
    "triangleadj": vk.PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY,
}
_ALL_CHANNELS = 0xF


def graphics_state(device: Device, headers: Mapping[str, Header], kinds: Collection[str]) -> dict[str, object]:
    """Returns fields of VkGraphicsPipelineCreateInfo. `kinds` names all the stages, including stand-ins."""
    pixel = headers.get("pixel")
    outputs = pixel.outputs if pixel else [COLOR] if "pixel" in kinds else []
    formats = {each.location: _TARGETS[each.format.split("_")[1]] for each in outputs}
    targets = [formats.get(at, _TARGETS["SFLOAT"]) for at in range(max(formats, default=-1) + 1)]
    state: dict[str, object] = {
        "renderPass": _create_pass(device, targets, pixel.descriptors if pixel else ()),
        "pViewportState": vk.PipelineViewportStateCreateInfo(viewportCount=1, scissorCount=1),
        "pDynamicState": vk.PipelineDynamicStateCreateInfo(
            pDynamicStates=[vk.DYNAMIC_STATE_VIEWPORT, vk.DYNAMIC_STATE_SCISSOR]
        ),
        "pRasterizationState": vk.PipelineRasterizationStateCreateInfo(lineWidth=1),
        "pMultisampleState": vk.PipelineMultisampleStateCreateInfo(rasterizationSamples=1),
        "pDepthStencilState": vk.PipelineDepthStencilStateCreateInfo(
            depthTestEnable=True, depthWriteEnable=True, depthCompareOp=vk.COMPARE_OP_LESS_OR_EQUAL
        ),
        "pColorBlendState": vk.PipelineColorBlendStateCreateInfo(pAttachments=[_blending(outputs)] * len(targets)),
    }
    if "vertex" in kinds:
        state["pVertexInputState"] = _vertex_input(vertex_of(headers["vertex"]) if "vertex" in headers else Vertex())
        state["pInputAssemblyState"] = vk.PipelineInputAssemblyStateCreateInfo(topology=_topology(headers, kinds))
    if "hull" in kinds:
        points = headers["hull"].patch_control_points if "hull" in headers else None
        state["pTessellationState"] = vk.PipelineTessellationStateCreateInfo(
            patchControlPoints=points or CONTROL_POINTS
        )
    return state


def _blending(outputs: Sequence[Varying]) -> Structure:
    """Blending is off, unless the stage writes a second source, which the driver would then drop."""
    blending = vk.PipelineColorBlendAttachmentState(colorWriteMask=_ALL_CHANNELS)
    if any(each.index for each in outputs):
        blending.blendEnable = True
        blending.srcColorBlendFactor = blending.srcAlphaBlendFactor = vk.BLEND_FACTOR_ONE
        blending.dstColorBlendFactor = blending.dstAlphaBlendFactor = vk.BLEND_FACTOR_SRC1_COLOR
    return blending


def _topology(headers: Mapping[str, Header], kinds: Collection[str]) -> int:
    if "hull" in kinds:
        return vk.PRIMITIVE_TOPOLOGY_PATCH_LIST
    primitive = headers["geometry"].input_primitive if "geometry" in headers else None
    return _TOPOLOGIES.get(primitive or "", vk.PRIMITIVE_TOPOLOGY_TRIANGLE_LIST)


def _vertex_input(vertex: Vertex) -> Structure:
    """The attributes come from one interleaved buffer, as with cooker_vk_vertex_attributes."""
    attributes = [
        vk.VertexInputAttributeDescription(location=each.location, format=vk.FORMATS[each.format], offset=each.offset)
        for each in vertex.attributes
        if each.used
    ]
    buffers = [vk.VertexInputBindingDescription(stride=vertex.stride)] if attributes else []
    return vk.PipelineVertexInputStateCreateInfo(
        pVertexBindingDescriptions=buffers, pVertexAttributeDescriptions=attributes
    )


def _create_pass(device: Device, targets: list[str], descriptors: Sequence[Descriptor]) -> Handle:
    attachments: list[Structure] = []
    layout = vk.IMAGE_LAYOUT_GENERAL

    def attach(format: int) -> Structure:
        attachments.append(vk.AttachmentDescription(format=format, samples=1, initialLayout=layout, finalLayout=layout))
        return vk.AttachmentReference(attachment=len(attachments) - 1, layout=layout)

    read = {
        each.input_attachment_index + at: _TARGETS[
            {"int": "SINT", "uint": "UINT"}.get(each.sampled_type or "", "SFLOAT")
        ]
        for each in descriptors
        if each.input_attachment_index is not None
        for at in range(each.count)
    }
    inputs = (read.get(at, _TARGETS["SFLOAT"]) for at in range(max(read, default=-1) + 1))
    subpass = vk.SubpassDescription(
        pColorAttachments=[attach(vk.FORMATS[each]) for each in targets],
        pDepthStencilAttachment=attach(vk.FORMAT_D32_SFLOAT),
        pInputAttachments=[attach(vk.FORMATS[each]) for each in inputs],
    )
    return device.create("RenderPass", vk.RenderPassCreateInfo(pAttachments=attachments, pSubpasses=[subpass]))
