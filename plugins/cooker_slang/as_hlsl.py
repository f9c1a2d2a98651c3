"""Turns Slang's own syntax into HLSL, as far as the cooker must read it to find resources and the entry point."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from cooker.sdk import Compiled, ShaderFault, Slot
from cooker.sdk.hlsl import Outline
from cooker.sdk.spirv import Decoration, Module, StorageClass

_PART = re.compile(r'"(?:[^"\\\n]|\\.)*+"|\#[^\n]*+|\b(?:struct|class|interface|enum|extension)\b|[{};=]')
_GOES_ON = re.compile(r"(?:\s|\#[^\n]*+)*+(?:;|\w+\s*+[;,:=]|\w+\s*+\[[^\]]*+\]\s*+[;,:=\[])")
_BLOCK = re.compile(r"(?m)^ParameterBlock\n<\n(?:[\w:.]++\n)++>\n(\w++)\n(\[)?")
_ARGUMENTS = r"\n<(?:\n[\w:.,<*]++|\n>>?(?=\n[>,]))++\n>>?"
_HANDLE = re.compile(rf"(?m)^(?:DescriptorHandle{_ARGUMENTS}|\w++(?:{_ARGUMENTS})?\n\.\nHandle(?=\n\w))$")
# A declaration starts after a brace, a semicolon, an attribute or a modifier. Elsewhere, `a * b` is a product.
_POINTER = re.compile(
    r"(?m)((?:\A|^(?:[;{}\]]|public|internal|private|uniform|const|typedef)\n))"
    rf"((?:Immutable)?Ptr{_ARGUMENTS}(?=\n\w)|\w++(?:\n(?:\.|::)\n\w++)*+(?:{_ARGUMENTS})?(?:\n\*)++(?=\n\w++\n[;\[:]))"
)
_RESOURCES = (StorageClass.UniformConstant, StorageClass.Uniform, StorageClass.StorageBuffer)


def with_semicolons(text: str) -> str:
    """Adds the semicolon that HLSL needs after a type's definition. Slang needs none, and accepts one."""
    defines_a_type, open_ = False, list[bool]()

    def completed(match: re.Match[str]) -> str:
        nonlocal defines_a_type
        if match[0] == "{":
            open_.append(defines_a_type)
        defines_a_type = match[0].isalpha() or (defines_a_type and match[0][0] in '"#')
        return "};" if match[0] == "}" and open_ and open_.pop() and not _GOES_ON.match(text, match.end()) else match[0]

    return _PART.sub(completed, text)


def for_outline(code: str) -> str:
    """Spells Slang's own types as the HLSL types that take the same room. Each token keeps its line."""
    if "Handle" in code:
        code = _HANDLE.sub(lambda match: _padded("uint2", match[0]), code)
    code = _POINTER.sub(lambda match: match[1] + _padded("uint64_t", match[2]), code)
    return _BLOCK.sub(lambda match: match[0].replace("ParameterBlock", "ConstantBuffer", 1), code)


def _padded(type: str, replaced: str) -> str:
    """Returns `type` on as many lines as `replaced` has.

    The cooker's reader takes no empty lines, so the spare lines hold `const`, which changes nothing.
    """
    return "const\n" * replaced.count("\n") + type


def with_parameter_blocks(compiled: Compiled, outline: Outline, module: Module, code: str) -> Compiled:
    """Adds the facts of each ParameterBlock. As in Slang, it has its own set, with its resources after its members."""
    resources, blocks = dict(compiled.facts.resources), list(_blocks(code))
    taken = {
        each.binding.set if each.binding else each.space
        for name, each in resources.items()
        if name not in blocks and not each.push_constant
    }
    declared_sets = {
        name: each.binding.set if each.binding else each.space for name in blocks if (each := resources.get(name))
    }
    taken |= set(filter(None, declared_sets.values()))
    free = (number for number in range(len(taken) + len(blocks)) if number not in taken)
    bindings = {
        module.name(each): module.decoration(each, Decoration.Binding) or 0 for each in module.variables(*_RESOURCES)
    }
    for block, wanted in declared_sets.items():
        number = wanted or next(free)
        members = {block: resources.pop(block), **outline.resources_inside(block)}
        for name in (name for name in members if name in bindings):
            resources[name] = replace(members[name], register=None, space=number, binding=Slot(number, bindings[name]))
    return replace(compiled, facts=replace(compiled.facts, resources=resources))


def _blocks(code: str) -> Iterator[str]:
    for match in _BLOCK.finditer(code):
        before = code[: match.start()]
        if before.count("\n(") == before.count("\n)"):  # otherwise it is a function's parameter
            if match[2] or before.count("\n{") > before.count("\n}"):
                message = "a ParameterBlock must be a plain global: not an array, and not in a struct or a namespace"
                raise ShaderFault(message, before.count("\n"))
            yield match[1]
