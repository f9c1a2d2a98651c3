"""Keeps the output streams of a geometry stage apart. Compilers send every vertex to stream 0."""

from collections.abc import Mapping

from cooker.model.facts import split_semantic
from cooker.spirv.enums import BuiltIn, Capability, Decoration, Op, StorageClass
from cooker.spirv.module import Instruction, Module, to_text

_SEMANTICS: dict[int | None, str] = {
    BuiltIn.Position: "SV_POSITION",
    BuiltIn.ClipDistance: "SV_CLIPDISTANCE",
    BuiltIn.CullDistance: "SV_CULLDISTANCE",
    BuiltIn.Layer: "SV_RENDERTARGETARRAYINDEX",
    BuiltIn.ViewportIndex: "SV_VIEWPORTARRAYINDEX",
    BuiltIn.PrimitiveId: "SV_PRIMITIVEID",
}


def separate_streams(module: Module, streams: Mapping[str, int]) -> None:
    """Assigns each output to the stream that `streams` gives for its semantic.

    Each OpEmitVertex then goes to the stream of the output that was written last.
    """
    if not any(streams.values()):
        return
    of_pointer = {}
    for variable in module.variables(StorageClass.Output):
        builtin = _SEMANTICS.get(module.decoration(variable, Decoration.BuiltIn))
        name, index = split_semantic(builtin or to_text(module.decorated(variable).get(Decoration.UserSemantic, ())))
        of_pointer[variable] = streams.get(f"{name}{index}", 0)
        module.decorated(variable)[Decoration.Stream] = [of_pointer[variable]]
    stream = 0
    for each in module.body:
        if each.op == Op.AccessChain and each.operands[2] in of_pointer:
            of_pointer[each.operands[1]] = of_pointer[each.operands[2]]
        elif each.op == Op.Store:
            stream = of_pointer.get(each.operands[0], stream)
        elif each.op == Op.EmitVertex:
            emit_to(module, each, stream)
    # A stage with several streams can emit only points, so it has no strips to end.
    module.body[:] = (each for each in module.body if each.op not in (Op.EndPrimitive, Op.EndStreamPrimitive))
    module.require(Capability.GeometryStreams)


def emit_to(module: Module, emit: Instruction, stream: int) -> None:
    emit.op, emit.operands = Op.EmitStreamVertex, [module.intern(Op.Constant, module.intern(Op.TypeInt, 32, 0), stream)]
