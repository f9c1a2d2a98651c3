"""Holds the repairs that must see the instructions as DXC first writes them, before any pass has changed them."""

from cooker.sdk.spirv import Code, Instruction, Op

_NEGATIONS = 4
MARK = ("(-" * _NEGATIONS + "(", ")" * (_NEGATIONS + 1))
"""The text before and after a marked integer. It changes neither the value nor the type, and no one writes it."""

_PARTS = (Op.CompositeExtract, Op.CompositeConstruct, Op.VectorShuffle)
_DEVICE_SCOPE, _RELAXED = 1, 0
_HALF_A_WORD = 0xFFFF


def convert_whole_integers(code: Code) -> None:
    """Makes a conversion to a float use the whole integer, where DXC cuts it first and the source does not ask to."""
    for each in code.all(Op.ConvertSToF, Op.ConvertUToF):
        cut = _made_by(code, each.operands[2], Op.SConvert, Op.UConvert)
        if cut and (_is_marked(code, cut.operands[2]) or _is_an_out_argument(code, cut.operands[2])):
            each.operands[2] = cut.operands[2]


def _is_marked(code: Code, value: int) -> bool:
    """Returns whether the value comes from the negations of `MARK`.

    It looks through extractions, since DXC takes a matrix apart for each negation, and a vector for a list of numbers.
    """
    for _ in range(_NEGATIONS):
        while part := _made_by(code, value, *_PARTS):
            value = part.operands[2]
        if not (negation := _made_by(code, value, Op.SNegate)):
            return False
        value = negation.operands[2]
    return True


def _is_an_out_argument(code: Code, value: int) -> bool:
    """Returns whether the value is read back from an `out` argument.

    DXC makes a variable for each argument, and only the caller loads from that variable.
    """
    load = _made_by(code, value, Op.Load)
    return bool(load and code.module.name(load.operands[2]).startswith("param.var."))


def store_halves_atomically(code: Code) -> None:
    """Turns each 16-bit store to a byte address buffer into two atomic operations, which touch only their half.

    DXC loads, changes and stores the whole word. That undoes what another thread stores to the other half in between.
    """
    module = code.module
    for store in code.all(Op.Store):
        pointer, value = store.operands[:2]
        merged = _made_by(code, value, Op.BitwiseOr)
        kept = merged and _made_by(code, merged.operands[2], Op.BitwiseAnd)
        load = kept and _made_by(code, kept.operands[2], Op.Load)
        mask = kept and _made_by(code, kept.operands[3], Op.ShiftLeftLogical)
        if not (merged and load and mask and load.operands[2] == pointer):
            continue
        word = merged.operands[0]
        if module.integer(mask.operands[2]) == _HALF_A_WORD:
            where = pointer, code.constant(word, _DEVICE_SCOPE), module.intern(Op.Constant, word, _RELAXED)
            code.before(store, Op.AtomicAnd, word, *where, mask.operands[1])
            store.op, store.operands = Op.AtomicOr, [word, module.new_id(), *where, merged.operands[3]]
    code.commit()


def _made_by(code: Code, value: int, *ops: int) -> Instruction | None:
    source = code.results.get(value)
    return source if source and source.op in ops else None
