"""The resources that a program declares: their registers, attributes and members."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import product

from msgspec.structs import replace

from cooker.facts import GLOBALS, MemberFacts, Register, ResourceFacts
from cooker.hlsl.program import Program, Shape
from cooker.hlsl.syntax import Variable, find_attribute
from cooker.notes import Note, ShaderFault
from cooker.options import Slot

MAX_MEMBERS = 100_000  # of one stage's buffers, with nested structs counted at each use

# A pattern for the type's name, then the header's `kind` and the class of its register.
_OBJECTS = [
    (r"ConstantBuffer", "cbuffer", "b"),
    (r"TextureBuffer", "tbuffer", "t"),
    (r"StructuredBuffer", "structured_buffer", "t"),
    (r"(RW|RasterizerOrdered|Append|Consume)StructuredBuffer", "structured_buffer", "u"),
    (r"ByteAddressBuffer", "byte_address_buffer", "t"),
    (r"(RW|RasterizerOrdered)ByteAddressBuffer", "byte_address_buffer", "u"),
    (r"Buffer|Texture([123]D|Cube)(MS)?(Array)?|SubpassInput(MS)?", "texture", "t"),
    (r"(RW|RasterizerOrdered)(Buffer|Texture[123]D(MS)?(Array)?)", "texture", "u"),
    (r"SamplerState|sampler([123]D|CUBE)?", "sampler", "s"),
    (r"SamplerComparisonState", "comparison_sampler", "s"),
    (r"RaytracingAccelerationStructure", "acceleration_structure", "t"),
]
_OBJECT = re.compile("|".join(f"(?P<_{index}>{pattern})" for index, (pattern, _, _) in enumerate(_OBJECTS)))
_PACKOFFSET = re.compile(r"c([0-9]{1,5})?(?:\.([xyzwrgba]))?")
_REGISTER = re.compile(r"([a-z])([0-9]{1,9})(?:\[([0-9]{1,9})\])?")
_SPACE = re.compile(r"space([0-9]{1,9})")


def object_kind(type_name: str) -> tuple[str, str] | None:
    match = _OBJECT.fullmatch(type_name)
    return _OBJECTS[int(match.lastgroup[1:])][1:] if match and match.lastgroup else None


def is_uniform(variable: Variable) -> bool:
    """Whether a global's value comes from the application."""
    return not variable.type.modifiers & {"static", "groupshared"} and not find_attribute(variable, "vk::constant_id")


def is_loose_global(variable: Variable) -> bool:
    """Whether it may be a member of `$Globals`. Only a look at its type's definition can rule that out."""
    return is_uniform(variable) and not object_kind(variable.type.name)


def is_unplaced(variable: Variable) -> bool:
    placed = find_attribute(variable, "vk::binding") or find_attribute(variable, "vk::push_constant")
    return not placed and not any(register.kind != "c" for register in _registers(variable, strict=False)[0])


