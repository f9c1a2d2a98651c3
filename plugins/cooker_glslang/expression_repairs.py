"""Repairs to expressions that glslang reads differently from Direct3D.

There are no types here, only names. So a rewrite must keep the meaning of code that did not need it, or refuse.
"""

import re
from bisect import bisect
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise, takewhile

from cooker.hlsl.program import Program
from cooker.hlsl.syntax import numeric_type
from cooker.notes import ShaderFault
from cooker_glslang import scanning
from cooker_glslang.effects import Effects
from cooker_glslang.scanning import positions

_ONE = "(0, 1)"  # a factor that changes neither value nor type, and is no constant to glslang
_FLOAT_LITERAL = re.compile(r"\.?\d(?![xX]).*[.eEfFhH].*|\.\d.*")
_LARGE_LITERAL = re.compile(r"(0[xX]0*[89a-fA-F][0-9a-fA-F]{7}|[2-4][0-9]{9})[lL]?")
_ZERO = re.compile(r"0(\.0*[fF]?)?")
_SWIZZLE = re.compile(r"[xyzw]{1,4}|[rgba]{1,4}")
_KEEPS_INTEGERS = {"min", "max", "abs", "clamp", "countbits", "firstbitlow", "firstbithigh", "reversebits"}
_TELLS_INT_FROM_FLOAT = {"/", "/=", "%", "asuint", "asint", "asfloat", "<<", ">>", "&", "|", "^"}

_TO_INT = "".join(
    f"int{size} cooker_to_int({base}{size} x) {{ return (int{size})x; }}"
    for size in ("", 2, 3, 4)
    for base in ("float", "int", "uint")
)
_LIT = (
    "float4 cooker_lit(float l, float h, float m) { return float4(1, max(l, 0), l < 0 || h < 0 ? 0 : pow(h, m), 1); }"
)


