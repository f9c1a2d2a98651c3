"""Resolves a type's name, as the source writes it, to a type."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cooker.base.errors import nearest
from cooker.base.notes import ShaderFault
from cooker.hlsl.check import beyond, conversions
from cooker.hlsl.check.binding import Binder
from cooker.hlsl.check.templates import Argument, FirmFault, Template, as_argument
from cooker.hlsl.parse import syntax
from cooker.hlsl.parse.syntax import TypeName
from cooker.hlsl.tree import build, nodes, types
from cooker.hlsl.tree.nodes import Constant, Expression
from cooker.hlsl.tree.symbols import Alias, Symbol, TemplateOrigin
from cooker.hlsl.tree.types import FLOAT, UINT, Array, Numeric, Object, Struct, Type

if TYPE_CHECKING:
    from cooker.hlsl.check.checker import Checker

MAX_LENGTH = 1 << 24  # This is the most elements that an array may have.
MAX_DEPTH = 64  # This limits how deep structs and arrays are nested in each other.

Modified = tuple[Type, frozenset[str]]
"""A type, and the modifiers that came with it or with its typedef."""

_ORIENTATIONS = frozenset({"row_major", "column_major"})
_UNSIGNED = {types.INT16: types.UINT16, types.INT: UINT, types.MIN_INT: types.MIN_UINT, types.INT64: types.UINT64}
_PLAIN = {"void": types.VOID, "string": types.STRING, "unsigned": UINT.one}


def resolve(checker: Checker, name: TypeName) -> Modified:
    if name.definition:
        return with_dimensions(checker, checker.define(name.definition), name.dimensions), name.modifiers
    try:
        type, modifiers = _named(checker, name)
    except ShaderFault:
        if checker.is_strict:
            raise
        type, modifiers = types.Unknown(name.path[-1]), frozenset()
    if "unsigned" in name.modifiers and isinstance(type, Numeric):
        type = _UNSIGNED.get(type.scalar, type.scalar).of(type.shape)
    if modifiers and name.modifiers & _ORIENTATIONS:
        modifiers -= _ORIENTATIONS
    return with_dimensions(checker, type, name.dimensions), name.modifiers | modifiers


def with_dimensions(checker: Checker, type: Type, dimensions: Sequence[syntax.Expression | None]) -> Type:
    for dimension in reversed(dimensions):
        if dimension and type.depth >= MAX_DEPTH:
            raise ShaderFault(f"structs and arrays are nested more than {MAX_DEPTH} deep", dimension.at)
        try:
            type = _array(checker, type, dimension) if dimension else Array(type, 0)
        except ShaderFault:
            if checker.is_strict:
                raise
            type = Array(type, types.UNKNOWN_LENGTH)
    return type


def integer(checker: Checker, node: syntax.Expression, what: str, allowed: range) -> int:
    return _integer(checker.expression(node), what, allowed, node.at)


def _array(checker: Checker, element: Type, dimension: syntax.Expression) -> Array:
    if isinstance(element, Array) and not element.length:
        raise ShaderFault("only an array's first dimension may be left out", dimension.at)
    if isinstance(element, Struct) and not element.is_complete:
        raise ShaderFault(f"{element} is not complete here, so there can be no array of it", dimension.at)
    size = checker.expression(dimension)
    default = _with_defaults(size)
    length = _integer(default or size, "an array's length", range(1, MAX_LENGTH + 1), dimension.at)
    return Array(element, length, None if isinstance(size, Constant) else size)


def look_up(checker: Checker, path: syntax.Path, owner: TypeName | None) -> tuple[Symbol, ...]:
    """Returns the symbols of a name that may follow a template's instance, as `size` does in `Box<T>::size`."""
    if not owner:
        return checker.scope.find(path)
    type = resolve(checker, owner)[0]
    symbols = checker.scope.inner({"owner": (Alias(name="owner", at=0, type=type),)}).find(("owner", *path))
    if not symbols:
        raise ShaderFault(f"{type} has no member '{'::'.join(path)}'", owner.at)
    return symbols


def template_argument(checker: Checker, argument: TypeName | syntax.Expression) -> Argument:
    if isinstance(argument, TypeName):
        symbols = () if argument.definition else look_up(checker, argument.path, argument.owner)
        last = symbols[-1] if symbols else None
        if isinstance(last, Template) and last.is_type and not argument.words:
            return _template_among(symbols) or last
        if not last or isinstance(last, Alias) or (isinstance(last, Template) and last.is_type):
            type, modifiers = resolve(checker, argument)
            if "const" in modifiers:
                raise ShaderFault("a template's argument cannot be const here: leave that word out", argument.at)
            return as_argument(type, argument.at)
    return integer(checker, _as_value(argument), "a template's argument", range(-(2**63), 2**64))