class Resources:
    """Reads them all on construction."""

    def __init__(self, program: Program) -> None:
        self.facts: dict[str, ResourceFacts] = {}
        self.places: dict[str, int] = {}
        self.loose_globals: list[Variable] = []
        self.notes: list[Note] = []
        self._program = program
        self._members_left = MAX_MEMBERS

        declared = program.declared
        for variable in filter(is_uniform, declared.variables):
            if find_attribute(variable, "vk::push_constant") or self.holds_objects(variable):
                self._add_variable(variable)
            else:
                self.loose_globals.append(variable)
        for buffer in declared.buffers:
            members = [member for member in buffer.members if is_uniform(member)]
            for member in filter(self.holds_objects, members):
                self._add_variable(member)
            kind = buffer.head.type.name
            contents = self._block(buffer.head.name, [member for member in members if not self.holds_objects(member)])
            self._add(buffer.head.name, buffer.head, ResourceFacts(kind, "b" if kind == "cbuffer" else "t"), contents)

        self.facts = dict(sorted(self.facts.items(), key=lambda item: self.places[item[0]]))
        if self.loose_globals:  # first, as it has first pick of the free registers
            self.places[GLOBALS] = self.loose_globals[0].at
            contents = self._block(GLOBALS, self.loose_globals)
            self.facts = {GLOBALS: ResourceFacts("cbuffer", "b", contents=contents), **self.facts}

    def holds_objects(self, variable: Variable) -> bool:
        shape = self._program.shape(variable)
        if shape.structure:
            return any(self.holds_objects(member) for member in self._struct_members(variable, shape))
        return bool(shape.object and object_kind(shape.object.name))

    def _add_variable(self, variable: Variable) -> None:
        name, shape = variable.scope + variable.name, self._program.shape(variable)
        if shape.object or find_attribute(variable, "vk::push_constant"):
            self._add(name, variable, *self._object(variable, shape))
            return
        before: Counter[str] = Counter()  # a struct's register is that of its first member of each class
        for path, member in self._objects_in(name, variable):
            facts, contents = self._object(member, self._program.shape(member))
            self._add(path, variable, facts, contents, before[facts.register_kind])
            before[facts.register_kind] += facts.count

    def _objects_in(self, path: str, variable: Variable) -> Iterator[tuple[str, Variable]]:
        shape = self._program.shape(variable)
        if shape.numeric:
            message = f"'{path}' is in a global struct that also holds resources: move it to a cbuffer"
            raise ShaderFault(message, variable.at)
        if not shape.structure:
            yield path, variable
            return
        for indices in product(*(range(self._program.length(span, variable)) for span in shape.dimensions)):
            element = path + "".join(f"[{index}]" for index in indices)
            for member in self._struct_members(variable, shape):
                yield from self._objects_in(f"{element}.{member.name}", member)

    def _object(self, variable: Variable, shape: Shape) -> tuple[ResourceFacts, MemberFacts]:
        count = math.prod(self._program.length(span, variable) if span else 0 for span in shape.dimensions)
        kinds = shape.object and object_kind(shape.object.name)
        if not shape.object or not kinds:
            if not shape.structure:
                raise ShaderFault(f"the push constant '{variable.name}' must be a struct", variable.at)
            return ResourceFacts("cbuffer", "b", count=count), self._contents(variable, shape)
        contents = MemberFacts()
        if kinds[0] in ("cbuffer", "tbuffer", "structured_buffer") and shape.object.arguments:
            element = self._program.shape(variable, shape.object.arguments[0])
            element = replace(element, row_major=element.row_major or "row_major" in shape.modifiers)
            contents = self._contents(variable, element)
        return ResourceFacts(*kinds, count=count), contents

    def _add(self, name: str, variable: Variable, facts: ResourceFacts, contents: MemberFacts, shift: int = 0) -> None:
        if name in self.facts:
            raise ShaderFault(f"two resources are named '{name}'", variable.at)
        registers, space = _registers(variable, strict=True)
        register = next((register for register in registers if register.kind == facts.register_kind), None)
        if registers and not register and "." not in name:
            message = f"'{name}' needs a {facts.register_kind} register, not {registers[0]}"
            raise ShaderFault(message, variable.at)
        binding = find_attribute(variable, "vk::binding")
        numbers = [self._program.integer(argument, variable) for argument in binding.arguments] if binding else []
        if not all(0 <= number < 2**31 for number in numbers):
            raise ShaderFault(f"the vk::binding of '{name}' is out of range", variable.at)
        image_format = find_attribute(variable, "vk::image_format")
        self.places[name] = variable.at
        self.facts[name] = replace(
            facts,
            register=register and Register(register.kind, register.slot + shift),
            space=space,
            binding=Slot([*numbers, 0][1], numbers[0]) if numbers else None,
            push_constant=find_attribute(variable, "vk::push_constant") is not None,
            image_format=image_format and "".join(map("".join, image_format.arguments)).strip('"').lower(),
            contents=contents,
        )

    def _block(self, name: str, members: list[Variable]) -> MemberFacts:
        for member in members:
            self.places[f"{name}.{member.scope}{member.name}"] = member.at
            if member.initializer:
                message = (
                    f"the initial value of '{member.name}' is ignored: it is a uniform in {name}, which the "
                    "application fills. Declare it 'static const' to make it a constant"
                )
                self.notes.append(Note("warning", message, member.at))
        return MemberFacts(members=self._members(members, scoped=name == GLOBALS))

    def _members(self, members: Iterable[Variable], scoped: bool = False) -> dict[str, MemberFacts]:
        facts = {}
        for member in members:
            contents = self._contents(member, self._program.shape(member))
            facts[member.scope * scoped + member.name] = replace(contents, packoffset=self._packoffset(member))
        return facts

    def _contents(self, variable: Variable, shape: Shape) -> MemberFacts:
        if shape.structure:
            name = None if "@" in shape.structure.name else shape.structure.name
            return MemberFacts(struct=name, members=self._members(self._struct_members(variable, shape)))
        if not (numeric := shape.numeric):
            return MemberFacts()
        if numeric.rows and (1 in (numeric.rows, numeric.columns) or re.search("int|bool|dword", numeric.base)):
            message = f"SPIR-V has no {numeric}, so '{variable.name}' cannot lie in a buffer: use vectors"
            raise ShaderFault(message, variable.at)
        return MemberFacts(is_bool=numeric.base == "bool", row_major=shape.row_major)

    def _struct_members(self, variable: Variable, shape: Shape) -> tuple[Variable, ...]:
        members = self._program.members(shape.structure) if shape.structure else ()
        self._members_left -= len(members)
        if self._members_left < 0 or any(member.at >= variable.at for member in members):
            raise ShaderFault(f"the type of '{variable.name}' holds itself, or too many members", variable.at)
        return members

    def _packoffset(self, member: Variable) -> int | None:
        if offset := find_attribute(member, "vk::offset"):
            return self._program.integer([token for argument in offset.arguments for token in argument], member)
        for annotation in member.annotations:
            text = "".join(annotation.arguments[-1]).lower() if annotation.arguments else ""
            if match := _PACKOFFSET.fullmatch(text):
                return 16 * int(match[1] or 0) + 4 * ("xyzwrgba".index(match[2] or "x") % 4)
            if annotation.name == "packoffset":
                raise ShaderFault(f"'{text}' is no packoffset, such as c2 or c2.y", member.at)
        return None


def _registers(variable: Variable, strict: bool) -> tuple[list[Register], int]:
    registers, space = [], 0
    for annotation in variable.annotations:
        arguments = ["".join(argument).lower() for argument in annotation.arguments]
        for index, text in enumerate(arguments if annotation.name == "register" else ()):
            if match := _SPACE.fullmatch(text):
                space = int(match[1])
            elif match := _REGISTER.fullmatch(text):
                registers.append(Register(match[1], int(match[2]) + int(match[3] or 0)))
            elif strict and (index or len(arguments) == 1):  # the first of several may be a profile
                raise ShaderFault(f"'{text}' is neither a register nor a space", variable.at)
    if strict and len({register.kind for register in registers}) < len(registers):
        raise ShaderFault(f"'{variable.name}' has more than one register of a class: keep one", variable.at)
    return registers, space
