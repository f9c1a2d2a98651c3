"""Lowers the intrinsics that only the stages of ray tracing and mesh shading have."""

from cooker.hlsl.lower import context
from cooker.hlsl.lower.accesses import arguments, variable_of
from cooker.hlsl.lower.arithmetic import select
from cooker.hlsl.lower.emitter import Emitter
from cooker.hlsl.lower.evaluator import Evaluator
from cooker.hlsl.lower.places import OutArgument
from cooker.hlsl.lower.rays import read_as, with_ray
from cooker.hlsl.lower.types import lowered
from cooker.hlsl.lower.values import NOTHING, filled
from cooker.hlsl.tree import nodes
from cooker.lowered import statements as s
from cooker.lowered.expressions import Expression, Global, Port, Space
from cooker.lowered.types import BOOL, FLOAT, VOID, Struct, Type
from cooker.model import causes
from cooker.model.stages import RAY_TRACING
from cooker.spirv.enums import BuiltIn

_AT_A_HIT = ("closesthit", "anyhit", "intersection")
_ON_A_RAY = (*_AT_A_HIT, "miss")
_VALUES: dict[str, tuple[BuiltIn, tuple[str, ...]]] = {
    "DispatchRaysIndex": (BuiltIn.LaunchIdKHR, RAY_TRACING),
    "DispatchRaysDimensions": (BuiltIn.LaunchSizeKHR, RAY_TRACING),
    "WorldRayOrigin": (BuiltIn.WorldRayOriginKHR, _ON_A_RAY),
    "WorldRayDirection": (BuiltIn.WorldRayDirectionKHR, _ON_A_RAY),
    "RayTMin": (BuiltIn.RayTminKHR, _ON_A_RAY),
    "RayTCurrent": (BuiltIn.RayTmaxKHR, _ON_A_RAY),
    "RayFlags": (BuiltIn.IncomingRayFlagsKHR, _ON_A_RAY),
    "ObjectRayOrigin": (BuiltIn.ObjectRayOriginKHR, _AT_A_HIT),
    "ObjectRayDirection": (BuiltIn.ObjectRayDirectionKHR, _AT_A_HIT),
    "PrimitiveIndex": (BuiltIn.PrimitiveId, _AT_A_HIT),
    "InstanceID": (BuiltIn.InstanceCustomIndexKHR, _AT_A_HIT),
    "InstanceIndex": (BuiltIn.InstanceId, _AT_A_HIT),
    "GeometryIndex": (BuiltIn.RayGeometryIndexKHR, _AT_A_HIT),
    "HitKind": (BuiltIn.HitKindKHR, ("closesthit", "anyhit")),
    **{f"ObjectToWorld{shape}": (BuiltIn.ObjectToWorldKHR, _AT_A_HIT) for shape in ("", "3x4", "4x3")},
    **{f"WorldToObject{shape}": (BuiltIn.WorldToObjectKHR, _AT_A_HIT) for shape in ("", "3x4", "4x3")},
}
STAGES_WITH: dict[str, tuple[str, ...]] = {
    **{name: stages for name, (_, stages) in _VALUES.items()},
    "TraceRay": ("raygen", "closesthit", "miss"),
    "CallShader": ("raygen", "closesthit", "miss", "callable"),
    "ReportHit": ("intersection",),
    "IgnoreHit": ("anyhit",),
    "AcceptHitAndEndSearch": ("anyhit",),
    "SetMeshOutputCounts": ("mesh",),
    "DispatchMesh": ("amplification",),
}
"""The stages that have each of these intrinsics."""

# An accepted hit shortens the ray, but the optimizer takes each input for a constant. So the code keeps the reported
# distance in these variables.
_HAS_REPORTED = Global(BOOL.one, "has_reported", ("", "has reported"), Space.PRIVATE)
_REPORTED = Global(FLOAT.one, "reported", ("", "reported"), Space.PRIVATE)


