"""Prints ray queries, and the operations of the ray-tracing and mesh stages."""

from cooker.glslang.printer.globals import QUERY
from cooker.glslang.printer.printer import Operand, Printer, Printers, word
from cooker.lowered import statements as s
from cooker.lowered.expressions import Expression, QueryValue, Use
from cooker.lowered.operations import QueryStep
from cooker.lowered.resources import RayQuery
from cooker.lowered.types import BOOL, VOID
from cooker.spirv.enums import Op

_STEPS = {
    QueryStep.PROCEED: Op.RayQueryProceedKHR,
    QueryStep.ABORT: Op.RayQueryTerminateKHR,
    QueryStep.COMMIT_TRIANGLE: Op.RayQueryConfirmIntersectionKHR,
    QueryStep.COMMIT_BOX: Op.RayQueryGenerateIntersectionKHR,
}


def _query(printer: Printer, query: Use[RayQuery]) -> Operand:
    return Operand(f"spirv_by_reference {QUERY}", printer.descriptor(query))


def _ray(printer: Printer, ray: s.Ray, *records: Expression) -> list[Operand | Expression]:
    scene = Operand("sampler", printer.descriptor(ray.scene))
    return [scene, ray.flags, ray.mask, *records, ray.origin, ray.least_distance, ray.direction, ray.most_distance]


def _start_query(printer: Printer, action: s.StartQuery) -> str:
    return printer.instruction(
        Op.RayQueryInitializeKHR, VOID, _query(printer, action.query), *_ray(printer, action.ray)
    )


def _step_query(printer: Printer, action: s.StepQuery) -> str:
    result, query = action.has_candidate, _query(printer, action.query)
    distance = [action.distance] if action.distance else []
    call = printer.instruction(_STEPS[action.step], BOOL.one if result else VOID, query, *distance)
    return f"{printer.local(result)} = {call}" if result else call


def _query_value(printer: Printer, value: QueryValue) -> str:
    which = [] if value.is_committed is None else [word(value.is_committed)]
    return printer.instruction(
        Op[f"RayQueryGet{value.property.value}KHR"], value.type, _query(printer, value.query), *which
    )


def _trace_ray(printer: Printer, action: s.TraceRay) -> str:
    ray = _ray(printer, action.ray, action.record_offset, action.record_stride, action.miss_index)
    return printer.instruction(Op.TraceRayKHR, VOID, *ray, printer.pointer(action.payload))


def _call_shader(printer: Printer, action: s.CallShader) -> str:
    return printer.instruction(Op.ExecuteCallableKHR, VOID, action.index, printer.pointer(action.data))


def _report_hit(printer: Printer, action: s.ReportHit) -> str:
    call = printer.instruction(Op.ReportIntersectionKHR, BOOL.one, action.distance, action.kind)
    return f"{printer.local(action.is_accepted)} = {call}"


def _end_hit(printer: Printer, action: s.EndHit) -> str:
    return printer.instruction(Op.TerminateRayKHR if action.accepts else Op.IgnoreIntersectionKHR, VOID)


def _set_mesh_counts(printer: Printer, action: s.SetMeshCounts) -> str:
    return printer.instruction(Op.SetMeshOutputsEXT, VOID, action.vertices, action.primitives)


def _dispatch_mesh(printer: Printer, action: s.DispatchMesh) -> str:
    payload = [printer.pointer(action.payload)] if action.payload else []
    return printer.instruction(Op.EmitMeshTasksEXT, VOID, *action.groups, *payload)


PRINTERS: Printers = {
    s.StartQuery: _start_query,
    s.StepQuery: _step_query,
    QueryValue: _query_value,
    s.TraceRay: _trace_ray,
    s.CallShader: _call_shader,
    s.ReportHit: _report_hit,
    s.EndHit: _end_hit,
    s.SetMeshCounts: _set_mesh_counts,
    s.DispatchMesh: _dispatch_mesh,
}
