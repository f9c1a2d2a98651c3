"""Lowers rays, and the methods of ray queries."""

from collections.abc import Callable

from cooker.hlsl.lower.aggregates import Piece, Pieces
from cooker.hlsl.lower.arithmetic import operate
from cooker.hlsl.lower.descriptors import Choice
from cooker.hlsl.lower.emitter import Emitter
from cooker.hlsl.lower.evaluator import Evaluator
from cooker.hlsl.lower.methods import operands_of
from cooker.hlsl.lower.types import lowered
from cooker.hlsl.lower.values import NOTHING, unary
from cooker.hlsl.tree import nodes
from cooker.hlsl.tree import types as hlsl
from cooker.lowered.expressions import Apply, Expression, QueryValue
from cooker.lowered.operations import Function, QueryStep, RayProperty, UnaryOperator
from cooker.lowered.statements import Ray, StartQuery, StepQuery
from cooker.lowered.types import BOOL, FLOAT, Type

TRANSFORM = FLOAT.matrix(4, 3)
"""The type in which Vulkan gives a transform. It is HLSL's float4x3."""

_STEPS = {
    "Proceed": QueryStep.PROCEED,
    "Abort": QueryStep.ABORT,
    "CommitNonOpaqueTriangleHit": QueryStep.COMMIT_TRIANGLE,
    "CommitProceduralPrimitiveHit": QueryStep.COMMIT_BOX,
}
_OF_THE_RAY = {
    "RayFlags": RayProperty.FLAGS,
    "RayTMin": RayProperty.LEAST_DISTANCE,
    "WorldRayOrigin": RayProperty.ORIGIN,
    "WorldRayDirection": RayProperty.DIRECTION,
    "CandidateProceduralPrimitiveNonOpaque": RayProperty.IS_OPAQUE_BOX,
}
# The keys are what follows `Candidate` or `Committed` in a method's name.
_OF_A_HIT = {
    **dict.fromkeys(("Type", "Status"), RayProperty.TYPE),
    **dict.fromkeys(("TriangleRayT", "RayT"), RayProperty.DISTANCE),
    **dict.fromkeys(("ObjectToWorld3x4", "ObjectToWorld4x3"), RayProperty.OBJECT_TO_WORLD),
    **dict.fromkeys(("WorldToObject3x4", "WorldToObject4x3"), RayProperty.WORLD_TO_OBJECT),
    "InstanceID": RayProperty.CUSTOM_INDEX,
    "InstanceIndex": RayProperty.INSTANCE,
    "InstanceContributionToHitGroupIndex": RayProperty.RECORD_OFFSET,
    "GeometryIndex": RayProperty.GEOMETRY,
    "PrimitiveIndex": RayProperty.PRIMITIVE,
    "TriangleBarycentrics": RayProperty.BARYCENTRICS,
    "TriangleFrontFace": RayProperty.IS_FRONT_FACE,
    "ObjectRayOrigin": RayProperty.OBJECT_ORIGIN,
    "ObjectRayDirection": RayProperty.OBJECT_DIRECTION,
}


def with_ray(
    out: Emitter, scene: Choice, flags: Expression, mask: Expression, ray: Piece, action: Callable[[Ray], None]
) -> None:
    """Emits the action for the ray that a `RayDesc` describes."""
    pieces = Pieces(out, iter([(out.copy(ray[0]), ray[1])]))
    numbers = [out.copy(flags), out.copy(mask), *(pieces.vector(FLOAT, size) for size in (3, 1, 3, 1))]
    scene.visit(lambda each: action(Ray(each.scene(), *numbers)))


def read_as(type: Type, read: Callable[[Type], Expression]) -> Expression:
    """Reads a value that Vulkan gives about a ray, and transposes a transform where HLSL has a float3x4."""
    if type is FLOAT.matrix(3, 4):
        return Apply(type, Function.TRANSPOSE, [read(TRANSFORM)])
    return read(type)


def lower_query_method(evaluator: Evaluator, method: nodes.Method) -> Expression:
    out = evaluator.out
    name, (query, inputs, _) = method.name, operands_of(evaluator, method)
    if name == "TraceRayInline":
        assert isinstance(method.object.type, hlsl.Object)
        scene = evaluator.choice(method.arguments["scene"], inputs["scene"])
        flags = operate(out, "|", inputs["flags"], method.object.type.count)

        def start(ray: Ray) -> None:
            query.visit(lambda each: out.act(StartQuery(out.at, each.query(), ray)))

        with_ray(out, scene, flags, inputs["mask"], (inputs["ray"], method.arguments["ray"].type), start)
        return NOTHING
    if name in _STEPS:
        result = out.temporary(BOOL.one) if name == "Proceed" else None
        distance = out.copy(inputs["distance"]) if inputs else None
        query.visit(lambda each: out.act(StepQuery(out.at, each.query(), _STEPS[name], distance, result)))
        return result or NOTHING
    is_committed = None if name in _OF_THE_RAY else name.startswith("Committed")
    property = _OF_THE_RAY.get(name) or _OF_A_HIT[name.removeprefix("Committed").removeprefix("Candidate")]
    value = read_as(
        lowered(method.type),
        lambda type: query.read(lambda each: QueryValue(type, each.query(), property, is_committed)),
    )
    return unary(UnaryOperator.NOT, value) if property is RayProperty.IS_OPAQUE_BOX else value
