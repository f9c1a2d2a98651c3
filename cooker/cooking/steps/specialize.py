"""Makes specialization constants of axes, for any compiler.

To the preprocessor such an axis is a string, which no condition and no `##` takes. After that it is the constant.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from cooker.base.notes import ShaderFault
from cooker.model.constants import SpecializedAxis
from cooker.spirv.enums import Decoration, Op
from cooker.spirv.module import Module

_STAND_IN = re.compile(r'"cooker constant (\w+)"')
_ONE_TOKEN = r"\n[^\]\n]++"


class Specialization(Struct, frozen=True):
    name: str
    id: int
    type: str
    values: tuple[str, ...]

    @classmethod
    def of(cls, axis: SpecializedAxis, values: Sequence[str | None]) -> "Specialization":
        return cls(axis.name, axis.id, axis.type, tuple(filter(None, values)))

    @property
    def has_names(self) -> bool:
        return self.values[0].isidentifier()

    def concerns(self, code: str) -> bool:
        return f"\n{self.name}\n" in code or f"constant_id\n(\n{self.id}\n" in code

    def declaration(self) -> str:
        return (
            f"[[vk::constant_id({self.id})]] const {self.type} {self.name} = {0 if self.has_names else self.values[0]};"
        )

    def macro(self) -> str:
        """Returns what the axis is defined as.

        For an axis of names, each name keeps the meaning that it has in the source.
        """
        stand_in = f'"cooker constant {self.name}"'
        if not self.has_names:
            return stand_in
        choices = (f"{stand_in} == {index} ? {value} : " for index, value in enumerate(self.values))
        return f"({''.join(choices)}{self.values[0]})"

    def expansion(self) -> str:
        """Returns a pattern for what the macro of an axis of names expands to."""
        return rf'\(\s*"cooker constant {self.name}"[^()]*\)'


def with_constants(preprocessed: str) -> str:
    return _STAND_IN.sub(r"\1", preprocessed)


def refuse_in_declarations(code: str, specialized: Sequence[Specialization]) -> None:
    """Raises ShaderFault if a specialized axis gives a size, or if another constant has its id.

    A header has one size for each array and workgroup, and compilers differ in what they make of a size that varies.
    """
    for axis in specialized:
        for token in _uses_as_a_size(code, {axis.name}):
            raise ShaderFault(_as_a_size(axis.name), token)
        if clash := re.search(rf"constant_id\n\(\n{axis.id}\n\)\n\]\n\]\n(?!const\n\w+\n{axis.name}\n)", code):
            message = f"the specialized axis {axis.name} has the constant_id {axis.id}: give yours a lower one"
            raise ShaderFault(message, code.count("\n", 0, clash.start()))


def refuse_in_sizes(module: Module, code: str, specialized: Sequence[Specialization]) -> None:
    """Raises ShaderFault if a specialized axis gives the size of an array or a workgroup through other constants."""
    for axis in specialized:
        derived = {
            target for (target, _), each in module.decorations.items() if each.get(Decoration.SpecId) == [axis.id]
        }
        for each in module.globals:
            operands = each.operands[3:] if each.op == Op.SpecConstantOp else each.operands[2:]
            if each.op in (Op.SpecConstantOp, Op.SpecConstantComposite) and not derived.isdisjoint(operands):
                derived.add(each.operands[1])
        sizes = [each.operands[2] for each in module.globals if each.op == Op.TypeArray]
        sizes += (size for each in module.modes if each.op == Op.ExecutionModeId for size in each.operands[2:])
        sizes += (each for each in derived if Decoration.BuiltIn in module.decorated(each))
        if not derived.isdisjoint(sizes):
            raise ShaderFault(_as_a_size(axis.name), next(_uses_as_a_size(code, _made_from(code, axis.name)), None))


def _as_a_size(name: str) -> str:
    return f"{name} is specialized, so it cannot give the size of an array or a workgroup: use its largest value there"


def _uses_as_a_size(code: str, names: set[str]) -> Iterator[int]:
    """Yields the index of each token at which one of these names gives the size of an array or a workgroup."""
    declared = rf"^(?!(?:return|else|do|case)\n)\w++\n\w++(?:\n\[(?:{_ONE_TOKEN})*+\n\])*?\n\["
    pattern = rf"(?:{declared}|^numthreads\n\()(?:{_ONE_TOKEN})*?\n({'|'.join(names)})$"
    return (code.count("\n", 0, match.start(1)) for match in re.finditer(pattern, code, re.MULTILINE))


def _made_from(code: str, name: str) -> set[str]:
    names = {name}
    for constant, value in re.findall(r"^const\n\w++\n(\w++)\n=\n([^;]*+)", code, re.MULTILINE):
        if not names.isdisjoint(value.split()):
            names.add(constant)
    return names
