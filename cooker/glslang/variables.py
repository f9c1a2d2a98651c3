"""Describes functions and variables for a debugger, from the names and lines in glslang's SPIR-V.

glslang's own debug information would describe the printed GLSL, with its made-up names and its temporaries.
"""

from collections.abc import Iterator, Mapping

from cooker.glslang.printer import names
from cooker.spirv.debug_info import DebugInfo
from cooker.spirv.enums import DebugEncoding, DebugOp, Op, SourceLanguage, StorageClass
from cooker.spirv.module import Instruction, Module
from cooker.spirv.types import number

_ENCODINGS = {"bool": DebugEncoding.Boolean, "float": DebugEncoding.Float, "int": DebugEncoding.Signed}
_VERSION, _DWARF_VERSION, _STRUCTURE = 1, 4, 1
_PUBLIC, _LOCAL, _DEFINITION = 3, 4, 8  # these are flags of the debug information
# These instructions start a block, and nothing else may stand before them.
_AT_THE_START = (Op.Label, Op.Variable, Op.Phi)
_MERGES = (Op.SelectionMerge, Op.LoopMerge)
# The operands in which a variable can be used first.
_USES = {Op.Store: slice(0, 1), Op.Load: slice(2, 3), Op.AccessChain: slice(2, 3), Op.FunctionCall: slice(3, None)}


def describe_variables(module: Module, printed: Mapping[tuple[int, int], str], code: str) -> None:
    """Adds debug information about the user's functions and variables to the module.

    `printed` has the names that glslang saw, and `code` is the user's code with one token on each line. The module's
    line numbers still count those tokens.
    """
    words = set(code.split("\n"))
    ours = (target for (target, _), name in printed.items() if name != names.original(name))
    describer = _Describer(module, {each for each in ours if module.name(each).rpartition("::")[2] in words})
    module.globals[:] = (each for each in module.globals if each.op not in (Op.Line, Op.NoLine))
    statics, line = set(module.variables(StorageClass.Private)), 1
    functions: list[list[Instruction]] = [[]]
    for instruction in module.body:
        line = instruction.operands[1] if instruction.op == Op.Line else line
        for variable in sorted(statics.intersection(_used_by(instruction))):
            describer.static(variable, line)
            statics.remove(variable)
        functions[-1].append(instruction)
        if instruction.op == Op.FunctionEnd:
            functions.append([])
    module.body[:] = [each for function in functions[:-1] for each in describer.function(function)]


def _used_by(instruction: Instruction) -> list[int]:
    return instruction.operands[_USES[Op(instruction.op)]] if instruction.op in _USES else []


