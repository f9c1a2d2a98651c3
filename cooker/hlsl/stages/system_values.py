"""The one table of system values. It says where each is a built-in of SPIR-V, its type, and how it is converted."""

from collections.abc import Mapping
from enum import Enum, auto

from msgspec import Struct as Record

from cooker.base.errors import suggest
from cooker.base.notes import ShaderFault
from cooker.hlsl.check import beyond
from cooker.hlsl.signature import Element
from cooker.hlsl.tree.types import BOOL, FLOAT, UINT, Numeric
from cooker.model.stages import IN_GROUPS, IN_PIPELINE_ORDER
from cooker.spirv.enums import BuiltIn as B

RASTERIZER = "the stage that feeds the rasterizer"


class Form(Enum):
    """How the registers of a system value lie in its built-in."""

    WHOLE = auto()
    ELEMENT = auto()
    """The built-in is an array with an element for each index of the semantic."""
    PACKED = auto()
    """The built-in is an array of all the components that the stage declares."""


class SystemValue(Record, frozen=True):
    type: Numeric | None
    """The type of one register in Vulkan. None stands for the type that the source declares."""
    inputs: Mapping[str, B] = {}
    """The built-in that each stage reads."""
    outputs: Mapping[str, B] = {}
    indices: int = 1
    form: Form = Form.WHOLE
    passes_on: bool = False
    """Whether the value is an ordinary varying in the stages where it is not a built-in."""
    is_per_vertex: bool = False
    is_per_patch: bool = False
    counts_from: B | None = None
    """The built-in that holds the draw's offset, which Vulkan's value includes and Direct3D's does not."""
    has_reciprocal_w: bool = False
    """Whether a pixel stage gets 1 / w from Vulkan where it gets w from Direct3D."""
    without_perspective: B | None = None
    """The built-in that `noperspective` selects."""


def _in(stages: str, builtin: B) -> dict[str, B]:
    return dict.fromkeys(stages.split(), builtin)


def _rasterized(type: Numeric | None, builtin: B, indices: int = 1, form: Form = Form.WHOLE) -> SystemValue:
    return SystemValue(type, {"pixel": builtin}, {RASTERIZER: builtin}, indices, form, passes_on=True)


def _factors(builtin: B, count: int) -> SystemValue:
    return SystemValue(FLOAT.one, {"domain": builtin}, {"hull": builtin}, count, Form.ELEMENT, is_per_patch=True)


_GROUPS = " ".join(IN_GROUPS)
_UINT, _UINT3, _FLOAT, _FLOAT3 = UINT.one, UINT.vector(3), FLOAT.one, FLOAT.vector(3)
VALUES = {
    "SV_Position": SystemValue(
        FLOAT.vector(4),
        _in("hull domain geometry", B.Position) | {"pixel": B.FragCoord},
        _in("vertex hull domain geometry mesh", B.Position),
        passes_on=True,
        is_per_vertex=True,
        has_reciprocal_w=True,
    ),
    "SV_ClipDistance": _rasterized(None, B.ClipDistance, 8, Form.PACKED),
    "SV_CullDistance": _rasterized(None, B.CullDistance, 8, Form.PACKED),
    "SV_RenderTargetArrayIndex": _rasterized(_UINT, B.Layer),
    "SV_ViewportArrayIndex": _rasterized(_UINT, B.ViewportIndex),
    "SV_VertexID": SystemValue(_UINT, {"vertex": B.VertexIndex}, passes_on=True, counts_from=B.BaseVertex),
    "SV_InstanceID": SystemValue(_UINT, {"vertex": B.InstanceIndex}, passes_on=True, counts_from=B.BaseInstance),
    "SV_StartVertexLocation": SystemValue(_UINT, {"vertex": B.BaseVertex}),
    "SV_StartInstanceLocation": SystemValue(_UINT, {"vertex": B.BaseInstance}),
    "SV_PrimitiveID": SystemValue(
        _UINT, _in("hull domain geometry pixel", B.PrimitiveId), _in("geometry mesh", B.PrimitiveId)
    ),
    "SV_OutputControlPointID": SystemValue(_UINT, {"hull": B.InvocationId}),
    "SV_TessFactor": _factors(B.TessLevelOuter, 4),
    "SV_InsideTessFactor": _factors(B.TessLevelInner, 2),
    "SV_DomainLocation": SystemValue(_FLOAT3, {"domain": B.TessCoord}),
    "SV_GSInstanceID": SystemValue(_UINT, {"geometry": B.InvocationId}),
    "SV_IsFrontFace": SystemValue(BOOL.one, {"pixel": B.FrontFacing}),
    "SV_SampleIndex": SystemValue(_UINT, {"pixel": B.SampleId}),
    "SV_Coverage": SystemValue(_UINT, {"pixel": B.SampleMask}, {"pixel": B.SampleMask}, form=Form.ELEMENT),
    "SV_InnerCoverage": SystemValue(BOOL.one, {"pixel": B.FullyCoveredEXT}),
    "SV_Depth": SystemValue(_FLOAT, outputs={"pixel": B.FragDepth}),
    "SV_DepthGreaterEqual": SystemValue(_FLOAT, outputs={"pixel": B.FragDepth}),
    "SV_DepthLessEqual": SystemValue(_FLOAT, outputs={"pixel": B.FragDepth}),
    "SV_StencilRef": SystemValue(_UINT, outputs={"pixel": B.FragStencilRefEXT}),
    "SV_Barycentrics": SystemValue(
        _FLOAT3, {"pixel": B.BaryCoordKHR}, indices=2, without_perspective=B.BaryCoordNoPerspKHR
    ),
    "SV_ViewID": SystemValue(_UINT, _in("vertex hull domain geometry mesh pixel", B.ViewIndex)),
    "SV_ShadingRate": SystemValue(
        _UINT, {"pixel": B.ShadingRateKHR}, _in("vertex geometry mesh", B.PrimitiveShadingRateKHR), passes_on=True
    ),
    "SV_CullPrimitive": SystemValue(BOOL.one, outputs={"mesh": B.CullPrimitiveEXT}),
    "SV_DispatchThreadID": SystemValue(_UINT3, _in(_GROUPS, B.GlobalInvocationId)),
    "SV_GroupThreadID": SystemValue(_UINT3, _in(_GROUPS, B.LocalInvocationId)),
    "SV_GroupID": SystemValue(_UINT3, _in(_GROUPS, B.WorkgroupId)),
    "SV_GroupIndex": SystemValue(_UINT, _in(_GROUPS, B.LocalInvocationIndex)),
    "SV_Target": SystemValue(None, indices=8),  # this is no built-in, but a pixel stage's output with a location
}

