"""The state of one check: of a declaration, of a function's body, or of a template's instance.

The rules are functions that take a `Checker`. Each of these modules imports only those after it: declarations.py,
structures.py, expressions.py, invocations.py, names.py and type_names.py. The language itself is recursive, for example
where a type has an expression as its length. In such a place a function calls a method of the checker.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from cooker.base.notes import Note, ShaderFault
from cooker.hlsl.check import declarations, structures, templates, type_names
from cooker.hlsl.check.declarations import Definition, Static
from cooker.hlsl.check.expressions import CHECKS
from cooker.hlsl.check.heaps import HeapUses
from cooker.hlsl.check.inquiry import ProgramInquiry
from cooker.hlsl.check.scope import Scope
from cooker.hlsl.check.templates import Argument, Template
from cooker.hlsl.parse import syntax
from cooker.hlsl.tree.nodes import Constant, Expression
from cooker.hlsl.tree.symbols import Alias, Block, Brought, Function, Symbol, Variable
from cooker.hlsl.tree.types import UINT, Struct, Type


class Checker:
    """Knows where in the code a check stands, and collects its results. `BodyChecker` is the variant for a body."""

    def __init__(self, scope: Scope, inquiry: ProgramInquiry) -> None:
        self.scope, self.inquiry = scope, inquiry
        self.is_strict = scope.dialect.is_strict
        """If this is false, another compiler has accepted the code, and a type that we cannot read is `Unknown`."""
        self.defers_methods = False
        """Whether methods are checked only where they are called, as in the instance of a struct template."""
        self.skipped: list[ShaderFault] | None = None
        """The errors that a lenient check has stepped over. A check that stops at its first error has None."""

        # These say where the check stands.
        self.this: Variable | None = None
        self.never_runs = False
        """Whether a constant condition rules out the code that is being checked."""
        self.open_buffer: Block | None = None
        """The cbuffer or tbuffer whose members are being declared."""
        self.unnamed = ""
        """The first name that is declared with the current type. It tells a struct without a name from all others."""
        self.effects = 0
        """The number of assignments and calls so far. Nothing else can have a side effect."""
        self.leaked: dict[Symbol, bool] = {}
        """The variables of `for` loops that have ended, each with whether it hides another."""
        self.brought_in: set[Symbol] = set()
        """The symbols that `using` has brought into a struct or a block."""

        # These are the results.
        self.symbols: list[Symbol] = []
        """The symbols that the code adds to a namespace."""
        self.uniforms: list[Variable | Block] = []
        """The resources, the blocks, and the members of `$Globals`."""
        self.definitions: list[Definition] = []
        self.statics: list[Static] = []
        self.calls: dict[Function, int] = {}
        self.passes_memory = self.has_atomic_parameter = False
        self.notes: list[Note] = []
        self.addressed: dict[Struct, None] = {}
        self.heap_uses: HeapUses = []

    def add(self, symbol: Symbol) -> None:
        """Adds a symbol to the current scope, and refuses one whose name is taken."""
        # What a struct inherits has another path, and is hidden.
        known = [
            each
            for each in self.scope.here(symbol.name)
            if each.path[:-1] in ((), symbol.path[:-1]) or each in self.brought_in
        ]
        if self.is_strict and symbol.namespace != templates.HIDDEN and any(_conflicts(each, symbol) for each in known):
            raise ShaderFault(f"'{symbol.name}' is already declared here", symbol.at)
        if self.scope.outer:
            self.scope.symbols[symbol.name] = (*known, symbol)
        else:
            self.scope.symbols[symbol.name] = (*self.scope.symbols.get(symbol.name, ()), symbol)
            self.symbols.append(symbol)

    def path_of(self, name: str) -> syntax.Path:
        return (*self.scope.path, name)

    def is_row_major(self, modifiers: frozenset[str]) -> bool:
        return "row_major" in modifiers or (self.scope.top.packs_rows and "column_major" not in modifiers)

    @contextmanager
    def only_if(self, condition: Expression, outcome: bool) -> Iterator[None]:
        """Surrounds the check of code that runs only if the condition has this outcome."""
        never_ran = self.never_runs
        self.never_runs |= isinstance(condition, Constant) and all(bool(each) != outcome for each in condition.values)
        try:
            yield
        finally:
            self.never_runs = never_ran

    def expression(self, node: syntax.Expression) -> Expression:
        """Checks an expression.

        In a lenient check, one that cannot be read counts as a uint, which serves as any condition, index or number.
        """
        try:
            return CHECKS[type(node)](self, node)
        except ShaderFault as fault:
            if self.skipped is None:
                raise
            self.skipped.append(fault)
            return Expression(UINT.one)

    # `BodyChecker` overrides the next three methods, since these declarations differ inside a function.

    def define(self, definition: syntax.Structure | syntax.Enumeration) -> Type:
        return structures.define(self, definition)

    def declare_function(self, declaration: syntax.Function, owner: Struct | None) -> None:
        declarations.declare_function(self, declaration, owner)

    def declare_variable(self, variable: Variable, declarator: syntax.Declarator) -> None:
        declarations.declare_global(self, variable, declarator)

    # structures.py and binding.py need the rest, from modules that import them and that they cannot import in turn.

    def declare_member(self, member: syntax.Statement, owner: Struct) -> None:
        declarations.declare(self, member, owner)

    def parameter_type(self, name: syntax.TypeName) -> Type:
        return type_names.resolve(self, name)[0]

    def default_argument(self, default: syntax.TypeName | syntax.Expression) -> Argument:
        return type_names.template_argument(self, default)


def _conflicts(old: Symbol, new: Symbol) -> bool:
    """Whether two symbols of one name cannot share a scope."""
    if isinstance(old, Alias) and isinstance(new, Alias):
        return old.type != new.type and not (isinstance(old.type, Struct) and not old.type.is_complete)
    if isinstance(old, Alias | Brought) or isinstance(new, Alias | Brought):
        return False
    return not (isinstance(old, Function | Template) and isinstance(new, Function | Template))
