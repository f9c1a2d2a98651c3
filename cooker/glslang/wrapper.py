"""A new entry point around the user's, with a flat interface. It initializes the statics too.

glslang's own handling of entry points numbers varyings by order, ignores the semantic of a nested struct, gives
arrays in per-vertex inputs the wrong length, crashes on clip distances there, and emits invalid bool varyings. So it
is shown only registers, and the code made here moves them to and from the user's parameters.
"""

from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct as Record

from cooker.base.notes import ShaderFault
from cooker.glslang.attributes import read_attributes
from cooker.glslang.flat import FlatInterface, Lookup, assign, follow
from cooker.glslang.printer import names
from cooker.hlsl.check import accesses
from cooker.hlsl.check.declarations import Definition, Static
from cooker.hlsl.check.library import LIBRARY, PARTITIONINGS
from cooker.hlsl.check.program import Program
from cooker.hlsl.entry import OWN_SEMANTICS, Parameter, find_functions, read_parameters, streams_of
from cooker.hlsl.lower.subset import plain
from cooker.hlsl.parse.syntax import PRIMITIVES
from cooker.hlsl.signature import Element
from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree.nodes import Body, Expression, Statement
from cooker.hlsl.tree.symbols import Function, Variable, mode
from cooker.hlsl.tree.types import PATCHES, UINT, VOID, Array, Object, Type
from cooker.model.compiler import Unit

_TESS_FACTORS = {"tri": (3, 1), "quad": (4, 2), "isoline": (2, 0)}


class _Argument(Record):
    """One of the user's parameters, and the registers that it is read from or written to."""

    parameter: Variable
    source: FlatInterface | None = None
    inputs: list[Element] = []
    outputs: list[Element] = []


class _Call(Record):
    """Of the user's entry point or patch constant function."""

    definition: Definition
    inputs: FlatInterface
    outputs: FlatInterface
    arguments: list[_Argument] = []
    result: list[Element] = []


def wrap(program: Program, unit: Unit) -> "Wrapper":
    """Checks all that the entry point reaches, too."""
    definitions = find_functions(program, unit)
    for static in list(program.statics):
        program.reach(static.calls)
    program.reach({each.function: each.own.at for each in definitions})
    partitioning = next((each for each in program.find(LIBRARY, "partitioning") if isinstance(each, Variable)), None)
    return _wrapper(definitions, tuple(program.statics), partitioning, unit.stage, unit.feeds_rasterizer)


