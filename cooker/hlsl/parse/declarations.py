"""Reads declarations. This needs to know no names, because bodies, initializers and sizes are kept as tokens."""

import re
from collections.abc import Iterable, Iterator, Sequence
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
    return list(_read_declarations(Cursor([*tokens, END], first), ()))


def names_among(tokens: Iterable[str]) -> tuple[str, ...]:
    """Returns the distinct names among the tokens. A string counts too, since one names the patch constant function."""
    return tuple(filter(str.isidentifier, map(str.strip, set(tokens), repeat('"'))))


def _read_declarations(cursor: Cursor, namespace: Path) -> Iterator[syntax.Declaration]:
    while cursor.peek() and not (namespace and cursor.peek() == "}"):
        start, depth = cursor.index, cursor.depth
        statement: Statement | None
        try:
            if cursor.accept("namespace"):
                yield from _read_namespace(cursor, namespace)
                continue
            statement = read_declaration(cursor)
        except ShaderFault as fault:
            cursor.rewind(start, depth)
            _skip(cursor)
            statement = syntax.Unread(fault.note.token or cursor.first, fault.note.message)
        if statement:
            names, methods = names_among([*cursor.tokens[start : cursor.index], *namespace]), cursor.method_templates
            inner, cursor.method_templates, cursor.specialized_in = cursor.specialized_in, (), ()
            yield syntax.Declaration(statement, namespace + inner, names, cursor.first + start, methods)


def _read_namespace(cursor: Cursor, outer: Path) -> Iterator[syntax.Declaration]:
    inner = outer + cursor.path()
    cursor.descend()
    cursor.expect("{")
    yield from _read_declarations(cursor, inner)
    cursor.expect("}")
    cursor.depth -= 1


def _skip(cursor: Cursor) -> None:
    """Steps over a declaration, up to its semicolon or to the end of its first pair of braces."""
    try:
        cursor.until((";", "{"))
        if not cursor.accept(";"):
            cursor.group()
    except ShaderFault:
        cursor.index = len(cursor.tokens) - 1


def read_declaration(cursor: Cursor, in_struct: bool = False, in_template: bool = False) -> Statement | None:
    _skip_visibility(cursor)
    at, token = cursor.at, cursor.peek()
    if cursor.accept(";"):
        return None
    if token.startswith("#") and "pack_matrix" in token.lower():
        return syntax.PackMatrix(at, "row_major" in cursor.take().lower())
    if token in _OF_EFFECTS and (cursor.at_name(1) or cursor.peek(1) == "{"):
        _skip(cursor)
        return None
    # The manifest says such things.
    if _SUBOBJECT.fullmatch(token) and cursor.peek(2) == "=" and cursor.peek(3) == "{":
        cursor.until((";",))
        cursor.expect(";")
        return None
    if token in _OF_SLANG and cursor.peek(2) != "=":
        raise ShaderFault(f"'{token}' is Slang's: set 'compiler: slang'", at)
    if token == "layout" and cursor.peek(1) == "(":
        raise ShaderFault("layout(...) is GLSL: use an attribute such as [[vk::binding(...)]]", at)
    if token == "operator" and in_struct:
        raise ShaderFault("HLSL has no conversion operators: write a method that returns the value", at)
    if token in STATIC_ASSERTS and cursor.peek(1) == "(":
        return _read_static_assert(cursor, at)
    if cursor.accept("template"):
        return _read_template(cursor, at, in_struct)
    if cursor.accept("using") or (cursor.peek(2) == "=" and cursor.accept("typealias")):
        return _read_using(cursor, at)
    attributes = read_attributes(cursor)
    _skip_visibility(cursor)
    if cursor.peek() in ("cbuffer", "tbuffer"):
        return _read_buffer(cursor, attributes)
    modifiers = _read_modifiers(cursor)  # Modifiers may stand on either side of the attributes.
    attributes += read_attributes(cursor)
    is_typedef = cursor.accept("typedef")
    type_name = read_type(cursor, modifiers)
    if in_struct and cursor.peek() == "(" and cursor.peek(3) != ";":
        raise ShaderFault("HLSL has no constructors: write a static method that returns the struct", at)
    qualifier, owner = _read_qualifier(cursor)
    if cursor.peek() == "operator" or (cursor.at_name() and cursor.peek(_name_length(cursor)) == "("):
        return _read_function(cursor, type_name, attributes, qualifier, owner)
    declarators = [] if cursor.peek() == ";" else read_declarators(cursor, attributes, in_struct, in_template)
    cursor.expect(";")
    return Variables(at, type_name, declarators, is_typedef, qualifier)


