"""Reads the command of a CustomBuild item, which Visual Studio runs as a batch file. Nothing is run here."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from msgspec import Struct

from cooker_msbuild.expressions import UNKNOWN, on_disk

_MAX_LINE = 8191  # the longest line that cmd.exe reads
_COMPILER = re.compile(r"(?:^|[\s\"\\/)@&(])[df]xc(?:\.exe)?(?=\"?\s+[^\s&|>])", re.IGNORECASE)
_PROFILE = re.compile(r"[-/]T\s*\"?[a-z]{2,3}_[0-9]_", re.IGNORECASE)
_REMARK = re.compile(r"[\s@]*(?::|rem(?:\s|$))", re.IGNORECASE)
_VARIABLE = re.compile(r"%%|%([A-Za-z_]\w*)%")
_PIECE = re.compile(r'"[^"]*"?|\^.?|&&|\|\||(?:(?<=\s)[0-9])?(?:>>?|<)(?:&[0-9]|\s*(?:"[^"]*"?|[^\s&|<>)"])*)|.')
_ARGUMENT_PIECE = re.compile(r'(\\*)"|\s+|\\+|[^\s"\\]+')
_KEYWORD = re.compile(r"[\s@]*(set|cd|chdir|pushd|popd|echo|goto|exit)(?![\w-])(.*)", re.IGNORECASE)
_OPERAND = r'(?:"[^"]*"|[^\s"=])++'
_CONTROL = re.compile(
    rf"[\s@]*(?:(?P<else>else)\s+|(?P<for>for)\s.*?\)\s*do\s+|if\s+(?P<any_case>/i\s+)?(?P<not>not\s+)?"
    rf"(?:(?P<test>exist|defined|errorlevel)\s+|(?P<left>{_OPERAND})\s*(?P<symbol>==|equ|neq|lss|leq|gtr|geq)\s*)"
    rf"(?P<right>{_OPERAND})\s+)",
    re.IGNORECASE,
)
_ORDERS = {"==": (0,), "equ": (0,), "neq": (-1, 1), "lss": (-1,), "leq": (-1, 0), "gtr": (1,), "geq": (0, 1)}
_PREFIX = re.compile(r"[\s@]*(?:call\s+|cmd(?:\.exe)?\s+/c\s+(?:\"(?=.*\"\s*$)(?=\"|[^\"]*\s[-/]))?)?", re.IGNORECASE)


class Statement(Struct):
    """One call of a program."""

    words: list[str]
    folder: Path
    """The working directory."""
    is_certain: bool
    """Whether the call surely runs in this folder. It is false in a `for`, and where a test such as `if exist` decides
    whether the call runs, or in which folder."""

    @property
    def program(self) -> str:
        """The program's name in lower case, without its folder and `.exe`."""
        name = PureWindowsPath(self.words[0].rpartition(UNKNOWN)[2]).name
        return name.lower().removesuffix(".exe")


def mentions_compiler(text: str) -> bool:
    """Returns whether the text seems to compile a shader, even if `statements` cannot follow how it does."""
    return bool(_COMPILER.search(text) or _PROFILE.search(text))


def split_arguments(text: str) -> list[str]:
    """Splits a command line as a Windows program does, in which `\\"` is a quotation mark.

    A quoted folder that ends with a backslash, such as `"$(OutDir)"`, is taken as it was meant.
    """
    words: list[str] = []
    word, is_quoted, has_open_mark = None, False, False
    for piece in _ARGUMENT_PIECE.finditer(text):
        if piece[0].isspace() and not is_quoted:
            if word is not None:
                words.append(word)
            word = None
        elif piece[1] is None:
            word = (word or "") + piece[0]
        else:
            pairs, is_escaped = divmod(len(piece[1]), 2)
            word = (word or "") + "\\" * pairs
            ends_a_folder = is_quoted and not has_open_mark and not text[piece.end() : piece.end() + 1].strip()
            if is_escaped and not ends_a_folder:
                word, has_open_mark = word + '"', not has_open_mark
            else:
                is_quoted = not is_quoted
    return words if word is None else [*words, word]


def statements(script: str, folder: Path) -> Iterator[Statement]:
    """Yields the calls that a script makes if no program fails. It follows `set`, `cd`, `pushd`, `if` and `goto`."""
    shell = _Shell(folder)
    for line in re.split(r"[\r\n]", re.sub(r"\^\r?\n", "", script)):
        yield from shell.read(line)


def _all(*truths: bool | None) -> bool | None:
    return False if False in truths else None if None in truths else True


def _not(truth: bool | None) -> bool | None:
    return None if truth is None else not truth