def lower_pipeline_intrinsic(evaluator: Evaluator, call: nodes.Intrinsic) -> Expression:
    out = evaluator.out
    name = call.name
    out.doubt(f"{causes.STAGE_BOUND}{name}", call.at)
    if name in _VALUES:
        value = read_as(lowered(call.type), lambda type: Port(type, _VALUES[name][0], is_output=False))
        is_shortened = name == "RayTCurrent" and evaluator.ask(context.is_intersection_stage)
        return select(out, _HAS_REPORTED, _REPORTED, value) if is_shortened else value
    if name == "DispatchMesh":
        _dispatch_mesh(evaluator, call)
        return NOTHING
    values, targets = arguments(evaluator, call.arguments)
    if name == "ReportHit":
        return _report_hit(out, *values)
    if name == "SetMeshOutputCounts":
        out.act(s.SetMeshCounts(out.at, *values))
    elif targets:
        _invoke(evaluator, call, values, targets[0])
    else:
        _end(evaluator, s.EndHit(out.at, accepts=name != "IgnoreHit"))
    return NOTHING


def _handed_on(type: Type, space: Space) -> Global:
    """Returns the variable through which a struct is passed to another stage. All calls with that struct share it."""
    assert isinstance(type, Struct)
    return Global(type, space.name.lower(), (*type.path, space.name), space)


def _invoke(evaluator: Evaluator, call: nodes.Intrinsic, values: list[Expression], argument: OutArgument) -> None:
    out = evaluator.out
    is_ray, values = call.name == "TraceRay", [out.copy(each) for each in values]
    data = _handed_on(lowered(argument.output.type), Space.RAY_PAYLOAD if is_ray else Space.CALLABLE_DATA)
    out.store(data, argument.read())
    if is_ray:
        held, flags, mask, offset, stride, miss, ray = values
        scene, described = evaluator.choice(call.arguments[0], held), (ray, call.arguments[-2].type)
        with_ray(
            out, scene, flags, mask, described, lambda ray: out.act(s.TraceRay(out.at, ray, offset, stride, miss, data))
        )
    else:
        out.act(s.CallShader(out.at, values[0], data))
    argument.write(out.copy(data))


def _report_hit(out: Emitter, distance: Expression, kind: Expression, attributes: Expression) -> Expression:
    distance, kind, is_accepted = out.copy(distance), out.copy(kind), out.temporary(BOOL.one)
    out.store(_handed_on(attributes.type, Space.HIT_ATTRIBUTES), attributes)
    out.act(s.ReportHit(out.at, distance, kind, is_accepted))

    def shorten() -> None:
        out.store(_REPORTED, distance)
        out.store(_HAS_REPORTED, filled(BOOL.one, True))

    out.branch(is_accepted, shorten, lambda: None)
    return is_accepted


def _dispatch_mesh(evaluator: Evaluator, call: nodes.Intrinsic) -> None:
    """Lowers `DispatchMesh`.

    A groupshared argument becomes the payload itself, and any other is copied to the payload.
    """
    out = evaluator.out
    argument = call.arguments[-1]
    out.act(s.Barrier(out.at, waits=True, shared=True))
    groups = [out.copy(each) for each in evaluator.values(call.arguments[:-1])]
    payload: Expression | None = None
    if argument.type.size and isinstance(argument, nodes.Reference) and argument.variable.storage == "groupshared":
        out.wishes.add((argument.variable.path, context.Wish.TASK_PAYLOAD))
        payload = variable_of(evaluator, argument.variable)
    elif argument.type.size:
        out.store(payload := _handed_on(lowered(argument.type), Space.TASK_PAYLOAD), evaluator.value(argument))
    assert payload is None or isinstance(payload, Global)
    _end(evaluator, s.DispatchMesh(out.at, groups, payload))


def _end(evaluator: Evaluator, ending: s.Ending) -> None:
    out = evaluator.out
    result = lowered(evaluator.result.type)
    value = None if result is VOID else out.temporary(result)
    out.act(ending)
    out.block.append(s.Return(out.at, value))
    out.jumps += 2  # what follows a call of this routine is never reached
