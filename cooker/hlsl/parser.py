"""Reads the declarations of preprocessed HLSL. Judging them, and reading statements, is left to the compiler."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from cooker.hlsl.cursor import Cursor, Unreadable
from cooker.hlsl.syntax import Annotation, Attribute, Buffer, Declarations, Function, Structure, TypeName, Variable

INTERPOLATION = frozenset({"linear", "centroid", "nointerpolation", "noperspective", "sample"})
PRIMITIVES = {"point": 1, "line": 2, "triangle": 3, "lineadj": 4, "triangleadj": 6}
_STORAGE = {"static", "const", "uniform", "extern", "volatile", "shared", "groupshared", "inline", "export"}
_ACCESS = {"in", "out", "inout", "precise", "globallycoherent", "vertices", "indices", "primitives", "payload"}
_REPRESENTATION = {"row_major", "column_major", "unorm", "snorm", "unsigned"}
_BEYOND_THE_PARSER = ("enum", "using", "interface", "extension", "import", "__import", "__include", "implementing")
_MODIFIERS = frozenset({*INTERPOLATION, *PRIMITIVES, *_STORAGE, *_ACCESS, *_REPRESENTATION})


def parse(tokens: Sequence[str]) -> Declarations:
    parser = _Parser(tokens)
    while parser.peek():
        parser.declaration_or_skip()
    return parser.found


class _Parser(Cursor):
    def __init__(self, tokens: Sequence[str]) -> None:
        super().__init__(tokens)
        self.found = Declarations()
        self._scope = ""
        self._packs_rows = False
        self._open_templates = 0  # closed already, by the second half of a `>>`

    def declaration_or_skip(self) -> None:
        start, scope = self.at, self._scope
        try:
            self._declaration(self.found.variables, self.found.functions)
        except (Unreadable, RecursionError):
            self.at, self._scope, self._open_templates = start, scope, 0
            self._skip()
            self.found.unread.append(range(start, self.at))

    def _skip(self) -> None:
        with suppress(Unreadable):
            self.until((";", "{"))
            if not self.accept(";"):
                self.group()
            return
        self.at = len(self.tokens)

    def _declaration(self, variables: list[Variable], functions: list[Function]) -> None:
        start = self.at
        if self.accept(";") or self._pragma():
            return
        if self.accept("template"):  # what follows is declared like anything else
            self._template_parameters()
        attributes = self._attributes()
        if self.peek() in _BEYOND_THE_PARSER and self.peek(2) != "=":
            raise Unreadable
        if self.accept("using"):
            self._alias()
        elif self.accept("namespace"):
            self._namespace()
        elif self.peek() in ("cbuffer", "tbuffer"):
            self._buffer(attributes, start)
        elif self.accept("typedef"):
            self.found.typedefs += self._declarators(self._type(), attributes, start)
        else:
            modifiers = self._modifiers()  # they may stand on either side of the attributes
            attributes += self._attributes()
            type_name = self._type(modifiers)
            if self._function_follows():
                functions.append(self._function(type_name, attributes, start))
            elif not self.accept(";"):
                variables += self._declarators(type_name, attributes, start)

    def _template_parameters(self) -> None:
        self.expect("<")
        depth = 1
        while depth > 0:
            token = self.take()
            depth += {"<": 1, ">": -1, ">>": -2}.get(token, 0)

    def _alias(self) -> None:
        name = self.name()
        self.expect("=")
        type_name = self._type()
        self.found.typedefs.append(replace(self._declarator(type_name, (), (";", ";")), name=name))
        self.expect(";")

    def _pragma(self) -> bool:
        if not self.peek().startswith("#"):
            return False
        if "pack_matrix" in (pragma := self.take().lower()):
            self._packs_rows = "row_major" in pragma
        return True

    def _namespace(self) -> None:
        outer, name = self._scope, self.name()
        self.found.namespaces.append(name)
        self._scope += f"{name}::"
        self.expect("{")
        while not self.accept("}"):
            if not self.peek():
                raise Unreadable
            self.declaration_or_skip()
        self._scope = outer

    def _buffer(self, attributes: tuple[Attribute, ...], start: int) -> None:
        keyword = TypeName(self.take(), range(self.at - 1, self.at))
        at, name = self.at, self.name()
        head = Variable(name, at, keyword, self._scope, self._packs_rows, attributes, (), self._annotations())
        members = self._members()
        self.found.buffers.append(Buffer(head, members, range(start, self.at)))

    def _members(self) -> tuple[Variable, ...]:
        members: list[Variable] = []
        self.expect("{")
        while not self.accept("}"):
            self._declaration(members, [])
        return tuple(members)

    def _function_follows(self) -> bool:
        ahead = 1
        while self.peek(ahead) == "::":
            ahead += 2
        return self.peek(ahead) == "(" or self.peek() == "operator"

    def _function(self, result: TypeName, attributes: tuple[Attribute, ...], start: int) -> Function:
        at, name = self.at, self.name()
        if name == "operator":
            self.at += 2 if self.peek() == "(" else 0
            self.until(("(",))
        self.expect("(")
        parameters = []
        self.at += (self.peek(), self.peek(1)) == ("void", ")")
        while not self.accept(")"):
            parameter_attributes = self._attributes()
            parameters.append(self._declarator(self._type(), parameter_attributes, (",", ")")))
            self.accept(",")
        self.accept("const")
        head = Variable(name, at, result, self._scope, self._packs_rows, attributes, (), self._annotations())
        body = None if self.accept(";") else self.group()
        return Function(head, tuple(parameters), body, range(start, self.at))

    def _declarators(self, type_name: TypeName, attributes: tuple[Attribute, ...], start: int) -> list[Variable]:
        variables = [self._declarator(type_name, attributes, (",", ";"))]
        while self.accept(","):
            variables.append(self._declarator(type_name, attributes, (",", ";")))
        self.expect(";")
        return [replace(variable, statement=range(start, self.at)) for variable in variables]

    def _declarator(self, type_name: TypeName, attributes: tuple[Attribute, ...], stops: tuple[str, str]) -> Variable:
        at, name = self.at, "" if self.peek() in stops else self.name()
        dimensions = []
        while self.peek() == "[":
            dimensions.append(self.group())
        annotations = self._annotations()
        if self.peek() == "<":  # an annotation of the effects framework
            self.until((">",))
            self.take()
        initializer = self.until(stops) if self.peek() in ("=", "{") else None
        if self.peek() not in stops:
            raise Unreadable
        scope, rows = self._scope, self._packs_rows
        return Variable(name, at, type_name, scope, rows, attributes, (*dimensions,), annotations, initializer, self.at)

    def _annotations(self) -> tuple[Annotation, ...]:
        annotations = []
        while self.accept(":"):
            start = self.at - 1
            annotations.append(Annotation(self.take(), self.arguments(), range(start, self.at)))
        return tuple(annotations)

    def _attributes(self) -> tuple[Attribute, ...]:
        attributes = []
        while self.accept("["):
            start = self.at - 1
            double = self.accept("[")
            listed = [(self.name().lower(), self.arguments())]
            while self.accept(","):
                listed.append((self.name().lower(), self.arguments()))
            for _ in range(1 + double):
                self.expect("]")
            attributes += [Attribute(name, arguments, range(start, self.at)) for name, arguments in listed]
        return tuple(attributes)

    def _modifiers(self) -> frozenset[str]:
        start = self.at
        while self.peek() in _MODIFIERS and (self.peek(1).isidentifier() or self.peek(1) == "["):
            self.at += 1
        return frozenset(self.tokens[start : self.at])

    def _type(self, modifiers: frozenset[str] = frozenset()) -> TypeName:
        modifiers |= self._modifiers()
        start = self.at
        name = self._structure() if self.peek() in ("struct", "class") else self.name()
        arguments = self._template_arguments() if self.accept("<") else ()
        span = range(start, self.at)
        return TypeName(name, span, modifiers | {"const"} if self.accept("const") else modifiers, arguments)

    def _template_arguments(self) -> tuple[TypeName, ...]:
        arguments: list[TypeName] = []
        while True:
            is_type = not arguments and self.peek().isidentifier()
            arguments.append(self._type() if is_type else TypeName("", self.until((",", ">", ">>"))))
            if self._open_templates:
                self._open_templates -= 1
                break
            if (token := self.take()) != ",":
                self._open_templates = int(token == ">>")
                if token not in (">", ">>"):
                    raise Unreadable
                break
        return tuple(arguments)

    def _structure(self) -> str:
        self.take()
        self._attributes()
        name = f"struct@{self.at}" if self.peek() == "{" else self.name()
        base = self._type() if self.accept(":") else None
        if self.peek() == "{":
            members = tuple(member for member in self._members() if "static" not in member.type.modifiers)
            self.found.structures.append(Structure(name, members, base, self._scope))
        return name
