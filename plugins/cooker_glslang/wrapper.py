"""A new entry point around the user's, with a flat interface.

glslang's own handling of entry points numbers varyings by order, ignores the semantic of a nested struct, gives
arrays in per-vertex inputs the wrong length, crashes on clip distances there, and emits invalid bool varyings. So it
is shown only registers, and the code written here moves them to and from the user's parameters.
"""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from cooker.compiler import Unit
from cooker.hlsl.parser import PRIMITIVES
from cooker.hlsl.program import Program, Shape
from cooker.hlsl.signature import Element, elements
from cooker.hlsl.syntax import Function, Variable
from cooker.notes import ShaderFault
from cooker_glslang.attributes import argument
from cooker_glslang.flat import FlatInterface
from cooker_glslang.scanning import partner

ENTRY = "cooker_main"

_STREAMS = ("PointStream", "LineStream", "TriangleStream")
_TESS_FACTORS = {"tri": (3, 1), "quad": (4, 2), "isoline": (2, 0)}


class _Call:
    """A function of the wrapper: it fills arguments, calls one of the user's, and hands on the results."""

    def __init__(self, function: Function, inputs: FlatInterface, outputs: FlatInterface) -> None:
        self.function, self.inputs, self.outputs = function, inputs, outputs
        self.parameters: list[str] = []
        self.arguments: list[str] = []
        # Statements are written last, once every register is known.
        self.before: list[Callable[[], str]] = []
        self.after: list[Callable[[], str]] = []


