"""HLSL as it was written. No name is resolved here, and nothing has a type.

`at` is a token's position: its index in the tokens that were parsed, plus the number that their first was given.
"""

from collections.abc import Sequence

from msgspec import Struct

Path = tuple[str, ...]
"""A name after its qualifiers. One that starts with `::` has an empty first part."""

_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
PRECEDENCE = {symbol: level + 1 for level, symbols in enumerate(_LEVELS) for symbol in symbols.split()}

INTERPOLATION = frozenset({"linear", "centroid", "nointerpolation", "noperspective", "sample"})
PRIMITIVES = {"point": 1, "line": 2, "triangle": 3, "lineadj": 4, "triangleadj": 6}


class Node(Struct, eq=False, gc=False):
    """No node leads back to itself, so the garbage collector need not look at any."""

    at: int


class Expression(Node):
    pass


class Deferred(Expression):
    """Tokens that are not read yet. What `(a) - b` means depends on which names are types."""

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
    """Only in a cast or a template's argument."""
    words: tuple[str, ...] = ()
    """The tokens of its name and its arguments, if it has angle brackets."""
    owner: "TypeName | None" = None
    """The `Box<T>` of `Box<T>::Part`."""


TemplateArguments = tuple[TypeName | Expression, ...]
"""A plain name is a `TypeName` here, even if it turns out to stand for a value."""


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
    """Also an assignment, and the comma."""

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
    """In square brackets, or after a colon: a semantic, or `register` or `packoffset`."""

    name: str
    """In square brackets it is in lower case, with its namespace: `vk::binding`."""
    arguments: tuple[Deferred, ...] | None

    def text(self, index: int = 0) -> str:
        """An argument without quotes, or nothing."""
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
    """Also members, typedefs, one parameter, and a struct or an enum by itself."""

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
    """The qualifier once more, if it has a template's arguments."""


class Buffer(Statement):
    keyword: str
    head: Declarator
    members: list[Statement]


class Structure(Node):
    keyword: str
    name: str
    bases: list[TypeName]
    members: list[Statement] | None
    """None where it is only named."""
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
    """It is given only for a parameter that stands for a value."""
    default: TypeName | Expression | None

    @property
    def key(self) -> str:
        """Its name. A parameter without one goes by its place."""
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
    """What the parser could not make sense of."""

    message: str


class Declaration(Struct, eq=False):
    """One at the top level, or in a namespace."""

    statement: Statement
    namespace: Path
    words: tuple[str, ...]
    """Every name that it may look up or declare."""
    at: int
    """The position of its first token."""
    method_templates: tuple[str, ...] = ()
    """The names of the templates among its structs' members. After those, a `<` is no comparison."""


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
    """None for `default`."""


class Jump(Statement):
    keyword: str
    value: Expression | None = None


def find_attribute(attributes: Sequence[Attribute], name: str) -> Attribute | None:
    return next((attribute for attribute in attributes if attribute.name == name), None)
