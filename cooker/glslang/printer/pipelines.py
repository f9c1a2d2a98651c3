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


def _start_query(printer: Printer, found: s.StartQuery) -> str:
    return printer.instruction(Op.RayQueryInitializeKHR, VOID, _query(printer, found.query), *_ray(printer, found.ray))


def _step_query(printer: Printer, found: s.StepQuery) -> str:
    result, query = found.has_candidate, _query(printer, found.query)
    call = printer.instruction(_STEPS[found.step], BOOL.one if result else VOID, query, *filter(None, [found.distance]))
    return f"{printer.local(result)} = {call}" if result else call


def _query_value(printer: Printer, found: QueryValue) -> str:
    which = [] if found.is_committed is None else [word(found.is_committed)]
    return printer.instruction(
        Op[f"RayQueryGet{found.property.value}KHR"], found.type, _query(printer, found.query), *which
    )


def _trace_ray(printer: Printer, found: s.TraceRay) -> str:
    ray = _ray(printer, found.ray, found.record_offset, found.record_stride, found.miss_index)
    return printer.instruction(Op.TraceRayKHR, VOID, *ray, printer.pointer(found.payload))


def _call_shader(printer: Printer, found: s.CallShader) -> str:
    return printer.instruction(Op.ExecuteCallableKHR, VOID, found.index, printer.pointer(found.data))


def _report_hit(printer: Printer, found: s.ReportHit) -> str:
    call = printer.instruction(Op.ReportIntersectionKHR, BOOL.one, found.distance, found.kind)
    return f"{printer.local(found.is_accepted)} = {call}"


def _end_hit(printer: Printer, found: s.EndHit) -> str:
    return printer.instruction(Op.TerminateRayKHR if found.accepts else Op.IgnoreIntersectionKHR, VOID)


def _set_mesh_counts(printer: Printer, found: s.SetMeshCounts) -> str:
    return printer.instruction(Op.SetMeshOutputsEXT, VOID, found.vertices, found.primitives)


def _dispatch_mesh(printer: Printer, found: s.DispatchMesh) -> str:
    payload = [printer.pointer(found.payload)] if found.payload else []
    return printer.instruction(Op.EmitMeshTasksEXT, VOID, *found.groups, *payload)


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
