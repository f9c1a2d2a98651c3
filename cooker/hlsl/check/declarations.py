"""Checks variables, buffers, functions and all else that is declared outside a function's body."""

from contextlib import suppress
from typing import Any

from msgspec import Struct as Record
from msgspec.structs import replace

from cooker.base.notes import Note, ShaderFault
from cooker.hlsl.check import rays, templates
from cooker.hlsl.check.inquiry import Inquiry
from cooker.hlsl.check.placements import read_placement
from cooker.hlsl.check.scope import USING, Scope
from cooker.hlsl.check.structures import StructureChecker, as_value, conflicts
from cooker.hlsl.check.templates import Template
from cooker.hlsl.check.type_names import Modified
from cooker.hlsl.parse import syntax
from cooker.hlsl.tree import build, nodes, types
from cooker.hlsl.tree.nodes import Constant, Expression
from cooker.hlsl.tree.symbols import (
    Alias,
    Block,
    Brought,
    Function,
    Symbol,
    UsedNamespace,
    Variable,
    mode,
    signature_of,
)
from cooker.hlsl.tree.types import Array, Numeric, Object, Struct, Type
from cooker.model.facts import GLOBALS, Register

_OPERATORS = frozenset({*syntax.PRECEDENCE, "!", "~", "[]", "()", ","})
MAX_RESOURCES = 10_000  # This is the limit for one global struct.


class Definition(Record, eq=False):
    """A function whose body is still tokens."""

    function: Function
    own: Function
    """The function as this very declaration has it. A prototype may have other parameter names and semantics."""
    body: syntax.Deferred
    """The body's tokens.

    They are empty where pieces.py has left the body out, and `Program.definition_of` puts it back.
    """
    scope: Scope
    checked: list[Any] = []
    """The checked body is kept here once it is reached, so that it lives as long as the declaration is remembered."""


class Static(Record, eq=False):
    variable: Variable
    value: Expression | None
    calls: dict[Function, int]
    passes_memory: bool = False


