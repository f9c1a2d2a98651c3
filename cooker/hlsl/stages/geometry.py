"""Writes the entry point of a geometry stage."""

from collections.abc import Iterator

from cooker.base.notes import ShaderFault
from cooker.hlsl.entry import Parameter, streams_of
from cooker.hlsl.parse.syntax import PRIMITIVES
from cooker.hlsl.stages.code import local, procedure
from cooker.hlsl.stages.sides import Side
from cooker.hlsl.stages.wrapper import Passed, Wrapper
from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree.symbols import Stream
from cooker.hlsl.tree.types import Object
from cooker.lowered.program import Modes
from cooker.spirv.enums import ExecutionMode

_INPUTS = {
    "point": ExecutionMode.InputPoints,
    "line": ExecutionMode.InputLines,
    "lineadj": ExecutionMode.InputLinesAdjacency,
    "triangle": ExecutionMode.Triangles,
    "triangleadj": ExecutionMode.InputTrianglesAdjacency,
}
_OUTPUTS = {
    "PointStream": ExecutionMode.OutputPoints,
    "LineStream": ExecutionMode.OutputLineStrip,
    "TriangleStream": ExecutionMode.OutputTriangleStrip,
}


class GeometryWrapper(Wrapper):
    def place(self, parameter: Parameter, outputs: Side) -> Passed:
        if parameter.role == "primitive":
            self.vertices.add(parameter)
            self.vertices.vertices = parameter.vertices
            return Passed(parameter, self.vertices, None)
        if parameter.role == "stream":
            if not parameter.elements:
                raise ShaderFault("the output stream's vertex type is empty", parameter.variable.at)
            return Passed(parameter, None, None)
        if parameter.is_output:
            raise ShaderFault("a geometry entry point cannot return values", parameter.variable.at)
        passed = super().place(parameter, outputs)
        self.check_outside_vertices(parameter)
        return passed

    def read_more(self) -> None:
        parameters = [each.parameter for each in self.passed]
        self._streams = [each for each in parameters if each.role == "stream"]
        primitives = [each.variable for each in parameters if each.role == "primitive"]
        self._primitives = {min(each.modifiers & PRIMITIVES.keys()) for each in primitives}
        if len(self._primitives) != 1 or not self._streams:
            at = primitives[-1].at if len(self._primitives) > 1 else self.at
            raise ShaderFault("a geometry entry point needs one input primitive and one output stream", at)
        numbers = streams_of(parameters)
        self.outputs.streams = numbers if len(self._streams) > 1 else {}
        for stream in self._streams:
            self.outputs.add(stream)

    def modes(self) -> Modes:
        [primitive], numbers = self._primitives, self.attributes.numbers
        return {
            _INPUTS[primitive]: (),
            ExecutionMode.Invocations: numbers.get("instance", (1,)),
            _OUTPUTS[_type_of(self._streams[0]).keyword]: (),
            ExecutionMode.OutputVertices: numbers["maxvertexcount"],
        }

    def declare(self, passed: Passed, variable: nodes.Reference) -> Iterator[nodes.Statement]:
        if passed.parameter.role == "stream":
            yield nodes.Declare(self.at, variable, build.reference(self._stream(passed.parameter)))
        else:
            yield from super().declare(passed, variable)

    def _stream(self, parameter: Parameter) -> Stream:
        type, number = _type_of(parameter), self._streams.index(parameter)
        assert type.element
        name, vertex = f"write_stream{number}", local(type.element, self.at)
        statements = list(self.ports.write(self.outputs, parameter.elements, vertex))
        return Stream(
            name=parameter.variable.name,
            at=self.at,
            path=("", name),
            type=type,
            storage="resource",
            write_outputs=procedure(name, self.at, [vertex.variable], statements, {}),
            number=number if len(self._streams) > 1 else None,
        )


def _type_of(stream: Parameter) -> Object:
    assert isinstance(stream.variable.type, Object)
    return stream.variable.type