def _read_static_assert(cursor: Cursor, at: int) -> Statement:
    cursor.index += 2
    condition = cursor.until((",", ")"))
    message = "".join(word[1:-1] for word in cursor.until((")",)).words) if cursor.accept(",") else ""
    cursor.expect(")")
    cursor.expect(";")
    return syntax.StaticAssert(at, condition, message)


def _name_length(cursor: Cursor) -> int:
    """Counts the tokens of a declared name, with the arguments that a template's specialization has after it."""
    return 1 + (cursor.in_angles(1) if cursor.peek(1) == "<" and cursor.peek() != "operator" else 0)


def _read_qualifier(cursor: Cursor) -> tuple[Path, TypeName | None]:
    """Reads the qualifier in front of a declared name.

    Returns its names, and also the qualifier as a type if it has a template's arguments.
    """
    names: Path = ()
    owner, path = None, names
    while cursor.peek(_name_length(cursor)) == "::":
        start, name = cursor.index, cursor.name()
        names, path = (*names, name), (*path, name)
        if cursor.accept("<"):
            arguments = read_template_arguments(cursor)
            words = tuple(cursor.tokens[start : cursor.index])
            owner, path = TypeName(cursor.first + start, path, arguments=arguments, words=words, owner=owner), ()
        cursor.expect("::")
    return names, TypeName(owner.at, path, owner=owner) if owner and path else owner


def _read_template(cursor: Cursor, at: int, in_struct: bool) -> Statement | None:
    if cursor.peek() != "<":  # This asks for an instance, and instances are made wherever they are needed.
        read_declaration(cursor, in_struct)
        return None
    cursor.descend()
    parameters = _read_template_parameters(cursor)
    if not (inner := read_declaration(cursor, in_struct, in_template=True)):
        raise cursor.unexpected("a declaration")
    cursor.depth -= 1
    if in_struct and isinstance(inner, syntax.Function):
        cursor.method_templates += (inner.head.name,)
    return syntax.Template(at, parameters, inner)


def _read_template_parameters(cursor: Cursor) -> list[syntax.TemplateParameter]:
    parameters: list[syntax.TemplateParameter] = []
    cursor.expect("<")
    cursor.descend()
    while not _closes_template(cursor):
        if parameters:
            cursor.expect(",")
        if cursor.accept("template"):  # The parameter stands for a template.
            _read_template_parameters(cursor)
        is_type = cursor.peek() in ("typename", "class") and "::" not in (cursor.peek(2), cursor.peek(1))
        is_type &= cursor.peek(2) != "<"
        if is_type:
            cursor.index += 1
        type = None if is_type else read_type(cursor)
        if cursor.peek() == "...":
            raise ShaderFault("HLSL has no templates with a variable number of parameters", cursor.at)
        at, name = cursor.at, cursor.name() if cursor.at_name() else ""
        default = _read_template_argument(cursor) if cursor.accept("=") else None
        parameters.append(syntax.TemplateParameter(at, name, type, default))
    cursor.depth -= 1
    return parameters


def _read_using(cursor: Cursor, at: int) -> Statement:
    statement: Statement
    if cursor.accept("namespace"):
        statement = syntax.UsingNamespace(at, cursor.path())
    elif cursor.peek(1) != "=":
        name = read_type(cursor)
        last = read_operator_name(cursor) if name.path[-1] == "operator" else name.path[-1]
        statement = syntax.Using(at, (*name.path[:-1], last), name.owner)
    else:
        alias = Declarator(cursor.at, cursor.name())
        cursor.expect("=")
        statement = Variables(at, read_abstract_type(cursor), [alias], is_typedef=True)
    cursor.expect(";")
    return statement


