"""Rewrites the constants to which Slang gives another value than Direct3D does.

In HLSL, an integer literal without a suffix has 64 bits among other literals, and otherwise takes the type of the other
operand. Slang gives it a type by its size. Slang also folds shifts and conversions as C does, so the cooker's guards
never see them.
"""

import operator
import re
from collections.abc import Callable, Collection
from itertools import accumulate

from cooker.sdk.hlsl import Edits
from cooker_slang.helpers import LITERAL, UNFOLDED
from cooker_slang.operands import CALL, CAST, GROUP, SHIFTS, Operand, read_operands

_INTEGER = re.compile(r"(0[xX][0-9a-fA-F]{1,16})|(0[0-7]{0,21})|([1-9]\d{0,19})")
_FLOAT = re.compile(r"(?:\d*\.\d*|\d+(?=[eE]))(?:[eE][-+]?\d+|\#INF)?[fFhHlL]?")
_INTEGER_TYPE = re.compile(r"u?int(?:\d+_t)?[1-4]?")
_REAL_TYPE = re.compile(r"half|float(?:\d\d_t)?|double")
_OTHER_WIDTHS = re.compile(r"(?m)^(?:u?int(?:8|16|64|ptr)_t|\d\w*[lL][uU]?$|\d\w{9})")
_MIN_OR_MAX = re.compile(r"InterlockedM(?:in|ax)(64)?")
_MAX_REPEATED = 200  # a shifted operand is repeated to learn its width only if it has fewer tokens
_ADAPTING = frozenset(("+", "-", "*", "/", "%", "&", "|", "^", "<", ">", "<=", ">=", "==", "!="))
_UNARY: dict[str, Callable[[int], int]] = {"-": operator.neg, "+": operator.pos, "~": operator.invert, GROUP: int}
_BINARY: dict[str, Callable[[int, int], int]] = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "&": operator.and_, "|": operator.or_},
    **{"^": operator.xor, "<<": lambda a, b: a << b % 64, ">>": lambda a, b: a >> b % 64},
    "/": lambda a, b: abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1),
    "%": lambda a, b: abs(a) % abs(b) * (-1 if a < 0 else 1),
}
_INT = range(-(2**31), 2**31)