_OF_VULKAN = {  # the keys are the arguments of [[vk::builtin]]
    "PointSize": SystemValue(_FLOAT, outputs={RASTERIZER: B.PointSize}, passes_on=True),
    "BaseVertex": VALUES["SV_StartVertexLocation"],
    "BaseInstance": VALUES["SV_StartInstanceLocation"],
    "DrawIndex": SystemValue(_UINT, _in("vertex amplification mesh", B.DrawIndex)),
    "DeviceIndex": SystemValue(_UINT, dict.fromkeys(IN_PIPELINE_ORDER, B.DeviceIndex)),
}
PER_PRIMITIVE = (B.PrimitiveId, B.Layer, B.ViewportIndex, B.PrimitiveShadingRateKHR, B.CullPrimitiveEXT)
"""The built-ins that a mesh stage writes for each primitive. It writes all others for each vertex."""
_SPELLINGS = {name.upper(): name for name in VALUES}
_DIRECT3D_9 = {"VPOS": "SV_Position", "VFACE": "SV_IsFrontFace"}


class BuiltInValue(Record, frozen=True):
    """A system value in a place where it is a built-in."""

    value: SystemValue
    builtin: B


def built_in(element: Element, stage: str, is_output: bool, feeds_rasterizer: bool) -> BuiltInValue | None:
    """Returns the built-in that an input or an output stands for, or None if it has a location instead."""
    role = f"{stage} {'output' if is_output else 'input'}"
    if element.vk_builtin and element.vk_builtin not in _OF_VULKAN:
        raise beyond.refuse(element.vk_builtin, element.at)
    if not element.vk_builtin and not element.name.startswith("SV_"):
        _check_ordinary(element, role)
        return None
    spelling, value = (element.vk_builtin, _OF_VULKAN[element.vk_builtin]) if element.vk_builtin else _look_up(element)
    if spelling == "SV_CullPrimitive" and role == "pixel input":
        # One struct may serve the mesh stage and the pixel stage.
        return None
    places = value.outputs if is_output else value.inputs
    builtin = places.get(stage, places.get(RASTERIZER) if feeds_rasterizer else None)
    if builtin == B.PrimitiveShadingRateKHR and not feeds_rasterizer:
        return None
    if builtin is not None:
        if value.without_perspective and "noperspective" in element.modifiers:
            return BuiltInValue(value, value.without_perspective)
        return BuiltInValue(value, builtin)
    is_target = spelling == "SV_Target" and role == "pixel output"
    if not is_target and (not value.passes_on or stage in IN_GROUPS or role == "pixel output"):
        raise ShaderFault(f"{spelling} cannot be a {role}", element.at)
    return None


def _look_up(element: Element) -> tuple[str, SystemValue]:
    if not (spelling := _SPELLINGS.get(element.name)):
        raise ShaderFault(f"unknown system value {element.name}; {suggest(element.name, VALUES)}", element.at)
    if element.index >= VALUES[spelling].indices:
        raise ShaderFault(f"there is no {spelling}{element.index}", element.at)
    return spelling, VALUES[spelling]


def _check_ordinary(element: Element, role: str) -> None:
    if role.startswith(("compute", "amplification", "mesh input")) or role == "pixel output":
        right = "SV_Target or SV_Depth" if role.endswith("output") else "a thread or group id"
        raise ShaderFault(f"{element.semantic} cannot be a {role}: use {right}", element.at)
    if role == "pixel input" and element.name in _DIRECT3D_9:
        raise ShaderFault(f"{element.name} is from Direct3D 9: use {_DIRECT3D_9[element.name]}", element.at)
