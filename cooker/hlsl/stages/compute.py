"""Writes the entry point of a compute or an amplification stage."""

from cooker.base.notes import ShaderFault
from cooker.hlsl.entry import Parameter
from cooker.hlsl.stages.sides import Side
from cooker.hlsl.stages.wrapper import Passed, Wrapper
from cooker.lowered.program import Modes
from cooker.spirv.enums import ExecutionMode


class ComputeWrapper(Wrapper):
    def modes(self) -> Modes:
        return {ExecutionMode.LocalSize: self.attributes.numbers["numthreads"]}

    def place(self, parameter: Parameter, outputs: Side) -> Passed:
        if parameter.is_output:
            raise ShaderFault(f"a {self.job.stage} entry point cannot return values", parameter.variable.at)
        return super().place(parameter, outputs)
