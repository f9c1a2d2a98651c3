"""HLSL's types. There is one object for each numeric type and each struct, so `is` compares those."""

import math
import re
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import chain, repeat
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from cooker.hlsl.tree.nodes import Expression
    from cooker.hlsl.tree.symbols import Field, Symbols, TemplateOrigin

Kind = Literal["bool", "int", "uint", "float"]
Shape = tuple[int, ...]
"""A shape is empty for a scalar, has the length of a vector, or has the rows and columns of a matrix."""


class Type:
    size = 0
    """The number of scalars in the type. An object counts as one."""
    holds_objects = False
    holds_queries = False
    """Whether the type is, or holds, a ray query."""
    depth = 0
    """How deep structs and arrays are nested in the type."""

    def __init__(self, name: str) -> None:
        self.name = name

    @cached_property
    def pointers(self) -> dict[tuple["Type", int, bool], "Pointer"]:
        return {}

    def __repr__(self) -> str:
        return self.name

    def parts(self) -> Iterator["Type"]:
        """Yields the types of an array's elements or a struct's members."""
        return iter(())

    def scalars(self) -> Iterator["Scalar | None"]:
        """Yields the type's scalars in the order of a flat initializer, with None for an object."""
        return chain.from_iterable(part.scalars() for part in self.parts())


class Unknown(Type):
    """A type that only another compiler can read, such as an instance of a template."""


class Scalar:
    """The type of each component of a numeric type. An enum is a `Scalar` too."""

    def __init__(self, name: str, kind: Kind, bits: int, underlying: "Scalar | None" = None) -> None:
        self.name, self.kind, self.bits = name, kind, bits
        self.underlying = underlying or self
        self.is_literal = name.startswith("literal")
        self.is_minimum = name.startswith("min")
        """Whether this is a type such as `min16float`, which promises 16 bits but is computed and stored with 32."""
        self.is_integer = kind in ("int", "uint")
        self.symbols: Symbols = {}
        """An enum's values."""
        self.path: tuple[str, ...] = ()
        """A key that tells an enum from other enums of the same name."""
        self._types: dict[Shape, Numeric] = {}
        self.one = self.of(())

    def of(self, shape: Shape) -> "Numeric":
        if shape not in self._types:
            self._types[shape] = Numeric(self, shape)
        return self._types[shape]

    def vector(self, length: int) -> "Numeric":
        """Returns the vector of this length, or the scalar type if the length is 1."""
        return self.of((length,) if length > 1 else ())


class Pointer(Scalar):
    """A `vk::BufferPointer`, which is an address of 64 bits."""

    def __init__(self, target: Type, alignment: int, by_rows: bool) -> None:
        arguments = (f"row_major {target}" if by_rows else str(target)) + (f", {alignment}" if alignment else "")
        super().__init__(f"{POINTER}<{arguments}>", "uint", 64, UINT64)
        self.target, self.alignment, self.by_rows = target, alignment, by_rows
        inner = innermost(target)
        self.path = inner.path if isinstance(inner, Struct) else ()


def pointer_to(target: Type, alignment: int, by_rows: bool) -> "Numeric":
    """Returns the type of a pointer to `target`.

    Pointer types are kept in the type that they point to, so that they stay the same objects for as long as it lives.
    """
    inner = innermost(target)
    key = target, alignment, by_rows and isinstance(inner, Numeric) and inner.is_matrix
    if key not in inner.pointers:
        inner.pointers[key] = Pointer(*key)
    return inner.pointers[key].one


class Numeric(Type):
    def __init__(self, scalar: Scalar, shape: Shape) -> None:
        super().__init__(scalar.name.removeprefix("literal ") + "x".join(map(str, shape)))
        self.scalar, self.shape, self.size = scalar, shape, math.prod(shape)
        self.is_matrix = len(shape) == 2
        self.rows, self.columns = (1, 1, *shape)[-2:]
        self.is_odd_matrix = self.is_matrix and (1 in shape or scalar.kind != "float")
        """Whether this is a matrix that SPIR-V has no type for."""

    def scalars(self) -> Iterator[Scalar]:
        return repeat(self.scalar, self.size)


