"""Finds the body of an instance of a function template. It may stand in a specialization, or outside its struct."""

from functools import partial

from cooker.base.notes import ShaderFault
from cooker.hlsl.check.binding import Binder
from cooker.hlsl.check.declarations import Definition
from cooker.hlsl.check.deduction import Deduction, is_as_special, pattern_of
from cooker.hlsl.check.inquiry import Inquiry, Kept
from cooker.hlsl.check.instances import Endless, Instances
from cooker.hlsl.check.scope import Scope
from cooker.hlsl.check.templates import Bindings, Template
from cooker.hlsl.parse import syntax
from cooker.hlsl.tree.symbols import Function, Origin, signature_of


def definition_of(function: Function, instances: Instances) -> Definition | None:
    assert function.origin
    template = function.origin.template
    symbols = instances.symbols.get(template.name, ())
    symbols += template.scope.symbols[template.name] if template.owner else ()
    defined = [each for each in symbols if isinstance(each, Template) and _body(each)]
    specializations = [each for each in defined if [] in each.headers]
    others = [template] if _body(template) else [each for each in reversed(defined) if [] not in each.headers]
    for each in (*specializations, *others):
        kept: list[Kept[Definition | None]] = each.kept.setdefault(function, [])
        if definition := instances.reuse(kept, partial(_definition, function, function.origin, each)):
            return definition
    return None


def _body(template: Template) -> syntax.Deferred | None:
    return template.declaration.body if isinstance(template.declaration, syntax.Function) else None


def _definition(function: Function, origin: Origin, source: Template, inquiry: Inquiry) -> Definition | None:
    """Returns the source's body as that of the function, if the source declares this very function."""
    declaration = source.declaration
    assert isinstance(declaration, syntax.Function) and declaration.body
    try:
        if not (scope := _scope_around(origin.template, source, inquiry)):
            return None
        is_specialization = bool(origin.template.parameters) and not source.parameters
        parameters = source.parameters if origin.template.parameters else []
        if not is_specialization and len(parameters) != len(origin.arguments):
            return None
        bindings = {each.name or str(each.at): given for each, given in zip(parameters, origin.arguments, strict=False)}
        scope = Binder(source, inquiry, scope).scope_with(bindings, parameters)
        checker = inquiry.instances.checker(scope.inner(path=function.path), inquiry)
        own = checker.signature(declaration, origin.template.owner)
        if (signature_of(own), own.result.type) != (signature_of(function), function.result.type):
            return None
        if is_specialization:
            given = [checker.template_argument(each) for each in declaration.head.template or ()]
            is_same = (
                Binder(origin.template, inquiry).arguments(given, _deduced(origin, own), own.at) == origin.arguments
            )
        else:
            is_same = not parameters or (
                is_as_special(source, origin.template) and is_as_special(origin.template, source)
            )
    except ShaderFault as fault:
        if isinstance(fault, Endless) or source is origin.template:
            raise
        return None
    return Definition(function, own, declaration.body, scope) if is_same else None


def _scope_around(template: Template, source: Template, inquiry: Inquiry) -> Scope | None:
    """Returns the scope in which the source is read, if it is in the struct or the namespace of the template."""
    declaration, struct = source.declaration, template.owner
    assert isinstance(declaration, syntax.Function)
    if not declaration.qualifier:
        return source.scope if (source.owner, source.scope.namespace) == (struct, template.scope.namespace) else None
    if not declaration.owner:
        scope, named = inquiry.instances.checker(source.scope, inquiry).scope_of(declaration.qualifier)
        return scope if (named, scope.namespace) == (struct, template.scope.namespace) else None
    parameters = source.headers[0] if len(source.headers) > bool(template.parameters) else []
    deduction = Deduction(parameters, source.scope)
    if not struct or not deduction.matches(declaration.owner, struct):
        return None
    scope = Binder(source, inquiry).scope_with(deduction.bindings, parameters)
    if inquiry.instances.checker(scope, inquiry).resolve(declaration.owner)[0] is not struct:
        return None
    scope.outer = source.scope.in_namespace(struct.namespace).inner(struct.symbols, struct.path)
    scope.top, scope.namespace = scope.outer.top, struct.namespace
    return scope


def _deduced(origin: Origin, specialization: Function) -> Bindings:
    """Returns the arguments that follow from the types in a specialization's head."""
    template, declaration = origin.template, origin.template.declaration
    assert isinstance(declaration, syntax.Function)
    deduction = Deduction(template.parameters, template.scope)
    patterns = [declaration.result, *map(pattern_of, declaration.parameters)]
    for pattern, variable in zip(patterns, [specialization.result, *specialization.parameters], strict=True):
        deduction.matches(pattern, variable.declared_type or variable.type)
    return deduction.bindings