def instance_among(
    checker: Checker, symbols: Sequence[Symbol], arguments: syntax.TemplateArguments, at: int
) -> Symbol | None:
    """Returns the instance of the struct, alias or constant template among the symbols, if there is one."""
    if not (template := _template_among(symbols)):
        return None
    values = [template_argument(checker, each) for each in arguments]
    return checker.inquiry.instance(
        TemplateOrigin(template, Binder(template, checker.inquiry).arguments(values, {}, at)), at
    )


def _template_among(symbols: Sequence[Symbol]) -> Template | None:
    """Returns the first declaration of a template among the symbols, which is the one that it is known by."""
    return next((each for each in symbols if isinstance(each, Template) and each.is_primary), None)


def _alias(checker: Checker, name: TypeName) -> Alias | None:
    if not (symbols := look_up(checker, name.path, name.owner)):
        return None
    if not name.owner:
        symbols = checker.scope.find(name.path, (Alias, Template))
    word, last = "::".join(name.path), symbols[-1] if symbols else None
    if name.words and isinstance(last, Alias) and isinstance(last.type, Struct) and last.type.origin:
        symbols = (last.type.origin.template,) if last.type.origin.template.name == last.name else symbols
    if name.words and isinstance(instance := instance_among(checker, symbols, name.arguments, name.at), Alias):
        return instance
    if isinstance(last, Template) and last.is_type:
        raise ShaderFault(f"'{word}' is a template, so it needs arguments in angle brackets", name.at)
    if isinstance(last, Alias) and name.arguments and checker.is_strict:
        raise ShaderFault(f"'{word}' takes no arguments in angle brackets", name.at)
    if name.owner and not isinstance(last, Alias):
        raise ShaderFault(f"'{word}' is not a type", name.at)
    return last if isinstance(last, Alias) else None


def _named(checker: Checker, name: TypeName) -> Modified:
    word = "::".join(name.path)
    if word == syntax.DECLTYPE and isinstance(operand := name.arguments[0], syntax.Expression):
        return conversions.concrete(checker.expression(operand)).type, frozenset()
    if alias := _alias(checker, name):
        if checker.scope.in_template and isinstance(alias.type, Struct) and not alias.type.is_complete:
            return checker.inquiry.completed(alias.type) or alias.type, alias.modifiers
        return alias.type, alias.modifiers
    type = types.numeric_type(word) or _PLAIN.get(word)
    if word in ("vector", "matrix"):
        type = _shaped(checker, name)
    if isinstance(type, Numeric):
        type = _with_width(checker, type, name.at)
    elif word == types.POINTER and name.arguments:
        type = _pointer(checker, name)
    elif word == types.RAY_QUERY:
        flags = [integer(checker, _as_value(each), "the flags of a ray query", range(2**32)) for each in name.arguments]
        type = Object(word, None, flags[0] if flags else 0)
    if type:
        return type, frozenset()
    if types.object_kind(word) or word in (*types.PATCHES, *types.STREAMS) or not checker.is_strict:
        return _object(checker, word, name)
    beyond.refuse_by_name(word, name.at)
    known = [each for each in checker.scope.names() if checker.scope.is_type((each,))]
    close = nearest(word, [*known, *types.NUMERIC_NAMES])
    fault = ShaderFault if len(name.path) > 1 else FirmFault  # `T::Part` may exist for another `T`.
    raise fault(f"unknown type '{word}'" + (f"; did you mean '{close}'?" if close else ""), name.at)


def _with_width(checker: Checker, type: Numeric, at: int) -> Numeric:
    if checker.scope.dialect.native_16bit:
        return types.NARROWED.get(type.scalar, type.scalar).of(type.shape)
    if type.scalar.bits == 16 and checker.is_strict:
        beyond.refuse_by_name(type.name, at)
    return type


def _pointer(checker: Checker, name: TypeName) -> Numeric:
    (target, modifiers), alignment = _argument(checker, name), next(iter(_counts(checker, name, range(2**16))), 0)
    check_addressed(target, alignment, name.at)
    return types.pointer_to(target, alignment, checker.is_row_major(modifiers))


def _argument(checker: Checker, name: TypeName) -> Modified:
    first = name.arguments[0]
    if not isinstance(first, TypeName):
        raise ShaderFault(f"{name.path[-1]} takes a type as the first argument in its angle brackets", first.at)
    return resolve(checker, first)


def _counts(checker: Checker, name: TypeName, allowed: range) -> list[int]:
    return [integer(checker, _as_value(each), f"a size of {name.path[-1]}", allowed) for each in name.arguments[1:]]


