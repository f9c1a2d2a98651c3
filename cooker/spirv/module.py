"""A SPIR-V module, open for reading and editing."""

from array import array
from collections.abc import Iterable, Iterator
from functools import cached_property

from msgspec import Struct

from cooker.base.notes import ShaderFault
from cooker.spirv.enums import MAGIC, Decoration, Op

HEADER_WORDS = 5
WHOLE = -1  # in place of a member's index

_SETUP = {Op.ExtInstImport, Op.MemoryModel}
_MODES = {Op.ExecutionMode, Op.ExecutionModeId}
_SOURCES = {Op.String, Op.Source, Op.SourceContinued, Op.SourceExtension}
_WITHOUT_RESULT = {Op.Line, Op.NoLine, Op.TypeForwardPointer}
_WITH_TYPE = {
    Op.Undef,
    Op.ExtInst,
    Op.ExtInstWithForwardRefsKHR,
    Op.Variable,
    *range(Op.ConstantTrue, Op.SpecConstantOp + 1),
}
_DECORATE = {Op.Decorate, Op.DecorateId, Op.DecorateString}
_MEMBER_DECORATE = {Op.MemberDecorate, Op.MemberDecorateString}
_BEFORE_THE_GLOBALS = {*_SETUP, *_MODES, *_SOURCES, *_DECORATE, *_MEMBER_DECORATE, Op.MemberName, Op.ModuleProcessed}
_BEFORE_THE_GLOBALS |= {Op.Capability, Op.Extension, Op.EntryPoint}
_DAMAGED = "the SPIR-V module is cut short or damaged"
_STRING_DECORATIONS = {Decoration.UserSemantic, Decoration.UserTypeGOOGLE}
_ID_DECORATIONS = {Decoration.CounterBuffer, Decoration.UniformId}


class Instruction(Struct, gc=False):
    op: int
    operands: list[int]


class Entry(Struct):
    model: int
    function: int
    name: str
    interface: list[int]


