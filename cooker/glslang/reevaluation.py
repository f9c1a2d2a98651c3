"""Implements `EvaluateAttribute*` and `GetAttributeAtVertex` on the SPIR-V.

SPIR-V wants the input variable itself, but their argument has passed through our wrapper and any number of calls.
Once those are inlined, the instructions between the input and the argument are repeated for the new position.
"""

from cooker.base.notes import ShaderFault
from cooker.lowered.operations import Position
from cooker.spirv.accesses import find_accesses
from cooker.spirv.capabilities import declare
from cooker.spirv.code import Code
from cooker.spirv.enums import BuiltIn, Capability, Decoration, GlslFunction, Op, StorageClass
from cooker.spirv.module import Instruction, Module
from cooker.spirv.tools import after_passes

STAND_IN = Op.GroupNonUniformRotateKHR
"""The instruction that stands in for a reevaluation until this module replaces it.

It suits because it takes three operands and the optimizer leaves it alone. The printer passes a `Position`, the value
and an argument.
"""

# These instructions may lie between the input and the argument. Each slice selects the operands that are values.
_REPEATABLE: dict[int, slice] = {
    **dict.fromkeys((Op.CompositeExtract, Op.VectorExtractDynamic, Op.CopyObject, Op.Bitcast), slice(2, 3)),
    **dict.fromkeys((Op.FConvert, Op.SConvert, Op.UConvert), slice(2, 3)),  # a 16-bit input has 32 bits
    **dict.fromkeys((Op.VectorShuffle, Op.CompositeInsert, Op.INotEqual), slice(2, 4)),
    Op.CompositeConstruct: slice(2, None),
}
_TO_VALUES = ["--legalize-hlsl", "--convert-local-access-chains", "--ssa-rewrite", "--simplify-instructions"]
_FUNCTIONS = {
    Position.CENTROID: GlslFunction.InterpolateAtCentroid,
    Position.SAMPLE: GlslFunction.InterpolateAtSample,
    Position.OFFSET: GlslFunction.InterpolateAtOffset,
}
_INTERPOLATED = (None, BuiltIn.BaryCoordKHR, BuiltIn.BaryCoordNoPerspKHR)  # None stands for an input with a location


def reevaluate_inputs(spirv: bytes, vulkan_minor: int) -> bytes:
    return _Reevaluation(Module(after_passes(spirv, _TO_VALUES, vulkan_minor))).module.to_bytes()


class _Reevaluation:
    """Replaces each stand-in in a module. The constructor does all the work."""

    def __init__(self, module: Module) -> None:
        self.module, self._code, self._accesses = module, Code(module), find_accesses(module)
        self._loads = {
            use.instruction.operands[1]: (variable, use.indices)
            for variable in module.variables(StorageClass.Input)
            if module.decoration(variable, Decoration.BuiltIn) in _INTERPOLATED
            for use in self._accesses[variable]
            if use.instruction.op == Op.Load
        }
        self._per_vertex: set[int] = set()
        for stand_in in self._code.all(STAND_IN):
            position, value, argument = stand_in.operands[2:]
            value = self._repeated(stand_in, value, Position(module.integer(position)), argument)
            stand_in.op, stand_in.operands[2:] = Op.CopyObject, [value]
        self._make_arrays()

    def _repeated(self, user: Instruction, value: int, position: Position, argument: int) -> int:
        if value in self.module:
            return value
        if value in self._loads:
            return self._loaded(user, value, position, argument)
        source = self._code.results[value]
        if source.op == Op.Undef:
            return value
        if not (where := _REPEATABLE.get(source.op)):
            raise _fault(position)
        operands = list(source.operands)
        operands[where] = [self._repeated(user, each, position, argument) for each in operands[where]]
        return self._code.before(user, Op(source.op), operands[0], *operands[2:])

    def _loaded(self, user: Instruction, load: int, position: Position, argument: int) -> int:
        code, variable, type_id = self._code, self._loads[load][0], self._code.type_of(load)
        is_flat = Decoration.Flat in self.module.decorated(variable)
        if position is Position.VERTEX:
            if not is_flat:
                raise _fault(position)
            self._per_vertex.add(variable)
            return code.before(user, Op.Load, type_id, self._at_vertex(user, load, argument))
        if is_flat:
            return load
        declare(self.module, Capability.InterpolationFunction)
        arguments = [code.results[load].operands[2]]
        if position is not Position.CENTROID:
            arguments.append(argument)
        return code.before(user, Op.ExtInst, type_id, self.module.glsl_functions(), _FUNCTIONS[position], *arguments)

    def _at_vertex(self, user: Instruction, load: int, vertex: int) -> int:
        variable, indices = self._loads[load]
        type_id = self.module.intern(Op.TypePointer, StorageClass.Input, self._code.type_of(load))
        return self._code.before(user, Op.AccessChain, type_id, variable, vertex, *indices)

    def _make_arrays(self) -> None:
        """Turns each input that is read at a vertex into an array of three.

        Its plain reads then take the first vertex.
        """
        module, code = self.module, self._code
        uint = module.intern(Op.TypeInt, 32, 0)
        for load in (load for load, (variable, _) in self._loads.items() if variable in self._per_vertex):
            plain = code.results[load]
            plain.operands[2] = self._at_vertex(plain, load, module.intern(Op.Constant, uint, 0))
        code.commit()
        chains = {id(use.instruction) for each in self._per_vertex for use in self._accesses[each] if use.makes_pointer}
        module.body[:] = (each for each in module.body if id(each) not in chains)
        for variable in sorted(self._per_vertex):
            three = module.add(Op.TypeArray, module.pointee(variable), module.intern(Op.Constant, uint, 3))
            module[variable].operands[0] = module.intern(Op.TypePointer, StorageClass.Input, three)
            module.move_last(variable)
            module.decorated(variable)[Decoration.PerVertexKHR] = []
            declare(module, Capability.FragmentBarycentricKHR)


def _fault(position: Position) -> ShaderFault:
    if position is Position.VERTEX:
        return ShaderFault("GetAttributeAtVertex needs a nointerpolation input itself, not a value computed from one")
    return ShaderFault(
        "an EvaluateAttribute function needs an input of the pixel stage itself, not a value computed from one"
    )
