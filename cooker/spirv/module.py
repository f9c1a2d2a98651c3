"""Parses a SPIR-V module so that it can be read and edited, and writes it back."""

from array import array
from collections.abc import Iterable, Iterator
from functools import cached_property

from msgspec import Struct

from cooker import _native
from cooker.base.notes import ShaderFault
from cooker.spirv.enums import MAGIC, Decoration, Op

HEADER_WORDS = 5
MAX_PARTS = 0xFFFF - 3  # a composite is one instruction, so it has at most this many parts
WHOLE = -1  # this stands for a member's index where the whole id is meant

_FAR = 256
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
_BEFORE_THE_GLOBALS = {*_SETUP, *_MODES, *_SOURCES, Op.Capability, Op.Extension, Op.EntryPoint, Op.ModuleProcessed}
_DAMAGED = "the SPIR-V module is cut short or damaged"


class Instruction(Struct, gc=False):
    op: int
    operands: list[int]


class Entry(Struct):
    model: int
    function: int
    name: str
    interface: list[int]


class Module:
    """An editable SPIR-V module.

    The sections before the functions are parsed at once. The functions are parsed when `body` is first used.
    """

    def __init__(self, spirv: bytes, local_names: bool = True) -> None:
        """Parses a module. Without `local_names`, it drops the names of functions and their variables.

        Those are most of a module's names, and only a debugger needs them.
        """
        self._header = _read_header(spirv)
        self.capabilities: list[int] = []
        self.extensions: list[str] = []
        self.setup: list[Instruction] = []
        self.entry_points: list[Entry] = []
        self.modes: list[Instruction] = []
        self.sources: list[Instruction] = []
        self.globals: list[Instruction] = []

        code = spirv[4 * HEADER_WORDS :]
        try:
            self.names, self.decorations, declarations, size = _native.read_declarations(code, Instruction)
        except ValueError:
            raise ShaderFault(_DAMAGED) from None
        self._body_bytes = code[size:]
        for each in declarations:
            if each.op in _BEFORE_THE_GLOBALS:
                self._file(each)
            else:
                self.globals.append(each)
        self._defined = {
            each.operands[each.op in _WITH_TYPE]: each for each in self.globals if each.op not in _WITHOUT_RESULT
        }
        if not local_names:
            self.names = {key: name for key, name in self.names.items() if key[0] in self._defined}

    @cached_property
    def body(self) -> list[Instruction]:
        try:
            return _native.read_instructions(self._body_bytes, Instruction)
        except ValueError:
            raise ShaderFault(_DAMAGED) from None

    def in_body(self, *ops: int) -> list[Instruction]:
        return _native.with_ops(self.body, ops)

    def in_globals(self, *ops: int) -> list[Instruction]:
        return _native.with_ops(self.globals, ops)

    @property
    def entry(self) -> Entry:
        return self.entry_points[0]

    @property
    def version(self) -> tuple[int, int]:
        return self._header[1] >> 16, self._header[1] >> 8 & 0xFF

    def __getitem__(self, result: int) -> Instruction:
        """Returns the instruction that defines the type, constant or global variable with this id."""
        return self._defined[result]

    def __contains__(self, result: int) -> bool:
        return result in self._defined

    def new_id(self) -> int:
        self._header[3] += 1
        return self._header[3] - 1

    def skip_ids(self) -> None:
        """Leaves a gap in the ids. Call it before adding code in the middle of a function.

        A bundle's compact encoding copes with new ids in such a place only if they are far from the ids around them.
        """
        self._header[3] += _FAR

    def name(self, target: int, member: int = WHOLE) -> str:
        return self.names.get((target, member), "")

    def decorated(self, target: int, member: int = WHOLE) -> dict[int, list[int]]:
        """Returns the decorations of an id or a member, with their operands. Changing the result changes the module."""
        return self.decorations.setdefault((target, member), {})

    def decoration(self, target: int, kind: Decoration, member: int = WHOLE) -> int | None:
        """Returns the first operand of a decoration, or None if the decoration is absent or has no operands."""
        operands = self.decorations.get((target, member), {}).get(kind)
        return operands[0] if operands else None

    def undecorate(self, *kinds: Decoration) -> None:
        for decorations in self.decorations.values():
            for kind in kinds:
                decorations.pop(kind, None)

    def mode(self, *kinds: int) -> list[int] | None:
        """Returns the first of these execution modes that the module sets, followed by its operands, or None."""
        return next((mode.operands[1:] for mode in self.modes if mode.operands[1] in kinds), None)

    def variables(self, *storage: int) -> list[int]:
        return [each.operands[1] for each in self.in_globals(Op.Variable) if each.operands[2] in storage]

    def pointee(self, variable: int) -> int:
        return self[self[variable].operands[0]].operands[2]

    def integer(self, result: int) -> int | None:
        """Returns the value of a plain constant, or None if the id is anything else."""
        definition = self._defined.get(result)
        if definition and definition.op == Op.ConstantNull:
            return 0
        return definition.operands[2] if definition and definition.op == Op.Constant else None

    def add(self, op: Op, *operands: int) -> int:
        """Defines a type, a constant or a variable, and returns its new id. `operands` must leave that id out."""
        result = self.new_id()
        at = int(op in _WITH_TYPE)
        self._defined[result] = Instruction(op, [*operands[:at], result, *operands[at:]])
        self.globals.append(self._defined[result])
        return result

    def intern(self, op: Op, *operands: int) -> int:
        """Returns the id of an equal definition if the module has one, and otherwise defines it as `add` does."""
        at, wanted = int(op in _WITH_TYPE), list(operands)
        for each in self.in_globals(op):
            if each.operands[:at] + each.operands[at + 1 :] == wanted:
                return each.operands[at]
        return self.add(op, *operands)

    def move_last(self, variable: int) -> None:
        """Moves a global variable to the end of the globals, since a definition must follow all that it refers to."""
        self.globals.remove(self[variable])
        self.globals.append(self[variable])

    def remove(self, results: set[int]) -> None:
        """Removes global definitions, together with their names and decorations."""
        gone = {id(self._defined.pop(result)) for result in results}
        self.globals = [each for each in self.globals if id(each) not in gone]
        self.remove_annotations(results)

    def remove_annotations(self, results: set[int]) -> None:
        self.names = {key: name for key, name in self.names.items() if key[0] not in results}
        self.decorations = {key: each for key, each in self.decorations.items() if key[0] not in results}

    def glsl_functions(self) -> int:
        """Returns the id of the GLSL.std.450 instruction set, which it imports if need be."""
        name = from_text("GLSL.std.450")
        if imported := next((each for each in self.setup if each.operands[1:] == name), None):
            return imported.operands[0]
        self.setup.insert(0, Instruction(Op.ExtInstImport, [self.new_id(), *name]))
        return self.setup[0].operands[0]

    def require(self, capability: int, extension: str | None = None) -> None:
        if capability not in self.capabilities:
            self.capabilities.append(capability)
        if extension:
            self.require_extension(extension)

    def require_extension(self, extension: str) -> None:
        if extension not in self.extensions:
            self.extensions.append(extension)

    def forgo(self, capability: int, extension: str) -> None:
        """Removes a capability and its extension from the module, if it declares them."""
        self.capabilities = [each for each in self.capabilities if each != capability]
        self.extensions = [each for each in self.extensions if each != extension]

    def to_bytes(self) -> bytes:
        parts = (
            array("I", self._header).tobytes(),
            _native.write_instructions(list(self._first_sections())),
            _native.write_annotations(self.names, self.decorations),
            _native.write_instructions(self.globals),
            _native.write_instructions(self.body) if "body" in self.__dict__ else self._body_bytes,
        )
        return b"".join(parts)

    def _file(self, instruction: Instruction) -> None:
        op, operands = instruction.op, instruction.operands
        if op == Op.Capability:
            self.capabilities.append(operands[0])
        elif op == Op.Extension:
            self.extensions.append(to_text(operands))
        elif op == Op.EntryPoint:
            name_end = next(at for at in range(2, len(operands)) if operands[at] >> 24 == 0) + 1
            self.entry_points.append(Entry(operands[0], operands[1], to_text(operands[2:]), operands[name_end:]))
        elif op in _SETUP or op in _MODES or op in _SOURCES:
            (self.setup if op in _SETUP else self.modes if op in _MODES else self.sources).append(instruction)

    def _first_sections(self) -> Iterator[Instruction]:
        yield from (Instruction(Op.Capability, [capability]) for capability in self.capabilities)
        yield from (Instruction(Op.Extension, from_text(extension)) for extension in self.extensions)
        yield from self.setup
        for entry in self.entry_points:
            yield Instruction(Op.EntryPoint, [entry.model, entry.function, *from_text(entry.name), *entry.interface])
        yield from (*self.modes, *self.sources)


def generator(spirv: bytes) -> int:
    """Returns the number under which Khronos has registered the tool that wrote the module."""
    return _read_header(spirv)[2] >> 16


def to_words(spirv: bytes) -> list[int]:
    return _read_header(spirv) + array("I", spirv[4 * HEADER_WORDS :]).tolist()


def _read_header(spirv: bytes) -> list[int]:
    words = array("I", spirv[: 4 * HEADER_WORDS] if len(spirv) % 4 == 0 else b"").tolist()
    if len(words) < HEADER_WORDS or words[0] != MAGIC:
        raise ShaderFault("this is not a little-endian SPIR-V module")
    return words


def to_text(words: Iterable[int]) -> str:
    return array("I", words).tobytes().partition(b"\0")[0].decode(errors="replace")


def from_text(text: str) -> list[int]:
    data = text.encode()
    return array("I", data + bytes(4 - len(data) % 4)).tolist()
