"""Checks a name that is used as a value, and explains a name that is unknown."""

from __future__ import annotations

from difflib import get_close_matches
from typing import TYPE_CHECKING

from cooker.base.notes import Note, ShaderFault
from cooker.hlsl.check import accesses, beyond, calls, heaps, type_names
from cooker.hlsl.check.scope import Scope
from cooker.hlsl.check.templates import FirmFault, Template
from cooker.hlsl.parse import syntax
from cooker.hlsl.tree import build, nodes, types
from cooker.hlsl.tree.nodes import Expression
from cooker.hlsl.tree.symbols import Alias, Field, Function, Variable
from cooker.hlsl.tree.types import Object, Struct

if TYPE_CHECKING:
    from cooker.hlsl.check.checker import Checker


def check_name(checker: Checker, name: syntax.Name) -> Expression:
    symbols = type_names.look_up(checker, name.path, name.owner) if name.owner else checker.scope.find(name.path)
    if name.template is not None and (instance := type_names.instance_among(checker, symbols, name.template, name.at)):
        symbols = (instance,)
    if not symbols and name.path == ("this",) and checker.this:
        return build.reference(checker.this)
    if not symbols:
        raise unknown(checker.scope, "name", name.path, name.at)
    symbol = symbols[-1]
    if isinstance(symbol, Variable):
        if checker.leaked.get(symbol) and checker.scope.dialect.warns_of_version:
            message = (
                f"this '{symbol.name}' is the variable of the 'for' loop above, as in HLSL 2018. "
                "In HLSL 2021 it is the one that the loop hides: rename one, or set 'hlsl_version'"
            )
            checker.notes.append(Note("warning", message, name.at))
        return _value_of(symbol)
    if (
        isinstance(symbol, Field)
        and checker.this
        and isinstance(checker.this.type, Struct)
        and symbol in checker.this.type.fields
    ):
        return build.member(build.reference(checker.this), symbol)
    what = {
        Alias: "a type, not a value",
        Function: "a function, not a value",
        Template: "a template, not a value",
        Field: "a member, and needs an object",
    }
    raise ShaderFault(
        f"'{symbol.name}' is {what.get(type(symbol), 'a variable of the function around this struct')}", name.at
    )


def unknown(scope: Scope, what: str, path: syntax.Path, at: int) -> ShaderFault:
    name = "::".join(path)
    beyond.refuse_by_name(name, at)
    if path in heaps.HEAPS:
        return heaps.untold(heaps.HEAPS[path], at)
    close = get_close_matches(name, {*scope.names(), *calls.BUILT_IN} - {name}, 1, 0.75)
    # Another name may depend on an argument.
    fault = FirmFault if what == "name" and len(path) == 1 else ShaderFault
    return fault(f"unknown {what} '{name}'" + "".join(f"; did you mean '{each}'?" for each in close), at)


def member_of(base: Expression, access: syntax.Member) -> Expression:
    symbols = base.type.symbols.get(access.name, ()) if isinstance(base.type, Struct) else ()
    if symbols and isinstance(symbols[-1], Variable):  # The member is static.
        value = _value_of(symbols[-1])
        return value if isinstance(base, nodes.Reference) else nodes.Sequence(value.type, base, value)
    return accesses.member(base, access.name, access.at)


def _value_of(variable: Variable) -> Expression:
    if variable.value and variable.storage != "specialization":
        return variable.value
    type = types.innermost(variable.type) if variable.storage == "resource" else None
    if isinstance(type, Object) and type.element and type.kind in ("cbuffer", "tbuffer"):
        return nodes.Reference(types.with_innermost(variable.type, type.element), variable)
    return nodes.Reference(variable.type, variable)
