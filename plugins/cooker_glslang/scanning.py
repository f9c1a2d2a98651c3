"""Questions about the tokens of function bodies. Unless it says "exactly", an answer may take in too much."""

import re
from collections.abc import Callable, Iterator, Sequence

from cooker.hlsl.syntax import numeric_type

_OPENERS, _CLOSERS = ("(", "["), (")", "]")
_STATEMENT_ENDS = {";", "{", "}"}
_EXPRESSION_ENDS = {*_STATEMENT_ENDS, ",", "=", "?", ":", "return", "case"}
_TERM_ENDS = {*_EXPRESSION_ENDS, "<", ">", "<=", ">=", "==", "!=", "&&", "||", "+=", "-=", "*=", "/="}
_SIGNS = ("+", "-")


def positions(tokens: list[str], *wanted: str) -> Iterator[int]:
    for token in wanted:
        at = -1
        for _ in range(tokens.count(token)):
            yield (at := tokens.index(token, at + 1))


def is_integer_type(token: str) -> bool:
    return bool(numeric_type(token)) and bool(re.search("int|bool|dword", token))


def is_float_type(token: str) -> bool:
    return bool(numeric_type(token)) and not is_integer_type(token)


def is_matrix_type(token: str) -> bool:
    return token == "matrix" or bool((found := numeric_type(token)) and found.rows)


def partner(tokens: Sequence[str], bracket: int) -> int:
    """The bracket that closes or opens this one. In broken code, the first or last token."""
    step, depth = 1 if tokens[bracket] in _OPENERS else -1, 0
    for at in range(bracket, len(tokens) if step > 0 else -1, step):
        depth += (tokens[at] in _OPENERS) - (tokens[at] in _CLOSERS)
        if not depth:
            break
    return at


def _until(tokens: Sequence[str], start: int, step: int, is_end: Callable[[int], bool]) -> Iterator[int]:
    depth = 0
    for at in range(start + step, len(tokens) if step > 0 else -1, step):
        depth += step * ((tokens[at] in _OPENERS) - (tokens[at] in _CLOSERS))
        if depth < 0 or (depth == 0 and is_end(at)):
            return
        yield at


def factors(tokens: Sequence[str], operator: int, step: int) -> Iterator[int]:
    """The tokens on one side of a `*` or `%`."""

    def is_end(at: int) -> bool:
        before = tokens[at - 1]
        is_sum = tokens[at] in _SIGNS and (before[-1].isalnum() or before[-1] in "_.]")  # a `)` may end a cast
        return is_sum or tokens[at] in _TERM_ENDS

    return _until(tokens, operator, step, is_end)


def assigned_value(tokens: Sequence[str], operator: int) -> range:
    """Exactly the right side of an assignment, or one argument after its bracket or comma."""
    questions = 0

    def is_end(at: int) -> bool:
        nonlocal questions
        questions += (tokens[at] == "?") - (tokens[at] == ":")
        return questions < 0 or tokens[at] in (*_STATEMENT_ENDS, ",")

    return range(operator + 1, max(_until(tokens, operator, 1, is_end), default=operator) + 1)


def arguments(tokens: Sequence[str], opener: int) -> list[range]:
    """Exactly each argument of a call."""
    found = [assigned_value(tokens, opener)]
    while tokens[found[-1].stop : found[-1].stop + 1] == [","]:
        found.append(assigned_value(tokens, found[-1].stop))
    return found


def assigned_place(tokens: Sequence[str], operator: int) -> range:
    """Exactly the left side of an assignment."""
    at = operator - 1
    while at > 1:
        if tokens[at] == "]":
            at = partner(tokens, at) - 1
            continue
        at = partner(tokens, at) if tokens[at] == ")" else at
        if tokens[at - 1] not in (".", "::"):
            break
        at -= 2
    return range(max(at, 0), operator)


def cast_value(tokens: Sequence[str], start: int) -> range:
    """Exactly what a cast that ends before `start` applies to."""
    at, last = start, len(tokens) - 1
    while at < last - 2 and (tokens[at] in (*_SIGNS, "!", "~") or (tokens[at] == "(" and is_cast(tokens, at + 1))):
        at += 3 if tokens[at] == "(" else 1
    at = partner(tokens, at) if tokens[at] == "(" else at
    while at < last - 1 and tokens[at + 1] in (".", "::", *_OPENERS):
        at = partner(tokens, at + 1) if tokens[at + 1] in _OPENERS else at + 2
    return range(start, at + 1)


def is_cast(tokens: Sequence[str], at: int) -> bool:
    return numeric_type(tokens[at]) is not None and tokens[at - 1] == "(" and tokens[at + 1 : at + 2] == [")"]


def statement(tokens: Sequence[str], inside: int) -> Sequence[str]:
    start = next((at for at in range(inside, -1, -1) if tokens[at] in _STATEMENT_ENDS), 0)
    return tokens[start : next((at for at in range(inside, len(tokens)) if tokens[at] in _STATEMENT_ENDS), None)]


def names_of(tokens: list[str], is_type: Callable[[str], bool]) -> set[str]:
    """Such types, and the variables, members, functions, buffers and typedefs that are declared with one."""
    types = set(filter(is_type, set(tokens)))
    names, waiting = set(types), list(types)
    while waiting:
        for at in positions(tokens, waiting.pop()):
            if tokens[at + 1 : at + 2] in (["("], [")"]):
                continue  # a constructor or a cast
            for near in _until(
                tokens, at, 1, lambda near: tokens[near] == ";" or tokens[near - 1 : near + 1] == [")", "{"]
            ):
                is_declarator = near == at + 1 or tokens[near - 1] in (",", ">", ">>", "const")
                if is_declarator and tokens[near].isidentifier() and not numeric_type(tokens[near]):
                    if "typedef" in tokens[max(at - 3, 0) : at] and tokens[near] not in names:
                        waiting.append(tokens[near])
                    names.add(tokens[near])
    return names