class Wrapper:
    def __init__(
        self,
        definitions: tuple[Definition, ...],
        statics: tuple[Static, ...],
        partitioning: Variable | None,
        stage: str,
        feeds_rasterizer: bool,
    ) -> None:
        self.entry, self.at = definitions[0], definitions[0].own.at
        self.streams: dict[str, int] = {}
        """The number of each output's stream, by semantic."""
        self.stream_types: list[Type] = []
        self.attributes = read_attributes(definitions[0], stage)
        self.interfaces: list[FlatInterface] = []
        self.patch_control_points: int | None = None
        self.bodies: list[Body] = []
        self._stage, self._feeds_rasterizer = stage, feeds_rasterizer
        self._statics, self._partitioning = statics, partitioning
        self._vertices, self._outputs = self._interface(output=False), self._interface(output=True)
        self._vertices_as: tuple[str, int] | None = None  # a primitive or a patch, and its count
        self._streams: list[_Argument] = []

        main = self._read(definitions[0], self._interface(output=False, patch=stage == "domain"), self._outputs)
        patch = None
        if stage == "hull":
            patch = self._read(definitions[1], self._interface(output=False), self._interface(output=True, patch=True))
            self._check_tess_factors(patch.outputs)
        if stage == "geometry" and not (self._vertices_as and self._streams):
            raise ShaderFault("a geometry entry point needs one input primitive and one output stream", self.at)
        self._vertex, self._output = self._vertices.as_struct("Vertex"), self._outputs.as_struct(names.OUTPUT)
        for stream in self._streams:
            self._write_flatten(stream)
        if patch:
            reads_points = any(each.source is self._outputs for each in patch.arguments)
            self._write(names.PATCH, patch, (self._write("point", main), main) if reads_points else None)
        self._write(names.MAIN, main)

    def _interface(self, output: bool, patch: bool = False) -> FlatInterface:
        self.interfaces.append(FlatInterface(self._stage, output, patch, self._feeds_rasterizer))
        return self.interfaces[-1]

    def _read(self, definition: Definition, inputs: FlatInterface, outputs: FlatInterface) -> _Call:
        call = _Call(definition, inputs, outputs)
        readers = {
            "value": self._read_value,
            "primitive": self._read_primitive,
            "patch": self._read_patch,
            "stream": self._read_stream,
        }
        self.streams |= streams_of(parameters := read_parameters(definition, self._stage))
        call.arguments = [readers[each.role](call, each) for each in parameters]
        if definition.own.result.type is not VOID:
            call.result = call.arguments.pop().outputs
        return call

    def _read_value(self, call: _Call, parameter: Parameter) -> _Argument:
        found = _Argument(parameter.variable, call.inputs)
        if parameter.is_input:
            found.inputs = _register(call.inputs, parameter)
        for element in found.inputs:
            if self._stage in ("hull", "geometry") and not call.inputs.registers[element.semantic].value:
                raise ShaderFault(f"{element.semantic} must be in the stage's input patch or primitive", element.at)
        if parameter.is_output:
            if self._stage in ("geometry", "compute"):
                raise ShaderFault(f"a {self._stage} entry point cannot return values", parameter.variable.at)
            found.outputs = _register(call.outputs, parameter)
        return found

    def _read_primitive(self, call: _Call, parameter: Parameter) -> _Argument:
        variable = parameter.variable
        primitive = min(variable.modifiers & PRIMITIVES.keys()), parameter.vertices
        if self._vertices_as not in (None, primitive):
            raise ShaderFault("a geometry entry point needs one input primitive and one output stream", variable.at)
        self._vertices_as = primitive
        return _Argument(variable, self._vertices, _register(self._vertices, parameter))

    def _read_patch(self, call: _Call, parameter: Parameter) -> _Argument:
        variable = parameter.variable
        if parameter.is_output:
            if not call.outputs.patch:
                raise ShaderFault("a hull entry point cannot take an OutputPatch", variable.at)
            for element in parameter.elements:
                if element.semantic not in self._outputs.registers:
                    raise ShaderFault(f"the hull stage's control points have no {element.semantic}", element.at)
            return _Argument(variable, self._outputs, parameter.elements)
        if self.patch_control_points not in (None, parameter.vertices):
            raise ShaderFault(f"another patch here has {self.patch_control_points} control points", variable.at)
        assert isinstance(variable.declared_type, Object)
        self.patch_control_points = parameter.vertices
        self._vertices_as = variable.declared_type.keyword, parameter.vertices
        return _Argument(variable, self._vertices, _register(self._vertices, parameter))

    def _read_stream(self, call: _Call, parameter: Parameter) -> _Argument:
        variable = parameter.variable
        assert isinstance(variable.type, Object) and variable.type.element
        if (type := plain(variable.type.element)) in self.stream_types:
            raise ShaderFault(f"two streams have one type: {OWN_SEMANTICS}", variable.at)
        if not parameter.elements:
            raise ShaderFault("the output stream's vertex type is empty", variable.at)
        self.stream_types.append(type)
        self._streams.append(_Argument(variable, outputs=_register(self._outputs, parameter)))
        return self._streams[-1]

    def _check_tess_factors(self, outputs: FlatInterface) -> None:
        domain, listed = str(self.attributes["domain"]), [each.element.name for each in outputs.registers.values()]
        given, needed = (listed.count("SV_TESSFACTOR"), listed.count("SV_INSIDETESSFACTOR")), _TESS_FACTORS[domain]
        if needed != given:
            message = f"a {domain} patch needs {needed[0]} SV_TessFactor and {needed[1]} SV_InsideTessFactor values"
            raise ShaderFault(f"{message}, not {given[0]} and {given[1]}", self.at)

    def _write(self, name: str, call: _Call, point: tuple[Function, _Call] | None = None) -> Function:
        """glslang leaves a patch function's OutputPatch undefined. So that one computes each `point` itself."""
        for register in point[1].inputs.registers.values() if point else ():
            if register.element.name != "SV_OUTPUTCONTROLPOINTID":
                call.inputs.add(register.element, "")
        inputs = {each.name: build.reference(each) for each in call.inputs.variables()}
        vertices = self._vertex_parameters()
        stream = [self._local(each.parameter.type, "inout") for each in self._streams[:1]]  # one serves for all
        statements: list[Statement] = []
        arguments: list[Expression] = []
        locals = [self._local(each.parameter.type) for each in call.arguments]
        for argument, local in zip(call.arguments, locals, strict=True):
            if any(argument is each for each in self._streams):
                arguments += stream
                continue
            statements.append(nodes.Declare(self.at, local))
            if argument.source is call.inputs:
                statements += (each for e in argument.inputs for each in call.inputs.read(e, local, inputs.__getitem__))
            elif argument.source is self._outputs and point:
                statements += self._fill_with_points(argument, local, point[0], vertices, inputs)
            elif vertices:
                statements += self._fill(argument, local, vertices[0])
            arguments.append(local if mode(argument.parameter) == "in" else nodes.Output(local.type, local, True))
        statements += self._initialize_statics(again=name != names.MAIN)

        function = call.definition.function
        result, invocation = self._local(function.result.type), nodes.Call(function.result.type, function, arguments)
        statements.append(
            nodes.Evaluate(self.at, invocation) if result.type is VOID else nodes.Declare(self.at, result, invocation)
        )
        type: Type = VOID
        if call.outputs.registers and not self._streams:
            type = call.outputs.as_struct("Patch") if call.outputs.patch else self._output
            sources = [
                *((each.outputs, local) for each, local in zip(call.arguments, locals, strict=True)),
                (call.result, result),
            ]
            statements += self._return(call.outputs, type, sources)
        calls = {function: self.at} | {each: at for static in self._statics for each, at in static.calls.items()}
        calls |= {point[0]: self.at} if point else {}
        return self._add(name, type if type.size else VOID, [*vertices, *stream, *inputs.values()], statements, calls)

    def _write_flatten(self, stream: _Argument) -> None:
        assert isinstance(stream.parameter.type, Object) and stream.parameter.type.element
        vertex = self._local(stream.parameter.type.element)
        self._add(
            names.FLATTEN,
            self._output,
            [vertex],
            list(self._return(self._outputs, self._output, [(stream.outputs, vertex)])),
            {},
        )

    def _add(
        self,
        name: str,
        result: Type,
        parameters: list[nodes.Reference],
        statements: list[Statement],
        calls: dict[Function, int],
    ) -> Function:
        variables = [each.variable for each in parameters]
        returned = Variable(name=name, at=self.at, type=result)
        function = Function(name=name, at=self.at, path=("", name), result=returned, parameters=variables)
        self.bodies.append(Body(function, variables, statements, calls))
        return function

    def _local(self, type: Type, *modifiers: str) -> nodes.Reference:
        return build.reference(Variable(name="given", at=self.at, type=type, modifiers=frozenset(modifiers)))

    def _vertex_parameters(self) -> list[nodes.Reference]:
        if not self._vertices_as or not (self._vertex.size or self._stage == "geometry"):
            return []
        how, count = self._vertices_as
        vertices = self._local(Array(self._vertex, count), names.VARYING, how)
        vertices.variable.declared_type = Object(how, self._vertex, count) if how in PATCHES else None
        return [vertices]

    def _fill(self, argument: _Argument, target: Expression, vertices: Expression) -> Iterator[Statement]:
        assert argument.source and isinstance(target.type, Array)
        for index in range(target.type.length):
            for element in argument.inputs:
                yield from argument.source.read(element, follow(target, (index,)), _members(follow(vertices, (index,))))

    def _fill_with_points(
        self,
        argument: _Argument,
        target: Expression,
        point: Function,
        vertices: list[nodes.Reference],
        inputs: dict[str, nodes.Reference],
    ) -> Iterator[Statement]:
        assert isinstance(target.type, Array)
        points, index = self._local(Array(self._output, target.type.length)), self._local(UINT.one)
        given: list[Expression] = [
            *vertices,
            *(inputs.get(each.name, index) for each in point.parameters[len(vertices) :]),
        ]
        computed = assign(nodes.Index(self._output, points, index), nodes.Call(self._output, point, given), self.at)
        step = nodes.Evaluate(self.at, nodes.Update(UINT.one, "+", index, build.constant(UINT.one, 1)))
        yield from (nodes.Declare(self.at, points), nodes.Declare(self.at, index, build.constant(UINT.one, 0)))
        yield nodes.Loop(
            self.at, build.binary("<", index, build.constant(UINT.one, target.type.length)), [step], [computed]
        )
        yield from self._fill(argument, target, points)

    def _initialize_statics(self, again: bool) -> Iterator[Statement]:
        """All start at 0. Each phase of a hull stage has its own, but Vulkan runs them one after another."""
        for static in self._statics:
            variable = static.variable
            if again and not static.value and not variable.type.holds_objects:
                yield assign(build.reference(variable), build.constant(UINT.one, 0), variable.at)
            if static.value:
                yield assign(build.reference(variable), static.value, variable.at)
        if self._partitioning and self._stage == "hull":
            number = build.constant(UINT.one, PARTITIONINGS.index(str(self.attributes["partitioning"])))
            yield assign(build.reference(self._partitioning), number, self.at)

    def _return(
        self, outputs: FlatInterface, type: Type, sources: list[tuple[list[Element], nodes.Reference]]
    ) -> Iterator[Statement]:
        flat = self._local(type)
        yield nodes.Declare(self.at, flat)
        for found, source in sources:
            yield from (each for element in found for each in outputs.write(element, source, _members(flat)))
        if type.size:
            yield nodes.Jump(self.at, "return", flat)


_wrapper = lru_cache(maxsize=64)(Wrapper)


def _register(interface: FlatInterface, parameter: Parameter) -> list[Element]:
    for element in parameter.elements:
        interface.add(element, parameter.variable.name)
    return parameter.elements


def _members(struct: Expression) -> Lookup:
    return lambda name: accesses.member(struct, name, 0)
