"""Repairs to the HLSL before glslang reads it. Each changes tokens in place, so a line is still a token's index."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from cooker.hlsl.program import Program
from cooker.hlsl.resources import Resources, is_uniform
from cooker.hlsl.syntax import Variable, find_attribute, numeric_type
from cooker.notes import ShaderFault

BUFFER_PREFIX = "cooker_buffer_"
UNBOUNDED = 65521  # the length that stands for none until the SPIR-V is repaired

_OUR_ATTRIBUTES = {
    f"vk::{name}" for name in ("binding", "push_constant", "image_format", "offset", "location", "index", "builtin")
}
_ONE = "(0, 1)"  # a factor that changes neither value nor type, and is no constant to glslang
_FLOAT_LITERAL = re.compile(r"\.?\d(?![xX]).*[.eEfFhH].*|\.\d.*")
_OPERAND_ENDS = {",", ";", "=", "?", ":", "{", "}", "return", "case"}


class Repairs:
    def __init__(self, program: Program, resources: Resources) -> None:
        self.tokens = list(program.tokens)
        self._program = program
        self._resources = resources

    def apply(self) -> list[str]:
        self._refuse_buffer_arrays()
        self._drop_what_the_cooker_applies()
        self._prefix_cbuffer_names()
        self._make_push_constants_buffers()
        self._bound_unbounded_arrays()
        self._drop_uniform_initializers()
        self._keep_remainders_from_folding()
        self._drop_non_uniform_calls()
        self._move_non_constants_out_of_cbuffers()
        return self.tokens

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

    def _keep_remainders_from_folding(self) -> None:
        """glslang folds `%` of two float constants to the left one, and `fmod` with the sign of the right one."""
        tokens = self._program.tokens
        for at in _positions(tokens, "fmod"):
            if tokens[at + 1 : at + 2] == ["("] and not numeric_type(tokens[at - 1]):
                self.tokens[at + 1] = f"( {_ONE} *"
        remainders = list(_positions(tokens, "%"))
        constants = _float_constants(tokens) if remainders else set()
        for at in remainders:
            # Integers fold rightly, and must stay constant: they may size an array.
            if any(_may_be_float(tokens, near, constants) for step in (-1, 1) for near in _operand(tokens, at, step)):
                self.tokens[at] = f"* {_ONE} %"

    def _drop_non_uniform_calls(self) -> None:
        """glslang does not know NonUniformResourceIndex. Its effect is added to the SPIR-V."""
        for at in _positions(self.tokens, "NonUniformResourceIndex"):
            self.tokens[at] = ""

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


def _positions(tokens: list[str], wanted: str) -> Iterator[int]:
    at = -1
    for _ in range(tokens.count(wanted)):
        yield (at := tokens.index(wanted, at + 1))


def _operand(tokens: list[str], operator: int, step: int) -> Iterator[int]:
    """The tokens on one side of an operator. It may take in more than the operand."""
    depth = 0
    for at in range(operator + step, len(tokens) if step > 0 else -1, step):
        depth += step * ((tokens[at] in "([") - (tokens[at] in ")]"))
        if depth < 0 or (depth == 0 and tokens[at] in _OPERAND_ENDS):
            return
        yield at


def _is_integer_type(token: str) -> bool:
    return bool(numeric_type(token)) and bool(re.search("int|bool|dword", token))


def _float_constants(tokens: list[str]) -> set[str]:
    """The names in each const declaration, unless its type is plainly an integer."""
    names: set[str] = set()
    for at in _positions(tokens, "const"):
        statement = list(takewhile(lambda token: token != ";", (tokens[near] for near in range(at, len(tokens)))))
        if not any(_is_integer_type(token) for token in (tokens[at - 1], *statement[1:3])):
            names.update(name for name, after in pairwise(statement) if after in ("=", "["))
    return names


def _may_be_float(tokens: list[str], at: int, constants: set[str]) -> bool:
    token = tokens[at]
    if token.isidentifier():
        is_call_or_type = tokens[at + 1 : at + 2] == ["("] or numeric_type(token) is not None
        return token in constants or (is_call_or_type and not _is_integer_type(token))
    return bool(_FLOAT_LITERAL.fullmatch(token))
