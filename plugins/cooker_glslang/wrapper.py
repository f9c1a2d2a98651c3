"""A new entry point around the user's, with a flat interface. It initializes the statics too.

glslang's own handling of entry points numbers varyings by order, ignores the semantic of a nested struct, gives
arrays in per-vertex inputs the wrong length, crashes on clip distances there, and emits invalid bool varyings. So it
is shown only registers, and the code made here moves them to and from the user's parameters.
"""

from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct as Record

from cooker.compiler import Unit
from cooker.hlsl.check import accesses, beyond
from cooker.hlsl.check.declarations import Definition, Static
from cooker.hlsl.check.library import LIBRARY, PARTITIONINGS
from cooker.hlsl.check.program import Program
from cooker.hlsl.entry import refuse_uniform
from cooker.hlsl.parse.syntax import PRIMITIVES, find_attribute
from cooker.hlsl.signature import Element, elements
from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree.nodes import Body, Expression, Statement
from cooker.hlsl.tree.symbols import Function, Variable, mode
from cooker.hlsl.tree.types import PATCHES, STREAMS, UINT, VOID, Array, Object, Type
from cooker.notes import ShaderFault
from cooker_glslang.attributes import read_attributes
from cooker_glslang.flat import FlatInterface, Lookup, assign, follow
from cooker_glslang.printer import names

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
    definitions = [program.function(unit.entry)]
    attribute = find_attribute(definitions[0].own.attributes, "patchconstantfunc")
    if unit.stage == "hull" and attribute and attribute.text():
        definitions.append(program.function(attribute.text(), attribute.at))
    for static in list(program.statics):
        program.reach(static.calls)
    program.reach({each.function: each.own.at for each in definitions})
    partitioning = next((each for each in program.find(LIBRARY, "partitioning") if isinstance(each, Variable)), None)
    return _wrapper(tuple(definitions), tuple(program.statics), partitioning, unit.stage, unit.feeds_rasterizer)


