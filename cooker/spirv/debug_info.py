"""Edits NonSemantic.Shader.DebugInfo, with which a debugger steps through the source and shows its variables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from cooker.spirv.code import Code
from cooker.spirv.enums import DEBUG_PLACES, DebugOp, Op, StorageClass
from cooker.spirv.module import Instruction, Module, from_text, to_text

NAME = "NonSemantic.Shader.DebugInfo.100"
CHARACTERS_PER_INSTRUCTION = 60_000  # this many fit in one instruction, even at four bytes each

# A debug instruction's own operands start here, after the type, the result, the set and the instruction's number.
_FIRST = 4
_CALLS = (Op.ExtInst, Op.ExtInstWithForwardRefsKHR)
_GLOBALS_VARIABLE = _FIRST + 7


def find_set(module: Module) -> int | None:
    imports = (each.operands for each in module.setup if each.op == Op.ExtInstImport)
    return next((each[0] for each in imports if to_text(each[1:]) == NAME), None)


class DebugInfo:
    """Finds and creates a module's debug instructions. Each number in such an instruction is the id of a constant."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.set = find_set(module) or self._import()
        self.void, self._uint = module.intern(Op.TypeVoid), module.intern(Op.TypeInt, 32, 0)
        self._numbers: dict[int, int] = {}
        self._strings: dict[str, int] = {}

    def among(self, instructions: Iterable[Instruction], *ops: int) -> list[Instruction]:
        ours = (each for each in instructions if each.op in _CALLS and each.operands[2] == self.set)
        return [each for each in ours if not ops or each.operands[3] in ops]

    def number(self, value: int) -> int:
        if value not in self._numbers:
            self._numbers[value] = self.module.add(Op.Constant, self._uint, value)
        return self._numbers[value]

    def string(self, text: str) -> int:
        if text not in self._strings:
            self._strings[text] = self.module.new_id()
            self.module.sources.insert(0, Instruction(Op.String, [self._strings[text], *from_text(text)]))
        return self._strings[text]

    def define(self, op: DebugOp, *operands: int) -> int:
        return self.module.add(Op.ExtInst, self.void, self.set, op, *operands)

    def in_code(self, op: DebugOp, *operands: int) -> Instruction:
        return Instruction(Op.ExtInst, [self.void, self.module.new_id(), self.set, op, *operands])

    def move_last(self, instructions: Sequence[Instruction]) -> None:
        """Moves the instructions to the end of the globals, so that they follow all that they refer to."""
        moved = set(map(id, instructions))
        self.module.globals[:] = [*(each for each in self.module.globals if id(each) not in moved), *instructions]

    def _import(self) -> int:
        self.module.setup.insert(0, Instruction(Op.ExtInstImport, [set_id := self.module.new_id(), *from_text(NAME)]))
        if self.module.version < (1, 6):
            self.module.extensions.append("SPV_KHR_non_semantic_info")
        return set_id


def move_to_sources(module: Module, origins: Sequence[tuple[str, int]], texts: Mapping[str, str]) -> None:
    """Makes the debug instructions refer to the real files and lines.

    The compiler saw one token on each line. `origins` has each token's real file and line, and `texts` has each file's
    text.
    """
    info = DebugInfo(module)
    _look_through_references(info)
    described = info.among(module.globals)
    units = info.among(described, DebugOp.CompilationUnit)
    seen = {each.operands[_FIRST + 2] for each in units}  # any other source is the compiler's own library
    names = dict.fromkeys([*texts, *(name for name, _ in origins)])
    sources = {name: _source(info, name, texts.get(name)) for name in names}

    def origin(line: int) -> tuple[str, int]:
        return origins[min(max((module.integer(line) or 1) - 1, 0), len(origins) - 1)]

    for each in (*described, *info.among(module.body)):
        source, lines, columns = (
            [_FIRST + at for at in positions] for positions in DEBUG_PLACES.get(each.operands[3], ((), (), ()))
        )
        if (source or lines) and seen.issuperset(each.operands[at] for at in source):
            name, line = origin(each.operands[lines[0]]) if lines else (next(iter(sources)), 0)
            for places, value in ((source, sources[name]), (lines, info.number(line)), (columns, info.number(0))):
                for at in places:
                    each.operands[at] = value
    dropped = {each.operands[1] for each in _with_continuations(described, seen)}
    texts_dropped = {operand for result in dropped for operand in module[result].operands[_FIRST:]}
    module.remove(dropped)
    info.move_last([each for each in described if each.operands[1] not in dropped])
    texts_dropped -= {operand for each in info.among(module.globals) for operand in each.operands[_FIRST:]}
    module.sources = [each for each in module.sources if each.op != Op.String or each.operands[0] not in texts_dropped]


def settle(module: Module) -> None:
    """Repairs the debug instructions after the cooker's edits have moved and replaced variables.

    It also adds an OpLine for each DebugLine, since some tools read only OpLine.
    """
    info, known = DebugInfo(module), Code(module).results
    described = info.among(module.globals)
    for each in info.among(described, DebugOp.GlobalVariable):
        if each.operands[_GLOBALS_VARIABLE] not in module:
            each.operands[_GLOBALS_VARIABLE] = info.define(DebugOp.InfoNone)
    info.move_last(described)

    body = []
    for each in module.body:
        op = each.operands[3] if each.op in _CALLS and each.operands[2] == info.set else None
        if op == DebugOp.Line:
            source, line = each.operands[_FIRST : _FIRST + 2]
            body.append(Instruction(Op.Line, [module[source].operands[_FIRST], module.integer(line) or 0, 0]))
        subject = known.get(each.operands[_FIRST + 1]) if op in (DebugOp.Declare, DebugOp.Value) else each
        if op == DebugOp.Value and not all(index in module for index in each.operands[_FIRST + 3 :]):
            continue  # inlining an argument such as `a[i]` leaves a computed index, which the validator refuses
        # An inlined `inout` parameter can be a part of a variable, which DebugDeclare cannot name.
        if subject and (op != DebugOp.Declare or subject.op in (Op.Variable, Op.FunctionParameter)):
            body.append(each)
    module.body[:] = body


def _look_through_references(info: DebugInfo) -> None:
    """Replaces each pointer type in the debug information with the type that it points to, except for addresses.

    Slang describes an `inout` parameter as a pointer, which validation layers from before 2024 refuse.
    """
    pointers = (each.operands for each in info.among(info.module.globals, DebugOp.TypePointer))
    bases = {
        each[1]: each[_FIRST]
        for each in pointers
        if info.module.integer(each[_FIRST + 1]) != StorageClass.PhysicalStorageBuffer
    }
    if bases:
        for each in info.among(info.module.globals):
            each.operands[_FIRST:] = [bases.get(operand, operand) for operand in each.operands[_FIRST:]]
    info.module.remove(set(bases))


def _source(info: DebugInfo, name: str, text: str | None) -> int:
    starts = range(0, len(text or ""), CHARACTERS_PER_INSTRUCTION)
    parts = [info.string(text[at : at + CHARACTERS_PER_INSTRUCTION]) for at in starts if text]
    source = info.define(DebugOp.Source, info.string(name), *parts[:1])
    for part in parts[1:]:
        info.define(DebugOp.SourceContinued, part)
    return source


def _with_continuations(described: list[Instruction], sources: set[int]) -> Iterator[Instruction]:
    is_chosen = False
    for each in described:
        is_chosen = each.operands[1] in sources or (is_chosen and each.operands[3] == DebugOp.SourceContinued)
        if is_chosen:
            yield each
