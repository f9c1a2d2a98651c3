"""Writes the entry point of a pixel stage."""

from cooker.base.notes import ShaderFault
from cooker.hlsl.stages.wrapper import Wrapper
from cooker.lowered.program import Modes
from cooker.spirv.enums import ExecutionMode

_MODES = {
    "SV_DEPTH": [ExecutionMode.DepthReplacing],
    "SV_DEPTHGREATEREQUAL": [ExecutionMode.DepthReplacing, ExecutionMode.DepthGreater],
    "SV_DEPTHLESSEQUAL": [ExecutionMode.DepthReplacing, ExecutionMode.DepthLess],
    "SV_STENCILREF": [ExecutionMode.StencilRefReplacingEXT],
}


class PixelWrapper(Wrapper):
    def read_more(self) -> None:
        depths = [each.element for each in self.outputs.registers.values() if each.element.name.startswith("SV_DEPTH")]
        if len(depths) > 1:
            raise ShaderFault(
                f"a pixel has one depth, but this stage writes both {depths[0].name} and {depths[1].name}", depths[1].at
            )

    def modes(self) -> Modes:
        modes = [ExecutionMode.OriginUpperLeft]
        if "earlydepthstencil" in self.attributes.numbers:
            modes.append(ExecutionMode.EarlyFragmentTests)
        modes += (mode for each in self.outputs.registers.values() for mode in _MODES.get(each.element.name, ()))
        return dict.fromkeys(modes, ())