class ExpressionRepairs:
    """Edits `tokens` in place. `prelude` has the functions that the edits call."""

    def __init__(self, program: Program, effects: Effects, tokens: list[str]) -> None:
        self._declared, self._effects, self._read, self._tokens = program.declared, effects, program.tokens, tokens
        self._functions = {function.head.name for function in program.declared.functions}
        self.prelude: dict[str, None] = {}
        self.marks_matrix_products = False

    def apply(self) -> None:
        self._make_large_literals_unsigned()
        self._keep_remainders_from_folding()
        self._mark_matrix_products()
        self._splat_integers_into_matrices()
        self._replace_intrinsics()
        self._spell_out_compound_assignments()
        self._evaluate_wide_stores_once()

    @cached_property
    def _matrices(self) -> set[str]:
        return scanning.names_of(self._read, scanning.is_matrix_type)

    @cached_property
    def _integers(self) -> set[str]:
        return scanning.names_of(self._read, scanning.is_integer_type)

    @cached_property
    def _members(self) -> set[str]:
        return {member.name for each in self._declared.structures for member in each.members}

    @cached_property
    def _floats(self) -> set[str]:
        return scanning.names_of(self._read, scanning.is_float_type)

    def _make_large_literals_unsigned(self) -> None:
        """glslang reads 0x80000000 as a negative int."""
        large = (_LARGE_LITERAL.fullmatch(token) for token in set(self._read) if len(token) >= 10)
        for match in (match for match in large if match and 1 << 31 <= int(match[1], 0) < 1 << 32):
            for at in (at for at in positions(self._read, match[0]) if self._read[at - 1] != "-"):
                self._tokens[at] = f"{match[1]}u"

    def _keep_remainders_from_folding(self) -> None:
        """glslang folds `%` of two float constants to the left one, and `fmod` with the sign of the right one."""
        for at in self._calls("fmod"):
            self._tokens[at + 1] = f"( {_ONE} *"
        remainders = list(positions(self._read, "%"))
        constants = _float_constants(self._read) if remainders else set()
        for at in remainders:
            # Integers fold rightly, and must stay constant: they may size an array.
            operands = (near for step in (-1, 1) for near in scanning.factors(self._read, at, step))
            if any(_may_be_float(self._read, near, constants) for near in operands):
                self._tokens[at] = f"* {_ONE} %"

    def _mark_matrix_products(self) -> None:
        """HLSL's `*` goes by components. glslang makes a `mul` of it: the extra factor tells them apart in SPIR-V."""
        ends = list(positions(self._read, ";"))
        statements = {
            bisect(ends, at) for at, token in enumerate(self._read) if token in self._matrices
        }  # a quick first sieve
        for at in positions(self._read, "*"):
            if bisect(ends, at) in statements and all(
                self._may_be_matrix(scanning.factors(self._read, at, step)) for step in (-1, 1)
            ):
                self._tokens[at], self.marks_matrix_products = f"* {_ONE} *", True

    def _splat_integers_into_matrices(self) -> None:
        """glslang makes zeros of `(float2x2)3`, though not of `(float2x2)3.0`."""
        typedefs = {each.name for each in self._declared.typedefs}
        types = (name for name in self._matrices if name in typedefs or scanning.is_matrix_type(name))
        for at in (at for at in positions(self._read, *types) if self._read[at - 1] == "("):
            end = scanning.partner(self._read, at - 1)
            is_cast = end == at + 1 or self._read[at + 1] + self._read[end - 1] == "<>"
            if is_cast and self._read[end + 1 : end + 2] not in ([], ["{"], [";"]):
                value = scanning.cast_value(self._read, end + 1)
                if not _ZERO.fullmatch(self._read[value.start]) and not self._may_be_matrix(iter(value)):
                    self._enclose(value, "(1.0 *", ")")

    def _replace_intrinsics(self) -> None:
        """glslang gives `sign` and `countbits` the wrong type, multiplies in `lit`, and fails on the last two."""
        for at in self._calls("countbits"):
            self._enclose(range(at, scanning.partner(self._read, at + 1) + 1), "(0u +", ")")
        for at in self._calls("sign"):
            if not _TELLS_INT_FROM_FLOAT.isdisjoint(scanning.statement(self._read, at)):  # elsewhere it only costs
                self._enclose(range(at, scanning.partner(self._read, at + 1) + 1), "cooker_to_int(", ")")
                self.prelude[_TO_INT] = None
        for at in self._calls("lit"):
            self._tokens[at] = self._tokens[at].replace("lit", "cooker_lit")
            self.prelude[_LIT] = None
        for at in self._calls("ldexp"):
            comma = scanning.assigned_value(self._read, at + 1).stop
            if self._read[comma : comma + 1] == [","]:
                self._tokens[at], self._tokens[comma] = self._tokens[at].replace("ldexp", "("), ") * exp2("
                self._tokens[scanning.partner(self._read, at + 1)] += ")"
        for at in positions(self._read, "InterlockedCompareStore"):
            self._tokens[at], end = "InterlockedCompareExchange", scanning.partner(self._read, at + 1)
            self._tokens[end] = f", cooker_ignored {self._tokens[end]}"
            self.prelude["static uint cooker_ignored;"] = None

    def _spell_out_compound_assignments(self) -> None:
        """For `count *= 0.5`, glslang makes an int of the 0.5 first. For two matrices, see above."""
        for at in positions(self._read, "*=", "/=", "+=", "-=", "%="):
            place, value = scanning.assigned_place(self._read, at), scanning.assigned_value(self._read, at)
            target, operator = self._read[place.start : place.stop], self._read[at][0]
            if operator == "*" and self._may_be_matrix(iter(place)) and self._may_be_matrix(iter(value)):
                operator, self.marks_matrix_products = f"* {_ONE} *", True
            elif not value or not self._may_be_integer(place) or all(self._read[each].isdecimal() for each in value):
                continue
            # Spelt out, the target is evaluated twice, and before a value that may change it.
            if self._effects.are_in(place) or (self._effects.are_in(value) and self._may_change(place, value)):
                if operator in ("+", "-", "*") and all(self._is_surely_integer(each) for each in value):
                    continue
                message = f"glslang may get this '{self._read[at]}' wrong: give each side effect a statement of its own"
                raise ShaderFault(message, at)
            self._tokens[at] = f"= {' '.join(target)} {operator}"
            self._enclose(value, "(", ")")

    def _evaluate_wide_stores_once(self) -> None:
        """`Store2` to `Store4` evaluate their arguments anew for each word, even after they have stored the first."""
        for at in positions(self._read, "Store2", "Store3", "Store4"):
            if (
                self._read[at - 1 : at + 2 : 2] != [".", "("]
                or len(given := scanning.arguments(self._read, at + 1)) != 2
            ):
                continue
            buffer, words, address = scanning.assigned_place(self._read, at - 1), f"cooker_words{at}", f"cooker_at{at}"
            self.prelude[f"static uint {address}; static uint{self._read[at][-1]} {words};"] = None
            store = " ".join(self._tokens[buffer.start : at + 1])
            self._tokens[buffer.start : at + 1] = [*[""] * (at - buffer.start), f"({address} ="]
            self._tokens[given[0].stop] = f"), {words} = ("
            self._tokens[given[1].stop] = f"), {store}({address}, {words}) {self._tokens[given[1].stop]}"

    def _may_change(self, place: range, value: range) -> bool:
        target = self._read[place.start]
        return target in self._read[value.start : value.stop] or any(
            each.name == target for each in self._declared.variables
        )

    def _calls(self, intrinsic: str) -> Iterator[int]:
        for at in () if intrinsic in self._functions else positions(self._read, intrinsic):
            before = self._read[at - 1]
            if self._read[at + 1 : at + 2] == ["("] and before != "." and not numeric_type(before):
                yield at

    def _enclose(self, span: range, opener: str, closer: str) -> None:
        self._tokens[span.start] = f"{opener} {self._tokens[span.start]}"
        self._tokens[span.stop - 1] += f" {closer}"

    def _may_be_matrix(self, places: Iterator[int]) -> bool:
        return any(self._read[at] in self._matrices for at in places)

    def _may_be_integer(self, place: range) -> bool:
        """By the names outside its indices. `.x` counts only where a struct has such a member."""
        at = place.start
        while at < place.stop and (
            self._read[at] not in self._integers or (self._is_swizzle(at) and self._read[at] not in self._members)
        ):
            at = 1 + (scanning.partner(self._read, at) if self._read[at] == "[" else at)
        return at < place.stop

    def _is_swizzle(self, at: int) -> bool:
        return self._read[at - 1] == "." and bool(_SWIZZLE.fullmatch(self._read[at]))

    def _is_surely_integer(self, at: int) -> bool:
        token = self._read[at]
        if not token.isidentifier():
            return not _FLOAT_LITERAL.fullmatch(token)
        return token not in self._floats and (
            token in self._integers or token in _KEEPS_INTEGERS or self._is_swizzle(at)
        )


def _float_constants(tokens: list[str]) -> set[str]:
    """The names in each const declaration, unless its type is plainly an integer."""
    names: set[str] = set()
    for at in positions(tokens, "const"):
        statement = list(takewhile(lambda token: token != ";", (tokens[near] for near in range(at, len(tokens)))))
        if not any(scanning.is_integer_type(token) for token in (tokens[at - 1], *statement[1:3])):
            names.update(name for name, after in pairwise(statement) if after in ("=", "["))
    return names


def _may_be_float(tokens: list[str], at: int, constants: set[str]) -> bool:
    token = tokens[at]
    if token.isidentifier():
        is_call_or_type = tokens[at + 1 : at + 2] == ["("] or numeric_type(token) is not None
        return token in constants or (is_call_or_type and not scanning.is_integer_type(token))
    return bool(_FLOAT_LITERAL.fullmatch(token))
