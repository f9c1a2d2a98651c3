"""Finds the operands of each operator in a unit's tokens. It knows no types, and takes any text without an error."""

import re

from msgspec import Struct

GROUP, CALL, CAST, MEMBER = "()", "call", "cast", "."
SHIFTS = ("<<", ">>", "<<=", ">>=")
_LEVELS = ("= += -= *= /= %= &= |= ^= <<= >>=", "? :", "||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -")
_PRECEDENCE = {symbol: level for level, symbols in enumerate((*_LEVELS, "* / %")) for symbol in symbols.split()}
_PREFIX = len(_LEVELS) + 1
_UNARY = frozenset(("-", "+", "~", "!", "++", "--", "*", "&"))
_KEYWORDS = frozenset(("return", "case", "else", "do", "if", "for", "while", "switch", "operator"))
_HAVE_A_CONDITION = frozenset(("if", "for", "while", "switch"))
_NUMERIC_TYPE = re.compile(r"(?:bool|u?int(?:(?:8|16|32|64)_t)?|half|float(?:\d\d_t)?|double)(?:[1-4](?:x[1-4])?)?")
_IN_A_TYPE = re.compile(r"\w+|[,.:]|::")


class Operand(Struct, eq=False):
    first: int
    last: int
    """The indices of the operand's first and last tokens."""
    operator: str = ""
    """The operator's symbol, or GROUP, CALL, CAST or MEMBER. It is empty for a name and for a literal."""
    parts: list["Operand"] = []
    """The operands of the operator. The first part of a call is the function, and that of a cast is the type."""
    parent: "Operand | None" = None


class _Bracket(Struct):
    """What has been read since a bracket was opened."""

    opened: int
    function: Operand | None = None
    items: list[Operand] = []
    operands: list[Operand] = []
    operators: list[tuple[int, str, int]] = []
    """The operators that wait for an operand, each as its precedence, its symbol and the index of its token."""
    has_operand: bool = False


def read_operands(tokens: list[str]) -> list[Operand]:
    """Returns all operands in the tokens, each after its parts."""
    return _Reader(tokens).read()


class _Reader:
    def __init__(self, tokens: list[str]) -> None:
        self._tokens, self._all, self._open = tokens, list[Operand](), [_Bracket(-1)]

    def read(self) -> list[Operand]:
        generics, at = _generic_brackets(self._tokens), 0
        while at < len(self._tokens):
            if at in generics and self._open[-1].has_operand:
                at = self._extend(generics[at])
            elif self._tokens[at] in (".", "::", "->") and self._open[-1].has_operand:
                at = self._extend(min(at + 1, len(self._tokens) - 1))
            elif self._tokens[at]:
                self._take(at, self._tokens[at])
            at += 1
        self._finish()
        return self._all

    def _take(self, at: int, token: str) -> None:
        top = self._open[-1]
        if token in ("(", "["):
            self._open.append(_Bracket(at, top.operands.pop() if top.has_operand else None))
            top.has_operand = False
        elif token in (")", "]") and len(self._open) > 1:
            self._close(at)
        elif top.has_operand and token in ("++", "--"):
            self._extend(at)
        elif top.has_operand and token in _PRECEDENCE:
            level = _PRECEDENCE[token]
            self._reduce(max(level, 1))  # assignments group from the right
            top.operators.append((level, token, at))
            top.has_operand = False
        elif token in _UNARY and not top.has_operand:
            top.operators.append((_PREFIX, token, at))
        elif token in _KEYWORDS or not (token[0].isalnum() or token[0] == "_" or token[1:2].isdigit()):
            self._finish()
        else:
            if top.has_operand and top.operands[-1].operator == GROUP:
                self._make_a_cast()
            elif top.has_operand:  # the operand before this name was the type of a declaration
                self._finish()
            self._push(Operand(at, at))

    def _close(self, at: int) -> None:
        self._finish()
        inner = self._open.pop()
        if inner.function:
            self._push(Operand(inner.function.first, at, CALL, [inner.function, *inner.items]))
        elif self._tokens[at] == ")" and self._tokens[inner.opened - 1] not in _HAVE_A_CONDITION:
            self._push(Operand(inner.opened, at, GROUP, inner.items))
            if at == inner.opened + 2 and _NUMERIC_TYPE.fullmatch(self._tokens[at - 1]):
                self._make_a_cast()

    def _make_a_cast(self) -> None:
        top = self._open[-1]
        top.operators.append((_PREFIX, CAST, top.operands[-1].first))
        top.has_operand = False

    def _extend(self, last: int) -> int:
        operand = self._open[-1].operands.pop()
        self._push(Operand(operand.first, last, MEMBER, [operand]))
        return last

    def _push(self, operand: Operand) -> None:
        for part in operand.parts:
            part.parent = operand
        self._all.append(operand)
        self._open[-1].operands.append(operand)
        self._open[-1].has_operand = True

    def _reduce(self, least: int) -> None:
        top = self._open[-1]
        while top.operators and top.operators[-1][0] >= least:
            level, symbol, at = top.operators.pop()
            count = 1 if level == _PREFIX and symbol != CAST else 2
            parts, top.operands[-count:] = top.operands[-count:], []
            self._push(Operand(min(at, parts[0].first), parts[-1].last, symbol, parts))

    def _finish(self) -> None:
        """Ends the current expression. If it lacks its last operand, it is dropped."""
        top = self._open[-1]
        if top.has_operand:
            self._reduce(0)
            top.items += top.operands
        top.operands, top.operators, top.has_operand = [], [], False


def _generic_brackets(tokens: list[str]) -> dict[int, int]:
    """Returns the `>` for each `<` that starts the arguments of a generic, as in `Load<uint>` or `vector<int, 2>`."""
    pairs, waiting = {}, list[int]()
    for at, token in enumerate(tokens):
        if token == "<" and tokens[at - 1].isidentifier():
            waiting.append(at)
        elif token in (">", ">>") and len(waiting) >= len(token):
            pairs[waiting[-len(token)]] = at
            del waiting[-len(token) :]
        elif waiting and not _IN_A_TYPE.fullmatch(token):
            waiting.clear()
    return pairs