class Array(Type):
    def __init__(self, element: Type, length: int, sized_by: "Expression | None" = None) -> None:
        base, bracket, inner = element.name.partition("[")
        super().__init__(f"{base}[{length or ''}]{bracket}{inner}")
        self.element, self.size, self.holds_objects = element, element.size * length, element.holds_objects
        self.depth, self.holds_queries = element.depth + 1, element.holds_queries
        self.length = length
        """The number of elements.

        It is 0 if the source gives none, and `UNKNOWN_LENGTH` if only another compiler can work it out.
        """
        self.sized_by = sized_by
        """The expression of specialization constants that sizes the array, if one does. `length` is its default."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Array) and (self.element, self.length) == (other.element, other.length)

    def __hash__(self) -> int:
        return hash((self.element, self.length))

    def parts(self) -> Iterator[Type]:
        return repeat(self.element, self.length)


class Struct(Type):
    def __init__(self, name: str, path: tuple[str, ...], namespace: tuple[str, ...]) -> None:
        super().__init__(name)
        self.path, self.namespace = path, namespace
        self.base: Struct | None = None
        self.fields: list[Field] = []
        """All fields of the struct. Those of its base come first."""
        self.words: list[Field] = []
        """The fields that take up storage. Of the bit fields that share a word, only the first is here."""
        self.symbols: Symbols = {}
        self.origin: TemplateOrigin | None = None
        """The template and its arguments, if the struct is an instance of one."""
        self.is_named = self.is_complete = self.is_interface = self.has_bit_fields = False

    def parts(self) -> Iterator[Type]:
        return (field.type for field in self.words)

    def ancestors(self) -> Iterator["Struct"]:
        """Yields this struct, then its base, then the base of that, and so on."""
        struct: Struct | None = self
        while struct:
            yield struct
            struct = struct.base


class Object(Type):
    """A resource, a patch or a stream."""

    size = 1
    holds_objects = True

    def __init__(self, title: str, element: Type | None = None, count: int = 0) -> None:
        arguments = [str(each) for each in (element, count) if each] or (["0"] if title == RAY_QUERY else [])
        super().__init__(title + (f"<{', '.join(arguments)}>" if arguments else ""))
        self.title, self.element, self.count = title, element, count
        """`count` is the size of a patch, or the flags of a ray query."""
        self.holds_queries = title == RAY_QUERY
        self.has_sampler = title.startswith(_WITH_SAMPLER)
        self.keyword = keyword = title.removeprefix(_WITH_SAMPLER)
        """The same as `title`, except that a `vk::SampledTexture2D` has `Texture2D` here."""
        self.kind, self.register_kind = object_kind(keyword) or ("", "")
        self.is_writable = self.register_kind == "u"
        self.is_buffer = self.kind in ("structured_buffer", "byte_address_buffer")
        self.spelling: tuple[str, ...] = (title, "<", element.name, ">") if element else (title,)
        """The tokens that spell the type.

        They are those of the source where it has any, since those can say more than the type does, such as `unorm`.
        """

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Object) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[object, ...]:
        return self.title, self.element, self.count

    def plain(self) -> "Object":
        """Returns the same type without the spelling of the source."""
        return Object(self.title, self.element, self.count)

    def scalars(self) -> Iterator[None]:
        yield None


UNKNOWN_LENGTH = -1
VOID, STRING = Type("void"), Type("string")

BOOL, INT, UINT = Scalar("bool", "bool", 32), Scalar("int", "int", 32), Scalar("uint", "uint", 32)
HALF, FLOAT, DOUBLE = Scalar("half", "float", 32), Scalar("float", "float", 32), Scalar("double", "float", 64)
INT64, UINT64 = Scalar("int64_t", "int", 64), Scalar("uint64_t", "uint", 64)
MIN_INT, MIN_UINT = Scalar("min16int", "int", 32), Scalar("min16uint", "uint", 32)
MIN_FLOAT = Scalar("min16float", "float", 32)
# A number without a suffix takes its type from what it meets. Until then it is computed with 64 bits.
LITERAL_INT, LITERAL_FLOAT = Scalar("literal int", "int", 64), Scalar("literal float", "float", 64)

INT16, UINT16, FLOAT16 = Scalar("int16_t", "int", 16), Scalar("uint16_t", "uint", 16), Scalar("float16_t", "float", 16)
NARROWED = {HALF: FLOAT16, MIN_FLOAT: FLOAT16, MIN_INT: INT16, MIN_UINT: UINT16}
"""The 16-bit type that `native_16bit` makes of each of these scalars."""
WIDENED = {FLOAT16: MIN_FLOAT, INT16: MIN_INT, UINT16: MIN_UINT}
"""The type that carries a 16-bit number in a texel or a varying.

