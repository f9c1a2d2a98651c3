"""Side effects. glslang repeats some arguments once for each component, and loses a write through `inout`."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from cooker.hlsl.program import Program
from cooker.hlsl.syntax import Function
from cooker.notes import ShaderFault
from cooker.spirv.enums import Op
from cooker.spirv.module import Module
from cooker_glslang import scanning
from cooker_glslang.scanning import positions

_OPERATORS = {"++", "--", "=", *(f"{operator}=" for operator in ("<<", ">>", *"+-*/%&|^"))}
_METHODS = {"IncrementCounter", "DecrementCounter", "Consume"}
_REPEATS_ITS_ARGUMENTS = ("f16tof32", "f32tof16", "dst", "isfinite", "sincos")
_WRITABLE = ("RW", "Append", "Consume")


class Effects:
    def __init__(self, program: Program) -> None:
        self._program, self._tokens = program, program.tokens

    @cached_property
    def functions(self) -> set[str]:
        """Those that may do more than return a value."""
        declared = self._program.declared
        changing = {
            each.name
            for each in declared.variables
            if each.type.name.startswith(_WRITABLE)
            or (each.type.modifiers & {"static", "groupshared"} and "const" not in each.type.modifiers)
        }
        found: set[str] = set()
        while (
            more := {each.head.name for each in declared.functions if self._may_write(each, changing | found)} - found
        ):
            found |= more
        return found

    def are_in(self, span: range) -> bool:
        tokens = set(self._tokens[span.start : span.stop])
        return bool(tokens & _OPERATORS or tokens & _METHODS or tokens & self.functions)

    def refuse_what_glslang_gets_wrong(self) -> None:
        for at in positions(self._tokens, *_REPEATS_ITS_ARGUMENTS):
            if self._tokens[at + 1 : at + 2] == ["("] and self.are_in(
                range(at, scanning.partner(self._tokens, at + 1))
            ):
                raise _repeats(f"the arguments of '{self._tokens[at]}'", at)
        for at in self._texels_passed_inout():
            raise ShaderFault(
                "glslang loses what an 'inout' parameter writes to a texel: copy it to a variable first", at
            )

    def refuse_repeated_calls(self, module: Module, called_by_the_wrapper: set[str]) -> None:
        """Wherever else it happens, it shows as more calls in the SPIR-V than in the source."""
        callees = (module.name(each.operands[2]) for each in module.body if each.op == Op.FunctionCall)
        for name, count in Counter(callee.partition("(")[0].rpartition("::")[2] for callee in callees).items():
            if name in self.functions - called_by_the_wrapper and count > len(calls := list(self._calls(name))) > 0:
                raise _repeats(f"a call of '{name}', such as this one,", calls[-1])

    def _may_write(self, function: Function, changing: set[str]) -> bool:
        for parameter in function.parameters:
            if parameter.type.modifiers & {"out", "inout"} or parameter.type.name.startswith(_WRITABLE):
                return True
        body = function.body or range(0)
        return not (changing | {"static"}).isdisjoint(self._tokens[body.start : body.stop])

    def _calls(self, name: str) -> Iterator[int]:
        heads = {each.head.at for each in self._program.declared.functions}
        return (
            at for at in positions(self._tokens, name) if at not in heads and self._tokens[at + 1 : at + 2] == ["("]
        )

    def _texels_passed_inout(self) -> Iterator[int]:
        functions = self._program.declared.functions
        inout = {
            (each.head.name, at)
            for each in functions
            for at, p in enumerate(each.parameters)
            if "inout" in p.type.modifiers
        }
        textures = (
            scanning.names_of(self._tokens, lambda token: token.startswith(("RWTexture", "RWBuffer"))) if inout else ()
        )
        for name, index in sorted(inout) if textures else ():
            for argument in (
                each for at in self._calls(name) for each in scanning.arguments(self._tokens, at + 1)[index : index + 1]
            ):
                if self._tokens[argument.start] in textures and self._tokens[argument.start + 1] == "[":
                    yield argument.start


def _repeats(what: str, at: int) -> ShaderFault:
    return ShaderFault(f"glslang would evaluate {what} several times: put the value in a variable first", at)
