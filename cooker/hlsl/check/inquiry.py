"""Lets programs share what was checked, even where that depends on later parts of a program.

A declaration is remembered by the symbols that its words stand for. With templates that is not enough: a specialization
or an overload that comes after a template can change its instances. So each check records what it asked about the rest
of the program, and its result serves any program that gives the same answers.
"""

from typing import TYPE_CHECKING, Generic, TypeVar

from msgspec import Struct as Record

from cooker.hlsl.tree.symbols import Alias, Symbol, TemplateOrigin
from cooker.hlsl.tree.types import Struct

if TYPE_CHECKING:
    from cooker.hlsl.check.instances import Instances

Result = TypeVar("Result")
Answers = dict[str | TemplateOrigin, object]


class Kept(Record, Generic[Result]):
    result: Result
    answers: Answers


class ProgramInquiry:
    """Answers one check's questions about the rest of the program, and records the answers."""

    def __init__(self, instances: "Instances") -> None:
        self.instances = instances
        self.answers: Answers = {}

    def named(self, name: str) -> tuple[Symbol, ...]:
        """Returns all symbols of this name that the program has so far, in any namespace."""
        self.answers[name] = symbols = self.instances.symbols.get(name, ())
        return symbols

    def completed(self, declared: Struct) -> Struct | None:
        """Returns the definition of a struct that was only declared, if the program has one by now."""
        for alias in self.named(declared.name):
            type = alias.type if isinstance(alias, Alias) else None
            if isinstance(type, Struct) and type.is_complete and type.path == declared.path:
                return type
        return None

    def instance(self, origin: TemplateOrigin, at: int) -> Symbol:
        self.answers.setdefault(origin, None)  # This stays if making the instance fails.
        self.answers[origin] = symbol = self.instances.of(origin, at)
        return symbol
