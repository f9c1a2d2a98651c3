"""Gives each expression its type."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from functools import lru_cache
from itertools import islice
from typing import Any

from cooker.base.notes import Note, ShaderFault
from cooker.hlsl import layout, literals
from cooker.hlsl.check import accesses, beyond, calls, conversions, heaps, methods, operators, overloads
from cooker.hlsl.check.calls import Given
from cooker.hlsl.check.initializers import from_parts, places_in
from cooker.hlsl.check.library import LIBRARY
from cooker.hlsl.check.scope import Scope
from cooker.hlsl.check.type_names import TypeResolver
from cooker.hlsl.parse import syntax
from cooker.hlsl.parse.expressions import ASSIGNMENTS, parse_value
from cooker.hlsl.tree import build, nodes, types
from cooker.hlsl.tree.nodes import Constant, Expression
from cooker.hlsl.tree.symbols import Alias, Field, Function, Symbol, Typed, Variable
from cooker.hlsl.tree.types import BOOL, INT, UINT, Array, Numeric, Object, Struct, Type

_INTEGER_SUFFIXES = {"": types.LITERAL_INT, "l": INT, "u": UINT, "lu": UINT, "ll": types.INT64, "llu": types.UINT64}
_FLOAT_SUFFIXES = {"": types.LITERAL_FLOAT, "f": types.FLOAT, "h": types.HALF, "l": types.DOUBLE, "lf": types.DOUBLE}
_ZERO = Constant(UINT.one, (0,))


class ExpressionChecker(TypeResolver):
    def __init__(self, scope: Scope, is_strict: bool) -> None:
        super().__init__(scope, is_strict)
        self.this: Variable | None = None
        self.calls: dict[Function, int] = {}
        self.passes_memory = self.has_atomic_parameter = False
        self.notes: list[Note] = []
        self._never_runs = False
        self.heap_uses: heaps.HeapUses = {}
        self.leaked: dict[Symbol, bool] = {}
        """The variables of `for` loops that have ended, each with whether it hides another."""

    def expression(self, found: syntax.Expression) -> Expression:
        return _CHECKS[type(found)](self, found)

    @contextmanager
    def only_if(self, condition: Expression, outcome: bool) -> Iterator[None]:
        """For code that runs only if the condition has this outcome."""
        was = self._never_runs
        self._never_runs |= isinstance(condition, Constant) and all(bool(each) != outcome for each in condition.values)
        try:
            yield
        finally:
            self._never_runs = was

    def converted(self, found: syntax.Expression, type: Type, place: Typed | None = None) -> Expression:
        """Checks an initializer or an assigned value, which may be in braces. It gives an array its length."""
        if isinstance(found, syntax.Deferred):
            found = parse_value(found, self.scope.is_type)
        if isinstance(found, syntax.Braces):
            return from_parts(type, self._typed_items(list(self._items(found)), place), found.at)
        value = heaps.typed(self._passed_on(found), place, self.heap_uses)
        if isinstance(type, Array) and not type.length and isinstance(value.type, Array):
            type = Array(type.element, value.type.length)
        return conversions.convert(value, type, found.at)

    def _items(self, braces: syntax.Braces) -> Iterator[Expression]:
        for item in braces.items:
            if isinstance(item, syntax.Braces):
                yield from self._items(item)
            else:
                yield self._passed_on(item)

    def _passed_on(self, found: syntax.Expression) -> Expression:
        """Checks a value that goes straight to a place with a type. Only that may be an element of a heap."""
        if isinstance(found, syntax.Conditional):
            return self._choice(found)
        if isinstance(found, syntax.Index) and isinstance(name := found.base, syntax.Name) and name.path in heaps.HEAPS:
            if self.scope.find(name.path):
                return self.expression(found)
            index = conversions.integer_index(self.expression(found.index), found.at) if self.is_strict else _ZERO
            return heaps.HeapElement(heaps.UNTYPED, heaps.HEAPS[name.path], index, name.at)
        return self.expression(found)

    def _typed_items(self, items: list[Expression], whole: Typed | None) -> list[Expression]:
        if all(each.type is not heaps.UNTYPED for each in items):
            return items
        places = places_in(whole) if whole else iter(())
        taken = ([*islice(places, max(each.type.size, 1)), None][0] for each in items)
        return [heaps.typed(each, place, self.heap_uses) for each, place in zip(items, taken, strict=True)]

    def _typed_arguments(self, found: syntax.Call, receiver: Expression | None, values: list[Expression]) -> None:
        """An element of a heap takes its type from the parameter, on which all functions of this name must agree."""
        name, type = found.path[-1], receiver.type if receiver else None
        symbols = type.symbols.get(name, ()) if isinstance(type, Struct) else self.scope.find(found.path, Function)
        for at, value in enumerate(values):
            parameters = [each.parameters[at] for each in _functions(symbols) if len(each.parameters) > at]
            places: dict[object, Typed] = {heaps.resource_in(each): each for each in parameters}
            if receiver and not isinstance(type, Struct):  # only a sampler can be the argument of a built-in method
                places = {name: heaps.holder(Object("SamplerComparisonState" if "Cmp" in name else "SamplerState"))}
            places.pop(None, None)
            values[at] = heaps.typed(value, places.popitem()[1] if len(places) == 1 else None, self.heap_uses)

    def _deferred(self, found: syntax.Deferred) -> Expression:
        return self.expression(parse_value(found, self.scope.is_type))

    def _braces(self, found: syntax.Braces) -> Expression:
        raise ShaderFault("values in braces can only initialize a variable", found.at)

    def _literal(self, found: syntax.Literal) -> Expression:
        if not (value := _literal(found.text)):
            raise ShaderFault(f"'{found.text[:40]}' is no number", found.at)
        return value

    def _name(self, found: syntax.Name) -> Expression:
        symbols = self.scope.find(found.path)
        if not symbols and found.path == ("this",) and self.this:
            return build.reference(self.this)
        if not symbols:
            raise self._unknown("name", found.path, found.at)
        symbol = symbols[-1]
        if isinstance(symbol, Variable):
            if self.leaked.get(symbol):
                message = (
                    f"this '{symbol.name}' is the variable of the 'for' loop above, as in HLSL 2018. "
                    "In HLSL 2021 it is the one that the loop hides: rename one"
                )
                self.notes.append(Note("warning", message, found.at))
            return _value_of(symbol)
        if (
            isinstance(symbol, Field)
            and self.this
            and isinstance(self.this.type, Struct)
            and symbol in self.this.type.fields
        ):
            return build.member(build.reference(self.this), symbol)
        what = {
            Alias: "a type, not a value",
            Function: "a function, not a value",
            Field: "a member, and needs an object",
        }
        raise ShaderFault(
            f"'{symbol.name}' is {what.get(type(symbol), 'a variable of the function around this struct')}", found.at
        )

    def _unknown(self, what: str, path: syntax.Path, at: int) -> ShaderFault:
        name = "::".join(path)
        beyond.refuse_by_name(name, at)
        if path in heaps.HEAPS:
            return heaps.untold(heaps.HEAPS[path], at)
        close = get_close_matches(name, {*self.scope.names(), *calls.BUILT_IN} - {name}, 1, 0.75)
        return ShaderFault(f"unknown {what} '{name}'" + "".join(f"; did you mean '{each}'?" for each in close), at)

    def _unary(self, found: syntax.Unary) -> Expression:
        operand = self.expression(found.operand)
        if found.operator in ("++", "--"):
            one = Constant(types.LITERAL_INT.one, (1,))
            return operators.update(found.operator[0], operand, one, found.at, found.postfix)
        return operators.unary(found.operator, operand, found.at)

    def _binary(self, found: syntax.Binary) -> Expression:
        operator, left = found.operator, self.expression(found.left)
        if operator == "=":
            operators.check_writable(left, found.at)
            return nodes.Assign(left.type, left, self.converted(found.right, left.type, heaps.holder_of(left)))
        right = self.expression(found.right)
        if operator in ASSIGNMENTS:
            return operators.update(operator[:-1], left, right, found.at)
        if operator == ",":
            right = conversions.concrete(right)
            return nodes.Sequence(right.type, left, right)
        result = operators.binary(operator, left, right, found.at)
        return operators.short_circuited(result) if self.scope.dialect.short_circuits else result

    def _conditional(self, found: syntax.Conditional) -> Expression:
        return heaps.typed(self._choice(found), None, self.heap_uses)

    def _choice(self, found: syntax.Conditional) -> Expression:
        condition = self.expression(found.condition)
        with self.only_if(condition, True):
            first = self._passed_on(found.first)
        with self.only_if(condition, False):
            second = self._passed_on(found.second)
        if heaps.UNTYPED in (first.type, second.type):
            return heaps.chosen(conversions.condition(condition, found.at), first, second, self.heap_uses, found.at)
        result = operators.conditional(condition, first, second, found.at)
        return operators.short_circuited(result) if self.scope.dialect.short_circuits else result

    def _cast(self, found: syntax.Cast) -> Expression:
        value, (type, modifiers) = self._passed_on(found.operand), self.resolve(found.type)
        if value.type is heaps.UNTYPED:
            return heaps.typed(value, heaps.holder(type, modifiers), self.heap_uses)
        return conversions.cast(value, type, found.at)

    def _construction(self, found: syntax.Construction) -> Expression:
        type, parts = self.resolve(found.type)[0], [self.expression(each) for each in found.arguments]
        if len(parts) == 1 and parts[0].type.size != type.size:
            return conversions.cast(parts[0], type, found.at)
        return from_parts(type, parts, found.at)

    def _size_of(self, found: syntax.SizeOf) -> Expression:
        operand = found.operand
        if isinstance(operand, syntax.TypeName):
            type = self.resolve(operand)[0]
        else:
            type = conversions.concrete(self.expression(operand)).type
        if type.holds_objects or not isinstance(type, Numeric | Array | Struct):
            raise ShaderFault(f"{type} has no size", found.at)
        return build.constant(UINT.one, layout.size_of(type))

    def _member(self, found: syntax.Member) -> Expression:
        return self._member_of(self.expression(found.base), found)

    def _member_of(self, base: Expression, found: syntax.Member) -> Expression:
        symbols = base.type.symbols.get(found.name, ()) if isinstance(base.type, Struct) else ()
        if symbols and isinstance(symbols[-1], Variable):  # a static one
            value = _value_of(symbols[-1])
            return value if isinstance(base, nodes.Reference) else nodes.Sequence(value.type, base, value)
        return accesses.member(base, found.name, found.at)

    def _index(self, found: syntax.Index) -> Expression:
        inner, member = found.base, found.base.base if isinstance(found.base, syntax.Index) else None
        if not isinstance(inner, syntax.Index) or not isinstance(member, syntax.Member):
            return accesses.index(self.expression(inner), self.expression(found.index), found.at, self._never_runs)
        whole, first, second = [self.expression(each) for each in (member.base, inner.index, found.index)]
        keyword = whole.type.keyword if isinstance(whole.type, Object) else ""
        if (
            keyword.startswith("Texture")
            and "Cube" not in keyword
            and member.name == ("sample" if "MS" in keyword else "mips")
        ):
            return accesses.load(whole, second, first, found.at)
        row = accesses.index(self._member_of(whole, member), first, inner.at, self._never_runs)
        return accesses.index(row, second, found.at, self._never_runs)

    def _call(self, found: syntax.Call) -> Expression:
        receiver = self.expression(found.receiver) if found.receiver else None
        values = [self._passed_on(each) for each in found.arguments]
        if any(each.type is heaps.UNTYPED for each in values):
            self._typed_arguments(found, receiver, values)
        given = Given(values, [each.at for each in found.arguments], found.at)
        if receiver:
            return self._call_on(receiver, found, given)
        name, symbols = found.path[-1], self.scope.find(found.path, Function)
        is_global = found.path[:-1] in ((), ("",))
        if len(found.path) == 1:  # the namespace of an argument's struct counts too
            for namespace in {each.type.namespace for each in values if isinstance(each.type, Struct)} - {()}:
                symbols += self.scope.find(("", *namespace, name), Function)
        functions = _functions(symbols)
        chosen = overloads.choose(functions, values, found.at) if functions else None
        if is_global and name in calls.BUILT_IN:
            # The user's own function wins, unless the intrinsic fits better.
            rival = calls.match_intrinsic(name, given) if chosen and not chosen[0].owner else None
            if not chosen or (rival and rival[2] < chosen[1]):
                self.has_atomic_parameter |= name in calls.ATOMICS and not (values and build.memory_of(values[0]))
                return calls.built_in(name, given)
        if not chosen and is_global:
            functions += self._from_library(name)
            chosen = overloads.choose(functions, values, found.at)
        if not functions:
            raise self._unknown("function", found.path, found.at)
        if not chosen:
            raise given.no_match(name, functions)
        return self._invoke(chosen[0], build.reference(self.this) if self.this else None, given)

    def _from_library(self, name: str) -> list[Function]:
        return _functions(self.scope.find(("", LIBRARY, name)))

    def _call_on(self, receiver: Expression, found: syntax.Call, given: Given) -> Expression:
        type, name = receiver.type, found.path[-1]
        if isinstance(type, Object):
            template = self.resolve(found.template) if found.template else None
            return self._method(receiver, name, template, given)
        symbols = type.symbols.get(name, ()) if isinstance(type, Struct) else ()
        if len(found.path) > 1:
            symbols = self.scope.find(found.path)
        if not (functions := _functions(symbols)):
            raise ShaderFault(f"{type} has no method '{name}'", found.at)
        if not (chosen := overloads.choose(functions, given.values, found.at)):
            raise given.no_match(name, functions)
        call = self._invoke(chosen[0], receiver, given)
        return call if chosen[0].owner else nodes.Sequence(call.type, receiver, call)

    def _method(
        self, receiver: Expression, name: str, template: tuple[Type, frozenset[str]] | None, given: Given
    ) -> Expression:
        method = methods.call_method(receiver, name, template[0] if template else None, given)
        assert isinstance(receiver.type, Object)
        if "status" in method.arguments and receiver.type.is_buffer:
            message = "Vulkan cannot tell which parts of a buffer are mapped, so this status always says 'mapped'"
            self.notes.append(Note("warning", message, given.at))
        if name in ("Load", "Store") and self.is_row_major(template[1] if template else frozenset()):
            method.by_rows = True
        if name != "GetSamplePosition":
            return method
        count = nodes.Method(UINT.one, "SampleCount", receiver, {}, given.at)
        [position] = self._from_library(name)
        return self._invoke(position, None, Given([count, *method.arguments.values()], [given.at] * 2, given.at))

    def is_row_major(self, modifiers: frozenset[str]) -> bool:
        return "row_major" in modifiers or (self.scope.top.packs_rows and "column_major" not in modifiers)

    def _invoke(self, function: Function, receiver: Expression | None, given: Given) -> Expression:
        self.calls.setdefault(function.first or function, given.at)
        self.calls.update(dict.fromkeys(function.default_calls, given.at))
        if function.owner and not receiver:
            raise ShaderFault(f"the method '{function.name}' needs an object", given.at)
        objects = [conversions.convert(receiver, function.owner, given.at)] if function.owner and receiver else []
        call = calls.call(function, objects, given)
        outputs = (each.target for each in call.arguments if isinstance(each, nodes.Output))
        self.passes_memory |= any(map(build.memory_of, objects)) or "shared" in map(build.memory_of, outputs)
        self.passes_memory |= any(map(build.is_array_of_resources, call.arguments))
        return call


def _functions(symbols: tuple[Symbol, ...]) -> list[Function]:
    """Of one that is declared again with more defaults, the last."""
    return list({each.path: each for each in symbols if isinstance(each, Function)}.values())


@lru_cache(maxsize=4096)
def _literal(text: str) -> Expression | None:
    if whole := literals.integer(text):
        scalar = _INTEGER_SUFFIXES["".join(sorted(whole[1]))]
        if text[0] == "0" and whole[0] >> scalar.bits - 1 and whole[1]:  # as in C, for all but decimal digits
            scalar = UINT if scalar.bits == 32 else types.UINT64
        return build.constant(scalar.one, whole[0])
    if real := literals.real(text):
        return build.constant(_FLOAT_SUFFIXES[real[1]].one, real[0])
    if text in ("true", "false"):
        return Constant(BOOL.one, (text == "true",))
    if (code := literals.character(text)) is not None:
        return Constant(types.LITERAL_INT.one, (code,))
    return nodes.Text(types.STRING, text) if text[0] == '"' else None


def _value_of(variable: Variable) -> Expression:
    if variable.value and variable.storage != "specialization":
        return variable.value
    type = types.innermost(variable.type) if variable.storage == "resource" else None
    if isinstance(type, Object) and type.element and type.kind in ("cbuffer", "tbuffer"):
        return nodes.Reference(types.with_innermost(variable.type, type.element), variable)
    return nodes.Reference(variable.type, variable)


_CHECKS: dict[type, Callable[[ExpressionChecker, Any], Expression]] = {
    syntax.Deferred: ExpressionChecker._deferred,
    syntax.Braces: ExpressionChecker._braces,
    syntax.Literal: ExpressionChecker._literal,
    syntax.Name: ExpressionChecker._name,
    syntax.Unary: ExpressionChecker._unary,
    syntax.Binary: ExpressionChecker._binary,
    syntax.Conditional: ExpressionChecker._conditional,
    syntax.Cast: ExpressionChecker._cast,
    syntax.Construction: ExpressionChecker._construction,
    syntax.SizeOf: ExpressionChecker._size_of,
    syntax.Member: ExpressionChecker._member,
    syntax.Index: ExpressionChecker._index,
    syntax.Call: ExpressionChecker._call,
}