def _shaped(checker: Checker, name: TypeName) -> Numeric:
    element = _argument(checker, name)[0] if name.arguments else FLOAT.one
    rank, sizes = 1 if name.path == ("vector",) else 2, _counts(checker, name, range(1, 5))
    if not isinstance(element, Numeric) or element.shape or len(sizes) > rank:
        raise ShaderFault(f"write {name.path[0]}<float, {', '.join('4' * rank)}>, with a scalar type", name.at)
    return element.scalar.of((*sizes, 4, 4)[:rank])


def _object(checker: Checker, keyword: str, name: TypeName) -> Modified:
    kind, _ = types.object_kind(keyword) or ("", "")
    if kind in ("sampler", "comparison_sampler", "byte_address_buffer", "acceleration_structure"):
        return Object("SamplerState" if kind == "sampler" else keyword), frozenset()
    if not name.arguments and kind != "texture":
        raise ShaderFault(f"{keyword} needs a type in angle brackets", name.at)
    element, modifiers = _argument(checker, name) if name.arguments else (FLOAT.vector(4), frozenset[str]())
    counts = [] if kind == "texture" else _counts(checker, name, range(MAX_LENGTH))
    if checker.is_strict:
        _check_element(keyword, kind, element, counts, name.at)
    type = Object(keyword, element, *counts[:1])
    type.spelling = name.words or (keyword,)
    return type, modifiers & _ORIENTATIONS


def _as_value(argument: TypeName | syntax.Expression) -> syntax.Expression:
    """Returns a template's argument as an expression.

    In angle brackets, the parser takes each name for that of a type.
    """
    if not isinstance(argument, TypeName):
        return argument
    value: syntax.Expression = syntax.Name(
        argument.at, argument.path, argument.arguments if argument.words else None, argument.owner
    )
    for index in filter(None, argument.dimensions):
        value = syntax.Index(index.at, value, index)
    return value


def _integer(value: Expression, what: str, allowed: range, at: int) -> int:
    if not isinstance(value, Constant):
        reason = (
            ", not a specialization constant" if _with_defaults(value) else ": use literals and 'static const' values"
        )
        raise ShaderFault(f"{what} must be a constant{reason}", at)
    if not isinstance(value.type, Numeric) or value.type.size > 1 or value.values[0] % 1:
        raise ShaderFault(f"{what} must be an integer", at)
    if (number := int(value.values[0])) not in allowed:
        raise ShaderFault(f"{what} must be from {allowed.start:,} to {allowed.stop - 1:,}, not {number:,}", at)
    return number


def _with_defaults(value: Expression) -> Constant | None:
    """Evaluates integer arithmetic on specialization constants, with each at its default.

    Returns None for any other expression that is not a constant.
    """
    result: Expression | None = value
    if not isinstance(value.type, Numeric) or not value.type.scalar.is_integer or value.type.shape:
        return None
    if isinstance(value, nodes.Reference) and value.variable.storage == "specialization":
        result = value.variable.value
    elif isinstance(value, nodes.Convert) and (operand := _with_defaults(value.operand)):
        result = build.convert(value.type, operand)
    elif isinstance(value, nodes.Binary) and value.operator != "%":
        left, right = _with_defaults(value.left), _with_defaults(value.right)
        result = left and right and build.binary(value.operator, left, right)
    return result if isinstance(result, Constant) else None


def check_addressed(target: Type, alignment: int, at: int) -> None:
    if target.holds_objects or not isinstance(target, Numeric | Struct | Array):
        raise ShaderFault(
            f"{target} cannot lie at an address: only numbers, and structs and arrays of numbers, can", at
        )
    if alignment & alignment - 1:
        raise ShaderFault(f"an alignment must be a power of two, not {alignment}", at)


def _check_element(keyword: str, kind: str, element: Type, counts: list[int], at: int) -> None:
    if keyword in types.PATCHES and (len(counts) != 1 or not 0 < counts[0] <= 32):
        raise ShaderFault(f"{keyword} takes a type and a count, which is from 1 to 32 control points", at)
    if kind in ("cbuffer", "tbuffer") and not isinstance(element, Struct):
        raise ShaderFault(f"{keyword} must hold a struct, not {element}", at)
    if element.holds_objects or not isinstance(element, Numeric | Struct | Array):
        raise ShaderFault(f"{keyword} cannot hold {element}", at)
    if kind == "texture":
        kinds = {(each.kind, each.bits > 32) for each in element.scalars() if each} if element.size <= 4 else set()
        if len(kinds) != 1 or (kinds.pop()[1] and element.size > 2):
            raise ShaderFault(f"a texel must be up to four numbers of one kind, in at most 128 bits, not {element}", at)
