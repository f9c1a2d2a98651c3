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
        scalar = type.scalar.name.lower()
        if isinstance(type, Matrix):
            return f"{scalar}x{type.rows}x{type.row.size}"
        return f"{scalar}x{type.size}" if type.size > 1 else scalar
    if isinstance(type, Array):
        return f"{_type(type.element)}[{type.length or ''}]"
    return type.name if isinstance(type, Struct) else "void"


class _Writer:
    def __init__(self, routines: dict[Path, str]) -> None:
        self._routines = routines
        self._locals: dict[e.Local, str] = {}

    def routine(self, routine: Routine) -> Iterator[str]:
        parameters = (f"{passing.name.lower()} {self._declared(variable)}" for variable, passing in routine.parameters)
        head = f"{_type(routine.result)} {self._routines[routine.path]}({', '.join(parameters)})"
        return self._block(head, routine.statements)

    def _block(self, head: str, statements: list[s.Statement]) -> Iterator[str]:
        yield f"{head}:"
        yield from (_INDENT + line for each in statements for line in self._statement(each))

    def _statement(self, statement: s.Statement) -> Iterator[str]:
        hint = statement.hint if isinstance(statement, s.If | s.Loop | s.Switch) else Hint.NONE
        prefix = "" if hint is Hint.NONE else f"[{self._value(hint)}] "
        if isinstance(statement, s.Declare):
            yield self._declared(statement.variable) + (f" = {self._value(statement.value)}" if statement.value else "")
        elif isinstance(statement, s.Store):
            yield f"{self._value(statement.target)} = {self._value(statement.value)}"
        elif isinstance(statement, s.If):
            yield from self._block(f"{prefix}if {self._value(statement.condition)}", statement.then)
            if statement.otherwise:
                yield from self._block("else", statement.otherwise)
        elif isinstance(statement, s.Loop):
            keyword = "while" if statement.tests_first else "do, and repeat while"
            yield from self._block(f"{prefix}{keyword} {self._value(statement.condition)}", statement.body)
            if statement.step:
                yield from self._block("after each turn", [*statement.step])
        elif isinstance(statement, s.Switch):
            yield f"{prefix}switch {self._value(statement.selector)}:"
            for case in statement.cases:
                yield from self._block("default" if case.value is None else f"case {case.value}", case.body)
        else:
            yield self._value(statement.call if isinstance(statement, s.Invoke) else statement)

    def _declared(self, variable: e.Local) -> str:
        text = f"{_type(variable.type)} {self._value(variable)}"
        return f"precise {text}" if variable.is_precise else text

    def _value(self, node: object) -> str:
        match node:
            case e.Local():
                return self._locals.setdefault(node, f"{node.name}%{len(self._locals)}")
            case e.Global() | e.Specialization():
                return node.name
            case e.Constant():
                return f"{_type(node.type)}({', '.join(map(str, node.values))})"
            case e.Port():
                name = node.binding.semantic if isinstance(node.binding, e.Location) else node.binding.name
                return f"{'out' if node.is_output else 'in'}.{name}"
            case e.Use():
                return f"{node.resource.name}{f'[{self._value(node.index)}]' if node.index else ''}"
            case e.Contents():
                return self._value(node.buffer)
            case e.Member(base=e.Expression(type=Struct() as struct)):
                return f"{self._value(node.base)}.{struct.fields[node.index].name}"
            case e.Index():
                return f"{self._value(node.base)}[{self._value(node.index)}]"
            case e.Swizzle():
                return f"{self._value(node.base)}.{''.join('xyzw'[each] for each in node.components)}"
            case e.Unary():
                return node.operator.value + self._value(node.operand)
            case e.Binary():
                return f"({self._value(node.left)} {node.operator.value} {self._value(node.right)})"
            case e.Call():
                return f"{self._routines[node.routine.path]}({self._value(node.arguments)})"
            case e.Apply():
                return f"{self._value(node.function)}({self._value(node.arguments)})"
            case e.Convert():
                return f"{_type(node.type)}({self._value(node.operand)})"
            case e.Construct():
                return f"{_type(node.type)}({self._value(node.parts)})"
            case Record():
                return self._by_fields(node)
            case list():
                return ", ".join(map(self._value, node))
        return node.name.lower() if isinstance(node, Enum) else str(node)

    def _by_fields(self, node: Record) -> str:
        fields = ((name, getattr(node, name)) for name in node.__struct_fields__ if name not in ("at", "type"))
        text = ", ".join(f"{name}: {self._value(value)}" for name, value in fields if value is not None)
        return f"{type(node).__name__}{f'<{_type(node.type)}>' if isinstance(node, e.Expression) else ''}({text})"