class Wrapper:
    def __init__(
        self,
        definitions: tuple[Definition, ...],
        statics: tuple[Static, ...],
        partitioning: Variable | None,
        stage: str,
        feeds_rasterizer: bool,
    ) -> None:
        self.at = definitions[0].own.at
        self.attributes = read_attributes(definitions[0], stage)
        self.interfaces: list[FlatInterface] = []
        self.patch_control_points: int | None = None
        self.bodies: list[Body] = []
        self._stage, self._feeds_rasterizer = stage, feeds_rasterizer
        self._statics, self._partitioning = statics, partitioning
        self._vertices, self._outputs = self._interface(output=False), self._interface(output=True)
        self._vertices_as: tuple[str, int] | None = None  # a primitive or a patch, and its count
        self._stream: _Argument | None = None

        main = self._read(definitions[0], self._interface(output=False, patch=stage == "domain"), self._outputs)
        patch = None
        if stage == "hull":
            patch = self._read(definitions[1], self._interface(output=False), self._interface(output=True, patch=True))
            self._check_tess_factors(patch.outputs)
        if stage == "geometry" and not (self._vertices_as and self._stream):
            raise ShaderFault("a geometry entry point needs one input primitive and one output stream", self.at)
        self._vertex, self._output = self._vertices.as_struct("Vertex"), self._outputs.as_struct(names.OUTPUT)
        if self._stream:
            self._write_flatten(self._stream)
        if patch:
            reads_points = any(each.source is self._outputs for each in patch.arguments)
            self._write(names.PATCH, patch, (self._write("point", main), main) if reads_points else None)
        self._write(names.MAIN, main)

    def _interface(self, output: bool, patch: bool = False) -> FlatInterface:
        self.interfaces.append(FlatInterface(self._stage, output, patch, self._feeds_rasterizer))
        return self.interfaces[-1]

    def _read(self, definition: Definition, inputs: FlatInterface, outputs: FlatInterface) -> _Call:
        call = _Call(definition, inputs, outputs)
        for parameter in definition.own.parameters:
            refuse_uniform(parameter)
            type = parameter.declared_type
            if isinstance(type, Object) and type.keyword in STREAMS and self._stage == "geometry":
                argument = self._read_stream(parameter, type)
            elif isinstance(type, Object) and type.keyword in PATCHES and self._stage in ("hull", "domain"):
                argument = self._read_patch(call, parameter, type)
            elif parameter.modifiers & PRIMITIVES.keys() and self._stage == "geometry":
                argument = self._read_primitive(parameter)
            else:
                argument = self._read_plain(call, parameter)
            call.arguments.append(argument)
        if definition.own.result.type is not VOID:
            call.result = self._hand_on(call, definition.own.result)
        return call

    def _read_plain(self, call: _Call, parameter: Variable) -> _Argument:
        found = _Argument(parameter, call.inputs)
        if mode(parameter) != "out":
            found.inputs = _register(call.inputs, parameter, parameter.declared_type or parameter.type)
        for element in found.inputs if self._stage in ("hull", "geometry") else ():
            if not call.inputs.registers[element.semantic].value:
                raise ShaderFault(f"{element.semantic} must be in the stage's input patch or primitive", element.at)
        if mode(parameter) != "in":
            found.outputs = self._hand_on(call, parameter)
        return found

    def _hand_on(self, call: _Call, variable: Variable) -> list[Element]:
        if self._stage in ("geometry", "compute"):
            raise ShaderFault(f"a {self._stage} entry point cannot return values", variable.at)
        return _register(call.outputs, variable, variable.type)

    def _read_primitive(self, parameter: Variable) -> _Argument:
        primitive = min(parameter.modifiers & PRIMITIVES.keys())
        type, count = parameter.type, PRIMITIVES[primitive]
        if not isinstance(type, Array) or type.length != count:
            raise ShaderFault(f"a {primitive} input must be an array of {count}", parameter.at)
        if self._vertices_as not in (None, (primitive, count)):
            raise ShaderFault("a geometry entry point needs one input primitive and one output stream", parameter.at)
        self._vertices_as = primitive, count
        return _Argument(parameter, self._vertices, _register(self._vertices, parameter, type.element))

    def _read_patch(self, call: _Call, parameter: Variable, type: Object) -> _Argument:
        assert type.element
        if self._stage == "hull" and type.keyword == "OutputPatch":
            if not call.outputs.patch:
                raise ShaderFault("a hull entry point cannot take an OutputPatch", parameter.at)
            found = elements(parameter, type.element)
            for element in (each for each in found if each.semantic not in self._outputs.registers):
                raise ShaderFault(f"the hull stage's control points have no {element.semantic}", element.at)
            return _Argument(parameter, self._outputs, found)
        if self.patch_control_points not in (None, type.count):
            raise ShaderFault(f"another patch here has {self.patch_control_points} control points", parameter.at)
        self.patch_control_points, self._vertices_as = type.count, (type.keyword, type.count)
        return _Argument(parameter, self._vertices, _register(self._vertices, parameter, type.element))

    def _read_stream(self, parameter: Variable, type: Object) -> _Argument:
        assert type.element
        if self._stream:
            raise beyond.refuse("a second output stream", parameter.at, "set 'compiler: slang'")
        self._stream = _Argument(parameter, outputs=_register(self._outputs, parameter, type.element))
        if not self._stream.outputs:
            raise ShaderFault("the output stream's vertex type is empty", parameter.at)
        return self._stream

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
        stream = [self._local(self._stream.parameter.type, "inout")] if self._stream else []
        statements: list[Statement] = []
        arguments: list[Expression] = []
        locals = [self._local(each.parameter.type) for each in call.arguments]
        for argument, local in zip(call.arguments, locals, strict=True):
            if argument is self._stream:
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
        if call.outputs.registers and not self._stream:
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


def _register(interface: FlatInterface, variable: Variable, type: Type) -> list[Element]:
    found = elements(variable, type)
    for element in found:
        interface.add(element, variable.name)
    return found


def _members(struct: Expression) -> Lookup:
    return lambda name: accesses.member(struct, name, 0)
