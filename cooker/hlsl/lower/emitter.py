"""Collects a routine's statements.

A lowered expression has no side effects. Each effect becomes a statement, in the order in which it happens.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cooker.hlsl.lower.context import Wish
from cooker.hlsl.lower.values import root
from cooker.lowered.expressions import Constant, Expression, Global, Index, Local, Member, Swizzle
from cooker.lowered.statements import Action, Declare, If, Statement, Store
from cooker.lowered.types import Path, Struct, Type

Mark = tuple[int, int]
"""A position in the current block, and the number of side effects that were emitted before it."""


class Emitter:
    def __init__(self) -> None:
        self.block: list[Statement] = []
        self.at = 0
        """The position in the source of the statement that is being lowered."""
        self.acts = False
        """Whether the routine may do more than compute its result and its parameters."""
        self.written: set[Local] = set()
        self.doubts: dict[str, int] = {}
        """For each thing that `cooker.model.causes` names, the position where the routine first does it."""
        self.wishes: set[tuple[Path, Wish]] = set()
        self.jumps = 0
        self._effects = 0

    @contextmanager
    def nested(self) -> Iterator[list[Statement]]:
        outer, self.block = self.block, []
        yield self.block
        self.block = outer

    def temporary(self, type: Type, value: Expression | None = None) -> Local:
        self.block.append(Declare(self.at, variable := Local(type), value))
        return variable

    def copy(self, value: Expression) -> Expression:
        """Returns an expression that keeps the present value, whatever is stored later."""
        return value if _is_steady(value) else self.temporary(value.type, value)

    def reusable(self, value: Expression) -> Expression:
        """Returns an expression that is cheap to repeat. It keeps its value only until the next side effect."""
        part = value
        while isinstance(part, Member | Swizzle) or (isinstance(part, Index) and isinstance(part.index, Constant)):
            part = part.base
        return value if isinstance(part, Local) else self.copy(value)

    def precisely(self, value: Expression) -> Expression:
        """Makes the driver compute the value, and all that it is computed from, exactly as written."""
        if isinstance(value, Constant):
            return value
        self.block.append(Declare(self.at, variable := Local(value.type, is_precise=True), value))
        return variable

    def unwrap(self, value: Expression) -> Expression:
        """If the value is the temporary that was just declared, removes that declaration and returns its initializer.

        Call this only for a value that is stored at once and not used again.
        """
        last = self.block[-1] if self.block else None
        if not isinstance(last, Declare) or last.variable is not value or not last.value:
            return value
        if last.variable.name or last.variable.is_precise:
            return value
        self.block.pop()
        return last.value

    def store(self, target: Expression, value: Expression) -> None:
        self.block.append(Store(self.at, target, self.precisely(value) if is_precise(target) else value))
        self.note_write(target)

    def note_write(self, target: Expression) -> None:
        if not isinstance(variable := root(target), Local):
            self.note_action()
        elif variable.name:
            self.written.add(variable)
            self._effects += 1

    def note_action(self) -> None:
        self.acts = True
        self._effects += 1

    def act(self, action: Action) -> None:
        self.block.append(action)
        self.note_action()

    def doubt(self, subject: str, at: int = 0) -> None:
        self.doubts.setdefault(subject, at or self.at)

    def branch(self, condition: Expression, then: Callable[[], None], otherwise: Callable[[], None]) -> None:
        with self.nested() as first:
            then()
        with self.nested() as second:
            otherwise()
        self.block.append(If(self.at, condition, first, second))

    def mark(self) -> Mark:
        return len(self.block), self._effects

    def keep(self, values: list[Expression], marks: list[Mark]) -> list[Expression]:
        """Returns each value as it was at its mark.

        If a later side effect may have changed one, a copy is made at the mark.
        """
        if marks and marks[0][1] != self._effects:
            for index in reversed(range(len(values))):
                if marks[index][1] != self._effects and not _is_steady(values[index]):
                    declaration = Declare(self.at, Local(values[index].type), values[index])
                    self.block.insert(marks[index][0], declaration)
                    values[index] = declaration.variable
        return values


def is_precise(place: Expression) -> bool:
    while isinstance(place, Member | Index | Swizzle):
        struct = place.base.type
        if isinstance(place, Member) and isinstance(struct, Struct) and struct.fields[place.index].is_precise:
            return True
        place = place.base
    return isinstance(place, Local | Global) and place.is_precise


def _is_steady(value: Expression) -> bool:
    return not value.name if isinstance(value, Local) else isinstance(value, Constant)
