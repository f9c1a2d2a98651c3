"""Writes a stage in the lowered form as text, for a person to read."""

from collections.abc import Iterator
from enum import Enum

from msgspec import Struct as Record

from cooker.lowered import expressions as e
from cooker.lowered import statements as s
from cooker.lowered.operations import Hint
from cooker.lowered.program import Routine, Stage
from cooker.lowered.types import Array, Matrix, Path, Struct, Type, Vector

_INDENT = "    "


def stage_text(stage: Stage) -> str:
    modes = [" ".join([mode.name, *map(str, operands)]) for mode, operands in stage.modes.items()]
    lines = [f"{stage.kind} stage" + "".join(f", {each}" for each in modes)]
    names = _unique({routine.path: routine.name for routine in stage.routines})
    for routine in stage.routines:
        lines += ["", *_Writer(names).routine(routine)]
    return "\n".join([*lines, ""])


def _unique(names: dict[Path, str]) -> dict[Path, str]:
    """Makes the routines' names unique.

    Overloads, and the versions of a function for different resources, get numbers.
    """
    counts: dict[str, int] = {}
    for path, name in names.items():
        counts[name] = counts.get(name, 0) + 1
        names[path] = name if counts[name] == 1 else f"{name}#{counts[name]}"
    return names


def _type(type: Type) -> str:
    if isinstance(type, Vector | Matrix):
        shape = f"x{type.rows}x{type.row.size}" if isinstance(type, Matrix) else f"x{type.size}" * (type.size > 1)
        return type.scalar.name.lower() + shape
    if isinstance(type, Array):
        return f"{_type(type.element)}[{type.length or ''}]"
    return type.name if isinstance(type, Struct) else "void"


class _Writer:
    def __init__(self, routines: dict[Path, str]) -> None:
        self._routines = routines
        self._locals: dict[e.Local, str] = {}

    def routine(self, found: Routine) -> Iterator[str]:
        parameters = (f"{passing.name.lower()} {self._declared(variable)}" for variable, passing in found.parameters)
        head = f"{_type(found.result)} {self._routines[found.path]}({', '.join(parameters)})"
        return self._block(head, found.statements)

    def _block(self, head: str, statements: list[s.Statement]) -> Iterator[str]:
        yield f"{head}:"
        yield from (_INDENT + line for each in statements for line in self._statement(each))

    def _statement(self, found: s.Statement) -> Iterator[str]:
        given = found.hint if isinstance(found, s.If | s.Loop | s.Switch) else Hint.NONE
        hint = "" if given is Hint.NONE else f"[{self._value(given)}] "
        if isinstance(found, s.Declare):
            yield self._declared(found.variable) + (f" = {self._value(found.value)}" if found.value else "")
        elif isinstance(found, s.Store):
            yield f"{self._value(found.target)} = {self._value(found.value)}"
        elif isinstance(found, s.If):
            yield from self._block(f"{hint}if {self._value(found.condition)}", found.then)
            yield from self._block("else", found.otherwise) if found.otherwise else ()
        elif isinstance(found, s.Loop):
            keyword = "while" if found.tests_first else "do, and repeat while"
            yield from self._block(f"{hint}{keyword} {self._value(found.condition)}", found.body)
            yield from self._block("after each turn", [*found.step]) if found.step else ()
        elif isinstance(found, s.Switch):
            yield f"{hint}switch {self._value(found.selector)}:"
            for case in found.cases:
                yield from self._block("default" if case.value is None else f"case {case.value}", case.body)
        else:
            yield self._value(found.call if isinstance(found, s.Invoke) else found)

    def _declared(self, variable: e.Local) -> str:
        return f"{'precise ' * variable.is_precise}{_type(variable.type)} {self._value(variable)}"

    def _value(self, found: object) -> str:
        match found:
            case e.Local():
                return self._locals.setdefault(found, f"{found.name}%{len(self._locals)}")
            case e.Global() | e.Specialization():
                return found.name
            case e.Constant():
                return f"{_type(found.type)}({', '.join(map(str, found.values))})"
            case e.Port():
                name = found.binding.semantic if isinstance(found.binding, e.Location) else found.binding.name
                return f"{'out' if found.is_output else 'in'}.{name}"
            case e.Use():
                return f"{found.resource.name}{f'[{self._value(found.index)}]' if found.index else ''}"
            case e.Contents():
                return self._value(found.buffer)
            case e.Member(base=e.Expression(type=Struct() as struct)):
                return f"{self._value(found.base)}.{struct.fields[found.index].name}"
            case e.Index():
                return f"{self._value(found.base)}[{self._value(found.index)}]"
            case e.Swizzle():
                return f"{self._value(found.base)}.{''.join('xyzw'[each] for each in found.components)}"
            case e.Unary():
                return found.operator.value + self._value(found.operand)
            case e.Binary():
                return f"({self._value(found.left)} {found.operator.value} {self._value(found.right)})"
            case e.Call():
                return f"{self._routines[found.routine.path]}({self._value(found.arguments)})"
            case e.Apply():
                return f"{self._value(found.function)}({self._value(found.arguments)})"
            case e.Convert():
                return f"{_type(found.type)}({self._value(found.operand)})"
            case e.Construct():
                return f"{_type(found.type)}({self._value(found.parts)})"
            case Record():
                return self._by_fields(found)
            case list():
                return ", ".join(map(self._value, found))
        return found.name.lower() if isinstance(found, Enum) else str(found)

    def _by_fields(self, found: Record) -> str:
        given = ((name, getattr(found, name)) for name in found.__struct_fields__ if name not in ("at", "type"))
        listed = ", ".join(f"{name}: {self._value(value)}" for name, value in given if value is not None)
        return f"{type(found).__name__}{f'<{_type(found.type)}>' if isinstance(found, e.Expression) else ''}({listed})"
