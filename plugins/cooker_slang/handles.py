"""Supports Slang's descriptor handles, such as `Texture2D.Handle`. Each use of one indexes an unbounded array."""

import re

from msgspec import Struct
from msgspec.structs import replace

from cooker.sdk import Compiled, Facts, ResourceFacts, ShaderFault, Slot, Unit
from cooker.sdk.hlsl import Outline
from cooker.sdk.spirv import WHOLE, Module, Op, StorageClass, number, without_arrays

_HEAP = "__slang_resource_heap"
_RESOURCES = (StorageClass.UniformConstant, StorageClass.Uniform, StorageClass.StorageBuffer)
_TYPE = re.compile(
    r"(?m)^(?:(?:RW|RasterizerOrdered)?(?:Texture(?:[123]D|Cube)\w*|(?:Structured|ByteAddress)?Buffer)|ConstantBuffer"
    r"|Sampler(?:Comparison)?State)$(?:\n<(?:\n[\w:.,]++|\n<(?:\n[\w:.,]++)++(?:\n>$)?)++(?:\n>$)?)?"
)
_PROBE = "cooker_handle_"
# The keys are the values of SPIR-V's Dim.
_SHAPES = {0: "Texture1D", 1: "Texture2D", 2: "Texture3D", 3: "TextureCube", 5: "Buffer"}
_STORAGE_IMAGE = 2
_LAYOUT_SUFFIX = re.compile(r"_(?:natural|default|std140|std430|c)$")
_SAMPLERS, _OTHERS = 0, 2  # Slang gives its arrays these bindings


class _Spelt(Struct, frozen=True):
    """A type of resource that the source names."""

    facts: ResourceFacts
    token: int

    @property
    def components(self) -> int:
        """The number of components in a texel.

        SPIR-V does not record it. So of the types that fit an array, the one with the most components is taken.
        """
        size = re.search(r"([1-4]?)>$", self.facts.type)
        return int(size[1] or 1) if size else 4


def with_heaps(compiled: Compiled, module: Module, unit: Unit, outline_code: str) -> Compiled:
    """Names each array of handles after its type, as those of `ResourceDescriptorHeap` are named, and adds its facts.

    The arrays lie where the setting `heaps` says. Without that setting, they have a set of their own, as in Slang.
    """
    if not (arrays := [each for each in module.variables(*_RESOURCES) if module.name(each) == _HEAP]):
        return compiled
    resources, places, candidates = dict(compiled.facts.resources), dict(compiled.places), _spelt(unit, outline_code)
    own_set = _free_set(compiled.facts)
    for variable in arrays:
        matches = [each for each in candidates if _fits(module, variable, each.facts)]
        if not matches:
            message = "cannot tell which type a descriptor handle has: spell it out, as in 'Texture2D<float4>.Handle'"
            raise ShaderFault(message)
        best = max(matches, key=lambda each: each.components)
        facts, is_sampler = best.facts, best.facts.descriptor_type == "sampler"
        name = "_".join([f"{'Sampler' if is_sampler else 'Resource'}DescriptorHeap", *re.findall(r"\w+", facts.type)])
        while name in resources:
            name += "_"
        module.names[variable, WHOLE], places[name] = name, best.token
        slot = Slot(own_set, _SAMPLERS if is_sampler else _OTHERS)
        resources[name] = replace(facts, heap="samplers" if is_sampler else "resources", space=own_set, binding=slot)
    return replace(compiled, facts=replace(compiled.facts, resources=resources), places=places)


def _free_set(facts: Facts) -> int:
    taken = {each.binding.set if each.binding else each.space for each in facts.resources.values()}
    return next(each for each in range(1, len(taken) + 2) if each not in taken)


def _spelt(unit: Unit, outline_code: str) -> list[_Spelt]:
    """Returns each type that a handle may have. To learn its facts, the cooker reads a made-up array of the type."""
    tokens, of_handles, token, counted = dict[str, int](), list[str](), 0, 0
    for match in _TYPE.finditer(code := unit.code):
        token, counted = token + code.count("\n", counted, match.start()), match.start()
        type = match[0] + "\n>" * (match[0].count("<") - match[0].count(">"))
        tokens.setdefault(type, token)
        if code.startswith("\n.\nHandle\n", match.end()) or code.endswith("Handle\n<\n", 0, match.start()):
            of_handles.append(type)
    has_aliases = len(of_handles) < code.count("\n.\nHandle\n") + code.count("DescriptorHandle\n<")
    names = {type: f"{_PROBE}{at}" for at, type in enumerate(tokens if has_aliases else dict.fromkeys(of_handles))}
    probes = "".join(f"\n{type}\n{name}\n[\n]\n;" for type, name in names.items())
    try:
        facts = Outline(replace(unit, code=outline_code + probes)).compiled(b"").facts.resources
    except ShaderFault as fault:  # the fault's place is in the made-up code, so it is dropped
        raise ShaderFault(str(fault).replace(_PROBE, "descriptor handle ")) from None
    return [_Spelt(facts[name], tokens[type]) for type, name in names.items() if name in facts]


def _fits(module: Module, variable: int, facts: ResourceFacts) -> bool:
    element = module[without_arrays(module, module.pointee(variable))[0]]
    keyword, _, held = re.sub("^(RW|RasterizerOrdered)", "", facts.type).partition("<")
    if element.op == Op.TypeSampler:
        return facts.descriptor_type == "sampler"
    if element.op == Op.TypeImage:
        scalar, dimension, _, is_array, is_multisampled, usage = element.operands[1:7]
        shape = _SHAPES.get(dimension, "") + ("MS" if is_multisampled else "") + ("Array" if is_array else "")
        kind, is_written = number(module, scalar), facts.register_kind == "u"
        is_alike = kind is not None and kind.kind == ("uint" if "uint" in held else "int" if "int" in held else "float")
        return keyword == shape and is_written == (usage == _STORAGE_IMAGE) and is_alike
    if element.op != Op.TypeStruct:
        return False
    block, first = element.operands[0], module[element.operands[1]]
    if first.op != Op.TypeRuntimeArray:
        return facts.kind == "cbuffer" and _is_named(module, block, facts)
    if facts.descriptor_type != "storage_buffer" or (facts.register_kind == "u") != module.name(block).startswith("R"):
        return False
    if numeric := number(module, first.operands[1]):
        return (held or "uint>") == f"{numeric.base}{numeric.columns if numeric.columns > 1 else ''}>"
    return _is_named(module, first.operands[1], facts)


def _is_named(module: Module, struct: int, facts: ResourceFacts) -> bool:
    name = _LAYOUT_SUFFIX.sub("", module.name(struct))
    if name.startswith("_MatrixStorage_"):
        return facts.type.endswith(f"<{name.split('_')[2]}>")
    return name.rpartition(".")[2] == (facts.contents.struct or "").rpartition("::")[2]