class DeclarationChecker(StructureChecker):
    """Checks one declaration, and collects what it declares."""

    defers_methods = False
    """It is set for the instance of a struct template, whose methods are checked only where they are called."""

    def __init__(self, scope: Scope, inquiry: Inquiry) -> None:
        super().__init__(scope, inquiry)
        self.symbols: list[Symbol] = []
        """Those of a namespace."""
        self.uniforms: list[Variable | Block] = []
        """Resources, blocks, and the members of `$Globals`."""
        self.definitions: list[Definition] = []
        self.statics: list[Static] = []
        self._block: Block | None = None
        self._used: set[Symbol] = set()  # those that `using` has brought into a struct or a block

    def add(self, symbol: Symbol) -> None:
        # What a struct inherits has another path, and is hidden.
        known = [
            each
            for each in self.scope.here(symbol.name)
            if each.path[:-1] in ((), symbol.path[:-1]) or each in self._used
        ]
        if self.is_strict and symbol.namespace != templates.HIDDEN and any(conflicts(each, symbol) for each in known):
            raise ShaderFault(f"'{symbol.name}' is already declared here", symbol.at)
        if self.scope.outer:
            self.scope.symbols[symbol.name] = (*known, symbol)
        else:
            self.scope.symbols[symbol.name] = (*self.scope.symbols.get(symbol.name, ()), symbol)
            self.symbols.append(symbol)

    def declaration(self, statement: syntax.Statement, owner: Struct | None = None) -> None:
        if isinstance(statement, syntax.Variables):
            self._variables(statement, owner)
        elif isinstance(statement, syntax.Function) and not self._is_deferred(statement, owner):
            self._function(statement, owner)
        elif isinstance(statement, syntax.Template | syntax.Function):
            self._template(statement, owner)
        elif isinstance(statement, syntax.Using):
            self._using(statement)
        elif isinstance(statement, syntax.Buffer):
            self._buffer(statement)
        elif isinstance(statement, syntax.UsingNamespace):
            directive = UsedNamespace(name=USING, at=statement.at, namespace=self.scope.namespace, used=statement.path)
            self.scope.symbols[USING] = (*self.scope.symbols.get(USING, ()), directive)
            self.symbols += () if self.scope.outer else (directive,)
        elif isinstance(statement, syntax.StaticAssert) and self.is_strict:
            self._static_assert(statement)
        elif isinstance(statement, syntax.PackMatrix):
            self.scope.top.packs_rows = statement.rows
        elif isinstance(statement, syntax.Unread) and self.is_strict:
            raise ShaderFault(statement.message, statement.at)

    def _is_deferred(self, function: syntax.Function, owner: Struct | None) -> bool:
        """Whether a method is checked only when it is used, like a template.

        That holds in a template's instance, and for a method whose head names a struct that is defined later.
        """
        if function.owner or self.defers_methods:
            return True
        if function.qualifier and self.is_strict and (struct := self.scope_of(function.qualifier)[1]):
            known = struct.symbols.get(function.head.name, ())
            is_waiting = any(isinstance(each, Template) and not each.headers for each in known)
            return is_waiting and not self._is_declared_in(struct, function)
        return bool(owner and self.is_strict and not function.body and self._takes_an_open_struct(function, owner))

    def _is_declared_in(self, struct: Struct, function: syntax.Function) -> bool:
        outer, self.scope = self.scope, self.scope_of(function.qualifier)[0]
        known = self._declared_before(self.signature(function, struct, outer))
        self.scope = outer
        return bool(known)

    def _template(self, declaration: syntax.Template | syntax.Function, owner: Struct | None) -> None:
        with suppress(*() if self.is_strict else (ShaderFault,)):
            template = templates.declare(declaration, self.scope, owner)
            template.path = self.path_of(f"{template.name}<{len(self.scope.here(template.name))}>")
            if isinstance(template.declaration, syntax.Function):
                self._check_operator(template.declaration, owner)
            self.add(template)

    def _static_assert(self, assertion: syntax.StaticAssert) -> None:
        if not self.integer(assertion.condition, "the condition of a static assertion", range(-(2**63), 2**64)):
            raise ShaderFault(
                f"this static assertion fails{assertion.message and ': '}{assertion.message}", assertion.at
            )

    def _using(self, using: syntax.Using) -> None:
        name, symbols = using.path[-1], self.look_up(using.path, using.owner if self.is_strict else None)
        if not symbols and self.is_strict:
            raise ShaderFault(f"unknown name '{'::'.join(using.path)}'", using.at)
        if self.scope.outer:
            self.scope.symbols[name] = tuple(dict.fromkeys((*self.scope.symbols.get(name, ()), *symbols)))
            self._used.update(symbols)
        elif symbols:
            self.add(Brought(name=name, at=using.at, namespace=self.scope.namespace, symbols=symbols))

    def _check_operator(self, declaration: syntax.Function, owner: Struct | None) -> None:
        name = declaration.head.name
        if self.is_strict and not name.isidentifier():
            if name.removeprefix("operator") not in _OPERATORS:
                raise ShaderFault(f"HLSL does not let you define '{name}'", declaration.head.at)
            if not (owner or declaration.qualifier):
                raise ShaderFault(f"in HLSL, '{name}' must be a method of its left operand", declaration.head.at)

    def _variables(self, declaration: syntax.Variables, owner: Struct | None) -> None:
        self.unnamed = declaration.declarators[0].name if declaration.declarators else ""
        base = self.resolve(declaration.type)
        for declarator in declaration.declarators:
            if declaration.is_typedef:
                type = self.with_dimensions(base[0], declarator.dimensions)
                namespace = self.scope.namespace
                self.add(
                    Alias(name=declarator.name, at=declarator.at, namespace=namespace, type=type, modifiers=base[1])
                )
            elif declaration.qualifier:
                self._define_static_member(declaration.qualifier, declarator)
            elif owner and "static" not in base[1]:
                self.add_field(owner, base, declarator)
            else:
                self.declare_variable(self.variable(base, declarator), declarator)

    def variable(self, base: Modified, declarator: syntax.Declarator, is_parameter: bool = False) -> Variable:
        type, modifiers = self.declared_type(base, declarator, is_parameter)
        return Variable(
            name=declarator.name,
            at=declarator.at,
            namespace=self.scope.namespace,
            path=self.path_of(declarator.name),
            type=type,
            modifiers=modifiers,
            placement=read_placement(self, declarator),
        )

    def declare_variable(self, variable: Variable, declarator: syntax.Declarator) -> None:
        element = types.innermost(variable.type)
        if element is types.STRING:
            return
        is_slangs = not self.is_strict and syntax.find_attribute(declarator.attributes, "specializationconstant")
        if variable.placement.constant_id is not None or is_slangs:
            self._specialization(variable, declarator)
        elif "groupshared" in variable.modifiers:
            variable.storage = "groupshared"
            if declarator.initializer:
                self.notes.append(
                    Note("warning", f"the initial value of groupshared '{variable.name}' is ignored", variable.at)
                )
            self.initial_value(variable, None)
        elif "static" in variable.modifiers:
            variable.storage, self.calls = "static", {}
            value = self.initial_value(variable, declarator.initializer)
            if not variable.value:
                self.statics.append(Static(variable, value, self.calls, self.passes_memory))
        elif isinstance(element, Object) or variable.placement.push_constant:
            self._resource(variable)
        elif element.holds_objects:
            variable.storage, variable.value = "resource", self._resources_in(variable, variable.type, "", [])
        else:
            self._uniform(variable, declarator)
        self.add(variable)

    def initial_value(self, variable: Variable, initializer: syntax.Expression | None) -> Expression | None:
        """Checks a variable's initializer, and returns its value.

        An array without a length gets that of the value. If a const variable's value is a constant, that constant
        replaces each use of the variable.
        """
        variable.declared_type, variable.type, value = variable.type, as_value(variable.type), None
        is_constant = "const" in variable.modifiers and isinstance(variable.type, Numeric)
        if initializer and self.is_strict:
            value = self.converted(initializer, variable.type, variable)
        elif initializer and (is_constant or self.scope.dialect.types_heaps):
            with suppress(ShaderFault):
                value = self.converted(initializer, variable.type, variable)
        if variable.type.holds_queries and self.is_strict and (not value or isinstance(value, Constant)):
            value = rays.new_queries(variable, variable.type, variable.path)
        if value:
            variable.type = value.type
            variable.value = value if "const" in variable.modifiers and isinstance(value, Constant) else None
        elif self.is_strict and isinstance(variable.type, Array) and not variable.type.length:
            raise ShaderFault(f"the array '{variable.name}' needs a length or an initial value", variable.at)
        return value

    def _define_static_member(self, qualifier: syntax.Path, declarator: syntax.Declarator) -> None:
        if not self.is_strict:
            return
        members = self.scope.find((*qualifier, declarator.name), Variable)
        if not members or not isinstance(members[0], Variable) or members[0].storage != "static":
            raise ShaderFault(f"{'::'.join(qualifier)} has no static member '{declarator.name}'", declarator.at)
        if declarator.initializer:
            outer, self.scope, self.calls = self.scope, self.scope_of(qualifier)[0], {}
            value = self.converted(declarator.initializer, members[0].type, members[0])
            self.statics.append(Static(members[0], value, self.calls, self.passes_memory))
            self.scope = outer

    def _specialization(self, variable: Variable, declarator: syntax.Declarator) -> None:
        variable.storage, type = "specialization", variable.type
        if not self.is_strict:
            return
        value = self.converted(declarator.initializer, type) if declarator.initializer else None
        if not isinstance(value, Constant) or not isinstance(type, Numeric) or type.shape:
            message = f"the specialization constant '{variable.name}' must be a scalar with a constant default"
            raise ShaderFault(message, variable.at)
        variable.value = value

    def _uniform(self, variable: Variable, declarator: syntax.Declarator) -> None:
        variable.storage, variable.block = "uniform", self._block
        if declarator.initializer:
            message = (
                f"the initial value of '{variable.name}' is ignored: it is a uniform in "
                f"{self._block.name if self._block else GLOBALS}, which the application fills. "
                "Declare it 'static const' to make it a constant"
            )
            self.notes.append(Note("warning", message, variable.at))
        if isinstance(variable.type, Array) and not variable.type.length:
            self.initial_value(variable, declarator.initializer)
            variable.value = None
        (self._block.members if self._block else self.uniforms).append(variable)

    def _resource(self, variable: Variable) -> None:
        element = types.innermost(variable.type)
        if variable.placement.push_constant and not isinstance(element, Object):
            if not isinstance(element, Struct):
                raise ShaderFault(f"the push constant '{variable.name}' must be a struct", variable.at)
            variable.type = types.with_innermost(variable.type, Object("ConstantBuffer", element))
        elif self.is_strict and isinstance(element, Object) and not element.kind:
            rule = "must be local or static" if element.holds_queries else "can only be a parameter's type"
            raise ShaderFault(f"{element.keyword} {rule}", variable.at)
        variable.storage = "resource"
        self.uniforms.append(variable)

    def _resources_in(self, whole: Variable, type: Type, suffix: str, before: list[Variable]) -> Expression:
        """Declares each resource in a global struct as a global of its own, and returns the struct built of those.

        The struct's register of each class goes to its first resource of that class, and the others follow.
        """
        element, name = types.innermost(type), whole.name + suffix
        if len(before) > MAX_RESOURCES:
            raise ShaderFault(f"'{whole.name}' holds more than {MAX_RESOURCES:,} resources", whole.at)
        if isinstance(element, Object):
            kind = element.register_kind
            used = sum(_count(each.type) for each in before if _register_kind(each.type) == kind)
            registers = tuple(
                Register(kind, each.slot + used) for each in whole.placement.registers if each.kind == kind
            )
            placement = replace(whole.placement, registers=registers)
            before.append(leaf := replace(whole, name=name, path=self.path_of(name), type=type, placement=placement))
            self._resource(leaf)
            return build.reference(leaf)
        if isinstance(type, Array) and type.length > 0:
            parts = [(f"[{index}]", type.element) for index in range(type.length)]
        elif isinstance(type, Struct):
            parts = [(f".{field.name}", field.type) for field in type.fields]
        elif isinstance(element, Struct):
            raise ShaderFault(f"'{name}' is an array of structs that hold resources, so it needs a length", whole.at)
        else:
            message = f"'{name}' is in a global struct that also holds resources: move it to a cbuffer"
            raise ShaderFault(message, whole.at)
        return nodes.Construct(type, [self._resources_in(whole, part, suffix + step, before) for step, part in parts])

    def _buffer(self, buffer: syntax.Buffer) -> None:
        head, placement = buffer.head, read_placement(self, buffer.head)
        block = Block(name=head.name, at=head.at, keyword=buffer.keyword, placement=placement, members=[])
        outer, self._block, place = self._block, block, len(self.uniforms)
        for member in buffer.members:
            self.declaration(member)
        block.path = self.path_of(f"buffer of {block.members[0].name if block.members else ''}")
        self._block = outer
        self.uniforms.insert(place, block)

    def scope_of(self, qualifier: syntax.Path) -> tuple[Scope, Struct | None]:
        """Returns the scope in which a definition with this qualifier is read, and the struct that the qualifier names."""
        top = self.scope.top
        for alias in reversed(self.scope.find(qualifier, Alias)):
            if isinstance(alias, Alias) and isinstance(struct := alias.type, Struct):
                return top.in_namespace(struct.namespace).inner(struct.symbols, struct.path), struct
        return top.in_namespace(top.namespace + qualifier), None

    def signature(self, declaration: syntax.Function, owner: Struct | None, result_in: Scope | None = None) -> Function:
        """Checks a function's head.

        If the function has a qualifier, `result_in` is the scope outside that, where the result's type is read.
        """
        head, scope = declaration.head, self.scope
        self.unnamed, self.scope = f"{head.name}()", result_in or scope
        type, modifiers = self.resolve(declaration.result)
        self.scope = scope
        modifiers = modifiers | {"row_major"} if self.is_row_major(modifiers) else modifiers
        placement = read_placement(self, head)
        result = Variable(name=head.name, at=head.at, type=as_value(type), modifiers=modifiers, placement=placement)
        result.declared_type = type
        own = Function(name=head.name, at=head.at, namespace=scope.namespace, result=result, parameters=[])
        own.owner, own.attributes, self.calls = None if "static" in modifiers else owner, head.attributes, {}
        for parameter in declaration.parameters:
            self._parameter(own, parameter)
        own.default_calls = tuple(self.calls)
        return own

    def _function(self, declaration: syntax.Function, owner: Struct | None) -> None:
        head, outer = declaration.head, self.scope
        is_plain = not (owner or declaration.qualifier) and head.name.isidentifier()
        if not (self.is_strict or is_plain or outer.dialect.types_heaps):
            return
        if is_plain and not declaration.body and self._takes_an_open_struct(declaration):
            return  # its definition will declare it
        self._check_operator(declaration, owner)
        if declaration.qualifier:
            self.scope, owner = self.scope_of(declaration.qualifier)
        own = self.signature(declaration, owner, outer)
        function = self._declared_before(own)
        if not function:
            if declaration.qualifier and self.is_strict:
                raise ShaderFault(f"{'::'.join(declaration.qualifier)} declares no {own}", head.at)
            function, own.path = own, self.path_of(f"{head.name}({len(self.scope.here(head.name))})")
            self.add(own)
        elif (
            any(new and not old for old, new in zip(function.defaults, own.defaults, strict=True))
            and not declaration.qualifier
        ):
            defaults = [old or new for old, new in zip(function.defaults, own.defaults, strict=True)]
            self.add(
                replace(
                    function,
                    first=function,
                    defaults=defaults,
                    default_calls=function.default_calls + own.default_calls,
                )
            )
        if declaration.body:
            self.definitions.append(Definition(function, own, declaration.body, self.scope))
        self.scope = outer
        for pragma in (word for word in (declaration.body.words if declaration.body else ()) if word[0] == "#"):
            self.scope.top.packs_rows = "row_major" in pragma.lower()

    def _takes_an_open_struct(self, prototype: syntax.Function, owner: Struct | None = None) -> bool:
        """Whether a prototype names a struct that is not defined yet, other than the one that it is a method of."""
        names = (prototype.result, *(each.type for each in prototype.parameters))
        named = (self.resolve(each)[0] for each in names if not each.definition or each.definition.name)
        return any(isinstance(each, Struct) and not each.is_complete and each is not owner for each in named)

    def _parameter(self, function: Function, declaration: syntax.Variables) -> None:
        [declarator] = declaration.declarators
        self.unnamed = f"{function.name}({declarator.name})"
        parameter = self.variable(self.resolve(declaration.type), declarator, is_parameter=True)
        parameter.declared_type, parameter.type = parameter.type, as_value(parameter.type)
        if parameter.type.holds_queries and "out" in parameter.modifiers:  # the query is always the caller's
            parameter.modifiers |= {"in"}
        if self.is_strict and isinstance(parameter.type, Array) and not parameter.type.length:
            raise ShaderFault(f"the parameter '{parameter.name}' is an array, so it needs a length", parameter.at)
        default = (
            self.converted(declarator.initializer, parameter.type, parameter)
            if self.is_strict and declarator.initializer
            else None
        )
        if default and mode(parameter) != "in":
            raise ShaderFault(f"the output '{parameter.name}' cannot have a default", parameter.at)
        function.parameters.append(parameter)
        function.defaults.append(default)

    def _declared_before(self, own: Function) -> Function | None:
        for earlier in self.scope.here(own.name):
            if not isinstance(earlier, Function) or earlier.path[:-1] != self.scope.path:
                continue
            if signature_of(earlier) == signature_of(own):
                if self.is_strict and earlier.result.type != own.result.type:
                    raise ShaderFault(f"{own} differs from {earlier} only in its result", own.at)
                return earlier
        return None


def _register_kind(type: Type) -> str:
    element = types.innermost(type)
    return element.register_kind if isinstance(element, Object) else ""


def _count(type: Type) -> int:
    return type.length * _count(type.element) if isinstance(type, Array) else 1
