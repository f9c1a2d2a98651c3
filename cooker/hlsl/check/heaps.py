"""Types `ResourceDescriptorHeap[i]` and `SamplerDescriptorHeap[i]`.

An element of a heap has the type of the place that it goes to. It becomes an element of an unbounded array of that
type, and the layout puts all those arrays on the heap's binding.
"""

import re

from cooker.base.notes import ShaderFault
from cooker.hlsl.check.conversions import convert
from cooker.hlsl.memory import remembered
from cooker.hlsl.parse.syntax import Path
from cooker.hlsl.tree import nodes
from cooker.hlsl.tree.nodes import Expression
from cooker.hlsl.tree.symbols import Typed, Variable
from cooker.hlsl.tree.types import Array, Numeric, Object, Struct, Type, innermost
from cooker.model.options import HEAP_NAMES, HeapKey

HEAPS: dict[Path, HeapKey] = {(name,): key for key, name in HEAP_NAMES.items()}
UNTYPED = Type("an element of a descriptor heap")

_KEPT_MODIFIERS = frozenset({"globallycoherent", "row_major"})


class HeapElement(Expression):
    """An element of a heap, before it has a type.

    It is `UNTYPED`, as is a `Select` between two such elements. Neither outlives the check of the expression around it.
    """

    heap: HeapKey
    index: Expression
    at: int


class HeapArray(Variable, kw_only=True):
    heap: HeapKey
    spelling: tuple[str, ...]
    """The tokens of its elements' type, as the source has them."""


HeapUses = list[tuple[int, HeapArray]]
"""The position of each use of a heap's name, with the array that stands for the heap there.

A use in a template may have another array in each instance.
"""


def untold(heap: HeapKey, at: int) -> ShaderFault:
    example = f"{'SamplerState s' if heap == 'samplers' else 'Texture2D t'} = {HEAP_NAMES[heap]}[i];"
    return ShaderFault(
        f"cannot tell which type this takes from the heap: assign it to a variable first, as in '{example}'", at
    )


def holder(type: Type, modifiers: frozenset[str] = frozenset()) -> Typed:
    """Returns a place without a name, such as the result of a cast."""
    return Typed(name="", at=0, type=type, modifiers=modifiers)


def holder_of(place: Expression) -> Typed | None:
    """Returns the variable or the member that an assignment stores to."""
    while isinstance(place, nodes.Index):
        place = place.base
    if isinstance(place, nodes.Member):
        return place.field
    return place.variable if isinstance(place, nodes.Reference) else None


def resource_in(place: Typed | None) -> Object | None:
    type = innermost(place.declared_type or place.type) if place else None
    return type if isinstance(type, Object) and type.kind else None


def typed(value: Expression, place: Typed | None, uses: HeapUses) -> Expression:
    """Gives an element of a heap the type of the place that it goes to. Any other value is returned as it is."""
    if value.type is not UNTYPED:
        return value
    if isinstance(value, nodes.Select):
        first, second = typed(value.first, place, uses), typed(value.second, place, uses)
        return nodes.Select(first.type, value.condition, first, second)
    assert isinstance(value, HeapElement)
    if not place or not (type := resource_in(place)):
        raise untold(value.heap, value.at)
    if (type.register_kind == "s") != (value.heap == "samplers"):
        right_heap = HEAP_NAMES["samplers" if type.register_kind == "s" else "resources"]
        raise ShaderFault(f"{HEAP_NAMES[value.heap]} holds no {type.keyword}: take it from {right_heap}", value.at)
    array = _array(value.heap, type, type.spelling, place.modifiers & _KEPT_MODIFIERS)
    uses.append((value.at, array))
    element = type.element if type.element and type.kind in ("cbuffer", "tbuffer") else type
    return nodes.Index(element, nodes.Reference(Array(element, 0), array), value.index)


def chosen(condition: Expression, first: Expression, second: Expression, uses: HeapUses, at: int) -> Expression:
    """Checks a `?:` with an element of a heap on one side or on both."""
    if first.type is not second.type:
        type = second.type if first.type is UNTYPED else first.type
        place = holder(Object("ConstantBuffer", type) if isinstance(type, Struct) else type)
        first, second = (convert(typed(each, place, uses), type, at) for each in (first, second))
    return nodes.Select(first.type, condition, first, second)


@remembered
def _array(heap: HeapKey, type: Object, spelling: tuple[str, ...], modifiers: frozenset[str]) -> HeapArray:
    """Returns the unbounded array that stands for a heap's elements of one type.

    The array's name is made of the words of that type. These are the words of the source unless one is an alias, which
    may mean anything.
    """
    inner = innermost(type.element) if type.element else None
    written, resolved = (re.findall(r"\w+", text) for text in (" ".join(spelling), type.name))
    has_alias = inner is not None and inner.name not in written and len(written) > 1
    words = resolved if has_alias else written
    if isinstance(inner, Numeric) and inner.is_matrix and "row_major" in modifiers and "row_major" not in words:
        words = ["row_major", *words]
    coherence = ("globallycoherent",) if "globallycoherent" in modifiers else ()
    name = "_".join([HEAP_NAMES[heap], *coherence, *words])
    namespace, path = (inner.namespace, inner.path) if isinstance(inner, Struct) else ((), ())
    return HeapArray(
        name=name,
        at=0,
        namespace=namespace,
        path=("", *path, name),
        type=Array(type, 0),
        modifiers=modifiers,
        storage="resource",
        heap=heap,
        spelling=(*coherence, *spelling),
    )
