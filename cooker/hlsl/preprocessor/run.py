"""One run of the preprocessor: follows the directives, and joins the text that they let through."""

import re
from collections.abc import Iterable
from functools import partial

from cooker.base.errors import Diagnostic, Severity
from cooker.hlsl.includes import DEFINES_LABEL, without_guard
from cooker.hlsl.preprocessor.conditions import holds
from cooker.hlsl.preprocessor.holes import Holes
from cooker.hlsl.preprocessor.ifdefs import default_name, pointless_tests
from cooker.hlsl.preprocessor.macros import Fault, Macro, Passage, Unfinished, built_in, define, with_a_name
from cooker.hlsl.preprocessor.names import NameFault, Names
from cooker.hlsl.preprocessor.scan import Directive, Text, macro_name, scan
from cooker.model.compiler import Include, Preprocessed
from cooker.model.macros import OF_THE_STAGE, as_defines, common_macros

_STAGE_MACRO = re.compile("|".join(OF_THE_STAGE))
_PART = re.compile(r'\n(?=#line 1 "#)')  # the cooker puts a permutation's defines around the source, under labels
_LABELLED = re.compile(r'#line 1 "(#\w+)"\n')
_HEADER = re.compile(r'\s*(?:"([^"]*)"|<([^>]*)>)')
_HAS_INCLUDE = re.compile(rf"\b__has_include\s*\({_HEADER.pattern}\s*\)")
_LINE = re.compile(r'\s*+(\d{1,9})\s*+(?:"(.*)"|\d*+)\s*+')
_LONGEST_CALL = 20_000  # characters of a macro call that directives interrupt
_NEAR = 8  # up to this many blank lines stand in for a #line


def preprocess(source: str, stage: str, include: Include, predefined: Iterable[str] = ()) -> Preprocessed:
    """`predefined` has more macros, or other values for the common ones, each as it would follow `#define`."""
    return preprocess_permutation(source, stage, include, Holes(), Names(), predefined)


def preprocess_permutation(
    source: str, stage: str, include: Include, holes: Holes, names: Names, predefined: Iterable[str] = ()
) -> Preprocessed:
    """Also tells `holes` and `names` what the run has done with them."""
    run = _Run(include, holes, names, map(define, (*as_defines(common_macros(stage)), *predefined)))
    try:
        for part in _PART.split(source):
            run.read(part, "", depth=0)
    except Fault as fault:
        run.report("error", str(fault), is_about_axes=isinstance(fault, NameFault))
    return Preprocessed("".join([*run.output, "\n"]), tuple(run.diagnostics), run.depends_on_stage)


