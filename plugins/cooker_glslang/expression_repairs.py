"""Repairs to expressions that glslang reads differently from Direct3D.

There are no types here, only names. So each rewrite keeps the meaning of code that did not need it.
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
from cooker_glslang.scanning import positions

_ONE = "(0, 1)"  # a factor that changes neither value nor type, and is no constant to glslang
_FLOAT_LITERAL = re.compile(r"\.?\d(?![xX]).*[.eEfFhH].*|\.\d.*")
_LARGE_LITERAL = re.compile(r"0[xX][89a-fA-F][0-9a-fA-F]{7}|[2-4][0-9]{9}")
_ZERO = re.compile(r"0(\.0*[fF]?)?")
_SIDE_EFFECTS = {"++", "--", "=", "+=", "-=", "*=", "/=", "IncrementCounter", "DecrementCounter", "Consume"}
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

    def __init__(self, program: Program, tokens: list[str]) -> None:
        self._read, self._tokens = program.tokens, tokens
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

    @cached_property
    def _matrices(self) -> set[str]:
        return scanning.names_of(self._read, scanning.is_matrix_type)

    @cached_property
    def _integers(self) -> set[str]:
        return scanning.names_of(self._read, scanning.is_integer_type)

    def _make_large_literals_unsigned(self) -> None:
        """glslang reads 0x80000000 as a negative int."""
        large = (token for token in set(self._read) if len(token) == 10 and _LARGE_LITERAL.fullmatch(token))
        for at in positions(self._read, *(token for token in large if 1 << 31 <= int(token, 0) < 1 << 32)):
            if self._read[at - 1] != "-":
                self._tokens[at] += "u"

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
        for at in positions(self._read, *filter(numeric_type, self._matrices)):
            if scanning.is_cast(self._read, at) and self._read[at + 2 : at + 3] not in ([], ["{"], [";"]):
                value = scanning.cast_value(self._read, at + 2)
                if not _ZERO.fullmatch(self._read[value.start]) and not self._may_be_matrix(iter(value)):
                    self._enclose(value, "(1.0 *", ")")

    def _replace_intrinsics(self) -> None:
        """glslang's `sign` gives a float, its `lit` multiplies by the exponent, and its `ldexp` is invalid."""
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

    def _spell_out_compound_assignments(self) -> None:
        """For `count *= 0.5`, glslang makes an int of the 0.5 first. For two matrices, see above."""
        for at in positions(self._read, "*=", "/=", "+=", "-=", "%="):
            place, value = scanning.assigned_place(self._read, at), scanning.assigned_value(self._read, at)
            target, operator = self._read[place.start : place.stop], self._read[at][0]
            if operator == "*" and self._may_be_matrix(iter(place)) and self._may_be_matrix(iter(value)):
                operator, self.marks_matrix_products = f"* {_ONE} *", True
            elif not value or not self._may_be_integer(place) or all(self._read[each].isdecimal() for each in value):
                continue
            if not _SIDE_EFFECTS.isdisjoint(target) or not self._functions.isdisjoint(target):
                if len(operator) == 1 and all(self._is_surely_integer(each) for each in value):
                    continue
                message = f"glslang may get this '{self._read[at]}' wrong: work out the index in a statement of its own"
                raise ShaderFault(message, at)
            self._tokens[at] = f"= {' '.join(target)} {operator}"
            self._enclose(value, "(", ")")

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
        """By the names outside its indices."""
        at = place.start
        while at < place.stop and self._read[at] not in self._integers:
            at = 1 + (scanning.partner(self._read, at) if self._read[at] == "[" else at)
        return at < place.stop

    def _is_surely_integer(self, at: int) -> bool:
        token = self._read[at]
        return token in self._integers if token.isidentifier() else not _FLOAT_LITERAL.fullmatch(token)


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
