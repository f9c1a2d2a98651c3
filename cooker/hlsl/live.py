"""Finds the code that an entry point reaches.

Only that code is hashed and compiled, so an axis or an edit that cannot reach a stage costs it nothing. The search
goes by names alone, which errs on the safe side: all overloads stay, and so does whatever the parser cannot read.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import compress

from msgspec import Struct
from msgspec.structs import replace

from cooker.hlsl import chunks
from cooker.hlsl.chunks import Span
from cooker.hlsl.parse import syntax
from cooker.hlsl.parse.declarations import parse
from cooker.hlsl.parse.expressions import ASSIGNMENTS
from cooker.hlsl.parse.registers import names_a_register
from cooker.hlsl.parse.syntax import find_attribute
from cooker.hlsl.preprocessor.holes import axes_in
from cooker.hlsl.tree.types import NUMERIC_NAMES, object_kind

# No identifier can have these names. Each stands for a group of declarations. A declaration both defines and uses the
# name of its group, so that the whole group stays or none of it does.
_ALWAYS = "<always>"
_LOOSE_GLOBALS = "<$Globals>"  # The offset of each loose global depends on those before it.
_RESOURCES = "<resources>"
_WHOLE = {"(": "()", "[": "[]"}  # These tokens start an operator of two tokens.
_HAVE_EFFECTS = ASSIGNMENTS | {"++", "--", "modf", "frexp", "sincos", "IncrementCounter", "DecrementCounter", "Consume"}


class _Chunk(Struct, frozen=True):
    """The names that a top-level declaration defines, and the other facts that decide whether it is live."""

    defines: tuple[str, ...]
    groups_used: frozenset[str]
    functions: frozenset[str]
    methods: frozenset[str]
    initializer_calls: frozenset[str]
    unplaced: bool
    shaping_axes: frozenset[str]


class _Code(Struct, frozen=True):
    """The tokens of a chunk. Most functions of a header are never reached, and need none."""

    text: str
    size: int
    uses: frozenset[str]


class LiveCode(Struct, frozen=True):
    code: str
    """The code with one token a line.

    A compiler's line number is thus a token's index, whatever the layout of the source.
    """
    spans: tuple[Span, ...]


class Source:
    """A preprocessed source, ready to give the live code of any of its entry points."""

    def __init__(self, text: str) -> None:
        self._places = chunks.cut(text)
        self._texts = [text for _, _, text in self._places]
        self._chunks = list(map(_read, self._texts[:-1]))
        # What cannot be cut ends up in the last chunk.
        self._chunks += (_read(text, False) for text in self._texts[-1:])
        self._definers: dict[str, list[int]] = defaultdict(list)
        for index, chunk in enumerate(self._chunks):
            for name in chunk.defines:
                self._definers[name].append(index)
        self.functions = frozenset().union(*[chunk.functions for chunk in self._chunks if chunk.functions])
        all_functions = self.functions.union(*[chunk.methods for chunk in self._chunks if chunk.methods])
        for index, chunk in enumerate(self._chunks):
            # A function that runs to initialize a static may do more than return its value.
            if chunk.initializer_calls and not chunk.initializer_calls.isdisjoint(all_functions):
                self._definers[_ALWAYS].append(index)

    @property
    def shaping_axes(self) -> frozenset[str]:
        """The axes that have a hole outside a function's body, where the value might decide what is live."""
        return frozenset().union(*[chunk.shaping_axes for chunk in self._chunks if chunk.shaping_axes])

    def may_define(self, function: str) -> bool:
        unread = (self._code(index) for index in self._definers.get(_ALWAYS, ()))
        return function in self.functions or any(function in code.uses for code in unread)

    def live_code(self, entry: str, implied_registers: bool, all_resources: bool = False) -> LiveCode:
        """Returns the code that an entry point reaches.

        With `implied_registers`, a live resource without a register keeps all other resources, since they decide which
        registers are free.
        """
        live = self._reach({entry, _ALWAYS, _RESOURCES} if all_resources else {entry, _ALWAYS})
        if implied_registers and any(self._chunks[index].unplaced for index in live):
            live = self._reach({entry, _ALWAYS, _RESOURCES})
        return self._code_of(sorted(live))

    def whole_code(self) -> LiveCode:
        return self._code_of(range(len(self._chunks)))

    def _code(self, index: int) -> _Code:
        return _tokenized(self._texts[index])

    def _code_of(self, indices: Iterable[int]) -> LiveCode:
        spans, texts, size = [], [], 0
        for index in indices:
            if (code := self._code(index)).size:
                spans.append(Span(size, *self._places[index]))
                texts.append(code.text)
                size += code.size
        return LiveCode("\n".join(texts), tuple(spans))

    def _reach(self, names: set[str]) -> set[int]:
        live: set[int] = set()
        unseen = set(self._definers)
        while names := unseen & names:
            unseen -= names
            reached = {index for name in names for index in self._definers[name]} - live
            live |= reached
            names = set()
            for index in reached:
                names |= unseen & _tokenized(self._texts[index]).uses
                names |= self._chunks[index].groups_used
        return live


@lru_cache(maxsize=8192)
def _tokenized(text: str) -> _Code:
    tokens = chunks.tokens_of(text)
    named = set(compress(tokens, map(".".__ne__, ["", *tokens])))  # What follows a dot is a member.
    uses = {token.strip('"') for token in named}  # A string names the patch constant function.
    return _Code("\n".join(tokens), len(tokens), frozenset(uses.difference(NUMERIC_NAMES)))


