"""Gives numbers to the names of an axis where the preprocessor's own rules for them do not reach.

Those rules are in `preprocessor/names.py`. They do not reach code such as `if (QUALITY == HIGH)`, and they do not reach
the preprocessor of another compiler.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from itertools import count, pairwise

from cooker.base.errors import Diagnostic
from cooker.base.files import Found
from cooker.base.text import decode
from cooker.hlsl.parse.declarations import MODIFIERS
from cooker.hlsl.preprocessor.names import Names, needs_a_name, needs_an_order, only_some_have_numbers
from cooker.hlsl.tree.types import numeric_type, object_kind
from cooker.model.axes import NamedValues

_FIRST_MARK = 2_087_654_000  # No source has such numbers, so each can be turned back into its name.
_MARK = re.compile(r"2087654\d\d\d|208765[5-9]\d\d\d")
_CONDITION = re.compile(r"^[ \t]*#[ \t]*(?:el)?if\b(?:\\\n|.)*", re.MULTILINE)
_STRING = r'"(?:[^"\\\n]|\\.)*"'
_LINE = re.compile(r'^#line (\d+)(?: "(.*)")?', re.MULTILINE)

# In each of these patterns, {0} stands for a name.
_COMPARED = r"{0}[\s)]*[=!]=|(?:[=!]=[\s(]*|\bcase\s+){0}"
_ORDERED = (
    r"{0}[\s)]*(?:<(?!<)|>=)|(?:[<>]=|[^>\w]>)[\s(]*{0}|\w>\s*{0}|[^<]<[\s(]*{0}(?!\s*[>,])|[^<,\s]\s*{0}[\s)]*>(?!>)"
)
_AS_A_NUMBER = (
    r"(?:\b(?:if|while)\s*\(|&&|\|\|)\s*{0}\s*(?:\)|&&|\|\|)|!\s*{0}|(?:[(,]|[^=!<>]=|\breturn)\s*{0}\s*(?:\?|&&|\|\|)"
    r"|{0}\s*(?:[=!]=|[<>]=?)\s*(?:\d|true\b|false\b)|\b\d+u?\s*(?:[=!]=|[<>]=?)\s*{0}"
)
_DECLARED = (
    r"\b(?!(?:case|return|else)\b)[A-Za-z_]\w*\s+{0}|\benum\b[^;{{]{{0,200}}\{{[^}}]*{0}"
    r"|\bconst\b[^;(){{}}]{{0,1000}},\s*{0}\s*=(?!=)|{0}\s*(?:\(|::)"
)


class Marks:
    """Numbers that stand in for names while another compiler's preprocessor runs."""

    def __init__(self, names: Names) -> None:
        """`names` comes from a run of our own preprocessor, and tells which names need a number."""
        self._names = names
        self.numbers = self._numbers()

    def add_for(self, files: Iterable[Found]) -> bool:
        """Also marks the defines in conditions that our run may not have reached.

        Returns whether that changed the numbers.
        """
        conditions = " ".join(line for file in files for line in _CONDITION.findall(decode(file.data)))
        words, names = set(re.findall(r"\w+", conditions)), self._names
        for define in words.intersection(names.choices).difference(names.defines_seen):
            names.tested.update(set(names.choices[define].names) - names.numbered)
        before, self.numbers = self.numbers, self._numbers()
        return before != self.numbers

    def defines(self) -> Iterator[str]:
        """Yields what follows each `#define`. A macro such as `IS_LOW` must still be found after `IS_ ## LOW`."""
        for name, number in self.numbers.items():
            yield f"{name} {number}"
            pasted = (each for each in self._names.macros if name in each and not each.startswith(name))
            yield from (f"{each.replace(name, str(number))} {each}" for each in pasted)

    def taken_out_of(self, text: str) -> str:
        names = {str(number): name for name, number in self.numbers.items()}
        return _MARK.sub(lambda mark: names.get(mark[0], mark[0]), text) if names else text

    def _numbers(self) -> dict[str, int]:
        names = self._names
        axes = [each for each in names.choices.values() if names.tested.intersection(each.names)]
        numbers = numbers_for([*axes, NamedValues(tuple(sorted(names.strangers)))])
        return {
            name: _FIRST_MARK + number for name, number in numbers.items() if name in names.tested | names.strangers
        }