def _read_buffer(cursor: Cursor, attributes: tuple[Attribute, ...]) -> Statement:
    keyword, at = cursor.take(), cursor.at
    name = cursor.name() if cursor.at_name() else ""
    head = Declarator(at, name, attributes, (), _read_annotations(cursor))
    _skip_effect_annotation(cursor)
    return syntax.Buffer(at, keyword, head, _read_members(cursor, in_struct=False))


def _read_members(cursor: Cursor, in_struct: bool) -> list[Statement]:
    members = []
    cursor.descend()
    cursor.expect("{")
    while not cursor.accept("}"):
        if member := _read_struct_member(cursor) if in_struct else read_declaration(cursor):
            members.append(member)
    cursor.depth -= 1
    return members


def _read_struct_member(cursor: Cursor) -> Statement | None:
    """Reads a member of a struct.

    A member that only another compiler can read, such as a property, becomes an `Unread`, so that it does not hide
    the fields.
    """
    start, depth = cursor.index, cursor.depth
    try:
        return read_declaration(cursor, in_struct=True)
    except ShaderFault as fault:
        cursor.rewind(start, depth)
        _skip(cursor)
        if cursor.tokens[cursor.index - 1] != "}" or not cursor.peek():
            raise
        return syntax.Unread(fault.note.token or cursor.first, fault.note.message)


def _skip_visibility(cursor: Cursor) -> None:
    """Skips Slang's `public`, `internal` or `private` before a declaration.

    In HLSL these words are ordinary names.
    """
    is_declaration = cursor.peek(1).isidentifier() and cursor.peek(2) not in (";", ",", "=", "[", "(")
    if is_declaration and cursor.peek() in ("public", "internal", "private"):
        cursor.index += 1


def read_operator_name(cursor: Cursor) -> str:
    """Reads the symbol after the word `operator`, and returns a name such as `operator+`."""
    symbol = cursor.take()
    if symbol in ("(", "["):
        symbol += cursor.take()
    return f"operator{symbol}"


def _read_function(
    cursor: Cursor, result: TypeName, attributes: tuple[Attribute, ...], qualifier: Path, owner: TypeName | None
) -> Statement:
    at, name = cursor.at, read_operator_name(cursor) if cursor.accept("operator") else cursor.name()
    template = read_template_arguments(cursor) if cursor.accept("<") else None
    cursor.expect("(")
    parameters: list[Variables] = []
    if cursor.peek() == "void" and cursor.peek(1) == ")":
        cursor.index += 1
    while not cursor.accept(")"):
        if parameters:
            cursor.expect(",")
        parameter_attributes = read_attributes(cursor)
        parameters.append(
            Variables(cursor.at, read_type(cursor), [read_declarator(cursor, parameter_attributes, (",", ")"))])
        )
    result.dimensions = _read_dimensions(cursor)
    cursor.accept("const")
    head = Declarator(at, name, attributes, (), _read_annotations(cursor), template=template)
    if cursor.peek() not in (";", "{"):
        raise cursor.unexpected("'{' or ';'")
    body = None if cursor.accept(";") else cursor.group()
    return syntax.Function(at, result, head, qualifier, parameters, body, owner)


def read_declarators(
    cursor: Cursor, attributes: tuple[Attribute, ...], in_struct: bool, in_template: bool
) -> list[Declarator]:
    declarators: list[Declarator] = []
    while not declarators or cursor.accept(","):
        if not (cursor.at_name() or cursor.peek() == "(" or (in_struct and cursor.peek() == ":")):
            raise cursor.unexpected("a name")
        declarators.append(read_declarator(cursor, attributes, (",", ";"), in_struct, in_template))
    return declarators


