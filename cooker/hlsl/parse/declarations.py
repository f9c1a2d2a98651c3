"""Reads declarations. This needs to know no names, because bodies, initializers and sizes are kept as tokens."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import repeat

from cooker.base.notes import ShaderFault
from cooker.hlsl.parse import syntax
from cooker.hlsl.parse.cursor import END, Cursor
from cooker.hlsl.parse.syntax import Attribute, Declarator, Expression, Path, Statement, TypeName, Variables

_STORAGE = {"static", "const", "uniform", "extern", "volatile", "shared", "groupshared", "inline", "export"}
_ACCESS = {"in", "out", "inout", "precise", "globallycoherent", "vertices", "indices", "primitives", "payload"}
_REPRESENTATION = {"row_major", "column_major", "unorm", "snorm", "unsigned", "signed"}
MODIFIERS = frozenset({*syntax.INTERPOLATION, *syntax.PRIMITIVES, *_STORAGE, *_ACCESS, *_REPRESENTATION})

DEFINERS = ("struct", "class", "interface", "enum")
STATIC_ASSERTS = ("_Static_assert", "static_assert")
_OF_SLANG = ("extension", "import", "__import", "__include", "implementing")
_OF_EFFECTS = ("technique", "technique10", "technique11")
_SUBOBJECT = re.compile(
    r"(Global|Local)RootSignature|(Triangle|ProceduralPrimitive)HitGroup|Raytracing(Shader|Pipeline)Config1?"
    r"|SubobjectToExportsAssociation|StateObjectConfig"
)
_SIGNED = re.compile(r"(u?int(\d\d_t)?|min1[26]u?int)([1-4](x[1-4])?)?")


def parse(tokens: Sequence[str], first: int = 0) -> list[syntax.Declaration]:
    """Returns the declarations in the tokens.

    One that cannot be read becomes an `Unread`, and reading goes on after it.
    """
    return list(DeclarationParser([*tokens, END], first).declarations(()))


def names_among(tokens: Iterable[str]) -> tuple[str, ...]:
    """Returns the distinct names among the tokens. A string counts too, since one names the patch constant function."""
    return tuple(filter(str.isidentifier, map(str.strip, set(tokens), repeat('"'))))


class DeclarationParser(Cursor):
    _open_templates = 0  # closed already, by the second half of a `>>`

    _method_templates: tuple[str, ...] = ()  # of the declaration that is being read
    _specialized_in: Path = ()  # the `N` of `template<> struct N::S<float>`

    def rewind(self, index: int, depth: int) -> None:
        self.index, self.depth, self._open_templates = index, depth, 0

    def value(self, stops: Container[str]) -> Expression:
        """Reads an initializer or a size, which ends at one of the tokens in `stops`. It is kept as tokens."""
        return self.until(stops)

    def declarations(self, namespace: Path) -> Iterator[syntax.Declaration]:
        while self.peek() and not (namespace and self.peek() == "}"):
            start, depth = self.index, self.depth
            statement: Statement | None
            try:
                if self.accept("namespace"):
                    yield from self._namespace(namespace)
                    continue
                statement = self.declaration()
            except ShaderFault as fault:
                self.rewind(start, depth)
                self._skip()
                statement = syntax.Unread(fault.note.token or self.first, fault.note.message)
            if statement:
                names, methods = names_among([*self.tokens[start : self.index], *namespace]), self._method_templates
                inner, self._method_templates, self._specialized_in = self._specialized_in, (), ()
                yield syntax.Declaration(statement, namespace + inner, names, self.first + start, methods)

    def _namespace(self, outer: Path) -> Iterator[syntax.Declaration]:
        inner = outer + self.path()
        self.descend()
        self.expect("{")
        yield from self.declarations(inner)
        self.expect("}")
        self.depth -= 1

    def _skip(self) -> None:
        try:
            self.until((";", "{"))
            if not self.accept(";"):
                self.group()
        except ShaderFault:
            self.index = len(self.tokens) - 1

    def declaration(self, in_struct: bool = False, in_template: bool = False) -> Statement | None:
        self._visibility()
        at, token = self.at, self.peek()
        if self.accept(";"):
            return None
        if token.startswith("#") and "pack_matrix" in token.lower():
            return syntax.PackMatrix(at, "row_major" in self.take().lower())
        if token in _OF_EFFECTS and (self.at_name(1) or self.peek(1) == "{"):
            self._skip()
            return None
        # The manifest says such things.
        if _SUBOBJECT.fullmatch(token) and self.peek(2) == "=" and self.peek(3) == "{":
            self.until((";",))
            self.expect(";")
            return None
        if token in _OF_SLANG and self.peek(2) != "=":
            raise ShaderFault(f"'{token}' is Slang's: set 'compiler: slang'", at)
        if token == "layout" and self.peek(1) == "(":
            raise ShaderFault("layout(...) is GLSL: use an attribute such as [[vk::binding(...)]]", at)
        if token == "operator" and in_struct:
            raise ShaderFault("HLSL has no conversion operators: write a method that returns the value", at)
        if token in STATIC_ASSERTS and self.peek(1) == "(":
            return self._static_assert(at)
        if self.accept("template"):
            return self._template(at, in_struct)
        if self.accept("using") or (self.peek(2) == "=" and self.accept("typealias")):
            return self._using(at)
        attributes = self.attributes()
        self._visibility()
        if self.peek() in ("cbuffer", "tbuffer"):
            return self._buffer(attributes)
        modifiers = self._modifiers()  # they may stand on either side of the attributes
        attributes += self.attributes()
        is_typedef = self.accept("typedef")
        type_name = self.type(modifiers)
        if in_struct and self.peek() == "(" and self.peek(3) != ";":
            raise ShaderFault("HLSL has no constructors: write a static method that returns the struct", at)
        qualifier, owner = self._qualifier()
        if self.peek() == "operator" or (self.at_name() and self.peek(self._name_length()) == "("):
            return self._function(type_name, attributes, qualifier, owner)
        declarators = [] if self.peek() == ";" else self._declarators(attributes, in_struct, in_template)
        self.expect(";")
        return Variables(at, type_name, declarators, is_typedef, qualifier)

    def _static_assert(self, at: int) -> Statement:
        self.index += 2
        condition = self.until((",", ")"))
        message = "".join(word[1:-1] for word in self.until((")",)).words) if self.accept(",") else ""
        self.expect(")")
        self.expect(";")
        return syntax.StaticAssert(at, condition, message)

    def _name_length(self) -> int:
        """Counts the tokens of a declared name, with the arguments that a template's specialization has after it."""
        return 1 + (self.in_angles(1) if self.peek(1) == "<" and self.peek() != "operator" else 0)

    def _qualifier(self) -> tuple[Path, TypeName | None]:
        """Reads the qualifier in front of a declared name.

        Returns its names, and also the qualifier as a type if it has a template's arguments.
        """
        names: Path = ()
        owner, path = None, names
        while self.peek(self._name_length()) == "::":
            start, name = self.index, self.name()
            names, path = (*names, name), (*path, name)
            if self.accept("<"):
                arguments = self.template_arguments()
                words = tuple(self.tokens[start : self.index])
                owner, path = TypeName(self.first + start, path, arguments=arguments, words=words, owner=owner), ()
            self.expect("::")
        return names, TypeName(owner.at, path, owner=owner) if owner and path else owner

    def _template(self, at: int, in_struct: bool) -> Statement | None:
        if self.peek() != "<":  # This asks for an instance, and instances are made wherever they are needed.
            self.declaration(in_struct)
            return None
        self.descend()
        parameters = self._template_parameters()
        if not (inner := self.declaration(in_struct, in_template=True)):
            raise self.unexpected("a declaration")
        self.depth -= 1
        if in_struct and isinstance(inner, syntax.Function):
            self._method_templates += (inner.head.name,)
        return syntax.Template(at, parameters, inner)

    def _template_parameters(self) -> list[syntax.TemplateParameter]:
        parameters: list[syntax.TemplateParameter] = []
        self.expect("<")
        self.descend()
        while not self._closes_template():
            if parameters:
                self.expect(",")
            if self.accept("template"):  # the parameter stands for a template
                self._template_parameters()
            is_type = self.peek() in ("typename", "class") and "::" not in (self.peek(2), self.peek(1))
            is_type &= self.peek(2) != "<"
            self.index += is_type
            type = None if is_type else self.type()
            if self.peek() == "...":
                raise ShaderFault("HLSL has no templates with a variable number of parameters", self.at)
            at, name = self.at, self.name() if self.at_name() else ""
            default = self._template_argument() if self.accept("=") else None
            parameters.append(syntax.TemplateParameter(at, name, type, default))
        self.depth -= 1
        return parameters

    def _using(self, at: int) -> Statement:
        statement: Statement
        if self.accept("namespace"):
            statement = syntax.UsingNamespace(at, self.path())
        elif self.peek(1) != "=":
            name = self.type()
            last = self.operator_name() if name.path[-1] == "operator" else name.path[-1]
            statement = syntax.Using(at, (*name.path[:-1], last), name.owner)
        else:
            alias = Declarator(self.at, self.name())
            self.expect("=")
            statement = Variables(at, self.abstract_type(), [alias], is_typedef=True)
        self.expect(";")
        return statement

    def _buffer(self, attributes: tuple[Attribute, ...]) -> Statement:
        keyword, at = self.take(), self.at
        name = self.name() if self.at_name() else ""
        head = Declarator(at, name, attributes, (), self._annotations())
        self._skip_effect_annotation()
        return syntax.Buffer(at, keyword, head, self._members(in_struct=False))

    def _members(self, in_struct: bool) -> list[Statement]:
        members = []
        self.descend()
        self.expect("{")
        while not self.accept("}"):
            if member := self._of_struct() if in_struct else self.declaration():
                members.append(member)
        self.depth -= 1
        return members

    def _of_struct(self) -> Statement | None:
        """Reads a member of a struct.

        A member that only another compiler can read, such as a property, becomes an `Unread`, so that it does not hide
        the fields.
        """
        start, depth = self.index, self.depth
        try:
            return self.declaration(in_struct=True)
        except ShaderFault as fault:
            self.rewind(start, depth)
            self._skip()
            if self.tokens[self.index - 1] != "}" or not self.peek():
                raise
            return syntax.Unread(fault.note.token or self.first, fault.note.message)

    def _visibility(self) -> None:
        """Skips Slang's `public`, `internal` or `private` before a declaration.

        In HLSL these words are ordinary names.
        """
        is_declaration = self.peek(1).isidentifier() and self.peek(2) not in (";", ",", "=", "[", "(")
        self.index += self.peek() in ("public", "internal", "private") and is_declaration

    def operator_name(self) -> str:
        """Reads the symbol after the word `operator`, and returns a name such as `operator+`."""
        symbol = self.take()
        if symbol in ("(", "["):
            symbol += self.take()
        return f"operator{symbol}"

    def _function(
        self, result: TypeName, attributes: tuple[Attribute, ...], qualifier: Path, owner: TypeName | None
    ) -> Statement:
        at, name = self.at, self.operator_name() if self.accept("operator") else self.name()
        template = self.template_arguments() if self.accept("<") else None
        self.expect("(")
        parameters: list[Variables] = []
        self.index += (self.peek(), self.peek(1)) == ("void", ")")
        while not self.accept(")"):
            if parameters:
                self.expect(",")
            parameter_attributes = self.attributes()
            parameters.append(Variables(self.at, self.type(), [self.declarator(parameter_attributes, (",", ")"))]))
        result.dimensions = self._dimensions()
        self.accept("const")
        head = Declarator(at, name, attributes, (), self._annotations(), template=template)
        if self.peek() not in (";", "{"):
            raise self.unexpected("'{' or ';'")
        body = None if self.accept(";") else self.group()
        return syntax.Function(at, result, head, qualifier, parameters, body, owner)

    def _declarators(self, attributes: tuple[Attribute, ...], in_struct: bool, in_template: bool) -> list[Declarator]:
        declarators: list[Declarator] = []
        while not declarators or self.accept(","):
            if not (self.at_name() or self.peek() == "(" or (in_struct and self.peek() == ":")):
                raise self.unexpected("a name")
            declarators.append(self.declarator(attributes, (",", ";"), in_struct, in_template))
        return declarators

    def declarator(
        self, attributes: tuple[Attribute, ...], stops: tuple[str, ...], bits: bool = False, in_template: bool = False
    ) -> Declarator:
        if self.peek() == "&":
            raise ShaderFault("HLSL has no references: declare a parameter 'inout'", self.at)
        parenthesized = self.accept("(")
        declarator = Declarator(self.at, self.name() if self.at_name() else "", attributes)
        if parenthesized:
            self.expect(")")
        if in_template and self.accept("<"):
            declarator.template = self.template_arguments()
        declarator.dimensions = self._dimensions()
        if bits and self.peek() == ":" and not (self.at_name(1) and self.peek(2) in (*stops, ":", "(", "<")):
            self.take()
            declarator.bits = self.value(stops)
        declarator.annotations = self._annotations()
        self._skip_effect_annotation()
        if self.accept("="):
            declarator.initializer = self.value(stops)
        elif self.peek() == "{":  # This is the state of a sampler, for the effects framework.
            self.group()
        return declarator

    def _dimensions(self) -> tuple[Expression | None, ...]:
        dimensions = []
        while self.accept("["):
            dimensions.append(None if self.peek() == "]" else self.value(("]",)))
            self.expect("]")
        return tuple(dimensions)

    def _skip_effect_annotation(self) -> None:
        depth = int(self.accept("<"))
        while depth > 0:
            depth += {"<": 1, ">": -1, ">>": -2}.get(self.take(), 0)

    def _annotations(self) -> tuple[Attribute, ...]:
        annotations = []
        while self.accept(":"):
            if not self.peek().isidentifier():
                raise self.unexpected("a semantic")
            annotations.append(Attribute(self.at, self.take(), self._arguments()))
        return tuple(annotations)

    def attributes(self) -> tuple[Attribute, ...]:
        attributes = []
        while self.accept("["):
            is_double, has_read_one = self.accept("["), False
            while self.peek() != "]" and (not has_read_one or self.accept(",")):
                has_read_one = True
                attributes.append(Attribute(self.at, "::".join(self.path()).lower(), self._arguments()))
            for _ in range(1 + is_double):
                self.expect("]")
        return tuple(attributes)

    def _arguments(self) -> tuple[syntax.Deferred, ...] | None:
        if not self.accept("("):
            return None
        arguments: list[syntax.Deferred] = []
        while self.peek() != ")" and (not arguments or self.accept(",")):
            arguments.append(self.until((",", ")")))
        self.expect(")")
        return tuple(arguments)

    def at_modifier(self) -> bool:
        """Whether the current token is a modifier here.

        Some modifiers, such as `sample` and `point`, can be names too.
        """
        if (token := self.tokens[self.index]) not in MODIFIERS:
            return False
        following = self.peek(1)
        return following.isidentifier() or following == "::" or (following == "[" and token in _STORAGE)

    def _modifiers(self) -> frozenset[str]:
        start = self.index
        while self.at_modifier() and (self.peek() != "unsigned" or _SIGNED.fullmatch(self.peek(1))):
            self.index += 1  # `unsigned` by itself is a type
        return frozenset(self.tokens[start : self.index])

    def type(self, modifiers: frozenset[str] = frozenset()) -> TypeName:
        modifiers |= self._modifiers()
        if self.accept("typename"):
            modifiers |= {"typename"}
        type_name = TypeName(self.at, ())
        if self.peek() in DEFINERS:
            type_name.definition = self._enumeration() if self.peek() == "enum" else self._structure()
        else:
            self._named_type(type_name)
            while type_name.words and not self._open_templates and self.accept("::"):
                self.accept("template")
                self._named_type(type_name := TypeName(self.at, (), owner=type_name))
        type_name.modifiers = modifiers
        if not self._open_templates and self.accept("const"):
            type_name.modifiers |= {"const"}
        return type_name

    def abstract_type(self) -> TypeName:
        type_name = self.type()
        type_name.dimensions = () if self._open_templates else self._dimensions()
        return type_name

    def _named_type(self, type: TypeName) -> None:
        start, type.path = self.index, self.path()
        if type.path == (syntax.DECLTYPE,):
            self.expect("(")
            type.arguments = (self.until((")",)),)
            self.expect(")")
            type.words = tuple(self.tokens[start : self.index])
            return
        is_comparison = type.owner and self.peek() == "<" and not self.in_angles(0)  # as in `Box<T>::size < 4`
        if not is_comparison and self.accept("<"):
            type.arguments = self.template_arguments()
            type.words = tuple(self.tokens[start : self.index])

    def template_arguments(self) -> syntax.TemplateArguments:
        """Reads a template's arguments and their `>`. The cursor must stand just after the `<`."""
        arguments: list[TypeName | Expression] = []
        self.descend()
        while not self._closes_template():
            if arguments:
                self.expect(",")
            arguments.append(self._template_argument())
        self.depth -= 1
        return tuple(arguments)

    def _closes_template(self) -> bool:
        if self._open_templates:
            self._open_templates -= 1
        elif self.peek() in (">", ">>"):
            self._open_templates = int(self.take() == ">>")
        else:
            return False
        return True

    def _template_argument(self) -> TypeName | Expression:
        start, depth = self.index, self.depth
        if self.at_name() or self.peek() in ("::", "typename", "const", "struct"):
            type = self.abstract_type()
            if self._open_templates or self.peek() in (",", ">", ">>"):
                return type
            self.rewind(start, depth)
        if not (value := self.until((",", ">", ">>", ";"))).span:
            raise self.unexpected("a type or a value")
        return value

    def _structure(self) -> syntax.Structure:
        keyword = self.take()
        self.attributes()
        at, path = self.at, ("",) if self.peek() in ("{", ":") else self.path()
        name, template = path[-1], self.template_arguments() if self.accept("<") else None
        if len(path) > 1:
            if template is None:
                raise ShaderFault(f"leave out 'struct' before {'::'.join(path)}, or define it where it is declared", at)
            self._specialized_in = path[:-1]
        bases: list[TypeName] = []
        while self.accept("," if bases else ":"):
            self.index += self.peek() in ("public", "private", "protected")
            bases.append(self.type())
        members = self._members(True) if self.peek() == "{" else None
        return syntax.Structure(at, keyword, name, bases, members, template)

    def _enumeration(self) -> syntax.Enumeration | syntax.Structure:
        self.take()
        is_scoped = self.accept("class") or self.accept("struct")
        at, name = self.at, self.name() if self.at_name() else ""
        base = self.type() if self.accept(":") else None
        if not self.accept("{"):
            return syntax.Structure(at, "enum", name, [], None)
        values = []
        while not self.accept("}"):
            values.append(value := Declarator(self.at, self.name()))
            value.initializer = self.value((",", "}")) if self.accept("=") else None
            if self.peek() != "}":
                self.expect(",")
        return syntax.Enumeration(at, name, is_scoped, base, values)
