"""Reads and checks the names and values that end up in a `#define`."""

import re

from cooker.base.documents import Node
from cooker.base.errors import suggest

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
# Any of these would end the #define early, or swallow the next one.
_ESCAPES_ITS_LINE = re.compile(r"[\x00-\x08\x0a-\x1f\ud800-\udfff]|/\*|//|\\\s*+$")


def as_hlsl(value: str) -> str:
    """Turns `true` and `false` into 1 and 0. The preprocessor would take `true` for an unknown name, which is 0."""
    return {"true": "1", "false": "0"}.get(value.lower(), value)


def check_define(name: str, value: str = "") -> str | None:
    """Returns a message that says what is wrong with a define's name or value, or None if both are valid."""
    if not _NAME.fullmatch(name) or name == "defined":
        return f"'{name}' cannot be the name of a define"
    if _ESCAPES_ITS_LINE.search(value):
        return f"the value of {name} must be one line, without a comment or a final backslash"
    return None


def read_value(name: str, node: Node) -> str:
    value = node.text(f"the value of {name}")
    if fault := check_define(name, value):
        node.fail(fault)
    return as_hlsl(value)


def read_defines(node: Node | None, what: str) -> dict[str, str]:
    return {name: read_value(name, value) for name, value in node.mapping(what).items()} if node else {}


def read_values(name: str, node: Node) -> tuple[str, ...]:
    """Reads the list of values of the axis `name`, which must not be empty or repeat a value."""
    values: dict[str, None] = {}
    for item in node.items(f"axis {name}"):
        value = read_value(name, item)
        if value in values:
            item.fail(f"axis {name} has the value {value} twice")
        values[value] = None
    return tuple(values) or node.fail(f"axis {name} is empty")


def read_axis(name: str, node: Node) -> tuple[tuple[str, ...], tuple[str, ...] | None]:
    """Returns the values of an axis with the default first, and then their order, or None for a plain list.

    An axis has an order if it is written `{values: [...], default: ...}`. Its values are then sorted by their distance
    from the default, so that the closest one takes over if the default is dropped.
    """
    if not isinstance(node.value, dict):
        return read_values(name, node), None
    keys = node.mapping(f"axis {name}", ("values", "default"))
    order = read_values(name, keys.get("values") or node.fail(f"axis {name} needs 'values'"))
    default = read_value(name, keys["default"]) if "default" in keys else order[0]
    if default not in order:
        keys["default"].fail(f"axis {name} has no value '{default}'; {suggest(default, order)}")
    steps = {value: abs(at - order.index(default)) for at, value in enumerate(order)}
    return tuple(sorted(order, key=steps.__getitem__)), order
