"""Works out what a call means: one of the source's functions, an intrinsic, or a method of a built-in object."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from cooker.base.notes import Note, ShaderFault
from cooker.hlsl.check import beyond, calls, conversions, heaps, methods, rays, type_names
from cooker.hlsl.check.addresses import Addresses, pointer_in
from cooker.hlsl.check.calls import CallSite
from cooker.hlsl.check.candidates import Candidates
from cooker.hlsl.check.library import LIBRARY
from cooker.hlsl.check.names import member_of, unknown
from cooker.hlsl.check.scope import TEMPLATE_INTRINSICS
from cooker.hlsl.check.templates import Template
from cooker.hlsl.check.type_names import Modified
from cooker.hlsl.parse import syntax
from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree.nodes import Expression
from cooker.hlsl.tree.symbols import Alias, Function, Symbol, Typed
from cooker.hlsl.tree.types import UINT, Numeric, Object, Struct

if TYPE_CHECKING:
    from cooker.hlsl.check.checker import Checker

_CALLABLE = (Function, Template)


class CallChecker:
    def __init__(self, checker: Checker, call: syntax.Call, arguments: list[Expression]) -> None:
        self._checker, self._call, self._name = checker, call, call.path[-1]
        self._site = CallSite(arguments, [each.at for each in call.arguments], call.at)
        self._site.mixes_structs = not checker.scope.dialect.is_2021
        checker.effects += 1

    def by_name(self) -> Expression:
        checker, call, name, site = self._checker, self._call, self._name, self._site
        nearest = type_names.look_up(checker, call.path, call.owner)
        if nearest and isinstance(last := nearest[-1], Typed) and _is_callable(last):
            return self._as_operator(checker.expression(syntax.Name(call.at, call.path, None, call.owner)))
        if nearest and isinstance(nearest[-1], Alias):  # The parser could not tell that this is a type.
            type = syntax.TypeName(call.at, call.path, owner=call.owner)
            return checker.expression(syntax.Construction(call.at, type, call.arguments))
        symbols = nearest if call.owner or not nearest else checker.scope.find(call.path, _CALLABLE)
        is_global = call.path[:-1] in ((), ("",)) and not call.owner
        if len(call.path) == 1 and not call.owner:
            symbols += self._of_arguments(symbols)
        candidates = self._candidates(symbols)
        chosen = candidates.choose(site) if candidates else None
        if is_global and name in calls.BUILT_IN:
            # The user's own function wins, unless the intrinsic fits better. A template loses a tie too, as in DXC.
            rival = calls.match_intrinsic(name, site) if chosen and not chosen[0].owner else None
            if not chosen or (rival and rival[2] < chosen[1] + bool(chosen[0].origin)):
                return self._intrinsic()
        if not chosen and is_global and (library := self._in_library(name)):
            candidates = self._candidates(symbols + library)
            chosen = candidates.choose(site)
        if not chosen and is_global and name in rays.PIPELINE_INTRINSICS:
            self._type_heap_elements(lambda at: [heaps.holder(rays.SCENE)])
            return rays.pipeline_intrinsic(name, site)
        if not candidates and "::".join(filter(None, call.path)) in TEMPLATE_INTRINSICS:
            return self._of_addresses()
        if not candidates:
            raise unknown(checker.scope, "function", call.path, call.at)
        if not chosen:
            raise candidates.no_match(name, site)
        return self._invoke(chosen[0], build.reference(checker.this) if checker.this else None, site)

    def on(self, receiver: Expression) -> Expression:
        checker, call, type = self._checker, self._call, receiver.type
        if isinstance(type, Object):
            return self._of_object(receiver, type)
        if pointer := pointer_in(type):
            return Addresses(checker.inquiry, checker.addressed).method(receiver, pointer, self._name, self._site)
        symbols = type.symbols.get(self._name, ()) if isinstance(type, Struct) else ()
        if len(call.path) > 1:
            symbols = checker.scope.find(call.path)
        if symbols and isinstance(last := symbols[-1], Typed) and _is_callable(last):
            return self._as_operator(member_of(receiver, syntax.Member(call.at, call, self._name)))
        if not (candidates := self._candidates(symbols)):
            raise ShaderFault(f"{type} has no method '{self._name}'", call.at)
        if not (chosen := candidates.choose(self._site)):
            raise candidates.no_match(self._name, self._site)
        result = self._invoke(chosen[0], receiver, self._site)
        return result if chosen[0].owner else nodes.Sequence(result.type, receiver, result)

    def _as_operator(self, receiver: Expression) -> Expression:
        self._name, self._call = "operator()", syntax.Call(self._call.at, ("operator()",), self._call.arguments)
        return self.on(receiver)

    def _of_arguments(self, visible: tuple[Symbol, ...]) -> tuple[Symbol, ...]:
        """Returns the functions of this name in the namespaces of the structs among the arguments.

        A template also finds those that are declared after it.
        """
        scope, name = self._checker.scope, self._name
        namespaces = {each.type.namespace for each in self._site.values if isinstance(each.type, Struct)}
        if scope.in_template and not any(isinstance(each, _CALLABLE) and each.owner for each in visible):
            if any(isinstance(each.type, Numeric) and each.type.shape for each in self._site.values):
                namespaces.add(())  # `vector` and `matrix` are templates in the global namespace.
            later = self._checker.inquiry.named(name) if namespaces else ()
            return tuple(each for each in later if isinstance(each, _CALLABLE) and each.namespace in namespaces)
        in_namespaces = (scope.find(("", *namespace, name), _CALLABLE) for namespace in sorted(namespaces - {()}))
        return tuple(each for symbols in in_namespaces for each in symbols)

    def _candidates(self, symbols: tuple[Symbol, ...]) -> Candidates:
        checker, template = self._checker, self._call.template
        named = None if template is None else [type_names.template_argument(checker, each) for each in template]
        candidates = Candidates(symbols, checker.inquiry, named)
        if any(each.type is heaps.UNTYPED for each in self._site.values):
            functions = candidates.functions(self._site)
            self._type_heap_elements(
                lambda at: [each.parameters[at] for each in functions if len(each.parameters) > at]
            )
        return candidates

    def _type_heap_elements(self, parameters_at: Callable[[int], list[Typed]]) -> None:
        """Gives each argument that is an element of a heap the type of its parameter.

        All functions of this name must agree on that type.
        """
        values = self._site.values
        for at, value in enumerate(values):
            if value.type is heaps.UNTYPED:
                places = {type: each for each in parameters_at(at) if (type := heaps.resource_in(each))}
                values[at] = heaps.typed(
                    value, places.popitem()[1] if len(places) == 1 else None, self._checker.heap_uses
                )

    def _in_library(self, name: str) -> tuple[Symbol, ...]:
        return self._checker.scope.find(("", LIBRARY, name))

    def _intrinsic(self) -> Expression:
        name, values = self._name, self._site.values
        if name.startswith("as") and name.endswith("16") and not self._checker.scope.dialect.native_16bit:
            beyond.refuse_by_name(name, self._site.at)
        self._checker.has_atomic_parameter |= name in calls.ATOMICS and not (values and build.memory_of(values[0]))
        return calls.built_in(name, self._site)

    def _of_addresses(self) -> Expression:
        checker, type = self._checker, self._type_argument()
        alignments = [type_names.template_argument(checker, each) for each in (self._call.template or ())[1:]]
        alignment = next((each for each in alignments if isinstance(each, int)), 0)
        by_rows = checker.is_row_major(type[1] if type else frozenset())
        addresses = Addresses(checker.inquiry, checker.addressed)
        return addresses.intrinsic(self._name, type[0] if type else None, alignment, by_rows, self._site)

    def _of_object(self, receiver: Expression, type: Object) -> Expression:
        checker, name, site = self._checker, self._name, self._site
        sampler = Object("SamplerComparisonState" if "Cmp" in name else "SamplerState")
        self._type_heap_elements(lambda at: [heaps.holder(rays.SCENE if type.holds_queries else sampler)])
        template = self._type_argument()
        method = methods.call_method(receiver, name, template[0] if template else None, site)
        if "status" in method.arguments and type.is_buffer:
            message = "Vulkan cannot tell which parts of a buffer are mapped, so this status always says 'mapped'"
            checker.notes.append(Note("warning", message, site.at))
        if name in ("Load", "Store") and checker.is_row_major(template[1] if template else frozenset()):
            method.by_rows = True
        if name != "GetSamplePosition":
            return method
        count = nodes.Method(UINT.one, "SampleCount", receiver, {}, site.at)
        [position] = self._in_library(name)
        assert isinstance(position, Function)
        return self._invoke(position, None, CallSite([count, *method.arguments.values()], [site.at] * 2, site.at))

    def _type_argument(self) -> Modified | None:
        """Returns the type in the angle brackets after a built-in name."""
        if not (arguments := self._call.template):
            return None
        if not isinstance(arguments[0], syntax.TypeName):
            raise ShaderFault(f"{self._name} takes a type in its angle brackets", arguments[0].at)
        return type_names.resolve(self._checker, arguments[0])

    def _invoke(self, function: Function, receiver: Expression | None, site: CallSite) -> Expression:
        checker = self._checker
        checker.calls.setdefault(function.first or function, site.at)
        checker.calls.update(dict.fromkeys(function.default_calls, site.at))
        if function.owner and not receiver:
            raise ShaderFault(f"the method '{function.name}' needs an object", site.at)
        objects = [conversions.convert(receiver, function.owner, site.at)] if function.owner and receiver else []
        call = calls.call(function, objects, site)
        outputs = (each.target for each in call.arguments if isinstance(each, nodes.Output))
        checker.passes_memory |= any(build.memory_of(each) for each in objects if each.type.size)
        checker.passes_memory |= "shared" in map(build.memory_of, outputs)
        checker.passes_memory |= build.hands_out_queries(call)
        checker.passes_memory |= any(map(build.is_array_of_resources, call.arguments))
        return call


def _is_callable(variable: Typed) -> bool:
    return isinstance(variable.type, Struct) and "operator()" in variable.type.symbols
