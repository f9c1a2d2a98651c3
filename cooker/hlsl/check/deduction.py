"""Finds a template's arguments from the types that it meets, and tells which of two templates is the more special."""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from cooker.hlsl.check.scope import Scope
from cooker.hlsl.check.templates import Argument, Bindings, Template, as_argument, written
from cooker.hlsl.parse import syntax
from cooker.hlsl.parse.syntax import TypeName
from cooker.hlsl.tree.types import POINTER, Array, Numeric, Object, Pointer, Struct

Pattern = TypeName | syntax.Expression


class Deduction:
    """Collects a template's arguments by matching patterns against types.

    It looks only at the parts of a pattern that hold a parameter, so its caller must check the rest.
    """

    def __init__(self, parameters: Iterable[syntax.TemplateParameter], scope: Scope) -> None:
        self.bindings: Bindings = {}
        self._open = {each.name for each in parameters}
        self._scope = scope

    def matches(self, pattern: Pattern, argument: Argument) -> bool:
        if name := _plain_name(pattern, self._open):
            argument = argument if isinstance(argument, int | Template) else as_argument(argument, pattern.at)
            return self.bindings.setdefault(name, argument) == argument
        if not isinstance(pattern, TypeName) or not _depends(pattern, self._open):
            return True
        if pattern.dimensions:
            length, inner = pattern.dimensions[0], replace(pattern, dimensions=pattern.dimensions[1:])
            if not isinstance(argument, Array):
                return False
            return (not length or self.matches(length, argument.length)) and self.matches(inner, argument.element)
        if pattern.owner or not pattern.words or pattern.path == (syntax.DECLTYPE,):  # These tell nothing of `T`.
            return True
        parts = self._parts(pattern, argument)
        return parts is not None and all(map(self.matches, pattern.arguments, parts))

    def _parts(self, pattern: TypeName, argument: Argument) -> Sequence[Argument] | None:
        """Returns the arguments of a type that is an instance of the pattern's template."""
        name = "::".join(pattern.path)
        named = [each for each in self._scope.find(pattern.path, Template) if isinstance(each, Template)]
        if named and named[0].is_type and not named[0].structure and name not in self._open:
            return self._through_alias(named[0], argument)
        if isinstance(argument, Struct):
            for template, arguments in filter(None, (each.origin for each in argument.ancestors())):
                if self.bindings.setdefault(name, template) is template if name in self._open else template in named:
                    return arguments
        if isinstance(argument, Struct) and name in ("ConstantBuffer", "TextureBuffer"):  # Such a buffer is its struct.
            return (argument,)
        if isinstance(argument, Numeric) and isinstance(argument.scalar, Pointer) and name == POINTER:
            return argument.scalar.target, argument.scalar.alignment
        if isinstance(argument, Numeric) and name == ("scalar", "vector", "matrix")[len(argument.shape)]:
            return argument.scalar.one, *argument.shape
        if isinstance(argument, Object) and argument.title == name:
            return (argument.element, argument.count) if argument.element else (argument.count,)
        return None

    @staticmethod
    def _through_alias(alias: Template, argument: Argument) -> Sequence[Argument] | None:
        assert isinstance(alias.declaration, syntax.Variables)
        inner = Deduction(alias.parameters, alias.scope)
        if not inner.matches(alias.declaration.type, argument):
            return None
        return [inner.bindings[each.name] for each in alias.parameters] if inner._open == inner.bindings.keys() else ()


def pattern_of(parameter: syntax.Variables) -> TypeName:
    """Returns the type of a function's parameter, with the lengths that follow its name."""
    return replace(parameter.type, dimensions=parameter.declarators[0].dimensions)


def is_as_special(special: Template, general: Template, count: int | None = None) -> bool:
    """Whether the second template takes all that the first takes. Both are known to take the arguments at hand.

    For function templates, only the first `count` parameters are compared.
    """
    special_names, general_names = ({each.name for each in template.parameters} for template in (special, general))
    bindings: dict[str, str] = {}

    def covers(wide: Pattern | None, narrow: Pattern | None) -> bool:
        if not wide or not narrow:
            return True
        if name := _plain_name(wide, general_names):
            return bindings.setdefault(name, written(narrow)) == written(narrow)
        if not _depends(narrow, special_names) or not _depends(wide, general_names):
            return not _depends(narrow, special_names)
        if not isinstance(wide, TypeName) or not isinstance(narrow, TypeName) or _plain_name(narrow, special_names):
            return not _plain_name(narrow, special_names)
        if wide.dimensions and narrow.dimensions:
            inner = (replace(each, dimensions=each.dimensions[1:]) for each in (wide, narrow))
            return covers(wide.dimensions[0], narrow.dimensions[0]) and covers(*inner)
        return all(map(covers, wide.arguments, narrow.arguments))

    return all(map(covers, _patterns(general)[:count], _patterns(special)[:count]))


def _patterns(template: Template) -> Sequence[Pattern]:
    if isinstance(template.declaration, syntax.Function):
        return [pattern_of(each) for each in template.declaration.parameters]
    return template.pattern or ()


def _plain_name(pattern: Pattern, names: set[str]) -> str | None:
    """Returns the name of a template's parameter if the pattern is just that name, and else None."""
    text = pattern.path[0] if isinstance(pattern, syntax.Name) else written(pattern)
    return text if text in names else None


def _depends(pattern: Pattern, names: set[str]) -> bool:
    return not names.isdisjoint(re.findall(r"\w+", written(pattern)))