@lru_cache(maxsize=8192)
def _read(text: str, was_cut_off: bool = True) -> _Chunk:
    """Describes a chunk.

    One that was cut off at a closing brace has no other outermost pair of braces, so for a function it is enough to
    parse the head.
    """
    may_be_a_function = was_cut_off and text.endswith("}") and not chunks.has_own_directives(text)
    if may_be_a_function and (chunk := _read_function(text.partition("{")[0])):
        return chunk
    tokens = chunks.tokens_of(text)
    declarations = parse(tokens)
    return _describe(declarations, _head_of(text, declarations), "#" in text and any(each[0] == "#" for each in tokens))


@lru_cache(maxsize=8192)
def _read_function(head: str) -> _Chunk | None:
    declarations = parse([*chunks.tokens_of(head), "{", "}"])
    return _describe(declarations, head, False) if _is_one_function(declarations) else None


def _is_one_function(declarations: list[syntax.Declaration]) -> bool:
    if len(declarations) != 1 or declarations[0].namespace:
        return False
    return isinstance(statement := declarations[0].statement, syntax.Function) and bool(statement.body)


def _head_of(text: str, declarations: list[syntax.Declaration]) -> str:
    return text.partition("{")[0] if _is_one_function(declarations) else text


def _describe(declarations: list[syntax.Declaration], head: str, has_a_pragma: bool) -> _Chunk:
    names = _Names()
    for declaration in declarations:
        names.defines.update(declaration.namespace)
        names.read(declaration.statement)
    if has_a_pragma or not names.initializers.isdisjoint(_HAVE_EFFECTS):
        names.defines.add(_ALWAYS)
    return _Chunk(
        tuple(sorted(names.defines - {""})),
        frozenset(names.uses),
        frozenset(names.functions),
        frozenset(names.methods),
        frozenset(names.initializers),
        names.unplaced,
        frozenset(axes_in(head)),
    )


class _Names(Struct):
    uses: set[str] = set()
    defines: set[str] = set()
    functions: set[str] = set()
    methods: set[str] = set()
    initializers: set[str] = set()
    unplaced: bool = False

    def read(self, statement: syntax.Statement, in_buffer: bool = False) -> None:
        if isinstance(statement, syntax.Template):
            self.read(statement.declaration)
        elif isinstance(statement, syntax.Using):
            self.defines.add(statement.path[-1])
        elif isinstance(statement, syntax.Function):
            self.defines.update((*statement.qualifier, statement.head.name))
            # The uses of an operator do not name it.
            if not statement.qualifier and not statement.head.name.isidentifier():
                self.defines.add(_ALWAYS)
            if statement.body:
                self.functions.add(statement.head.name)
        elif isinstance(statement, syntax.Buffer):
            # No code can use its name, and two buffers may have the same.
            self._resource(replace(statement.head, name=""))
            for member in statement.members:
                self.read(member, in_buffer=True)
        elif isinstance(statement, syntax.Variables):
            self._variables(statement, in_buffer)
        else:
            self.defines.add(_ALWAYS)
            if isinstance(statement, syntax.Unread):
                self.uses.add(_LOOSE_GLOBALS)

    def _variables(self, declaration: syntax.Variables, in_buffer: bool) -> None:
        type, definition = declaration.type, declaration.type.definition
        self.defines.update((*declaration.qualifier, *(each.name for each in declaration.declarators)))
        if definition:
            self.defines.add(definition.name)
        if isinstance(definition, syntax.Structure):
            members = (
                each.declaration if isinstance(each, syntax.Template) else each for each in definition.members or ()
            )
            self.methods.update(each.head.name for each in members if isinstance(each, syntax.Function))
        if isinstance(definition, syntax.Enumeration):
            self.defines.update(value.name for value in definition.values)
        if declaration.is_typedef:
            return
        for declarator in declaration.declarators:
            if isinstance(declarator.initializer, syntax.Deferred):
                self.initializers.update(declarator.initializer.words)
                self.initializers.update(f"operator{_WHOLE.get(word, word)}" for word in declarator.initializer.words)
            if in_buffer or declaration.qualifier or type.modifiers & {"static", "groupshared"}:
                continue
            self._resource(declarator)
            if (object_kind("".join(type.path)) or ("",))[0].endswith(("texture", "sampler")):
                self._keep_with_its_partner(declarator)
            # Only a look at its type's definition could rule out that it is a member of $Globals.
            if not object_kind("".join(type.path)) and not find_attribute(declarator.attributes, "vk::constant_id"):
                self.defines.add(_LOOSE_GLOBALS)
                self.uses.add(_LOOSE_GLOBALS)

    def _keep_with_its_partner(self, declarator: syntax.Declarator) -> None:
        """Keeps a texture and a sampler on one binding together.

        They are one descriptor, even in a stage that uses only one of them.
        """
        binding = find_attribute(declarator.attributes, "vk::binding")
        groups = {f"<binding {binding.text()}>"} if binding else set()
        if find_attribute(declarator.attributes, "vk::combinedimagesampler"):
            groups.add("<combined>")
        self.defines |= groups
        self.uses |= groups

    def _resource(self, declarator: syntax.Declarator) -> None:
        self.defines.update((declarator.name, _RESOURCES))
        is_placed = any(find_attribute(declarator.attributes, name) for name in ("vk::binding", "vk::push_constant"))
        self.unplaced |= not is_placed and not names_a_register(declarator)
