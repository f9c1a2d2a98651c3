"""Adds entries to the text of a used list. All that is there stays as it was typed, with its comments and layout."""

import codecs
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml
from msgspec import Struct

from cooker.base.documents import MAX_BYTES
from cooker.base.errors import ProjectError
from cooker.base.yaml_parser import MAX_NODES
from cooker.project.used import Defines, Use, UsedList

Entries = Mapping[str, Sequence[Defines]]
"""The entries of each shader."""
Insertions = Mapping[int, Sequence[Use]]
"""The uses to put before the entry of `order` that has each index, or after the last one."""

_Edit = tuple[int, int, str]  # where the text to replace starts and ends, and what takes its place

_ENCODINGS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_LINE_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")  # as YAML counts lines
_UNDECODED = re.compile("[\ud800-\udfff]")
_DOCUMENT_END = re.compile(r"(?<=[\r\n])\.\.\.(?!\S)")
_DASH = re.compile(r"(?<=[\r\n]) *(?=-\s)")


class _Span(Struct):
    """A value of the YAML, with its place in the text."""

    event: Any
    start: int
    end: int
    """The offset at which the value ends. A block ends with its last value, before any comment."""
    parts: list["_Span"] = []
    """The items of a list, or the keys and values of a mapping in turn."""

    @property
    def is_block(self) -> bool:
        return isinstance(self.event, yaml.CollectionStartEvent) and not self.event.flow_style

    def pairs(self) -> dict[str, tuple["_Span", "_Span"]]:
        pairs = zip(self.parts[::2], self.parts[1::2], strict=True)
        return {getattr(key.event, "value", ""): (key, value) for key, value in pairs}


def read_list(data: bytes, path: Path) -> UsedList:
    """Reads a list that is about to grow. It may still be empty, or hold nothing but comments."""
    return UsedList({path: data}, may_be_blank=True)


def with_entries(
    data: bytes, path: Path, added: Entries, ordered: Insertions | None = None, parsed: UsedList | None = None
) -> bytes:
    """Returns the file with these entries after those that each shader has, and with new shaders at the end.

    A shader that is added with no entries gets `[]`. `parsed` is the list in `data`, if the caller has read it.
    """
    parsed, ordered = parsed or read_list(data, path), ordered or {}
    old = parsed.defines()
    wanted = old | {shader: [*old.get(shader, ()), *entries] for shader, entries in added.items()}
    order = [each for at, (use, _) in enumerate(parsed.order_entries) for each in (*ordered.get(at, ()), use)]
    order += ordered.get(len(parsed.order_entries), ())
    emptied = {shader for shader in (*parsed.emptied, *added) if not wanted[shader]}
    mark = next((each for each in _ENCODINGS if data.startswith(each)), b"")
    encoding = _ENCODINGS.get(mark, "utf-8")
    errors = "surrogateescape" if encoding == "utf-8" else "surrogatepass"  # a comment may be in a legacy code page
    is_too_large = False
    try:
        editor = _Editor(data[len(mark) :].decode(encoding, errors))
        edited = mark + editor.add(added, wanted, ordered).encode(encoding, errors)
        is_too_large = len(edited) > MAX_BYTES or _count_values(wanted, order) > MAX_NODES
        if not is_too_large:
            after = read_list(edited, path)
            if (after.defines(), after.emptied, [use for use, _ in after.order_entries]) == (wanted, emptied, order):
                return edited
    except (ProjectError, UnicodeError, yaml.YAMLError):
        pass
    if is_too_large:
        limits = f"{MAX_BYTES >> 20} MB or {MAX_NODES:,} values"
        raise ProjectError(f"the list would have more than {limits}, which a cook cannot read: keep several", path)
    raise ProjectError("cannot add to this list without rewriting it: write it in plain YAML, without anchors", path)


def _count_values(entries: Entries, order: Sequence[Use]) -> int:
    """Counts the keys, scalars, lists and mappings of a list, as the parser does."""
    in_used = sum(2 + sum(1 + 2 * len(each) for each in of_shader) for of_shader in entries.values())
    return 5 + in_used + sum(7 + 2 * len(use.defines) for use in order)


