"""Finds the symbols that a name stands for, at one place in the code."""

from collections.abc import Iterator
from copy import copy
from functools import lru_cache

from cooker.hlsl.check.dialect import Dialect
from cooker.hlsl.check.templates import METHOD_TEMPLATE, Template
from cooker.hlsl.parse.syntax import Path
from cooker.hlsl.tree.symbols import Alias, Brought, Symbol, Symbols, UsedNamespace, Variable
from cooker.hlsl.tree.types import NUMERIC_NAMES, PATCHES, POINTER, RAY_QUERY, STREAMS, Numeric, Struct, object_kind

USING = "using namespace"  # `using namespace` directives are filed under this name.
BUILT_IN = "cooker_built_in"  # This namespace has the types and constants that HLSL itself declares.
TEMPLATE_INTRINSICS = (
    "vk::RawBufferLoad",
    "vk::RawBufferStore",
    "vk::static_pointer_cast",
    "vk::reinterpret_pointer_cast",
)
_PLAIN = Dialect()
_KEYWORDS = frozenset({"void", "string", "unsigned", "vector", "matrix", RAY_QUERY, POINTER, *PATCHES, *STREAMS})


class Scope:
    """The symbols of a block or a struct.

    The outermost scope holds those of all namespaces, by their unqualified names.
    """

    def __init__(self, symbols: Symbols, namespace: Path, path: Path, outer: "Scope | None" = None) -> None:
        self.symbols, self.namespace, self.outer = symbols, namespace, outer
        self.path = path
        """The prefix of the paths of this scope's symbols."""
        self.top: Scope = outer.top if outer else self
        self.packs_rows = False
        """Whether `#pragma pack_matrix` asks for row_major. Only the outermost scope's value counts."""
        self.dialect: Dialect = outer.dialect if outer else _PLAIN
        self.in_template: bool = outer.in_template if outer else False
        self.holds_arguments = False
        """Whether this scope's symbols are a template's parameters."""

    def in_namespace(self, namespace: Path) -> "Scope":
        """Returns another outermost scope, which has the same symbols but stands in this namespace."""
        scope = Scope(self.symbols, namespace, namespace)
        scope.packs_rows, scope.dialect = self.packs_rows, self.dialect
        return scope

    def with_globals(self, symbols: Symbols) -> "Scope":
        """Returns a copy whose outermost scope has these symbols too."""
        scope = copy(self)
        if self.outer:
            scope.outer = self.outer.with_globals(symbols)
            scope.top = scope.outer.top
        else:
            scope.symbols, scope.top = self.symbols | symbols, scope
        return scope

    def inner(self, symbols: Symbols | None = None, path: Path | None = None) -> "Scope":
        return Scope({} if symbols is None else symbols, self.namespace, path or self.path, self)

    def as_seen_by_a_struct(self) -> "Scope":
        """Returns a copy for the methods of a local struct, in which the function's own variables are mere names."""
        if not self.outer:
            return self

        def hidden(symbol: Symbol) -> Symbol:
            is_local = isinstance(symbol, Variable) and symbol.storage == "local" and not symbol.value
            return Symbol(name=symbol.name, at=symbol.at) if is_local else symbol

        symbols = {name: tuple(map(hidden, each)) for name, each in self.symbols.items()}
        return Scope(symbols, self.namespace, self.path, self.outer.as_seen_by_a_struct())

    def here(self, name: str) -> tuple[Symbol, ...]:
        """Returns the symbols of this name that this very scope declares."""
        symbols = self.symbols.get(name, ())
        return symbols if self.outer else tuple(each for each in symbols if each.namespace == self.namespace)

    def find(self, path: Path, kind: type[Symbol] | tuple[type[Symbol], ...] = Symbol) -> tuple[Symbol, ...]:
        """Returns the symbols of this name and kind in the nearest scope that has any."""
        if len(path) == 1:  # Nearly every lookup is of a plain name, so that has a fast path.
            scope = self
            while scope.outer and path[0] not in scope.symbols:
                scope = scope.outer
            matches = scope.symbols.get(path[0], ())
            if not matches and not scope.outer:
                return ()
            is_plain = scope.outer or (
                len(matches) == 1 and not matches[0].namespace and type(matches[0]) is not Brought
            )
            if is_plain and (kind is Symbol or (len(matches) == 1 and isinstance(matches[0], kind))):
                return matches
        for symbols in self._candidates(path):
            if matches := symbols if kind is Symbol else tuple(each for each in symbols if isinstance(each, kind)):
                return matches
        return ()

    def is_type(self, path: Path) -> bool:
        if symbols := self.find(path):
            return isinstance(last := symbols[-1], Alias) or (isinstance(last, Template) and last.is_type)
        return _is_built_in_type("::".join(path))

    def is_template(self, path: Path) -> bool:
        """Whether a `<` after this name starts the arguments of a function template or a constant template."""
        if symbols := self.find(path):
            return any(isinstance(each, Template) for each in symbols)
        return "::".join(path) in TEMPLATE_INTRINSICS

    def is_method_template(self, name: str) -> bool:
        return METHOD_TEMPLATE in self.top.symbols.get(name, ())

    def template_arguments(self) -> Symbols:
        """Returns the parameters of the templates around this place, each of which stands for its argument."""
        outer = self.outer.template_arguments() if self.outer else {}
        return outer | self.symbols if self.holds_arguments else outer

    def names(self) -> Iterator[str]:
        scope: Scope | None = self
        while scope:
            yield from scope.symbols
            scope = scope.outer

    def _candidates(self, path: Path) -> Iterator[tuple[Symbol, ...]]:
        qualifier, name = path[:-1], path[-1]
        scope = self
        while not qualifier and scope.outer:
            if name in scope.symbols:
                yield scope.symbols[name]
            scope = scope.outer
        if qualifier and qualifier[-1]:
            for alias in self.find(qualifier, Alias):
                assert isinstance(alias, Alias)
                if isinstance(alias.type, Struct):
                    yield alias.type.symbols.get(name, ())
                elif isinstance(alias.type, Numeric):
                    yield alias.type.scalar.symbols.get(name, ())
        if symbols := self.top.symbols.get(name):
            for namespaces in self._namespaces(qualifier):
                there = [each for each in symbols if each.namespace in namespaces]
                yield tuple([one for each in there for one in (each.symbols if isinstance(each, Brought) else (each,))])

    def _namespaces(self, qualifier: Path) -> Iterator[list[Path]]:
        """Yields the namespaces that a qualifier may mean, from the innermost to the outermost."""
        if qualifier[:1] == ("",):
            yield [qualifier[1:]]
            return
        used: list[Path] = []
        for depth in range(len(self.namespace), -1, -1):
            for directive in self._directives():
                if directive.namespace == self.namespace[:depth]:
                    used += (directive.namespace[:start] + directive.used + qualifier for start in range(depth + 1))
            yield (meant := [self.namespace[:depth] + qualifier, *used])
            if qualifier:  # A namespace also offers what its own `using namespace` brings.
                inside = (directive for directive in self._directives() if directive.namespace in meant)
                yield [
                    directive.namespace[:at] + directive.used
                    for directive in inside
                    for at in range(len(directive.namespace) + 1)
                ]
        yield [(BUILT_IN, *qualifier)]

    def _directives(self) -> Iterator[UsedNamespace]:
        scope: Scope | None = self
        while scope:
            yield from (each for each in scope.symbols.get(USING, ()) if isinstance(each, UsedNamespace))
            scope = scope.outer


@lru_cache(maxsize=4096)
def _is_built_in_type(name: str) -> bool:
    return name in NUMERIC_NAMES or name in _KEYWORDS or bool(object_kind(name))