class _Shell:
    """Follows a batch file without running it. A condition's value is None if only running the script would tell."""

    def __init__(self, folder: Path) -> None:
        self._folders = [folder]
        self._variables = {name.lower(): value for name, value in os.environ.items()} | {"errorlevel": "0"}
        self._line_runs: bool | None = True
        self._else_runs: bool | None = None
        # This saves `_line_runs` and `_else_runs` at each open parenthesis.
        self._blocks: list[tuple[bool | None, bool | None]] = []
        self._label: str | None = None  # the label that a jump is going to
        self._is_lost = False  # it is set after a jump or a change of folder that cannot be followed

    def read(self, line: str) -> Iterator[Statement]:
        if self._label is not None:
            if line.strip().lower() == f":{self._label}":
                self._label, self._blocks = None, []
            return
        self._line_runs, text, open_in_text = True, "", 0
        for piece in (*_PIECE.findall(_VARIABLE.sub(self._value_of, line)), "&"):
            if piece == "(" and not _after_controls(text)[1].strip(" \t@"):
                self._follow_controls(text)
                self._blocks.append((self._line_runs, self._else_runs))
                self._line_runs, text = True, ""
            elif piece in ("&", "&&", "|", "||") or (piece == ")" and self._blocks and not open_in_text):
                if _REMARK.match(text) or self._label is not None:
                    return
                yield from self._run(self._follow_controls(text))
                text, open_in_text = "", 0
                if piece == "||":
                    self._line_runs = False
                elif piece == ")":
                    self._line_runs, self._else_runs = True, self._blocks.pop()[1]
            elif piece.startswith("^"):
                text += piece[1:]
            elif not re.match(r"[0-9]?[<>]", piece):  # a redirection is no argument
                text += piece
                open_in_text = max(open_in_text + (piece == "(") - (piece == ")"), 0)

    def _value_of(self, match: re.Match[str]) -> str:
        if not match[1]:
            return "%"
        name = match[1].lower()
        return str(self._folders[-1]) if name == "cd" else self._variables.get(name, "")

    def _follow_controls(self, text: str) -> str:
        """Applies each `if`, `else` and `for` at the start of the text, and returns the statement after them."""
        controls, rest = _after_controls(text)
        for control in controls:
            if control["else"]:
                self._line_runs = self._else_runs
                continue
            truth = None if control["for"] else self._test(control)
            truth = _not(truth) if control["not"] else truth
            self._line_runs, self._else_runs = _all(self._line_runs, truth), _all(self._line_runs, _not(truth))
        return rest

    def _test(self, control: re.Match[str]) -> bool | None:
        test, left, right = (control["test"] or "").lower(), control["left"], control["right"]
        if test == "exist" or UNKNOWN in control[0]:  # the build itself may make the file
            return None
        if test == "defined":
            return None if UNKNOWN in (value := self._variables.get(right.lower(), "")) else bool(value)
        if test == "errorlevel":
            return right == "0"
        symbol = control["symbol"].lower()
        if symbol != "==" and all(re.fullmatch(r"-?[0-9]{1,9}", each) for each in (left, right)):
            return (int(left) > int(right)) - (int(left) < int(right)) in _ORDERS[symbol]
        if control["any_case"]:
            left, right = left.lower(), right.lower()
        return (left > right) - (left < right) in _ORDERS[symbol]

    def _run(self, text: str) -> Iterator[Statement]:
        runs = _all(self._line_runs, *(block_runs for block_runs, _ in self._blocks))
        keyword, rest = (match[1].lower(), match[2].strip()) if (match := _KEYWORD.match(text)) else ("", "")
        if runs is False or keyword == "echo":
            return
        if keyword == "set":
            name, _, value = (rest[1:].rpartition('"')[0] if rest.startswith('"') else rest).partition("=")
            self._variables[name.lower()] = value if runs and len(value) <= _MAX_LINE else UNKNOWN
        elif keyword and (not runs or UNKNOWN in rest):
            self._is_lost = True
        elif keyword in ("cd", "chdir", "pushd"):
            entered = on_disk(re.sub(r"(?i)^/d\s+", "", rest).replace('"', ""), self._folders[-1])
            self._folders = [*(self._folders if keyword == "pushd" else self._folders[:-1]), entered]
        elif keyword == "popd":
            self._folders = self._folders[:-1] or self._folders
        elif keyword:
            self._label = rest.lstrip(":").lower() if keyword == "goto" else ""
        else:
            prefix = match[0] if (match := _PREFIX.match(text)) else ""
            call = text.rstrip()[len(prefix) : -1] if prefix.endswith('"') else text[len(prefix) :]
            if words := split_arguments(call):
                yield Statement(words, self._folders[-1], bool(runs) and not self._is_lost)


def _after_controls(text: str) -> tuple[list[re.Match[str]], str]:
    controls = []
    while control := _CONTROL.match(text):
        controls.append(control)
        text = text[control.end() :]
    return controls, text