class Module:
    """The sections before the functions are parsed at once, and the functions when `body` is first used."""

    def __init__(self, spirv: bytes, local_names: bool = True) -> None:
        """Most names are those of functions and their variables. Only a debugger needs them."""
        words = to_words(spirv)
        self._header = words[:HEADER_WORDS]
        self.capabilities: list[int] = []
        self.extensions: list[str] = []
        self.setup: list[Instruction] = []
        self.entry_points: list[Entry] = []
        self.modes: list[Instruction] = []
        self.sources: list[Instruction] = []
        self.names: dict[tuple[int, int], str] = {}
        self.decorations: dict[tuple[int, int], dict[int, list[int]]] = {}
        self.globals: list[Instruction] = []
        self._defined: dict[int, Instruction] = {}

        at, function, name = HEADER_WORDS, int(Op.Function), int(Op.Name)
        names = []
        while at < len(words) and (op := words[at] & 0xFFFF) != function:
            start, at = at, at + (words[at] >> 16)
            if not start < at <= len(words):
                raise ShaderFault(_DAMAGED)
            if op == name:
                names.append((words[start + 1], spirv[4 * start + 8 : 4 * at]))
            elif op in _BEFORE_THE_GLOBALS:
                self._file(Instruction(op, words[start + 1 : at]))
            else:
                self._define(Instruction(op, words[start + 1 : at]))
        self._body_bytes = spirv[4 * at :]
        kept = ((target, text) for target, text in names if local_names or target in self._defined)
        self.names = {(target, WHOLE): _decode(text) for target, text in kept} | self.names

    @cached_property
    def body(self) -> list[Instruction]:
        return list(instructions(array("I", self._body_bytes).tolist()))

    @property
    def entry(self) -> Entry:
        return self.entry_points[0]

    @property
    def version(self) -> tuple[int, int]:
        return self._header[1] >> 16, self._header[1] >> 8 & 0xFF

    def __getitem__(self, result: int) -> Instruction:
        """The type, constant or global variable with this id."""
        return self._defined[result]

    def __contains__(self, result: int) -> bool:
        return result in self._defined

    def new_id(self) -> int:
        self._header[3] += 1
        return self._header[3] - 1

    def name(self, target: int, member: int = WHOLE) -> str:
        return self.names.get((target, member), "")

    def decorated(self, target: int, member: int = WHOLE) -> dict[int, list[int]]:
        """Its decorations, each with its operands. Changing the result changes the module."""
        return self.decorations.setdefault((target, member), {})

    def decoration(self, target: int, kind: Decoration, member: int = WHOLE) -> int | None:
        """The first operand of a decoration."""
        operands = self.decorations.get((target, member), {}).get(kind)
        return operands[0] if operands else None

    def undecorate(self, *kinds: Decoration) -> None:
        for decorations in self.decorations.values():
            for kind in kinds:
                decorations.pop(kind, None)

    def mode(self, *kinds: int) -> list[int] | None:
        """The first of these execution modes that is set, followed by its operands."""
        return next((mode.operands[1:] for mode in self.modes if mode.operands[1] in kinds), None)

    def variables(self, *storage: int) -> list[int]:
        found = (each.operands for each in self.globals if each.op == Op.Variable)
        return [operands[1] for operands in found if operands[2] in storage]

    def pointee(self, variable: int) -> int:
        return self[self[variable].operands[0]].operands[2]

    def integer(self, result: int) -> int | None:
        """The value of an id, if it is a plain constant."""
        found = self._defined.get(result)
        if found and found.op == Op.ConstantNull:
            return 0
        return found.operands[2] if found and found.op == Op.Constant else None

    def add(self, op: Op, *operands: int) -> int:
        """Defines a type, a constant or a variable. The operands leave out its new id."""
        result = self.new_id()
        at = int(op in _WITH_TYPE)
        self._define(Instruction(op, [*operands[:at], result, *operands[at:]]))
        return result

    def intern(self, op: Op, *operands: int) -> int:
        """As `add`, unless an equal definition exists."""
        at, wanted = int(op in _WITH_TYPE), list(operands)
        for each in self.globals:
            if each.op == op and each.operands[:at] + each.operands[at + 1 :] == wanted:
                return each.operands[at]
        return self.add(op, *operands)

    def move_last(self, variable: int) -> None:
        """A definition must follow all that it refers to."""
        self.globals.remove(self[variable])
        self.globals.append(self[variable])

    def remove(self, results: set[int]) -> None:
        """Of global definitions, with their names and decorations."""
        gone = {id(self._defined.pop(result)) for result in results}
        self.globals = [each for each in self.globals if id(each) not in gone]
        self.names = {key: name for key, name in self.names.items() if key[0] not in results}
        self.decorations = {key: each for key, each in self.decorations.items() if key[0] not in results}

    def require(self, capability: int, extension: str | None = None) -> None:
        if capability not in self.capabilities:
            self.capabilities.append(capability)
        if extension and extension not in self.extensions:
            self.extensions.append(extension)

    def forgo(self, capability: int, extension: str) -> None:
        self.capabilities = [each for each in self.capabilities if each != capability]
        self.extensions = [each for each in self.extensions if each != extension]

    def to_bytes(self) -> bytes:
        words = list(self._header)
        for op, operands in self._declarations():
            words += [len(operands) + 1 << 16 | op, *operands]
        parsed = "body" in self.__dict__
        for each in (*self.globals, *self.body) if parsed else self.globals:
            words.append(len(each.operands) + 1 << 16 | each.op)
            words += each.operands
        return array("I", words).tobytes() + (b"" if parsed else self._body_bytes)

    def _file(self, instruction: Instruction) -> None:
        op, operands = instruction.op, instruction.operands
        if op in _DECORATE:
            self.decorated(operands[0])[operands[1]] = operands[2:]
        elif op in _MEMBER_DECORATE:
            self.decorated(operands[0], operands[1])[operands[2]] = operands[3:]
        elif op == Op.MemberName:
            self.names[operands[0], operands[1]] = to_text(operands[2:])
        elif op == Op.Capability:
            self.capabilities.append(operands[0])
        elif op == Op.Extension:
            self.extensions.append(to_text(operands))
        elif op == Op.EntryPoint:
            name_end = next(at for at in range(2, len(operands)) if operands[at] >> 24 == 0) + 1
            self.entry_points.append(Entry(operands[0], operands[1], to_text(operands[2:]), operands[name_end:]))
        elif op in _SETUP or op in _MODES or op in _SOURCES:
            (self.setup if op in _SETUP else self.modes if op in _MODES else self.sources).append(instruction)

    def _define(self, instruction: Instruction) -> None:
        self.globals.append(instruction)
        if instruction.op not in _WITHOUT_RESULT:
            self._defined[instruction.operands[instruction.op in _WITH_TYPE]] = instruction

    def _declarations(self) -> Iterator[tuple[int, list[int]]]:
        yield from ((Op.Capability, [capability]) for capability in self.capabilities)
        yield from ((Op.Extension, from_text(extension)) for extension in self.extensions)
        yield from ((each.op, each.operands) for each in self.setup)
        for entry in self.entry_points:
            yield Op.EntryPoint, [entry.model, entry.function, *from_text(entry.name), *entry.interface]
        yield from ((each.op, each.operands) for each in (*self.modes, *self.sources))
        for (target, member), name in self.names.items():
            op, prefix = (Op.Name, [target]) if member == WHOLE else (Op.MemberName, [target, member])
            yield op, prefix + from_text(name)
        for (target, member), decorations in self.decorations.items():
            for kind, operands in decorations.items():
                is_text = kind in _STRING_DECORATIONS
                if member != WHOLE:
                    yield Op.MemberDecorateString if is_text else Op.MemberDecorate, [target, member, kind, *operands]
                else:
                    op = Op.DecorateString if is_text else Op.DecorateId if kind in _ID_DECORATIONS else Op.Decorate
                    yield op, [target, kind, *operands]


def to_words(spirv: bytes) -> list[int]:
    words = array("I", spirv if len(spirv) % 4 == 0 else b"").tolist()
    if len(words) < HEADER_WORDS or words[0] != MAGIC:
        raise ShaderFault("this is not a little-endian SPIR-V module")
    return words


def instructions(words: list[int]) -> Iterator[Instruction]:
    at, end = 0, len(words)
    while at < end:
        first = words[at]
        following = at + (first >> 16)
        if not at < following <= end:
            raise ShaderFault(_DAMAGED)
        yield Instruction(first & 0xFFFF, words[at + 1 : following])
        at = following


def to_text(words: Iterable[int]) -> str:
    return _decode(array("I", words).tobytes())


def _decode(data: bytes) -> str:
    return data.partition(b"\0")[0].decode(errors="replace")


def from_text(text: str) -> list[int]:
    data = text.encode()
    return array("I", data + bytes(4 - len(data) % 4)).tolist()
