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

    def expression(self, node: syntax.Expression) -> Expression:
        return _CHECKS[type(node)](self, node)

    @contextmanager
    def only_if(self, condition: Expression, outcome: bool) -> Iterator[None]:
        """Surrounds the check of code that runs only if the condition has this outcome."""
        was = self._never_runs
        self._never_runs |= isinstance(condition, Constant) and all(bool(each) != outcome for each in condition.values)
        try:
            yield
        finally:
            self._never_runs = was

    def converted(self, node: syntax.Expression, type: Type, place: Typed | None = None) -> Expression:
        """Checks an initializer or an assigned value, which may be in braces, and converts it to `type`.

        If `type` is an array without a length, the result has the value's length.
        """
        if isinstance(node, syntax.Deferred):
            node = parse_value(node, self.scope)
        if isinstance(node, syntax.Braces):
            return from_parts(type, self._typed_items(list(self._items(node)), place), node.at)
        value = heaps.typed(self.passed_on(node), place, self.heap_uses)
        if isinstance(type, Array) and not type.length and isinstance(value.type, Array):
            type = Array(type.element, value.type.length)
        if isinstance(type, Struct) and not self.scope.dialect.is_2021 and conversions.are_alike(value.type, type):
            return build.convert(type, value)
        return conversions.convert(value, type, node.at)

    def _items(self, braces: syntax.Braces) -> Iterator[Expression]:
        for item in braces.items:
            if isinstance(item, syntax.Braces):
                yield from self._items(item)
            else:
                yield self.passed_on(item)

    def passed_on(self, node: syntax.Expression) -> Expression:
        """Checks a value that goes straight to a place with a type. Only such a value may be an element of a heap."""
        if isinstance(node, syntax.Conditional):
            return self._choice(node)
        if isinstance(node, syntax.Index) and isinstance(base := node.base, syntax.Name) and base.path in heaps.HEAPS:
            if self.scope.find(base.path):
                return self.expression(node)
            index = conversions.integer_index(self.expression(node.index), node.at) if self.is_strict else _ZERO
            return heaps.HeapElement(heaps.UNTYPED, heaps.HEAPS[base.path], index, base.at)
        return self.expression(node)

    def _typed_items(self, items: list[Expression], whole: Typed | None) -> list[Expression]:
        if all(each.type is not heaps.UNTYPED for each in items):
            return items
        places = places_in(whole) if whole else iter(())
        taken = ([*islice(places, max(each.type.size, 1)), None][0] for each in items)
        return [heaps.typed(each, place, self.heap_uses) for each, place in zip(items, taken, strict=True)]

    def _deferred(self, deferred: syntax.Deferred) -> Expression:
        return self.expression(parse_value(deferred, self.scope))

    def _braces(self, braces: syntax.Braces) -> Expression:
        raise ShaderFault("values in braces can only initialize a variable", braces.at)

    def _literal(self, literal: syntax.Literal) -> Expression:
        if not (value := _literal(literal.text, self.scope.dialect.native_16bit)):
            raise ShaderFault(f"'{literal.text[:40]}' is no number", literal.at)
        return value

    def _name(self, name: syntax.Name) -> Expression:
        symbols = self.look_up(name.path, name.owner) if name.owner else self.scope.find(name.path)
        if name.template is not None and (instance := self.instance(symbols, name.template, name.at)):
            symbols = (instance,)
        if not symbols and name.path == ("this",) and self.this:
            return build.reference(self.this)
        if not symbols:
            raise self.unknown("name", name.path, name.at)
        symbol = symbols[-1]
        if isinstance(symbol, Variable):
            if self.leaked.get(symbol) and self.scope.dialect.warns_of_version:
                message = (
                    f"this '{symbol.name}' is the variable of the 'for' loop above, as in HLSL 2018. "
                    "In HLSL 2021 it is the one that the loop hides: rename one, or set 'hlsl_version'"
                )
                self.notes.append(Note("warning", message, name.at))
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
            f"'{symbol.name}' is {what.get(type(symbol), 'a variable of the function around this struct')}", name.at
        )

    def unknown(self, what: str, path: syntax.Path, at: int) -> ShaderFault:
        name = "::".join(path)
        beyond.refuse_by_name(name, at)
        if path in heaps.HEAPS:
            return heaps.untold(heaps.HEAPS[path], at)
        close = get_close_matches(name, {*self.scope.names(), *calls.BUILT_IN} - {name}, 1, 0.75)
        # Another name may depend on an argument.
        fault = FirmFault if what == "name" and len(path) == 1 else ShaderFault
        return fault(f"unknown {what} '{name}'" + "".join(f"; did you mean '{each}'?" for each in close), at)

    def _unary(self, unary: syntax.Unary) -> Expression:
        operand = self.expression(unary.operand)
        if isinstance(operand.type, Struct):
            return self._operator(unary.operator, operand, [], unary.at)
        if unary.operator in ("++", "--"):
            self.effects += 1
            one = Constant(types.LITERAL_INT.one, (1,))
            return operators.update(unary.operator[0], operand, one, unary.at, unary.postfix)
        return operators.unary(unary.operator, operand, unary.at)

    def _binary(self, binary: syntax.Binary) -> Expression:
        operator, left = binary.operator, self.expression(binary.left)
        if operator == "=":
            self.effects += 1
            operators.check_writable(left, binary.at)
            return nodes.Assign(left.type, left, self.converted(binary.right, left.type, heaps.holder_of(left)))
        if isinstance(left.type, Struct) and (operator != "," or "operator," in left.type.symbols):
            return self._operator(operator, left, [binary.right], binary.at)
        if operator in ("&&", "||"):
            return self._logical(binary, left)
        right = self.expression(binary.right)
        if operator in ASSIGNMENTS:
            self.effects += 1
            return operators.update(operator[:-1], left, right, binary.at)
        if operator == ",":
            right = conversions.concrete(right)
            return nodes.Sequence(right.type, left, right)
        return operators.binary(operator, left, right, binary.at)

    def _logical(self, binary: syntax.Binary, left: Expression) -> Expression:
        dialect, is_and = self.scope.dialect, binary.operator == "&&"
        right = self._skippable(binary.right, left, is_and, dialect.short_circuits)
        result = operators.binary(binary.operator, left, heaps.typed(right, None, self.heap_uses), binary.at)
        if dialect.is_2021 and result.type.size > 1:
            message = f"in HLSL 2021, '{binary.operator}' takes scalars: write {'and' if is_and else 'or'}(a, b)"
            raise ShaderFault(f"{message}, or set 'hlsl_version: 2018'", binary.at)
        return operators.short_circuited(result) if dialect.short_circuits else result

    def _skippable(
        self, node: syntax.Expression, condition: Expression, outcome: bool, may_be_dead: bool = True
    ) -> Expression:
        """Checks an operand that HLSL 2021 evaluates only if the condition has this outcome."""
        dialect, effects = self.scope.dialect, self.effects
        with self.only_if(condition, outcome) if may_be_dead else nullcontext():
            value = self.passed_on(node)
        is_doubtful = dialect.warns_of_version and not dialect.short_circuits and self.effects != effects
        if (
            is_doubtful
            and condition.type.size == 1
            and not isinstance(value, Constant)
            and value.type is not heaps.UNTYPED
        ):
            return nodes.Eager(value.type, value, node.at)
        return value

    def _conditional(self, conditional: syntax.Conditional) -> Expression:
        return heaps.typed(self._choice(conditional), None, self.heap_uses)

    def _choice(self, conditional: syntax.Conditional) -> Expression:
        condition = self.expression(conditional.condition)
        if self.scope.dialect.is_2021 and condition.type.size > 1:
            message = "in HLSL 2021, the condition of '?:' is a scalar: write select(condition, a, b)"
            raise ShaderFault(f"{message}, or set 'hlsl_version: 2018'", conditional.at)
        first, second = (
            self._skippable(conditional.first, condition, True),
            self._skippable(conditional.second, condition, False),
        )
        if heaps.UNTYPED in (first.type, second.type):
            return heaps.chosen(
                conversions.condition(condition, conditional.at), first, second, self.heap_uses, conditional.at
            )
        result = operators.conditional(condition, first, second, conditional.at)
        return operators.short_circuited(result) if self.scope.dialect.short_circuits else result

    def _cast(self, cast: syntax.Cast) -> Expression:
        value, (type, modifiers) = self.passed_on(cast.operand), self.resolve(cast.type)
        if value.type is heaps.UNTYPED:
            return heaps.typed(value, heaps.holder(type, modifiers), self.heap_uses)
        return conversions.cast(value, type, cast.at)

    def _construction(self, construction: syntax.Construction) -> Expression:
        type, parts = self.resolve(construction.type)[0], [self.expression(each) for each in construction.arguments]
        if len(parts) == 1 and parts[0].type.size != type.size:
            return conversions.cast(parts[0], type, construction.at)
        return from_parts(type, parts, construction.at)

    def _size_of(self, size_of: syntax.SizeOf) -> Expression:
        operand = size_of.operand
        if isinstance(operand, syntax.TypeName):
            type = self.resolve(operand)[0]
        else:
            type = conversions.concrete(self.expression(operand)).type
        if type.holds_objects or not isinstance(type, Numeric | Array | Struct):
            raise ShaderFault(f"{type} has no size", size_of.at)
        return build.constant(UINT.one, layout.size_of(type))

    def _member(self, access: syntax.Member) -> Expression:
        return self.member_of(self.expression(access.base), access)

    def member_of(self, base: Expression, access: syntax.Member) -> Expression:
        symbols = base.type.symbols.get(access.name, ()) if isinstance(base.type, Struct) else ()
        if symbols and isinstance(symbols[-1], Variable):  # The member is static.
            value = _value_of(symbols[-1])
            return value if isinstance(base, nodes.Reference) else nodes.Sequence(value.type, base, value)
        return accesses.member(base, access.name, access.at)

    def _index(self, indexing: syntax.Index) -> Expression:
        inner, inner_base = indexing.base, indexing.base.base if isinstance(indexing.base, syntax.Index) else None
        if not isinstance(inner, syntax.Index) or not isinstance(inner_base, syntax.Member):
            return self._indexed(self.expression(inner), indexing)
        whole = self.expression(inner_base.base)
        keyword = whole.type.keyword if isinstance(whole.type, Object) else ""
        has_slices = keyword.startswith(("Texture", "RWTexture2DMS")) and "Cube" not in keyword
        if has_slices and inner_base.name == ("sample" if "MS" in keyword else "mips"):
            slice, texel = self.expression(inner.index), self.expression(indexing.index)
            return accesses.in_slice(whole, texel, slice, indexing.at)
        return self._indexed(self._indexed(self.member_of(whole, inner_base), inner), indexing)

    def _indexed(self, base: Expression, indexing: syntax.Index) -> Expression:
        if isinstance(base.type, Struct):
            return self._operator("[]", base, [indexing.index], indexing.at)
        return accesses.index(base, self.expression(indexing.index), indexing.at, self._never_runs)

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

    def _call(self, call: syntax.Call) -> Expression:
        if call.receiver:
            receiver = self.expression(call.receiver)
            return CallChecker(self, call).on(receiver)
        return CallChecker(self, call).by_name()


@lru_cache(maxsize=4096)
def _literal(text: str, native_16bit: bool) -> Expression | None:
    if whole := literals.integer(text):
        scalar = _INTEGER_SUFFIXES["".join(sorted(whole[1]))]
        # As in C, an octal or hexadecimal literal may be unsigned.
        if text[0] == "0" and whole[0] >> scalar.bits - 1 and whole[1]:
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
