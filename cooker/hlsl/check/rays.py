"""Checks ray queries, and the intrinsics of ray tracing and mesh shading that take a struct of the user's."""

from cooker.hlsl.check.calls import CallSite
from cooker.hlsl.parse.syntax import Path
from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree.nodes import Expression
from cooker.hlsl.tree.symbols import Variable
from cooker.hlsl.tree.types import BOOL, FLOAT, UINT, VOID, Object, Struct, Type

SCENE = Object("RaytracingAccelerationStructure")
_RAY, _STRUCT, _IN_OUT = "RayDesc", "struct", "inout struct"
_PARAMETERS: dict[str, list[Type | str]] = {
    "TraceRay": [SCENE, *[UINT.one] * 5, _RAY, _IN_OUT],
    "TraceRayInline": [SCENE, UINT.one, UINT.one, _RAY],
    "CallShader": [UINT.one, _IN_OUT],
    "ReportHit": [FLOAT.one, UINT.one, _STRUCT],
    "DispatchMesh": [*[UINT.one] * 3, _STRUCT],
}
PIPELINE_INTRINSICS = frozenset(_PARAMETERS) - {"TraceRayInline"}
_SCALARS_IN_A_RAY = 8

_OF_A_HIT: dict[str, Type] = {
    **dict.fromkeys(("InstanceIndex", "InstanceID", "GeometryIndex", "PrimitiveIndex"), UINT.one),
    **dict.fromkeys(("ObjectRayOrigin", "ObjectRayDirection"), FLOAT.vector(3)),
    **dict.fromkeys(("ObjectToWorld3x4", "WorldToObject3x4"), FLOAT.of((3, 4))),
    **dict.fromkeys(("ObjectToWorld4x3", "WorldToObject4x3"), FLOAT.of((4, 3))),
    "InstanceContributionToHitGroupIndex": UINT.one,
    "TriangleBarycentrics": FLOAT.vector(2),
    "TriangleFrontFace": BOOL.one,
}
QUERY_METHODS: dict[str, Type] = {
    **{which + name: type for which in ("Candidate", "Committed") for name, type in _OF_A_HIT.items()},
    **dict.fromkeys(("Abort", "CommitNonOpaqueTriangleHit"), VOID),
    **dict.fromkeys(("Proceed", "CandidateProceduralPrimitiveNonOpaque"), BOOL.one),
    **dict.fromkeys(("CommittedStatus", "CandidateType", "RayFlags"), UINT.one),
    **dict.fromkeys(("RayTMin", "CandidateTriangleRayT", "CommittedRayT"), FLOAT.one),
    **dict.fromkeys(("WorldRayOrigin", "WorldRayDirection"), FLOAT.vector(3)),
}
"""The result of each method that has no parameters."""


def pipeline_intrinsic(name: str, site: CallSite) -> Expression:
    return nodes.Intrinsic(BOOL.one if name == "ReportHit" else VOID, name, pipeline_arguments(name, site), site.at)


def pipeline_arguments(name: str, site: CallSite) -> list[Expression]:
    parameters = _PARAMETERS[name]
    if len(site.values) != len(parameters) or not all(map(_suits, site.values, parameters)):
        raise site.no_match(name, [f"{name}({', '.join(map(str, parameters))})"])
    types = (
        each if isinstance(each, Type) else value.type for value, each in zip(site.values, parameters, strict=True)
    )
    return [site.passed(at, type, "inout" if parameters[at] == _IN_OUT else "in") for at, type in enumerate(types)]


def _suits(value: Expression, parameter: Type | str) -> bool:
    if parameter == _RAY:
        return isinstance(value.type, Struct) and value.type.name == _RAY and value.type.size == _SCALARS_IN_A_RAY
    return isinstance(parameter, Type) or (isinstance(value.type, Struct) and not value.type.holds_objects)


def new_queries(variable: Variable, type: Type, path: Path) -> Expression:
    """Returns the first value of a variable that is, or holds, ray queries.

    SPIR-V cannot copy a query. So each is a global of its own, like a resource, and the variable only refers to it.
    That suits HLSL, where assigning a query copies a reference. HLSL has no recursion, so one global for each
    declaration is enough, unless the query outlives its function. `lower/references.py` sees to that case.
    """
    if not type.holds_queries:
        return build.constant(type, 0)
    if isinstance(type, Object):
        own = Variable(name=variable.name, at=variable.at, path=(*path, "query"), type=type, storage="resource")
        return build.reference(own)
    parts = [field.type for field in type.fields if field.name] if isinstance(type, Struct) else type.parts()
    return nodes.Construct(type, [new_queries(variable, part, (*path, str(at))) for at, part in enumerate(parts)])
