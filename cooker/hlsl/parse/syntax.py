"""HLSL as it was written. No name is resolved here, and nothing has a type.

`at` is a token's position: its index among the tokens that were parsed, plus the position of the first of them.
"""

from collections.abc import Sequence

from msgspec import Struct

Path = tuple[str, ...]
"""A name with its qualifiers in front. A path that starts with `::` has an empty first part."""

_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
PRECEDENCE = {symbol: level + 1 for level, symbols in enumerate(_LEVELS) for symbol in symbols.split()}

INTERPOLATION = frozenset({"linear", "centroid", "nointerpolation", "noperspective", "sample"})
PRIMITIVES = {"point": 1, "line": 2, "triangle": 3, "lineadj": 4, "triangleadj": 6}


class Node(Struct, eq=False, gc=False):
    """The base of all syntax nodes. No node leads back to itself, so the garbage collector need not track any."""

    at: int


class Expression(Node):
    pass


class Deferred(Expression):
    """Tokens that are not parsed yet, because the meaning of `(a) - b` depends on which names are types."""

    tokens: Sequence[str]
    span: range

    @property
    def words(self) -> Sequence[str]:
        return self.tokens[self.span.start : self.span.stop]


DECLTYPE = "__decltype"
"""A type with this name has one argument, the expression whose type it is."""


class TypeName(Node):
    path: Path
    modifiers: frozenset[str] = frozenset()
    arguments: tuple["TypeName | Expression", ...] = ()
    definition: "Structure | Enumeration | None" = None
    dimensions: tuple[Expression | None, ...] = ()
    """The array dimensions after the type.

    Only a cast, an alias, a function's result or a template's argument has them.
    """
    words: tuple[str, ...] = ()
    """The tokens of the type's name and its arguments, if it has angle brackets."""
    owner: "TypeName | None" = None
    """The `Box<T>` of `Box<T>::Part`."""


TemplateArguments = tuple[TypeName | Expression, ...]
"""The arguments in angle brackets. A plain name is a `TypeName` here, even if it turns out to stand for a value."""


# Expressions


class Literal(Expression):
    text: str


class Name(Expression):
    path: Path
    template: TemplateArguments | None = None
    owner: TypeName | None = None


class Unary(Expression):
    operator: str
    operand: Expression
    postfix: bool = False


class Binary(Expression):
    """An operator with two operands. Assignments and the comma operator count too."""

    operator: str
    left: Expression
    right: Expression


class Conditional(Expression):
    condition: Expression
    first: Expression
    second: Expression


class Cast(Expression):
    type: TypeName
    operand: Expression


class Construction(Expression):
    type: TypeName
    arguments: list[Expression]


class Call(Expression):
    path: Path
    arguments: list[Expression]
    receiver: Expression | None = None
    template: TemplateArguments | None = None
    owner: TypeName | None = None


class Member(Expression):
    base: Expression
    name: str


class Index(Expression):
    base: Expression
    index: Expression


class Braces(Expression):
    items: list[Expression]


class SizeOf(Expression):
    operand: TypeName | Expression


# Declarations


class Attribute(Node):
    """An attribute in square brackets, or an annotation after a colon: a semantic, `register` or `packoffset`."""

    name: str
    """The attribute's name. One in square brackets is in lower case and has its namespace, as in `vk::binding`."""
    arguments: tuple[Deferred, ...] | None

    def text(self, index: int = 0) -> str:
        """Returns the text of an argument without its quotes, or an empty string if there is no such argument."""
        return "".join(word.strip('"') for each in (self.arguments or ())[index : index + 1] for word in each.words)


class Declarator(Node):
    name: str
    attributes: tuple[Attribute, ...] = ()
    dimensions: tuple[Expression | None, ...] = ()
    annotations: tuple[Attribute, ...] = ()
    initializer: Expression | None = None
    bits: Expression | None = None
    template: TemplateArguments | None = None
    """The arguments after the name of a template's specialization."""


class Statement(Node):
    pass


class Variables(Statement):
    """A declaration of variables.

    It also stands for members, typedefs, one parameter, and a struct or an enum by itself.
    """

    type: TypeName
    declarators: list[Declarator]
    is_typedef: bool = False
    qualifier: Path = ()
    """The struct of a static member that is defined outside it."""


class Function(Statement):
    result: TypeName
    head: Declarator
    qualifier: Path
    parameters: list[Variables]
    body: Deferred | None
    owner: TypeName | None = None
    """The qualifier as a type, if it has a template's arguments."""


class Buffer(Statement):
    keyword: str
    head: Declarator
    members: list[Statement]


class Structure(Node):
    keyword: str
    name: str
    bases: list[TypeName]
    members: list[Statement] | None
    """The struct's members, or None where the struct is only named and not defined."""
    template: TemplateArguments | None = None
    """The arguments after the name of a template's specialization."""


class Enumeration(Node):
    name: str
    is_scoped: bool
    base: TypeName | None
    values: list[Declarator]


class TemplateParameter(Node):
    name: str
    type: TypeName | None
    """The type of a parameter that stands for a value. Any other parameter has None."""
    default: TypeName | Expression | None

    @property
    def key(self) -> str:
        """The parameter's name, or its position in the source if it has no name."""
        return self.name or str(self.at)


class Template(Statement):
    parameters: list[TemplateParameter]
    declaration: Statement


class Using(Statement):
    """Brings one name in from a namespace or a base struct."""

    path: Path
    owner: TypeName | None


class UsingNamespace(Statement):
    path: Path


class PackMatrix(Statement):
    rows: bool


class StaticAssert(Statement):
    condition: Expression
    message: str


class Unread(Statement):
    """A declaration that the parser could not read, with the reason."""

    message: str


class Declaration(Struct, eq=False):
    """A declaration at the top level, or in a namespace."""

    statement: Statement
    namespace: Path
    words: tuple[str, ...]
    """Every name that the declaration may look up or declare."""
    at: int
    """The position of the declaration's first token."""
    method_templates: tuple[str, ...] = ()
    """The names of the templates among its structs' members. A `<` after such a name is not a comparison."""


# Statements


class Block(Statement):
    statements: list[Statement]


class Evaluate(Statement):
    expression: Expression


class If(Statement):
    hints: tuple[Attribute, ...]
    start: Statement | None
    """A declaration in the condition."""
    condition: Expression
    then: Statement
    otherwise: Statement | None


class Loop(Statement):
    hints: tuple[Attribute, ...]
    start: Statement | None
    condition: Expression | None
    step: Expression | None
    body: Statement
    tests_first: bool = True
    declared: Statement | None = None
    """A declaration in the condition."""


class Switch(Statement):
    hints: tuple[Attribute, ...]
    start: Statement | None
    selector: Expression
    body: Statement


class Label(Statement):
    value: Expression | None
    """The value after `case`, or None for `default`."""


class Jump(Statement):
    keyword: str
    value: Expression | None = None


def find_attribute(attributes: Sequence[Attribute], name: str) -> Attribute | None:
    return next((attribute for attribute in attributes if attribute.name == name), None)
