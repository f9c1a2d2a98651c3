"""The encoder's guess at which operands of an instruction are ids. Most instructions have nothing else."""

from cooker.spirv.enums import Op

# How many ids an instruction starts with, where only literals follow.
_LEADING_IDS: dict[int, int] = {
    **dict.fromkeys((Op.Capability, Op.Extension, Op.MemoryModel, Op.Source, Op.SourceContinued), 0),
    **dict.fromkeys((Op.Name, Op.MemberName, Op.String, Op.Line, Op.ExtInstImport, Op.ExecutionMode), 1),
    **dict.fromkeys((Op.Decorate, Op.MemberDecorate, Op.TypeInt, Op.TypeFloat, Op.SelectionMerge), 1),
    **dict.fromkeys((Op.TypeVector, Op.TypeMatrix, Op.TypeImage, Op.Constant, Op.SpecConstant), 2),
    **{Op.LoopMerge: 2, Op.Store: 2, Op.Load: 3, Op.CompositeExtract: 3, Op.ArrayLength: 3},
    **{Op.CompositeInsert: 4, Op.VectorShuffle: 4},
}
# Where an instruction has its one literal.
_LITERAL: dict[int, int] = {
    **{Op.TypePointer: 1, Op.Function: 2, Op.Variable: 2, Op.ExtInst: 3, Op.ImageWrite: 3},
    **dict.fromkeys((Op.ImageSampleImplicitLod, Op.ImageSampleExplicitLod, Op.ImageFetch, Op.ImageRead), 4),
    **dict.fromkeys((Op.ImageSampleDrefImplicitLod, Op.ImageSampleDrefExplicitLod), 5),
    **dict.fromkeys((Op.ImageGather, Op.ImageDrefGather), 5),
}
_ENTRY_NAME = 0b11101  # the model, and up to three words of a name


def id_mask(op: int, operands: int) -> int:
    """Returns a mask in which bit n is set if operand n counts as an id."""
    everything = (1 << operands) - 1
    if op in _LEADING_IDS:
        return everything & (1 << _LEADING_IDS[op]) - 1
    if op in _LITERAL:
        return everything & ~(1 << _LITERAL[op])
    return everything & ~_ENTRY_NAME if op == Op.EntryPoint else everything
