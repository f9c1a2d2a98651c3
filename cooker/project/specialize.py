"""Reads a shader's `specialize`."""

import re
import struct
from collections.abc import Sequence

from cooker.base.documents import Node
from cooker.base.errors import suggest
from cooker.model.axes import Axis
from cooker.model.constants import FIRST_ID, FORMATS, MAX_CONSTANTS, ConstantType, SpecializedAxis

_WHOLE = r"0[xX][0-9a-fA-F]{1,8}|0|[1-9][0-9]{0,9}"
_LITERALS: dict[ConstantType, str] = {
    "int": rf"[-+]?(?:{_WHOLE})",
    "uint": rf"(?:{_WHOLE})[uU]",
    "float": r"[-+]?(?:[0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))(?:[eE][-+]?[0-9]+)?[fF]?",
}


def read_specialized(node: Node, axes: Sequence[Axis]) -> tuple[SpecializedAxis, ...]:
    positions, specialized = {axis.name: at for at, axis in enumerate(axes)}, dict[str, SpecializedAxis]()
    for item in node.items("specialize"):
        if (name := item.name("an axis")) not in positions:
            item.fail(f"there is no axis {name} to specialize; {suggest(name, positions)}")
        if name in specialized:
            item.fail(f"{name} is listed twice")
        if len(specialized) == MAX_CONSTANTS:
            item.fail(f"a shader may specialize at most {MAX_CONSTANTS} axes")
        type, words = _as_words(axes[positions[name]], item)
        specialized[name] = SpecializedAxis(name, positions[name], FIRST_ID + len(specialized), type, words)
    return tuple(specialized.values())


def _as_words(axis: Axis, item: Node) -> tuple[ConstantType, tuple[int, ...]]:
    """Returns the type of an axis's constant, and the bits of each value.

    The constant of an axis of names is the index of its value. Mixed types are refused, since a conversion would change
    what the code means.
    """
    values = [value for value in axis.values if value is not None]
    if len(values) < len(axis.values):
        item.fail(f"{axis.name} cannot be specialized: a row leaves it undefined")
    if all(value.isidentifier() for value in values):
        return "int", tuple(range(len(values)))
    for type, pattern in _LITERALS.items():
        if all(re.fullmatch(pattern, value) for value in values):
            numbers = (float(each.rstrip("fF")) if type == "float" else int(each.rstrip("uU"), 0) for each in values)
            try:
                return type, tuple(int.from_bytes(struct.pack(FORMATS[type], each), "little") for each in numbers)
            except (struct.error, OverflowError):
                item.fail(f"{axis.name} cannot be specialized: a value does not fit a 32-bit {type}")
    item.fail(f"to be specialized, {axis.name} needs values of one kind: all like 1, like 1u, like 1.0, or all names")
