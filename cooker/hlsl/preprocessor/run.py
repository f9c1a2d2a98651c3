"""Runs the preprocessor once: it follows the directives, and joins the text that they let through."""

import re
from collections.abc import Iterable
from functools import lru_cache, partial

from msgspec import Struct

from cooker.base.errors import Diagnostic, Severity
from cooker.hlsl.includes import DEFINES_LABEL, without_guard
from cooker.hlsl.preprocessor.conditions import holds
from cooker.hlsl.preprocessor.holes import Holes
from cooker.hlsl.preprocessor.ifdefs import asked_about, default_name, pointless_tests
from cooker.hlsl.preprocessor.macros import Consulted, Fault, Macro, Passage, Unfinished, built_in, define, with_a_name
from cooker.hlsl.preprocessor.names import NameFault, Names
from cooker.hlsl.preprocessor.scan import Directive, Text, macro_name, scan
from cooker.hlsl.preprocessor.stretches import Output, Place, Result, Stretch, Trace, joined, line_directive
from cooker.model.compiler import Include, Preprocessed
from cooker.model.macros import OF_THE_STAGE, as_defines, common_macros

# The cooker puts a permutation's defines around the source. Each such part starts with a label.
_PART = re.compile(r'\n(?=#line 1 "#)')
_LABELLED = re.compile(r'#line 1 "(#\w+)"\n')
_HEADER = re.compile(r'\s*(?:"([^"]*)"|<([^>]*)>)')
_HAS_INCLUDE = re.compile(rf"\b__has_include\s*\({_HEADER.pattern}\s*\)")
_LINE = re.compile(r'\s*+(\d{1,9})\s*+(?:"(.*)"|\d*+)\s*+')
# A macro call that directives interrupt may have this many characters.
_LONGEST_CALL = 20_000
# A stretch has about this many directives and passages.
_STRETCH = 32


def preprocess(source: str, stage: str, include: Include, predefined: Iterable[str] = ()) -> Preprocessed:
    """Preprocesses a source for a stage.

    `predefined` has more macros, or other values for the common ones. Each is written as it would follow `#define`.
    """
    return preprocess_permutation(source, stage, include, Holes(), Names(), predefined)


def preprocess_permutation(
    source: str, stage: str, include: Include, holes: Holes, names: Names, predefined: Iterable[str] = ()
) -> Preprocessed:
    """Preprocesses as `preprocess` does, and records in `holes` and `names` what the run has done with them."""
    run = _Run(include, holes, names, _predefined(stage, *predefined))
    try:
        for part in _PART.split(source):
            run.read(part, "", depth=0)
    except Fault as fault:
        run.report("error", str(fault), is_about_axes=isinstance(fault, NameFault))
    text = line_directive(run.output[0]) + joined(run.output).text if run.output else ""
    return Preprocessed(f"{text}\n", tuple(run.diagnostics), run.depends_on_stage)


@lru_cache(maxsize=64)
def _predefined(stage: str, *definitions: str) -> dict[str, Macro]:
    return {macro.name: macro for macro in map(define, (*as_defines(common_macros(stage)), *definitions))}


class _File(Struct):
    items: list[Text | Directive]
    names_the_stage: bool
    stretches: dict[Place, Stretch] = {}


@lru_cache(maxsize=512)
def _file_of(source: str) -> _File:
    return _File(scan(source), _names_the_stage(source))


def _names_the_stage(source: str) -> bool:
    return "_SHADER" in source and any(each in source for each in OF_THE_STAGE)


