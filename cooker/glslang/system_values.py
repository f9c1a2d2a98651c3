"""Which `SV_` semantics become built-ins, where, and with what type."""

from msgspec import Struct
from msgspec.structs import replace

from cooker.base.errors import suggest
from cooker.base.notes import ShaderFault
from cooker.hlsl.check import beyond
from cooker.hlsl.signature import Element
from cooker.hlsl.tree.types import BOOL, FLOAT, UINT, Numeric

_BETWEEN = ("hull", "domain", "geometry")
_LAST = ("rasterizer",)  # whichever stage feeds it


class SystemValue(Struct, frozen=True):
    type: Numeric | None
    """What the built-in has. None: as declared."""
    read_in: tuple[str, ...] = ()
    written_in: tuple[str, ...] = ()
    passes_on: bool = False
    """Whether it is an ordinary varying elsewhere."""
    indices: int = 1
    builtin: str | None = None
    """SPIR-V's name for one that glslang lacks."""


_UINT, _UINT3, _FLOAT = UINT.one, UINT.vector(3), FLOAT.one
_VALUES = {
    "SV_Position": SystemValue(FLOAT.vector(4), (*_BETWEEN, "pixel"), ("vertex", *_BETWEEN), passes_on=True),
    "SV_ClipDistance": SystemValue(None, ("pixel",), _LAST, passes_on=True, indices=8),
    "SV_CullDistance": SystemValue(None, ("pixel",), _LAST, passes_on=True, indices=8),
    "SV_RenderTargetArrayIndex": SystemValue(_UINT, ("pixel",), _LAST, passes_on=True),
    "SV_ViewportArrayIndex": SystemValue(_UINT, ("pixel",), _LAST, passes_on=True),
    "SV_VertexID": SystemValue(_UINT, ("vertex",), passes_on=True),
    "SV_InstanceID": SystemValue(_UINT, ("vertex",), passes_on=True),
    "SV_PrimitiveID": SystemValue(_UINT, (*_BETWEEN, "pixel"), ("geometry",)),
    "SV_OutputControlPointID": SystemValue(_UINT, ("hull",)),
    "SV_TessFactor": SystemValue(_FLOAT, ("domain",), ("hull",), indices=4),
    "SV_InsideTessFactor": SystemValue(_FLOAT, ("domain",), ("hull",), indices=2),
    "SV_DomainLocation": SystemValue(FLOAT.vector(3), ("domain",)),
    "SV_GSInstanceID": SystemValue(_UINT, ("geometry",)),
    "SV_IsFrontFace": SystemValue(BOOL.one, ("pixel",)),
    "SV_SampleIndex": SystemValue(_UINT, ("pixel",)),
    "SV_Coverage": SystemValue(_UINT, ("pixel",), ("pixel",)),
    "SV_Target": SystemValue(None, (), ("pixel",), indices=8),
    "SV_Depth": SystemValue(_FLOAT, (), ("pixel",)),
    "SV_DepthGreaterEqual": SystemValue(_FLOAT, (), ("pixel",)),
    "SV_DepthLessEqual": SystemValue(_FLOAT, (), ("pixel",)),
    "SV_StencilRef": SystemValue(_UINT, (), ("pixel",), builtin="FragStencilRefEXT"),
    "SV_InnerCoverage": SystemValue(BOOL.one, ("pixel",), builtin="FullyCoveredEXT"),
    "SV_Barycentrics": SystemValue(FLOAT.vector(3), ("pixel",), indices=2, builtin="BaryCoordKHR"),
    "SV_ViewID": SystemValue(_UINT, ("vertex", *_BETWEEN, "pixel"), builtin="ViewIndex"),
    "SV_ShadingRate": SystemValue(_UINT, ("pixel",), ("vertex", "geometry"), passes_on=True, builtin="ShadingRateKHR"),
    "SV_DispatchThreadID": SystemValue(_UINT3, ("compute",)),
    "SV_GroupThreadID": SystemValue(_UINT3, ("compute",)),
    "SV_GroupID": SystemValue(_UINT3, ("compute",)),
    "SV_GroupIndex": SystemValue(_UINT, ("compute",)),
}
_BY_UPPER_CASE = {name.upper(): (name, value) for name, value in _VALUES.items()}
_BEYOND_GLSLANG = {"SV_STARTVERTEXLOCATION", "SV_STARTINSTANCELOCATION"}
_DIRECT3D_9 = {"VPOS": "SV_Position", "VFACE": "SV_IsFrontFace"}


def system_value(element: Element, stage: str, output: bool, feeds_rasterizer: bool) -> SystemValue | None:
    """None for an ordinary varying."""
    name, role = element.name, "output" if output else "input"
    if name in _BEYOND_GLSLANG or element.vk_builtin not in (None, "PointSize"):
        raise beyond.refuse(element.vk_builtin or name, element.at)
    if element.vk_builtin:
        return SystemValue(_FLOAT) if output and feeds_rasterizer else None
    if not name.startswith("SV_"):
        if stage == "compute" or (stage == "pixel" and output):
            right = "SV_Target or SV_Depth" if output else "a thread or group id"
            raise ShaderFault(f"{element.semantic} cannot be a {stage} {role}: use {right}", element.at)
        if stage == "pixel" and name in _DIRECT3D_9:
            raise ShaderFault(f"{name} is from Direct3D 9: use {_DIRECT3D_9[name]}", element.at)
        return None
    if name not in _BY_UPPER_CASE:
        raise ShaderFault(f"unknown system value {name}; {suggest(name, _VALUES)}", element.at)
    spelling, value = _BY_UPPER_CASE[name]
    if element.index >= value.indices:
        raise ShaderFault(f"there is no {spelling}{element.index}", element.at)
    places = value.written_in if output else value.read_in
    if name == "SV_SHADINGRATE" and output and stage in places:
        return replace(value, builtin="PrimitiveShadingRateKHR") if feeds_rasterizer else None
    if stage in places or (feeds_rasterizer and places == _LAST):
        return value
    if not value.passes_on or stage == "compute" or (stage == "pixel" and output):
        raise ShaderFault(f"{spelling} cannot be a {stage} {role}", element.at)
    return None
