"""`GetAttributeAtVertex`, which glslang lacks.

Its argument is an input that has passed through our wrapper and any number of calls. Once those are inlined, the
instructions between that input and the argument are repeated for the vertex that is asked for.
"""

from cooker.base.notes import ShaderFault
from cooker.spirv.accesses import find_accesses
from cooker.spirv.code import Code
from cooker.spirv.enums import Capability, Decoration, Op, StorageClass
from cooker.spirv.module import Instruction, Module
from cooker.spirv.tools import after_passes

AT_VERTEX = Op.SubgroupReadInvocationKHR  # stands in: it takes a value and an index, and the optimizer leaves it alone

# The instructions that may lie between, each with its operands that are values.
_REPEATABLE: dict[int, slice] = {
    **dict.fromkeys((Op.CompositeExtract, Op.VectorExtractDynamic, Op.CopyObject, Op.Bitcast), slice(2, 3)),
    **dict.fromkeys((Op.VectorShuffle, Op.CompositeInsert, Op.INotEqual), slice(2, 4)),
    Op.CompositeConstruct: slice(2, None),
}


def read_per_vertex(spirv: bytes, vulkan_minor: int) -> bytes:
    module = Module(after_passes(spirv, ["--legalize-hlsl"], vulkan_minor))
    code, accesses = Code(module), find_accesses(module)
    loads = {
        use.instruction.operands[1]: (variable, use.indices)
        for variable in module.variables(StorageClass.Input)
        if Decoration.Flat in module.decorated(variable) and Decoration.Location in module.decorated(variable)
        for use in accesses[variable]
        if use.instruction.op == Op.Load
    }
    per_vertex = set()

    def pointer(user: Instruction, load: int, vertex: int) -> int:
        type_id = module.intern(Op.TypePointer, StorageClass.Input, code.type_of(load))
        return code.before(user, Op.AccessChain, type_id, loads[load][0], vertex, *loads[load][1])

    def at_vertex(user: Instruction, value: int, vertex: int) -> int:
        if value in module:
            return value
        if value in loads:
            per_vertex.add(loads[value][0])
            return code.before(user, Op.Load, code.type_of(value), pointer(user, value, vertex))
        if not (where := _REPEATABLE.get(code.results[value].op)):
            raise ShaderFault("GetAttributeAtVertex needs a nointerpolation input, unchanged")
        operands = list(code.results[value].operands)
        operands[where] = [at_vertex(user, each, vertex) for each in operands[where]]
        return code.before(user, Op(code.results[value].op), operands[0], *operands[2:])

    for each in code.all(AT_VERTEX):
        each.op, each.operands[2:] = Op.CopyObject, [at_vertex(each, *each.operands[2:])]
    uint = module.intern(Op.TypeInt, 32, 0)
    for load in (load for load, (variable, _) in loads.items() if variable in per_vertex):
        code.results[load].operands[2] = pointer(code.results[load], load, module.intern(Op.Constant, uint, 0))
    code.commit()
    chains = {id(use.instruction) for variable in per_vertex for use in accesses[variable] if use.makes_pointer}
    module.body[:] = (each for each in module.body if id(each) not in chains)
    for variable in sorted(per_vertex):
        three = module.add(Op.TypeArray, module.pointee(variable), module.intern(Op.Constant, uint, 3))
        module[variable].operands[0] = module.intern(Op.TypePointer, StorageClass.Input, three)
        module.move_last(variable)
        module.decorated(variable)[Decoration.PerVertexKHR] = []
        module.require(Capability.FragmentBarycentricKHR, "SPV_KHR_fragment_shader_barycentric")
    return module.to_bytes()
