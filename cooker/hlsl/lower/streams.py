"""Lowers the methods of a geometry stage's output streams."""

from cooker.base.notes import ShaderFault
from cooker.hlsl.lower.descriptors import Descriptor
from cooker.hlsl.lower.evaluator import Evaluator
from cooker.hlsl.lower.values import NOTHING
from cooker.hlsl.tree import nodes
from cooker.hlsl.tree.symbols import Stream
from cooker.lowered.expressions import Call, Expression
from cooker.lowered.statements import EmitVertex, EndStrip, Invoke
from cooker.lowered.types import VOID


def lower_stream_method(evaluator: Evaluator, method: nodes.Method) -> Expression:
    out = evaluator.out
    held, *vertex = evaluator.values([method.object, *method.arguments.values()])
    vertex = [out.reusable(each) for each in vertex]

    def emit(descriptor: Descriptor) -> None:
        if not isinstance(stream := descriptor.variable, Stream):
            raise ShaderFault("this stream is not a parameter of a geometry stage's entry point", method.at)
        if vertex:
            out.act(Invoke(out.at, Call(VOID, evaluator.callee(stream.write_outputs, ((),)).signature, vertex)))
        out.act(EmitVertex(out.at, stream.number) if vertex else EndStrip(out.at, stream.number))

    evaluator.choice(method.object, held).visit(emit)
    return NOTHING
