"""Finds the body of an instance of a function template. It may stand in a specialization, or outside its struct."""

from functools import partial

from cooker.base.notes import ShaderFault
from cooker.hlsl.check import declarations, type_names
from cooker.hlsl.check.binding import Binder
from cooker.hlsl.check.checker import Checker
from cooker.hlsl.check.declarations import Definition
from cooker.hlsl.check.deduction import Deduction, is_as_special, pattern_of
from cooker.hlsl.check.inquiry import Kept, ProgramInquiry
from cooker.hlsl.check.instances import Instances
from cooker.hlsl.check.scope import Scope
from cooker.hlsl.check.templates import Argument, Bindings, Template, bind_in_order, name_of, on_trial
from cooker.hlsl.parse import syntax
from cooker.hlsl.tree.symbols import Function, TemplateOrigin, signature_of


def definition_of(function: Function, instances: Instances) -> Definition | None:
    origin = function.origin
    assert origin
    template = origin.template
    symbols = instances.symbols.get(template.name, ())
    if template.owner:
        symbols += template.scope.symbols[template.name]
    defined = [each for each in symbols if isinstance(each, Template) and _body(each)]
    specializations = [each for each in defined if [] in each.headers]
    general = [template] if _body(template) else [each for each in reversed(defined) if [] not in each.headers]

    def given_by(source: Template) -> Definition | None:
        kept: list[Kept[Definition | None]] = source.kept.setdefault(function, [])
        return instances.reuse(kept, partial(_definition, function, origin, source))

    special = list(filter(None, map(given_by, specializations)))
    if len(special) > 1:
        raise ShaderFault(f"{name_of(origin)} is specialized twice", special[1].own.at)
    return special[0] if special else next(filter(None, map(given_by, general)), None)


def _body(template: Template) -> syntax.Deferred | None:
    return template.declaration.body if isinstance(template.declaration, syntax.Function) else None


def _definition(
    function: Function, origin: TemplateOrigin, source: Template, inquiry: ProgramInquiry
) -> Definition | None:
    """Returns the source's body as that of the function, if the source declares this very function."""
    declaration = source.declaration
    assert isinstance(declaration, syntax.Function) and declaration.body
    scope = None
    with on_trial():
        scope = _scope_around(origin.template, source, inquiry)
    if not scope:
        return None
    parameters = source.parameters if origin.template.parameters else []
    if parameters and not _is_the_same_template(source, origin.template):
        return None
    if not parameters and origin.arguments and [] not in source.headers:
        return None
    faults: list[ShaderFault] = []
    with on_trial(faults):
        scope = Binder(source, inquiry, scope).scope_with(bind_in_order(parameters, origin.arguments), parameters)
        checker = Checker(scope.inner(path=function.path), inquiry)
        own = declarations.signature(checker, declaration, origin.template.owner)
        named = [type_names.template_argument(checker, each) for each in declaration.head.template or ()]
    if faults and source is origin.template:
        raise faults[0]
    if faults:
        return None
    if [] in source.headers and not parameters:
        is_same = function in _specialized_by(own, named, origin.template, inquiry)
    else:
        is_same = _is_alike(own, function)
    return Definition(function, own, declaration.body, scope) if is_same else None


def _is_the_same_template(first: Template, second: Template) -> bool:
    is_as_long = len(first.parameters) == len(second.parameters)
    return is_as_long and is_as_special(first, second) and is_as_special(second, first)


def _is_alike(first: Function, second: Function) -> bool:
    return (signature_of(first), first.result.type) == (signature_of(second), second.result.type)


def _specialized_by(
    own: Function, named: list[Argument], template: Template, inquiry: ProgramInquiry
) -> list[Function]:
    """Returns the instances that a specialization stands for. `named` has the arguments in its angle brackets."""
    family = [each for each in inquiry.instances.family(template, inquiry) if each.is_primary]
    instances = []
    for primary in family:
        declaration = primary.declaration
        if isinstance(declaration, syntax.Function) and len(declaration.parameters) == len(own.parameters):
            with on_trial():
                arguments = Binder(primary, inquiry).arguments(named, _deduced(primary, own), own.at)
                instances.append(inquiry.instance(TemplateOrigin(primary, arguments), own.at))
    if not (alike := [each for each in instances if isinstance(each, Function) and _is_alike(own, each)]):
        raise ShaderFault(
            f"this specialization matches no template: its result and parameters must be those of {template}", own.at
        )
    return alike


def _scope_around(template: Template, source: Template, inquiry: ProgramInquiry) -> Scope | None:
    """Returns the scope in which the source is read, if it is in the struct or the namespace of the template."""
    declaration, struct = source.declaration, template.owner
    assert isinstance(declaration, syntax.Function)
    if not declaration.qualifier:
        return source.scope if (source.owner, source.scope.namespace) == (struct, template.scope.namespace) else None
    if not declaration.owner:
        scope, named = declarations.scope_of(Checker(source.scope, inquiry), declaration.qualifier)
        return scope if (named, scope.namespace) == (struct, template.scope.namespace) else None
    parameters = source.headers[0] if len(source.headers) > bool(template.parameters) else []
    deduction = Deduction(parameters, source.scope)
    if not struct or not deduction.matches(declaration.owner, struct):
        return None
    scope = Binder(source, inquiry).scope_with(deduction.bindings, parameters)
    if type_names.resolve(Checker(scope, inquiry), declaration.owner)[0] is not struct:
        return None
    scope.outer = source.scope.in_namespace(struct.namespace).inner(struct.symbols, struct.path)
    scope.top, scope.namespace = scope.outer.top, struct.namespace
    return scope


def _deduced(template: Template, specialization: Function) -> Bindings:
    """Returns the arguments that follow from the types in a specialization's head."""
    declaration = template.declaration
    assert isinstance(declaration, syntax.Function)
    deduction = Deduction(template.parameters, template.scope)
    patterns = [declaration.result, *map(pattern_of, declaration.parameters)]
    for pattern, variable in zip(patterns, [specialization.result, *specialization.parameters], strict=True):
        deduction.matches(pattern, variable.declared_type or variable.type)
    return deduction.bindings
