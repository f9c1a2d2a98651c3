"""Checks accesses to members, swizzles and elements."""

import re

from cooker.base.errors import suggest
from cooker.base.notes import ShaderFault
from cooker.hlsl.check.conversions import convert, integer_index
from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree.nodes import Constant, Expression
from cooker.hlsl.tree.symbols import Field
from cooker.hlsl.tree.types import INT, UINT, Array, Numeric, Object, Struct, coordinates

_CELLS = re.compile(r"(?:_m[0-3][0-3]){1,4}|(?:_[1-4][1-4]){1,4}")


def member(base: Expression, name: str, at: int) -> Expression:
    type = base.type
    if isinstance(type, Numeric):
        return build.swizzle(base, _cells(type, name, at) if type.is_matrix else _components(type, name, at))
    if isinstance(type, Array) and name == "Length" and type.length > 0 and not type.sized_by:
        return build.constant(UINT.one, type.length)
    if not isinstance(type, Struct):
        raise ShaderFault(f"{type} has no member '{name}'", at)
    symbols = type.symbols.get(name, ())
    if not symbols or not isinstance(symbols[-1], Field):
        if symbols:
            raise ShaderFault(f"'{name}' is not a variable of {type}: if it is a method, call it with '()'", at)
        raise ShaderFault(f"{type} has no member '{name}'; {suggest(name, (f.name for f in type.fields))}", at)
    if isinstance(base, nodes.Construct) and _is_of_resources(base) and len(base.parts) == len(type.fields):
        return base.parts[symbols[-1].index]
    return build.member(base, symbols[-1])


def index(base: Expression, position: Expression, at: int, never_runs: bool = False) -> Expression:
    """Checks `base[position]`. In code that never runs, a constant index may lie outside its array."""
    type = base.type
    if isinstance(type, Object):
        return _element(base, type, position, at)
    position = integer_index(position, at)
    if isinstance(type, Array):
        element, length = type.element, 0 if type.sized_by else type.length
    elif isinstance(type, Numeric) and type.shape:
        element, length = type.scalar.of(type.shape[1:]), type.shape[0]
    else:
        raise ShaderFault(f"{type} cannot be indexed", at)
    if isinstance(position, Constant):
        number = int(position.values[0])
        if number < 0 or 0 < length <= number:
            if never_runs:
                return index(base, build.constant(INT.one, 0), at)
            raise ShaderFault(f"the index {number} is outside {type}", at)
        if isinstance(base, nodes.Construct) and _is_of_resources(base) and len(base.parts) == length:
            return base.parts[number]
        if isinstance(type, Numeric) and not type.is_matrix:
            return build.swizzle(base, [number])
    return build.index(element, base, position)


def load(texture: Expression, texel: Expression, slice: Expression | None, at: int) -> Expression:
    """Returns the read of `texture[texel]`.

    With a `slice`, it is the read of `texture.mips[slice][texel]` or `texture.sample[slice][texel]`.
    """
    type = texture.type
    assert isinstance(type, Object) and type.element
    arguments = {"coordinates": _coordinates(type, texel, at)}
    slice = convert(slice, INT.one, at) if slice else build.constant(INT.one, 0)
    if type.keyword.startswith("Texture"):
        arguments = {"sample" if "MS" in type.keyword else "level": slice} | arguments
    return nodes.Method(type.element, "Fetch", texture, arguments, at)


def in_slice(texture: Expression, texel: Expression, slice: Expression, at: int) -> Expression:
    """Checks `texture.mips[slice][texel]` or `texture.sample[slice][texel]`.

    The sample of a writable texture is one more coordinate, so that the result is a place like any other texel.
    """
    type = texture.type
    assert isinstance(type, Object) and type.element
    if not type.is_writable:
        return load(texture, texel, slice, at)
    parts = [_coordinates(type, texel, at), convert(slice, INT.one, at)]
    return nodes.Index(type.element, texture, build.construct(INT.vector(parts[0].type.size + 1), parts))


def _coordinates(texture: Object, texel: Expression, at: int) -> Expression:
    """Converts a texel's coordinates to integers. Unsigned coordinates stay unsigned."""
    is_unsigned = isinstance(texel.type, Numeric) and texel.type.scalar.kind == "uint"
    return convert(texel, (UINT if is_unsigned else INT).vector(coordinates(texture.keyword)[0]), at)


def _element(base: Expression, type: Object, position: Expression, at: int) -> Expression:
    if not type.element or not type.kind or re.search("Cube|Subpass|Append|Consume", type.keyword):
        hint = ": use Load" if type.kind == "byte_address_buffer" else ""
        raise ShaderFault(f"{type.keyword} cannot be indexed{hint}", at)
    if type.is_buffer:
        return nodes.Index(type.element, base, integer_index(position, at))
    if not type.is_writable:
        return load(base, position, None, at)
    if "MS" in type.keyword:
        return in_slice(base, position, build.constant(INT.one, 0), at)
    return nodes.Index(type.element, base, _coordinates(type, position, at))


def _is_of_resources(value: nodes.Construct) -> bool:
    """Whether the value is built only of references, as a global struct of resources is.

    Each member of such a struct is a global of its own.
    """
    return value.type.holds_objects and all(
        _is_of_resources(each) if isinstance(each, nodes.Construct) else isinstance(each, nodes.Reference)
        for each in value.parts
    )


def _components(type: Numeric, name: str, at: int) -> list[int]:
    letters = ("xyzw" if name[0] in "xyzw" else "rgba")[: type.size]
    if len(name) > 4 or any(letter not in letters for letter in name):
        raise ShaderFault(f"{type} has no component '{name}'", at)
    return [letters.index(letter) for letter in name]


def _cells(type: Numeric, name: str, at: int) -> list[int]:
    first = int(not name.startswith("_m"))
    cells = [(int(row) - first, int(column) - first) for row, column in re.findall(r"(\d)(\d)", name)]
    if not _CELLS.fullmatch(name) or any(row >= type.rows or column >= type.columns for row, column in cells):
        raise ShaderFault(f"{type} has no component '{name}'", at)
    return [row * type.columns + column for row, column in cells]
