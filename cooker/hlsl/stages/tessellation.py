"""Writes the entry points of hull and domain stages."""

from collections.abc import Iterator

from cooker.base.notes import ShaderFault
from cooker.hlsl.check.library import PARTITIONINGS
from cooker.hlsl.entry import Parameter
from cooker.hlsl.lower.intrinsics import PATCH_BARRIER
from cooker.hlsl.stages.code import assign
from cooker.hlsl.stages.sides import Side
from cooker.hlsl.stages.wrapper import Passed, Wrapper
from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree.types import UINT, VOID
from cooker.lowered.program import Modes
from cooker.spirv.enums import BuiltIn, ExecutionMode

_FACTORS = {"tri": (3, 1), "quad": (4, 2), "isoline": (2, 0)}
_MODES = {
    **{"tri": ExecutionMode.Triangles, "quad": ExecutionMode.Quads, "isoline": ExecutionMode.Isolines},
    # Direct3D's tessellator treats `pow2` as `integer`. Only the intrinsics that process factors round to a power.
    **{"integer": ExecutionMode.SpacingEqual, "pow2": ExecutionMode.SpacingEqual},
    **{"fractional_odd": ExecutionMode.SpacingFractionalOdd, "fractional_even": ExecutionMode.SpacingFractionalEven},
    **{"triangle_cw": ExecutionMode.VertexOrderCw, "triangle_ccw": ExecutionMode.VertexOrderCcw},
    "point": ExecutionMode.PointMode,
}


class DomainWrapper(Wrapper):
    def place(self, parameter: Parameter, outputs: Side) -> Passed:
        if parameter.role != "patch":
            return super().place(parameter, outputs)
        if self.patch_control_points not in (None, parameter.vertices):
            message = f"this patch has {parameter.vertices} control points, but another patch of the same stage has"
            raise ShaderFault(f"{message} {self.patch_control_points}", parameter.variable.at)
        self.patch_control_points = self.vertices.vertices = parameter.vertices
        self.vertices.add(parameter)
        return Passed(parameter, self.vertices, None)

    def modes(self) -> Modes:
        return {_MODES[word]: () for word in self.attributes.words.values() if word in _MODES}


class HullWrapper(DomainWrapper):
    """The entry point of a hull stage.

    Each invocation makes one control point. The first then waits for the others, and makes the patch constants.
    """

    def place(self, parameter: Parameter, outputs: Side) -> Passed:
        if parameter.role == "patch" and parameter.is_output:
            self._check_output_patch(parameter, outputs)
            return Passed(parameter, self.outputs, None)
        passed = super().place(parameter, outputs)
        if parameter.role == "value":
            self.check_outside_vertices(parameter)
        return passed

    def read_more(self) -> None:
        # Vulkan needs at least one invocation.
        self.outputs.vertices = max(*self.attributes.numbers["outputcontrolpoints"], 1)
        constants = self.side(is_output=True, is_patch=True)
        self._of_patch = self.read(self.job.functions[1], constants)
        domain, names = self.attributes.words["domain"], [each.element.name for each in constants.registers.values()]
        declared, needed = (names.count("SV_TESSFACTOR"), names.count("SV_INSIDETESSFACTOR")), _FACTORS[domain]
        if needed != declared:
            message = f"a {domain} patch needs {needed[0]} SV_TessFactor and {needed[1]} SV_InsideTessFactor values"
            raise ShaderFault(f"{message}, not {declared[0]} and {declared[1]}", self.at)

    def modes(self) -> Modes:
        return {ExecutionMode.OutputVertices: (self.outputs.vertices,)} | super().modes()

    def statements(self) -> Iterator[nodes.Statement]:
        invocation = self.ports.number(BuiltIn.InvocationId)
        yield from self.initialize_statics()
        yield from self.call(self.entry, self.passed, invocation)
        yield nodes.Evaluate(self.at, nodes.Intrinsic(VOID, PATCH_BARRIER, []))
        # In Direct3D, each phase has statics of its own.
        once = [*self.initialize_statics(again=True), *self.call(self.job.functions[1], self._of_patch)]
        yield nodes.If(self.at, build.binary("==", invocation, build.constant(UINT.one, 0)), once, [])

    def initialize_statics(self, again: bool = False) -> Iterator[nodes.Statement]:
        yield from super().initialize_statics(again)
        if self.job.partitioning:
            number = build.constant(UINT.one, PARTITIONINGS.index(self.attributes.words["partitioning"]))
            yield assign(build.reference(self.job.partitioning), number, self.at)

    def _check_output_patch(self, parameter: Parameter, outputs: Side) -> None:
        if not outputs.is_patch:
            raise ShaderFault("a hull entry point cannot take an OutputPatch", parameter.variable.at)
        if parameter.vertices > self.outputs.vertices:
            message = f"this patch has {parameter.vertices} control points, but the stage makes {self.outputs.vertices}"
            raise ShaderFault(message, parameter.variable.at)
        for element in parameter.elements:
            if not (register := self.outputs.registers.get(element.semantic)):
                raise ShaderFault(f"the hull stage's control points have no {element.semantic}", element.at)
            if element.type.size > register.type.size:
                message = f"the hull stage writes {element.semantic} as a {register.type} in its control points"
                raise ShaderFault(f"{message}, so it cannot be read as a {element.type}", element.at)
