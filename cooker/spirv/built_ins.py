"""Finds, adds and removes the variables of built-ins, and code that uses them."""

from cooker.spirv.enums import BuiltIn, Decoration, Op, StorageClass
from cooker.spirv.module import Instruction, Module


def find_built_in(module: Module, builtin: BuiltIn, storage: StorageClass) -> int | None:
    variables = module.variables(storage)
    return next((each for each in variables if module.decoration(each, Decoration.BuiltIn) == builtin), None)


def has_built_in(module: Module, *builtins: BuiltIn) -> bool:
    """Returns whether the module has one of these built-ins, either as a variable or as a member of a block."""
    kind = Decoration.BuiltIn
    return any(each[kind][0] in builtins for each in module.decorations.values() if kind in each)


def add_built_in(module: Module, builtin: BuiltIn, storage: StorageClass, type_id: int) -> int:
    variable = module.add(Op.Variable, module.intern(Op.TypePointer, storage, type_id), storage)
    module.decorated(variable)[Decoration.BuiltIn] = [builtin]
    module.entry.interface.append(variable)
    return variable


def remove_variable(module: Module, variable: int) -> None:
    """Removes a variable from the module and from its entry point. No code may refer to it any longer."""
    module.remove({variable})
    module.entry.interface[:] = (each for each in module.entry.interface if each != variable)


def run_first(module: Module, instruction: Instruction) -> None:
    """Puts an instruction at the start of the entry point, after its variables."""
    body = module.body
    at = body.index(next(each for each in module.in_body(Op.Function) if each.operands[1] == module.entry.function))
    while body[at].op in (Op.Function, Op.Label, Op.Variable, Op.Line, Op.NoLine):
        at += 1
    body.insert(at, instruction)