def with_numbers(code: str, names: Names, specialized: Mapping[str, str]) -> str | Diagnostic:
    """Replaces with numbers the names that the code uses as values, and that it does not declare.

    `specialized` has a pattern for what each specialized axis expands to. An error names its file by the label.
    """
    wanted: dict[str, list[str]] = {}
    for define, choices in names.choices.items():
        if not (free := [name for name in choices.names if _is_free(name, code)]):
            continue
        subject = _any_of(free) + (f"|{specialized[define]}" if define in specialized else "")
        is_a_number = define in specialized or not names.tested.isdisjoint(free) or _search(_COMPARED, subject, code)
        if is_a_number or (choices.is_complete and _search(f"{_ORDERED}|{_AS_A_NUMBER}", subject, code)):
            wanted[define] = free
            if fault := _misuse(define, subject, code, names):
                return fault
    numbers = numbers_for([names.choices[define] for define in wanted])
    for define, free in wanted.items():
        choices = names.choices[define]
        is_in_order = all(numbers[low] < numbers[high] for low, high in pairwise(choices.names))
        if not is_in_order and (use := _search(_ORDERED, _any_of(free), code)):
            return _error(code, use, f"another axis has the names of {define} in another order: rename some")
    replaced = [name for free in wanted.values() for name in free]
    if not replaced:
        return code
    return re.sub(rf"{_STRING}|{_any_of(replaced)}", lambda word: str(numbers.get(word[0], word[0])), code)


def _is_free(name: str, code: str) -> bool:
    """Whether the code uses a name that is no type or function, and that it does not declare."""
    if name not in code or name in MODIFIERS or numeric_type(name) or object_kind(name):
        return False
    return bool(re.search(_any_of([name]), code)) and not _search(_DECLARED, _any_of([name]), code)


def _misuse(define: str, subject: str, code: str, names: Names) -> Diagnostic | None:
    choices = names.choices[define]
    has_numbers = not all(map(str.isidentifier, choices.values))
    is_partly_numbered = any(
        name in names.numbered or _search(r"\bconst\s+\w+\s+{0}|\benum\b[^;{{]*\{{[^}}]*{0}", _any_of([name]), code)
        for name in choices.names
    )
    if is_partly_numbered and (use := _search("{0}", subject, code)):
        missing = next(name for name in choices.names if _is_free(name, code))
        return _error(code, use, only_some_have_numbers(define, missing))
    if not has_numbers and (use := _search(_AS_A_NUMBER, subject, code)):
        return _error(code, use, needs_a_name(define, choices))
    if (has_numbers or not choices.is_ordered) and (use := _search(_ORDERED, subject, code)):
        return _error(code, use, needs_an_order(define, choices))
    return None


def numbers_for(axes: Sequence[NamedValues]) -> dict[str, int]:
    """Numbers the names of the axes from 1, and skips the numbers that are values of an axis too.

    Where it can, it keeps the order of each ordered axis.
    """
    names = list(dict.fromkeys(name for axis in axes for name in axis.names))
    sorter = TopologicalSorter[str](dict.fromkeys(names, ()))
    for low, high in (pair for axis in axes if axis.is_ordered for pair in pairwise(axis.names)):
        sorter.add(high, low)
    with suppress(CycleError):
        names = list(sorter.static_order())
    taken = {value for axis in axes for value in axis.values}
    return dict(zip(names, (number for number in count(1) if str(number) not in taken), strict=False))


def _any_of(names: Iterable[str]) -> str:
    """Returns a pattern for these names, but not for a member's. It starts with their letters, which makes it quick."""
    return "(?:" + "|".join(rf"{name}(?<![\w.]{name})" for name in names) + r")\b"


def _search(pattern: str, subject: str, code: str) -> re.Match[str] | None:
    """Searches the code for a pattern in which `{0}` stands for the subject.

    A pattern that starts with few fixed characters is slow, so this tries it only around each use of the subject.
    """
    compiled = re.compile(pattern.format(f"(?:{subject})"))
    nearby = (compiled.search(code, max(use.start() - 1200, 0), use.end() + 40) for use in re.finditer(subject, code))
    return next(filter(None, nearby), None)


def _error(code: str, use: re.Match[str], message: str) -> Diagnostic:
    label, line, start = None, 1, 0
    for directive in _LINE.finditer(code, 0, use.end()):
        label, line, start = directive[2] or label, int(directive[1]) - 1, directive.end()
    return Diagnostic("error", label, line + code.count("\n", start, use.end() - 1), message)
