"""Writes the real entry point, which wraps the user's.

The wrapper initializes the statics, fills the user's parameters from the stage's inputs, and stores the results in the
stage's outputs. `Wrapper` itself serves a vertex stage, and each other stage has a subclass.
"""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct as Record

from cooker.base.notes import ShaderFault
from cooker.hlsl.check.declarations import Definition, Static
from cooker.hlsl.entry import Parameter, read_parameters
from cooker.hlsl.stages.attributes import read_attributes
from cooker.hlsl.stages.code import assign, indexed, local, procedure
from cooker.hlsl.stages.ports import Ports
from cooker.hlsl.stages.sides import Side
from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree.nodes import Expression, Statement
from cooker.hlsl.tree.symbols import Variable, mode
from cooker.hlsl.tree.types import INT, UINT, VOID
from cooker.lowered.program import Modes
from cooker.model.options import DrawIds


class Job(Record, frozen=True):
    """All that a wrapper depends on."""

    stage: str
    feeds_rasterizer: bool
    draw_ids: DrawIds
    functions: tuple[Definition, ...]
    """The entry point, and then a hull stage's patch constant function."""
    statics: tuple[Static, ...]
    partitioning: Variable | None
    """The static from which the `Process...TessFactors` intrinsics learn how a hull stage partitions."""


class Passed(NamedTuple):
    """One of the user's parameters, or a result, with the sides that it is read from and written to."""

    parameter: Parameter
    source: Side | None
    target: Side | None


class Wrapper:
    def __init__(self, job: Job) -> None:
        self.job, self.entry, self.at = job, job.functions[0], job.functions[0].own.at
        self.attributes = read_attributes(self.entry, job.stage)
        self.sides: list[Side] = []
        self.patch_control_points: int | None = None
        self.in_place: dict[Variable, Variable] = {}
        """For each parameter that stands for memory of the pipeline, such as a payload, the variable of that memory."""
        self.incoming_size = 0
        """The size in bytes of the payload or the callable data that a ray-tracing stage is given."""
        self.vertices, self.outputs = self.side(is_output=False), self.side(is_output=True)
        self.inputs = self.side(is_output=False, is_patch=job.stage == "domain")
        self.passed = self.read(self.entry, self.outputs)
        self.read_more()
        self.ports = Ports(self.sides, job.draw_ids)
        calls = {each: at for static in job.statics for each, at in static.calls.items()}
        calls |= {each.function: self.at for each in job.functions}
        self.body = procedure("main", self.at, [], list(self.statements()), calls)
        self.body.passes_memory = bool(self.in_place) or any(static.passes_memory for static in job.statics)

    def modes(self) -> Modes:
        return {}

    def side(self, is_output: bool, is_patch: bool = False) -> Side:
        self.sides.append(Side(self.job.stage, self.job.feeds_rasterizer, is_output, is_patch))
        return self.sides[-1]

    def read(self, function: Definition, outputs: Side) -> list[Passed]:
        """Adds the registers of a function's parameters and result to the sides. The result is last in the list."""
        return [self.place(each, outputs) for each in read_parameters(function, self.job.stage)]

    def read_more(self) -> None:
        """Reads and checks what else the stage has, after the parameters of its entry point."""

    def place(self, parameter: Parameter, outputs: Side) -> Passed:
        passed = Passed(
            parameter, self.inputs if parameter.is_input else None, outputs if parameter.is_output else None
        )
        for side in filter(None, (passed.source, passed.target)):
            side.add(parameter)
        return passed

    def check_outside_vertices(self, parameter: Parameter) -> None:
        """Refuses an input of a hull or a geometry stage that belongs in its input vertices.

        Outside of those vertices, these stages can read only system values that are not per vertex.
        """
        if not parameter.is_input:
            return
        for element in parameter.elements:
            system = self.inputs.registers[element.semantic].system
            if not system or system.value.is_per_vertex:
                raise ShaderFault(f"{element.semantic} must be in the stage's input patch or primitive", element.at)

    def statements(self) -> Iterator[Statement]:
        yield from self.initialize_statics()
        yield from self.call(self.entry, self.passed)

    def initialize_statics(self, again: bool = False) -> Iterator[Statement]:
        """Yields the statements that give the statics their first values.

        A static without an initializer is zero when the stage starts. With `again`, it is set to zero once more.
        """
        for static in self.job.statics:
            variable = static.variable
            if static.value or (again and not variable.type.holds_objects):
                yield assign(build.reference(variable), static.value or build.constant(UINT.one, 0), variable.at)

    def call(
        self, definition: Definition, passed: list[Passed], vertex: Expression | None = None
    ) -> Iterator[Statement]:
        """Calls one of the user's functions. `vertex` is the index of the output vertex that the function makes."""
        function = definition.function
        variables = [local(each.parameter.variable.type, self.at) for each in passed]
        arguments: list[Expression] = []
        for passing, variable, parameter in zip(passed, variables, definition.own.parameters, strict=False):
            if memory := self.in_place.get(parameter):
                is_written = mode(parameter) != "in"
                arguments.append(
                    nodes.Output(memory.type, build.reference(memory), True) if is_written else build.reference(memory)
                )
                continue
            yield from self.declare(passing, variable)
            arguments.append(variable if mode(parameter) == "in" else nodes.Output(variable.type, variable, True))
        call = nodes.Call(function.result.type, function, arguments)
        yield nodes.Evaluate(self.at, call) if call.type is VOID else nodes.Declare(self.at, variables[-1], call)
        for passing, variable in zip(passed, variables, strict=True):
            if passing.target:
                yield from self.ports.write(passing.target, passing.parameter.elements, variable, vertex)

    def declare(self, passed: Passed, variable: nodes.Reference) -> Iterator[Statement]:
        """Declares the variable that is passed for a parameter, and fills it."""
        (parameter, source, _), ports = passed, self.ports
        yield nodes.Declare(self.at, variable)
        if not source:
            return
        if not parameter.vertices:
            yield from ports.read(source, parameter.elements, variable)
        for index in range(parameter.vertices):
            yield from ports.read(source, parameter.elements, indexed(variable, index), build.constant(INT.one, index))
