"""Evaluates the object and the arguments of a resource's method."""

from typing import NamedTuple

from cooker.hlsl.lower.accesses import arguments
from cooker.hlsl.lower.descriptors import Choice
from cooker.hlsl.lower.evaluator import Evaluator
from cooker.hlsl.lower.places import OutArgument
from cooker.hlsl.tree import nodes
from cooker.lowered.expressions import Expression


class Operands(NamedTuple):
    resource: Choice
    inputs: dict[str, Expression]
    """The arguments that are read, by their roles."""
    outputs: dict[str, OutArgument]


def operands_of(evaluator: Evaluator, method: nodes.Method) -> Operands:
    read = [role for role, each in method.arguments.items() if not isinstance(each, nodes.Output)]
    written = [role for role in method.arguments if role not in read]
    (held, *values), targets = arguments(evaluator, [method.object, *method.arguments.values()])
    inputs, outputs = dict(zip(read, values, strict=True)), dict(zip(written, targets, strict=True))
    return Operands(evaluator.choice(method.object, held), inputs, outputs)
