"""Gives each expression its type."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from difflib import get_close_matches
from functools import lru_cache
from itertools import islice
from typing import Any

from cooker.base.notes import Note, ShaderFault
from cooker.hlsl import layout, literals
from cooker.hlsl.check import accesses, beyond, calls, conversions, heaps, operators
from cooker.hlsl.check.initializers import from_parts, places_in
from cooker.hlsl.check.inquiry import Inquiry
from cooker.hlsl.check.invocations import CallChecker
from cooker.hlsl.check.scope import Scope
from cooker.hlsl.check.templates import FirmFault, Template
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
    def __init__(self, scope: Scope, inquiry: Inquiry) -> None:
        super().__init__(scope, inquiry)
        self.effects = 0
        """Counts the assignments and the calls so far. Nothing else can have a side effect."""
        self.this: Variable | None = None
        self.calls: dict[Function, int] = {}
        self.passes_memory = self.has_atomic_parameter = False
        self.notes: list[Note] = []
        self.addressed: dict[Struct, None] = {}
        self._never_runs = False
        self.heap_uses: heaps.HeapUses = []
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
            found = parse_value(found, self.scope)
        if isinstance(found, syntax.Braces):
            return from_parts(type, self._typed_items(list(self._items(found)), place), found.at)
        value = heaps.typed(self.passed_on(found), place, self.heap_uses)
        if isinstance(type, Array) and not type.length and isinstance(value.type, Array):
            type = Array(type.element, value.type.length)
        if isinstance(type, Struct) and not self.scope.dialect.is_2021 and conversions.are_alike(value.type, type):
            return build.convert(type, value)
        return conversions.convert(value, type, found.at)

    def _items(self, braces: syntax.Braces) -> Iterator[Expression]:
        for item in braces.items:
            if isinstance(item, syntax.Braces):
                yield from self._items(item)
            else:
                yield self.passed_on(item)

    def passed_on(self, found: syntax.Expression) -> Expression:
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

    def _deferred(self, found: syntax.Deferred) -> Expression:
        return self.expression(parse_value(found, self.scope))

    def _braces(self, found: syntax.Braces) -> Expression:
        raise ShaderFault("values in braces can only initialize a variable", found.at)

    def _literal(self, found: syntax.Literal) -> Expression:
        if not (value := _literal(found.text, self.scope.dialect.native_16bit)):
            raise ShaderFault(f"'{found.text[:40]}' is no number", found.at)
        return value

    def _name(self, found: syntax.Name) -> Expression:
        symbols = self.look_up(found.path, found.owner) if found.owner else self.scope.find(found.path)
        if found.template is not None and (instance := self.instance(symbols, found.template, found.at)):
            symbols = (instance,)
        if not symbols and found.path == ("this",) and self.this:
            return build.reference(self.this)
        if not symbols:
            raise self.unknown("name", found.path, found.at)
        symbol = symbols[-1]
        if isinstance(symbol, Variable):
            if self.leaked.get(symbol) and self.scope.dialect.warns_of_version:
                message = (
                    f"this '{symbol.name}' is the variable of the 'for' loop above, as in HLSL 2018. "
                    "In HLSL 2021 it is the one that the loop hides: rename one, or set 'hlsl_version'"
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
            Template: "a template, not a value",
            Field: "a member, and needs an object",
        }
        raise ShaderFault(
            f"'{symbol.name}' is {what.get(type(symbol), 'a variable of the function around this struct')}", found.at
        )

    def unknown(self, what: str, path: syntax.Path, at: int) -> ShaderFault:
        name = "::".join(path)
        beyond.refuse_by_name(name, at)
        if path in heaps.HEAPS:
            return heaps.untold(heaps.HEAPS[path], at)
        close = get_close_matches(name, {*self.scope.names(), *calls.BUILT_IN} - {name}, 1, 0.75)
        fault = FirmFault if what == "name" and len(path) == 1 else ShaderFault  # others may depend on an argument
        return fault(f"unknown {what} '{name}'" + "".join(f"; did you mean '{each}'?" for each in close), at)

    def _unary(self, found: syntax.Unary) -> Expression:
        operand = self.expression(found.operand)
        if isinstance(operand.type, Struct):
            return self._operator(found.operator, operand, [], found.at)
        if found.operator in ("++", "--"):
            self.effects += 1
            one = Constant(types.LITERAL_INT.one, (1,))
            return operators.update(found.operator[0], operand, one, found.at, found.postfix)
        return operators.unary(found.operator, operand, found.at)

    def _binary(self, found: syntax.Binary) -> Expression:
        operator, left = found.operator, self.expression(found.left)
        if operator == "=":
            self.effects += 1
            operators.check_writable(left, found.at)
            return nodes.Assign(left.type, left, self.converted(found.right, left.type, heaps.holder_of(left)))
        if isinstance(left.type, Struct) and (operator != "," or "operator," in left.type.symbols):
            return self._operator(operator, left, [found.right], found.at)
        if operator in ("&&", "||"):
            return self._logical(found, left)
        right = self.expression(found.right)
        if operator in ASSIGNMENTS:
            self.effects += 1
            return operators.update(operator[:-1], left, right, found.at)
        if operator == ",":
            right = conversions.concrete(right)
            return nodes.Sequence(right.type, left, right)
        return operators.binary(operator, left, right, found.at)

    def _logical(self, found: syntax.Binary, left: Expression) -> Expression:
        dialect, is_and = self.scope.dialect, found.operator == "&&"
        right = self._skippable(found.right, left, is_and, dialect.short_circuits)
        result = operators.binary(found.operator, left, heaps.typed(right, None, self.heap_uses), found.at)
        if dialect.is_2021 and result.type.size > 1:
            message = f"in HLSL 2021, '{found.operator}' takes scalars: write {'and' if is_and else 'or'}(a, b)"
            raise ShaderFault(f"{message}, or set 'hlsl_version: 2018'", found.at)
        return operators.short_circuited(result) if dialect.short_circuits else result

    def _skippable(
        self, found: syntax.Expression, condition: Expression, outcome: bool, may_be_dead: bool = True
    ) -> Expression:
        """Checks an operand that HLSL 2021 evaluates only if the condition has this outcome."""
        dialect, effects = self.scope.dialect, self.effects
        with self.only_if(condition, outcome) if may_be_dead else nullcontext():
            value = self.passed_on(found)
        is_doubtful = dialect.warns_of_version and not dialect.short_circuits and self.effects != effects
        if (
            is_doubtful
            and condition.type.size == 1
            and not isinstance(value, Constant)
            and value.type is not heaps.UNTYPED
        ):
            return nodes.Eager(value.type, value, found.at)
        return value

    def _conditional(self, found: syntax.Conditional) -> Expression:
        return heaps.typed(self._choice(found), None, self.heap_uses)

    def _choice(self, found: syntax.Conditional) -> Expression:
        condition = self.expression(found.condition)
        if self.scope.dialect.is_2021 and condition.type.size > 1:
            message = "in HLSL 2021, the condition of '?:' is a scalar: write select(condition, a, b)"
            raise ShaderFault(f"{message}, or set 'hlsl_version: 2018'", found.at)
        first, second = self._skippable(found.first, condition, True), self._skippable(found.second, condition, False)
        if heaps.UNTYPED in (first.type, second.type):
            return heaps.chosen(conversions.condition(condition, found.at), first, second, self.heap_uses, found.at)
        result = operators.conditional(condition, first, second, found.at)
        return operators.short_circuited(result) if self.scope.dialect.short_circuits else result

    def _cast(self, found: syntax.Cast) -> Expression:
        value, (type, modifiers) = self.passed_on(found.operand), self.resolve(found.type)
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
        return self.member_of(self.expression(found.base), found)

    def member_of(self, base: Expression, found: syntax.Member) -> Expression:
        symbols = base.type.symbols.get(found.name, ()) if isinstance(base.type, Struct) else ()
        if symbols and isinstance(symbols[-1], Variable):  # a static one
            value = _value_of(symbols[-1])
            return value if isinstance(base, nodes.Reference) else nodes.Sequence(value.type, base, value)
        return accesses.member(base, found.name, found.at)

    def _index(self, found: syntax.Index) -> Expression:
        inner, member = found.base, found.base.base if isinstance(found.base, syntax.Index) else None
        if not isinstance(inner, syntax.Index) or not isinstance(member, syntax.Member):
            return self._indexed(self.expression(inner), found)
        whole = self.expression(member.base)
        keyword = whole.type.keyword if isinstance(whole.type, Object) else ""
        has_slices = keyword.startswith(("Texture", "RWTexture2DMS")) and "Cube" not in keyword
        if has_slices and member.name == ("sample" if "MS" in keyword else "mips"):
            slice, texel = self.expression(inner.index), self.expression(found.index)
            return accesses.in_slice(whole, texel, slice, found.at)
        return self._indexed(self._indexed(self.member_of(whole, member), inner), found)

    def _indexed(self, base: Expression, found: syntax.Index) -> Expression:
        if isinstance(base.type, Struct):
            return self._operator("[]", base, [found.index], found.at)
        return accesses.index(base, self.expression(found.index), found.at, self._never_runs)

    def _operator(self, symbol: str, left: Expression, rest: list[syntax.Expression], at: int) -> Expression:
        """Calls an operator that a struct defines."""
        assert isinstance(left.type, Struct)
        if f"operator{symbol}" not in left.type.symbols:
            if (
                symbol.endswith("=")
                and f"operator{symbol[:-1]}" in left.type.symbols
                and symbol not in ("<=", ">=", "!=")
            ):
                raise ShaderFault(f"a struct can have no operator{symbol}: write 'a = a {symbol[:-1]} b'", at)
            raise ShaderFault(f"'{symbol}' needs numbers, not {left.type}, which has no operator{symbol}", at)
        return CallChecker(self, syntax.Call(at, (f"operator{symbol}",), rest)).on(left)

    def _call(self, found: syntax.Call) -> Expression:
        if found.receiver:
            receiver = self.expression(found.receiver)
            return CallChecker(self, found).on(receiver)
        return CallChecker(self, found).by_name()


@lru_cache(maxsize=4096)
def _literal(text: str, native_16bit: bool) -> Expression | None:
    if whole := literals.integer(text):
        scalar = _INTEGER_SUFFIXES["".join(sorted(whole[1]))]
        if text[0] == "0" and whole[0] >> scalar.bits - 1 and whole[1]:  # as in C, for all but decimal digits
            scalar = UINT if scalar.bits == 32 else types.UINT64
        return build.constant(scalar.one, whole[0])
    if real := literals.real(text):
        scalar = types.FLOAT16 if native_16bit and real[1] == "h" else _FLOAT_SUFFIXES[real[1]]
        return build.constant(scalar.one, real[0])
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
