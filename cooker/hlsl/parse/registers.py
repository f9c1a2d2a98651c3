"""Reads the annotations `register(...)` and `packoffset(...)`."""

import re

from cooker.base.notes import ShaderFault
from cooker.hlsl.parse.syntax import Attribute, Declarator
from cooker.model.facts import Register

_PACKOFFSET = re.compile(r"c([0-9]{1,5})?(?:\.([xyzwrgba]))?")
_REGISTER = re.compile(r"([a-z])([0-9]{1,10})(?:\[([0-9]{1,10})\])?")
_SPACE = re.compile(r"space([0-9]{1,10})")
_LARGEST = 0xFFFFFFFF


def names_a_register(declarator: Declarator) -> bool:
    """Whether the declarator names a register. A `c` register does not count, since it is an offset."""
    matches = (_REGISTER.fullmatch(text) for each in declarator.annotations for text in _texts(each))
    return any(match and match[1] != "c" for match in matches)


def _texts(annotation: Attribute) -> list[str]:
    return ["".join(argument.words).lower() for argument in annotation.arguments or ()]


def read_registers(declarator: Declarator) -> tuple[list[Register], int]:
    registers, space = [], 0
    for annotation in (each for each in declarator.annotations if each.name == "register"):
        arguments = _texts(annotation)
        for index, text in enumerate(arguments):
            if match := _SPACE.fullmatch(text):
                space = int(match[1])
            elif match := _REGISTER.fullmatch(text):
                registers.append(Register(match[1], int(match[2]) + int(match[3] or 0)))
            elif index or len(arguments) == 1:  # The first of several may be a profile.
                raise ShaderFault(f"'{text}' is neither a register nor a space", declarator.at)
    if max(space, 0, *(each.slot for each in registers)) > _LARGEST:
        raise ShaderFault(f"a register and its space must be numbers up to {_LARGEST}", declarator.at)
    return registers, space


def read_packoffset(declarator: Declarator) -> int | None:
    for annotation in declarator.annotations:
        text = "".join(_texts(annotation)[-1:])
        if match := _PACKOFFSET.fullmatch(text):
            return 16 * int(match[1] or 0) + 4 * ("xyzwrgba".index(match[2] or "x") % 4)
        if annotation.name == "packoffset":
            raise ShaderFault(f"'{text}' is not a valid packoffset: write one such as c2 or c2.y", declarator.at)
    return None