class Wrapper:
    """Writes the wrapper on construction, and edits `tokens` to suit it."""

    def __init__(self, program: Program, unit: Unit, entry: Function, tokens: list[str], must_call: list[str]) -> None:
        self._program, self._unit, self._tokens = program, unit, tokens
        self.interfaces: list[FlatInterface] = []
        self.patch_control_points: int | None = None
        self._vertices = self._interface(output=False)
        self._outputs = self._interface(output=True)
        self._patch_parameter = ""
        self._reads_output_points = False

        attributes = self._move_attributes(entry)
        main = self._main = self._call(
            entry, self._interface(output=False, patch=unit.stage == "domain"), self._outputs
        )
        main.before.append(lambda: "".join(f"{name}();" for name in must_call))
        functions = []
        if unit.stage == "hull":
            constants = program.function(argument(entry, "patchconstantfunc"), entry.head.at)
            patch = self._call(constants, self._interface(output=False), self._interface(output=True, patch=True))
            self._check_tess_factors(entry, patch.outputs)
            functions += [self._function("cooker_point", main, "cooker_Output", "")] * self._reads_output_points
            functions.append(self._function("cooker_patch", patch, "cooker_Patch", ""))
        if unit.stage == "geometry" and len(main.parameters) != 2:
            raise ShaderFault("a geometry entry point needs one input primitive and one output stream", entry.head.at)
        functions.append(self._function(ENTRY, main, "cooker_Output", attributes))

        structs = [_struct("cooker_Vertex", self._vertices)]
        structs += [_struct("cooker_Output", self._outputs)] if unit.stage != "geometry" else []
        structs += [_struct("cooker_Patch", each) for each in self.interfaces if each.output and each.patch]
        self.code = "\n".join([*structs, *functions])

    def _interface(self, output: bool, patch: bool = False) -> FlatInterface:
        self.interfaces.append(FlatInterface(self._unit.stage, output, patch, self._unit.feeds_rasterizer))
        return self.interfaces[-1]

    def _call(self, function: Function, inputs: FlatInterface, outputs: FlatInterface) -> _Call:
        call = _Call(function, inputs, outputs)
        for number, parameter in enumerate(function.parameters):
            local, shape = f"cooker_{number}", self._program.shape(parameter)
            kind = shape.object.name if shape.object else None
            call.arguments.append("cooker_stream" if kind in _STREAMS else local)
            if "uniform" in shape.modifiers:
                raise ShaderFault(f"move the uniform parameter '{parameter.name}' to a cbuffer", parameter.at)
            if kind in _STREAMS and self._unit.stage == "geometry":
                self._stream(call, parameter, shape)
            elif kind in ("InputPatch", "OutputPatch") and self._unit.stage in ("hull", "domain"):
                self._patch(call, parameter, shape, local)
            elif shape.modifiers & PRIMITIVES.keys() and self._unit.stage == "geometry":
                self._primitive(call, parameter, shape, local)
            else:
                self._plain(call, parameter, shape, local)
        if function.head.type.name != "void":
            self._hand_on(call, function.head, self._program.shape(function.head), "cooker_result")
        return call

    def _plain(self, call: _Call, parameter: Variable, shape: Shape, local: str) -> None:
        call.before.append(lambda: self._declare(parameter, local))
        if "out" not in shape.modifiers or "in" in shape.modifiers:
            found = self._register(call.inputs, parameter, shape)
            if self._unit.stage in ("hull", "geometry"):
                for element in (each for each in found if not call.inputs.registers[each.semantic].value):
                    raise ShaderFault(f"{element.semantic} must be in the stage's input patch or primitive", element.at)
            call.before.append(lambda: "".join(call.inputs.read(element, local, "") for element in found))
        if shape.modifiers & {"out", "inout"}:
            self._hand_on(call, parameter, shape, local)

    def _hand_on(self, call: _Call, variable: Variable, shape: Shape, local: str) -> None:
        if self._unit.stage in ("geometry", "compute"):
            raise ShaderFault(f"a {self._unit.stage} entry point cannot return values", variable.at)
        found = self._register(call.outputs, variable, shape)
        call.after.append(lambda: "".join(call.outputs.write(element, local, "cooker_out.") for element in found))

    def _primitive(self, call: _Call, parameter: Variable, shape: Shape, local: str) -> None:
        primitive = min(shape.modifiers & PRIMITIVES.keys())
        count = PRIMITIVES[primitive]
        if not shape.dimensions or self._program.length(shape.dimensions[0], parameter) != count:
            raise ShaderFault(f"a {primitive} input must be an array of {count}", parameter.at)
        declaration = f"{primitive} cooker_Vertex cooker_vertices[{count}]"
        call.parameters += [declaration] if declaration not in call.parameters else []
        call.before.append(lambda: self._declare(parameter, local))
        found = self._register(self._vertices, parameter, replace(shape, dimensions=shape.dimensions[1:]))
        call.before.append(lambda: _read_each(self._vertices, found, local, "cooker_vertices", count))

    def _patch(self, call: _Call, parameter: Variable, shape: Shape, local: str) -> None:
        assert shape.object
        if len(shape.object.arguments) != 2:
            raise ShaderFault(f"{shape.object.name} takes a type and a count", parameter.at)
        point, size = shape.object.arguments
        count, point_shape = self._program.length(size.span, parameter), self._program.shape(parameter, point)
        if not 0 < count <= 32:
            raise ShaderFault("a patch has from 1 to 32 control points", parameter.at)
        call.before.append(lambda: f"{self._program.text(point.span)} {local}[{count}];")
        if self._unit.stage == "hull" and shape.object.name == "OutputPatch":
            found = elements(self._program, parameter, point_shape)
            for element in (each for each in found if each.semantic not in self._outputs.registers):
                raise ShaderFault(f"the hull stage's control points have no {element.semantic}", element.at)
            self._compute_output_points(call, count, parameter)
            call.before.append(lambda: _read_each(self._outputs, found, local, "cooker_points", count))
            return
        if self.patch_control_points not in (None, count):
            raise ShaderFault(f"another patch here has {self.patch_control_points} control points", parameter.at)
        self.patch_control_points = count
        self._patch_parameter = f"const {shape.object.name}<cooker_Vertex, {count}> cooker_vertices"
        found = self._register(self._vertices, parameter, point_shape)
        call.before.append(lambda: _read_each(self._vertices, found, local, "cooker_vertices", count))

    def _compute_output_points(self, call: _Call, count: int, parameter: Variable) -> None:
        """glslang leaves a patch function's OutputPatch undefined. So that function runs the entry point itself."""
        if not call.outputs.patch:
            raise ShaderFault("a hull entry point cannot take an OutputPatch", parameter.at)
        self._reads_output_points = True
        given = [
            "cooker_at"
            if each.element.name == "SV_OUTPUTCONTROLPOINTID"
            else call.inputs.add(each.element, "").variable
            for each in self._main.inputs.registers.values()
        ]

        def loop() -> str:
            point = f"cooker_point({', '.join(['cooker_vertices'] * bool(self._vertices.registers) + given)})"
            each = f"for (uint cooker_at = 0; cooker_at < {count}; cooker_at++) cooker_points[cooker_at] = {point};"
            return f"cooker_Output cooker_points[{count}]; {each}"

        call.before.append(loop)

    def _stream(self, call: _Call, parameter: Variable, shape: Shape) -> None:
        """Every stream in the code becomes one of flat vertices, and every Append flattens its argument."""
        assert shape.object
        if len(shape.object.arguments) != 1 or self._outputs.registers:
            raise ShaderFault("glslang supports one output stream of one vertex type", parameter.at)
        vertex = shape.object.arguments[0]
        found = self._register(self._outputs, parameter, self._program.shape(parameter, vertex))
        if not found:
            raise ShaderFault("the output stream's vertex type is empty", parameter.at)
        call.parameters.append(f"inout {shape.object.name}<cooker_Output> cooker_stream")
        users = [
            (function, other)
            for function in self._program.declared.functions
            for other in function.parameters
            if other.type.name in _STREAMS and other.type.arguments
        ]
        for function, stream in users:
            self._replace(stream.type.arguments[0].span, "cooker_Output")
            for at in function.body or ():
                if self._program.tokens[at : at + 4] == [stream.name, ".", "Append", "("]:
                    self._tokens[at + 3] = "( cooker_flatten("
                    self._tokens[partner(self._program.tokens, at + 3)] += ")"
        if not users:
            raise ShaderFault("write the output stream's type without a typedef", parameter.at)
        writes = "".join(self._outputs.write(element, "cooker_in", "cooker_out.") for element in found)
        self._tokens[users[0][0].span.start] = (
            f"{_struct('cooker_Output', self._outputs)} cooker_Output cooker_flatten({self._program.text(vertex.span)} "
            f"cooker_in) {{ cooker_Output cooker_out; {writes} return cooker_out; }} "
        ) + self._tokens[users[0][0].span.start]

    def _register(self, interface: FlatInterface, variable: Variable, shape: Shape) -> list[Element]:
        found = elements(self._program, variable, shape)
        for element in found:
            interface.add(element, variable.name)
        return found

    def _declare(self, parameter: Variable, local: str) -> str:
        dimensions = "".join(f"[{self._program.text(span)}]" for span in parameter.dimensions)
        return f"{self._program.text(parameter.type.span)} {local}{dimensions};"

    def _function(self, name: str, call: _Call, result: str, attributes: str) -> str:
        head = call.function.head
        parameters = [self._patch_parameter] if self._patch_parameter and self._vertices.registers else []
        parameters += [*call.parameters, *call.inputs.declarations()]
        invocation = f"{head.name}({', '.join(call.arguments)});"
        if head.type.name != "void":
            invocation = f"{self._program.text(head.type.span)} cooker_result = {invocation}"
        body = "".join(statement() for statement in call.before) + invocation
        returns = bool(call.outputs.registers) and self._unit.stage != "geometry"
        if returns:
            body += f"{result} cooker_out; {''.join(statement() for statement in call.after)} return cooker_out;"
        return f"{attributes} {result if returns else 'void'} {name}({', '.join(parameters)}) {{ {body} }}"

    def _move_attributes(self, entry: Function) -> str:
        moved = []
        for attribute in entry.head.attributes:
            self._replace(attribute.span, "")
            arguments = ", ".join(" ".join(tokens) for tokens in attribute.arguments)
            arguments = '"cooker_patch"' if attribute.name == "patchconstantfunc" else arguments
            if not attribute.name.startswith("vk::") and attribute.name not in (
                "rootsignature",
                "shader",
                "maxtessfactor",
            ):
                moved.append(f"[{attribute.name}({arguments})]" if arguments else f"[{attribute.name}]")
        return "".join(moved)

    def _check_tess_factors(self, entry: Function, outputs: FlatInterface) -> None:
        domain = argument(entry, "domain").lower()
        names = [register.element.name for register in outputs.registers.values()]
        given = names.count("SV_TESSFACTOR"), names.count("SV_INSIDETESSFACTOR")
        if (needed := _TESS_FACTORS.get(domain, given)) != given:
            message = f"a {domain} patch needs {needed[0]} SV_TessFactor and {needed[1]} SV_InsideTessFactor values"
            raise ShaderFault(f"{message}, not {given[0]} and {given[1]}", entry.head.at)

    def _replace(self, span: range, text: str) -> None:
        self._tokens[span.start : span.stop] = [text, *[""] * (len(span) - 1)]


def _struct(name: str, interface: FlatInterface) -> str:
    return f"struct {name} {{ {''.join(f'{member}; ' for member in interface.declarations())}}};"


def _read_each(interface: FlatInterface, found: Iterable[Element], target: str, source: str, count: int) -> str:
    return "".join(interface.read(each, f"{target}[{at}]", f"{source}[{at}].") for at in range(count) for each in found)
