"""Splits a file into directives and the passages of text between them, and removes its comments."""

import re

from msgspec import Struct

from cooker.hlsl.preprocessor.macros import NAME, Fault, Passage

# This character stands for a line end inside a comment or after a backslash. It does not end a directive, but it counts
# as a line.
_JOINED = "\0"
_COMMENT_OR_LITERAL = re.compile(
    r"//(?:[^\\\n]++|\\(?:[ \t]*+\n)?)*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
    r"""|"(?:[^"\\\n]|\\[\s\S])*+"?|'(?:[^'\\\n]|\\.)'"""
)
_CONTINUATION = re.compile(r"\\[ \t]*+\n")
_DIRECTIVE = re.compile(r"^[ \t\f\v\0]*+#[ \t\0]*+(\w*)(.*)", re.MULTILINE)
_SPLIT_WORD = re.compile(r"(?<!\S)[^\s\0]*+\0\S*+")
_AFTER_A_FUNCTION = re.compile(r"(?<=\n})(?=\n)")
_OPENERS, _ALTERNATIVES = ("if", "ifdef", "ifndef"), ("elif", "else")


class Text(Struct):
    line: int
    passage: Passage


class Directive(Struct):
    line: int
    name: str
    rest: str
    last_line: int
    condition: Passage | None = None
    following: int = 0
    """In a conditional, the index of its next `#elif`, `#else` or `#endif`."""


def scan(source: str) -> list[Text | Directive]:
    source = _CONTINUATION.sub(_JOINED, _COMMENT_OR_LITERAL.sub(_without_comment, source))
    items: list[Text | Directive] = []
    line, position = 1, 0
    for match in _DIRECTIVE.finditer(source):
        line = _add_text(items, source[position : match.start()], line)
        rest, last_line = match[2].replace(_JOINED, "").strip(), line + match[0].count(_JOINED)
        items.append(Directive(line, match[1], rest, last_line, Passage(rest) if match[1] in ("if", "elif") else None))
        line, position = last_line, match.end()
    _add_text(items, source[position:], line)
    _link_conditionals(items)
    return items


def macro_name(directive: Directive) -> str:
    if not (match := NAME.match(directive.rest)):
        raise Fault(f"#{directive.name} needs a macro's name")
    return match[0]


def _without_comment(match: re.Match[str]) -> str:
    text = match[0]
    if text[0] != "/":
        return text
    if text[1] == "*" and not text.endswith("*/", 2):
        raise Fault("this comment never ends", match.string.count("\n", 0, match.start()) + 1)
    return " " + f"{_JOINED} " * text.count("\n")


def _add_text(items: list[Text | Directive], text: str, line: int) -> int:
    """Adds the text to the items as passages, and returns the line on which it ends."""
    if _JOINED in text:
        text = _SPLIT_WORD.sub(lambda word: word[0].replace(_JOINED, "") + "\n" * word[0].count(_JOINED), text)
    # Each function is a passage of its own, since most use no macro that differs between permutations.
    for part in _AFTER_A_FUNCTION.split(text):
        if code := part.strip():
            items.append(Text(line + part.count("\n", 0, part.index(code[0])), Passage(code)))
        line += part.count("\n")
    return line


def _link_conditionals(items: list[Text | Directive]) -> None:
    unclosed: list[Directive] = []
    for index, item in enumerate(items):
        if not isinstance(item, Directive):
            continue
        if item.name in (*_ALTERNATIVES, "endif"):
            if not unclosed:
                raise Fault(f"this #{item.name} has no #if", item.line)
            if unclosed[-1].name == "else" and item.name != "endif":
                raise Fault(f"this #{item.name} follows an #else", item.line)
            unclosed.pop().following = index
        if item.name in (*_OPENERS, *_ALTERNATIVES):
            unclosed.append(item)
    if unclosed:
        raise Fault(f"this #{unclosed[-1].name} has no #endif", unclosed[-1].line)
