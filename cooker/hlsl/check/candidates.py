"""Chooses the function that a call means, among plain functions and the instances that templates offer."""

from collections.abc import Iterator, Sequence

from cooker.base.notes import ShaderFault
from cooker.hlsl.check import overloads
from cooker.hlsl.check.binding import Binder
from cooker.hlsl.check.calls import CallSite
from cooker.hlsl.check.conversions import concrete
from cooker.hlsl.check.deduction import Deduction, is_as_special, pattern_of
from cooker.hlsl.check.heaps import UNTYPED
from cooker.hlsl.check.inquiry import ProgramInquiry
from cooker.hlsl.check.templates import Argument, Bindings, Template, on_trial
from cooker.hlsl.parse import syntax
from cooker.hlsl.tree.symbols import Function, Symbol, TemplateOrigin


class Candidates:
    """The functions and the function templates of one name."""

    def __init__(
        self, symbols: Sequence[Symbol], inquiry: ProgramInquiry, named: Sequence[Argument] | None = None
    ) -> None:
        """`named` has the arguments in the call's angle brackets."""
        # Of a function that is declared again with more defaults, the last declaration counts.
        plain = {each.path: each for each in symbols if isinstance(each, Function) and named is None}
        self._functions = list(plain.values())
        self._templates = [
            each
            for each in dict.fromkeys(symbols)
            if isinstance(each, Template) and isinstance(each.declaration, syntax.Function) and each.is_primary
        ]
        self._inquiry, self._named = inquiry, named or ()
        self._faults: list[ShaderFault] = []

    def __bool__(self) -> bool:
        return bool(self._functions or self._templates)

    def functions(self, site: CallSite, yields_literals: bool = False) -> list[Function]:
        """Returns the plain functions, and the instances of the templates that can take the arguments.

        With `yields_literals`, a literal takes the type that the other arguments give its parameter.
        """
        if not self._templates:
            return self._functions
        self._faults = []
        return [*self._functions, *self._instances(site, yields_literals)]

    def choose(self, site: CallSite) -> tuple[Function, int] | None:
        """Returns the best function with its cost, or None if none can be called."""
        best, cost = overloads.cheapest(self.functions(site), site.values)
        if not best and (self._templates or site.mixes_structs):
            best, cost = overloads.cheapest(self.functions(site, True), site.values, site.mixes_structs)
        if len(best) > 1:
            best = _most_special(best, len(site.values))
        if len(best) > 1:
            call = overloads.describe_call(best[0].name, site.values)
            raise ShaderFault(f"the call {call} is ambiguous: {overloads.describe_candidates(best)}", site.at)
        return (best[0], cost) if best else None

    def no_match(self, name: str, site: CallSite) -> ShaderFault:
        if len(self._faults) == len(self._templates) == 1 and not self._functions:
            return self._faults[0]
        return site.no_match(name, [*self._functions, *self._templates])

    def _instances(self, site: CallSite, yields_literals: bool) -> Iterator[Function]:
        """Yields an instance of each template that can take the arguments.

        A template that cannot is no error, as long as another function can.
        """
        for template in self._templates:
            if (deduced := self._deduce(template, site, yields_literals)) is None:
                continue
            function = None
            with on_trial(self._faults):
                arguments = Binder(template, self._inquiry).arguments(self._named, deduced, site.at)
                function = self._inquiry.instance(TemplateOrigin(template, arguments), site.at)
            if isinstance(function, Function):
                yield function

    def _deduce(self, template: Template, site: CallSite, yields_literals: bool) -> Bindings | None:
        assert isinstance(template.declaration, syntax.Function)
        parameters = template.declaration.parameters
        if len(site.values) > len(parameters):
            return None
        deduction = Deduction(template.parameters[len(self._named) :], template.scope)
        pairs = [(pattern_of(each), value) for each, value in zip(parameters, site.values, strict=False)]
        for pattern, value in sorted(pairs, key=lambda pair: concrete(pair[1]) is not pair[1]):
            real = concrete(value)
            is_right = value.type is UNTYPED or deduction.matches(pattern, real.type)
            if not is_right and (real is value or not yields_literals):
                return None
        return deduction.bindings


def _most_special(functions: list[Function], count: int) -> list[Function]:
    """Breaks a tie. A plain function wins over a template, and a template wins over a more general one."""
    templates = {each: each.origin.template for each in functions if each.origin and each.origin.template.parameters}
    if len(templates) < len(functions):
        return [each for each in functions if each not in templates]
    best = [
        each for each in functions if all(is_as_special(templates[each], rival, count) for rival in templates.values())
    ]
    bodies = [each for each in best if isinstance(d := templates[each].declaration, syntax.Function) and d.body]
    if len(bodies) <= 1:  # The others only declare the same template.
        return best[:1] or functions
    return best