def read_declarator(
    cursor: Cursor,
    attributes: tuple[Attribute, ...],
    stops: tuple[str, ...],
    bits: bool = False,
    in_template: bool = False,
) -> Declarator:
    if cursor.peek() == "&":
        raise ShaderFault("HLSL has no references: declare a parameter 'inout'", cursor.at)
    parenthesized = cursor.accept("(")
    declarator = Declarator(cursor.at, cursor.name() if cursor.at_name() else "", attributes)
    if parenthesized:
        cursor.expect(")")
    if in_template and cursor.accept("<"):
        declarator.template = read_template_arguments(cursor)
    declarator.dimensions = _read_dimensions(cursor)
    if bits and cursor.peek() == ":" and not (cursor.at_name(1) and cursor.peek(2) in (*stops, ":", "(", "<")):
        cursor.take()
        declarator.bits = cursor.value(stops)
    declarator.annotations = _read_annotations(cursor)
    _skip_effect_annotation(cursor)
    if cursor.accept("="):
        declarator.initializer = cursor.value(stops)
    elif cursor.peek() == "{":  # This is the state of a sampler, for the effects framework.
        cursor.group()
    return declarator


def _read_dimensions(cursor: Cursor) -> tuple[Expression | None, ...]:
    dimensions = []
    while cursor.accept("["):
        dimensions.append(None if cursor.peek() == "]" else cursor.value(("]",)))
        cursor.expect("]")
    return tuple(dimensions)


def _skip_effect_annotation(cursor: Cursor) -> None:
    depth = int(cursor.accept("<"))
    while depth > 0:
        depth += {"<": 1, ">": -1, ">>": -2}.get(cursor.take(), 0)


def _read_annotations(cursor: Cursor) -> tuple[Attribute, ...]:
    annotations = []
    while cursor.accept(":"):
        if not cursor.peek().isidentifier():
            raise cursor.unexpected("a semantic")
        annotations.append(Attribute(cursor.at, cursor.take(), _read_arguments(cursor)))
    return tuple(annotations)


def read_attributes(cursor: Cursor) -> tuple[Attribute, ...]:
    attributes = []
    while cursor.accept("["):
        is_double, has_read_one = cursor.accept("["), False
        while cursor.peek() != "]" and (not has_read_one or cursor.accept(",")):
            has_read_one = True
            attributes.append(Attribute(cursor.at, "::".join(cursor.path()).lower(), _read_arguments(cursor)))
        cursor.expect("]")
        if is_double:
            cursor.expect("]")
    return tuple(attributes)


def _read_arguments(cursor: Cursor) -> tuple[syntax.Deferred, ...] | None:
    if not cursor.accept("("):
        return None
    arguments: list[syntax.Deferred] = []
    while cursor.peek() != ")" and (not arguments or cursor.accept(",")):
        arguments.append(cursor.until((",", ")")))
    cursor.expect(")")
    return tuple(arguments)


def at_modifier(cursor: Cursor) -> bool:
    """Whether the current token is a modifier here.

    Some modifiers, such as `sample` and `point`, can be names too.
    """
    if (token := cursor.tokens[cursor.index]) not in MODIFIERS:
        return False
    following = cursor.peek(1)
    return following.isidentifier() or following == "::" or (following == "[" and token in _STORAGE)


def _read_modifiers(cursor: Cursor) -> frozenset[str]:
    start = cursor.index
    while at_modifier(cursor) and (cursor.peek() != "unsigned" or _SIGNED.fullmatch(cursor.peek(1))):
        cursor.index += 1  # `unsigned` by itself is a type.
    return frozenset(cursor.tokens[start : cursor.index])


def read_type(cursor: Cursor, modifiers: frozenset[str] = frozenset()) -> TypeName:
    modifiers |= _read_modifiers(cursor)
    if cursor.accept("typename"):
        modifiers |= {"typename"}
    type_name = TypeName(cursor.at, ())
    if cursor.peek() in DEFINERS:
        type_name.definition = _read_enumeration(cursor) if cursor.peek() == "enum" else _read_structure(cursor)
    else:
        _read_named_type(cursor, type_name)
        while type_name.words and not cursor.open_templates and cursor.accept("::"):
            cursor.accept("template")
            _read_named_type(cursor, type_name := TypeName(cursor.at, (), owner=type_name))
    type_name.modifiers = modifiers
    if not cursor.open_templates and cursor.accept("const"):
        type_name.modifiers |= {"const"}
    return type_name