class _Describer:
    def __init__(self, module: Module, users: set[int]) -> None:
        self._module, self._users = module, users
        self._info = info = DebugInfo(module)
        self._source = info.define(DebugOp.Source, info.string("unit"))
        versions = info.number(_VERSION), info.number(_DWARF_VERSION)
        self._unit = info.define(DebugOp.CompilationUnit, *versions, self._source, info.number(SourceLanguage.HLSL))
        self._as_it_is = info.define(DebugOp.Expression)
        self._types: dict[int, tuple[int, int] | None] = {}

    def static(self, variable: int, line: int) -> None:
        info = self._info
        if variable in self._users and (type := self._type(self._module.pointee(variable))):
            name = info.string(self._module.name(variable))
            place = self._place(line)
            info.define(
                DebugOp.GlobalVariable, name, type[0], *place, self._unit, name, variable, info.number(_DEFINITION)
            )

    def function(self, code: list[Instruction]) -> Iterator[Instruction]:
        info, module = self._info, self._module
        function = next(each.operands[1] for each in code if each.op == Op.Function)
        line = next((each.operands[1] for each in code if each.op == Op.Line), 1)
        name, flags = (
            info.string(module.name(function) if function in self._users else module.entry.name),
            info.number(_PUBLIC),
        )
        type = info.define(DebugOp.TypeFunction, flags, info.void)
        scope = info.define(
            DebugOp.Function, name, type, *self._place(line), self._unit, name, flags, info.number(line)
        )
        parameters = [each for each in code if each.op == Op.FunctionParameter]
        opening = [info.in_code(DebugOp.FunctionDefinition, scope, function)]
        for at, instruction in enumerate(parameters, 1):
            opening += self._declare(instruction, scope, line, info.number(at))
        undeclared = {each.operands[1]: each for each in code if each.op == Op.Variable}

        shown, in_block, previous = None, False, Op.Function
        for instruction in code:
            if instruction.op == Op.Line:
                line = instruction.operands[1]
                continue
            if instruction.op == Op.Label:
                shown, in_block = None, True
            elif in_block and instruction.op not in (*_AT_THE_START, Op.FunctionEnd) and previous not in _MERGES:
                if shown is None:
                    yield info.in_code(DebugOp.Scope, scope)
                if shown != line:
                    yield info.in_code(DebugOp.Line, self._source, *map(info.number, (line, line, 0, 0)))
                yield from opening
                shown, opening = line, []
                for used in _used_by(instruction):
                    if used in undeclared:
                        yield from self._declare(undeclared.pop(used), scope, line)
            previous = Op(instruction.op)
            yield instruction

    def _declare(self, variable: Instruction, scope: int, line: int, *position: int) -> list[Instruction]:
        info, (type_id, result, *_) = self._info, variable.operands
        is_pointer = self._module[type_id].op == Op.TypePointer
        if result not in self._users or not (
            type := self._type(self._module[type_id].operands[2] if is_pointer else type_id)
        ):
            return []
        name = info.string(self._module.name(result))
        local = info.define(
            DebugOp.LocalVariable, name, type[0], *self._place(line), scope, info.number(_LOCAL), *position
        )
        return [info.in_code(DebugOp.Declare if is_pointer else DebugOp.Value, local, result, self._as_it_is)]

    def _place(self, line: int) -> tuple[int, int, int]:
        return self._source, self._info.number(line), self._info.number(0)

    def _type(self, type_id: int) -> tuple[int, int] | None:
        """Returns the id of a type's description and the type's size in bits, or None if the type holds a resource."""
        if type_id not in self._types:
            self._types[type_id] = self._new_type(type_id)
        return self._types[type_id]

    def _new_type(self, type_id: int) -> tuple[int, int] | None:
        info, module = self._info, self._module
        op, (_, *parts) = module[type_id].op, module[type_id].operands
        if op == Op.TypeStruct:
            return self._struct(type_id, parts)
        if op in (Op.TypeVector, Op.TypeMatrix, Op.TypeArray):
            count = module.integer(parts[1]) if op == Op.TypeArray else parts[1]
            if not count or not (element := self._type(parts[0])):
                return None
            by_columns = [module.intern(Op.ConstantTrue, module.intern(Op.TypeBool))] if op == Op.TypeMatrix else []
            return info.define(DebugOp[Op(op).name], element[0], info.number(count), *by_columns), element[1] * count
        if not (scalar := number(module, type_id)):
            return None
        numbers = 8 * scalar.width, _ENCODINGS.get(scalar.kind, DebugEncoding.Unsigned), 0
        return info.define(DebugOp.TypeBasic, info.string(scalar.base), *map(info.number, numbers)), numbers[0]

    def _struct(self, type_id: int, parts: list[int]) -> tuple[int, int] | None:
        info, members, bits = self._info, [], 0
        for at, part in enumerate(map(self._type, parts)):
            if not part:
                return None
            name, numbers = info.string(self._module.name(type_id, at)), (bits % 2**32, part[1] % 2**32, _PUBLIC)
            members.append(info.define(DebugOp.TypeMember, name, part[0], *self._place(1), *map(info.number, numbers)))
            bits += part[1]
        name, size = info.string(self._module.name(type_id)), info.number(bits % 2**32)
        head = name, info.number(_STRUCTURE), *self._place(1), self._unit, name, size, info.number(_PUBLIC)
        return info.define(DebugOp.TypeComposite, *head, *members), bits
