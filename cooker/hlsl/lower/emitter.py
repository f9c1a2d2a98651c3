"""Collects a function's statements.

A lowered expression has no side effects. Each of those becomes a statement, in the order in which it happens.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree.nodes import Constant, Expression, Reference, Statement
from cooker.hlsl.tree.symbols import Variable
from cooker.hlsl.tree.types import Type


class Emitter:
    def __init__(self) -> None:
        self.block: list[Statement] = []
        self.at = 0
        """Of the statement that is being lowered."""
        self.acts = False
        self.written: set[Variable] = set()
        self.doubts: dict[str, int] = {}
        self._effects = 0

    @contextmanager
    def nested(self) -> Iterator[list[Statement]]:
        outer, self.block = self.block, []
        yield self.block
        self.block = outer

    def temporary(self, type: Type, value: Expression | None = None) -> Reference:
        declaration = self._declaration(type, value)
        self.block.append(declaration)
        return declaration.variable

    def copy(self, value: Expression) -> Expression:
        """The value as it is now, whatever happens later."""
        return value if _is_steady(value) else self.temporary(value.type, value)

    def reusable(self, value: Expression) -> Expression:
        """For a value that is needed several times before the next side effect."""
        part = value
        while isinstance(part, nodes.Member | nodes.Swizzle) or (
            isinstance(part, nodes.Index) and isinstance(part.index, Constant)
        ):
            part = part.base
        return value if isinstance(part, Reference) and part.variable.storage == "local" else self.copy(value)

    def unwrap(self, value: Expression) -> Expression:
        """Takes back a temporary that was made last, for a value that is stored at once and not used again."""
        last = self.block[-1] if self.block else None
        if (
            isinstance(last, nodes.Declare)
            and last.variable is value
            and last.value
            and not last.variable.variable.name
        ):
            self.block.pop()
            return last.value
        return value

    def store(self, target: Expression, value: Expression) -> None:
        self.block.append(nodes.Evaluate(self.at, nodes.Assign(target.type, target, value)))
        self.note_write(target)

    def note_write(self, target: Expression) -> None:
        variable = root(target)
        if not variable or variable.storage != "local":
            self.note_action()
        elif variable.name:
            self.written.add(variable)
            self._effects += 1

    def note_action(self) -> None:
        self.acts = True
        self._effects += 1

    def act(self, action: Expression) -> None:
        self.block.append(nodes.Evaluate(self.at, action))
        self.note_action()

    def doubt(self, subject: str, at: int = 0) -> None:
        self.doubts.setdefault(subject, at or self.at)

    def choose(self, options: Sequence[tuple[Expression | None, Callable[[], None]]]) -> None:
        """Emits the first whose condition holds, or else the last."""
        outer = self.block
        for condition, emit in options[:-1]:
            assert condition
            choice = nodes.If(self.at, condition, [], [])
            self.block.append(choice)
            self.block = choice.then
            emit()
            self.block = choice.otherwise
        for _, emit in options[-1:]:
            emit()
        self.block = outer

    def mark(self) -> tuple[int, int]:
        return len(self.block), self._effects

    def keep(self, values: list[Expression], marks: list[tuple[int, int]]) -> list[Expression]:
        """Each value as it was at its mark. One that a later side effect may have changed is copied there."""
        if marks and marks[0][1] != self._effects:
            for index in reversed(range(len(values))):
                if marks[index][1] != self._effects and not _is_steady(values[index]):
                    declaration = self._declaration(values[index].type, values[index])
                    self.block.insert(marks[index][0], declaration)
                    values[index] = declaration.variable
        return values

    def _declaration(self, type: Type, value: Expression | None) -> nodes.Declare:
        return nodes.Declare(self.at, build.reference(Variable(name="", at=self.at, type=type)), value)


def root(place: Expression) -> Variable | None:
    while isinstance(place, nodes.Member | nodes.Index | nodes.Swizzle):
        place = place.base
    return place.variable if isinstance(place, Reference) else None


def _is_steady(value: Expression) -> bool:
    if isinstance(value, Reference):
        return not value.variable.name or (value.variable.storage == "resource" and value.type.holds_objects)
    return isinstance(value, Constant | nodes.Text) or type(value) is Expression