class _Run:
    def __init__(self, include: Include, holes: Holes, names: Names, predefined: dict[str, Macro]) -> None:
        self.output: list[Output] = []
        self.diagnostics: list[Diagnostic] = []
        self.depends_on_stage = False
        self._include, self._holes = include, holes
        self._macros = {macro.name: macro for macro in built_in()} | predefined
        self._names, names.macros = names, self._macros
        self._configured: set[Macro] = set()  # the macros that the manifest or the config defines
        self._file, self._line = "", 0
        self._shift = 0  # what `#line` adds to the lines of this file
        self._trace = Trace(Consulted(), Consulted())

    def report(self, severity: Severity, message: str, is_about_axes: bool = False) -> None:
        self.diagnostics.append(Diagnostic(severity, self._file, self._line, message))
        self._trace.in_directives.is_all = False
        if is_about_axes:
            self._names.diagnostics.append(self.diagnostics[-1])

    def read(self, source: str, label: str, depth: int) -> None:
        self._file, self._shift = label, 0
        file = self._scan(source)
        self.depends_on_stage |= file.names_the_stage
        index, guard = 0, None
        while index < len(file.items):
            if isinstance(item := file.items[index], Directive) and item.name == "include":
                self._line, index = item.line + self._shift, index + 1
                self._read_include(item.rest, depth + 1)
            else:
                start = Place(index, guard, self._file, self._shift)
                index, guard, self._file, self._shift = self._stretch(file, start, depth)

    def _stretch(self, file: _File, start: Place, depth: int) -> Place:
        """Reads the stretch that begins at `start`, and returns where it ends.

        If an earlier run has left a result that fits, this repeats that result. Otherwise it remembers its own.
        """
        stretch = file.stretches.get(start) or file.stretches.setdefault(start, Stretch())
        if result := stretch.find(self._macros, self._holes, self._names):
            self._repeat(result)
            return result.end
        macros, written, filled = dict(self._macros), len(self.output), len(self._holes.history)
        outer, self._trace = self._trace, Trace(Consulted(), Consulted())
        end = self._follow(file.items, start, depth)
        trace, self._trace = self._trace, outer
        trace.axes, output = self._holes.history[filled:], self.output[written:]
        stretch.add(macros, self._holes, self._names, Result(trace, joined(output) if output else None, end))
        return end

    def _repeat(self, result: Result) -> None:
        trace, names = result.trace, self._names
        if result.output:
            self.output.append(result.output)
        for name in trace.undefined:
            self._macros.pop(name, None)
        self._macros.update(trace.defined)
        self._configured.update(trace.configured)
        for axis in trace.axes:
            self._holes.consulted[axis] = None
        names.defaults.update(trace.defaults)
        if names.choices:
            names.see("\n".join(trace.conditions))

    def _follow(self, items: list[Text | Directive], start: Place, depth: int) -> Place:
        """Carries out the items of one stretch, and returns where the stretch ends.

        A stretch ends at a multiple of `_STRETCH`, so that runs which take different branches still share the next one.
        A file's first item is a stretch by itself. It is mostly an include guard, which consults a single name.
        """
        index, guard = start.item, start.guard
        end = (index // _STRETCH + 1) * _STRETCH if index else 1
        unfinished: tuple[Text, Unfinished] | None = None
        while index < len(items) and (unfinished or index < end):
            item = items[index]
            if isinstance(item, Text):
                unfinished = self._text(_continued(unfinished[0], item) if unfinished else item)
            elif item.following:
                guard, index = index, self._branch(items, index, depth)
            elif item.name == "include" and not unfinished:
                break
            elif item.name != "endif":
                self._line = item.line + self._shift
                self._directive(item, depth)
                if guard is not None and item.name == "define":
                    self._note_default(items[guard], item)
            index += 1
        if unfinished:
            self._line = unfinished[0].line + self._shift + (unfinished[1].line or 0)
            raise unfinished[1]
        return Place(index, guard, self._file, self._shift)

    def _note_default(self, guard: Text | Directive, definition: Directive) -> None:
        assert isinstance(guard, Directive)
        if name := default_name(guard, definition):
            self._names.defaults.add(name)
            self._trace.defaults.append(name)

    def _scan(self, source: str) -> _File:
        try:
            return _file_of(source)
        except Fault as fault:
            self.depends_on_stage |= _names_the_stage(source)
            self._line = fault.line or 1
            if ours := _LABELLED.match(source):  # scan again without the cooker's own lines, which would mislead
                self._file = ours[1]
                self._scan(source[ours.end() :])
            elif (own := without_guard(source)) != source:
                self._scan(own)
            raise

    def _text(self, text: Text) -> tuple[Text, Unfinished] | None:
        """Expands a passage and writes it out.

        If the passage ends within a macro's arguments, this returns it with the fault, since the arguments may go on
        after a directive.
        """
        self._line = text.line + self._shift
        try:
            self._write(text.passage.expand(self._macros, self._holes, self._file, self._line, self._trace.in_code))
        except Fault as fault:
            if isinstance(fault, Unfinished) and len(text.passage.text) < _LONGEST_CALL:
                return text, fault
            self._line += fault.line or 0
            raise
        return None

    def _write(self, text: str) -> None:
        self.output.append(Output(self._file, self._line, text, self._file, self._line + text.count("\n")))

    def _branch(self, items: list[Text | Directive], index: int, depth: int) -> int:
        """Returns the index of the conditional directive after which reading goes on.

        If the item at `index` is an `#elif` or an `#else`, a branch has been taken already, so the rest are skipped.
        """
        item = items[index]
        assert isinstance(item, Directive)
        taken = item.name in ("elif", "else")
        while item.following and (taken or not self._holds(items, index, depth)):
            item = items[index := item.following]
            assert isinstance(item, Directive)
        return index

    def _holds(self, items: list[Text | Directive], index: int, depth: int) -> bool:
        directive = items[index]
        assert isinstance(directive, Directive)
        self._line = directive.line + self._shift
        trace = self._trace
        if directive.name != "else":
            trace.asked.update(asked := asked_about(directive))
            for axis in pointless_tests(items, index, filter(self._names.always_defined.__contains__, asked)):
                message = f"every permutation defines {axis}, so this cannot tell them apart: test its value with #if"
                self.report("warning", message, is_about_axes=True)
        if condition := directive.condition:
            self._names.see(condition.text)
            trace.conditions.append(condition.text)
            if "__has_include" in condition.text:
                trace.in_directives.is_all = False
                condition = Passage(_HAS_INCLUDE.sub(partial(self._has_include, depth + 1), condition.text))
            expanded = condition.expand(self._macros, self._holes, self._file, self._line, trace.in_directives, True)
            is_true = holds(self._holes.consult(expanded), self._names)
            while self._names.doubts:
                self.report("warning", self._names.doubts.pop(0), is_about_axes=True)
            return is_true
        if directive.name == "else":
            return True
        trace.in_directives.names.add(name := macro_name(directive))
        return (name in self._macros) == (directive.name == "ifdef")

    def _has_include(self, depth: int, asked: re.Match[str]) -> str:
        return "1" if self._include(asked[1] or asked[2] or "", asked[1] is None, depth, only_asks=True) else "0"

    def _directive(self, directive: Directive, depth: int) -> None:
        name, rest = directive.name, directive.rest
        if name == "define":
            self._define(define(rest))
        elif name == "undef":
            self._undefine(macro_name(directive))
        elif name == "include":  # this one stands among the arguments of a macro
            self._trace.in_directives.is_all = False
            self._read_include(rest, depth + 1)
        elif name == "line":
            if not (match := _LINE.fullmatch(rest) or _LINE.fullmatch(self._expanded(rest))):
                raise Fault("#line needs a number, optionally followed by a file's name in quotes")
            self._file, self._shift = match[2] or self._file, int(match[1]) - directive.last_line - 1
        elif name == "error":
            raise Fault(f"#error {rest}".strip())
        elif name == "warning":
            self.report("warning", f"#warning {rest}".strip())
        elif name == "pragma":
            if rest.lower().startswith("pack_matrix"):
                self._write(f"#pragma {self._expanded(rest)}")
        elif name != "extension" and (name or rest):
            raise Fault(f"unknown directive #{name or rest}")

    def _define(self, macro: Macro) -> None:
        self._trace.in_directives.names.add(macro.name)
        if macro.name in self._names.owners:
            self._names.numbered.add(macro.name)
        if macro.name in self._names.choices and macro.parameters is None and "".join(macro.body).isidentifier():
            macro = with_a_name(macro)
        before = self._macros.get(macro.name, macro)
        if before is not macro and not before.means_the_same_as(macro, self._holes):
            if before in self._configured and self._file != DEFINES_LABEL:
                raise Fault(f"'{macro.name}' is redefined: the manifest or the config defines it. Use #ifndef here")
            self.report("warning", f"the macro '{macro.name}' is redefined")
        self._macros[macro.name] = self._trace.defined[macro.name] = macro
        if self._file == DEFINES_LABEL:
            self._configured.add(macro)
            self._trace.configured.append(macro)

    def _undefine(self, name: str) -> None:
        self._macros.pop(name, None)
        self._trace.defined.pop(name, None)
        self._trace.undefined.append(name)

    def _read_include(self, rest: str, depth: int) -> None:
        if not (header := _HEADER.match(rest) or _HEADER.match(self._expanded(rest))):
            raise Fault('#include needs "a name" or <a name>')
        name = (header[1] or header[2] or "") if rest[0] in '"<' or header[1] else "".join(header[2].split())
        if not (included := self._include(name, header[1] is None, depth)):
            raise Fault(f"cannot include '{name}'")
        file, shift = self._file, self._shift
        self.read(included[1], included[0], depth)
        self._file, self._shift = file, shift

    def _expanded(self, text: str) -> str:
        expanded = Passage(text).expand(self._macros, self._holes, self._file, self._line, self._trace.in_directives)
        return self._holes.consult(expanded)


def _continued(first: Text, second: Text) -> Text:
    gap = max(second.line - first.line - first.passage.text.count("\n"), 1)
    return Text(first.line, Passage(first.passage.text + "\n" * gap + second.passage.text))
