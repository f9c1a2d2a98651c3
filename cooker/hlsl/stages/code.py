"""Builds small pieces of the checked tree, for the code that the cooker writes around an entry point."""

from cooker.hlsl.check import accesses
from cooker.hlsl.signature import Route
from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree.nodes import Body, Expression, Statement
from cooker.hlsl.tree.symbols import Field, Function, Variable
from cooker.hlsl.tree.types import INT, VOID, Type


def local(type: Type, at: int) -> nodes.Reference:
    return build.reference(Variable(name="given", at=at, type=type))


def indexed(whole: Expression, index: Expression | int) -> Expression:
    return accesses.index(whole, build.constant(INT.one, index) if isinstance(index, int) else index, 0)


def follow(whole: Expression, route: Route) -> Expression:
    for step in route:
        whole = build.member(whole, step) if isinstance(step, Field) else indexed(whole, step)
    return whole


def assign(target: Expression, value: Expression, at: int) -> Statement:
    return nodes.Evaluate(at, nodes.Assign(target.type, target, build.convert(target.type, value)))


def procedure(
    name: str, at: int, parameters: list[Variable], statements: list[Statement], calls: dict[Function, int]
) -> Body:
    result = Variable(name=name, at=at, type=VOID)
    function = Function(name=name, at=at, path=("", name), result=result, parameters=parameters)
    return Body(function, parameters, statements, calls)