class Constants:
    """The constant expressions of one unit."""

    def __init__(self, code: str) -> None:
        self._code, self._tokens = code, code.split("\n")
        self._starts = [0, *accumulate(len(each) + 1 for each in self._tokens)]
        self._operands = read_operands(self._tokens)
        self._values: dict[Operand, int] = {}
        self._wide: set[Operand] = set()
        """The expressions of literals in which some step leaves the range of an int."""
        for each in self._operands:
            self._evaluate(each)
        self._floats = self._constant_floats()

    def converted_at(self, tokens: Collection[int]) -> list[Operand]:
        """Returns the constant floats that hold one of these tokens."""
        return [each for each in self._floats if any(at in tokens for at in range(each.first, each.last + 1))]

    def rewritten(self, converted: Collection[Operand] = (), is_plain: bool = False) -> tuple[str, set[str]]:
        """Returns the rewritten code, and the operators that now take a `LITERAL`. Each token keeps its line.

        `converted` holds the constant floats that become integers without a cast. With `is_plain`, no call and no mask
        is added. Slang refuses those in some generic code, and where it needs a value at compile time.
        """
        edits, adapting = Edits(self._code), set[str]()
        if not is_plain:
            for each in (*converted, *filter(self._is_cast_to_an_integer, self._floats)):
                edits.wrap(*self._span(each), f"{UNFOLDED}(", ")")
            self._mask_shifts(edits)
        self._unsign_atomics(edits)
        in_constants = self._in_constant_declarations()
        for each in self._operands:
            if each not in self._wide or each.parent in self._values:
                continue
            value, operation = self._values[each], each.parent
            symbol = operation.operator if operation and len(operation.parts) == 2 else ""
            if operation and symbol in _ADAPTING and all(part in self._values for part in operation.parts):
                # The constant is compared with another one.
                edits.replace(*self._span(each), _with_64_bits(value))
            elif symbol in _ADAPTING and not is_plain and not in_constants[each.first]:
                adapting.add(symbol)
                edits.replace(*self._span(each), _adapting(value))
            else:
                edits.replace(*self._span(each), _spelt(value))
        return edits.applied(), adapting

    def _span(self, operand: Operand) -> tuple[int, int]:
        return self._starts[operand.first], self._starts[operand.last + 1] - 1

    def _evaluate(self, operand: Operand) -> None:
        symbol, values = operand.operator, [self._values[each] for each in operand.parts if each in self._values]
        if not symbol and (literal := _INTEGER.fullmatch(self._tokens[operand.first])):
            value = int(literal[0], 16 if literal[1] else 8 if literal[2] else 10)
            if value >= 2**63:  # only a uint64_t holds it
                return
        elif len(values) == len(operand.parts) == 1 and symbol in _UNARY:
            value = _UNARY[symbol](values[0])
        elif len(values) == len(operand.parts) == 2 and symbol in _BINARY and (values[1] or symbol not in "/%"):
            value = _BINARY[symbol](*values)
        else:
            return
        self._values[operand] = (value + 2**63) % 2**64 - 2**63
        is_far_shift = symbol in SHIFTS and values[1] not in range(32)
        if value not in _INT or is_far_shift or not self._wide.isdisjoint(operand.parts):
            self._wide.add(operand)

    def _mask_shifts(self, edits: Edits) -> None:
        """Masks shift amounts to their low bits, as Direct3D does. Slang folds a shift by the width or more to 0."""
        if re.search(r"\noperator\n(<<|>>)", self._code):
            return
        has_other_widths = bool(_OTHER_WIDTHS.search(self._code))
        harmless = range(8 if "int8_t" in self._code else 16 if "int16_t" in self._code else 32)
        for each in (each for each in self._operands if each.operator in SHIFTS and each not in self._values):
            left, amount = each.parts
            if self._values.get(amount, -1) in harmless:
                continue
            if not has_other_widths:
                edits.wrap(*self._span(amount), "((", ") & 31)")
            elif left.last - left.first < _MAX_REPEATED:
                shifted = _spelt(self._values[left]) if left in self._wide else edits.text(*self._span(left))
                edits.wrap(*self._span(amount), "((", f") & (8 * int(sizeof(({shifted}).x)) - 1))")

    def _unsign_atomics(self, edits: Edits) -> None:
        """Makes a literal unsigned in an atomic minimum or maximum on a byte address buffer, unless it is negative."""
        for call in (each for each in self._operands if each.operator == CALL and len(each.parts) > 2):
            method, value = _MIN_OR_MAX.fullmatch(self._tokens[call.parts[0].last]), call.parts[2]
            if method and self._tokens[call.parts[0].last - 1] == "." and self._values.get(value, -1) >= 0:
                edits.wrap(*self._span(value), " uint64_t(" if method[1] else " uint(", ")")

    def _constant_floats(self) -> list[Operand]:
        """Returns the longest expressions that Slang may fold to a float.

        A name counts as a constant float if it is assigned one anywhere.
        """
        names: dict[str, bool] = {}
        is_float: dict[Operand, bool] = {}  # only constant expressions are keys
        for each in self._operands:
            token, parts = self._tokens[each.first], each.parts
            if not each.operator and (token in names or token[0].isdigit() or token[0] == "."):
                is_float[each] = names.get(token) or bool(_FLOAT.fullmatch(token))
            elif each.operator == "=" and parts[1] in is_float and not parts[0].operator:
                is_real = is_float[parts[1]] or bool(_REAL_TYPE.fullmatch(self._tokens[each.first - 1]))
                names[token] = names.get(token) or is_real
            elif each.operator in (CALL, CAST) and len(parts) == 2 and parts[1] in is_float:
                if _REAL_TYPE.fullmatch(self._type_of(each)):
                    is_float[each] = True
            elif each.operator in (GROUP, "+", "-", "*", "/") and parts and all(part in is_float for part in parts):
                is_float[each] = any(is_float[part] for part in parts)
        return [each for each, real in is_float.items() if real and each.parent not in is_float and self._is_read(each)]

    def _is_read(self, operand: Operand) -> bool:
        """Returns whether the operand's value is read.

        A small literal fits every integer type, so it does not count.
        """
        parent, token = operand.parent, self._tokens[operand.first]
        if operand.operator:
            return True
        if re.fullmatch(r"\d{0,2}\.\d*[fFhH]?", token):
            return False
        return not (parent and parent.operator.endswith("=") and parent.parts[0] is operand)

    def _type_of(self, conversion: Operand) -> str:
        return self._tokens[conversion.first + (conversion.operator == CAST)]

    def _is_cast_to_an_integer(self, operand: Operand) -> bool:
        parent = operand.parent
        return bool(parent and parent.operator in (CALL, CAST) and _INTEGER_TYPE.fullmatch(self._type_of(parent)))

    def _in_constant_declarations(self) -> list[bool]:
        """Returns for each token whether it is in a `static const`, an enum or a `case`, which must have no call."""
        marks, end = [], ""
        for before, token in zip(["", *self._tokens], self._tokens, strict=False):
            if token == end or (end == ";" and before == ")" and token == "{"):
                end = ""
            elif not end and {before, token} == {"static", "const"}:
                end = ";"
            elif not end:
                end = {"enum": "}", "case": ":"}.get(token, "")
            marks.append(bool(end))
        return marks


def _spelt(value: int) -> str:
    """Returns the value with the narrowest type that holds it."""
    if value in _INT:
        return f"({value + 1} - 1)" if value == _INT.start else f"({value})"
    return f"({value}u)" if 0 < value < 2**32 else _with_64_bits(value)


def _with_64_bits(value: int) -> str:
    return f"(int64_t({value % 2**64}ull))"


def _adapting(value: int) -> str:
    return f" {LITERAL}({value % 2**32}u, {value % 2**64 >> 32}u, {value}.0)"