class _Run:
    def __init__(self, include: Include, holes: Holes, names: Names, predefined: Iterable[Macro]) -> None:
        self.output: list[str] = []
        self.diagnostics: list[Diagnostic] = []
        self.depends_on_stage = False
        self._include, self._holes = include, holes
        self._macros = {macro.name: macro for macro in (*built_in(), *predefined)}
        self._names, names.macros = names, self._macros
        self._given: set[Macro] = set()  # by the manifest or the config
        self._file, self._line = "", 0
        self._shift = 0  # what `#line` adds to the lines of this file
        self._written: tuple[str | None, int] = None, 0  # where the output stands

    def report(self, severity: Severity, message: str, is_about_axes: bool = False) -> None:
        self.diagnostics.append(Diagnostic(severity, self._file, self._line, message))
        if is_about_axes:
            self._names.diagnostics.append(self.diagnostics[-1])

    def read(self, source: str, label: str, depth: int) -> None:
        self._file, self._shift = label, 0
        self.depends_on_stage |= "_SHADER" in source and bool(_STAGE_MACRO.search(source))
        items = self._scan(source)
        unfinished: tuple[Text, Unfinished] | None = None
        guard: Directive | None = None  # the latest conditional
        index = 0
        while index < len(items):
            item = items[index]
            index += 1
            if isinstance(item, Text):
                unfinished = self._text(_continued(unfinished[0], item) if unfinished else item)
            elif item.following:
                guard = item
                index = self._branch(items, index - 1, depth) + 1
            elif item.name != "endif":
                self._line = item.line + self._shift
                self._directive(item, depth)
                if guard and item.name == "define" and (name := default_name(guard, item)):
                    self._names.defaults.add(name)
        if unfinished:
            self._line = unfinished[0].line + self._shift + (unfinished[1].line or 0)
            raise unfinished[1]

    def _scan(self, source: str) -> list[Text | Directive]:
        try:
            return scan(source)
        except Fault as fault:
            self._line = fault.line or 1
            if ours := _LABELLED.match(source):  # again without the cooker's own lines, which would mislead
                self._file = ours[1]
                self._scan(source[ours.end() :])
            elif (own := without_guard(source)) != source:
                self._scan(own)
            raise

    def _text(self, text: Text) -> tuple[Text, Unfinished] | None:
        """A macro's arguments may go on after a directive."""
        self._line = text.line + self._shift
        try:
            self._write(text.passage.expand(self._macros, self._holes, self._file, self._line))
        except Fault as fault:
            if isinstance(fault, Unfinished) and len(text.passage.text) < _LONGEST_CALL:
                return text, fault
            self._line += fault.line or 0
            raise
        return None

    def _write(self, text: str) -> None:
        file, line = self._written
        if file == self._file and 0 < self._line - line <= _NEAR:
            self.output += ("\n" * (self._line - line), text)
        else:
            self.output += (f'\n#line {self._line} "{self._file}"\n', text)
        self._written = self._file, self._line + text.count("\n")

    def _branch(self, items: list[Text | Directive], index: int, depth: int) -> int:
        """The directive after which reading goes on. To come upon an `#elif` or `#else` is to have taken a branch."""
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
        if directive.name != "else" and (not directive.condition or "defined" in directive.rest):
            for axis in pointless_tests(items, index, self._names.always_defined):
                message = f"every permutation defines {axis}, so this cannot tell them apart: test its value with #if"
                self.report("warning", message, is_about_axes=True)
        if condition := directive.condition:
            self._names.defines_seen.update(each for each in self._names.choices if each in condition.text)
            if "__has_include" in condition.text:
                condition = Passage(_HAS_INCLUDE.sub(partial(self._has_include, depth + 1), condition.text))
            expanded = condition.expand(self._macros, self._holes, self._file, self._line, is_condition=True)
            is_true = holds(self._holes.consult(expanded), self._names)
            while self._names.doubts:
                self.report("warning", self._names.doubts.pop(0), is_about_axes=True)
            return is_true
        return directive.name == "else" or (macro_name(directive) in self._macros) == (directive.name == "ifdef")

    def _has_include(self, depth: int, asked: re.Match[str]) -> str:
        return "1" if self._include(asked[1] or asked[2] or "", asked[1] is None, depth, only_asks=True) else "0"

    def _directive(self, directive: Directive, depth: int) -> None:
        name, rest = directive.name, directive.rest
        if name == "define":
            self._define(define(rest))
        elif name == "undef":
            self._macros.pop(macro_name(directive), None)
        elif name == "include":
            self._read_include(rest, depth + 1)
        elif name == "line":
            if not (match := _LINE.fullmatch(rest) or _LINE.fullmatch(self._expanded(rest))):
                raise Fault("#line needs a number, and perhaps a file's name in quotes")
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
        if macro.name in self._names.owners:
            self._names.numbered.add(macro.name)
        if macro.name in self._names.choices and macro.parameters is None and "".join(macro.body).isidentifier():
            macro = with_a_name(macro)
        before = self._macros.get(macro.name, macro)
        if before is not macro and not before.means_the_same_as(macro, self._holes):
            if before in self._given and self._file != DEFINES_LABEL:
                raise Fault(f"'{macro.name}' is redefined: the manifest or the config defines it. Use #ifndef here")
            self.report("warning", f"the macro '{macro.name}' is redefined")
        self._macros[macro.name] = macro
        if self._file == DEFINES_LABEL:
            self._given.add(macro)

    def _read_include(self, rest: str, depth: int) -> None:
        if not (header := _HEADER.match(rest) or _HEADER.match(self._expanded(rest))):
            raise Fault('#include needs "a name" or <a name>')
        name = (header[1] or header[2] or "") if rest[0] in '"<' or header[1] else "".join(header[2].split())
        if not (found := self._include(name, header[1] is None, depth)):
            raise Fault(f"cannot include '{name}'")
        file, shift = self._file, self._shift
        self.read(found[1], found[0], depth)
        self._file, self._shift = file, shift

    def _expanded(self, text: str) -> str:
        return self._holes.consult(Passage(text).expand(self._macros, self._holes, self._file, self._line))


def _continued(first: Text, second: Text) -> Text:
    gap = max(second.line - first.line - first.passage.text.count("\n"), 1)
    return Text(first.line, Passage(first.passage.text + "\n" * gap + second.passage.text))