def read_abstract_type(cursor: Cursor) -> TypeName:
    type_name = read_type(cursor)
    type_name.dimensions = () if cursor.open_templates else _read_dimensions(cursor)
    return type_name


def _read_named_type(cursor: Cursor, type: TypeName) -> None:
    start, type.path = cursor.index, cursor.path()
    if type.path == (syntax.DECLTYPE,):
        cursor.expect("(")
        type.arguments = (cursor.until((")",)),)
        cursor.expect(")")
        type.words = tuple(cursor.tokens[start : cursor.index])
        return
    is_comparison = type.owner and cursor.peek() == "<" and not cursor.in_angles(0)  # `Box<T>::size < 4` compares.
    if not is_comparison and cursor.accept("<"):
        type.arguments = read_template_arguments(cursor)
        type.words = tuple(cursor.tokens[start : cursor.index])


def read_template_arguments(cursor: Cursor) -> syntax.TemplateArguments:
    """Reads a template's arguments and their `>`. The cursor must stand just after the `<`."""
    arguments: list[TypeName | Expression] = []
    cursor.descend()
    while not _closes_template(cursor):
        if arguments:
            cursor.expect(",")
        arguments.append(_read_template_argument(cursor))
    cursor.depth -= 1
    return tuple(arguments)


def _closes_template(cursor: Cursor) -> bool:
    """Takes the `>` that ends a template's arguments, or one half of a `>>`. Returns whether there was one."""
    if cursor.open_templates:
        cursor.open_templates -= 1
    elif cursor.peek() in (">", ">>"):
        cursor.open_templates = int(cursor.take() == ">>")
    else:
        return False
    return True


def _read_template_argument(cursor: Cursor) -> TypeName | Expression:
    start, depth = cursor.index, cursor.depth
    if cursor.at_name() or cursor.peek() in ("::", "typename", "const", "struct"):
        type = read_abstract_type(cursor)
        if cursor.open_templates or cursor.peek() in (",", ">", ">>"):
            return type
        cursor.rewind(start, depth)
    if not (value := cursor.until((",", ">", ">>", ";"))).span:
        raise cursor.unexpected("a type or a value")
    return value


def _read_structure(cursor: Cursor) -> syntax.Structure:
    keyword = cursor.take()
    read_attributes(cursor)
    at, path = cursor.at, ("",) if cursor.peek() in ("{", ":") else cursor.path()
    name, template = path[-1], read_template_arguments(cursor) if cursor.accept("<") else None
    if len(path) > 1:
        if template is None:
            raise ShaderFault(f"leave out 'struct' before {'::'.join(path)}, or define it where it is declared", at)
        cursor.specialized_in = path[:-1]
    bases: list[TypeName] = []
    while cursor.accept("," if bases else ":"):
        if cursor.peek() in ("public", "private", "protected"):
            cursor.index += 1
        bases.append(read_type(cursor))
    members = _read_members(cursor, True) if cursor.peek() == "{" else None
    return syntax.Structure(at, keyword, name, bases, members, template)


def _read_enumeration(cursor: Cursor) -> syntax.Enumeration | syntax.Structure:
    cursor.take()
    is_scoped = cursor.accept("class") or cursor.accept("struct")
    at, name = cursor.at, cursor.name() if cursor.at_name() else ""
    base = read_type(cursor) if cursor.accept(":") else None
    if not cursor.accept("{"):
        return syntax.Structure(at, "enum", name, [], None)
    values = []
    while not cursor.accept("}"):
        values.append(value := Declarator(cursor.at, cursor.name()))
        value.initializer = cursor.value((",", "}")) if cursor.accept("=") else None
        if cursor.peek() != "}":
            cursor.expect(",")
    return syntax.Enumeration(at, name, is_scoped, base, values)
