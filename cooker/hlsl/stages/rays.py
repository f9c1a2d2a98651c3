"""Writes the entry points of the six ray-tracing stages."""

from cooker.base.notes import ShaderFault
from cooker.hlsl import layout
from cooker.hlsl.check.declarations import Definition
from cooker.hlsl.entry import Parameter
from cooker.hlsl.stages.attributes import argument
from cooker.hlsl.stages.sides import Side
from cooker.hlsl.stages.wrapper import Passed, Wrapper
from cooker.hlsl.tree.symbols import Shared, Variable, mode
from cooker.hlsl.tree.types import VOID, Struct
from cooker.lowered.expressions import Space

_PARAMETERS: dict[str, tuple[Space, ...]] = {
    "raygen": (),
    "intersection": (),
    "miss": (Space.INCOMING_RAY_PAYLOAD,),
    "closesthit": (Space.INCOMING_RAY_PAYLOAD, Space.HIT_ATTRIBUTES),
    "anyhit": (Space.INCOMING_RAY_PAYLOAD, Space.HIT_ATTRIBUTES),
    "callable": (Space.INCOMING_CALLABLE_DATA,),
}
_SPELLINGS = {
    Space.INCOMING_RAY_PAYLOAD: "inout Payload payload",
    Space.HIT_ATTRIBUTES: "Attributes attributes",
    Space.INCOMING_CALLABLE_DATA: "inout Data data",
}


class RayWrapper(Wrapper):
    def read(self, function: Definition, outputs: Side) -> list[Passed]:
        stage, own = self.job.stage, function.own
        if (marked := argument(function, "shader").lower()) and marked.removesuffix("eration") != stage:
            raise ShaderFault(f"'{own.name}' is marked as a {marked} shader, so it cannot be a {stage} stage", own.at)
        spaces = _PARAMETERS[stage]
        if (
            own.result.type is not VOID
            or len(own.parameters) != len(spaces)
            or not all(map(_suits, own.parameters, spaces))
        ):
            parameters = ", ".join(_SPELLINGS[each] for each in spaces)
            raise ShaderFault(f"write a {stage} entry point as 'void {own.name}({parameters})'", own.at)
        for parameter, space in zip(own.parameters, spaces, strict=True):
            name, type = parameter.name, parameter.type
            self.in_place[parameter] = Shared(
                name=name, at=own.at, path=("", space.name), type=type, storage="pipeline", space=space
            )
            if space is not Space.HIT_ATTRIBUTES:
                self.incoming_size = sum(each.bits // 8 for each in layout.scalars(type))
        return [Passed(Parameter(each, "value", [], False, False), None, None) for each in own.parameters]


def _suits(parameter: Variable, space: Space) -> bool:
    is_struct = isinstance(parameter.type, Struct) and not parameter.type.holds_objects
    return is_struct and (mode(parameter) == "in") == (space is Space.HIT_ATTRIBUTES)
