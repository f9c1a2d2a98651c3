"""Makes a vertex stage read its matrix attributes as Direct3D does.

DXC reads a row of the matrix from each location. Direct3D reads a column, unless the matrix is row_major.
"""

from collections.abc import Iterator

from cooker.sdk.hlsl import SignatureElement
from cooker.sdk.spirv import Code, Decoration, Instruction, Module, Op, StorageClass, number, to_text

_Shape = tuple[int, int]
"""The rows and columns of a matrix."""


def read_matrices_by_columns(code: Code, signature: list[SignatureElement]) -> None:
    """Turns each matrix input of a vertex stage into an array of its columns, and moves the inputs after it along."""
    module, inputs = code.module, [each for each in signature if not each.output]
    shapes = {f"{each.name}{each.index}": each.matrix for each in inputs if each.matrix}
    if not shapes:
        return
    located = [each for each in module.variables(StorageClass.Input) if Decoration.Location in module.decorated(each)]
    is_pinned, shift = any(each.location is not None for each in inputs), 0
    for variable in sorted(located, key=lambda each: module.decorated(each)[Decoration.Location]):
        decorations = module.decorated(variable)
        decorations[Decoration.Location][0] += 0 if is_pinned else shift
        semantic = to_text(decorations.get(Decoration.UserSemantic, ())).upper()
        if shape := shapes.get(semantic if semantic[-1:].isdigit() else f"{semantic}0"):
            old = module.pointee(variable)
            _transpose(code, variable, shape)
            shift += _locations(module, module.pointee(variable)) - _locations(module, old)
    code.commit()


def _transpose(code: Code, variable: int, shape: _Shape) -> None:
    module, (rows, columns), old = code.module, shape, code.module.pointee(variable)
    scalars = list(_scalars(module, old))
    scalar, count = scalars[0], len(scalars) // rows
    column = module.intern(Op.TypeVector, scalar, rows) if rows > 1 else scalar
    new = module.add(Op.TypeArray, column, module.intern(Op.Constant, module.intern(Op.TypeInt, 32, 0), count))
    module[variable].operands[0] = module.intern(Op.TypePointer, StorageClass.Input, new)
    module.move_last(variable)
    for load in (each for each in code.all(Op.Load) if each.operands[2] == variable):
        loaded = code.before(load, Op.Load, new, variable)
        paths = (
            (first + at, row) if rows > 1 else (first + at,)
            for first in range(0, count, columns)
            for row in range(rows)
            for at in range(columns)
        )
        values = iter([code.before(load, Op.CompositeExtract, scalar, loaded, *path) for path in paths])
        load.op, load.operands[2:] = Op.CopyObject, [_assembled(code, load, old, values)]


def _parts(module: Module, type_id: int) -> list[int]:
    op, operands = module[type_id].op, module[type_id].operands
    if op in (Op.TypeVector, Op.TypeMatrix):
        return [operands[1]] * operands[2]
    return [operands[1]] * (module.integer(operands[2]) or 0) if op == Op.TypeArray else []


def _scalars(module: Module, type_id: int) -> Iterator[int]:
    parts = _parts(module, type_id)
    yield from (each for part in parts for each in _scalars(module, part)) if parts else [type_id]


def _assembled(code: Code, user: Instruction, type_id: int, values: Iterator[int]) -> int:
    parts = [_assembled(code, user, each, values) for each in _parts(code.module, type_id)]
    return code.before(user, Op.CompositeConstruct, type_id, *parts) if parts else next(values)


def _locations(module: Module, type_id: int) -> int:
    if numeric := number(module, type_id):
        return numeric.rows * (2 if numeric.width * numeric.columns > 16 else 1)
    return sum(_locations(module, each) for each in _parts(module, type_id))
