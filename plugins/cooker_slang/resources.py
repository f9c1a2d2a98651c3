"""Holds the repairs that need to know how the source declares a resource."""

import re

from cooker.sdk import Compiled, MemberFacts, ResourceFacts, ShaderFault
from cooker.sdk.spirv import Code, Module, Op, StorageClass, without_arrays

_BUFFERS = (StorageClass.Uniform, StorageClass.StorageBuffer, StorageClass.PushConstant)
_BACKING = "$bit_field_backing_"
_TEXEL = re.compile(r"<\D+(?:\d\d_t|\d\d\D+)?([23])>")
_LEADS_BACK = (Op.Load, Op.AccessChain, Op.CopyObject)
_FIRST_ARGUMENT = 3


def name_bit_fields(module: Module, compiled: Compiled) -> None:
    """Names each word of bit fields after its first field, as the core expects. Slang makes up a name for it."""
    if not any(name.startswith(_BACKING) for name in module.names.values()):
        return
    declared, seen = _by_short_name(compiled), set[int]()
    for variable in module.variables(*_BUFFERS):
        name = module.name(variable)
        waiting = [(module.pointee(variable), declared[name].contents)] if name in declared else []
        while waiting:
            type_id, facts = waiting.pop()
            struct = without_arrays(module, type_id)[0]
            if module[struct].op != Op.TypeStruct or struct in seen:
                continue
            seen.add(struct)
            if not _name_words(module, struct, facts):
                message = (
                    f"Slang does not pack the bit fields in '{name}' as Direct3D does: give them types of one size"
                )
                raise ShaderFault(message, compiled.places.get(name))
            for at, part in enumerate(module[struct].operands[1:]):
                member = module.name(struct, at)
                waiting.append((part, facts.members.get(member, MemberFacts()) if member else facts))


def _name_words(module: Module, struct: int, facts: MemberFacts) -> bool:
    """Names the words of bit fields in one struct. Returns whether Slang has as many words as Direct3D.

    The words of a base struct come first in `facts`, and Slang keeps them in that base struct.
    """
    members = range(len(module[struct].operands) - 1)
    backing = [at for at in members if module.name(struct, at).startswith(_BACKING)]
    words = [name for name, each in facts.members.items() if each.bit_fields]
    if not backing or not facts.members:
        return True
    has_base = not module.name(struct, 0)
    is_base = len(members) < len(facts.members) and _is_base(module, struct, facts)
    if len(backing) != len(words) and not (len(backing) < len(words) and (has_base or is_base)):
        return False
    for at, name in zip(backing, words if is_base else words[-len(backing) :], strict=False):
        module.names[struct, at] = name
    return True


def _is_base(module: Module, struct: int, facts: MemberFacts) -> bool:
    own = (facts.struct or "").rpartition("::")[2]
    return bool(own) and not module.name(struct).rpartition(".")[2].startswith(f"{own}_")


def shorten_texels(code: Code, compiled: Compiled) -> None:
    """Removes the zeros with which Slang widens a stored texel, so that the core can widen it as Direct3D does."""
    module, declared = code.module, _by_short_name(compiled)
    if not (writes := code.all(Op.ImageWrite)):
        return
    arguments = _arguments(module)
    for write in writes:
        image = write.operands[0]
        while image not in module and (image in arguments or code.results[image].op in _LEADS_BACK):
            image = arguments.get(image) or code.results[image].operands[2]
        facts, texel = declared.get(module.name(image)), write.operands[2]
        size = int(match[1]) if facts and (match := _TEXEL.search(facts.type)) else 4
        whole = module[code.type_of(texel)]
        if whole.op == Op.TypeVector and size < whole.operands[2]:
            short = module.intern(Op.TypeVector, whole.operands[1], size)
            write.operands[2] = code.before(write, Op.VectorShuffle, short, texel, texel, *range(size))
    code.commit()


def _arguments(module: Module) -> dict[int, int]:
    """Returns one argument that each parameter is given. Any one will do, since all have the parameter's type."""
    calls = {each.operands[2]: each.operands[_FIRST_ARGUMENT:] for each in module.in_body(Op.FunctionCall)}
    arguments, passed = {}, iter(list[int]())
    for each in module.in_body(Op.Function, Op.FunctionParameter):
        if each.op == Op.Function:
            passed = iter(calls.get(each.operands[1], []))
        elif argument := next(passed, None):
            arguments[each.operands[1]] = argument
    return arguments


def _by_short_name(compiled: Compiled) -> dict[str, ResourceFacts]:
    """Returns the resources by their names without a namespace, which is how Slang names their variables."""
    return {name.rpartition("::")[2]: each for name, each in compiled.facts.resources.items()}
