"""Gives a meaning in conditions to values that are names, as in `QUALITY: [LOW, HIGH]`.

In C every unknown name is 0, so `#if QUALITY == HIGH` would always hold. Here a name stays a name: it equals itself
and nothing else. No number is made up for it, so none can clash with a number that the source gives to another name.
"""

from collections.abc import Collection, Mapping, Sequence, Set
from string import digits
from typing import NamedTuple

from cooker.base.errors import Diagnostic, nearest, suggest
from cooker.hlsl.preprocessor.macros import Fault
from cooker.model.axes import NamedValues


class Operand(NamedTuple):
    value: int
    is_unsigned: bool = False
    word: str = ""
    """The identifier that this operand is, if it is an identifier that no macro has replaced."""
    define: str = ""
    """The define whose value this is, if that value is a name. The source may have given the name a number."""


class Names:
    """The defines whose values are names, and what one run of the preprocessor learns of them."""

    def __init__(self, choices: Mapping[str, NamedValues] | None = None, always_defined: Sequence[str] = ()) -> None:
        self.choices = choices or {}
        self.always_defined = frozenset(always_defined)
        """The axes that every permutation defines."""
        self.owners = {name: define for define, each in reversed([*self.choices.items()]) for name in each.names}
        """For each name, the first define that has it as a value."""
        self.macros: Collection[str] = ()
        """The macros at the place that the run has reached."""
        self.tested: set[str] = set()
        """The names among the values of each define that a condition has compared, unless they were macros by then."""
        self.strangers: set[str] = set()
        """The compared names that came from the source itself, as a guard's default for one of the defines."""
        self.defaults: set[str] = set()
        """The names that guards have given to other defines, such as `LOW` in a guarded `#define QUALITY LOW`."""
        self.defines_seen: set[str] = set()
        """The defines that stand in a condition that the run has evaluated."""
        self.numbered: set[str] = set()
        """The names that have been defined as macros."""
        self.doubts: list[str] = []
        """Warnings about the condition that is being evaluated."""
        self.diagnostics: list[Diagnostic] = []
        """The run's diagnostics that are about axes. They apply even if another compiler's preprocessor is used."""

    def concern(self, words: Set[str]) -> bool:
        """Whether these words include a define or a name for which a directive may do more than it would in C."""
        return not (
            words.isdisjoint(self.defaults) and words.isdisjoint(self.choices) and words.isdisjoint(self.owners)
        )

    def see(self, condition: str) -> None:
        self.defines_seen.update(each for each in self.choices if each in condition)

    def number(self, operand: Operand) -> int:
        """Returns an operand's value where a condition needs a number."""
        define = operand.define or self.owners.get(operand.word)
        if (
            operand.word
            and define
            and (operand.define or self.choices[define].is_complete or operand.word in self.tested)
        ):
            raise NameFault(needs_a_name(define, self.choices[define]))
        return operand.value

    def are_equal(self, first: Operand, second: Operand) -> bool | None:
        """Compares two operands as names. Returns None if no name is involved, so that the rules of C apply."""
        if not self._involves_a_name(first, second):
            return first.word == second.word if self._involves_a_default(first, second) else None
        for name, counterpart in ((first, second), (second, first)):
            if name.word and name.define and not counterpart.word and not self._has_numbers(name.define):
                self.number(name)
        return first.word == second.word

    def ranks(self, first: Operand, second: Operand) -> tuple[int, int] | None:
        """Returns the places of two names in their axis's order, or None if no name is involved."""
        if not self._involves_a_name(first, second):
            if self._involves_a_default(first, second) and first.word != second.word:
                raise NameFault(
                    f"{first.word} and {second.word} have no order here. "
                    "Declare their axis in the config's 'axes' as {values: [...]}, or #define them"
                )
            return None
        words = [each.word for each in (first, second) if each.word]
        candidates = [first.define, second.define, *words, *map(self.owners.get, words)]
        define = next(each for each in candidates if each and each in self.choices)
        choices = self.choices[define]
        if any(name in self.macros for name in choices.names):
            raise NameFault(only_some_have_numbers(define, next(n for n in choices.names if n not in self.macros)))
        if len(words) < 2:
            raise NameFault(needs_a_name(define, choices))
        if not choices.is_ordered:
            raise NameFault(needs_an_order(define, choices))
        places = {name: at for at, name in enumerate(choices.values)}
        return places.get(first.word, -1), places.get(second.word, -1)  # a define that is not set comes first

    def _involves_a_name(self, first: Operand, second: Operand) -> bool:
        for chosen, counterpart in ((first, second), (second, first)):
            if chosen.define and counterpart.word and not counterpart.define:
                self._check_spelling(chosen.define, counterpart.word)
            if chosen.define and chosen.word:
                self._check_spelling(chosen.define, chosen.word, is_its_value=True)
        defines = [each.define or self.owners[each.word] for each in (first, second) if self._is_a_name(each)]
        for define in defines:
            self.tested.update(name for name in self.choices[define].names if name not in self.macros)
        self.strangers.update(
            each.word for each in (first, second) if each.define and each.word not in ("", *self.owners)
        )
        return bool(defines)

    def _involves_a_default(self, first: Operand, second: Operand) -> bool:
        """Whether both operands are names, and one is a guard's default.

        A header that gives a default may serve shaders that lack the axis. The names must not all equal 0 there.
        """
        words = {first.word, second.word}
        if "" in words or self.defaults.isdisjoint(words):
            return False
        self.strangers.update(words)
        return True

    def _is_a_name(self, operand: Operand) -> bool:
        return operand.word in self.owners or bool(operand.word and operand.define)

    def _check_spelling(self, define: str, word: str, is_its_value: bool = False) -> None:
        """Reports a name that is not among the values of a define.

        A name that resembles none of the values gets only a warning, since a header may serve shaders with more values.
        """
        choices = self.choices[define]
        if not choices.is_complete or word in choices.values or word in self.choices:
            return
        close = nearest(word, choices.names)
        is_a_sibling = close and close.rstrip(digits) == word.rstrip(digits)  # PCF5 is a sibling of PCF3
        message = f"{define} has no value {word}; {suggest(word, choices.names).rstrip('?')}"
        if is_its_value:
            raise NameFault(message)
        message += ". If only other shaders have that value, list it here too and 'exclude' it"
        if close and not is_a_sibling:
            raise NameFault(message)
        self.doubts.append(message)

    def _has_numbers(self, define: str) -> bool:
        return any(not value.isidentifier() or value in self.macros for value in self.choices[define].values)


class NameFault(Fault):
    """A wrong use of a name. It is an error with every compiler, even one that has a preprocessor of its own."""


def needs_a_name(define: str, choices: NamedValues) -> str:
    return (
        f"{define} takes names ({', '.join(choices.names)}), which have no numbers. "
        f"Compare it with one, as in {define} == {choices.names[0]}, or #define the names"
    )


def needs_an_order(define: str, choices: NamedValues) -> str:
    where = "" if choices.is_complete else " in the config's 'axes'"
    return (
        f"the names of {define} have no order. List them from the least to the greatest{where}, as in "
        f"'{define}: {{values: [...], default: {choices.values[0]}}}', or #define them"
    )


def only_some_have_numbers(define: str, missing: str) -> str:
    return f"the source gives numbers to only some of the values of {define}: define {missing} too"
