"""Cuts a long chain of `else if` into short ones.

In SPIR-V each link lies within the one before, and the validator's time grows with the cube of that depth.
"""

from msgspec.structs import replace

from cooker.hlsl.tree import build, nodes
from cooker.hlsl.tree.nodes import Statement
from cooker.hlsl.tree.symbols import Variable
from cooker.hlsl.tree.types import BOOL

# A chain of up to this many links stays whole, since the flag could keep an unrolled loop from folding it.
_LONG = 128
_MAX_LINKS = 32


def shorten_chain(first: nodes.If) -> list[Statement] | None:
    """Returns statements that do what this chain of `else if` does, or None if the chain is short enough already.

    Each of the new, short chains ends by setting a flag, and the next one runs only if that flag is set.
    """
    links = [first]
    while len(links[-1].otherwise) == 1 and isinstance(following := links[-1].otherwise[0], nodes.If):
        links.append(following)
    if len(links) <= _LONG:
        return None

    goes_on = build.reference(Variable(name="goes_on", at=first.at, type=BOOL.one))

    def set_flag(value: bool) -> Statement:
        return nodes.Evaluate(first.at, nodes.Assign(BOOL.one, goes_on, build.constant(BOOL.one, value)))

    statements: list[Statement] = [nodes.Declare(first.at, goes_on, build.constant(BOOL.one, False))]
    for start in range(0, len(links), _MAX_LINKS):
        is_last = start + _MAX_LINKS >= len(links)
        rest = links[-1].otherwise if is_last else [set_flag(True)]
        for link in reversed(links[start : start + _MAX_LINKS]):
            rest = [replace(link, otherwise=rest)]
        statements += [nodes.If(links[start].at, goes_on, [set_flag(False), *rest], [])] if start else rest
    return statements
