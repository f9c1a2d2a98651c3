"""Gives a template's parameters their arguments."""

from collections.abc import Sequence

from cooker.base.notes import ShaderFault
from cooker.hlsl.check.inquiry import ProgramInquiry
from cooker.hlsl.check.scope import Scope
from cooker.hlsl.check.templates import Argument, Bindings, Template, spelled
from cooker.hlsl.evaluate import scalars
from cooker.hlsl.parse import syntax
from cooker.hlsl.tree import build
from cooker.hlsl.tree.symbols import Alias, Symbol, Variable
from cooker.hlsl.tree.types import Numeric


class Binder:
    def __init__(self, template: Template, inquiry: ProgramInquiry, outer: Scope | None = None) -> None:
        self._template, self._inquiry = template, inquiry
        self._scope = (outer or template.scope).inner()
        self._scope.in_template = self._scope.holds_arguments = True
        self._checker = inquiry.instances.new_checker(self._scope, inquiry)

    def arguments(self, named: Sequence[Argument], deduced: Bindings, at: int) -> tuple[Argument, ...]:
        """Returns an argument for each parameter: the named one, or else the deduced one, or else the default."""
        template, arguments = self._template, []
        if len(named) > len(template.parameters):
            count = len(template.parameters)
            raise ShaderFault(f"{template} takes {count} argument{'' if count == 1 else 's'}, not {len(named)}", at)
        for index, parameter in enumerate(template.parameters):
            argument = named[index] if index < len(named) else deduced.get(parameter.name)
            if argument is None and parameter.default:
                argument = self._checker.default_argument(parameter.default)
            if argument is None:
                raise ShaderFault(f"cannot deduce '{parameter.name}' of {template}: give it in angle brackets", at)
            arguments.append(self._bind(parameter, argument, at))
        return tuple(arguments)

    def scope_with(self, bindings: Bindings, parameters: Sequence[syntax.TemplateParameter] | None = None) -> Scope:
        """Returns a scope in which each parameter's name stands for its argument."""
        for parameter in self._template.parameters if parameters is None else parameters:
            if (argument := bindings.get(parameter.key)) is None:
                raise ShaderFault(f"cannot deduce '{parameter.name}' of {self._template}", parameter.at)
            self._bind(parameter, argument, parameter.at)
        return self._scope

    def _bind(self, parameter: syntax.TemplateParameter, argument: Argument, at: int) -> Argument:
        name = parameter.name
        if bool(parameter.type) != isinstance(argument, int):
            wanted = "a constant" if parameter.type else "a type"
            raise ShaderFault(f"'{name}' of {self._template} must be {wanted}, not {spelled(argument)}", at)
        symbol: Symbol
        if isinstance(argument, int):
            type = self._type_of(parameter)
            argument = int(scalars.convert(type.scalar, argument))
            value = build.constant(type, argument)
            symbol = Variable(name=name, at=parameter.at, type=type, modifiers=frozenset({"const"}), value=value)
        else:
            symbol = argument if isinstance(argument, Template) else Alias(name=name, at=parameter.at, type=argument)
        self._scope.symbols[name] = (symbol,)
        return argument

    def _type_of(self, parameter: syntax.TemplateParameter) -> Numeric:
        assert parameter.type
        type = self._checker.parameter_type(parameter.type)
        if not isinstance(type, Numeric) or type.shape or type.scalar.kind == "float":
            raise ShaderFault(
                f"a template's value parameter must be an integer, a bool or an enum, not {type}", parameter.at
            )
        return type