class _Editor:
    def __init__(self, text: str) -> None:
        self._text = text
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._line_starts = [0, *(each.end() for each in _LINE_BREAK.finditer(text))]

    def add(self, added: Entries, wanted: Entries, ordered: Insertions) -> str:
        """Returns the text with the new entries. `wanted` has all the entries that each shader is to end up with."""
        pieces, done = list[str](), 0
        for start, end, text in sorted(self._edits(added, wanted, ordered), key=lambda edit: edit[0]):
            pieces += (self._text[done:start], text)
            done = end
        return "".join(pieces) + self._text[done:]

    def _edits(self, added: Entries, wanted: Entries, ordered: Insertions) -> Iterator[_Edit]:
        root = self._parse()
        items = {place: [_flow_use(use) for use in uses] for place, uses in ordered.items()}
        if not root or not root.parts:
            order = _order_block("", items[0]) if items else []
            yield self._lines_at_the_end(0, ["used:", *_block_of(added, "  ", "    "), *order])
            return
        yield from self._add_to_used(root, added, wanted)
        if items:
            yield from self._add_to_order(root, items)

    def _add_to_order(self, root: _Span, items: dict[int, list[str]]) -> Iterator[_Edit]:
        if "order" not in root.pairs():
            if root.is_block:
                yield self._lines_at_the_end(root.end, _order_block(_indent(root.parts[0]), items[0]))
            else:
                yield from self._add_in_brackets(root, [f"order: [{', '.join(items[0])}]"])
            return
        key, order = root.pairs()["order"]
        if order.is_block:
            indent = self._dash_indent(key)
            for place, lines in items.items():
                yield self._lines_after(
                    order.parts[place - 1] if place else key, [f"{indent}- {each}" for each in lines]
                )
        elif _is_list(order):
            for place, lines in items.items():
                if place == len(order.parts):
                    yield from self._add_in_brackets(order, lines)
                else:
                    start = order.parts[place].start
                    yield start, start, "".join(f"{each}, " for each in lines)
        elif root.is_block and order.start == order.end:
            yield self._lines_after(key, _order_block(_indent(key), items[0])[1:])
        else:
            yield key.end, max(key.end, order.end), f": [{', '.join(item for each in items.values() for item in each)}]"

    def _add_to_used(self, root: _Span, added: Entries, wanted: Entries) -> Iterator[_Edit]:
        used_key, used = root.pairs()["used"]
        shaders = used.pairs()
        # An alias would share what its anchor gains, so it is spelt out.
        grown = {value.event.anchor for shader, (_, value) in shaders.items() if shader in added}
        for shader, (key, value) in shaders.items():
            if isinstance(value.event, yaml.AliasEvent) and value.event.anchor in grown:
                yield value.start, value.end, _flow(wanted[shader])
            elif shader in added:
                yield from self._add_entries(used, key, value, added[shader])
        if new := {shader: wanted[shader] for shader in added if shader not in shaders}:
            yield from self._add_shaders(root, used_key, used, new)

    def _add_entries(self, used: _Span, key: _Span, value: _Span, entries: Sequence[Defines]) -> Iterator[_Edit]:
        items = [_flow(each) for each in entries]
        if isinstance(value.event, yaml.SequenceStartEvent):
            if value.is_block:
                yield self._lines_after(value, [f"{self._dash_indent(key)}- {each}" for each in items])
            else:
                yield from self._add_in_brackets(value, items)
        elif value.event.value:  # a "*", which stands for a list of one
            yield value.start, value.start, "["
            yield value.end, value.end, f", {', '.join(items)}]"
        elif used.is_block and value.start == value.end and entries:
            yield self._lines_after(key, [f"{_indent(key)}  - {each}" for each in items])
        else:
            yield key.end, max(key.end, value.end), f": {_flow(entries)}"

    def _add_shaders(self, root: _Span, used_key: _Span, used: _Span, new: Entries) -> Iterator[_Edit]:
        if used.is_block:
            indent = _indent(used.parts[0])
            lists = (key for key, value in used.pairs().values() if value.is_block and _is_list(value))
            dash_indent = next(map(self._dash_indent, lists), f"{indent}  ")
            yield self._lines_after(used, _block_of(new, indent, dash_indent))
        elif root.is_block and not used.parts and not _LINE_BREAK.search(self._text, used_key.end, used.end):
            indent = _indent(used_key)
            yield used_key.end, used.end, ":"
            yield self._lines_after(used, _block_of(new, f"{indent}  ", f"{indent}    "))
        elif isinstance(used.event, yaml.MappingStartEvent):
            yield from self._add_in_brackets(used, [_flow({shader: each})[1:-1] for shader, each in new.items()])
        else:
            yield used_key.end, max(used_key.end, used.end), f": {_flow(new)}"

    def _add_in_brackets(self, whole: _Span, items: list[str]) -> Iterator[_Edit]:
        """Yields the edits that add items inside brackets.

        If the closing bracket has a line of its own, each new item gets one too.
        """
        if not whole.parts:
            yield whole.end - 1, whole.end - 1, ", ".join(items)
            return
        last = whole.parts[-1]
        if not _LINE_BREAK.search(self._text, last.end, whole.end):
            yield last.end, last.end, "".join(f", {each}" for each in items)
            return
        has_comma = "," in re.sub("#.*", "", self._text[last.end : whole.end])
        if not has_comma:
            yield last.end, last.end, ","
        indent = _indent(last if _is_list(whole) else whole.parts[-2])
        lines = [f"{indent}{each}," for each in items]
        if not has_comma:
            lines[-1] = lines[-1].removesuffix(",")
        yield self._lines_after(last, lines)

    def _lines_after(self, span: _Span, lines: list[str]) -> _Edit:
        """Returns an edit that adds lines after the span's last line, and so after any comment at its end."""
        line_break = _LINE_BREAK.search(self._text, span.end)
        end = line_break.start() if line_break else len(self._text)
        return end, end, "".join(self._newline + each for each in lines)

    def _lines_at_the_end(self, after: int, lines: list[str]) -> _Edit:
        """Returns an edit that adds lines after the last comment of the document."""
        marker = _DOCUMENT_END.search(self._text, after)
        end = marker.start() if marker else len(self._text)
        start = self._newline if end and self._text[end - 1] not in "\r\n" else ""
        return end, end, start + "".join(each + self._newline for each in lines)

    def _dash_indent(self, key: _Span) -> str:
        dash = _DASH.search(self._text, key.end)
        return dash[0] if dash else _indent(key)

    def _parse(self) -> _Span | None:
        events = yaml.parse(_UNDECODED.sub("\ufffd", self._text), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        return next((self._span(each, events) for each in events if isinstance(each, yaml.NodeEvent)), None)

    def _span(self, event: Any, events: Iterator[Any]) -> _Span:
        span = _Span(event, self._offset(event.start_mark), self._offset(event.end_mark))
        if isinstance(event, yaml.CollectionStartEvent):
            while not isinstance(inner := next(events), yaml.CollectionEndEvent):
                span.parts.append(self._span(inner, events))
            span.end = span.parts[-1].end if span.is_block else self._offset(inner.end_mark)
        return span

    def _offset(self, mark: Any) -> int:
        if mark.line >= len(self._line_starts):
            return len(self._text)
        return self._line_starts[int(mark.line)] + int(mark.column)


def _is_list(span: _Span) -> bool:
    return isinstance(span.event, yaml.SequenceStartEvent)


def _indent(span: _Span) -> str:
    return " " * int(span.event.start_mark.column)


def _block_of(shaders: Entries, indent: str, dash_indent: str) -> list[str]:
    lines = []
    for shader, entries in shaders.items():
        lines.append(f"{indent}{_scalar(shader)}:{'' if entries else ' []'}")
        lines += (f"{dash_indent}- {_flow(each)}" for each in entries)
    return lines


def _order_block(indent: str, items: list[str]) -> list[str]:
    return [f"{indent}order:", *(f"{indent}  - {each}" for each in items)]


def _flow_use(use: Use) -> str:
    key = f', key: "{use.key.hex()}"' if use.key else ""
    return f"{{shader: {_scalar(use.shader)}, defines: {_flow(use.defines)}{key}}}"


def _flow(value: str | Defines | Sequence[Defines] | Entries) -> str:
    """Spells a list or a mapping on one line. PyYAML would take most of a large merge's time for that."""
    if isinstance(value, str):
        return _scalar(value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_scalar(key)}: {_flow(value[key])}" for key in sorted(value)) + "}"
    return f"[{', '.join(map(_flow, value))}]"


@lru_cache(maxsize=65536)
def _scalar(text: str) -> str:
    """Spells a text as a YAML scalar.

    Line breaks and odd spaces are escaped in double quotes, so that they stay on the line and cannot be overlooked.
    """
    style = None if text.isprintable() else '"'
    spelt = yaml.safe_dump(
        [text], default_flow_style=True, default_style=style, allow_unicode=not style, width=sys.maxsize
    )
    return spelt.strip()[1:-1]
