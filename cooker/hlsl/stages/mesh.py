"""Writes the entry point of a mesh stage."""

from collections.abc import Iterator

from cooker.base.notes import ShaderFault
from cooker.hlsl.entry import Parameter
from cooker.hlsl.lower.types import lowered
from cooker.hlsl.signature import Route
from cooker.hlsl.stages.compute import ComputeWrapper
from cooker.hlsl.stages.sides import Side
from cooker.hlsl.stages.system_values import PER_PRIMITIVE
from cooker.hlsl.stages.wrapper import Passed
from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree.symbols import Leaf, MeshOutput, Shared, Variable, mode
from cooker.hlsl.tree.types import UINT, Array, Numeric, Struct, innermost
from cooker.lowered.expressions import Port, Space
from cooker.lowered.program import Modes
from cooker.spirv.enums import BuiltIn, ExecutionMode

_KINDS = ("vertices", "primitives", "indices", "payload")
_TOPOLOGIES = {
    "line": (2, BuiltIn.PrimitiveLineIndicesEXT, ExecutionMode.OutputLinesEXT),
    "triangle": (3, BuiltIn.PrimitiveTriangleIndicesEXT, ExecutionMode.OutputTrianglesEXT),
}


class MeshWrapper(ComputeWrapper):
    def place(self, parameter: Parameter, outputs: Side) -> Passed:
        return Passed(parameter, None, None) if parameter.role == "mesh" else super().place(parameter, outputs)

    def read_more(self) -> None:
        self._by_kind: dict[str, Parameter] = {}
        for parameter in (each.parameter for each in self.passed if each.parameter.role == "mesh"):
            kind = next(each for each in _KINDS if each in parameter.variable.modifiers)
            if self._by_kind.setdefault(kind, parameter) is not parameter:
                raise ShaderFault(f"a mesh entry point has only one '{kind}' parameter", parameter.variable.at)
        self._primitives = self.side(is_output=True)
        self._primitives.is_per_primitive = True
        self.outputs.vertices, self._primitives.vertices = self._length("vertices"), self._length("indices")
        if "primitives" in self._by_kind and self._length("primitives") != self._primitives.vertices:
            raise ShaderFault(
                "the 'primitives' and 'indices' arrays must have the same length",
                self._by_kind["primitives"].variable.at,
            )
        for kind, side in (("vertices", self.outputs), ("primitives", self._primitives)):
            if kind in self._by_kind:
                self._add(self._by_kind[kind], side)

    def modes(self) -> Modes:
        return super().modes() | {
            _TOPOLOGIES[self.attributes.words["outputtopology"]][2]: (),
            ExecutionMode.OutputVertices: (self.outputs.vertices,),
            ExecutionMode.OutputPrimitivesEXT: (self._primitives.vertices,),
        }

    def statements(self) -> Iterator[nodes.Statement]:
        for kind, parameter in self._by_kind.items():
            self.in_place[parameter.variable] = self._memory(kind, parameter)
        return super().statements()

    def _length(self, kind: str) -> int:
        """Returns the length of an output array.

        A stage that makes nothing may leave its outputs out. The length is then 1, since Vulkan needs room for one.
        """
        if kind not in self._by_kind:
            return 1
        variable = self._by_kind[kind].variable
        if not isinstance(variable.type, Array) or variable.type.sized_by or mode(variable) != "out":
            raise ShaderFault(
                f"declare this parameter as 'out {kind} T {variable.name}[N]', where N is a constant", variable.at
            )
        return variable.type.length

    def _add(self, parameter: Parameter, side: Side) -> None:
        if build.has_bit_fields(parameter.variable.type):
            raise ShaderFault("the outputs of a mesh stage cannot have bit fields", parameter.variable.at)
        side.add(parameter)
        for element in parameter.elements:
            system = side.registers[element.semantic].system
            if system and (system.builtin in PER_PRIMITIVE) != side.is_per_primitive:
                place = "vertices" if side.is_per_primitive else "primitives"
                raise ShaderFault(f"a mesh stage must write {element.name} in its {place} array", element.at)
            if side.is_per_primitive and element.semantic in self.outputs.registers:
                raise ShaderFault(f"the semantic {element.semantic} is used twice", element.at)

    def _memory(self, kind: str, parameter: Parameter) -> Variable:
        name, at, type = parameter.variable.name, parameter.variable.at, parameter.variable.type
        if kind == "payload":
            if not isinstance(type, Struct) or type.holds_objects or mode(parameter.variable) != "in":
                raise ShaderFault(
                    f"declare this parameter as 'in payload T {name}', where T is a struct without resources", at
                )
            return Shared(name=name, at=at, path=("", kind), type=type, storage="pipeline", space=Space.TASK_PAYLOAD)
        leaves = self._indices(parameter.variable) if kind == "indices" else self._leaves(kind, parameter)
        return MeshOutput(name=name, at=at, path=("", kind), type=type, storage="pipeline", leaves=dict(leaves))

    def _indices(self, variable: Variable) -> Iterator[tuple[Route, Leaf]]:
        topology = self.attributes.words["outputtopology"]
        corners, builtin, _ = _TOPOLOGIES[topology]
        type = Array(UINT.vector(corners), self._primitives.vertices)
        if variable.type.size != type.size or not isinstance(innermost(variable.type), Numeric):
            raise ShaderFault(f"the indices of a {topology} are a {type.element}", variable.at)
        yield (), Leaf(Port(lowered(type), builtin, is_output=True))

    def _leaves(self, kind: str, parameter: Parameter) -> Iterator[tuple[Route, Leaf]]:
        side = self.outputs if kind == "vertices" else self._primitives
        for element in parameter.elements:
            register = side.registers[element.semantic]
            _, port = self.ports.port(side, register, is_arrayed=True)
            slots = side.slots(register) if register.has_slots else None
            for component, route in enumerate(element.routes):
                yield route, Leaf(port, slots, component if len(element.routes) > 1 else None)
