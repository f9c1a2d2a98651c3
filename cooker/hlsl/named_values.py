"""Makes `#if QUALITY == HIGH` work for `QUALITY: [LOW, HIGH]`.

To the preprocessor every unknown name is 0, so that test would always hold. Where a condition reads a define whose
values are names, the names are therefore defined as 1, 2, 3... Elsewhere they are left alone: they may be types,
functions or halves of a token. Those of a specialized axis always get numbers, unless the source gives them.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import count

from msgspec import Struct

from cooker.base.errors import Diagnostic
from cooker.base.files import Found
from cooker.base.text import decode
from cooker.hlsl.tree.types import numeric_type

_NAME = r"\b[A-Za-z_]\w*"
_COMMENT_OR_STRING = re.compile(r'/\*.*?(?:\*/|\Z)|//[^\n]*|"[^"\n]*"', re.DOTALL)
_DIRECTIVE = re.compile(rf"^[ \t]*#[ \t]*(?:(?:el)?if\b|define[ \t]+({_NAME}))((?:\\\n|.)*)", re.MULTILINE)
_NOT_EVALUATED = re.compile(rf"\bdefined[\s(]*{_NAME}|(?:{_NAME}\s*##\s*)+\w+")
_COMPARISON = re.compile(rf"({_NAME})[\s)]*(==|!=|[<>]=?)[\s(]*({_NAME})")
# In code, for a specialized axis.
_ORDERED = r"\b{0}\s*[<>]=?\s*[A-Za-z_]\w*|\b[A-Za-z_]\w*\s*[<>]=?\s*{0}\b"
_AS_A_NUMBER = (
    r"(?:\b(?:if|while)\s*\(|&&|\|\|)\s*{0}\s*(?:\)|&&|\|\|)|!\s*{0}\b|(?:[(,]|[^=!<>]=|\breturn)\s*{0}\s*(?:\?|&&|\|\|)"
    r"|\b{0}\s*(?:[=!]=|[<>]=?)\s*(?:\d|true\b|false\b)"
)
_PASTING_CALL = r"\b{}\s*\((?:[^()]|\([^()]*\))*\)"


class _Expression(Struct, frozen=True):
    """A condition, or the body of a macro."""

    macro: str | None
    text: str
    file: str
    line: int


class Numbering(Struct, frozen=True):
    numbers: dict[str, int] = {}
    needs_source: tuple[str, ...] = ()
    """The names that a source defines itself, though perhaps not in this permutation."""
    fault: Diagnostic | None = None


def is_name(value: str) -> bool:
    return value.isidentifier()


def number_names(
    values: Mapping[str, Sequence[str]], defined: frozenset[str], files: Sequence[Found], specialized: Sequence[str]
) -> Numbering:
    """`values` has each define that takes a name, with all its values. `defined` has the names of all defines."""
    pairs = tuple((name, tuple(listed)) for name, listed in values.items())
    return _number(pairs, defined, tuple(files), tuple(specialized))


@lru_cache(maxsize=64)
def _number(
    values: tuple[tuple[str, tuple[str, ...]], ...],
    defined: frozenset[str],
    files: tuple[Found, ...],
    specialized: tuple[str, ...],
) -> Numbering:
    expressions = [expression for file in files for expression in _expressions(file)]
    macros = {expression.macro for expression in expressions}
    tests_of: dict[str, list[_Expression]] = {}
    for test in _evaluated(expressions):
        for name in _names(test.text):
            tests_of.setdefault(name, []).append(test)
    taken = {int(value) for _, listed in values for value in listed if value.isdecimal()}
    free = (number for number in count(1) if number not in taken)
    numbers: dict[str, int] = {}
    needs_source = []
    for define, listed in values:
        tests = tests_of.get(define, [])
        names = [
            value for value in listed if (tests or define in specialized) and is_name(value) and value not in defined
        ]
        needs_source += [name for name in names if name in macros]
        unknown = [name for name in names if name not in macros]
        if define in specialized:
            unknown = [name for name in unknown if not _is_declared(name, files)]
            tests = list(_found(_ORDERED.format(define), files))
            if unknown and (fault := _fault_of_specialized(define, listed, unknown, files)):
                return Numbering(fault=fault)
        for name in unknown:
            if name not in numbers:
                numbers[name] = next(free)
        for test in tests if unknown else ():
            if message := _fault_of(test.text, define, [numbers[name] for name in unknown], unknown):
                return Numbering(fault=Diagnostic("error", test.file, test.line, message))
    return Numbering(numbers, tuple(needs_source))


def _fault_of_specialized(
    define: str, values: Sequence[str], unknown: list[str], files: Sequence[Found]
) -> Diagnostic | None:
    if len(unknown) < len(values):
        mixed = f"{define} is specialized, and only some of its values are defined: define {unknown[0]} too"
        return Diagnostic("error", files[0].path, 1, mixed)
    if use := next(_found(_AS_A_NUMBER.format(define), files), None):
        wrong = f"{define} takes names, which have no numbers of yours: compare it with one ({define} == {unknown[0]})"
        return Diagnostic("error", use.file, use.line, wrong)
    return None


def _is_declared(name: str, files: Sequence[Found]) -> bool:
    """As a constant, or in an enum."""
    pattern = rf"\bconst\b[^;(){{}}]{{0,1000}}\b{name}\s*=(?!=)|\benum\b[^;{{]{{0,200}}\{{[^}}]*\b{name}\b"
    return any(re.search(pattern, _code(file)) for file in files)


def _found(pattern: str, files: Sequence[Found]) -> Iterator[_Expression]:
    """The first match in each file."""
    for file in files:
        if match := re.search(pattern, code := _code(file)):
            yield _Expression(None, match[0], file.path, code.count("\n", 0, match.start()) + 1)


def _code(file: Found) -> str:
    return _COMMENT_OR_STRING.sub(lambda match: " " + "\n" * match[0].count("\n"), decode(file.data))


def _fault_of(test: str, define: str, numbers: list[int], names: list[str]) -> str | None:
    operators = [operator for left, operator, right in _COMPARISON.findall(test) if define in (left, right)]
    if types := [name for name in names if numeric_type(name)]:
        return f"the preprocessor cannot test {define}: its value {types[0]} is a type. Add a numeric define for this"
    if len(operators) < re.findall(_NAME, test).count(define):
        return (
            f"{define} takes names ({', '.join(names)}), and to the preprocessor an unknown name is 0. "
            f"Compare it with one ({define} == {names[0]}), #define the names, or use numbers"
        )
    if numbers != sorted(numbers) and any(operator[0] in "<>" for operator in operators):
        return f"the values of {define} have no order, since another define lists them differently. Use == or numbers"
    return None


def _evaluated(expressions: list[_Expression]) -> list[_Expression]:
    """The conditions, and the macro bodies that they lead to, less what only feeds token pasting."""
    bodies: dict[str, list[_Expression]] = {}
    for expression in expressions:
        bodies.setdefault(expression.macro or "", []).append(expression)
    pasting = {macro for macro, listed in bodies.items() if macro and any("##" in body.text for body in listed)}
    pasting |= {macro for macro, listed in bodies.items() for body in listed if macro and _names(body.text) & pasting}
    evaluated = []
    waiting = bodies.pop("", [])
    while waiting:
        expression = waiting.pop()
        text = _NOT_EVALUATED.sub(" ", expression.text)
        for macro in sorted(_names(text) & pasting):
            text = re.sub(_PASTING_CALL.format(macro), " ", text)
        evaluated.append(_Expression(expression.macro, text, expression.file, expression.line))
        waiting += [body for name in sorted(_names(text)) for body in bodies.pop(name, [])]
    return sorted(evaluated, key=lambda expression: (expression.file, expression.line))


def _names(text: str) -> set[str]:
    return set(re.findall(_NAME, text))


def _expressions(file: Found) -> Iterator[_Expression]:
    text = _code(file)
    line, position = 1, 0
    for match in _DIRECTIVE.finditer(text):
        line, position = line + text.count("\n", position, match.start()), match.start()
        yield _Expression(match[1], match[2].replace("\\\n", " "), file.path, line)