It holds each value exactly, and needs no device feature.
"""
UNSIGNED = {16: UINT16, 32: UINT, 64: UINT64}
SCALARS = {
    **{each.name: each for each in (BOOL, INT, UINT, HALF, FLOAT, DOUBLE, INT64, UINT64, INT16, UINT16, FLOAT16)},
    **{"min16int": MIN_INT, "min12int": MIN_INT, "min16uint": MIN_UINT},
    **{"min16float": MIN_FLOAT, "min10float": MIN_FLOAT},
    **{"dword": UINT, "int32_t": INT, "uint32_t": UINT, "float32_t": FLOAT, "float64_t": DOUBLE},
}
_SHAPES: list[Shape] = [(), *((n,) for n in range(1, 5)), *((r, c) for r in range(1, 5) for c in range(1, 5))]
NUMERIC_NAMES = {name + "x".join(map(str, shape)): (name, shape) for name in SCALARS for shape in _SHAPES}

RAY_QUERY, POINTER = "RayQuery", "vk::BufferPointer"
_WITH_SAMPLER = "vk::Sampled"
PATCHES = ("InputPatch", "OutputPatch")
STREAMS = ("PointStream", "LineStream", "TriangleStream")

# Each row has a pattern for the type's name, the `kind` that a header gives it, and the class of its register.
_RESOURCES = [
    (r"ConstantBuffer", "cbuffer", "b"),
    (r"TextureBuffer", "tbuffer", "t"),
    (r"StructuredBuffer", "structured_buffer", "t"),
    (r"(RW|RasterizerOrdered|Append|Consume)StructuredBuffer", "structured_buffer", "u"),
    (r"ByteAddressBuffer", "byte_address_buffer", "t"),
    (r"(RW|RasterizerOrdered)ByteAddressBuffer", "byte_address_buffer", "u"),
    (r"Buffer|Texture(1D|2D|2DMS|Cube)(Array)?|Texture3D|SubpassInput(MS)?", "texture", "t"),
    (r"vk::SampledTexture((1D|2D|2DMS|Cube)(Array)?|3D)", "texture", "t"),
    (r"(RW|RasterizerOrdered)(Buffer|Texture(1D|2D|2DMS)(Array)?|Texture3D)", "texture", "u"),
    (r"SamplerState|sampler([123]D|CUBE)?", "sampler", "s"),
    (r"SamplerComparisonState", "comparison_sampler", "s"),
    (r"RaytracingAccelerationStructure", "acceleration_structure", "t"),
]
_RESOURCE = re.compile("|".join(f"(?P<_{index}>{pattern})" for index, (pattern, _, _) in enumerate(_RESOURCES)))


def object_kind(keyword: str) -> tuple[str, str] | None:
    match = _RESOURCE.fullmatch(keyword)
    return _RESOURCES[int(match.lastgroup[1:])][1:] if match and match.lastgroup else None


def numeric_type(name: str) -> Numeric | None:
    name_and_shape = NUMERIC_NAMES.get(name)
    return SCALARS[name_and_shape[0]].of(name_and_shape[1]) if name_and_shape else None


@cache
def coordinates(keyword: str) -> tuple[int, int]:
    """Returns how many coordinates name a texel in such a texture, and how many components an offset has."""
    if "Cube" in keyword:
        return 3 + ("Array" in keyword), 0
    match = re.search(r"([123])D", keyword)
    return (int(match[1]) + ("Array" in keyword), int(match[1])) if match else (1, 0)


def innermost(type: Type) -> Type:
    while isinstance(type, Array):
        type = type.element
    return type


def with_innermost(type: Type, element: Type) -> Type:
    """Returns a type with the same array dimensions as `type`, whose innermost element is `element`."""
    if not isinstance(type, Array):
        return element
    return Array(with_innermost(type.element, element), type.length, type.sized_by)
