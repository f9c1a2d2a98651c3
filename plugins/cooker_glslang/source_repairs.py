"""Repairs to declarations before glslang reads them. Each edits tokens in place, so a line is still a token's index."""

import re
from collections.abc import Iterator

from cooker.hlsl.program import Program
from cooker.hlsl.resources import Resources, is_uniform
from cooker.hlsl.syntax import Variable, find_attribute
from cooker.notes import ShaderFault
from cooker_glslang.scanning import positions

BUFFER_PREFIX = "cooker_buffer_"
UNBOUNDED = 65521  # the length that stands for none until the SPIR-V is repaired

_OUR_ATTRIBUTES = {
    f"vk::{name}" for name in ("binding", "push_constant", "image_format", "offset", "location", "index", "builtin")
}
_BEFORE_A_VALUE = ("return", "else", "case")  # after another word, a name is being declared


class DeclarationRepairs:
    def __init__(self, program: Program, resources: Resources, tokens: list[str]) -> None:
        self.tokens = tokens
        self.must_call: list[str] = []
        """Functions that the entry point has to call."""
        self._program = program
        self._resources = resources

    def apply(self) -> None:
        self._refuse_buffer_arrays()
        self._drop_what_the_cooker_applies()
        self._prefix_cbuffer_names()
        self._make_push_constants_buffers()
        self._bound_unbounded_arrays()
        self._drop_uniform_initializers()
        self._drop_non_uniform_calls()
        self._qualify_names_in_namespaces()
        self._copy_base_members()
        self._give_initializers_a_caller()
        self._move_non_constants_out_of_cbuffers()

    def _blank(self, span: range) -> None:
        self.tokens[span.start : span.stop] = [""] * len(span)

    def _uniforms(self) -> Iterator[Variable]:
        declared = self._program.declared
        members = (member for buffer in declared.buffers for member in buffer.members)
        return filter(is_uniform, (*declared.variables, *members))

    def _refuse_buffer_arrays(self) -> None:
        """glslang crashes on an array of structured or byte address buffers."""
        for name, facts in self._resources.facts.items():
            if facts.kind in ("structured_buffer", "byte_address_buffer") and facts.count != 1:
                message = f"glslang cannot compile '{name}', an array of buffers: set 'compiler: dxc' or 'slang'"
                raise ShaderFault(message, self._resources.places[name])

    def _drop_what_the_cooker_applies(self) -> None:
        """glslang confuses registers with bindings, refuses large spaces and some packoffsets, and loses semantics."""
        declared = self._program.declared
        variables = [
            *declared.variables,
            *(each.head for listed in (declared.buffers, declared.functions) for each in listed),
        ]
        variables += (
            member for listed in (declared.buffers, declared.structures) for each in listed for member in each.members
        )
        variables += (parameter for function in declared.functions for parameter in function.parameters)
        for variable in variables:
            for annotation in variable.annotations:
                self._blank(annotation.span)
            for attribute in variable.attributes:
                if attribute.name in _OUR_ATTRIBUTES:
                    self._blank(attribute.span)

    def _prefix_cbuffer_names(self) -> None:
        """glslang garbles the name of a cbuffer that is also a keyword, such as ConstantBuffer."""
        for buffer in self._program.declared.buffers:
            self.tokens[buffer.head.at] = BUFFER_PREFIX + buffer.head.name

    def _make_push_constants_buffers(self) -> None:
        """glslang makes a loose global of `[[vk::push_constant]] Draw draw`."""
        for variable in self._program.declared.variables:
            if find_attribute(variable, "vk::push_constant") and self._program.shape(variable).structure:
                span = variable.type.span
                if self.tokens[span.stop - 1] == "}":
                    name = f"cooker_Pushed{span.start}"
                    self.tokens[span.start] = f"typedef {self.tokens[span.start]}"
                    self.tokens[span.stop - 1] = f"}} {name}; ConstantBuffer<{name}>"
                else:
                    self.tokens[span.start] = f"ConstantBuffer< {self.tokens[span.start]}"
                    self.tokens[span.stop - 1] += " >"

    def _bound_unbounded_arrays(self) -> None:
        """glslang sizes `Texture2D pool[]` by the largest constant index that it sees."""
        for variable in self._uniforms():
            if variable.dimensions and not variable.dimensions[0] and self._program.shape(variable).object:
                self.tokens[variable.dimensions[0].start] = f"{UNBOUNDED} ]"

    def _drop_uniform_initializers(self) -> None:
        """A global that is not static is a uniform in Direct3D, even a const one. glslang makes that a constant."""
        for variable in self._uniforms():
            if not self._resources.holds_objects(variable):
                self._blank(variable.initializer or range(0))
            for at in range(variable.statement.start, variable.at):
                self.tokens[at] = "" if self.tokens[at] == "const" else self.tokens[at]

    def _drop_non_uniform_calls(self) -> None:
        """glslang does not know NonUniformResourceIndex. Its effect is added to the SPIR-V."""
        for at in positions(self._program.tokens, "NonUniformResourceIndex"):
            self.tokens[at] = self.tokens[at].replace("NonUniformResourceIndex", "")

    def _qualify_names_in_namespaces(self) -> None:
        """Inside a namespace, glslang looks a name up among the globals only."""
        declared, tokens = self._program.declared, self._program.tokens
        named = (
            [*declared.variables, *(function.head for function in declared.functions)] if declared.namespaces else []
        )
        users = [(each.scope, each.initializer) for each in declared.variables]
        users += [(each.head.scope, range(each.head.at + 1, each.span.stop)) for each in declared.functions]
        for scope, span in ((scope, span) for scope, span in users if scope and span):
            visible = sorted((each for each in named if scope.startswith(each.scope)), key=lambda each: len(each.scope))
            for name, found in {each.name: each for each in visible}.items():
                uses = (
                    [at for at in span if tokens[at] == name and tokens[at - 1] not in (".", "::")]
                    if found.scope
                    else []
                )
                if not any(tokens[at - 1].isidentifier() and tokens[at - 1] not in _BEFORE_A_VALUE for at in uses):
                    for at in uses:
                        self.tokens[at] = re.sub(rf"\b{name}\b", found.scope + name, self.tokens[at], count=1)
                elif any(each.name == name and not each.scope for each in visible):
                    raise ShaderFault(f"glslang cannot tell the three things named '{name}' apart: rename one", uses[0])

    def _copy_base_members(self) -> None:
        """glslang leaves out what a struct inherits."""
        for structure in self._program.declared.structures:
            if structure.base:
                inherited = self._program.members(structure)[: -len(structure.members) or None]
                statements = dict.fromkeys(member.statement for member in inherited)
                self._blank(range(structure.base.span.start - 1, structure.base.span.stop))
                copies = (" ".join(self.tokens[each.start : each.stop]) for each in statements)
                self.tokens[structure.base.span.stop] = " ".join(["{", *copies])

    def _give_initializers_a_caller(self) -> None:
        """glslang charges a call in a static's initializer to the function before it, and then sees recursion."""
        functions = {function.head.name for function in self._program.declared.functions}
        for variable in self._program.declared.variables:
            if functions.intersection(self._program.tokens[at] for at in variable.initializer or ()):
                name, start = f"cooker_before{variable.at}", variable.statement.start
                self.tokens[start] = f"void {name}() {{}} {self.tokens[start]}"
                self.must_call.append(variable.scope + name)

    def _move_non_constants_out_of_cbuffers(self) -> None:
        """glslang makes members of the textures, samplers and statics that a cbuffer's braces enclose."""
        for buffer in self._program.declared.buffers:
            foreign = [each for each in buffer.members if not is_uniform(each) or self._resources.holds_objects(each)]
            before: list[str] = []
            after: list[str] = []
            for statement, member in {member.statement: member for member in foreign}.items():
                is_constant = "const" in member.type.modifiers and self._program.shape(member).numeric
                uses = set(self._program.tokens[statement.start : statement.stop])
                early = is_constant and uses.isdisjoint(each.name for each in buffer.members if each not in foreign)
                (before if early else after).append(" ".join(self.tokens[statement.start : statement.stop]))
                self._blank(statement)
            if len(foreign) == len(buffer.members):
                self._blank(buffer.span)
            self.tokens[buffer.span.start] = " ".join([*before, self.tokens[buffer.span.start]])
            self.tokens[buffer.span.stop - 1] += " ".join(["", *after])
