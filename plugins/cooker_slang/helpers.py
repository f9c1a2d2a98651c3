"""Writes a Slang module that each of the user's modules imports. Its overloads give operators HLSL's meaning."""

import re
from collections.abc import Collection, Iterator

from cooker.sdk.hlsl import MSAD4

NAME = "cooker_helpers"
LITERAL = "cooker_literal"
"""The name of a type for a large integer literal. Its operators convert it to the type of their other operand."""
UNFOLDED = "cooker_unfolded"
"""The name of a function that returns its argument. Slang folds no constant through a call."""
SIGNED_ATOMIC = "cooker_signed_atomic"

# If two operands differ in type, HLSL converts the one whose type comes earlier in this order to the other's.
_INTEGERS = ("int16_t", "uint16_t", "int", "uint", "int64_t", "uint64_t")
_SCALARS = (*_INTEGERS, "half", "float", "double")
_SPELLINGS = {"half": "half|float16_t", "double": "double|float64_t", "int": "", "uint": "", "float": ""}
_WIDE_SUFFIX = r"|\d\w*[lL][uU]?$|\d\w{9}"
_WHOLE_LITERAL = "int64_t(uint64_t(x.high) << 32 | x.low)"
# Slang extends the sign of a 16-bit integer before it counts the bits.
_COUNT_BITS = " ".join(
    f"{shape.format('uint')} cooker_countbits{sizes}({shape.format(integer)} x) "
    f"{{ return countbits({shape.format('u' + integer.removeprefix('u'))}(x)); }}"
    for integer in _INTEGERS
    for sizes, shape in (("", "{}"), ("<let N : int>", "vector<{}, N>"))
)


def with_own_intrinsics(code: str) -> str:
    """Redirects the calls of intrinsics that Slang gets wrong, unless the code defines a function of that name.

    Slang's `msad4` compares other bytes than Direct3D's does.
    """
    for name in ("msad4", "countbits") if "\nint16_t" in code else ("msad4",):
        if name in code and not re.search(rf"(?m)^(?!return$)\w+\n{name}\n\(", code):
            code = re.sub(rf"(?m)(?<!\.\n)^{name}(?=\n\()", f"cooker_{name}", code)
    return code


def module_for(code: str, adapting: Collection[str]) -> str:
    """Returns the helper module as one line, with only the helpers that this code can use.

    `adapting` holds the operators that take a `LITERAL` as an operand.
    """
    scalars = [each for each in _SCALARS if re.search(f"(?m)^(?:{_spelling(each)})", code)]
    shapes = [("", "{}"), (", let N : int", "vector<{}, N>")]
    if re.search(r"(?m)^(?:matrix|\w+[1-4]x[1-4])$", code):
        shapes.append((", let N : int, let M : int", "matrix<{}, N, M>"))
    parts = [*_assignments(code, scalars, shapes), *_signed_atomics(code)]
    if adapting:
        parts.append(f"struct {LITERAL} {{ uint low; uint high; float real; }};")
        parts += _literal_operators(sorted(adapting), scalars, shapes)
    if UNFOLDED in code:
        parts.append(f"T {UNFOLDED}<T>(T x) {{ return x; }}")
    if "cooker_countbits" in code:
        parts.append(_COUNT_BITS)
    if "cooker_msad4" in code:
        parts.append(MSAD4)
    return " ".join(parts)


def _spelling(scalar: str) -> str:
    return _SPELLINGS.get(scalar, scalar) + (_WIDE_SUFFIX if "64" in scalar else "")


def _assignments(code: str, scalars: list[str], shapes: list[tuple[str, str]]) -> Iterator[str]:
    """Yields overloads of compound assignments that compute in the wider type and then convert, as HLSL does.

    For `n *= 0.5`, Slang would convert 0.5 to an integer first.
    """
    pairs = [(narrow, wide) for at, narrow in enumerate(scalars) for wide in scalars[at + 1 :]]
    for symbol in (each for each in "+-*/%" if f"\n{each}=\n" in code):
        for narrow, wide in pairs:
            if wide in _INTEGERS and symbol not in "/%":  # the low bits are the same either way
                continue
            for sizes, shape in shapes:
                own, computed = shape.format(narrow), shape.format(wide)
                for operand in dict.fromkeys(("U", shape.format("U"))):
                    yield (
                        f"{own} operator{symbol}=<U{sizes}>(inout {own} a, {operand} b) where U == {wide} "
                        f"{{ a = {own}({computed}(a) {symbol} {computed}(b)); return a; }}"
                    )


def _literal_operators(symbols: list[str], scalars: list[str], shapes: list[tuple[str, str]]) -> Iterator[str]:
    for scalar in scalars:
        value = _WHOLE_LITERAL if scalar.endswith(("64_t", "double")) else "x.low" if scalar in _INTEGERS else "x.real"
        for symbol in (each for each in symbols if scalar in _INTEGERS or each not in ("&", "|", "^")):
            for sizes, shape in shapes:
                own, generic = shape.format(scalar), sizes and f" <{sizes.removeprefix(',')}>"
                result = own if symbol in tuple("+-*/%&|^") else shape.format("bool")
                head, literal = f"{result} operator{symbol}{generic}", f"{own}({scalar}({value}))"
                yield f"{head}({own} a, {LITERAL} x) {{ return a {symbol} {literal}; }}"
                yield f"{head}({LITERAL} x, {own} a) {{ return {literal} {symbol} a; }}"


def _signed_atomics(code: str) -> Iterator[str]:
    """Yields overloads for a signed atomic minimum and maximum in a byte address buffer.

    Slang compares without a sign there. `repairs.sign_atomics` later makes the operations in these functions signed.
    """
    for method, bits in dict.fromkeys(re.findall(r"\.\n(InterlockedM(?:in|ax)(64)?)\n", code)):
        signed, own = "int64_t" if bits else "int", f"{SIGNED_ATOMIC}_{method}"
        word, head = f"u{signed}", f"void {method}<U>(uint at, U x"
        yield (
            f"{word} {own}(RWByteAddressBuffer b, uint at, {word} x) "
            f"{{ {word} old; b.{method}(at, x, old); return old; }} "
            f"extension RWByteAddressBuffer {{ {head}) where U == {signed} {{ {own}(this, at, {word}(x)); }} "
            f"{head}, out {word} old) where U == {signed} {{ old = {own}(this, at, {word}(x)); }} }}"
        )
        if bits:  # for a call without a result, Slang has only the signed form
            call = f"{word} old; this.{method}(at, {word}(x), old);"
            yield f"extension RWByteAddressBuffer {{ {head}) where U == {word} {{ {call} }} }}"
