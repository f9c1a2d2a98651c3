"""Checks variables, buffers, functions and all else that is declared outside a function's body."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from msgspec import Struct as Record
from msgspec.structs import replace

from cooker.base.notes import Note, ShaderFault
from cooker.hlsl.check import expressions, rays, structures, templates, type_names
from cooker.hlsl.check.placements import read_placement
from cooker.hlsl.check.scope import USING, Scope
from cooker.hlsl.check.structures import as_value
from cooker.hlsl.check.templates import Template
from cooker.hlsl.check.type_names import Modified
from cooker.hlsl.parse import syntax
from cooker.hlsl.tree import build, nodes, types
from cooker.hlsl.tree.nodes import Constant, Expression
from cooker.hlsl.tree.symbols import Alias, Block, Brought, Function, UsedNamespace, Variable, mode, signature_of
from cooker.hlsl.tree.types import Array, Numeric, Object, Struct, Type
from cooker.model.facts import GLOBALS, Register

if TYPE_CHECKING:
    from cooker.hlsl.check.checker import Checker

_OPERATORS = frozenset({*syntax.PRECEDENCE, "!", "~", "[]", "()", ","})
MAX_RESOURCES = 10_000  # This is the limit for one global struct.


class Definition(Record, eq=False):
    """A function whose body is still tokens."""

    function: Function
    own: Function
    """The function as this very declaration has it. A prototype may have other parameter names and semantics."""
    body: syntax.Deferred
    """The body's tokens.

    They are empty where pieces.py has left the body out, and `Program.definition_of` puts it back.
    """
    scope: Scope
    checked: list[Any] = []
    """The checked body is kept here once it is reached, so that it lives as long as the declaration is remembered."""


class Static(Record, eq=False):
    """A static variable, with its initial value and the functions that computing it calls."""

    variable: Variable
    value: Expression | None
    calls: dict[Function, int]
    passes_memory: bool = False


def declare(checker: Checker, statement: syntax.Statement, owner: Struct | None = None) -> None:
    if isinstance(statement, syntax.Variables):
        _declare_variables(checker, statement, owner)
    elif isinstance(statement, syntax.Function) and not _is_deferred(checker, statement, owner):
        checker.declare_function(statement, owner)
    elif isinstance(statement, syntax.Template | syntax.Function):
        _declare_template(checker, statement, owner)
    elif isinstance(statement, syntax.Using):
        _declare_using(checker, statement)
    elif isinstance(statement, syntax.Buffer):
        _declare_buffer(checker, statement)
    elif isinstance(statement, syntax.UsingNamespace):
        directive = UsedNamespace(name=USING, at=statement.at, namespace=checker.scope.namespace, used=statement.path)
        checker.scope.symbols[USING] = (*checker.scope.symbols.get(USING, ()), directive)
        if not checker.scope.outer:
            checker.symbols.append(directive)
    elif isinstance(statement, syntax.StaticAssert) and checker.is_strict:
        _check_static_assert(checker, statement)
    elif isinstance(statement, syntax.PackMatrix):
        checker.scope.top.packs_rows = statement.rows
    elif isinstance(statement, syntax.Unread) and checker.is_strict:
        raise ShaderFault(statement.message, statement.at)


def _is_deferred(checker: Checker, function: syntax.Function, owner: Struct | None) -> bool:
    """Whether a method is checked only when it is used, like a template.

    That holds in a template's instance, and for a method whose head names a struct that is defined later.
    """
    if function.owner or checker.defers_methods:
        return True
    if function.qualifier and checker.is_strict and (struct := scope_of(checker, function.qualifier)[1]):
        known = struct.symbols.get(function.head.name, ())
        is_waiting = any(isinstance(each, Template) and not each.headers for each in known)
        return is_waiting and not _is_declared_in(checker, struct, function)
    return bool(owner and checker.is_strict and not function.body and _takes_an_open_struct(checker, function, owner))


def _is_declared_in(checker: Checker, struct: Struct, function: syntax.Function) -> bool:
    outer, checker.scope = checker.scope, scope_of(checker, function.qualifier)[0]
    known = _declared_before(checker, signature(checker, function, struct, outer))
    checker.scope = outer
    return bool(known)


def _declare_template(checker: Checker, declaration: syntax.Template | syntax.Function, owner: Struct | None) -> None:
    try:
        template = templates.declare(declaration, checker.scope, owner)
        template.path = checker.path_of(f"{template.name}<{len(checker.scope.here(template.name))}>")
        if isinstance(template.declaration, syntax.Function):
            _check_operator(checker, template.declaration, owner)
        checker.add(template)
    except ShaderFault:
        if checker.is_strict:
            raise


def _check_static_assert(checker: Checker, assertion: syntax.StaticAssert) -> None:
    what = "the condition of a static assertion"
    if not type_names.integer(checker, assertion.condition, what, range(-(2**63), 2**64)):
        reason = f": {assertion.message}" if assertion.message else ""
        raise ShaderFault(f"this static assertion fails{reason}", assertion.at)


def _declare_using(checker: Checker, using: syntax.Using) -> None:
    name, symbols = using.path[-1], type_names.look_up(checker, using.path, using.owner if checker.is_strict else None)
    if not symbols and checker.is_strict:
        raise ShaderFault(f"unknown name '{'::'.join(using.path)}'", using.at)
    if checker.scope.outer:
        checker.scope.symbols[name] = tuple(dict.fromkeys((*checker.scope.symbols.get(name, ()), *symbols)))
        checker.brought_in.update(symbols)
    elif symbols:
        checker.add(Brought(name=name, at=using.at, namespace=checker.scope.namespace, symbols=symbols))


def _check_operator(checker: Checker, declaration: syntax.Function, owner: Struct | None) -> None:
    name = declaration.head.name
    if checker.is_strict and not name.isidentifier():
        if name.removeprefix("operator") not in _OPERATORS:
            raise ShaderFault(f"HLSL does not let you define '{name}'", declaration.head.at)
        if not (owner or declaration.qualifier):
            raise ShaderFault(f"in HLSL, '{name}' must be a method of its left operand", declaration.head.at)


def _declare_variables(checker: Checker, declaration: syntax.Variables, owner: Struct | None) -> None:
    checker.unnamed = declaration.declarators[0].name if declaration.declarators else ""
    base = type_names.resolve(checker, declaration.type)
    for declarator in declaration.declarators:
        if declaration.is_typedef:
            type = type_names.with_dimensions(checker, base[0], declarator.dimensions)
            namespace = checker.scope.namespace
            checker.add(
                Alias(name=declarator.name, at=declarator.at, namespace=namespace, type=type, modifiers=base[1])
            )
        elif declaration.qualifier:
            _define_static_member(checker, declaration.qualifier, declarator)
        elif owner and "static" not in base[1]:
            structures.add_field(checker, owner, base, declarator)
        else:
            checker.declare_variable(_variable_of(checker, base, declarator), declarator)


def _variable_of(
    checker: Checker, base: Modified, declarator: syntax.Declarator, is_parameter: bool = False
) -> Variable:
    type, modifiers = structures.declared_type(checker, base, declarator, is_parameter)
    return Variable(
        name=declarator.name,
        at=declarator.at,
        namespace=checker.scope.namespace,
        path=checker.path_of(declarator.name),
        type=type,
        modifiers=modifiers,
        placement=read_placement(checker, declarator),
    )


def declare_global(checker: Checker, variable: Variable, declarator: syntax.Declarator) -> None:
    """Declares a variable outside functions, and decides where it is stored."""
    element = types.innermost(variable.type)
    if element is types.STRING:
        return
    is_slangs = not checker.is_strict and syntax.find_attribute(declarator.attributes, "specializationconstant")
    if variable.placement.constant_id is not None or is_slangs:
        _declare_specialization(checker, variable, declarator)
    elif "groupshared" in variable.modifiers:
        variable.storage = "groupshared"
        if declarator.initializer:
            checker.notes.append(
                Note("warning", f"the initial value of groupshared '{variable.name}' is ignored", variable.at)
            )
        initial_value(checker, variable, None)
    elif "static" in variable.modifiers:
        variable.storage, checker.calls = "static", {}
        value = initial_value(checker, variable, declarator.initializer)
        if not variable.value:
            checker.statics.append(Static(variable, value, checker.calls, checker.passes_memory))
    elif isinstance(element, Object) or variable.placement.push_constant:
        _declare_resource(checker, variable)
    elif element.holds_objects:
        variable.storage, variable.value = "resource", _resources_in(checker, variable, variable.type, "", [])
    else:
        _declare_uniform(checker, variable, declarator)
    checker.add(variable)


def initial_value(checker: Checker, variable: Variable, initializer: syntax.Expression | None) -> Expression | None:
    """Checks a variable's initializer, and returns its value.

    An array without a length gets that of the value. If a const variable's value is a constant, that constant
    replaces each use of the variable.
    """
    variable.declared_type, variable.type, value = variable.type, as_value(variable.type), None
    is_constant = "const" in variable.modifiers and isinstance(variable.type, Numeric)
    if initializer and checker.is_strict:
        value = expressions.converted(checker, initializer, variable.type, variable)
    elif initializer and (is_constant or checker.scope.dialect.types_heaps):
        with suppress(ShaderFault):
            value = expressions.converted(checker, initializer, variable.type, variable)
    if variable.type.holds_queries and checker.is_strict and (not value or isinstance(value, Constant)):
        value = rays.new_queries(variable, variable.type, variable.path)
    if value:
        variable.type = value.type
        variable.value = value if "const" in variable.modifiers and isinstance(value, Constant) else None
    elif checker.is_strict and isinstance(variable.type, Array) and not variable.type.length:
        raise ShaderFault(f"the array '{variable.name}' needs a length or an initial value", variable.at)
    return value


def _define_static_member(checker: Checker, qualifier: syntax.Path, declarator: syntax.Declarator) -> None:
    if not checker.is_strict:
        return
    members = checker.scope.find((*qualifier, declarator.name), Variable)
    if not members or not isinstance(members[0], Variable) or members[0].storage != "static":
        raise ShaderFault(f"{'::'.join(qualifier)} has no static member '{declarator.name}'", declarator.at)
    if declarator.initializer:
        outer, checker.scope, checker.calls = checker.scope, scope_of(checker, qualifier)[0], {}
        value = expressions.converted(checker, declarator.initializer, members[0].type, members[0])
        checker.statics.append(Static(members[0], value, checker.calls, checker.passes_memory))
        checker.scope = outer


def _declare_specialization(checker: Checker, variable: Variable, declarator: syntax.Declarator) -> None:
    variable.storage, type = "specialization", variable.type
    if not checker.is_strict:
        return
    value = expressions.converted(checker, declarator.initializer, type) if declarator.initializer else None
    if not isinstance(value, Constant) or not isinstance(type, Numeric) or type.shape:
        message = f"the specialization constant '{variable.name}' must be a scalar with a constant default"
        raise ShaderFault(message, variable.at)
    variable.value = value


def _declare_uniform(checker: Checker, variable: Variable, declarator: syntax.Declarator) -> None:
    variable.storage, variable.block = "uniform", checker.open_buffer
    if declarator.initializer:
        message = (
            f"the initial value of '{variable.name}' is ignored: it is a uniform in "
            f"{checker.open_buffer.name if checker.open_buffer else GLOBALS}, which the application fills. "
            "Declare it 'static const' to make it a constant"
        )
        checker.notes.append(Note("warning", message, variable.at))
    if isinstance(variable.type, Array) and not variable.type.length:
        initial_value(checker, variable, declarator.initializer)
        variable.value = None
    (checker.open_buffer.members if checker.open_buffer else checker.uniforms).append(variable)


def _declare_resource(checker: Checker, variable: Variable) -> None:
    element = types.innermost(variable.type)
    if variable.placement.push_constant and not isinstance(element, Object):
        if not isinstance(element, Struct):
            raise ShaderFault(f"the push constant '{variable.name}' must be a struct", variable.at)
        variable.type = types.with_innermost(variable.type, Object("ConstantBuffer", element))
    elif checker.is_strict and isinstance(element, Object) and not element.kind:
        rule = "must be local or static" if element.holds_queries else "can only be a parameter's type"
        raise ShaderFault(f"{element.keyword} {rule}", variable.at)
    variable.storage = "resource"
    checker.uniforms.append(variable)


def _resources_in(checker: Checker, whole: Variable, type: Type, suffix: str, before: list[Variable]) -> Expression:
    """Declares each resource in a global struct as a global of its own, and returns the struct built of those.

    The struct's register of each class goes to its first resource of that class, and the others follow.
    """
    element, name = types.innermost(type), whole.name + suffix
    if len(before) > MAX_RESOURCES:
        raise ShaderFault(f"'{whole.name}' holds more than {MAX_RESOURCES:,} resources", whole.at)
    if isinstance(element, Object):
        kind = element.register_kind
        used = sum(_count(each.type) for each in before if _register_kind(each.type) == kind)
        registers = tuple(Register(kind, each.slot + used) for each in whole.placement.registers if each.kind == kind)
        placement = replace(whole.placement, registers=registers)
        before.append(leaf := replace(whole, name=name, path=checker.path_of(name), type=type, placement=placement))
        _declare_resource(checker, leaf)
        return build.reference(leaf)
    if isinstance(type, Array) and type.length > 0:
        parts = [(f"[{index}]", type.element) for index in range(type.length)]
    elif isinstance(type, Struct):
        parts = [(f".{field.name}", field.type) for field in type.fields]
    elif isinstance(element, Struct):
        raise ShaderFault(f"'{name}' is an array of structs that hold resources, so it needs a length", whole.at)
    else:
        message = f"'{name}' is in a global struct that also holds resources: move it to a cbuffer"
        raise ShaderFault(message, whole.at)
    return nodes.Construct(type, [_resources_in(checker, whole, part, suffix + step, before) for step, part in parts])


def _declare_buffer(checker: Checker, buffer: syntax.Buffer) -> None:
    head, placement = buffer.head, read_placement(checker, buffer.head)
    block = Block(name=head.name, at=head.at, keyword=buffer.keyword, placement=placement, members=[])
    outer, checker.open_buffer, place = checker.open_buffer, block, len(checker.uniforms)
    for member in buffer.members:
        declare(checker, member)
    block.path = checker.path_of(f"buffer of {block.members[0].name if block.members else ''}")
    checker.open_buffer = outer
    checker.uniforms.insert(place, block)


def scope_of(checker: Checker, qualifier: syntax.Path) -> tuple[Scope, Struct | None]:
    """Returns the scope in which a definition with this qualifier is read, and the struct that the qualifier names."""
    top = checker.scope.top
    for alias in reversed(checker.scope.find(qualifier, Alias)):
        if isinstance(alias, Alias) and isinstance(struct := alias.type, Struct):
            return top.in_namespace(struct.namespace).inner(struct.symbols, struct.path), struct
    return top.in_namespace(top.namespace + qualifier), None


def signature(
    checker: Checker, declaration: syntax.Function, owner: Struct | None, result_in: Scope | None = None
) -> Function:
    """Checks a function's head.

    If the function has a qualifier, `result_in` is the scope outside that, where the result's type is read.
    """
    head, scope = declaration.head, checker.scope
    checker.unnamed, checker.scope = f"{head.name}()", result_in or scope
    type, modifiers = type_names.resolve(checker, declaration.result)
    checker.scope = scope
    modifiers = modifiers | {"row_major"} if checker.is_row_major(modifiers) else modifiers
    placement = read_placement(checker, head)
    result = Variable(name=head.name, at=head.at, type=as_value(type), modifiers=modifiers, placement=placement)
    result.declared_type = type
    own = Function(name=head.name, at=head.at, namespace=scope.namespace, result=result, parameters=[])
    own.owner, own.attributes, checker.calls = None if "static" in modifiers else owner, head.attributes, {}
    for parameter in declaration.parameters:
        _add_parameter(checker, own, parameter)
    own.default_calls = tuple(checker.calls)
    return own


def declare_function(checker: Checker, declaration: syntax.Function, owner: Struct | None) -> None:
    head, outer = declaration.head, checker.scope
    is_plain = not (owner or declaration.qualifier) and head.name.isidentifier()
    if not (checker.is_strict or is_plain or outer.dialect.types_heaps):
        return
    if is_plain and not declaration.body and _takes_an_open_struct(checker, declaration):
        return  # The function's definition will declare it.
    _check_operator(checker, declaration, owner)
    if declaration.qualifier:
        checker.scope, owner = scope_of(checker, declaration.qualifier)
    own = signature(checker, declaration, owner, outer)
    function = _declared_before(checker, own)
    if not function:
        if declaration.qualifier and checker.is_strict:
            raise ShaderFault(f"{'::'.join(declaration.qualifier)} declares no {own}", head.at)
        function, own.path = own, checker.path_of(f"{head.name}({len(checker.scope.here(head.name))})")
        checker.add(own)
    elif (
        any(new and not old for old, new in zip(function.defaults, own.defaults, strict=True))
        and not declaration.qualifier
    ):
        defaults = [old or new for old, new in zip(function.defaults, own.defaults, strict=True)]
        checker.add(
            replace(
                function,
                first=function,
                defaults=defaults,
                default_calls=function.default_calls + own.default_calls,
            )
        )
    if declaration.body:
        checker.definitions.append(Definition(function, own, declaration.body, checker.scope))
    checker.scope = outer
    if declaration.body:
        for pragma in (word for word in declaration.body.words if word[0] == "#"):
            checker.scope.top.packs_rows = "row_major" in pragma.lower()


def _takes_an_open_struct(checker: Checker, prototype: syntax.Function, owner: Struct | None = None) -> bool:
    """Whether a prototype names a struct that is not defined yet, other than the one that it is a method of."""
    names = (prototype.result, *(each.type for each in prototype.parameters))
    named = (type_names.resolve(checker, each)[0] for each in names if not each.definition or each.definition.name)
    return any(isinstance(each, Struct) and not each.is_complete and each is not owner for each in named)


def _add_parameter(checker: Checker, function: Function, declaration: syntax.Variables) -> None:
    [declarator] = declaration.declarators
    checker.unnamed = f"{function.name}({declarator.name})"
    parameter = _variable_of(checker, type_names.resolve(checker, declaration.type), declarator, is_parameter=True)
    parameter.declared_type, parameter.type = parameter.type, as_value(parameter.type)
    if parameter.type.holds_queries and "out" in parameter.modifiers:  # The query is always the caller's.
        parameter.modifiers |= {"in"}
    if checker.is_strict and isinstance(parameter.type, Array) and not parameter.type.length:
        raise ShaderFault(f"the parameter '{parameter.name}' is an array, so it needs a length", parameter.at)
    default = (
        expressions.converted(checker, declarator.initializer, parameter.type, parameter)
        if checker.is_strict and declarator.initializer
        else None
    )
    if default and mode(parameter) != "in":
        raise ShaderFault(f"the output '{parameter.name}' cannot have a default", parameter.at)
    function.parameters.append(parameter)
    function.defaults.append(default)


def _declared_before(checker: Checker, own: Function) -> Function | None:
    for earlier in checker.scope.here(own.name):
        if not isinstance(earlier, Function) or earlier.path[:-1] != checker.scope.path:
            continue
        if signature_of(earlier) == signature_of(own):
            if checker.is_strict and earlier.result.type != own.result.type:
                raise ShaderFault(f"{own} differs from {earlier} only in its result", own.at)
            return earlier
    return None


def _register_kind(type: Type) -> str:
    element = types.innermost(type)
    return element.register_kind if isinstance(element, Object) else ""


def _count(type: Type) -> int:
    return type.length * _count(type.element) if isinstance(type, Array) else 1
