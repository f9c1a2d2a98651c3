"""Makes the instances of templates that one program uses, or takes those that another program has made."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from msgspec.structs import replace

from cooker.base.digests import digest
from cooker.base.notes import ShaderFault
from cooker.hlsl.check import declarations, structures, type_names
from cooker.hlsl.check.binding import Binder
from cooker.hlsl.check.checker import Checker
from cooker.hlsl.check.deduction import Deduction, is_as_special
from cooker.hlsl.check.inquiry import Answers, Kept, ProgramInquiry, Result
from cooker.hlsl.check.scope import Scope
from cooker.hlsl.check.templates import Bindings, FirmFault, Template, bind_in_order, key_of, name_of, on_trial
from cooker.hlsl.memory import count_tokens
from cooker.hlsl.parse import syntax
from cooker.hlsl.tree.symbols import Alias, Symbol, Symbols, TemplateOrigin
from cooker.hlsl.tree.types import Struct

MAX_DEPTH = 256  # This limits the chain of instances that need each other.
MAX_INSTANCES = 20_000  # This is the limit for one stage.
MAX_NAME = 4096  # The most characters in the name of an instance.
_TOKENS_IN_AN_INSTANCE = 50  # An instance counts as this many tokens toward the bound in memory.py.
_SHOWN = 120  # A message shows at most this many characters of a name.


class Instances:
    def __init__(self, symbols: Symbols) -> None:
        self.symbols = symbols
        self.finished: list[Checker] = []
        """The checker of each instance, after those of the instances that it needs. The program takes their statics."""
        self._made: dict[TemplateOrigin, tuple[Symbol, Template]] = {}
        """Each instance, with the template or the specialization that it was made from."""
        self._failed: set[TemplateOrigin] = set()
        """The instances that could not be made.

        Looking for a kept result for one again would double the time at each level.
        """
        self._depth = self._attempts = 0

    def new_checker(self, scope: Scope, inquiry: ProgramInquiry) -> Checker:
        """Returns a checker for binding.py, which cannot import that class because the checker's rules import it."""
        return Checker(scope, inquiry)

    def reuse(self, kept: list[Kept[Result]], make: Callable[[ProgramInquiry], Result]) -> Result:
        """Returns a kept result that holds for this program too, or else makes one and keeps it."""
        for earlier in reversed(kept):
            if not earlier.answers or self._holds(earlier.answers):
                return earlier.result
        inquiry = ProgramInquiry(self)
        kept.append(Kept(make(inquiry), inquiry.answers))
        return kept[-1].result

    def of(self, origin: TemplateOrigin, at: int) -> Symbol:
        """Returns the instance of a template.

        Within a program, the same template and arguments always give the same symbol.
        """
        if origin not in self._made:
            with self.inside(origin, at):
                self._attempts += 1
                if self._attempts > MAX_INSTANCES:
                    raise FirmFault(f"this stage needs more than {MAX_INSTANCES:,} instances of templates", at)
                if len(name_of(origin)) > MAX_NAME:
                    raise FirmFault(f"the name of this instance has more than {MAX_NAME:,} characters", at)
                checker = None if origin in self._failed else self._take(origin)
                self.finished.append(checker or self._make(origin))
        return self._made[origin][0]

    @contextmanager
    def inside(self, origin: TemplateOrigin, at: int) -> Iterator[None]:
        """Adds an instance to the chain that a fault shows."""
        self._depth += 1
        try:
            if self._depth > MAX_DEPTH:
                message = (
                    f"instances of templates are nested more than {MAX_DEPTH} deep: end them with a specialization"
                )
                raise FirmFault(message, at)
            yield
        except ShaderFault as fault:
            name = name_of(origin)
            link = name if len(name) <= _SHOWN else f"{name[:_SHOWN]}...", at
            fault.note = replace(fault.note, instances=(*fault.note.instances, link))
            raise
        finally:
            self._depth -= 1

    def check_order(self) -> None:
        """Refuses a specialization that comes after a declaration has used the instance that it is for."""
        for origin, (_, source) in list(self._made.items()):
            if not isinstance(source.declaration, syntax.Function):
                best, _ = self._source(origin, ProgramInquiry(self))
                if best is not source:
                    raise ShaderFault(
                        f"{name_of(origin)} is used before this defines it: move this definition above that use",
                        best.at,
                    )

    def family(self, template: Template, inquiry: ProgramInquiry) -> list[Template]:
        """Returns the declarations and the specializations of a template."""
        symbols = template.scope.symbols[template.name] if template.owner else inquiry.named(template.name)
        namespace = template.scope.namespace
        return [each for each in symbols if isinstance(each, Template) and each.scope.namespace == namespace]

    def _holds(self, answers: Answers) -> bool:
        """Whether this program gives the same answers to a kept result's questions.

        If an answer differs, the instances that the earlier questions have made are taken back.
        """
        made, finished = len(self._made), len(self.finished)
        if all(self._answer(question) == answer for question, answer in answers.items()):
            return True
        self._take_back(made, finished)
        return False

    def _answer(self, question: str | TemplateOrigin) -> object:
        if isinstance(question, str):
            return self.symbols.get(question, ())
        with suppress(ShaderFault):
            return self.of(question, 0)
        return None

    def _take_back(self, made: int, finished: int) -> None:
        while len(self._made) > made:
            self._made.popitem()
        del self.finished[finished:]

    def _take(self, origin: TemplateOrigin) -> Checker | None:
        earlier: list[Kept[tuple[Symbol, Template, Checker]]] = origin.template.kept.get(origin.arguments, [])
        for kept in reversed(earlier):
            symbol, source, checker = kept.result
            self._made[origin] = symbol, source  # A struct may name itself.
            if self._holds(kept.answers):
                return checker
            del self._made[origin]
        return None

    def _make(self, origin: TemplateOrigin) -> Checker:
        count_tokens(_TOKENS_IN_AN_INSTANCE)
        inquiry, made, finished = ProgramInquiry(self), len(self._made), len(self.finished)
        try:
            source, bindings = self._source(origin, inquiry)
            checker = self._declare(origin, source, Binder(source, inquiry).scope_with(bindings), inquiry)
        except ShaderFault:
            self._failed.add(origin)
            self._take_back(made, finished)
            raise
        kept = Kept((*self._made[origin], checker), inquiry.answers)
        origin.template.kept.setdefault(origin.arguments, []).append(kept)
        return checker

    def _declare(self, origin: TemplateOrigin, source: Template, scope: Scope, inquiry: ProgramInquiry) -> Checker:
        key = digest(repr([key_of(each) for each in origin.arguments]).encode()).hex()
        path, declaration = (*origin.template.path, key), source.declaration
        checker = Checker(scope.inner(path=path), inquiry)
        if isinstance(declaration, syntax.Function):
            function = declarations.signature(checker, declaration, source.owner)
            function.path, function.origin = (*path[:-1], f"<{key}>()"), origin
            checker.scope = scope
            self._made[origin] = function, source
        elif structure := source.structure:
            struct = Struct(name_of(origin), path, scope.namespace)
            struct.is_named, struct.origin = True, origin
            self._made[origin] = alias = Alias(name=source.name, at=source.at, type=struct), source
            checker.add(alias[0])  # Inside, the template's name stands for this instance.
            checker.defers_methods = True
            structures.fill(checker, struct, structure)
        else:
            declarations.declare(checker, declaration)
            symbol = checker.scope.symbols[source.name][-1]
            if isinstance(declaration, syntax.Variables) and not (
                declaration.is_typedef or "static" in declaration.type.modifiers
            ):
                raise ShaderFault(f"the template '{source.name}' declares a variable, so it must be static", source.at)
            self._made[origin] = symbol, source
        return checker

    def _source(self, origin: TemplateOrigin, inquiry: ProgramInquiry) -> tuple[Template, Bindings]:
        """Returns the specialization that suits the arguments best, or else the template, with its bindings."""
        template = origin.template
        if isinstance(template.declaration, syntax.Function):
            return template, bind_in_order(template.parameters, origin.arguments)
        family = self.family(template, inquiry)
        fitting = {
            each: bindings
            for each in _definitions([each for each in family if not each.is_primary])
            if (bindings := _fitted(each, origin, inquiry)) is not None
        }
        if not fitting:
            primary = _definitions([each for each in family if each.is_primary] or [template])[-1]
            return primary, bind_in_order(primary.parameters, origin.arguments)
        best = [each for each in fitting if all(is_as_special(each, rival) for rival in fitting)]
        if len(best) != 1:
            raise ShaderFault(f"several specializations suit {name_of(origin)} equally well", list(fitting)[-1].at)
        return best[0], fitting[best[0]]


def _definitions(templates: Sequence[Template]) -> Sequence[Template]:
    """Leaves out the structs that are only named, unless all are."""
    return [each for each in templates if not each.structure or each.structure.members is not None] or templates


def _fitted(specialization: Template, origin: TemplateOrigin, inquiry: ProgramInquiry) -> Bindings | None:
    """Returns the bindings with which a specialization's pattern gives these very arguments, if there are any."""
    pattern, deduction = specialization.pattern or (), Deduction(specialization.parameters, specialization.scope)
    if not all(map(deduction.matches, pattern, origin.arguments)):
        return None
    with on_trial():
        checker = Checker(Binder(specialization, inquiry).scope_with(deduction.bindings), inquiry)
        arguments = [type_names.template_argument(checker, each) for each in pattern]
        if Binder(origin.template, inquiry).arguments(arguments, {}, specialization.at) == origin.arguments:
            return deduction.bindings
    return None
